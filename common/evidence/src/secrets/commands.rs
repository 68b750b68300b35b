//! Which of a command's words hold a credential. Pure.

use super::sources::{self, Login};

/// A shorter cookie is a setting.
const SHORTEST_COOKIE: usize = 12;

/// The logins that curl and HTTPie are given. To other programs, `-u 1000:1000` is something else.
pub fn logins(words: &[String]) -> Vec<Login<'_>> {
    let mut logins = Vec::new();
    let mut flags: &[&str] = &[];
    for (index, word) in words.iter().enumerate() {
        match word.rsplit(['/', '(', '`', ';', '|', '&']).next() {
            Some("curl") => flags = &["-u", "--user", "-U", "--proxy-user"],
            Some("http" | "https" | "xh") if flags.is_empty() => flags = &["-a", "--auth"],
            _ if ["|", "||", "&&", ";"].contains(&word.as_str()) => flags = &[],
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

/// The values of flags that are named as a credential's variable would be, and of mysql's `-p`.
pub fn flag_credentials(words: &[String]) -> Vec<&str> {
    let is_mysql = |word: &String| {
        let program = word.rsplit('/').next().unwrap_or_default();
        program.starts_with("mysql") || program.starts_with("mariadb")
    };
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let flag = word.split('=').next().unwrap_or_default();
        let (name, value) = match (flag.strip_prefix("--"), word.strip_prefix("-p")) {
            (Some(name), _) => (name.replace('-', "_"), value_of(flag, &words[index..])),
            (None, Some(value)) if words[..index].iter().any(is_mysql) => {
                ("PASSWORD".to_owned(), Some(value))
            }
            _ => continue,
        };
        // Such flags as --password-stdin and --no-password take no value.
        let takes_none = name.starts_with("no_") || name.ends_with("_stdin");
        let is_a_value = |value: &&str| !value.starts_with('-') && !value.contains(['$', '`', '{']);
        found.extend(
            value
                .filter(is_a_value)
                .filter(|value| !takes_none && sources::holds_a_credential(&name, value)),
        );
    }
    found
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
