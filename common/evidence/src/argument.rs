//! Argument types that more than one program takes.
//! Each has one spelling, on the command line and in JSON.

use std::fmt::{self, Display};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why some words are not the argument that was wanted, and what would be.
#[derive(Debug, PartialEq)]
pub struct BadArgument(String);

impl<T: Into<String>> From<T> for BadArgument {
    fn from(why: T) -> Self {
        Self(why.into())
    }
}

impl Display for BadArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadArgument {}

/// Makes a type that has `FromStr` and `Display` a string in JSON and in its schema.
#[macro_export]
macro_rules! text_argument {
    ($($name:ty),+) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                <String as schemars::JsonSchema>::json_schema(generator)
            }
        }
    )+};
}

/// Exactly `N` numbers with a separator between them, such as `10, 20` or `80x24`.
pub fn numbers<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    let parsed: Option<Vec<T>> = text
        .split(separators)
        .map(|number| number.trim().parse().ok())
        .collect();
    parsed?.try_into().ok()
}

/// A time limit, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Seconds(f64);

impl Seconds {
    const MOST: f64 = 86_400.0;
    const WANTED: &str = "give a number of seconds above 0 and at most 86400, such as 10 or 0.5";

    /// The limit that was given, else `default` seconds.
    pub fn or(given: Option<Self>, default: u64) -> Duration {
        given.map_or(Duration::from_secs(default), |given| {
            Duration::from_secs_f64(given.0)
        })
    }
}

impl TryFrom<f64> for Seconds {
    type Error = BadArgument;

    fn try_from(seconds: f64) -> Result<Self, BadArgument> {
        if seconds > 0.0 && seconds <= Self::MOST {
            Ok(Self(seconds))
        } else {
            Err(Self::WANTED.into())
        }
    }
}

impl FromStr for Seconds {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        text.trim()
            .parse::<f64>()
            .map_err(|_| BadArgument::from(Self::WANTED))?
            .try_into()
    }
}

/// `NAME=VALUE`, split at the first `=`.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

text_argument!(Assignment);

impl FromStr for Assignment {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let (name, value) = text
            .split_once('=')
            .filter(|(name, _)| !name.is_empty())
            .ok_or("it needs a name, `=` and a value")?;
        Ok(Self {
            name: name.to_owned(),
            value: value.to_owned(),
        })
    }
}

impl Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

/// A regular expression. `^` and `$` match at each line.
#[derive(Clone, Debug)]
pub struct Pattern(pub Regex);

text_argument!(Pattern);

impl FromStr for Pattern {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        RegexBuilder::new(text)
            .multi_line(true)
            .build()
            .map(Self)
            .map_err(|error| error.to_string().into())
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! path_argument {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            /// The path as it was given.
            pub fn as_given(&self) -> &Path {
                Path::new(&self.0)
            }
        }

        impl From<String> for $name {
            fn from(path: String) -> Self {
                Self(path)
            }
        }

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

path_argument! {
    /// A path that a request reads.
    ReadPath
}

path_argument! {
    /// A path that a request writes.
    WritePath
}
