//! A saved sign-in, in Playwright's storage-state format, to which we add `sessionStorage`.

use crew_evidence::Secrets;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cdp::commands::{Cookie, NameValue};

/// A shorter value is not taken for a secret.
pub const SHORTEST_COOKIE: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
pub struct StorageState {
    pub(crate) cookies: Vec<Cookie>,
    #[serde(default)]
    pub(crate) origins: Vec<OriginStorage>,
    /// What could not be saved, such as a key that the browser does not give out.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<NameValue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session_storage: Vec<NameValue>,
    /// Only databases.js reads these.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub databases: Vec<Value>,
}

impl OriginStorage {
    pub fn is_empty(&self) -> bool {
        self.local_storage.is_empty()
            && self.session_storage.is_empty()
            && self.databases.is_empty()
    }
}

/// What has become of the cookies that only the server can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CookieChange {
    Kept,
    Replaced,
    Lost,
}

impl StorageState {
    fn server_cookies(&self) -> impl Iterator<Item = &Cookie> {
        self.cookies
            .iter()
            .filter(|saved| saved.http_only && !saved.value.is_empty())
    }

    /// Such a cookie signs a person in, and a page may show it.
    pub fn register_secrets(&self, secrets: &Secrets) {
        for cookie in self
            .server_cookies()
            .filter(|cookie| cookie.value.len() >= SHORTEST_COOKIE)
        {
            secrets.infer(&cookie.value);
        }
    }

    pub(crate) fn server_cookies_in(&self, now: &[Cookie]) -> CookieChange {
        let change = |saved: &Cookie| {
            let same = |cookie: &&Cookie| {
                cookie.name == saved.name
                    && cookie.domain == saved.domain
                    && cookie.path == saved.path
            };
            match now.iter().find(same).map(|cookie| cookie.value.as_str()) {
                None | Some("") => CookieChange::Lost,
                Some(value) if value == saved.value => CookieChange::Kept,
                Some(_) => CookieChange::Replaced,
            }
        };
        self.server_cookies()
            .map(change)
            .max()
            .unwrap_or(CookieChange::Kept)
    }
}
