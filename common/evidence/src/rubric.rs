//! The points on which each surface is judged. The doctrine pages, verdicts and reports share them.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a person meets a product.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    Artifact,
    Terminal,
}

impl Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Artifact => "artifact",
            Self::Terminal => "terminal",
        })
    }
}

impl Surface {
    pub const ALL: [Self; 2] = [Self::Artifact, Self::Terminal];

    /// Each point's id, and what it asks.
    pub fn points(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Artifact => &[
                (
                    "alignment",
                    "Do edges line up, and does each icon look centred?",
                ),
                (
                    "spacing",
                    "Is the space between like things the same, to two pixels?",
                ),
                ("hierarchy", "Does the eye go to one main action?"),
                (
                    "composition",
                    "Does everything belong to a margin or a column?",
                ),
                ("balance", "Is the weight even, or uneven on purpose?"),
                (
                    "finish",
                    "Is every word whole, and every corner and shadow clean?",
                ),
                (
                    "correctness",
                    "Does it show what was asked for, with no error?",
                ),
                ("feel", "Would you put your name to it?"),
            ],
            Self::Terminal => &[
                (
                    "discoverability",
                    "Does a newcomer find the command in two tries?",
                ),
                ("help-accuracy", "Does it do what its help says?"),
                ("defaults", "Is it sensible and safe with no arguments?"),
                ("happy-path", "Does the intended use work, and read well?"),
                (
                    "malformed-input",
                    "Was bad, missing, empty and contradictory input thought of?",
                ),
                (
                    "error-quality",
                    "Does an error exit non-zero, in plain words, with the fix?",
                ),
                (
                    "exit-behavior",
                    "Are its exit codes stable and written down?",
                ),
                (
                    "output-clarity",
                    "Is data on stdout, and commentary on stderr?",
                ),
                (
                    "state-effects",
                    "Does it say what it changed, tidy up, and ask before it destroys?",
                ),
                ("repeatability", "Does the same input give the same output?"),
                ("feel", "Would you put your name to it?"),
            ],
        }
    }
}
