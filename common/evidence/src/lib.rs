//! What all five programs share: the failure type, the reply, the context of a request, and the record.

pub mod argument;
mod context;
mod failure;
pub mod files;
mod finding;
pub mod key;
mod policy;
pub mod record;
mod reply;
mod rubric;
pub mod secrets;
pub mod text;
pub mod words;

pub use context::{AttemptId, Context, RecordLocation, real_path};
pub use failure::{Code, Failure, FailureKind, IoContext, Result};
pub use finding::{Cause, Change, ChangeKind, Finding, PageBox, Severity};
pub use policy::{Fencing, Policy};
pub use reply::{Reply, StepId};
pub use rubric::Surface;
pub use secrets::Secrets;
