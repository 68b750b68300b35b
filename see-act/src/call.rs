//! What a client sends to a session.

use crew_evidence::{Context, Result, Secrets};
use serde::{Deserialize, Serialize};

use crate::inputs::{Caller, Inputs};
use crate::request::Request;

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub request: Request,
    #[serde(flatten)]
    pub inputs: Inputs,
    /// All that the caller knows.
    pub secrets: Secrets,
}

impl Call {
    /// Checks a request and reads what it needs.
    /// `has_page` says whether a `/path` has an origin to be on.
    pub fn prepare(
        request: Request,
        context: &Context,
        has_page: &dyn Fn() -> bool,
    ) -> Result<Self> {
        let inputs = (request.plan().prepare)(&Caller { context, has_page })?;
        Ok(Self {
            request,
            inputs,
            secrets: context.secrets().clone(),
        })
    }
}
