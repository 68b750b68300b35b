use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// What went wrong, and how to fix it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub code: Code,
    pub error: String,
    pub hint: String,
}

/// The kind of a failure. It alone decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    TargetMissing,
    TargetAmbiguous,
    Covered,
    Invisible,
    CutOff,
    Disabled,
    ReadOnly,
    Refused,
    DialogOpen,
    ExpectationMissed,
    Timeout,
    HttpStatus,
    ScriptFailed,
    WaitingForInput,
    Different,
    NoEvidence,
    FailedPoint,
    Busy,
    Fail,

    BadInput,
    Sealed,
    Corrupt,
    Missing,
    Contradiction,
    NoReason,

    NoBrowser,
    BrowserLost,
    Unreachable,
    WouldNotStart,
    NoTerminal,
    Interrupted,
    PortTaken,
    Io,
    NotPossible,
}

/// The three classes of failure, each with its own exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// It ran, and the answer is no.
    Negative,
    /// Bad input, or a corrupt record.
    BadInput,
    /// It could not run.
    NotPossible,
}

impl FailureKind {
    pub fn exit(self) -> u8 {
        match self {
            Self::Negative => 1,
            Self::BadInput => 2,
            Self::NotPossible => 3,
        }
    }

    /// The kind that an exit status in the record stands for.
    pub fn from_exit(exit: impl Into<i64>) -> Option<Self> {
        match exit.into() {
            1 => Some(Self::Negative),
            2 => Some(Self::BadInput),
            3 => Some(Self::NotPossible),
            _ => None,
        }
    }
}

impl Code {
    pub fn kind(self) -> FailureKind {
        use Code::*;
        match self {
            TargetMissing | TargetAmbiguous | Covered | Invisible | CutOff | Disabled
            | ReadOnly | Refused | DialogOpen | ExpectationMissed | Timeout | HttpStatus
            | ScriptFailed | WaitingForInput | Different | NoEvidence | FailedPoint | Busy
            | Fail => FailureKind::Negative,
            BadInput | Sealed | Corrupt | Missing | Contradiction | NoReason => {
                FailureKind::BadInput
            }
            NoBrowser | BrowserLost | Unreachable | WouldNotStart | NoTerminal | Interrupted
            | PortTaken | Io | NotPossible => FailureKind::NotPossible,
        }
    }

    pub fn exit(self) -> u8 {
        self.kind().exit()
    }

    pub fn because(self, error: impl Into<String>, hint: impl Into<String>) -> Failure {
        Failure {
            code: self,
            error: error.into(),
            hint: hint.into(),
        }
    }
}

impl Failure {
    pub fn kind(&self) -> FailureKind {
        self.code.kind()
    }

    pub fn exit(&self) -> u8 {
        self.code.exit()
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        let said = error.render().to_string();
        let mut paragraphs = said
            .split("\n\n")
            .map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
        let error = paragraphs.next().unwrap_or_default();
        let advice: Vec<String> = paragraphs
            .map(|advice| {
                advice
                    .trim_start_matches("tip: ")
                    .trim_end_matches('.')
                    .to_owned()
                    + "."
            })
            .collect();
        let hint = if advice.is_empty() {
            "See --help.".to_owned()
        } else {
            advice.join(" ")
        };
        Code::BadInput.because(error.trim_start_matches("error: "), hint)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error)
    }
}

impl std::error::Error for Failure {}

/// Turns an I/O error into a failure that says what was being done to which file.
pub trait IoContext<T> {
    /// For the program's own files: exit 3.
    fn or_cannot(self, verb: &str, path: &Path) -> Result<T>;

    /// For a file that the user named: exit 2.
    fn or_bad_path(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn or_cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Code::Io.because(
                cannot(verb, path, &error.into()),
                "Check its permissions and the free space.",
            )
        })
    }

    fn or_bad_path(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Code::BadInput.because(
                cannot(verb, path, &error.into()),
                "Check the path and try again.",
            )
        })
    }
}

fn cannot(verb: &str, path: &Path, error: &io::Error) -> String {
    format!(
        "cannot {verb} {}: {}",
        path.display(),
        crate::text::in_words(error)
    )
}
