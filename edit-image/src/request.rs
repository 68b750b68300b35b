use std::fmt::{self, Display};
use std::str::FromStr;

use crew_evidence::argument::{BadArgument, ReadPath, WritePath};
use crew_evidence::text_argument;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::area::BoxArgument;

/// IMAGE is a PNG, JPEG or WebP file, or `step:N` for the frame of a step.
#[derive(Clone, Debug, clap::Subcommand, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Request {
    /// Cut a box out of an image, pixel for pixel
    #[command(after_help = "Example:\n  edit-image crop step:3 40,120,320,200")]
    Crop(Crop),
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Crop {
    /// A PNG, JPEG or WebP file, or step:N
    pub(crate) image: Input,
    /// The box to keep
    #[arg(value_name = "X,Y,W,H")]
    pub(crate) area: BoxArgument,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) to: Output,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Output {
    /// Write the PNG here, instead of recording it as the attempt's next step
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<WritePath>,
}

#[derive(Clone, Debug)]
pub(crate) enum Input {
    Step(u32),
    File(ReadPath),
}

text_argument!(Input);

impl FromStr for Input {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match text.strip_prefix("step:") {
            Some(step) => {
                step.parse().map(Self::Step).map_err(|_| "a step is named by its number, as in step:3".into())
            }
            None => Ok(Self::File(text.to_owned().into())),
        }
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(step) => write!(f, "step:{step}"),
            Self::File(path) => path.fmt(f),
        }
    }
}
