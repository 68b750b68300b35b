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
pub enum Request {
    /// Cut a box out of an image, pixel for pixel
    #[command(after_help = "Example:\n  edit-image crop step:3 40,120,320,200")]
    Crop(Crop),
    /// Magnify an image or a box of it, with hard pixels
    #[command(after_help = "Example:\n  edit-image zoom step:3 848,180,56,56 --factor 12 --guides")]
    Zoom(Zoom),
    /// Put a caption under an image, and outline boxes on it
    #[command(
        after_help = "Example:\n  edit-image label step:3 \"The plus sits 3 px low\" --box 852,184,48,48"
    )]
    Label(Label),
    /// Tile images on one sheet, in reading order
    #[command(after_help = "Example:\n  edit-image nup step:1 step:2 --label Before --label After")]
    Nup(Nup),
    /// Say whether two images differ at all, whether a person would see it, and where. Exits 1 if they differ
    #[command(
        after_help = "Example:\n  edit-image diff before.png after.png --ignore 0,0,200,40 -o diff.png"
    )]
    Diff(Diff),
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Crop {
    /// A PNG, JPEG or WebP file, or step:N
    pub image: Input,
    /// The box to keep
    #[arg(value_name = "X,Y,W,H")]
    pub area: BoxArgument,
    #[command(flatten)]
    #[serde(flatten)]
    pub to: Output,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Zoom {
    /// A PNG, JPEG or WebP file, or step:N
    pub image: Input,
    /// The box to magnify [default: all of it]
    #[arg(value_name = "X,Y,W,H")]
    pub area: Option<BoxArgument>,
    /// From 1 to 128 [default: enough for about 640 px, and at least 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=128))]
    pub factor: Option<u32>,
    /// Draw lines through the centre
    #[arg(long)]
    #[serde(default)]
    pub guides: bool,
    /// Draw lines between the pixels
    #[arg(long)]
    #[serde(default)]
    pub grid: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub to: Output,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Label {
    /// A PNG, JPEG or WebP file, or step:N
    pub image: Input,
    /// The caption. It wraps
    #[arg(allow_negative_numbers = true)]
    pub text: String,
    /// A box to outline. Several are numbered
    #[arg(long = "box", value_name = "X,Y,W,H")]
    #[serde(default)]
    pub boxes: Vec<BoxArgument>,
    /// A font file to try before the built-in one
    #[arg(long, value_name = "FILE")]
    pub font: Option<ReadPath>,
    #[command(flatten)]
    #[serde(flatten)]
    pub to: Output,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Nup {
    /// PNG, JPEG or WebP files, or step:N
    #[arg(value_name = "IMAGE", required = true)]
    pub images: Vec<Input>,
    /// How many to a row [default: up to three, then a square]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub cols: Option<u32>,
    /// The caption of the next image
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(default)]
    pub label: Vec<String>,
    /// A font file to try before the built-in one
    #[arg(long, value_name = "FILE")]
    pub font: Option<ReadPath>,
    #[command(flatten)]
    #[serde(flatten)]
    pub to: Output,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// A PNG, JPEG or WebP file, or step:N
    #[arg(value_name = "IMAGE")]
    pub before: Input,
    /// The one to compare it with
    #[arg(value_name = "IMAGE")]
    pub after: Input,
    /// From 0 to 1: how far apart two colours must be for a person to see it [default: 0.1]
    #[arg(long, value_name = "T")]
    pub threshold: Option<f64>,
    /// A box that counts for nothing
    #[arg(long, value_name = "X,Y,W,H")]
    #[serde(default)]
    pub ignore: Vec<BoxArgument>,
    #[command(flatten)]
    #[serde(flatten)]
    pub to: Output,
}

#[derive(Clone, Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    /// Write the PNG here, instead of recording it as the attempt's next step
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<WritePath>,
}

#[derive(Clone, Debug)]
pub enum Input {
    Step(u32),
    File(ReadPath),
}

text_argument!(Input);

impl FromStr for Input {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match text.strip_prefix("step:") {
            Some(step) => step
                .parse()
                .map(Self::Step)
                .map_err(|_| "a step is named by its number, as in step:3".into()),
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
