//! What all five programs share:
//! the failure type, the reply, the context of a request, and the record.

pub mod argument;
mod attempt_id;
pub mod colour;
mod context;
mod failure;
pub mod files;
mod finding;
mod hash;
pub mod key;
mod policy;
mod real_path;
pub mod record;
mod reply;
mod rubric;
pub mod secrets;
pub mod text;
pub mod words;

pub use attempt_id::AttemptId;
pub use context::{Context, RecordLocation};
pub use failure::{Code, Failure, FailureKind, IoContext, Result};
pub use finding::{Cause, Change, ChangeKind, Finding, PageBox, Severity};
pub use policy::{Fencing, Policy};
pub use real_path::real_path;
pub use reply::{Reply, StepId};
pub use rubric::Surface;
pub use secrets::Secrets;
