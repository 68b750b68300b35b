use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AttemptId, Failure, FailureKind, Result};

/// Which step of the record a reply belongs to.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct StepId {
    pub attempt: AttemptId,
    pub step: u32,
    pub action: String,
    /// The request as a command line, with its secrets masked.
    #[serde(skip)]
    pub line: String,
}

/// The answer to any request. A failed step may still have a body: what the surface showed when it failed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reply<T> {
    ok: bool,
    exit: u8,
    #[serde(flatten)]
    step: Option<StepId>,
    #[serde(flatten)]
    failure: Option<Failure>,
    #[serde(flatten)]
    body: Option<T>,
}

impl<T> Reply<T> {
    pub fn new(step: Option<StepId>, body: Option<T>, failure: Option<Failure>) -> Self {
        Self {
            ok: failure.is_none(),
            exit: failure.as_ref().map_or(0, Failure::exit),
            step,
            failure,
            body,
        }
    }

    pub fn exit(&self) -> u8 {
        self.exit
    }

    /// None if it succeeded.
    pub fn failure_kind(&self) -> Option<FailureKind> {
        self.failure.as_ref().map(Failure::kind)
    }

    pub fn step(&self) -> Option<&StepId> {
        self.step.as_ref()
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    pub fn body(&self) -> Option<&T> {
        self.body.as_ref()
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Reply<U> {
        Reply::new(self.step, self.body.map(change), self.failure)
    }

    pub fn into_parts(self) -> (Option<StepId>, Option<T>, Option<Failure>) {
        (self.step, self.body, self.failure)
    }
}

impl<T> From<Failure> for Reply<T> {
    fn from(failure: Failure) -> Self {
        Self::new(None, None, Some(failure))
    }
}

impl<T> From<Result<T>> for Reply<T> {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(Self::from, |body| Self::new(None, Some(body), None))
    }
}
