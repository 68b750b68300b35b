//! `run`: one invocation, one step, one transcript.

mod failure;
mod recorder;

use std::fs::File;
use std::io::ErrorKind;
use std::time::Instant;

use crew_evidence::argument::ReadPath;
use crew_evidence::record::{Outcome, Step};
use crew_evidence::{Code, Context, IoContext, Reply, Result};

use self::failure::{failure_of, time_limit};
pub use self::recorder::OutputFacts;
use self::recorder::Recorder;
use crate::expectation::unmet_files;
use crate::file_watcher::{FileChanges, FileWatcher};
use crate::program::Wiring;
use crate::recording::Transcript;
use crate::reply::TerminalReply;
use crate::request::{Request, Run};

pub fn run(request: &Run, context: &Context) -> Result<Reply<TerminalReply>> {
    let replayed = Run {
        launch: request.launch.for_replay(context.secrets()),
        ..request.clone()
    };
    let replay = Request::Run(replayed);
    let wiring = if request.pipe {
        Wiring::Pipes
    } else {
        Wiring::TwoTerminals
    };
    let (reply, _) = run_wired(request, wiring, Some(replay), context)?;
    Ok(reply)
}

pub fn run_wired(
    request: &Run,
    wiring: Wiring,
    replay: Option<Request>,
    context: &Context,
) -> Result<(Reply<TerminalReply>, OutputFacts)> {
    let secrets = context.secrets();
    let recorded = Run {
        launch: request.launch.masked(secrets),
        ..request.clone()
    };
    let launch = &recorded.launch;
    let stdin = request
        .stdin
        .as_ref()
        .map(|file| open_input(file, context))
        .transpose()?;
    let env = request.launch.env(context.env());
    let mut step = Step::begin(context.location(), &Request::Run(recorded.clone()).intent())?;
    let mut heading = launch.heading(&env, wiring);
    if let Some(file) = &request.stdin {
        heading += &format!("stdin: {file}\n");
    }
    let mut transcript = Transcript::create(&step, &launch.slug(), &heading)?;
    let watcher = FileWatcher::begin(launch, context);
    let began = Instant::now();
    let mut program = match request.launch.start(&env, wiring, stdin) {
        Ok(program) => program,
        Err(failure) => {
            return Ok((
                launch.record_no_start(step, transcript, failure)?,
                OutputFacts::default(),
            ));
        }
    };
    let mut recorder = Recorder::new(&recorded, &step, secrets)?;
    let is_over = || began.elapsed() >= time_limit(request) || context.cancel().is_set();
    let cut_short = recorder.follow(&mut program, is_over, &mut transcript)?;
    let duration = began.elapsed();
    let status = program.status();
    let discipline = program.discipline();
    let left_running = program.end(|stream, bytes| recorder.feed(stream, bytes));
    recorder.flush_masks();

    let mut reply = TerminalReply {
        ended: cut_short,
        ..TerminalReply::of(&recorder.screen)
    };
    let mut facts = std::mem::take(&mut recorder.facts);
    if cut_short.is_none()
        && let Some(status) = status
    {
        reply.set_status(status);
        // A program on pipes has no terminal to restore.
        if let Some(modes) = discipline {
            facts.unrestored_modes = recorder.screen.unrestored_modes();
            facts.unrestored_modes.extend(modes.unrestored());
        }
        reply.note_leftovers(left_running, &facts.unrestored_modes);
    }
    let mut unmet: Vec<String> = recorder
        .finish(&mut reply, &mut transcript, &mut step)?
        .iter()
        .map(|text| format!("\"{text}\" in the output"))
        .collect();
    unmet.extend(unmet_files(
        &request.expect_file,
        [env.folder(), context.env().folder()],
        secrets,
    ));
    let failure = failure_of(request, &reply, unmet);
    let files = watcher.map(FileWatcher::end);
    reply.files = files.as_ref().map(FileChanges::in_brief);
    transcript.write(&secrets.mask_long(&reply.ending(files.as_ref(), duration)))?;
    let mut outcome = Outcome::new(launch.command_line(), &reply, failure.clone());
    outcome.evidence = reply.is_finished();
    if let Some(replay) = replay {
        match failure.as_ref().map(|failure| failure.code) {
            None => outcome.replay.push(replay.intent().line(secrets)),
            // The program did run, and later steps may depend on that.
            Some(Code::ExpectationMissed) => {
                outcome.replay.push(format!(
                    "# The expectation is left out, as it failed: {}",
                    step.id().line
                ));
                outcome
                    .replay
                    .push(replay.without_expectations().intent().line(secrets));
            }
            Some(_) => {}
        }
    }
    reply.transcript = Some(transcript.finish(&mut step)?);
    let id = step.finish(outcome)?;
    Ok((Reply::new(Some(id), Some(reply), failure), facts))
}

fn open_input(file: &ReadPath, context: &Context) -> Result<File> {
    let path = file.readable(context)?;
    let opened = if path.is_dir() {
        Err(ErrorKind::IsADirectory.into())
    } else {
        File::open(path)
    };
    opened.or_bad_path("read", file.as_given())
}
