//! Masks console messages and the URLs of requests.

use crew_evidence::Secrets;

#[derive(Default)]
pub struct EventMask {
    pub secrets: Secrets,
    /// The secret that this step types. A page may log or send its field at every key.
    pub being_typed: Option<String>,
}

impl EventMask {
    pub fn mask(&self, text: &str) -> String {
        match &self.being_typed {
            Some(secret) => self.secrets.mask_with_beginnings(text, secret),
            None => self.secrets.mask(text).into_owned(),
        }
    }
}
