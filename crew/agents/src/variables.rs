//! Which variables of the dispatcher's environment may go where. Their names say.

use crew_evidence::secrets::{Credential, credential_in};

pub const DATABASE_VARIABLE: &str = "CREW_DATABASE_URL";
pub const SHARED_VARIABLE: &str = "CREW_SHARED_DIR";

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
    if WITHHELD.contains(&name.to_uppercase().as_str()) {
        return Secrecy::Withheld;
    }
    match credential_in(name) {
        Some(Credential::Key) => Secrecy::Key,
        Some(Credential::Password) => Secrecy::Password,
        None => Secrecy::Plain,
    }
}
