//! A result as it may leave the session:
//! with no secret, and with a request that another run can repeat.

use crew_evidence::Secrets;

use crate::plan::{Plan, Replay, ReplayFacts, Sensitive};
use crate::request::Request;
use crate::step_result::StepResult;

pub fn redact(
    mut result: StepResult,
    request: &Request,
    plan: &Plan,
    facts: &ReplayFacts,
    secrets: &Secrets,
) -> StepResult {
    result.masked = match plan.sensitive {
        Some(text @ Sensitive::TypedText(_)) if facts.are_passwords != [false] => {
            masked(&text.masked(), secrets)
        }
        Some(Sensitive::Form(fill)) => masked(
            &Request::Fill(fill.with_passwords_masked(facts.are_passwords)),
            secrets,
        ),
        // Credentials in headers are known secrets by now.
        Some(Sensitive::TypedText(_) | Sensitive::Headers(_)) | None => masked(request, secrets),
    };
    result.replay = match &plan.replay {
        Replay::Never => None,
        Replay::AsGiven => result.masked.clone(),
        Replay::Rewritten(rewrite) => masked(&rewrite(facts), secrets),
    };
    result.reply.mask(secrets);
    if let Some(failure) = &mut result.failure {
        secrets.mask_in_place(&mut failure.error);
        secrets.mask_in_place(&mut failure.hint);
    }
    result
}

/// None if a secret is so like the request's own structure that nothing sensible is left.
fn masked(request: &Request, secrets: &Secrets) -> Option<Request> {
    let mut json = serde_json::to_value(request).ok()?;
    for (key, value) in json.as_object_mut()? {
        if !matches!(key.as_str(), "verb" | "from_env") {
            secrets.mask_json(value);
        }
    }
    serde_json::from_value(json).ok()
}
