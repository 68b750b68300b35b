//! The arguments of each verb.

use clap::Args;
use crew_evidence::argument::{Pattern, ReadPath, Seconds, WritePath};
use crew_evidence::key::Chord;
use crew_evidence::secrets::MASK;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    DialogAnswer, Direction, Distance, Expectations, Limit, Modifier, Near, OpenOptions, Spot,
    Target, TargetText, UrlGlob, Viewport, Viewports, Widths,
};

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
pub struct Open {
    /// A URL, a folder or file to serve, or a /path on the current origin
    #[arg(value_name = "URL|DIR|FILE")]
    pub address: String,
    /// desktop, mobile or WxH [default: the current one, at first desktop]
    #[arg(long)]
    pub viewport: Option<Viewport>,
    #[command(flatten)]
    #[serde(flatten)]
    pub options: OpenOptions,
    /// Drive a browser that is running already, by its debugging URL
    #[arg(long, value_name = "URL", conflicts_with = "headed")]
    pub connect: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Aria {
    /// Outline only this
    pub target: Option<Target>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    #[command(flatten)]
    #[serde(flatten)]
    pub limit: Limit,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
pub struct Shot {
    /// Take only this
    pub target: Option<Target>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    /// Take the whole page, down to 16,384 px
    #[arg(long, conflicts_with = "target")]
    #[serde(default)]
    pub full: bool,
    /// desktop, mobile, WxH or both, for this step only
    #[arg(long)]
    pub viewport: Option<Viewports>,
    /// Pixels in the frame for each CSS pixel, 1 to 8
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    pub scale: Option<u8>,
    #[command(flatten)]
    #[serde(flatten)]
    pub limit: Limit,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Click {
    /// Visible words, role:name, @ref or css:selector
    #[arg(required_unless_present = "at")]
    pub target: Option<Target>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    /// Click this point of the frame instead
    #[arg(long, value_name = "X,Y", conflicts_with = "target")]
    pub at: Option<Spot>,
    /// Click twice
    #[arg(long)]
    #[serde(default)]
    pub double: bool,
    /// Use the right button
    #[arg(long)]
    #[serde(default)]
    pub right: bool,
    /// Hold this key down meanwhile
    #[arg(long, value_name = "KEY", ignore_case = true, value_delimiter = '+')]
    #[serde(default)]
    pub hold: Vec<Modifier>,
    /// Answer the file chooser that opens with this file
    #[arg(long, value_name = "FILE")]
    #[serde(default)]
    pub choose: Vec<ReadPath>,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Type {
    /// The field: its label or placeholder, role:name, @ref or css:selector
    pub target: Target,
    /// What to type. A date is YYYY-MM-DD
    #[arg(required_unless_present = "from_env", allow_negative_numbers = true)]
    pub text: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    /// Type this variable's value, and mask it in every reply, file and frame
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    pub from_env: Option<String>,
    /// Press Enter afterwards
    #[arg(long)]
    #[serde(default)]
    pub enter: bool,
    /// Keep what the field holds, and add to it
    #[arg(long)]
    #[serde(default)]
    pub append: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Fill {
    /// A field and its text, its option, or `checked` or `unchecked`
    #[arg(value_name = "TARGET=VALUE", required_unless_present = "from_env")]
    #[serde(default)]
    pub fields: Vec<TargetText>,
    /// Then type this variable's value in this field, and mask it in every reply, file and frame
    #[arg(long, value_name = "TARGET=NAME")]
    #[serde(default)]
    pub from_env: Vec<TargetText>,
    /// Press Enter afterwards
    #[arg(long)]
    #[serde(default)]
    pub enter: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Read {
    /// A field, or any element with text [default: the whole page]
    #[arg(required_unless_present = "match")]
    pub target: Option<Target>,
    /// Wait for this regular expression, and take only its first group, or else all that it matches
    #[arg(id = "match", long = "match", value_name = "REGEX", allow_hyphen_values = true, value_parser = super::some_pattern)]
    #[serde(rename = "match")]
    pub pattern: Option<Pattern>,
    /// In a journey, later lines may write {NAME} for what was read
    #[arg(id = "as", long = "as", value_name = "NAME")]
    #[serde(rename = "as")]
    pub name: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Press {
    /// Such as Enter, Down, Escape, Ctrl+A, Shift+Tab or F5
    #[arg(value_name = "KEY", required = true)]
    pub keys: Vec<Chord>,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Select {
    /// The list
    pub target: Target,
    /// An option's words, or else its value
    #[arg(value_name = "OPTION", required = true, allow_negative_numbers = true)]
    pub options: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Hover {
    /// Visible words, role:name, @ref or css:selector
    pub target: Target,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Drag {
    /// What to pick up
    pub target: Target,
    /// Where to drop it
    #[arg(required_unless_present_any = ["to", "by"], conflicts_with_all = ["to", "by"])]
    pub onto: Option<Target>,
    /// Drop it at this point of the frame instead
    #[arg(long, value_name = "X,Y", conflicts_with = "by")]
    pub to: Option<Spot>,
    /// Move it this far to the right and down instead, such as 120,-40
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub by: Option<Distance>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Scroll {
    #[arg(required_unless_present = "to", ignore_case = true)]
    pub direction: Option<Direction>,
    /// How far [default: most of what the pane shows]
    #[arg(value_name = "PX", value_parser = clap::value_parser!(u32).range(1..))]
    pub pixels: Option<u32>,
    /// Bring this into view instead
    #[arg(long, value_name = "TARGET", conflicts_with = "direction")]
    pub to: Option<Target>,
    #[command(flatten)]
    #[serde(flatten)]
    pub near: Near,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Dialog {
    #[arg(ignore_case = true)]
    pub answer: DialogAnswer,
    /// What to answer a prompt with
    pub text: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Tab {
    /// The tab's number [default: the current one]
    #[arg(value_name = "N")]
    pub number: Option<u32>,
    /// Close it
    #[arg(long)]
    #[serde(default)]
    pub close: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Wait {
    /// Text that a person can see
    #[arg(value_parser = super::some_words)]
    pub text: Option<String>,
    /// Wait for it to go instead
    #[arg(long, requires = "text")]
    #[serde(default)]
    pub gone: bool,
    /// Wait until all that the page has begun is over, for up to 30 s or --timeout
    #[arg(long)]
    #[serde(default)]
    pub idle: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct SetViewport {
    /// desktop, mobile or WxH
    pub viewport: Viewport,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[command(group = clap::ArgGroup::new("fault").required(true).multiple(true))]
#[serde(default)]
pub struct Route {
    /// The URLs or paths to fake. `*` stops at a slash and `**` does not
    #[arg(required_unless_present = "clear")]
    pub glob: Option<UrlGlob>,
    /// Answer with this status
    #[arg(long, value_name = "N", group = "fault", value_parser = clap::value_parser!(u16).range(200..600))]
    pub status: Option<u16>,
    /// Answer with this body
    #[arg(
        long,
        value_name = "TEXT",
        requires = "status",
        allow_hyphen_values = true
    )]
    pub body: Option<String>,
    /// Hold each request back this long
    #[arg(long, value_name = "MS", group = "fault")]
    pub delay: Option<u32>,
    /// Fail as if nothing answered
    #[arg(long, group = "fault", conflicts_with = "status")]
    pub abort: bool,
    /// Remove this route, or with no GLOB every route
    #[arg(long, group = "fault", conflicts_with_all = ["status", "delay", "abort"])]
    pub clear: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct SaveState {
    /// Where to save them, in Playwright's storage-state format
    #[arg(required_unless_present = "clear")]
    pub file: Option<WritePath>,
    /// Forget them instead
    #[arg(long, conflicts_with = "file")]
    #[serde(default)]
    pub clear: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Eval {
    /// JavaScript. Its last value is the answer, and a promise is awaited
    pub script: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Expectations,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Compose {
    /// The page. It may show frames by their paths
    #[arg(value_name = "FILE.html")]
    pub file: ReadPath,
    #[command(flatten)]
    #[serde(flatten)]
    pub limit: Limit,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Inspect {
    /// Examine every width in this range instead, as a window with no scrollbar
    #[arg(long, value_name = "MIN..MAX")]
    pub widths: Option<Widths>,
    /// Name the CSS declaration to blame for each defect
    #[arg(long)]
    pub explain: bool,
    /// How long it may take [default: 30, and 120 with --widths]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
}

impl Fill {
    /// `are_passwords` tells of the first fields, which were reached. Any later one may be a password.
    pub(crate) fn with_passwords_masked(&self, are_passwords: &[bool]) -> Self {
        let mut masked = self.clone();
        for (index, TargetText(_, value)) in masked.fields.iter_mut().enumerate() {
            if are_passwords.get(index) != Some(&false) {
                MASK.clone_into(value);
            }
        }
        masked
    }
}

impl Inspect {
    pub fn time_limit(&self) -> std::time::Duration {
        Seconds::or(self.timeout, if self.widths.is_some() { 120 } else { 30 })
    }
}

impl Wait {
    /// Its text as the first expectation, and then the rest.
    pub fn expectations(&self) -> Expectations {
        let mut all = self.then.clone();
        match self.text.clone() {
            Some(text) if self.gone => all.expect_gone.insert(0, text),
            Some(text) => all.expect.insert(0, text),
            None => {}
        }
        all
    }
}
