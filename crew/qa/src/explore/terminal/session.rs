//! One life of the program, whose steps are not kept, and the journey that gives it the same inputs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use crew_evidence::argument::Seconds;
use crew_evidence::{Code, Context, FailureKind, Reply, Result, Severity, words};
use crew_session::{COMMAND_UNDER_TEST, Command};
use regex::Regex;
use term_act::request::{Launch, Look, Press, Resize, Run, Start, Then, Type, Wait};
use term_act::{Ended, Request, TerminalReply};

use super::inputs::Input;
use crate::checks::{self, HANG, TERMINAL_STATE};
use crate::explore::app::{App, discard};
use crate::explore::case::JourneyText;
use crate::finding::KeyedFinding;

/// In seconds. A program that is slower than this to listen again is suspected of hanging.
const TIME_TO_LISTEN: f64 = 2.0;
const TIME_TO_START: f64 = 20.0;
/// What a journey allows before it calls that a hang.
const PATIENCE: f64 = 30.0;

/// How a journey ends.
#[derive(PartialEq)]
pub enum Ending<'a> {
    /// The program listens again, or ends.
    Idle,
    Restored,
    Shows(Option<&'a str>),
}

impl Ending<'_> {
    pub fn for_rule(rule: &str) -> Self {
        if rule == TERMINAL_STATE {
            Self::Restored
        } else {
            Self::Idle
        }
    }
}

fn then() -> Then {
    Then {
        expect: Vec::new(),
        timeout: None,
        look: Look { styles: false },
    }
}

fn launch(command: &[String]) -> Launch {
    Launch {
        command: command.to_vec(),
        ..Launch::default()
    }
}

fn start(command: &[String]) -> Request {
    Request::Start(Start {
        launch: launch(command),
        then: then(),
    })
}

fn idle(seconds: f64) -> Request {
    Request::Wait(Wait {
        idle: true,
        timeout: Seconds::try_from(seconds).ok(),
        ..Wait::default()
    })
}

fn request_for(input: &Input) -> Request {
    match input {
        Input::Key(key) => Request::Press(Press {
            keys: vec![*key],
            then: then(),
        }),
        Input::Answer(line) => Request::Type(Type {
            text: Some(line.clone()),
            from_env: None,
            enter: true,
            secret: false,
            then: then(),
        }),
        Input::Resize(size) => Request::Resize(Resize {
            size: size.parse().unwrap_or_default(),
            then: then(),
        }),
    }
}

/// Repeats of one key share a line.
pub fn journey(inputs: &[Input], ending: Ending) -> JourneyText {
    let mut requests = vec![start(&[COMMAND_UNDER_TEST.to_owned()])];
    for input in inputs {
        match (requests.last_mut(), input) {
            (Some(Request::Press(press)), Input::Key(key)) if press.keys.last() == Some(key) => {
                press.keys.push(*key)
            }
            _ => requests.push(request_for(input)),
        }
    }
    requests.push(match ending {
        Ending::Idle | Ending::Shows(None) => idle(PATIENCE),
        Ending::Restored => Request::Wait(Wait {
            expect_restored: true,
            ..Wait::default()
        }),
        Ending::Shows(Some(text)) => Request::Wait(Wait {
            text: Some(text.to_owned()),
            ..Wait::default()
        }),
    });
    let mut journey = JourneyText::on(None);
    for request in &requests {
        journey.push("term-act", &words::of(request));
    }
    journey
}

/// What the program prints for `--help`, which may name its keys.
pub fn help_of(app: &mut App) -> Result<String> {
    let context = app.side.attempt.begin_run(&app.reset()?)?;
    let request = Request::Run(Run {
        pipe: true,
        timeout: Seconds::try_from(5.0).ok(),
        launch: launch(&[app.side.command, &["--help".to_owned()]].concat()),
        ..Run::default()
    });
    let reply = app.session.drivers.terminal.execute(request, &context);
    discard(&context);
    Ok(reply
        .body()
        .map(|body| body.stdout.clone())
        .unwrap_or_default())
}

pub struct LiveSession<'a, 'b> {
    app: &'a mut App<'b>,
    context: Context,
    pub given: Vec<Input>,
    /// Those of them that changed the screen, or were the last.
    pub effective: Vec<Input>,
    reply: TerminalReply,
    /// All that it has printed since the last input.
    printed: String,
    hangs: bool,
}

impl<'a, 'b> LiveSession<'a, 'b> {
    pub fn start(app: &'a mut App<'b>) -> Result<Self> {
        let context = app.side.attempt.begin_run(&app.reset()?)?;
        let request = start(app.side.command);
        let mut session = Self {
            app,
            context,
            given: Vec::new(),
            effective: Vec::new(),
            reply: TerminalReply::default(),
            printed: String::new(),
            hangs: false,
        };
        session.perform(request)?;
        session.perform(idle(TIME_TO_START))?;
        Ok(session)
    }

    /// Whether it waits for input, as against ending by itself.
    pub fn is_live(&self) -> Result<bool> {
        if self.hangs {
            let error = format!("the program did not wait for input within {TIME_TO_START} s");
            return Err(Code::NotPossible.because(
                error,
                "For a server, use --serve. For a slow command, write a journey.",
            ));
        }
        if self.is_held_up_by_the_fence() && !self.is_running() && self.reply.exit_code != Some(0) {
            let last = self
                .printed
                .lines()
                .rfind(|line| !line.trim().is_empty())
                .unwrap_or_default();
            let error = format!(
                "the program does not start without the network, or files outside its folder: {last}"
            );
            return Err(Code::NotPossible.because(
                error,
                "Put what it needs in a folder, and name that with --fixture.",
            ));
        }
        Ok(self.is_running())
    }

    pub fn is_running(&self) -> bool {
        self.reply.ended == Some(Ended::Running) && !self.hangs
    }

    pub fn screen(&self) -> &str {
        &self.reply.screen
    }

    /// A clock's digits do not count.
    pub fn state(&self) -> u64 {
        static TIME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\d+:\d\d(:\d\d)?").expect("the pattern is valid"));
        let mut hasher = DefaultHasher::new();
        // What has scrolled up from a prompt is history.
        let shown = if self.is_at_a_prompt() {
            &self.printed
        } else {
            &self.reply.screen
        };
        TIME.replace_all(shown, "").hash(&mut hasher);
        self.reply.highlighted.hash(&mut hasher);
        hasher.finish()
    }

    /// Whether the terminal collects lines, or a line editor shows a prompt such as `Name: ` or `> `.
    pub fn is_at_a_prompt(&self) -> bool {
        let Some(cursor) = self.reply.cursor else {
            return false;
        };
        let line = self
            .reply
            .screen
            .lines()
            .nth(cursor.row.saturating_sub(1))
            .unwrap_or_default()
            .trim_end();
        let is_after_a_space = cursor.column > line.chars().count() + 1;
        self.reply.reads_lines
            || (is_after_a_space && line.ends_with(['>', ':', '?', '$', '#', ']', ')', '»', '❯']))
    }

    /// It stops where the program ends or hangs.
    pub fn give_all(&mut self, inputs: &[Input]) -> Result<()> {
        for input in inputs {
            if self.is_running() {
                self.give(input)?;
            }
        }
        Ok(())
    }

    fn give(&mut self, input: &Input) -> Result<()> {
        let before = self.state();
        self.given.push(input.clone());
        self.printed.clear();
        self.perform(request_for(input))?;
        self.perform(idle(TIME_TO_LISTEN))?;
        if self.state() != before || !self.is_running() {
            self.effective.push(input.clone());
        }
        Ok(())
    }

    fn perform(&mut self, request: Request) -> Result<()> {
        if self.reply.ended.is_some() && !self.is_running() {
            return Ok(());
        }
        let reply: Reply<_> = self
            .app
            .session
            .drivers
            .perform(Command::Term(request), &self.context);
        if let Some(body) = reply.body().and_then(|body| body.terminal()) {
            self.reply = body.clone();
            self.printed.clone_from(&body.stdout);
        }
        match reply.failure() {
            Some(failure) if failure.code == Code::Timeout => self.hangs = true,
            Some(failure) if failure.code == Code::NoTerminal => {
                return self.perform_after_the_end();
            }
            Some(failure) if failure.kind() == FailureKind::NotPossible => {
                return Err(failure.clone());
            }
            _ => {}
        }
        Ok(())
    }

    /// It ended between two inputs, so the last was never given.
    fn perform_after_the_end(&mut self) -> Result<()> {
        self.given.pop();
        let reply = self
            .app
            .session
            .drivers
            .terminal
            .execute(idle(TIME_TO_LISTEN), &self.context);
        self.reply = reply.body().cloned().unwrap_or_default();
        self.reply.ended.get_or_insert(Ended::Stopped);
        self.printed.clone_from(&self.reply.stdout);
        Ok(())
    }

    /// The fence refuses with the error of a missing permission.
    fn is_held_up_by_the_fence(&self) -> bool {
        static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
            let errors = "permission denied|permissiondenied|EACCES|EPERM|not permitted|getaddrinfo|name resolution|EAI_AGAIN|fetch failed|cross-device";
            Regex::new(&format!("(?i){errors}")).expect("the pattern is valid")
        });
        REFUSAL.is_match(&self.printed)
    }

    /// What is wrong with how the session stands.
    pub fn finding(&self) -> Option<KeyedFinding> {
        let last = self
            .given
            .last()
            .map_or("it starts".to_owned(), Input::to_string);
        let defect = |rule, message: String| KeyedFinding::new(rule, Severity::Defect, 0, &message);
        let crash = checks::in_terminal(&self.reply, 0, false)
            .into_iter()
            .next();
        let mut found = match crash {
            Some(crash) if crash.finding.is_defect() => crash,
            _ if self.hangs => defect(
                HANG,
                format!("after {last}, the program neither waits for input nor ends"),
            ),
            _ if !self.reply.unrestored.is_empty() => defect(
                TERMINAL_STATE,
                format!(
                    "after {last}, the program ends and leaves {}",
                    self.reply.unrestored.join(" and ")
                ),
            ),
            crash => crash?,
        };
        if self.is_held_up_by_the_fence() {
            found.excuse("the fence may be the cause");
        }
        Some(found)
    }
}

impl Drop for LiveSession<'_, '_> {
    fn drop(&mut self) {
        self.app.session.drivers.terminal.stop();
        discard(&self.context);
    }
}
