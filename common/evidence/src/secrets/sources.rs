//! Which variables, and which parts of a URL, hold a credential.

use std::ops::Range;
use std::path::Path;

use memchr::memmem;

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
    // Git's own GIT_CONFIG_KEY_0 names a setting.
    if name.starts_with("GIT_CONFIG_KEY_") {
        None
    } else if words.iter().any(is_a_key) || name.ends_with("_AUTH") {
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
    is_long_enough
        && !describes
        && is_distinctive(value)
        // As in POSTGRES_PASSWORD=postgres.
        && !name.contains(&value.to_uppercase())
        && !names_a_file()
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

/// `NAME=value` and `NAME='a value'`, as a shell command has them. A plain word is more likely a setting, and is left out.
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

/// The logins in a text that the user wrote: `scheme://user:password@host`, and `password=` in a query or a
/// connection string.
pub fn logins(text: &str) -> Vec<Login<'_>> {
    let mut logins = Vec::new();
    for start in login_starts(text.as_bytes()) {
        // People leave a `/`, `?` or `#` in a password unescaped, so only a space or a quote ends it here.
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
