//! A saved sign-in, in Playwright's storage-state format, to which we add `sessionStorage`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cdp::commands::{Cookie, NameValue};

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

impl StorageState {
    /// Whether a cookie that only the server can remove is no longer among these.
    pub(crate) fn has_lost_a_server_cookie(&self, now: &[Cookie]) -> bool {
        let is_there = |saved: &Cookie| {
            now.iter().any(|cookie| {
                cookie.name == saved.name
                    && cookie.domain == saved.domain
                    && !cookie.value.is_empty()
            })
        };
        self.cookies
            .iter()
            .any(|saved| saved.http_only && !saved.value.is_empty() && !is_there(saved))
    }
}
