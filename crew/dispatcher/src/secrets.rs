//! Which variables of the dispatcher's environment may go where. Their names say.

use crew_evidence::text::MASK;
use crew_process::Surroundings;

use crate::crew::{DATABASE_VARIABLE, SHARED_VARIABLE};

/// A shorter value would mask ordinary words.
const SHORTEST: usize = 8;
const WITHHELD: [&str; 10] = [
    DATABASE_VARIABLE,
    SHARED_VARIABLE,
    "CREW_DIR",
    "CREW_ATTEMPT",
    "CREW_SOCKET",
    "SSH_AUTH_SOCK",
    "GIT_ASKPASS",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    Plain,
    /// Most likely a test account's, which the app and its sign-in need.
    Password,
    Key,
    /// No role or build ever gets it.
    Withheld,
}

pub fn secrecy(name: &str) -> Secrecy {
    let name = name.to_uppercase();
    let has = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    match () {
        () if WITHHELD.contains(&name.as_str()) => Secrecy::Withheld,
        () if has(&["KEY", "APIKEY", "TOKEN", "SECRET", "CREDENTIALS", "PAT", "PGPASSWORD"]) => Secrecy::Key,
        () if has(&["PASSWORD", "PASSWD", "PASS", "PASSPHRASE"]) => Secrecy::Password,
        () => Secrecy::Plain,
    }
}

/// The values that must reach no prompt, reply, note or report.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Those that are at least this secret.
    pub fn of(around: &Surroundings, least: Secrecy) -> Self {
        let named = around
            .names()
            .filter(|name| (least..=Secrecy::Key).contains(&secrecy(name)))
            .filter_map(|name| around.variable(name));
        let database =
            around.variable(DATABASE_VARIABLE).and_then(|url| Some(url::Url::parse(url).ok()?.password()?.to_owned()));
        let mut values: Vec<String> =
            named.map(str::to_owned).chain(database).filter(|value| value.len() >= SHORTEST).collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(values)
    }

    pub fn mask(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}
