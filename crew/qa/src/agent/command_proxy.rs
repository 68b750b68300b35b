//! Performs the commands that a fenced agent sends over a socket, within its policy and its budget.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crew_evidence::record::{AttemptRecord, Verdict, VerdictRequest};
use crew_evidence::{AttemptId, Code, Context, Failure, FailureKind, Reply, Result, StepId};
use crew_process::ProcessEnv;
use crew_process::daemon::{Address, Cancel, Service};
use crew_session::{Command, CommandReply, RenderedReply};
use serde::{Deserialize, Serialize};

use super::budget::{self, Budget};
use super::requirements::Requirements;
use crate::app_session::AppSession;

/// Where it is set, the five programs hand their requests to the proxy that listens there.
pub const SOCKET_VARIABLE: &str = "CREW_SOCKET";
/// The agent's own time limit ends a wait long before this.
const LONGEST_CALL: Duration = Duration::from_secs(2 * 86_400);

#[derive(Serialize, Deserialize)]
pub struct Call {
    command: Command,
    /// The values behind `--from-env`.
    secrets: Vec<String>,
    folder: PathBuf,
    dir: PathBuf,
    attempt: Option<AttemptId>,
    saw: Option<String>,
}

type Answer = (Option<StepId>, Option<RenderedReply>, Option<Failure>);

/// Has the proxy at `socket` perform a command.
pub fn forward(socket: &Path, command: Command, context: &Context) -> Reply<RenderedReply> {
    match call_proxy(socket, command, context) {
        Ok((step, body, failure)) => Reply::new(step, body, failure),
        Err(failure) => failure.into(),
    }
}

fn call_proxy(socket: &Path, command: Command, context: &Context) -> Result<Answer> {
    let variables = command.secret_variables().into_iter();
    let call = Call {
        secrets: variables
            .map(|name| context.secret(name))
            .collect::<Result<_>>()?,
        command,
        folder: context.env().folder().to_owned(),
        dir: context.dir().to_owned(),
        attempt: context.attempt().cloned(),
        saw: context.saw().map(str::to_owned),
    };
    Address::at(socket.to_owned())
        .call(&call, LONGEST_CALL)
        .map_err(|why| {
            Code::NotPossible.because(
                format!("the dispatcher is out of reach: {why}"),
                format!("Outside a QA turn, unset {SOCKET_VARIABLE}."),
            )
        })
}

pub struct CommandProxy {
    requirements: Requirements,
    context: Context,
    terminal: ProcessEnv,
    state: Mutex<State>,
}

struct State {
    session: AppSession,
    budget: Budget,
    /// The newest step, if it needs an observation. One that was not possible needs none.
    to_observe: Option<u32>,
    last_step: u32,
    /// Why the last PASS that the agent tried to record was refused.
    refused_pass: Option<String>,
}

impl CommandProxy {
    pub fn new(
        session: AppSession,
        requirements: Requirements,
        context: Context,
        terminal: ProcessEnv,
    ) -> Self {
        let state = State {
            session,
            budget: Budget::new(requirements.steps),
            to_observe: None,
            last_step: 0,
            refused_pass: None,
        };
        Self {
            requirements,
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

    fn perform(&self, call: Call, cancel: &Cancel) -> Result<Reply<CommandReply>> {
        let context = self.context_for(&call, cancel)?;
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        require_observation(&call.command, state.to_observe, &context)?;
        if let Command::Verdict(request) = &call.command
            && request.verdict() == Verdict::Pass
        {
            state.refused_pass = self.shortfall(request, &context)?;
            if let Some(lack) = &state.refused_pass {
                let hint = "Make that good and record it again. If you cannot, the verdict is FAIL or NOT_POSSIBLE.";
                return Err(Code::NoEvidence.because(format!("this PASS {lack}"), hint));
            }
        }
        let cost = state.budget.cost_of(&call.command)?;
        let may_change_viewport = matches!(
            &call.command,
            Command::See(see_act::Request::Open(_) | see_act::Request::Viewport(_))
        );

        let reply = state.session.drivers().perform(call.command, &context);
        if let Some(id) = reply.step()
            && id.step > state.last_step
        {
            let was_possible = reply.failure().map(Failure::kind) != Some(FailureKind::NotPossible);
            state.budget.charge(cost);
            state.last_step = id.step;
            state.to_observe = was_possible.then_some(id.step);
        }
        if may_change_viewport
            && let Some(CommandReply::Browser(page)) = reply.body()
            && let Some(viewport) = page.viewport
        {
            state.budget.current = viewport.into();
        }
        Ok(reply)
    }

    fn context_for(&self, call: &Call, cancel: &Cancel) -> Result<Context> {
        let names_another_attempt =
            call.attempt.is_some() && call.attempt.as_ref() != self.context.attempt();
        if call.dir != self.context.dir() || names_another_attempt {
            return Err(Code::BadInput.because(
                "you may write only in your own attempt",
                "Leave out --dir and --attempt.",
            ));
        }
        let may_read_folder = self
            .context
            .policy()
            .is_some_and(|policy| policy.may_read(&call.folder));
        let folder = if may_read_folder {
            &call.folder
        } else {
            self.terminal.folder()
        };
        let env = match call.command {
            Command::Term(_) => &self.terminal,
            _ => self.context.env(),
        };
        let mut env = env.clone().in_folder(folder);
        // The agent's secrets come from its own environment, never from the dispatcher's.
        for (index, name) in call.command.secret_variables().into_iter().enumerate() {
            env = env.with_variable(name, call.secrets.get(index).cloned().unwrap_or_default());
        }
        let saw = call.saw.clone().filter(|saw| !saw.trim().is_empty());
        Ok(self
            .context
            .clone()
            .with_env(env)
            .with_saw(saw)
            .with_cancel(cancel.clone()))
    }

    fn shortfall(&self, pass: &VerdictRequest, context: &Context) -> Result<Option<String>> {
        let captures = AttemptRecord::read(context.location())?.captures;
        let origins = context.policy().map_or(&[][..], |policy| &policy.origins);
        Ok(self
            .requirements
            .shortfall(origins, &captures, pass.points(), pass.missing().len()))
    }
}

/// Refuses to move on from a step until the agent has said what it shows.
fn require_observation(
    command: &Command,
    to_observe: Option<u32>,
    context: &Context,
) -> Result<()> {
    if matches!(command, Command::Observe(text) if text.trim().is_empty()) {
        return Err(Code::BadInput.because(
            "the observation is empty",
            "Say what the frame or the transcript shows.",
        ));
    }
    let Some(step) = to_observe else {
        return Ok(());
    };
    if !budget::moves_on(command) || context.saw().is_some() {
        return Ok(());
    }
    let observations = AttemptRecord::read(context.location())?.observations;
    if observations
        .get(&step)
        .is_none_or(|text| text.trim().is_empty())
    {
        let hint = "Look at its frame or transcript, then say what is there with `crew observe TEXT`, or with --saw TEXT on this call.";
        return Err(Code::Refused.because(format!("step {step} has no observation yet"), hint));
    }
    Ok(())
}

impl Service for CommandProxy {
    type Call = Call;
    type Answer = Answer;

    fn answer(&self, call: Call, cancel: &Cancel) -> Answer {
        let reply = self.perform(call, cancel).unwrap_or_else(Reply::from);
        reply.map(CommandReply::render).into_parts()
    }

    fn is_finished(&self) -> bool {
        false
    }

    fn shut_down(&self) {}
}
