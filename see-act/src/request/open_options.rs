//! The options of `open` that `crew qa` takes too.

use clap::Args;
use crew_evidence::argument::ReadPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClockTime, ColorScheme, Header};

#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
pub struct OpenOptions {
    /// Cookies and storage to begin with, as `see-act state` saves them
    #[arg(long, value_name = "FILE")]
    pub state: Option<ReadPath>,
    #[command(flatten)]
    #[serde(flatten)]
    pub preferences: Preferences,
    /// Show the browser's window
    #[arg(long)]
    #[serde(default)]
    pub headed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Preferences {
    /// A header to send with every request to the origin that is opened
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<Header>,
    /// The colour scheme that the user prefers
    #[arg(long, ignore_case = true)]
    pub color_scheme: Option<ColorScheme>,
    /// The user prefers reduced motion
    #[arg(long)]
    pub reduced_motion: bool,
    /// The user's language, such as de-DE
    #[arg(long)]
    pub locale: Option<String>,
    /// The user's time zone, such as Asia/Tokyo
    #[arg(long)]
    pub timezone: Option<String>,
    /// Set the page's clock, which then runs on, such as 2031-04-09T12:00:00Z
    #[arg(long, value_name = "ISO")]
    pub time: Option<ClockTime>,
    /// Accept self-signed and expired certificates
    #[arg(long)]
    pub ignore_https_errors: bool,
}

impl OpenOptions {
    /// These options, with those of `others` where these say nothing. The headers of both are sent.
    #[must_use]
    pub fn or(self, others: Self) -> Self {
        Self {
            state: self.state.or(others.state),
            preferences: self.preferences.or(others.preferences),
            headed: self.headed || others.headed,
        }
    }
}

impl Preferences {
    #[must_use]
    pub fn or(self, others: Self) -> Self {
        Self {
            header: [others.header, self.header].concat(),
            color_scheme: self.color_scheme.or(others.color_scheme),
            reduced_motion: self.reduced_motion || others.reduced_motion,
            locale: self.locale.or(others.locale),
            timezone: self.timezone.or(others.timezone),
            time: self.time.or(others.time),
            ignore_https_errors: self.ignore_https_errors || others.ignore_https_errors,
        }
    }
}
