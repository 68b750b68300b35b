//! A model as the judge. Hazel has no browser, terminal or record of her own:
//! her calls cross a socket to a proxy.

mod attempt;
mod budget;
mod command_proxy;
mod instructions;
mod outcome;
mod public_docs;
mod requirements;
mod standalone;

pub use attempt::{AgentAttempt, context_for, next_attempt};
pub use command_proxy::{SOCKET_VARIABLE, forward};
pub use instructions::instructions;
pub use outcome::{AgentOutcome, seal_hash};
pub use public_docs::copy_public_docs;
pub use requirements::{DEFAULT_STEPS, Requirements};
pub use standalone::StandaloneAgent;
