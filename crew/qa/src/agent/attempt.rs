//! One attempt with an agent as its judge:
//! the prelude, the agent's turn, and the check of its reply.

use std::fs;
use std::path::Path;

use crew_agents::{Sandbox, Turn, TurnError, Usage};
use crew_evidence::record::{self, Verdict};
use crew_evidence::{AttemptId, Context, Fencing, IoContext, Policy, Result};
use crew_process::ProcessEnv;
use crew_process::daemon::Address;
use crew_session::Command;

use super::command_proxy::{CommandProxy, SOCKET_VARIABLE};
use super::outcome::{self, AgentOutcome};
use super::requirements::Requirements;
use crate::app_session::AppSession;

const VERDICTS: [(&str, Verdict); 3] = [
    ("PASS", Verdict::Pass),
    ("FAIL", Verdict::Fail),
    ("NOT_POSSIBLE", Verdict::NotPossible),
];

pub struct AgentAttempt<'a> {
    pub session: AppSession,
    pub requirements: Requirements,
    /// The caller's own, with the phase directory and the attempt.
    pub context: Context,
    /// What the programs that the agent runs start in.
    pub terminal: ProcessEnv,
    pub other_origins: Vec<String>,
    pub fencing: Fencing,
    /// Where the prelude's steps are recorded, as they are not the agent's.
    pub prelude_dir: &'a Path,
}

impl AgentAttempt<'_> {
    /// Also returns what the turn cost, if it took place.
    pub fn run(
        mut self,
        mut turn: Turn,
        sandbox: &mut Sandbox,
    ) -> (Option<Usage>, Result<AgentOutcome, TurnError>) {
        turn.reads.push(self.context.dir().to_owned());
        let mut origins = Vec::from_iter(self.session.origin().map(str::to_owned));
        origins.extend(self.other_origins);
        let policy = Policy {
            origins: origins.clone(),
            readable: turn.reads.clone(),
            writable: vec![turn.folder.to_owned(), sandbox.path("")],
        };
        let mut prelude_policy = policy.clone();
        prelude_policy.readable.extend(self.session.state_file());
        let prelude = self
            .context
            .in_dir(self.prelude_dir)
            .with_policy(prelude_policy);
        if let Err(failure) = self
            .session
            .run_prelude(&|command| context_for(&prelude, command, &self.terminal))
        {
            let why = format!("the prelude failed: {failure}");
            return (
                None,
                Ok(AgentOutcome::Impossible(self.requirements.surface, why)),
            );
        }

        let socket = sandbox.path("proxy");
        let attempt = self
            .context
            .attempt()
            .map(ToString::to_string)
            .unwrap_or_default();
        sandbox.set(SOCKET_VARIABLE, &socket);
        sandbox.set("CREW_DIR", self.context.dir());
        sandbox.set("CREW_ATTEMPT", &attempt);
        let context = self
            .context
            .clone()
            .with_policy(policy)
            .with_fencing(self.fencing);
        let proxy = CommandProxy::new(self.session, self.requirements, context, self.terminal);
        let taken =
            Address::at(socket.clone()).answer_during(&proxy, || turn.take(sandbox, &self.context));
        let (usage, answer) = match taken.or_cannot("listen at", &socket) {
            Ok(taken) => taken,
            Err(failure) => return (None, Err(failure.into())),
        };
        let (app_log, refused_pass) = proxy.close();
        if let Some(log) = app_log {
            let _ = fs::write(turn.archive.join(format!("app-{attempt}.log")), log);
        }

        let outcome = answer.and_then(|answer| {
            let said = answer.markers().choice("VERDICT", &VERDICTS);
            outcome::check_against_record(
                &self.context,
                said,
                self.requirements,
                &origins,
                refused_pass,
            )
            .map_err(|why| TurnError::Failed(format!("{} {why}", turn.agent_config.role.name())))
        });
        (Some(usage), outcome)
    }
}

/// The context of a new attempt in `dir`, named `prefix` and the next free number.
pub fn next_attempt(context: &Context, dir: &Path, prefix: &str) -> Result<Context> {
    let context = context.in_dir(dir);
    let id = (1..)
        .map(|number| format!("{prefix}{number}"))
        .find(|name| !dir.join(format!("attempt-{name}")).exists())
        .and_then(|name| name.parse::<AttemptId>().ok());
    let attempt = record::new_attempt(context.location(), id.as_ref())?;
    Ok(context.with_attempt(Some(attempt)))
}

/// For a command that no agent gave.
/// A program that it runs is fenced, but a secret that it types is the caller's.
pub fn context_for(context: &Context, command: &Command, terminal: &ProcessEnv) -> Context {
    if !matches!(command, Command::Term(_)) {
        return context.clone();
    }
    let mut env = terminal.clone();
    for name in command.secret_variables() {
        if let Some(value) = context.env().variable(name) {
            env = env.with_variable(name, value);
        }
    }
    context.clone().with_env(env)
}
