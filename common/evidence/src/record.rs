//! The record of one phase directory:
//! attempts, their steps, the OODA log, the ledger of verdicts, and seals.
//!
//! `docs/record.md` gives the formats. Every change is made under the phase's one lock.

mod attempt;
mod capture;
mod explored;
mod files;
mod invocation;
mod journal;
mod ledger;
mod log;
pub mod ooda;
mod phase_dir;
mod read;
mod seal;
mod step;
mod suite;
mod verdict;
mod verify;

pub use attempt::{AttemptSummary, attempts, new_attempt, store_failure};
pub use capture::{Action, Capture, FINDINGS_FILE, FileKind, HashedFile, Source, Tool};
pub use explored::{Explored, ExploredScreen};
pub use invocation::Invocation;
pub use ledger::{Judgement, Mark, Point, Run, Verdict, VerdictLine};
pub use read::{AttemptRecord, verdicts};
pub use step::{Intent, Outcome, Step, observe};
pub use suite::{Attachment, Renumbering, SuiteAttempt, Transfer};
pub use verdict::{VerdictRequest, record_verdict};
pub use verify::{Repaired, Verified, repair, verify, verify_attempt};

pub use crate::hash::{Hashing, sha256};

/// The version of every format in the record that states one.
const FORMAT: u32 = 1;
