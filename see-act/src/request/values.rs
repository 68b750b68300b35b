//! Small argument types.

use std::fmt::{self, Display};
use std::str::FromStr;

use chrono::{DateTime, NaiveDate, NaiveDateTime};
use clap::ValueEnum;
use crew_evidence::Secrets;
use crew_evidence::argument::{BadArgument, numbers};
use crew_evidence::text_argument;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::storage_state::SHORTEST_COOKIE;

text_argument!(
    Viewport, Viewports, Widths, Spot, Distance, ClockTime, Header
);

/// The device that the page is shown on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Viewport {
    /// 1280x800, with a mouse, hover and scrollbars.
    #[default]
    Desktop,
    /// 390x844, with touch and a phone's user agent.
    Mobile,
    /// A desktop window of this width and height.
    Sized(u32, u32),
}

impl Viewport {
    pub fn size(self) -> (u32, u32) {
        match self {
            Self::Desktop => (1280, 800),
            Self::Mobile => (390, 844),
            Self::Sized(width, height) => (width, height),
        }
    }

    pub fn is_touch(self) -> bool {
        self == Self::Mobile
    }
}

impl FromStr for Viewport {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match (
            text.trim().to_ascii_lowercase().as_str(),
            numbers(text, &['x', 'X', '×']),
        ) {
            ("desktop", _) => Ok(Self::Desktop),
            ("mobile", _) => Ok(Self::Mobile),
            (_, Some([width @ 50..=8192, height @ 50..=8192])) => Ok(Self::Sized(width, height)),
            _ => Err(
                "a viewport is desktop, mobile or WxH such as 768x1024, each side from 50 to 8192"
                    .into(),
            ),
        }
    }
}

impl Display for Viewport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Desktop => f.write_str("desktop"),
            Self::Mobile => f.write_str("mobile"),
            Self::Sized(width, height) => write!(f, "{width}x{height}"),
        }
    }
}

/// An inclusive range of window widths: `320..1400`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Widths {
    pub least: u32,
    pub most: u32,
}

impl FromStr for Widths {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match numbers(&text.replacen("..", "-", 1), &['-']) {
            Some([least @ 50..=8192, most @ 50..=8192]) if least <= most => {
                Ok(Self { least, most })
            }
            _ => Err(
                "widths are MIN..MAX such as 320..1400, the smaller first, each from 50 to 8192"
                    .into(),
            ),
        }
    }
}

impl Display for Widths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.least, self.most)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Viewports {
    One(Viewport),
    Both,
}

impl Viewports {
    pub fn list(self) -> Vec<Viewport> {
        match self {
            Self::One(viewport) => vec![viewport],
            Self::Both => vec![Viewport::Desktop, Viewport::Mobile],
        }
    }
}

impl FromStr for Viewports {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        if text.eq_ignore_ascii_case("both") {
            Ok(Self::Both)
        } else {
            text.parse().map(Self::One)
        }
    }
}

impl Display for Viewports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::One(viewport) = self {
            viewport.fmt(f)
        } else {
            f.write_str("both")
        }
    }
}

/// A pixel of the frame.
#[derive(Clone, Copy, Debug)]
pub struct Spot(pub u32, pub u32);

impl FromStr for Spot {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let [x, y] =
            numbers(text, &[',']).ok_or("a point is X,Y in whole pixels, such as 640,400")?;
        Ok(Self(x, y))
    }
}

impl Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.0, self.1)
    }
}

/// Pixels to the right and down.
#[derive(Clone, Copy, Debug)]
pub struct Distance(pub i32, pub i32);

impl FromStr for Distance {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let [x, y] =
            numbers(text, &[',']).ok_or("a distance is X,Y in whole pixels, such as 120,-40")?;
        Ok(Self(x, y))
    }
}

impl Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.0, self.1)
    }
}

/// A moment in ISO 8601, as JavaScript reads it: with no offset, it is in the page's time zone.
#[derive(Clone, Debug, PartialEq)]
pub struct ClockTime(String);

impl FromStr for ClockTime {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        const TO_THE_SECOND: &str = "%Y-%m-%dT%H:%M:%S%.f";
        let text = text.trim().to_ascii_uppercase().replacen(' ', "T", 1);
        for form in [TO_THE_SECOND, "%Y-%m-%dT%H:%M"] {
            if let Ok(time) = DateTime::parse_from_str(&text, &format!("{form}%#z")) {
                return Ok(Self(time.to_rfc3339()));
            }
            if let Ok(time) = NaiveDateTime::parse_from_str(&text, form) {
                return Ok(Self(time.format(TO_THE_SECOND).to_string()));
            }
        }
        match text.parse::<NaiveDate>() {
            Ok(day) => Ok(Self(format!("{day}T00:00:00"))),
            Err(_) => {
                Err("a time is such as 2031-04-09, 2031-04-09T12:00 or 2031-04-09T12:00:00Z".into())
            }
        }
    }
}

impl Display for ClockTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Modifier {
    #[value(alias = "control")]
    Ctrl,
    Shift,
    #[value(alias = "option")]
    Alt,
    #[value(alias = "cmd")]
    Meta,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl Header {
    pub fn is_credential(&self) -> bool {
        const WORDS: [&str; 9] = [
            "auth",
            "cookie",
            "token",
            "key",
            "secret",
            "pass",
            "session",
            "jwt",
            "signature",
        ];
        WORDS
            .iter()
            .any(|word| self.name.to_ascii_lowercase().contains(word))
    }

    /// A credential may show whole, without its scheme (`Bearer`), or as one cookie's value.
    pub fn register_secrets(&self, secrets: &Secrets) {
        if !self.is_credential() {
            return;
        }
        secrets.infer(&self.value);
        if !self.name.eq_ignore_ascii_case("cookie") {
            return secrets.infer(self.value.rsplit(' ').next().unwrap_or_default());
        }
        for (_, value) in self
            .value
            .split(';')
            .filter_map(|cookie| cookie.split_once('='))
        {
            if value.len() >= SHORTEST_COOKIE {
                secrets.infer(value);
            }
        }
    }
}

impl FromStr for Header {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let is_name = |name: &str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match text.split_once(':') {
            Some((name, value)) if is_name(name.trim()) && !value.contains(char::is_control) => {
                Ok(Self {
                    name: name.trim().to_owned(),
                    value: value.trim().to_owned(),
                })
            }
            _ => Err("a header is `NAME: VALUE`, on one line".into()),
        }
    }
}

impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Down,
    Up,
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DialogAnswer {
    Accept,
    Dismiss,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_keeps_its_offset_and_one_without_stays_local() {
        for (typed, read) in [
            ("2031-04-09T12:00:00Z", "2031-04-09T12:00:00+00:00"),
            ("2031-04-09t12:00z", "2031-04-09T12:00:00+00:00"),
            (
                "2031-04-09 12:00:00.250+0900",
                "2031-04-09T12:00:00.250+09:00",
            ),
            ("2031-04-09T12:00", "2031-04-09T12:00:00"),
            (" 2031-04-09 ", "2031-04-09T00:00:00"),
        ] {
            assert_eq!(typed.parse(), Ok(ClockTime(read.to_owned())));
        }
        for typed in ["2031-02-30", "04/09/2031", "tomorrow", "2031-04-09T25:00"] {
            assert!(typed.parse::<ClockTime>().is_err(), "{typed}");
        }
    }
}
