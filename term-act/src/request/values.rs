//! Small argument types.

use std::fmt::{self, Display};
use std::str::FromStr;

use crew_evidence::argument::{BadArgument, numbers};
use crew_evidence::text_argument;

use rustix::process::Signal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

text_argument!(Size, ByteCount, Cell, SignalName);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Default for Size {
    fn default() -> Self {
        Self {
            columns: 80,
            rows: 24,
        }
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
pub struct ByteCount(pub u64);

impl Default for ByteCount {
    fn default() -> Self {
        Self(256_000_000)
    }
}

impl FromStr for ByteCount {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let unit = match text[digits.len()..]
            .to_ascii_uppercase()
            .trim_end_matches('B')
        {
            "" => Some(1),
            "K" => Some(1_000),
            "M" => Some(1_000_000),
            "G" => Some(1_000_000_000),
            _ => None,
        };
        let count = digits
            .trim()
            .parse::<u64>()
            .ok()
            .zip(unit)
            .and_then(|(count, unit)| count.checked_mul(unit));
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

/// Counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub column: u16,
    pub row: u16,
}

impl FromStr for Cell {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match numbers(text, &[',']) {
            Some([column, row]) if column > 0 && row > 0 => Ok(Self { column, row }),
            _ => Err("a cell is COL,ROW counting from 1, such as 10,3".into()),
        }
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.column, self.row)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SignalName(&'static str, pub Signal);

const SIGNALS: [SignalName; 15] = [
    SignalName("HUP", Signal::HUP),
    SignalName("INT", Signal::INT),
    SignalName("QUIT", Signal::QUIT),
    SignalName("ABRT", Signal::ABORT),
    SignalName("KILL", Signal::KILL),
    SignalName("USR1", Signal::USR1),
    SignalName("SEGV", Signal::SEGV),
    SignalName("USR2", Signal::USR2),
    SignalName("PIPE", Signal::PIPE),
    SignalName("ALRM", Signal::ALARM),
    SignalName("TERM", Signal::TERM),
    SignalName("CONT", Signal::CONT),
    SignalName("STOP", Signal::STOP),
    SignalName("TSTP", Signal::TSTP),
    SignalName("WINCH", Signal::WINCH),
];

impl FromStr for SignalName {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let name = text.to_ascii_uppercase();
        let known = SIGNALS.into_iter().find(|known| {
            known.0 == name.trim_start_matches("SIG") || name.parse() == Ok(known.1.as_raw())
        });
        known.ok_or_else(|| {
            format!(
                "a signal is one of {}, or its number",
                SIGNALS.map(|known| known.0).join(", ")
            )
            .into()
        })
    }
}

impl Display for SignalName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Wheel {
    Up,
    Down,
}
