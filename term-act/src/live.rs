//! A program that is kept alive. Its whole life is one step, with one transcript.

mod echo;
mod input;
mod patience;
mod redact;
mod tape;
mod wait;

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crew_evidence::record::{Outcome, Step};

use crew_evidence::text::{cut_in_the_middle, escape_controls};
use crew_evidence::{Context, Failure, Reply, Result, Secrets, StepId};
use crew_process::daemon::Cancel;
use tracing::debug_span;

use self::redact::redact;
use self::tape::Tape;
use crate::aftermath::Aftermath;
use crate::call::Call;
use crate::program::{Program, Wiring};
use crate::recording::Transcript;
use crate::request::{Cell, Launch, LiveVerb, Request, Start, Wait};

use crate::shown::{CUT, Ended, REPLY_SHARE, TerminalReply};
use crate::watch::{FileChanges, Watch};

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
    /// The replay's last line is a `wait --expect-exit`.
    replay_checks_exit: bool,
    /// How `start` itself failed, if it did.
    failure: Option<Failure>,
}

/// One verb, while it is being performed.
pub struct Turn<'a> {
    request: &'a Request,
    verb: LiveVerb<'a>,
    secret: Option<&'a str>,
    folder: &'a Path,
    deadline: Instant,
    cancel: &'a Cancel,
}

impl<'a> Turn<'a> {
    pub fn new(call: &'a Call, verb: LiveVerb<'a>, cancel: &'a Cancel) -> Self {
        let deadline = Instant::now() + call.request.time_limit();
        Self {
            request: &call.request,
            verb,
            secret: call.secret.as_deref(),
            folder: &call.folder,
            deadline,
            cancel,
        }
    }

    /// Why it may wait no longer, once that is so.
    fn stop_reason(&self) -> Option<&'static str> {
        if Instant::now() >= self.deadline {
            Some("the time limit passed")
        } else if self.cancel.is_set() {
            Some("the call was cancelled")
        } else {
            None
        }
    }
}

impl Live {
    pub fn start(request: &Start, context: &Context) -> Result<Self, Box<Reply<TerminalReply>>> {
        let _span = debug_span!("start").entered();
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
        let watch = Watch::begin(&request.launch, context);
        let began = Instant::now();
        let program = match request.launch.start(&env, Wiring::OneTerminal, None) {
            Ok(program) => program,
            Err(failure) => {
                let reply = launch.record_no_start(step, transcript, failure);
                return Err(Box::new(reply.unwrap_or_else(Reply::from)));
            }
        };
        let tape = Tape::new(&launch, &step, &secrets).map_err(failed)?;
        let folder = env.folder().to_owned();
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
            replay_checks_exit: false,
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
        let outcome = match turn.verb {
            LiveVerb::Start(start) => self.settle_and_expect(&start.then, turn),
            LiveVerb::Input(input, then) => self
                .give_input(input, turn, &mut is_secret)
                .and_then(|()| self.settle_and_expect(then, turn)),
            LiveVerb::Screen(_) => {
                self.drain();
                Ok(())
            }
            LiveVerb::Wait(wait) => self.wait(wait, turn),
            LiveVerb::Stop => Ok(()),
        };
        self.tape.end_turn();
        let redacted = redact(turn.verb, is_secret, &self.secrets);
        let (recorded, replayed) = match &redacted {
            Some(redacted) => (&redacted.recorded, &redacted.replayed),
            None => (turn.request, turn.request),
        };
        let line = self.line_of(recorded);
        let mut failure = outcome.err();
        if let Some(failure) = &mut failure {
            failure.error = self.tape.starred(&self.secrets.mask_long(&failure.error));
        }
        let is_start = matches!(turn.verb, LiveVerb::Start(_));
        if is_start {
            self.failure.clone_from(&failure);
        }
        if is_start || (failure.is_none() && !matches!(turn.verb, LiveVerb::Screen(_))) {
            self.replay.push(self.line_of(replayed));
            self.replay_checks_exit =
                matches!(turn.verb, LiveVerb::Wait(wait) if wait.expect_exit.is_some());
        }
        let shown = self.shown(turn.request.wants_styles());
        if let Err(unwritten) = self.write_entry(&line, failure.as_ref(), &shown) {
            failure = Some(unwritten);
        }
        let mut id = self.step.id();
        id.line = line;
        id.action = recorded.intent().verb().to_owned();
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
        if let Some(status) = self.program.status() {
            shown.set_status(status);
        }
        shown
    }

    fn write_entry(
        &mut self,
        line: &str,
        failure: Option<&Failure>,
        shown: &TerminalReply,
    ) -> Result<()> {
        let verb = line.strip_prefix("term-act ").unwrap_or(line);
        let seconds = self.began.elapsed().as_secs_f64();
        let mut entry = format!("--- {seconds:.3} s: {verb}\n{}\n", shown.screen);
        for text in &shown.highlighted {
            entry += &format!("[highlighted: {text}]\n");
        }
        if let Some(why) = failure {
            entry += &format!("[failed: {why}]\n");
        }
        self.transcript.write(&escape_controls(&entry))?;
        self.transcript.leave_open("")
    }

    /// Ends the program if it still runs, and finishes the step.
    pub fn finish(mut self) -> Result<TerminalReply> {
        let _span = debug_span!("finish").entered();
        let has_ended = self.has_ended();
        let duration = self.began.elapsed();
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
        if let Some(status) = status {
            shown.set_status(status);
        }
        if has_ended {
            self.write_entry("the end", None, &shown)?;
            shown.note_leftovers(left_running, &self.tape.actual.screen.left_amiss());
            if !self.replay_checks_exit {
                let expect_exit = shown.exit_code.and_then(|code| code.try_into().ok());
                let wait = Wait {
                    exit: true,
                    expect_exit,
                    ..Wait::default()
                };
                self.replay.push(self.line_of(&Request::Wait(wait)));
            }
        }
        let recent = self.tape.masked.recent(&self.tape.echoes).in_brief();
        if let Some(note) = self.tape.finish(&mut self.transcript, &mut self.step)? {
            shown.notes.push(note);
        }
        let files = self.watch.map(Watch::end);
        shown.files = files.as_ref().map(FileChanges::in_brief);
        let ending = shown.ending(files.as_ref(), duration);
        self.transcript.write(&self.secrets.mask_long(&ending))?;
        let aftermath = Aftermath {
            shown,
            recent,
            folder: self.folder,
        };
        let mut outcome = Outcome::new(self.launch.command_line(), &aftermath, self.failure);
        outcome.evidence = true;
        outcome.replay = self.replay;
        let transcript = Some(self.transcript.finish(&mut self.step)?);
        self.step.finish(outcome)?;
        Ok(TerminalReply {
            transcript,
            ..aftermath.shown
        })
    }
}
