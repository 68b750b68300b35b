//! The answer as it may leave the session: with no secret, and with a request that another run can repeat.

use crew_evidence::Secrets;
use crew_evidence::secrets::MASK;

use crate::act::Acting;
use crate::call::Answer;
use crate::request::{Request, Target};

/// Where a replay finds a password that was typed in the clear.
const PASSWORD_VARIABLE: &str = "PASSWORD";

impl Acting<'_> {
    pub fn finish(mut self) -> Answer {
        let mut recorded = self.request.clone();
        if let Request::Type(typing) = &mut recorded
            && self.is_password != Some(false)
        {
            typing.text = typing.text.as_ref().map(|_| MASK.to_owned());
        }
        self.answer.replay = self
            .replay(recorded.clone())
            .and_then(|replay| masked(&replay, self.secrets));
        self.answer.masked = masked(&recorded, self.secrets);
        self.answer.observed.mask(self.secrets);
        if let Some(failure) = &mut self.answer.failure {
            [&mut failure.error, &mut failure.hint]
                .into_iter()
                .for_each(|text| self.secrets.mask_in_place(text));
        }
        self.answer
    }

    /// None for a verb that only looks, or that works with this run's own files.
    fn replay(&self, mut request: Request) -> Option<Request> {
        for ((target, near), (lasting, lasting_near)) in
            request.targets_mut().into_iter().zip(&self.lasting_targets)
        {
            if matches!(target, Target::Ref(_)) {
                *target = lasting.clone();
                near.into_iter()
                    .for_each(|near| near.clone_from(lasting_near));
            }
        }
        match &mut request {
            Request::Type(typing) if self.is_password == Some(true) && typing.text.is_some() => {
                (typing.text, typing.from_env) = (None, Some(PASSWORD_VARIABLE.to_owned()));
            }
            Request::Aria(_)
            | Request::Requests
            | Request::Console
            | Request::Clipboard
            | Request::Compose(_) => {
                return None;
            }
            Request::State(state) if !state.clear => return None,
            _ => {}
        }
        Some(request)
    }
}

/// None if a secret is so like the request's own structure that nothing sensible is left.
fn masked(request: &Request, secrets: &Secrets) -> Option<Request> {
    let mut json = serde_json::to_value(request).ok()?;
    let arguments = json
        .as_object_mut()?
        .iter_mut()
        .filter(|(key, _)| !matches!(key.as_str(), "verb" | "from_env"));
    arguments.for_each(|(_, value)| secrets.mask_json(value));
    serde_json::from_value(json).ok()
}
