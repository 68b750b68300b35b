use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something wrong with the software under test. It is a result, never an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// The step whose evidence shows it, or 0 if it belongs to none.
    pub step: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    Defect,
    Note,
}

impl Finding {
    pub fn new(rule: &str, severity: Severity, step: u32, message: impl Into<String>) -> Self {
        Self { rule: rule.to_owned(), severity, step, message: message.into() }
    }

    pub fn is_defect(&self) -> bool {
        self.severity == Severity::Defect
    }
}

impl Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Defect { "defect" } else { "note" })
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.severity, self.rule, self.message)?;
        if self.step > 0 { write!(f, " (step {})", self.step) } else { Ok(()) }
    }
}
