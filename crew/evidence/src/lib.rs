//! What all five programs share: the failure type, the reply, the context of a request, and the record.

pub mod argument;
mod context;
mod failure;
mod finding;
pub mod key;
pub mod record;
mod reply;
pub mod text;
pub mod words;

pub use context::{AttemptId, Context, Place};
pub use failure::{Code, Failure, IoContext, Result};
pub use finding::{Cause, Change, ChangeKind, Finding, PageBox, Severity};
pub use reply::{Reply, StepId};
