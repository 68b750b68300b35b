//! What a process and all that it starts may read and write, enforced by Landlock.

use std::io;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, path_beneath_rules,
};
use serde::{Deserialize, Serialize};

/// Files and folders, with all that lies below them. Every other path is closed. One that does not exist is skipped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fence {
    /// May be read and run.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl Fence {
    /// Whether this kernel can enforce one. Landlock's first version will not do: it forbids moving a file between folders.
    pub fn is_available() -> bool {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        strict.handle_access(AccessFs::from_all(ABI::V2)).and_then(Ruleset::create).is_ok()
    }

    /// Fences the calling thread, for good.
    pub(crate) fn enter(&self) -> io::Result<()> {
        const KNOWN: ABI = ABI::V3;
        let enter = || -> Result<_, RulesetError> {
            Ruleset::default()
                .handle_access(AccessFs::from_all(KNOWN))?
                .create()?
                .add_rules(path_beneath_rules(&self.readable, AccessFs::from_read(KNOWN)))?
                .add_rules(path_beneath_rules(&self.writable, AccessFs::from_all(KNOWN)))?
                .restrict_self()
        };
        match enter().map_err(io::Error::other)?.ruleset {
            RulesetStatus::NotEnforced => Err(io::ErrorKind::Unsupported.into()),
            _ => Ok(()),
        }
    }
}
