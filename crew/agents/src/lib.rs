//! Runs one turn of a coding agent: a prompt goes in, and a reply with markers comes out.
//!
//! `crew.toml` says which agent plays each role. A [`Turn`] runs that agent in a [`Sandbox`].

mod config;
pub mod doctrine;
mod excerpt;
mod globs;
mod home;
mod markers;
mod preset;
pub mod prompt;
mod role;
mod sandbox;
mod turn;
mod usage;
mod variables;

pub use config::{AgentConfig, Agents, CONFIG_FILE, Config};
pub use excerpt::{last_lines, printable_reason};
pub use globs::Globs;
pub use home::{read_settings, shared_folder};
pub use markers::{Handoff, Markers, ReplyError, ReviewFinding, terse};
pub use preset::{Preset, SIGN_IN_MODE, keep_sign_in, recover_sign_ins};
pub use prompt::Prompt;
pub use role::Role;
pub use sandbox::{Sandbox, SandboxKind, SandboxRules, SandboxSettings, variables_named_in};
pub use turn::{Answer, Blocker, Turn, TurnError};
pub use usage::Usage;
pub use variables::{DATABASE_VARIABLE, SHARED_VARIABLE, Secrecy};
