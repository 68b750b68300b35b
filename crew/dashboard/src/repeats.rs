//! A form that is sent twice, as by a double click, is acted on once.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use base64::prelude::*;
use crew_evidence::Result;

const MOST_REMEMBERED: usize = 200;

/// Each form that was acted on, with the address that it led to.
#[derive(Default)]
pub struct Repeats(Mutex<VecDeque<(String, String)>>);

impl Repeats {
    /// `form` is all that was sent, with its page's [`nonce`]. `act` returns the address to go on to.
    pub fn act_once(&self, form: String, act: impl FnOnce() -> Result<String>) -> Result<String> {
        // The lock is held throughout, since the second may come before the first is done.
        let mut done = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, address)) = done.iter().find(|(known, _)| *known == form) {
            return Ok(address.clone());
        }
        let address = act()?;
        done.truncate(MOST_REMEMBERED - 1);
        done.push_front((form, address.clone()));
        Ok(address)
    }
}

/// New for each form that is shown, so that the same words on a fresh page are no repeat.
pub fn nonce() -> String {
    let number = getrandom::u64().unwrap_or_default();
    BASE64_URL_SAFE_NO_PAD.encode(number.to_le_bytes())
}
