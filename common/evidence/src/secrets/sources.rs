//! Which variables, and which parts of a URL, hold a credential.

use std::ops::Range;
use std::path::Path;

use memchr::memmem;
use percent_encoding::percent_decode_str;

/// No URL has more bytes than this between `://` and its host.
const LONGEST_LOGIN: usize = 400;
/// A user name this long, with no password, is a token.
const SHORTEST_TOKEN: usize = 20;
/// Defaults and placeholders. They protect nothing, and are ordinary words in any output.
const WELL_KNOWN: [&str; 16] = [
    "password",
    "passwd",
    "pass",
    "secret",
    "token",
    "postgres",
    "example",
    "default",
    "changeme",
    "testing",
    "enabled",
    "disabled",
    "required",
    "optional",
    "undefined",
    "development",
];
/// A name that ends in one of these says something about a credential, and does not hold it.
const DESCRIPTIONS: [&str; 22] = [
    "PATH",
    "FILE",
    "DIR",
    "URL",
    "URI",
    "ENDPOINT",
    "HOST",
    "NAME",
    "TYPE",
    "HEADER",
    "PREFIX",
    "TTL",
    "LIFETIME",
    "EXPIRY",
    "TIMEOUT",
    "LENGTH",
    "SIZE",
    "COUNT",
    "LIMIT",
    "CAP",
    "MODE",
    "ALGORITHM",
];

/// With one of these in its name, a key is a credential whatever its value looks like.
const KINDS_OF_KEY: [&str; 18] = [
    "API",
    "ACCESS",
    "PRIVATE",
    "AUTH",
    "APP",
    "ADMIN",
    "CLIENT",
    "SERVICE",
    "MASTER",
    "SIGNING",
    "ENCRYPTION",
    "CRYPT",
    "HMAC",
    "JWT",
    "LICENSE",
    "DEPLOY",
    "SSH",
    "GPG",
];
/// Parameters of a URL that hold a credential, though a variable of that name need not.
const SIGNATURES: [&str; 5] = ["SIGNATURE", "SIG", "JWT", "AUTH", "CREDENTIAL"];
/// A token with one of these in its name says where a list goes on.
const CURSORS: [&str; 4] = ["PAGE", "NEXT", "CONTINUATION", "CURSOR"];

/// What a variable's name says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credential {
    Password,
    Key,
}

/// The user and the password of a URL.
pub struct Login<'a> {
    pub user: &'a str,
    pub password: &'a str,
}

pub fn credential_in(name: &str) -> Option<Credential> {
    let name = name.to_uppercase();
    // This holds the name of one of git's settings.
    if name.starts_with("GIT_CONFIG_KEY_") {
        return None;
    }
    let words: Vec<&str> = name.split(['_', '-']).collect();
    let is_a_key = |word: &&str| {
        ["KEY", "CREDENTIALS", "PAT", "PGPASSWORD"].contains(word)
            || word.ends_with("APIKEY")
            || word.ends_with("TOKEN")
            || word.ends_with("SECRET")
    };
    let is_a_password = |word: &&str| {
        ["PASS", "PASSPHRASE", "PASSCODE", "PW", "PIN", "OTP"].contains(word)
            || word.ends_with("PASSWORD")
            || word.ends_with("PASSWD")
    };
    if words.iter().any(is_a_key) || name.ends_with("_AUTH") {
        Some(Credential::Key)
    } else if words.iter().any(is_a_password) || name.ends_with("_PWD") {
        Some(Credential::Password)
    } else {
        None
    }
}

pub fn holds_a_credential(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    let describes = name
        .rsplit('_')
        .next()
        .is_some_and(|last| DESCRIPTIONS.contains(&last));
    let names_a_file = || value.starts_with('/') && Path::new(value).exists();
    let is_long_enough = match credential_in(&name) {
        // A shorter one is a setting, as in MAX_TOKEN=4096.
        Some(Credential::Key) => value.len() >= 6,
        Some(Credential::Password) => true,
        None => false,
    };
    // As in SORT_KEY=created_at.
    let is_a_lookup_key = is_a_bare_key(&name) && is_an_identifier(value);
    is_long_enough
        && !describes
        && is_distinctive(value)
        // As in POSTGRES_PASSWORD=postgres.
        && !name.contains(&value.to_uppercase())
        && !names_a_file()
        && !is_a_lookup_key
}

/// Whether nothing but the word `KEY` says that the name is a credential's.
fn is_a_bare_key(name: &str) -> bool {
    let others: Vec<&str> = name
        .split(['_', '-'])
        .filter(|word| *word != "KEY")
        .collect();
    credential_in(&others.join("_")).is_none()
        && !others.iter().any(|word| KINDS_OF_KEY.contains(word))
}

/// Whether it is made of words and small numbers, as `created_at`, `userId` and `cache:v2` are.
pub fn is_an_identifier(value: &str) -> bool {
    let has_a_keys_prefix = ["sk_", "sk-", "rk_", "key-"]
        .iter()
        .any(|prefix| value.starts_with(prefix));
    !has_a_keys_prefix
        && value
            .split(['_', '-', '.', ':', '/', ',', ' ', '+'])
            .all(is_a_word_or_a_number)
}

fn is_a_word_or_a_number(part: &str) -> bool {
    const LONGEST_WORD: usize = 15;
    let letters = part.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let most_digits = if letters.is_empty() { 4 } else { 2 };
    let words: Vec<&[u8]> = letters
        .as_bytes()
        .chunk_by(|one, next| !(one.is_ascii_lowercase() && next.is_ascii_uppercase()))
        .collect();
    let can_be_said = |word: &&[u8]| {
        let has_a_vowel = word.iter().any(|letter| b"aeiouyAEIOUY".contains(letter));
        word.len() <= LONGEST_WORD && (word.len() <= 4 || has_a_vowel)
    };
    part.len() - letters.len() <= most_digits
        && letters.chars().all(char::is_alphabetic)
        && (words.len() == 1 || letters.len() >= 3 * words.len())
        && words.iter().all(can_be_said)
}

/// The decoded values of parameters such as `?token=` and `&X-Amz-Signature=`, in a
/// text that the user wrote.
pub fn credentials_in_queries(text: &str) -> Vec<String> {
    let is_of_a_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let ends_a_value = |letter: char| letter.is_whitespace() || "&#;\"'<>)".contains(letter);
    let mut found = Vec::new();
    for parameter in text.split(['?', '&', '#']).skip(1) {
        let Some((name, rest)) = parameter.split_once('=') else {
            continue;
        };
        let value = rest.split(ends_a_value).next().unwrap_or_default();
        if !name.chars().all(is_of_a_name)
            || value.starts_with('$')
            || is_a_template(value.as_bytes())
        {
            continue;
        }
        let name = name.to_ascii_uppercase().replace('-', "_");
        let value = percent_decode_str(value).decode_utf8_lossy();
        let is_a_signature = name
            .rsplit('_')
            .next()
            .is_some_and(|last| SIGNATURES.contains(&last));
        let is_a_credential = if is_a_signature {
            value.len() >= 6 && is_distinctive(&value)
        } else {
            holds_a_credential(&name, &value)
        };
        let is_a_cursor = CURSORS.iter().any(|word| name.starts_with(word));
        // As in ?token=expired.
        let is_a_word = value.chars().all(char::is_lowercase) && is_an_identifier(&value);
        if is_a_credential && !is_a_cursor && !is_a_word {
            found.push(value.into_owned());
        }
    }
    found
}

/// `user:password`, or a token in the user's place, as a command is given it.
pub fn login_in(word: &str) -> Option<Login<'_>> {
    let login = word.strip_suffix(':').unwrap_or(word);
    let password = password_of(login.as_bytes())?;
    Some(Login {
        user: login[..password.start].trim_end_matches(':'),
        password: &login[password],
    })
}

/// Whether a value can be masked wherever it stands, and leave ordinary words alone.
pub fn is_distinctive(value: &str) -> bool {
    let value = value.trim();
    let shortest = if value.chars().all(char::is_alphabetic) {
        6
    } else {
        4
    };
    value.chars().count() >= shortest && !is_well_known(value)
}

fn is_well_known(value: &str) -> bool {
    WELL_KNOWN
        .iter()
        .any(|known| known.eq_ignore_ascii_case(value))
}

/// `NAME=value` and `NAME='a value'`, as a shell command has them.
/// A plain word is more likely a setting, and is left out.
pub fn assignments(text: &str) -> Vec<(&str, &str)> {
    let is_of_a_name =
        |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
    let mut found = Vec::new();
    for (at, _) in text.match_indices('=') {
        let name = &text[text[..at].trim_end_matches(is_of_a_name).len()..at];
        if credential_in(name).is_none() {
            continue;
        }
        let rest = &text[at + 1..];
        let value = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => rest[1..].split(quote).next(),
            _ => rest
                .split(|letter: char| letter.is_whitespace() || "\"';&|)".contains(letter))
                .next(),
        };
        let value = value.unwrap_or_default();
        if !value.starts_with(['$', '`']) && !value.chars().all(char::is_alphabetic) {
            found.push((name, value));
        }
    }
    found
}

/// The logins in a text that the user wrote:
/// `scheme://user:password@host`, and `password=` in a query or a
/// connection string.
pub fn logins(text: &str) -> Vec<Login<'_>> {
    let mut logins = Vec::new();
    for start in login_starts(text.as_bytes()) {
        // People leave a `/`, `?` or `#` in a password unescaped, so only a space or
        // a quote ends it here.
        let url = text[start..]
            .split(|letter: char| letter.is_whitespace() || "\"'".contains(letter))
            .next();
        let url = url.unwrap_or_default();
        let login = match login_length(url.as_bytes()) {
            Some(length) => &url[..length],
            None => url
                .split_once('@')
                .map(|(login, _)| login)
                .filter(|login| is_no_address(login))
                .unwrap_or(""),
        };
        if let Some(password) = password_of(login.as_bytes()) {
            let user = login[..password.start].trim_end_matches(':');
            logins.push(Login {
                user,
                password: &login[password],
            });
        }
    }
    for (at, key) in text.to_ascii_lowercase().match_indices("password=") {
        let rest = &text[at + key.len()..];
        let password = rest
            .split(|letter: char| letter.is_whitespace() || "&;\"'".contains(letter))
            .next();
        if text[..at].ends_with(['?', '&', ';', ' ', '-']) && !rest.starts_with('$') {
            logins.push(Login {
                user: "",
                password: password.unwrap_or_default(),
            });
        }
    }
    logins
}

/// `user:pa/ss` is a login, and `host:80/path` is not.
fn is_no_address(login: &str) -> bool {
    let Some((user, rest)) = login.split_once(':') else {
        return false;
    };
    let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
    !user.contains(['/', '['])
        && !login.ends_with('/')
        && !port.bytes().all(|byte| byte.is_ascii_digit())
}

/// Where the URLs of any text have their passwords.
pub fn passwords_in_urls(text: &[u8]) -> Vec<Range<usize>> {
    let password = |start: usize| {
        let login = &text[start..][..login_length(&text[start..])?];
        password_of(login).map(|password| start + password.start..start + password.end)
    };
    login_starts(text).filter_map(password).collect()
}

/// Where a URL's login may have begun, if the text ends before its host does.
pub fn open_login(text: &[u8]) -> Option<usize> {
    let tail = text.len().saturating_sub(LONGEST_LOGIN);
    let start = tail + login_starts(&text[tail..]).last()?;
    (!text[start..].iter().any(ends_the_host)).then_some(start)
}

/// The text with the logins taken out of its URLs.
pub fn without_credentials(text: &str) -> String {
    let mut kept = String::new();
    let mut copied = 0;
    for start in login_starts(text.as_bytes()) {
        let Some(length) = login_length(&text.as_bytes()[start..]) else {
            continue;
        };
        let login = &text[start..start + length];
        let has_password = login
            .split_once(':')
            .is_some_and(|(_, password)| !is_a_template(password.as_bytes()));
        if has_password || password_of(login.as_bytes()).is_some() {
            kept.push_str(&text[copied..start]);
            copied = start + length + 1;
        }
    }
    kept + &text[copied..]
}

fn login_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    memmem::find_iter(text, b"://").map(|at| at + 3)
}

fn ends_the_host(byte: &u8) -> bool {
    byte.is_ascii_control() || b" /?#\"<>\\".contains(byte)
}

/// The length of what stands before the `@`, in the part of a URL that follows `://`.
fn login_length(url: &[u8]) -> Option<usize> {
    let url = &url[..url.len().min(LONGEST_LOGIN)];
    let host_end = url.iter().position(ends_the_host).unwrap_or(url.len());
    url[..host_end].iter().rposition(|byte| *byte == b'@')
}

fn password_of(login: &[u8]) -> Option<Range<usize>> {
    let start = match login.iter().position(|byte| *byte == b':') {
        Some(colon) => colon + 1,
        None if login.len() >= SHORTEST_TOKEN && !login.contains(&b'.') => 0,
        None => return None,
    };
    let user = &login[..start.saturating_sub(1)];
    let password = &login[start..];
    let is_harmless = password.is_empty()
        || password == user
        || is_a_template(password)
        || str::from_utf8(password).is_ok_and(is_well_known);
    (!is_harmless).then_some(start..login.len())
}

/// As in `${PASSWORD}`, `{password}` or `%s`; or it was masked already.
fn is_a_template(password: &[u8]) -> bool {
    match password {
        [b'$', b'{' | b'(', ..] | [b'{', .., b'}'] | [b'[', .., b']'] | b"%s" => true,
        [b'$', name @ ..] => name
            .iter()
            .all(|byte| byte.is_ascii_uppercase() || *byte == b'_'),
        _ => password.iter().all(|byte| *byte == b'*'),
    }
}
