//! A program that is kept alive. Its whole life is one step, with one transcript.

mod echo;
mod hidden_prompt;
mod input;
mod output_sink;
mod redact;
mod settle;
mod wait;

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crew_evidence::record::{Outcome, Step};

use crew_evidence::text::{cut_in_the_middle, escape_controls};
use crew_evidence::{Context, Failure, Reply, Result, Secrets, StepId};
use crew_process::daemon::Cancel;
use tracing::debug_span;

use self::output_sink::OutputSink;
use self::redact::redact;
use crate::call::Call;
use crate::ended_session::{EndedSession, FailedCommand};
use crate::program::{LineDiscipline, Program, Wiring};
use crate::recording::Transcript;
use crate::request::{Cell, Launch, LiveVerb, Request, Start, Wait};

use crate::file_watcher::{FileChanges, FileWatcher};
use crate::reply::{CUT_NOTICE, Ended, REPLY_CHARACTERS, TerminalReply};

pub struct LiveProgram {
    pub began: Instant,
    step: Step,
    /// With its secrets masked.
    launch: Launch,
    pub secrets: Secrets,
    folder: PathBuf,
    program: Program,
    output: OutputSink,
    transcript: Transcript,
    watcher: Option<FileWatcher>,
    last_click: Option<Cell>,
    /// The keys that `press` has given so far at a password prompt.
    pressed_password: String,
    replay: Vec<String>,
    /// The replay's last line is a `wait --expect-exit`.
    replay_checks_exit: bool,
    /// How `start` itself failed, if it did.
    failure: Option<Failure>,
    /// Of the commands after `start`.
    later_failures: Vec<FailedCommand>,
}

/// One verb, while it is being performed.
pub struct Operation<'a> {
    request: &'a Request,
    verb: LiveVerb<'a>,
    secret: Option<&'a str>,
    folder: &'a Path,
    deadline: Instant,
    cancel: &'a Cancel,
}

impl<'a> Operation<'a> {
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

impl LiveProgram {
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
        let watcher = FileWatcher::begin(&request.launch, context);
        let began = Instant::now();
        let program = match request.launch.start(&env, Wiring::OneTerminal, None) {
            Ok(program) => program,
            Err(failure) => {
                let reply = launch.record_no_start(step, transcript, failure);
                return Err(Box::new(reply.unwrap_or_else(Reply::from)));
            }
        };
        let output = OutputSink::new(&launch, &step, &secrets).map_err(failed)?;
        let folder = env.folder().to_owned();
        Ok(Self {
            began,
            step,
            launch,
            secrets,
            folder,
            program,
            output,
            transcript,
            watcher,
            last_click: None,
            pressed_password: String::new(),
            replay: Vec::new(),
            replay_checks_exit: false,
            failure: None,
            later_failures: Vec::new(),
        })
    }

    pub fn wake_fds(&self) -> Vec<OwnedFd> {
        self.program.wake_fds().unwrap_or_default()
    }

    pub fn has_ended(&mut self) -> bool {
        self.program.status().is_some()
    }

    /// Takes what the program has printed between verbs. False if it had printed nothing.
    pub fn drain(&mut self) -> bool {
        let has_read = self.read_output(Duration::ZERO);
        if !has_read {
            self.output.catch_up();
        }
        has_read
    }

    fn read_output(&mut self, max_wait: Duration) -> bool {
        self.program
            .read(max_wait, |_, bytes| self.output.feed(bytes))
    }

    pub fn perform(&mut self, operation: &Operation) -> (StepId, TerminalReply, Option<Failure>) {
        // Until it is known where the text goes, it may be a password.
        let mut is_secret = true;
        let mut was_given = false;
        let outcome = match operation.verb {
            LiveVerb::Start(start) => {
                was_given = true;
                self.settle_and_expect(&start.then, operation)
            }
            LiveVerb::Input(input, then) => {
                let sent = self.send_input(input, operation, &mut is_secret);
                was_given = sent.is_ok();
                sent.and_then(|()| self.settle_and_expect(then, operation))
            }
            LiveVerb::Screen(_) => {
                self.drain();
                self.await_whole_screen();
                Ok(())
            }
            LiveVerb::Wait(wait) => self.wait(wait, operation),
            LiveVerb::Stop => Ok(()),
        };
        self.output.end_operation();
        let redacted = redact(operation.verb, is_secret, &self.secrets);
        let (recorded, replayed) = match &redacted {
            Some(redacted) => (&redacted.recorded, &redacted.replayed),
            None => (operation.request, operation.request),
        };
        let line = self.line_of(recorded);
        let mut failure = outcome.err();
        if let Some(failure) = &mut failure {
            failure.error = self.output.starred(&self.secrets.mask_long(&failure.error));
        }
        let is_start = matches!(operation.verb, LiveVerb::Start(_));
        if is_start {
            self.failure.clone_from(&failure);
        } else if let Some(failure) = &failure {
            self.later_failures.push(FailedCommand {
                line: line.clone(),
                error: failure.error.clone(),
            });
        }
        if failure.is_some() {
            if was_given {
                // The program did get the input, and later steps may depend on that.
                self.replay.push(format!(
                    "# The expectation is left out, as it failed: {line}"
                ));
                self.replay
                    .push(self.line_of(&replayed.without_expectations()));
            } else {
                self.replay
                    .push(format!("# Left out, as it failed: {line}"));
            }
        } else if !matches!(operation.verb, LiveVerb::Screen(_)) {
            self.replay.push(self.line_of(replayed));
            self.replay_checks_exit =
                matches!(operation.verb, LiveVerb::Wait(wait) if wait.expect_exit.is_some());
        }
        let reply = self.reply(operation.request.wants_styles());
        if let Err(unwritten) = self.write_entry(&line, failure.as_ref(), &reply) {
            failure = Some(unwritten);
        }
        let mut id = self.step.id();
        id.line = line;
        id.action = recorded.intent().verb().to_owned();
        (id, reply, failure)
    }

    fn line_of(&self, request: &Request) -> String {
        self.output.starred(&request.intent().line(&self.secrets))
    }

    fn reply(&mut self, with_styles: bool) -> TerminalReply {
        let mut reply = TerminalReply {
            live: true,
            ended: Some(Ended::Running),
            ..TerminalReply::of(&self.output.masked.screen)
        };
        reply.screen = self.output.starred(&reply.screen);
        reply.stdout = cut_in_the_middle(
            &self.output.masked.since_input(),
            REPLY_CHARACTERS / 2,
            CUT_NOTICE,
        )
        .into_owned();
        reply.styles = with_styles.then(|| self.output.masked.screen.styles());
        reply.reads_lines = self.program.discipline().is_some_and(|modes| modes.by_line);
        reply.transcript = Some(self.transcript.path().to_owned());
        if let Some(status) = self.program.status() {
            reply.set_status(status);
            let modes = self.output.actual.screen.unrestored_modes().into_iter();
            let raw = self
                .program
                .discipline()
                .and_then(LineDiscipline::unrestored);
            reply.unrestored = modes.chain(raw).map(str::to_owned).collect();
        }
        reply
    }

    fn write_entry(
        &mut self,
        line: &str,
        failure: Option<&Failure>,
        reply: &TerminalReply,
    ) -> Result<()> {
        let verb = line.strip_prefix("term-act ").unwrap_or(line);
        let seconds = self.began.elapsed().as_secs_f64();
        let mut entry = format!("--- {seconds:.3} s: {verb}\n{}\n", reply.screen);
        for text in &reply.highlighted {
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
        let left_running = self.program.end(|_, bytes| self.output.feed(bytes));
        self.output.end_operation();
        let mut reply = TerminalReply {
            ended: Some(Ended::Stopped),
            exit_code: None,
            signal: None,
            transcript: None,
            ..self.reply(true)
        };
        if let Some(status) = status {
            reply.set_status(status);
        } else {
            reply.unrestored.clear();
        }
        if has_ended {
            self.write_entry("the end", None, &reply)?;
            reply.note_leftovers(left_running, &reply.unrestored.clone());
            if !self.replay_checks_exit {
                let expect_exit = reply.exit_code.and_then(|code| code.try_into().ok());
                let wait = Wait {
                    exit: true,
                    expect_exit,
                    ..Wait::default()
                };
                self.replay.push(self.line_of(&Request::Wait(wait)));
            }
        }
        let recent = self.output.masked.recent(&self.output.echoes).in_brief();
        if let Some(note) = self.output.finish(&mut self.transcript, &mut self.step)? {
            reply.notes.push(note);
        }
        let files = self.watcher.map(FileWatcher::end);
        reply.files = files.as_ref().map(FileChanges::in_brief);
        let ending = reply.ending(files.as_ref(), duration);
        self.transcript.write(&self.secrets.mask_long(&ending))?;
        let ended_session = EndedSession {
            reply,
            recent,
            folder: self.folder,
            failures: self.later_failures,
        };
        let mut outcome = Outcome::new(self.launch.command_line(), &ended_session, self.failure);
        outcome.evidence = true;
        outcome.replay = self.replay;
        let transcript = Some(self.transcript.finish(&mut self.step)?);
        self.step.finish(outcome)?;
        Ok(TerminalReply {
            transcript,
            ..ended_session.reply
        })
    }
}
