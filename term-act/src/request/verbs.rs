//! The arguments of each verb.

use clap::Args;
use crew_evidence::argument::{Assignment, ReadPath, Seconds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ByteCount, Size};

/// A command and its surroundings.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Launch {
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
    pub(crate) pipe: bool,
    /// Feed it this file, and then the end of input
    #[arg(long, value_name = "FILE")]
    pub(crate) stdin: Option<ReadPath>,
    /// It prints this, on either stream
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    #[serde(default)]
    pub(crate) expect: Vec<String>,
    /// It exits with this status
    #[arg(long, value_name = "N")]
    pub(crate) expect_exit: Option<u8>,
    /// How long it may run [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub(crate) timeout: Option<Seconds>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) launch: Launch,
}
