//! The entry points: a request is checked, and handed to the part that performs it.

use std::time::Duration;

use crew_evidence::{Code, Context, Reply, Result};
use crew_process::daemon::Unanswered;
use tracing::{debug, debug_span};

use crate::call::{Answer, Call};
use crate::daemon::{DAEMON_MODE, Terminal};
use crate::reply::TerminalReply;
use crate::request::{LiveVerb, Request, Route};
use crate::{cast, diff, ended_session, probe, run};

/// Performs one request, and records it.
/// A live program is kept by the phase directory's own daemon.
pub fn execute(request: Request, context: &Context) -> Reply<TerminalReply> {
    perform(request, context, |call| ask_daemon(&call, context)).unwrap_or_else(Reply::from)
}

/// A live terminal that only its holder uses, and whose program is stopped when it is dropped.
#[derive(Default)]
pub struct PrivateTerminal {
    terminal: Terminal,
}

impl PrivateTerminal {
    /// As [`execute`].
    pub fn execute(&mut self, request: Request, context: &Context) -> Reply<TerminalReply> {
        perform(request, context, |call| {
            Ok(self.terminal.perform(call, context.cancel()))
        })
        .unwrap_or_else(Reply::from)
    }

    /// Stops the live program, if there is one, and finishes its transcript.
    pub fn stop(&mut self) {
        self.terminal.stop();
    }
}

impl Drop for PrivateTerminal {
    fn drop(&mut self) {
        self.stop();
    }
}

/// `live` gives None if no program is alive.
fn perform(
    request: Request,
    context: &Context,
    live: impl FnOnce(Call) -> Result<Option<Reply<TerminalReply>>>,
) -> Result<Reply<TerminalReply>> {
    let _span = debug_span!("term_act", verb = %request.intent().verb()).entered();
    for file in request.files_read() {
        file.readable(context)?;
    }
    let secret = request
        .secret_variable()
        .map(|name| context.secret(name))
        .transpose()?;
    request.register_secrets(context.secrets());
    let route = request.route();
    if !route.begins_a_step() {
        // A live program's step is logged once it has ended and been observed, and a later
        // remark has nowhere to go.
        let _ = context.location().note_saw();
    }
    match route {
        Route::Run(asked) => run::run(asked, context),
        Route::Probe(asked) => probe::probe(asked, context),
        Route::Diff(asked) => diff::diff(asked, context),
        Route::Cast(asked) => Ok(cast::cast(asked, context).into()),
        Route::Live(verb) => {
            let starts_in = matches!(verb, LiveVerb::Start(_)).then(|| context.clone());
            let call = Call {
                request: request.clone(),
                secret,
                secrets: context.secrets().clone(),
                folder: context.env().folder().to_owned(),
                starts_in,
            };
            match live(call)? {
                Some(reply) => Ok(reply),
                None => {
                    debug!("no program is alive, so the record answers");
                    ended_session::answer(&request, verb, context)
                }
            }
        }
    }
}

fn ask_daemon(call: &Call, context: &Context) -> Result<Option<Reply<TerminalReply>>> {
    let daemon = context.daemon("term-act")?;
    let max_wait = call.request.time_limit() * 2 + Duration::from_secs(30);
    let answer = match call.starts_in {
        Some(_) => daemon.start_and_call(context.env(), DAEMON_MODE, call, max_wait),
        None => daemon.call(call, max_wait),
    };
    match answer {
        Ok(Answer { reply, secrets }) => {
            context.secrets().absorb(&secrets);
            Ok(reply.map(|(step, reply, failure)| Reply::new(step, reply, failure)))
        }
        Err(Unanswered::Absent | Unanswered::Died) if call.starts_in.is_none() => Ok(None),
        Err(why) => {
            if matches!(call.request, Request::Stop) {
                daemon.evict(DAEMON_MODE);
            }
            Err(Code::NoTerminal.because(
                format!("the terminal is out of reach: {why}"),
                "Run `term-act start` for another.",
            ))
        }
    }
}
