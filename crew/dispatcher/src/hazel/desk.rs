//! Performs Hazel's calls, under her policy and not her word.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crew_evidence::record::{AttemptRecord, Verdict};
use crew_evidence::{AttemptId, Code, Context, Failure, Reply, Result, StepId};
use crew_judge::{AppSession, Command, RenderedReply};
use crew_process::ProcessEnv;
use crew_process::daemon::{Cancel, Service};
use serde::{Deserialize, Serialize};

use super::Standard;
use super::budget::{self, Budget};
use super::closeout::shortfall;

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub command: Command,
    /// The value behind `--from-env`.
    pub secret: Option<String>,
    pub folder: PathBuf,
    pub dir: PathBuf,
    pub attempt: Option<AttemptId>,
    pub saw: Option<String>,
}

pub type Answer = (Option<StepId>, Option<RenderedReply>, Option<Failure>);

pub struct Desk {
    standard: Standard,
    context: Context,
    terminal: ProcessEnv,
    state: Mutex<State>,
}

struct State {
    session: AppSession,
    budget: Budget,
    /// Her newest step, if it needs her word. One that was not possible speaks for itself.
    to_observe: Option<u32>,
    last_step: u32,
    /// Why the last PASS that she tried to record was refused.
    refused_pass: Option<String>,
}

impl Desk {
    pub fn new(
        session: AppSession,
        standard: Standard,
        context: Context,
        terminal: ProcessEnv,
    ) -> Self {
        let state = State {
            session,
            budget: Budget::new(standard.steps),
            to_observe: None,
            last_step: 0,
            refused_pass: None,
        };
        Self {
            standard,
            context,
            terminal,
            state: Mutex::new(state),
        }
    }

    /// Returns the app's log, and why any PASS was refused.
    pub fn close(self) -> (Option<String>, Option<String>) {
        let state = self
            .state
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        (state.session.close(), state.refused_pass)
    }

    fn context_for(&self, call: &Call, cancel: &Cancel) -> Result<Context> {
        if call.dir != self.context.dir()
            || call
                .attempt
                .as_ref()
                .is_some_and(|attempt| Some(attempt) != self.context.attempt())
        {
            return Err(Code::BadInput.because(
                "you may write only in your own attempt",
                "Leave out --dir and --attempt.",
            ));
        }
        let is_hers = self
            .context
            .policy()
            .is_some_and(|policy| policy.may_read(&call.folder));
        let env = if matches!(call.command, Command::Term(_)) {
            &self.terminal
        } else {
            self.context.env()
        };
        let env = env.clone().in_folder(if is_hers {
            &call.folder
        } else {
            self.terminal.folder()
        });
        // Her secrets come from her own environment, never from the dispatcher's.
        let env = call
            .command
            .secret_variable()
            .into_iter()
            .fold(env, |env, name| {
                env.with_variable(name, call.secret.clone().unwrap_or_default())
            });
        let saw = call.saw.clone().filter(|saw| !saw.trim().is_empty());
        Ok(self
            .context
            .clone()
            .with_env(env)
            .with_saw(saw)
            .with_cancel(cancel.clone()))
    }

    fn refuse_if_hasty(
        &self,
        command: &Command,
        context: &Context,
        state: &mut State,
    ) -> Result<()> {
        if matches!(command, Command::Observe(text) if text.trim().is_empty()) {
            return Err(Code::BadInput.because(
                "the observation is empty",
                "Say what the frame or the transcript shows.",
            ));
        }
        if let Some(step) = state
            .to_observe
            .filter(|_| budget::moves_on(command) && context.saw().is_none())
            && AttemptRecord::read(context.location())?
                .observations
                .get(&step)
                .is_none_or(|seen| seen.trim().is_empty())
        {
            let hint = "Look at its frame or transcript, then say what is there with `crew observe TEXT`, or with --saw TEXT on this call.";
            return Err(Code::Refused.because(format!("step {step} has no observation yet"), hint));
        }
        match command {
            Command::Verdict(request) if request.verdict() == Verdict::Pass => {
                let (captures, origins) = (
                    AttemptRecord::read(context.location())?.captures,
                    context.policy().map_or(&[][..], |policy| &policy.origins),
                );
                state.refused_pass = shortfall(
                    self.standard,
                    origins,
                    &captures,
                    request.points(),
                    request.missing().len(),
                );
                let hint = "Make that good and record it again. If you cannot, the verdict is FAIL or NOT_POSSIBLE.";
                state.refused_pass.iter().try_for_each(|lack| {
                    Err(Code::NoEvidence.because(format!("this PASS {lack}"), hint))
                })
            }
            _ => Ok(()),
        }
    }

    fn perform(&self, call: Call, cancel: &Cancel) -> Result<Reply<RenderedReply>> {
        let context = self.context_for(&call, cancel)?;
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.refuse_if_hasty(&call.command, &context, &mut state)?;
        let purses = state.budget.quote(&call.command)?;
        let may_change_viewport = matches!(
            &call.command,
            Command::See(see_act::Request::Open(_) | see_act::Request::Viewport(_))
        );
        let reply = state.session.perform(call.command, &context);
        if let Some(step) = reply
            .step()
            .map(|id| id.step)
            .filter(|step| *step > state.last_step)
        {
            state.budget.charge(purses);
            (state.last_step, state.to_observe) = (step, Some(step).filter(|_| reply.exit() != 3));
        }
        let viewport = reply
            .body()
            .filter(|_| may_change_viewport)
            .and_then(|said| {
                said.json["viewport"]
                    .as_str()?
                    .parse::<see_act::Viewport>()
                    .ok()
            });
        state.budget.current = viewport.map_or(state.budget.current, Into::into);
        Ok(reply)
    }
}

impl Service for Desk {
    type Call = Call;
    type Answer = Answer;

    fn answer(&self, call: Call, cancel: &Cancel) -> Answer {
        self.perform(call, cancel)
            .unwrap_or_else(Reply::from)
            .into_parts()
    }

    fn is_finished(&self) -> bool {
        false
    }

    fn shut_down(&self) {}
}
