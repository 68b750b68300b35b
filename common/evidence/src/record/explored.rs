//! How far `crew qa --explore` got.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Explored {
    /// Pages are in one state if they offer the same controls. Each viewport has its own.
    pub states: usize,
    /// The controls that were seen, with those of like rows counted once. For a program, its keys.
    pub controls: usize,
    /// How many of them were used.
    pub tried: usize,
    /// Clicks, keys and fields set, before the budget ran out.
    pub actions: usize,
    /// How much of the budget that took.
    pub duration_ms: u64,
    pub seed: u64,
    /// In the order in which they were reached.
    pub screens: Vec<ExploredScreen>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExploredScreen {
    pub name: String,
    pub viewport: Option<String>,
    /// The step that shows it.
    pub step: u32,
    /// The place in the list of the screen that it was first reached from.
    pub parent: Option<usize>,
    /// What was done there to reach it.
    pub reached_by: String,
}

impl Display for Explored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} tried {} of {} in {}",
            counted(self.actions, "action"),
            self.tried,
            counted(self.controls, "control"),
            counted(self.states, "state")
        )
    }
}
