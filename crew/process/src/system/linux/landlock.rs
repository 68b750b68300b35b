//! Fences, by Landlock.

use std::io;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, path_beneath_rules,
};

use crate::Fence;

/// Landlock's first version will not do: it forbids moving a file between folders.
pub fn can_fence() -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(AccessFs::from_all(ABI::V2)).and_then(Ruleset::create).is_ok()
}

/// Fences the calling thread, for good.
pub fn enter(fence: &Fence) -> io::Result<()> {
    const KNOWN: ABI = ABI::V3;
    let enter = || -> Result<_, RulesetError> {
        Ruleset::default()
            .handle_access(AccessFs::from_all(KNOWN))?
            .create()?
            .add_rules(path_beneath_rules(&fence.readable, AccessFs::from_read(KNOWN)))?
            .add_rules(path_beneath_rules(&fence.writable, AccessFs::from_all(KNOWN)))?
            .restrict_self()
    };
    match enter().map_err(io::Error::other)?.ruleset {
        RulesetStatus::NotEnforced => Err(io::ErrorKind::Unsupported.into()),
        _ => Ok(()),
    }
}
