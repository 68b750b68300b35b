//! From a process's arguments and environment to a request and its context.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use clap::Parser;
use clap::error::ErrorKind;
use crew_evidence::{AttemptId, Code, Context, FailureKind, IoContext, Reply, Result, Secrets};
use crew_process::ProcessEnv;
use crew_process::daemon::Cancel;
use crew_session::{Command, RenderedReply};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(next_help_heading = "Record")]
pub struct Common {
    /// The phase directory that receives evidence [env: CREW_DIR] [default: one for this project, in CREW_HOME]
    #[arg(long, global = true, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The attempt, such as 1 or repro-1 [env: CREW_ATTEMPT] [default: the newest]
    #[arg(long, global = true, value_name = "ID")]
    attempt: Option<AttemptId>,
    /// What you saw in the previous step
    #[arg(long, global = true, value_name = "TEXT", allow_hyphen_values = true)]
    saw: Option<String>,
    /// Answer with one JSON object
    #[arg(long, global = true)]
    json: bool,
}

/// A program's whole command line.
pub trait Program: Parser {
    fn common(&self) -> &Common;

    /// Whether these arguments always get a JSON answer.
    fn insists_on_json(_arguments: &[OsString]) -> bool {
        false
    }

    fn run(self, context: &Context, output: &Output) -> ExitCode;
}

pub fn main<P: Program>() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().collect();
    if let Some(exit) = hidden_mode(&arguments) {
        return exit;
    }
    let insists = P::insists_on_json(&arguments);
    let secrets = Secrets::default();
    let words: Vec<String> = arguments
        .iter()
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    secrets.learn_from_words(&words);
    match P::try_parse_from(&arguments) {
        Ok(program) => {
            let output = Output {
                json: insists || program.common().json,
                secrets,
            };
            let context = match context(program.common()) {
                Ok(context) => context,
                Err(failure) => return output.failure(failure),
            };
            context.secrets().absorb(&output.secrets);
            context.recall_secrets();
            if let Err(failure) = start_logging(context.secrets()) {
                return output.failure(failure);
            }
            let exit = program.run(
                &context,
                &Output {
                    secrets: context.secrets().clone(),
                    ..output
                },
            );
            context.pass_secrets_on();
            exit
        }
        Err(error) => {
            let json = insists
                || arguments
                    .iter()
                    .take_while(|word| *word != "--")
                    .any(|word| word == "--json");
            match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => error.exit(),
                ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand if !json => error.exit(),
                _ => Output { json, secrets }.failure(error.into()),
            }
        }
    }
}

/// Performs a command here, or has the dispatcher do so for a fenced role.
pub fn perform(command: Command, context: &Context) -> Reply<RenderedReply> {
    match variable(crew_judge::agent::SOCKET_VARIABLE) {
        Some(socket) => crew_judge::agent::forward(socket.as_ref(), command, context),
        None => command
            .execute(context)
            .map(crew_session::CommandReply::render),
    }
}

/// Ctrl+C and its kin, which then no longer end the process.
pub fn stop_signals() -> Result<Signals> {
    Signals::new([SIGINT, SIGTERM, SIGHUP]).or_cannot("listen for", "signals".as_ref())
}

/// A context that Ctrl+C or SIGTERM cancels. A second one ends the process.
pub fn cancelled_by_signals(context: &Context) -> Result<Context> {
    // `timeout` and `npm run` each send one signal twice.
    const SAME_SIGNAL: Duration = Duration::from_secs(1);
    let mut signals =
        Signals::new([SIGINT, SIGTERM]).or_cannot("listen for", "signals".as_ref())?;
    let cancel = Cancel::default();
    let context = context.clone().with_cancel(cancel.clone());
    thread::spawn(move || {
        let mut first = None;
        for signal in signals.forever() {
            cancel.set();
            if first.get_or_insert_with(Instant::now).elapsed() > SAME_SIGNAL {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
    Ok(context)
}

/// Daemons and supervisors are these same programs, started again.
fn hidden_mode(arguments: &[OsString]) -> Option<ExitCode> {
    let idle = || {
        Duration::from_secs(
            variable("CREW_IDLE_SECONDS")
                .and_then(|seconds| seconds.to_str()?.parse().ok())
                .unwrap_or(30 * 60),
        )
    };
    let served = match arguments.get(1)?.to_str()? {
        crew_process::SUPERVISOR_MODE => crew_process::supervise(&arguments[2..]),
        crew_process::FENCED_MODE => crew_process::supervise_fenced(&arguments[2..]),
        crew_process::SWEEPER_MODE => crew_process::sweep(arguments.get(2)?.as_ref()),
        crew_dispatcher::SIGN_IN_MODE => crew_dispatcher::keep_sign_in(arguments.get(2)?.as_ref()),
        see_act::DAEMON_MODE => see_act::serve_daemon(idle()),
        term_act::DAEMON_MODE => term_act::serve_daemon(idle()),
        _ => return None,
    };
    Some(served.map_or(FailureKind::NotPossible.exit().into(), |()| {
        ExitCode::SUCCESS
    }))
}

fn start_logging(secrets: &Secrets) -> Result<()> {
    let Some(filter) = variable("CREW_LOG") else {
        return Ok(());
    };
    let filter = filter.to_string_lossy().parse().map_err(|why| {
        Code::BadInput.because(
            format!("CREW_LOG is not usable: {why}"),
            "Set it to a level, such as debug, or to targets, such as see_act=debug,term_act=trace.",
        )
    })?;
    let secrets = secrets.clone();
    crew_process::logging::install(filter, move |lines| output::log(lines, &secrets));
    Ok(())
}

/// An empty variable is an unset one.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn context(common: &Common) -> Result<Context> {
    let folder = env::current_dir().or_cannot("find", "the working directory".as_ref())?;
    let helper = env::current_exe().or_cannot("find", "this program".as_ref())?;
    let home = variable("CREW_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::data_dir()?.join("crew")));
    let home = home.ok_or_else(|| {
        Code::Io.because(
            "this user has no data folder",
            "Set CREW_HOME to a folder that you can write.",
        )
    })?;
    let named = |id: OsString| {
        id.to_string_lossy().parse().map_err(|why| {
            Code::BadInput.because(
                format!("CREW_ATTEMPT is not usable: {why}"),
                "Mend or unset it.",
            )
        })
    };
    let attempt = common
        .attempt
        .clone()
        .map(Ok)
        .or_else(|| variable("CREW_ATTEMPT").map(named))
        .transpose()?;
    let dir = common
        .dir
        .clone()
        .or_else(|| variable("CREW_DIR").map(PathBuf::from));
    let context = Context::new(
        ProcessEnv::new(helper, folder, env::vars_os()),
        &home,
        dir.as_deref(),
    );
    Ok(context.with_attempt(attempt).with_saw(common.saw.clone()))
}
