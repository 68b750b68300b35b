//! The parts of a step's outcome that a report shows.
//!
//! A record may come from another release, so a field that is absent or has
//! another shape counts as empty.

use std::fmt::{self, Display};

use crew_evidence::Finding;
use crew_evidence::record::Capture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StepOutcome {
    #[serde(deserialize_with = "or_default")]
    pub findings: Vec<Finding>,
    /// The step did something to the page, and did not only read it.
    #[serde(deserialize_with = "or_default")]
    pub acted: bool,
    #[serde(deserialize_with = "or_default")]
    pub simulated: bool,
    #[serde(deserialize_with = "or_default")]
    pub changes: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub console: Vec<ConsoleEntry>,
    #[serde(deserialize_with = "or_default")]
    pub requests: Vec<RequestEntry>,
    #[serde(deserialize_with = "or_default")]
    pub exit_code: Option<i64>,
    /// Where the action was aimed, in pixels of the frame.
    #[serde(deserialize_with = "or_default")]
    pub landed_at: Vec<[u32; 2]>,
    /// The commands to a live program that failed.
    #[serde(deserialize_with = "or_default")]
    pub failures: Vec<term_act::FailedCommand>,
    /// How a program ended.
    #[serde(deserialize_with = "or_default")]
    pub ended: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConsoleEntry {
    level: String,
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RequestEntry {
    method: String,
    url: String,
    status: Option<u16>,
    error: Option<String>,
}

fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    let value = Value::deserialize(field)?;
    Ok(T::deserialize(value).unwrap_or_default())
}

impl StepOutcome {
    pub fn of(capture: &Capture) -> Self {
        Self::deserialize(&capture.outcome).unwrap_or_default()
    }
}

/// Empty for a step outside the browser.
/// It is read by itself, with no copy, because pairing steps asks for it often.
pub fn viewport(capture: &Capture) -> &str {
    #[derive(Deserialize)]
    struct OnViewport<'a> {
        viewport: &'a str,
    }
    OnViewport::deserialize(&capture.outcome).map_or("", |outcome| outcome.viewport)
}

impl ConsoleEntry {
    pub fn is_exception(&self) -> bool {
        self.level == "exception"
    }
}

impl Display for ConsoleEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.level, self.text)
    }
}

impl Display for RequestEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} → ", self.method, self.url)?;
        match self.status {
            Some(status) => write!(f, "{status}"),
            None => f.write_str(self.error.as_deref().unwrap_or("no answer")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_of_another_shape_costs_only_itself() {
        let stored = json!({
            "changes": { "added": 3 },
            "findings": null,
            "unknown": 1,
            "acted": true,
            "requests": [
                { "method": "GET", "url": "/a", "status": 500 },
                { "method": "PUT", "url": "/b", "status": null, "error": "refused" },
            ],
        });
        let outcome = StepOutcome::deserialize(&stored).unwrap();
        assert!(outcome.acted);
        assert!(outcome.changes.is_empty());
        let requests: Vec<String> = outcome.requests.iter().map(ToString::to_string).collect();
        assert_eq!(requests, ["GET /a → 500", "PUT /b → refused"]);
    }
}
