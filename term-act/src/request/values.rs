//! Small argument types.

use std::fmt::{self, Display};
use std::str::FromStr;

use crew_evidence::argument::{BadArgument, numbers};
use crew_evidence::text_argument;

text_argument!(Size, ByteCount);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Default for Size {
    fn default() -> Self {
        Self { columns: 80, rows: 24 }
    }
}

impl FromStr for Size {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match numbers(text, &['x', 'X', '×']) {
            Some([columns @ 2..=1000, rows @ 1..=1000]) => Ok(Self { columns, rows }),
            _ => Err("a size is COLSxROWS such as 120x30, from 2x1 to 1000x1000".into()),
        }
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.columns, self.rows)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteCount(pub u64);

impl Default for ByteCount {
    fn default() -> Self {
        Self(256_000_000)
    }
}

impl FromStr for ByteCount {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let unit = match text[digits.len()..].to_ascii_uppercase().trim_end_matches('B') {
            "" => Some(1),
            "K" => Some(1_000),
            "M" => Some(1_000_000),
            "G" => Some(1_000_000_000),
            _ => None,
        };
        let count = digits.trim().parse::<u64>().ok().zip(unit).and_then(|(count, unit)| count.checked_mul(unit));
        count
            .filter(|count| *count >= 100)
            .map(Self)
            .ok_or_else(|| "give at least 100 bytes, such as 50000, 64KB or 10MB".into())
    }
}

impl Display for ByteCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
