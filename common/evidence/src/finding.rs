use std::fmt::{self, Display};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// Something wrong with the software under test. It is a result, never an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub rule: String,
    pub severity: Severity,
    /// The step whose evidence shows it, or 0 if it belongs to none.
    pub step: u32,
    /// For each other run that shows it, the first step that does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_at: Vec<u32>,
    pub message: String,
    /// In a person's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r#box: Option<PageBox>,
    /// How many like elements have this fault, if there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The inclusive ranges of widths where it holds, if they were swept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub widths: Vec<[u32; 2]>,
    /// Absent if none was looked for, and null if no one declaration is to blame.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "present"
    )]
    pub cause: Option<Option<Cause>>,
    /// The absolute path of a journey that shows it, if it was found by exploring.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub journey: Option<PathBuf>,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<Cause>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Defect,
    Note,
}

/// In CSS pixels from the page's top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PageBox {
    pub x: i64,
    pub y: i64,
    pub width: u32,
    pub height: u32,
}

/// The CSS declaration without which a finding is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub selector: String,
    pub declaration: String,
    /// `URL:LINE`.
    pub source: String,
}

/// One difference between a baseline and what is judged. By itself it fails nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub kind: ChangeKind,
    /// What differs: an element in a person's words, or a command.
    pub element: String,
    pub message: String,
    /// The step that first shows it.
    pub step: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewport: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Removed,
    Reworded,
    Moved,
    Resized,
    Restyled,
    /// A program ends differently, or a journey gets further on one than on the other.
    Behaviour,
}

impl Finding {
    /// The rule of a journey's line that failed.
    pub const FAILED_STEP: &str = "failed-step";

    pub fn new(rule: &str, severity: Severity, step: u32, message: impl Into<String>) -> Self {
        let rule = rule.to_owned();
        let message = message.into();
        Self {
            rule,
            severity,
            step,
            also_at: Vec::new(),
            message,
            element: None,
            selector: None,
            r#box: None,
            count: None,
            widths: Vec::new(),
            cause: None,
            journey: None,
        }
    }

    pub fn is_defect(&self) -> bool {
        self.severity == Severity::Defect
    }

    /// The first step that shows it in each run.
    pub fn steps(&self) -> impl Iterator<Item = u32> + '_ {
        let all = [self.step].into_iter().chain(self.also_at.iter().copied());
        all.filter(|step| *step > 0)
    }

    /// Where it is and what causes it, as far as that is known, one fact a line.
    pub fn particulars(&self) -> Vec<String> {
        let range = |[from, to]: &[u32; 2]| {
            if from == to {
                from.to_string()
            } else {
                format!("{from}..{to}")
            }
        };
        let widths: Vec<String> = self.widths.iter().map(range).collect();
        let place = self.r#box.map(|at| {
            format!(
                "{} at {},{} ({}x{})",
                self.selector.as_deref().unwrap_or_default(),
                at.x,
                at.y,
                at.width,
                at.height
            )
        });
        let cause = self.cause.as_ref().map(|cause| match cause {
            Some(Cause {
                selector,
                declaration,
                source,
            }) => {
                format!("cause: {selector} {{ {declaration} }} in {source}")
            }
            None => "cause: no single CSS declaration".to_owned(),
        });
        [
            place,
            (!widths.is_empty()).then(|| format!("widths: {}", widths.join(", "))),
            cause,
            self.journey
                .as_ref()
                .map(|path| format!("journey: {}", path.display())),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

impl Change {
    pub fn new(kind: ChangeKind, element: String, message: String) -> Self {
        Self {
            kind,
            element,
            message,
            step: 0,
            viewport: None,
        }
    }
}

impl Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Defect {
            "defect"
        } else {
            "note"
        })
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.severity, self.rule, self.message)?;
        if self.step > 0 {
            write!(f, " (step {})", self.step)
        } else {
            Ok(())
        }
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let viewport = self
            .viewport
            .as_ref()
            .map_or(String::new(), |viewport| format!(", {viewport}"));
        write!(f, "{} (step {}{viewport})", self.message, self.step)
    }
}
