//! Hazel's loop. She has no browser, terminal or record of her own: her calls cross a socket to a desk that has them.

mod budget;
mod closeout;
mod desk;
mod guide;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_agents::{Sandbox, Turn, TurnError, Usage};
use crew_evidence::record::{self, Verdict};
use crew_evidence::{AttemptId, Code, Context, Fencing, IoContext, Policy, Reply, Result, Surface};
use crew_judge::{AppSession, Command, RenderedReply};
use crew_process::ProcessEnv;
use crew_process::daemon::Address;

pub use self::closeout::{Closeout, confirm};
use self::desk::{Answer, Call, Desk};
pub use self::guide::guide;

/// Where it is set, the five programs hand their requests to the desk that listens there.
pub const SOCKET_VARIABLE: &str = "CREW_SOCKET";

/// Has the desk at `socket` perform a command.
pub fn forward(socket: &Path, command: Command, context: &Context) -> Reply<RenderedReply> {
    let ask = || {
        let call = Call {
            secret: command
                .secret_variable()
                .map(|name| context.secret(name))
                .transpose()?,
            command,
            folder: context.env().folder().to_owned(),
            dir: context.dir().to_owned(),
            attempt: context.attempt().cloned(),
            saw: context.saw().map(str::to_owned),
        };
        // The agent's own time limit ends a wait.
        Address::at(socket.to_owned())
            .call::<Answer>(&call, Duration::from_secs(2 * 86_400))
            .map_err(|why| {
                Code::NotPossible.because(
                    format!("the dispatcher is out of reach: {why}"),
                    format!("Outside a QA turn, unset {SOCKET_VARIABLE}."),
                )
            })
    };
    ask().map_or_else(Reply::from, |(step, said, failure)| {
        Reply::new(step, said, failure)
    })
}

/// What a PASS must show, and how many steps it may take.
#[derive(Clone, Copy)]
pub struct Standard {
    pub surface: Surface,
    /// It judges the whole rubric. A reproduction need not.
    pub is_full: bool,
    pub steps: u32,
}

/// One attempt, ready for its judge.
pub struct Sitting<'a> {
    pub session: AppSession,
    pub standard: Standard,
    /// The dispatcher's own, with the phase directory and the attempt.
    pub context: Context,
    /// What the programs that she runs start in.
    pub terminal: ProcessEnv,
    pub other_origins: Vec<String>,
    pub fencing: Fencing,
    /// Where the prelude's steps are recorded, as they are not hers.
    pub prelude_dir: &'a Path,
}

/// The context of a new attempt in `dir`, named `prefix` and the next free number.
pub fn next_attempt(context: &Context, dir: &Path, prefix: &str) -> Result<Context> {
    let context = context.in_dir(dir);
    let name = (1..)
        .map(|number| format!("{prefix}{number}"))
        .find(|name| !dir.join(format!("attempt-{name}")).exists());
    let attempt = record::new_attempt(
        context.location(),
        name.and_then(|name| name.parse::<AttemptId>().ok())
            .as_ref(),
    )?;
    Ok(context.with_attempt(Some(attempt)))
}

/// For a command of the dispatcher's own: a program that it runs is fenced, but a secret that it types is the dispatcher's.
pub fn context_for(context: &Context, command: &Command, terminal: &ProcessEnv) -> Context {
    let own = context.env();
    let secret = command
        .secret_variable()
        .and_then(|name| Some((name, own.variable(name)?)));
    let terminal = secret.iter().fold(terminal.clone(), |env, (name, value)| {
        env.with_variable(name, value)
    });
    context
        .clone()
        .with_env(if matches!(command, Command::Term(_)) {
            terminal
        } else {
            own.clone()
        })
}

/// Copies those of `files` that are public docs from `root` to `folder`.
pub fn lay_out_docs(root: &Path, files: &[String], folder: &Path) -> Result<()> {
    let public = crew_agents::Globs::public_docs();
    let copy = |file: &String| {
        folder
            .join(file)
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::copy(root.join(file), folder.join(file)).map(drop))
    };
    // A link could lead to source.
    let mut docs = files.iter().filter(|file| {
        public.cover(file)
            && root
                .join(file)
                .canonicalize()
                .is_ok_and(|real| real == root.join(file))
    });
    fs::create_dir_all(folder)
        .and_then(|()| docs.try_for_each(copy))
        .or_cannot("write in", folder)
}

impl Sitting<'_> {
    /// Runs the prelude and then the judge, and holds her reply against the record.
    pub fn hold(
        mut self,
        mut turn: Turn,
        sandbox: &mut Sandbox,
    ) -> (Option<Usage>, Result<Closeout, TurnError>) {
        turn.reads.push(self.context.dir().to_owned());
        let own_origin = self.session.origin().map(str::to_owned);
        let policy = Policy {
            origins: own_origin.into_iter().chain(self.other_origins).collect(),
            readable: turn.reads.clone(),
            writable: vec![turn.folder.to_owned(), sandbox.path("")],
        };
        let origins = policy.origins.clone();
        let prelude = self
            .context
            .in_dir(self.prelude_dir)
            .with_policy(policy.clone());
        if let Err(failure) = self
            .session
            .run_prelude(|command| context_for(&prelude, command, &self.terminal))
        {
            return (
                None,
                Ok(Closeout::Impossible(format!(
                    "the prelude failed: {failure}"
                ))),
            );
        }
        let (socket, attempt): (PathBuf, _) = (
            sandbox.path("desk"),
            self.context
                .attempt()
                .map(ToString::to_string)
                .unwrap_or_default(),
        );
        sandbox.set(SOCKET_VARIABLE, &socket);
        sandbox.set("CREW_DIR", self.context.dir());
        sandbox.set("CREW_ATTEMPT", &attempt);
        let context = self
            .context
            .clone()
            .with_policy(policy)
            .with_fencing(self.fencing);
        let desk = Desk::new(self.session, self.standard, context, self.terminal);
        let (usage, answer) = match Address::at(socket.clone())
            .answer_during(&desk, || turn.take(sandbox, &self.context))
            .or_cannot("listen at", &socket)
        {
            Ok(taken) => taken,
            Err(failure) => return (None, Err(failure.into())),
        };
        let (log, refused_pass) = desk.close();
        if let Some(log) = log {
            let _ = fs::write(turn.archive.join(format!("app-{attempt}.log")), log);
        }
        let closeout = answer.and_then(|answer| {
            let choices = [
                ("PASS", Verdict::Pass),
                ("FAIL", Verdict::Fail),
                ("NOT_POSSIBLE", Verdict::NotPossible),
            ];
            let said = answer.markers().choice("VERDICT", &choices);
            closeout::close(&self.context, said, self.standard, &origins, refused_pass).map_err(
                |why| TurnError::Failed(format!("{} {why}", turn.agent_config.role.name())),
            )
        });
        (Some(usage), closeout)
    }
}
