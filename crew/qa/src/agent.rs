//! A model as the judge. Hazel has no browser, terminal or record of her own:
//! her calls cross a socket to a proxy. Code judges first, and she cannot overrule it.

mod actions;
mod attempt;
mod budget;
mod code_checks;
mod command_proxy;
mod input_files;
mod instructions;

mod outcome;
mod product;
mod public_docs;
mod replay;
mod requirements;
mod script;
mod stable_text;
mod standalone;
mod terminals;

pub use attempt::{AgentAttempt, TurnEnd, next_attempt};
pub use code_checks::{
    BROKEN_ON_THE_BASE, CHECKS_PREFIX, OpenBase, as_review_findings, check_scripts,
};
pub use command_proxy::{SOCKET_VARIABLE, forward};
pub use instructions::instructions;

pub use outcome::{AgentOutcome, seal_hash};
pub use product::ProductUnderTest;
pub use public_docs::copy_public_docs;
pub use replay::{Replay, Replays};
pub use requirements::{DEFAULT_STEPS, Requirements};
pub use script::Script;
pub use standalone::StandaloneAgent;
pub use terminals::{ProductFence, Terminals};
