//! A saved sign-in, in Playwright's storage-state format.

use serde::{Deserialize, Serialize};

use crate::cdp::commands::{Cookie, NameValue};

#[derive(Clone, Serialize, Deserialize)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<OriginStorage>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<NameValue>,
}
