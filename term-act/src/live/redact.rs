//! Takes the secrets out of a request before it is recorded.

use crew_evidence::Secrets;
use crew_evidence::key::Key;
use crew_evidence::secrets::{MASK, PASSWORD_VARIABLE};

use super::input::printable;
use crate::request::{Input, LiveVerb, Paste, Request, Start, Type};

pub struct Redacted {
    /// As the transcript shows it.
    pub recorded: Request,
    /// As a replay does it again.
    pub replayed: Request,
}

impl Redacted {
    fn both(request: Request) -> Self {
        Self {
            recorded: request.clone(),
            replayed: request,
        }
    }
}

/// None if the request may be recorded as it is. `is_secret` says that its input may be a password.
pub fn redact(verb: LiveVerb, is_secret: bool, secrets: &Secrets) -> Option<Redacted> {
    match verb {
        LiveVerb::Start(start) => {
            let with = |launch| {
                Request::Start(Start {
                    launch,
                    then: start.then.clone(),
                })
            };
            Some(Redacted {
                recorded: with(start.launch.masked(secrets)),
                replayed: with(start.launch.for_replay(secrets)),
            })
        }
        LiveVerb::Input(input, _) if is_secret => redact_input(input),
        LiveVerb::Input(..) | LiveVerb::Screen(_) | LiveVerb::Wait(_) | LiveVerb::Stop => None,
    }
}

fn redact_input(input: Input) -> Option<Redacted> {
    match input {
        Input::Type(typing) if typing.text.is_none() => None,
        Input::Type(typing) => Some(Redacted {
            recorded: Request::Type(Type {
                text: Some(MASK.to_owned()),
                ..typing.clone()
            }),
            replayed: Request::Type(Type {
                text: None,
                from_env: Some(PASSWORD_VARIABLE.to_owned()),
                ..typing.clone()
            }),
        }),
        Input::Paste(paste) => Some(Redacted::both(Request::Paste(Paste {
            text: MASK.to_owned(),
            then: paste.then.clone(),
        }))),
        Input::Press(press) => {
            let mut press = press.clone();
            for chord in &mut press.keys {
                if printable(*chord).is_some() {
                    chord.key = Key::Char('*');
                }
            }
            Some(Redacted::both(Request::Press(press)))
        }
        Input::Click(_) | Input::Scroll(_) | Input::Signal(_) | Input::Resize(_) => None,
    }
}
