//! `crew journey`: an attempt as a journey that replays on any port.

use crew_evidence::record::{AttemptRecord, Capture, Tool};
use crew_evidence::secrets::{MASK, without_credentials};
use crew_evidence::{Code, Context, Result, words};
use crew_session::{Command, variable_placeholder};
use see_act::Viewport;
use see_act::request::{Open, OpenOptions};
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Serialize)]
pub struct RecordedJourney {
    pub journey: String,
    /// What is left out, and what checks nothing.
    pub warnings: Vec<String>,
}

/// The attempt's steps that took place, with refs as words and secrets as variables.
pub fn recorded_journey(context: &Context) -> Result<RecordedJourney> {
    let record = AttemptRecord::read(context.location())?;
    let first_open = record.captures.iter().find(|capture| is_open(capture));
    let first_url = first_open.and_then(|open| Url::parse(&open.subject).ok());
    let mut writer = JourneyWriter {
        first_open,
        origin: first_url.map(|url| url.origin().ascii_serialization()),
        ..JourneyWriter::default()
    };
    for capture in &record.captures {
        writer.add_capture(capture);
    }
    if writer.lines.is_empty() {
        return Err(Code::Missing.because(
            format!("attempt {} has no step to replay", record.attempt),
            "Take some steps first, or name another --attempt.",
        ));
    }
    if writer.lines.iter().all(|line| line.starts_with('#')) {
        // A journey needs a command, and opening the first page is all that happened.
        writer.lines.push("see-act shot".to_owned());
    }
    let judgement = record.judgement();
    if judgement.is_some_and(|judgement| judgement.runs.len() > 1) {
        let warning = "this attempt is a suite: its runs are joined into one, with the ports and the values that each had";
        writer.warnings.push(warning.to_owned());
    }
    if let Some(step) = writer.unchecked_since {
        writer.warnings.push(format!(
            "from step {step} on it checks nothing, so it passes whatever those steps show; add an expectation"
        ));
    }
    Ok(RecordedJourney {
        journey: writer.lines.join("\n") + "\n",
        warnings: writer.warnings,
    })
}

/// Those arguments of a recorded request that a journey needs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RecordedArguments {
    address: Option<String>,
    env: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RecordedOutcome {
    already_held: Vec<String>,
}

impl RecordedArguments {
    fn of(capture: &Capture) -> Self {
        Self::deserialize(&capture.request).unwrap_or_default()
    }
}

#[derive(Default)]
struct JourneyWriter<'a> {
    first_open: Option<&'a Capture>,
    origin: Option<String>,
    lines: Vec<String>,
    has_routes: bool,
    /// How many masked secrets have become variables.
    variables: usize,
    warnings: Vec<String>,
    /// The first of the steps at the end that expect nothing.
    unchecked_since: Option<u32>,
}

impl JourneyWriter<'_> {
    fn add_capture(&mut self, capture: &Capture) {
        let has_failed = capture.failure.is_some();
        if capture.replay.is_empty()
            || (["wait", "read"].contains(&capture.action.as_str()) && has_failed)
        {
            return self.leave_out(capture);
        }
        for variable in RecordedArguments::of(capture).env {
            if let Some((name, value)) = variable.split_once('=')
                && value.contains(MASK)
            {
                let name = name.escape_debug();
                self.lines.push(format!(
                    "# The next program takes {name} from the environment."
                ));
            }
        }
        let already_held = RecordedOutcome::deserialize(&capture.outcome)
            .unwrap_or_default()
            .already_held;
        for text in &already_held {
            self.warn(
                capture,
                &format!("expects {text:?}, which held before it, and so checks nothing"),
            );
        }
        for line in &capture.replay {
            if let Some(remark) = line.strip_prefix("# ") {
                self.warnings
                    .push(format!("step {}: {remark}", capture.step));
                continue;
            }
            let mut words = shell_words::split(line).unwrap_or_default();
            if capture.tool == Tool::SeeAct && has_failed {
                self.warn(
                    capture,
                    "is kept without its expectations, as it missed one",
                );
                words = without_expectations(words);
            }
            if checks_something(&words, &already_held) {
                self.unchecked_since = None;
            } else if !words.ends_with(&["stop".to_owned()]) {
                self.unchecked_since.get_or_insert(capture.step);
            }
            self.add_step(capture, words);
        }
        self.has_routes |= capture.tool == Tool::SeeAct && capture.action == "route";
    }

    fn leave_out(&mut self, capture: &Capture) {
        match &capture.failure {
            Some(failure) if capture.action == "fill" => self.warn(
                capture,
                &format!(
                    "is left out, with any field that it had set by then, as it failed: {failure}"
                ),
            ),
            Some(failure) => self.warn(capture, &format!("is left out, as it failed: {failure}")),
            // The line of a probe stands for all of its steps.
            None if capture.action == "run" => {}
            None => self.warn(
                capture,
                "is left out, as it only read, or worked with this attempt's own files",
            ),
        }
    }

    fn warn(&mut self, capture: &Capture, what: &str) {
        self.warnings
            .push(format!("step {} ({}) {what}", capture.step, capture.line));
    }

    /// The target is open when a journey starts, so this line is needed only for what else it did.
    fn add_first_open(&mut self, capture: &Capture, mut open: Box<Open>) {
        if open.connect.take().is_some() || std::mem::take(&mut open.options.headed) {
            self.warn(
                capture,
                "is kept without --connect or --headed, as `crew qa` chooses the browser",
            );
        }
        let asked_url = Url::parse(&open.address).ok().filter(|url| url.has_host());
        let asked_path = asked_url
            .as_ref()
            .map(|url| &url[url::Position::BeforePath..]);
        let path = self.as_path(&capture.subject);
        open.viewport
            .take_if(|viewport| *viewport == Viewport::Desktop);
        let does_more = open.options != OpenOptions::default()
            || open.viewport.is_some()
            || asked_path.is_some_and(|path| path != "/")
            || !open.then.is_only_text();
        if does_more {
            open.address = asked_path.unwrap_or(&path).to_owned();
            return self.add_open(open);
        }
        // Routes from before it apply only after a reload.
        if self.has_routes {
            self.lines.push("see-act reload".to_owned());
        }
        self.lines.push(format!("# It began at {path}"));
        for text in open.then.expect {
            self.add_line(vec!["see-act".to_owned(), "wait".to_owned(), text]);
        }
    }

    fn add_open(&mut self, open: Box<Open>) {
        let arguments = words::of(&see_act::Request::Open(open));
        self.add_line([vec!["see-act".to_owned()], arguments].concat());
    }

    fn add_step(&mut self, capture: &Capture, words: Vec<String>) {
        let Some(first) = self.first_open.filter(|_| is_open(capture)) else {
            return self.add_line(words);
        };
        let is_the_same_folder =
            RecordedArguments::of(capture).address == RecordedArguments::of(first).address;
        match parse_open(&words) {
            Some(open) if first.step == capture.step => self.add_first_open(capture, open),
            Some(mut open) if is_the_same_folder => {
                open.address = self.as_path(&capture.subject);
                self.add_open(open);
            }
            _ => self.add_line(words),
        }
    }

    fn add_line(&mut self, words: Vec<String>) {
        let mut portable = Vec::new();
        for word in words {
            let word = self.as_path(&word);
            portable.push(self.with_variables(word));
        }
        self.lines
            .push(words::line(portable.iter().map(String::as_str)));
    }

    /// The record does not hold a secret, and a replay of its stars would fail.
    /// So the user gives it in a variable.
    fn with_variables(&mut self, mut word: String) -> String {
        while word.contains(MASK) {
            self.variables += 1;
            let name = format!("SECRET_{}", self.variables);
            word = word.replacen(MASK, &variable_placeholder(&name), 1);
            self.lines.push(format!(
                "# Set {name} to the secret that the next step held."
            ));
        }
        word
    }

    /// A URL on the app's origin becomes a path. Any other word stays as it is.
    fn as_path(&self, word: &str) -> String {
        let address = without_credentials(&word.replacen(&format!(":{MASK}@"), ":-@", 1));
        match self
            .origin
            .as_deref()
            .and_then(|origin| address.strip_prefix(origin))
        {
            Some("") => "/".to_owned(),
            Some(path) if path.starts_with('/') => path.to_owned(),
            _ => word.to_owned(),
        }
    }
}

/// Whether a line could fail by what it leads to.
fn checks_something(words: &[String], already_held: &[String]) -> bool {
    let flags = words.iter().take_while(|word| *word != "--");
    let expectations = flags.filter(|word| word.starts_with("--expect")).count();
    let is_a_check = words
        .get(1)
        .is_some_and(|verb| ["wait", "read", "inspect", "probe"].contains(&verb.as_str()));
    is_a_check || expectations > already_held.len()
}

fn is_open(capture: &Capture) -> bool {
    capture.tool == Tool::SeeAct && capture.action == "open" && !capture.replay.is_empty()
}

fn parse_open(words: &[String]) -> Option<Box<Open>> {
    match Command::parse_any(words.to_vec()) {
        Ok(Command::See(see_act::Request::Open(open))) => Some(open),
        _ => None,
    }
}

/// An action whose expectation was missed is replayed for what it did.
pub fn without_expectations(words: Vec<String>) -> Vec<String> {
    let mut kept = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if word == "--" {
            // What follows is text, however it begins.
            kept.push(word);
            kept.extend(words.by_ref());
        } else if !word.starts_with("--expect") && !word.starts_with("--timeout") {
            kept.push(word);
        } else if !word.contains('=') {
            words.next();
        }
    }
    kept
}
