use std::fmt::{self, Display};
use std::str::FromStr;

use crew_evidence::argument::{BadArgument, Pattern, Seconds};
use crew_evidence::text_argument;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RequestPattern, Target, UrlGlob};

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Expectations (each waits until it holds, else the step exits 1)")]
#[serde(default)]
pub struct Expectations {
    /// This text is visible
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = some_words)]
    pub expect: Vec<String>,
    /// This text is not visible
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = some_words)]
    pub expect_gone: Vec<String>,
    /// Visible text matches this regular expression
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, value_parser = some_pattern)]
    pub expect_match: Vec<Pattern>,
    /// This control is visible and can be used
    #[arg(long, value_name = "TARGET")]
    pub expect_enabled: Vec<Target>,
    /// This control is visible and disabled
    #[arg(long, value_name = "TARGET")]
    pub expect_disabled: Vec<Target>,
    /// The page shows no spinner, and its main part is not empty
    #[arg(long)]
    pub expect_ready: bool,
    /// The click does more than close its menu, or draw the same words again
    #[arg(long)]
    pub expect_effect: bool,
    /// The URL or its path matches
    #[arg(long, value_name = "GLOB")]
    pub expect_url: Vec<UrlGlob>,
    /// So many of these are visible
    #[arg(long, value_name = "TARGET=N")]
    pub expect_count: Vec<TargetCount>,
    /// This field holds exactly this
    #[arg(long, value_name = "TARGET=TEXT")]
    pub expect_value: Vec<TargetText>,
    /// No visible field holds exactly this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = some_words)]
    pub expect_no_value: Vec<String>,
    /// This text is visible inside this element
    #[arg(long, value_name = "TARGET=TEXT")]
    pub expect_in: Vec<TargetText>,
    /// Such a request was answered so during this step
    #[arg(long, value_name = "GLOB=STATUS")]
    pub expect_request: Vec<RequestPattern>,
    /// Such a request may fail during this step without failing `crew qa`
    #[arg(long, value_name = "GLOB[=STATUS]")]
    pub allow_request: Vec<RequestPattern>,
    /// Take the frame as soon as the expectations hold, to catch a loading state
    #[arg(long)]
    pub no_settle: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub limit: Limit,
}

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Limit {
    /// How long to wait for the target and the expectations [default: 10]
    #[arg(long, value_name = "SECONDS", help_heading = None)]
    pub timeout: Option<Seconds>,
}

impl Expectations {
    /// Whether it expects nothing, or only `--expect`.
    pub fn is_only_text(&self) -> bool {
        self.expect_gone.is_empty()
            && self.expect_match.is_empty()
            && self.expect_enabled.is_empty()
            && self.expect_disabled.is_empty()
            && !self.expect_ready
            && !self.expect_effect
            && self.expect_url.is_empty()
            && self.expect_count.is_empty()
            && self.expect_value.is_empty()
            && self.expect_no_value.is_empty()
            && self.expect_in.is_empty()
            && self.expect_request.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.expect.is_empty() && self.is_only_text()
    }
}

/// A pattern that matches empty text matches every page.
pub fn some_pattern(text: &str) -> Result<Pattern, BadArgument> {
    let pattern: Pattern = text.parse()?;
    if pattern.0.is_match("") {
        Err("it matches empty text, and so every page".into())
    } else {
        Ok(pattern)
    }
}

/// Empty text is on every page, so expecting it could not fail.
pub fn some_words(text: &str) -> Result<String, BadArgument> {
    if text.trim().is_empty() {
        Err("it needs some words".into())
    } else {
        Ok(text.to_owned())
    }
}

#[derive(Clone, Debug)]
pub struct TargetCount(pub Target, pub usize);

#[derive(Clone, Debug)]
pub struct TargetText(pub Target, pub String);

text_argument!(TargetCount, TargetText);

impl FromStr for TargetCount {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let wanted = "it needs a target, `=` and a number, such as listitem:=3";
        let (target, count) = text.rsplit_once('=').ok_or(wanted)?;
        Ok(Self(
            target.parse()?,
            count.trim().parse().map_err(|_| wanted)?,
        ))
    }
}

impl FromStr for TargetText {
    type Err = BadArgument;

    /// Splits at the first `=` that is not inside a selector's brackets.
    fn from_str(text: &str) -> Result<Self, BadArgument> {
        let is_outside =
            |at: &usize| text[..*at].matches('[').count() <= text[..*at].matches(']').count();
        let at = text.match_indices('=').map(|(at, _)| at).find(is_outside);
        let at = at.ok_or("it needs a target, `=` and text, such as Email=ada@example.com")?;
        Ok(Self(text[..at].parse()?, text[at + 1..].to_owned()))
    }
}

impl Display for TargetCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.0, self.1)
    }
}

impl Display for TargetText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.0, self.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_equals_sign_may_be_in_the_selector_and_in_the_text() {
        let TargetText(target, text) = "css:[name=sum]=a=b".parse().unwrap();
        assert_eq!(
            (target, text.as_str()),
            (Target::Css("[name=sum]".into()), "a=b")
        );
        assert_eq!("css:[a=b]=3".parse::<TargetCount>().unwrap().1, 3);
    }
}
