//! `run`: one invocation, one step, one transcript.

mod failure;
mod recorder;

use std::fs::File;
use std::io::ErrorKind;
use std::time::Instant;

use crew_evidence::argument::ReadPath;
use crew_evidence::record::{Outcome, Step};
use crew_evidence::{Context, IoContext, Reply, Result};

use self::failure::{failure_of, time_limit};
use self::recorder::Recorder;
pub use self::recorder::Traces;
use crate::expectation::unmet_files;
use crate::program::Wiring;
use crate::recording::Transcript;
use crate::request::{Request, Run};
use crate::shown::TerminalReply;
use crate::watch::{FileChanges, Watch};

pub fn run(request: &Run, context: &Context) -> Result<Reply<TerminalReply>> {
    let replayed = Run {
        launch: request.launch.for_replay(context.secrets()),
        ..request.clone()
    };
    let replay = Request::Run(replayed).intent().line(context.secrets());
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
    replay: Option<String>,
    context: &Context,
) -> Result<(Reply<TerminalReply>, Traces)> {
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
    let watch = Watch::begin(launch, context);
    let began = Instant::now();
    let mut program = match request.launch.start(&env, wiring, stdin) {
        Ok(program) => program,
        Err(failure) => {
            return Ok((
                launch.record_no_start(step, transcript, failure)?,
                Traces::default(),
            ));
        }
    };
    let mut recorder = Recorder::new(&recorded, &step, transcript.path(), secrets)?;
    let is_over = || began.elapsed() >= time_limit(request) || context.cancel().is_set();
    let cut_short = recorder.follow(&mut program, is_over, &mut transcript)?;
    let duration = began.elapsed();
    let status = program.status();
    let discipline = program.discipline();
    let left_running = program.end(|stream, bytes| recorder.take(stream, bytes));
    recorder.take_the_last();

    let mut shown = TerminalReply {
        ended: cut_short,
        ..TerminalReply::of(&recorder.screen)
    };
    let mut traces = std::mem::take(&mut recorder.traces);
    if cut_short.is_none()
        && let Some(status) = status
    {
        shown.set_status(status);
        // A program on pipes has no terminal to restore.
        if let Some(modes) = discipline {
            traces.left_amiss = recorder.screen.left_amiss();
            if !modes.echoes || !modes.by_line {
                traces.left_amiss.push("the terminal raw");
            }
        }
        shown.note_leftovers(left_running, &traces.left_amiss);
    }
    let mut unmet: Vec<String> = recorder
        .finish(&mut shown, &mut transcript, &mut step)?
        .iter()
        .map(|text| format!("\"{text}\" in the output"))
        .collect();
    unmet.extend(unmet_files(
        &request.expect_file,
        [env.folder(), context.env().folder()],
        secrets,
    ));
    let failure = failure_of(request, &shown, unmet);
    let files = watch.map(Watch::end);
    shown.files = files.as_ref().map(FileChanges::in_brief);
    transcript.write(&secrets.mask_long(&shown.ending(files.as_ref(), duration)))?;
    let mut outcome = Outcome::new(launch.command_line(), &shown, failure.clone());
    outcome.evidence = shown.is_finished();
    if failure.is_none()
        && let Some(line) = replay
    {
        outcome.replay.push(line);
    }
    shown.transcript = Some(transcript.finish(&mut step)?);
    let id = step.finish(outcome)?;
    Ok((Reply::new(Some(id), Some(shown), failure), traces))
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
