use std::fmt::{self, Display};
use std::str::FromStr;

use crate::argument::BadArgument;
use crate::text_argument;

/// The name of an attempt: letters, digits, `-` and `_`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AttemptId(String);

text_argument!(AttemptId);

impl AttemptId {
    pub(crate) fn numbered(number: u64) -> Self {
        Self(number.to_string())
    }

    pub(crate) fn number(&self) -> Option<u64> {
        self.0.parse().ok()
    }
}

impl FromStr for AttemptId {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if (1..=64).contains(&text.len()) && text.chars().all(allowed) {
            Ok(Self(text.to_owned()))
        } else {
            Err("an attempt's name is 1 to 64 letters, digits, `-` and `_`, such as `1` or `repro-1`".into())
        }
    }
}

impl Display for AttemptId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
