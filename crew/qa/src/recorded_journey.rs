//! `crew journey`: an attempt as a journey that replays on any port.

use crew_evidence::record::{AttemptRecord, Capture, Tool};
use crew_evidence::secrets::{MASK, without_credentials};
use crew_evidence::{Code, Context, Result, words};
use crew_session::{Command, variable_placeholder};
use see_act::request::Open;
use serde::Deserialize;
use url::Url;

/// The attempt's steps that took place, with refs as words and secrets as variables.
pub fn recorded_journey(context: &Context) -> Result<String> {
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
    Ok(writer.lines.join("\n") + "\n")
}

/// Those arguments of a recorded request that a journey needs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RecordedArguments {
    address: Option<String>,
    env: Vec<String>,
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
}

impl JourneyWriter<'_> {
    fn add_capture(&mut self, capture: &Capture) {
        if capture.replay.is_empty() || (capture.action == "wait" && capture.failure.is_some()) {
            return;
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
        for line in &capture.replay {
            let mut words = shell_words::split(line).unwrap_or_default();
            if capture.tool == Tool::SeeAct && capture.failure.is_some() {
                words = without_expectations(words);
            }
            self.add_step(capture, words);
        }
        self.has_routes |= capture.tool == Tool::SeeAct && capture.action == "route";
    }

    fn add_step(&mut self, capture: &Capture, words: Vec<String>) {
        let Some(first) = self.first_open.filter(|_| is_open(capture)) else {
            return self.add_line(words);
        };
        let open = parse_open(&words);
        let path = self.as_path(&capture.subject);
        if first.step == capture.step {
            // The target is open when a journey starts, so routes from before it apply
            // only after a reload.
            if self.has_routes {
                self.lines.push("see-act reload".to_owned());
            }
            self.lines.push(format!("# It began at {path}"));
            for text in open.map(|open| open.then.expect).unwrap_or_default() {
                self.add_line(vec!["see-act".to_owned(), "wait".to_owned(), text]);
            }
        } else if let Some(mut open) = open
            && RecordedArguments::of(capture).address == RecordedArguments::of(first).address
        {
            // The same folder, opened again.
            open.address = path;
            let arguments = words::of(&see_act::Request::Open(open));
            self.add_line([vec!["see-act".to_owned()], arguments].concat());
        } else {
            self.add_line(words);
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
fn without_expectations(words: Vec<String>) -> Vec<String> {
    let mut kept = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if word == "--" {
            // What follows is text, however it begins.
            kept.push(word);
            kept.extend(words.by_ref());
        } else if !word.starts_with("--expect") {
            kept.push(word);
        } else if !word.contains('=') {
            words.next();
        }
    }
    kept
}
