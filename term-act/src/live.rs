//! A program that is kept alive. Its whole life is one step, with one transcript.

mod echo;
mod input;
mod patience;
mod tape;
mod wait;

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crew_evidence::record::{Outcome, Step};
use crew_evidence::secrets::MASK;
use crew_evidence::text::{cut_in_the_middle, escape_controls};
use crew_evidence::{Context, Failure, Reply, Result, Secrets, StepId};
use crew_process::daemon::Cancel;

use self::tape::Tape;
pub use self::wait::{Recent, missed};
use crate::aftermath::Aftermath;
use crate::daemon::Call;
use crate::program::{Program, Wiring};
use crate::recording::Transcript;
use crate::request::{Cell, Launch, Request, Start, Wait};
use crate::run::{CUT, REPLY_SHARE};
use crate::shown::{Ended, TerminalReply};
use crate::watch::{FileChanges, Watch};

/// Where a replay finds a secret that was given in the clear.
const SECRET_VARIABLE: &str = "PASSWORD";

pub struct Live {
    pub began: Instant,
    step: Step,
    /// With its secrets masked.
    launch: Launch,
    pub secrets: Secrets,
    folder: PathBuf,
    program: Program,
    tape: Tape,
    transcript: Transcript,
    watch: Option<Watch>,
    last_click: Option<Cell>,
    /// The keys that `press` has given so far at a password prompt.
    pressed_password: String,
    replay: Vec<String>,
    /// How `start` itself failed, if it did.
    failure: Option<Failure>,
}

/// One verb, while it is being performed.
pub struct Turn<'a> {
    request: &'a Request,
    secret: Option<&'a str>,
    folder: &'a Path,
    deadline: Instant,
    cancel: &'a Cancel,
}

impl<'a> Turn<'a> {
    pub fn new(call: &'a Call, cancel: &'a Cancel) -> Self {
        let deadline = Instant::now() + call.request.time_limit();
        Self {
            request: &call.request,
            secret: call.secret.as_deref(),
            folder: &call.folder,
            deadline,
            cancel,
        }
    }

    fn is_over(&self) -> bool {
        Instant::now() >= self.deadline || self.cancel.is_set()
    }
}

impl Live {
    pub fn start(request: &Start, context: &Context) -> Result<Self, Box<Reply<TerminalReply>>> {
        let failed = |failure: Failure| Box::new(Reply::from(failure));
        let secrets = context.secrets().clone();
        let launch = request.launch.masked(&secrets);
        let env = request.launch.env(context.env());
        let recorded = Request::Start(Start {
            launch: launch.clone(),
            ..request.clone()
        });
        let step = Step::begin(context.location(), &recorded.intent()).map_err(failed)?;
        let transcript = Transcript::create(
            &step,
            &launch.slug(),
            &launch.heading(&env, Wiring::OneTerminal),
        )
        .map_err(failed)?;
        let (watch, began) = (Watch::begin(&request.launch, context), Instant::now());
        let program = match request.launch.start(&env, Wiring::OneTerminal, None) {
            Ok(program) => program,
            Err(failure) => {
                return Err(Box::new(
                    launch
                        .record_no_start(step, transcript, failure)
                        .unwrap_or_else(Reply::from),
                ));
            }
        };
        let (tape, folder) = (
            Tape::new(&launch, &step, &secrets).map_err(failed)?,
            env.folder().to_owned(),
        );
        Ok(Self {
            began,
            step,
            launch,
            secrets,
            folder,
            program,
            tape,
            transcript,
            watch,
            last_click: None,
            pressed_password: String::new(),
            replay: Vec::new(),
            failure: None,
        })
    }

    pub fn alarms(&self) -> Vec<OwnedFd> {
        self.program.alarms().unwrap_or_default()
    }

    pub fn has_ended(&mut self) -> bool {
        self.program.status().is_some()
    }

    /// Takes what the program has printed between verbs. False if it had printed nothing.
    pub fn drain(&mut self) -> bool {
        let has_read = self.pump(Duration::ZERO);
        if !has_read {
            self.tape.catch_up();
        }
        has_read
    }

    fn pump(&mut self, patience: Duration) -> bool {
        self.program
            .read(patience, |_, bytes| self.tape.take(bytes))
    }

    pub fn perform(&mut self, turn: &Turn) -> (StepId, TerminalReply, Option<Failure>) {
        // Until it is known where the text goes, it may be a password.
        let mut is_secret = true;
        let outcome = match turn.request {
            Request::Stop => Ok(()),
            Request::Screen(_) => {
                self.drain();
                Ok(())
            }
            Request::Wait(wait) => self.wait(wait, turn),
            _ => self
                .give_input(turn, &mut is_secret)
                .and_then(|()| self.settle_and_expect(turn)),
        };
        self.tape.end_turn();
        let (recorded, replayed) = restated(turn.request, is_secret, &self.secrets);
        let line = self.line_of(&recorded);
        let mut failure = outcome.err();
        if let Some(failure) = &mut failure {
            failure.error = self.tape.starred(&self.secrets.mask_long(&failure.error));
        }
        if failure.is_none() && !matches!(turn.request, Request::Screen(_)) {
            self.replay.push(self.line_of(&replayed));
        } else if matches!(turn.request, Request::Start(_)) {
            self.failure.clone_from(&failure);
            self.replay.push(self.line_of(&replayed));
        }
        let shown = self.shown(turn.request.wants_styles());
        let failure = self
            .write_entry(&line, failure.as_ref(), &shown)
            .err()
            .or(failure);
        let mut id = self.step.id();
        (id.line, id.action) = (line, recorded.intent().verb().to_owned());
        (id, shown, failure)
    }

    fn line_of(&self, request: &Request) -> String {
        self.tape.starred(&request.intent().line(&self.secrets))
    }

    fn shown(&mut self, with_styles: bool) -> TerminalReply {
        let mut shown = TerminalReply {
            live: true,
            ended: Some(Ended::Running),
            ..TerminalReply::of(&self.tape.masked.screen)
        };
        shown.stdout =
            cut_in_the_middle(&self.tape.masked.since_input(), REPLY_SHARE / 2, CUT).into_owned();
        shown.styles = with_styles.then(|| self.tape.masked.screen.styles());
        shown.transcript = Some(self.transcript.path().to_owned());
        self.program
            .status()
            .into_iter()
            .for_each(|status| shown.set_status(status));
        shown
    }

    fn write_entry(
        &mut self,
        line: &str,
        failure: Option<&Failure>,
        shown: &TerminalReply,
    ) -> Result<()> {
        let remarks = shown
            .highlighted
            .iter()
            .map(|text| format!("[highlighted: {text}]\n"))
            .chain(failure.map(|why| format!("[failed: {why}]\n")));
        let verb = line.strip_prefix("term-act ").unwrap_or(line);
        let entry = format!(
            "--- {:.3} s: {verb}\n{}\n{}",
            self.began.elapsed().as_secs_f64(),
            shown.screen,
            remarks.collect::<String>()
        );
        self.transcript.write(&escape_controls(&entry))?;
        self.transcript.leave_open("")
    }

    /// Ends the program if it still runs, and finishes the step.
    pub fn finish(mut self) -> Result<TerminalReply> {
        let (has_ended, duration) = (self.has_ended(), self.began.elapsed());
        let status = self.program.status();
        let left_running = self.program.end(|_, bytes| self.tape.take(bytes));
        self.tape.end_turn();
        let mut shown = TerminalReply {
            ended: Some(Ended::Stopped),
            exit_code: None,
            signal: None,
            transcript: None,
            ..self.shown(true)
        };
        status
            .into_iter()
            .for_each(|status| shown.set_status(status));
        if has_ended {
            self.write_entry("the end", None, &shown)?;
            shown.notes.extend(
                left_running.into_iter().chain(
                    self.tape
                        .actual
                        .screen
                        .left_amiss()
                        .iter()
                        .map(|amiss| format!("it left {amiss}")),
                ),
            );
            let expect_exit = shown.exit_code.and_then(|code| code.try_into().ok());
            if !self
                .replay
                .last()
                .is_some_and(|last| last.contains("--expect-exit"))
            {
                self.replay.push(self.line_of(&Request::Wait(Wait {
                    exit: true,
                    expect_exit,
                    ..Wait::default()
                })));
            }
        }
        let recent = self.tape.masked.recent(&self.tape.echoes).in_brief();
        shown
            .notes
            .extend(self.tape.finish(&mut self.transcript, &mut self.step)?);
        let files = self.watch.map(Watch::end);
        shown.files = files.as_ref().map(FileChanges::in_brief);
        self.transcript.write(
            &self
                .secrets
                .mask_long(&shown.ending(files.as_ref(), duration)),
        )?;
        let aftermath = Aftermath {
            shown,
            recent,
            folder: self.folder,
        };
        let mut outcome = Outcome::new(self.launch.command_line(), &aftermath, self.failure);
        (outcome.evidence, outcome.replay) = (true, self.replay);
        let transcript = Some(self.transcript.finish(&mut self.step)?);
        self.step.finish(outcome)?;
        Ok(TerminalReply {
            transcript,
            ..aftermath.shown
        })
    }
}

/// The request as it may be recorded, and as it is done again.
fn restated(request: &Request, is_secret: bool, secrets: &Secrets) -> (Request, Request) {
    let (mut recorded, mut replayed) = (request.clone(), request.clone());
    match (&mut recorded, &mut replayed) {
        (Request::Start(recorded), Request::Start(replayed)) => {
            replayed.launch = recorded.launch.for_replay(secrets);
            recorded.launch = recorded.launch.masked(secrets);
        }
        _ if !is_secret => {}
        (Request::Type(recorded), Request::Type(replayed)) if recorded.text.is_some() => {
            (recorded.text, replayed.text, replayed.from_env) = (
                Some(MASK.to_owned()),
                None,
                Some(SECRET_VARIABLE.to_owned()),
            );
        }
        (Request::Paste(recorded), Request::Paste(replayed)) => {
            (recorded.text, replayed.text) = (MASK.to_owned(), MASK.to_owned())
        }
        (Request::Press(recorded), Request::Press(replayed)) => {
            recorded
                .keys
                .iter_mut()
                .filter(|chord| input::printable(**chord).is_some())
                .for_each(|chord| chord.key = crew_evidence::key::Key::Char('*'));
            replayed.keys.clone_from(&recorded.keys);
        }
        _ => {}
    }
    (recorded, replayed)
}
