//! Which of a command's words hold a credential. Pure.

use super::sources::{self, Login};

/// A shorter cookie is a setting.
const SHORTEST_COOKIE: usize = 12;

/// Programs that take a password after a short flag, and that flag.
const PASSWORD_FLAGS: &[(&str, &str)] = &[
    ("bcp", "-P"),
    ("cqlsh", "-p"),
    ("cypher-shell", "-p"),
    ("ldapadd", "-w"),
    ("ldapdelete", "-w"),
    ("ldapmodify", "-w"),
    ("ldapsearch", "-w"),
    ("login", "-p"),
    ("mongodump", "-p"),
    ("mongoimport", "-p"),
    ("mongorestore", "-p"),
    ("mongosh", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("sshpass", "-p"),
    ("valkey-cli", "-a"),
];

/// The words of each command in a line of shell, those quoted for `sh -c` and its like included.
pub fn in_line(line: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    for part in between_operators(line) {
        let words = shell_words::split(part).unwrap_or_default();
        for quoted in words.iter().filter(|word| word.contains(' ')) {
            commands.extend(in_line(quoted));
        }
        commands.push(words);
    }
    commands
}

/// `shell_words` knows no operators, and would take the `;` of `-a secret;` for part of the secret.
fn between_operators(line: &str) -> impl Iterator<Item = &str> {
    let mut open_quote = None;
    let mut is_escaped = false;
    line.split(move |letter| {
        match (open_quote, letter) {
            _ if is_escaped => is_escaped = false,
            (None | Some('"'), '\\') => is_escaped = true,
            (None, '"' | '\'') => open_quote = Some(letter),
            (None, _) => return ";|&()<>`".contains(letter),
            (Some(quote), _) if quote == letter => open_quote = None,
            (Some(_), _) => {}
        }
        false
    })
}

/// The logins that curl and HTTPie are given. To other programs, `-u 1000:1000` is something else.
pub fn logins(words: &[String]) -> Vec<Login<'_>> {
    let mut logins = Vec::new();
    let mut flags: &[&str] = &[];
    for (index, word) in words.iter().enumerate() {
        match word.rsplit('/').next() {
            Some("curl") => flags = &["-u", "--user", "-U", "--proxy-user"],
            Some("http" | "https" | "xh") if flags.is_empty() => flags = &["-a", "--auth"],
            _ => {}
        }
        for flag in flags {
            if let Some(login) = value_of(flag, &words[index..]).and_then(sources::login_in) {
                logins.push(login);
            }
        }
    }
    logins
}

/// The credentials in the headers that a command sends, each without its scheme or its name.
pub fn header_credentials(words: &[String]) -> Vec<&str> {
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let flagged = ["-H", "--header", "--proxy-header"]
            .into_iter()
            .find_map(|flag| value_of(flag, &words[index..]));
        let Some((name, value)) = flagged.unwrap_or(word).split_once(':') else {
            continue;
        };
        let name = name.to_ascii_uppercase().replace('-', "_");
        let last_word = value.split_whitespace().last().unwrap_or_default();
        let is_authorization = name == "AUTHORIZATION" || name == "PROXY_AUTHORIZATION";
        // With no flag before it, `Authorization: failed` is more likely an expected text.
        if is_authorization && (flagged.is_some() || !sources::is_an_identifier(last_word)) {
            found.push(last_word);
        } else if flagged.is_some() && name == "COOKIE" {
            let cookies = value.split(';').filter_map(|cookie| cookie.split_once('='));
            let values = cookies.map(|(_, value)| value.trim());
            found.extend(values.filter(|value| value.len() >= SHORTEST_COOKIE));
        } else if flagged.is_some() && sources::holds_a_credential(&name, last_word) {
            found.push(last_word);
        }
    }
    found.retain(|value| {
        let is_a_scheme = value.eq_ignore_ascii_case("bearer");
        !is_a_scheme && !value.contains(['$', '`', '(', ')', '<', '{'])
    });
    found
}

/// The values of flags that are named as a credential's variable would be.
pub fn flag_credentials(words: &[String]) -> Vec<&str> {
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let flag = word.split('=').next().unwrap_or_default();
        let Some(name) = flag.strip_prefix("--") else {
            continue;
        };
        let name = name.replace('-', "_");
        // Such flags as --password-stdin and --no-password take no value.
        if name.starts_with("no_") || name.ends_with("_stdin") {
            continue;
        }
        let value = value_of(flag, &words[index..]);
        found.extend(value.filter(|value| is_a_credential(&name, value)));
    }
    found
}

/// The passwords that well-known programs are given after a short flag.
pub fn short_flag_passwords(words: &[String]) -> Vec<&str> {
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let program = word.rsplit('/').next().unwrap_or_default();
        let password = password_given_to(program, &words[index + 1..]);
        found.extend(password.filter(|value| is_a_credential("PASSWORD", value)));
    }
    found
}

fn password_given_to<'a>(program: &str, arguments: &'a [String]) -> Option<&'a str> {
    // To these, `-p shop` means "ask for the password, and use the database shop".
    if program.starts_with("mysql") || program.starts_with("mariadb") {
        let mut joined = arguments.iter().filter_map(|word| word.strip_prefix("-p"));
        return joined.find(|value| !value.is_empty());
    }
    let (_, flag) = PASSWORD_FLAGS.iter().find(|(name, _)| *name == program)?;
    // Only the first: in `sshpass -p secret ssh -p 2222`, the second is a port.
    let place = arguments.iter().position(|word| word.starts_with(flag))?;
    match arguments[place].strip_prefix(flag)? {
        "" => arguments.get(place + 1).map(String::as_str),
        joined => Some(joined),
    }
}

fn is_a_credential(name: &str, value: &str) -> bool {
    let is_literal = !value.starts_with('-') && !value.contains(['$', '`', '{']);
    is_literal && sources::holds_a_credential(name, value)
}

/// The flag's value, if the first word is that flag:
/// `--user x`, `--user=x`, `-u x`, `-ux` or `-su x`.
fn value_of<'a>(flag: &str, words: &'a [String]) -> Option<&'a str> {
    let word = words.first()?;
    let next = words.get(1).map(String::as_str);
    if flag.starts_with("--") {
        let rest = word.strip_prefix(flag)?;
        return if rest.is_empty() {
            next
        } else {
            rest.strip_prefix('=')
        };
    }
    let letters = word.strip_prefix('-')?;
    if letters.ends_with(&flag[1..]) && letters.chars().all(|letter| letter.is_ascii_alphabetic()) {
        next
    } else {
        word.strip_prefix(flag)
    }
}
