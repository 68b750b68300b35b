//! The arguments of each verb.

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use crew_evidence::argument::{Assignment, Pattern, ReadPath, Seconds};
use crew_evidence::key::Chord;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ByteCount, Cell, SignalName, Size, Wheel};

/// A command and its surroundings.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    /// The folder to run in
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<ReadPath>,
    /// A variable to set
    #[arg(long, value_name = "K=V")]
    #[serde(default)]
    pub env: Vec<Assignment>,
    /// The terminal's size [default: 80x24]
    #[arg(long, value_name = "COLSxROWS")]
    pub size: Option<Size>,
    /// Report the files made, changed and removed in this folder
    #[arg(long, value_name = "DIR")]
    #[serde(default)]
    pub watch: Vec<ReadPath>,
    /// Past this much output keep only its head and tail [default: 256MB]
    #[arg(long, value_name = "BYTES")]
    pub max_output: Option<ByteCount>,
    /// The program and its arguments. No shell is implied
    #[arg(last = true, required = true, value_name = "CMD")]
    pub command: Vec<String>,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// Give it pipes instead of a terminal, as `| jq` would
    #[arg(long)]
    #[serde(default)]
    pub pipe: bool,
    /// Feed it this file, and then the end of input
    #[arg(long, value_name = "FILE")]
    pub stdin: Option<ReadPath>,
    /// It prints this, on either stream
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    #[serde(default)]
    pub expect: Vec<String>,
    /// It exits with this status
    #[arg(long, value_name = "N")]
    pub expect_exit: Option<u8>,
    /// Afterwards this file holds this text
    #[arg(long, value_name = "PATH=TEXT")]
    #[serde(default)]
    pub expect_file: Vec<Assignment>,
    /// How long it may run [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    #[command(flatten)]
    #[serde(flatten)]
    pub launch: Launch,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Then {
    /// Wait until the program shows this, other than as the echo of our own typing
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    #[serde(default)]
    pub expect: Vec<String>,
    /// How long to wait for the program to listen, and for what is expected [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    #[command(flatten)]
    #[serde(flatten)]
    pub look: Look,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Look {
    /// Also list each run of styled text, with its colours
    #[arg(long)]
    #[serde(default)]
    pub styles: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Start {
    #[command(flatten)]
    #[serde(flatten)]
    pub launch: Launch,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Type {
    /// What to type
    #[arg(required_unless_present = "from_env", allow_negative_numbers = true)]
    pub text: Option<String>,
    /// Type this variable's value, as a secret
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    pub from_env: Option<String>,
    /// Press Enter afterwards
    #[arg(long)]
    #[serde(default)]
    pub enter: bool,
    /// Mask it in every reply and file. At a line prompt with echo off, this goes without saying
    #[arg(long)]
    #[serde(default)]
    pub secret: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Press {
    /// Such as Enter, Down, Escape, Ctrl+C, Shift+Tab or F5
    #[arg(value_name = "KEY", required = true)]
    pub keys: Vec<Chord>,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Paste {
    /// What to paste
    pub text: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Click {
    /// Text that is on the screen once
    #[arg(required_unless_present = "at", value_parser = NonEmptyStringValueParser::new())]
    pub text: Option<String>,
    /// A cell instead, counting from 1
    #[arg(long, value_name = "COL,ROW", conflicts_with = "text")]
    pub at: Option<Cell>,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Scroll {
    #[arg(ignore_case = true)]
    pub direction: Wheel,
    /// How many turns [default: 1]
    #[arg(value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub turns: Option<u16>,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct SendSignal {
    /// Such as TERM, INT, HUP or 9
    pub name: SignalName,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Resize {
    /// The new size
    #[arg(value_name = "COLSxROWS")]
    pub size: Size,
    #[command(flatten)]
    #[serde(flatten)]
    pub then: Then,
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[command(group = clap::ArgGroup::new("for").required(true).multiple(true))]
#[serde(default)]
pub struct Wait {
    /// Text on the screen, or printed since the last input
    #[arg(group = "for", value_parser = NonEmptyStringValueParser::new())]
    pub text: Option<String>,
    /// A regular expression instead
    #[arg(long, value_name = "RE", group = "for", allow_hyphen_values = true)]
    pub regex: Option<Pattern>,
    /// Wait for the text or the expression to leave the screen
    #[arg(long)]
    pub gone: bool,
    /// The program's end
    #[arg(long, group = "for")]
    pub exit: bool,
    /// Its end, with this status
    #[arg(long, value_name = "N", group = "for")]
    pub expect_exit: Option<u8>,
    /// Its end, with the cursor, the screen, the mouse and echo put back
    #[arg(long, group = "for")]
    pub expect_restored: bool,
    /// The program to wait for input again, or to end
    #[arg(long, group = "for")]
    pub idle: bool,
    /// A file that holds this text
    #[arg(long, value_name = "PATH=TEXT", group = "for")]
    pub expect_file: Vec<Assignment>,
    /// How long to wait [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Probe {
    /// Also run the command with nothing added
    #[arg(long)]
    #[serde(default)]
    pub bare: bool,
    /// Run it in this folder instead of an empty one
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<ReadPath>,
    /// How long each invocation may run [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<Seconds>,
    /// The program, and any arguments to keep in front
    #[arg(last = true, required = true, value_name = "CMD")]
    pub command: Vec<String>,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// A transcript's path, or step:N
    #[arg(value_name = "TRANSCRIPT")]
    pub before: ReadPath,
    /// The one to compare it with
    #[arg(value_name = "TRANSCRIPT")]
    pub after: ReadPath,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize, JsonSchema)]
pub struct Cast {
    /// The step [default: the latest terminal step]
    pub step: Option<u32>,
}
