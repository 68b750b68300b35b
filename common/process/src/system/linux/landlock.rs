//! Fences, by Landlock.

use std::io;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use crate::Fence;

/// The newest that has a rule for files, sockets or signals.
/// An older kernel enforces the part that it knows.
const NEWEST: ABI = ABI::V9;

/// Whether the kernel has all the rules for files, sockets and signals of this version.
fn kernel_has(abi: ABI) -> bool {
    let create = || -> Result<_, RulesetError> {
        let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let ruleset = ruleset.handle_access(AccessFs::from_all(abi))?;
        let scopes = Scope::from_all(abi);
        if scopes.is_empty() {
            ruleset.create()
        } else {
            ruleset.scope(scopes)?.create()
        }
    };
    create().is_ok()
}

/// Landlock's first version will not do: it forbids moving a file between folders.
pub fn can_fence() -> bool {
    kernel_has(ABI::V2)
}

/// Before its third version, Landlock lets a program empty any file.
pub fn can_isolate() -> bool {
    kernel_has(ABI::V3)
}

pub fn fences_signals() -> bool {
    kernel_has(ABI::V6)
}

pub fn fence_gaps() -> Vec<&'static str> {
    let gaps = [
        (
            ABI::V3,
            "empty a file that it cannot write (until Linux 6.2)",
        ),
        (
            ABI::V6,
            "signal your other processes, and reach their abstract sockets (until Linux 6.12)",
        ),
        (
            ABI::V9,
            "connect to your Unix sockets by their paths (until Landlock ABI 9)",
        ),
    ];
    gaps.into_iter()
        .filter(|(closed_by, _)| !kernel_has(*closed_by))
        .map(|(_, gap)| gap)
        .collect()
}

/// Fences the calling thread, for good.
pub fn enter(fence: &Fence) -> io::Result<()> {
    let enter = || -> Result<_, RulesetError> {
        Ruleset::default()
            .handle_access(AccessFs::from_all(NEWEST))?
            .scope(Scope::from_all(NEWEST))?
            .create()?
            .add_rules(path_beneath_rules(
                &fence.readable,
                AccessFs::from_read(NEWEST),
            ))?
            .add_rules(path_beneath_rules(
                &fence.writable,
                AccessFs::from_all(NEWEST),
            ))?
            .restrict_self()
    };
    match enter().map_err(io::Error::other)?.ruleset {
        RulesetStatus::NotEnforced => Err(io::ErrorKind::Unsupported.into()),
        _ => Ok(()),
    }
}
