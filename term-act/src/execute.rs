use crew_evidence::{Context, Reply};

use crate::request::Request;
use crate::run;
use crate::shown::Shown;

/// Performs one request, and records it.
pub fn execute(request: Request, context: &Context) -> Reply<Shown> {
    let reply = match request {
        Request::Run(asked) => run::run(&asked, context),
    };
    reply.unwrap_or_else(Reply::from)
}
