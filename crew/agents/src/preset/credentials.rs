//! Which of the person's settings a role may see, and which of those must be masked.

use crew_evidence::Secrets;
use serde_json::Value;

use super::Preset;
use crate::variables::{Secrecy, secrecy};

impl Preset {
    /// The same rule as for the variables of the environment.
    pub(super) fn may_have_variable(self, name: &str) -> bool {
        secrecy(name) <= Secrecy::Password || self.owns_variable(name)
    }
}

pub(super) fn without_withheld(mut settings: Value, preset: Preset) -> Value {
    if let Some(keys) = settings.as_object_mut() {
        keys.retain(|key, _| !preset.spec().withheld.contains(&key.as_str()));
    }
    if let Some(variables) = settings.get_mut("env").and_then(Value::as_object_mut) {
        variables.retain(|name, _| preset.may_have_variable(name));
    }
    settings
}

/// A role can read the files that it is lent, and could print them.
pub(super) fn learn_credentials(settings: &Value, secrets: &Secrets) {
    const SHORTEST_KEY: usize = 12;
    for (key, value) in settings.as_object().into_iter().flatten() {
        match value.as_str() {
            Some(text) if text.len() >= SHORTEST_KEY => secrets.learn_variable(key, text),
            _ => learn_credentials(value, secrets),
        }
    }
}
