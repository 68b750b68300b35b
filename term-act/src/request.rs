//! Each verb, defined once. The command line, the daemon's message, a journey's line and the JSON Schema follow.

mod values;
mod verbs;

use crew_evidence::record::{Action, Intent, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::values::*;
pub(crate) use self::verbs::*;

/// What `term-act` can be asked. Make one by parsing words or JSON.
#[derive(Clone, Debug, clap::Subcommand, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Request {
    /// Run a command to its end, and record stdout and stderr apart
    #[command(
        after_help = "Examples:\n  term-act run -- git status\n  term-act run --expect-exit 2 --expect \"unknown\" -- mytool --no-such-flag"
    )]
    Run(Run),
}

impl Request {
    pub(crate) fn intent(&self) -> Intent {
        Intent::new(Tool::TermAct, Action::Terminal, self)
    }
}
