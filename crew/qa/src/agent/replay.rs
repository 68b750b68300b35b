//! Earlier steps that code takes again on the candidate, for Hazel to look at and cite.
//! They have a record of their own, so they cost her nothing and do not shift her numbers.

use std::collections::BTreeSet;
use std::path::Path;

use crew_evidence::record::{AttemptRecord, Capture, FileKind};
use crew_evidence::text::clipped;
use crew_evidence::{Code, Context, Result, words};
use crew_session::{COMMAND_UNDER_TEST, Command};
use see_act::Request;

use super::product::ProductUnderTest;
use super::script::{Script, commands_of};
use crate::recorded_journey::without_expectations;
use crate::run_result::Ending;

/// All the replays of one QA attempt.
pub struct Replays {
    /// It names their attempt.
    context: Context,
    step_count: u32,
}

pub struct Replay {
    /// A line or two for each step, for her prompt.
    pub description: String,
    /// What was done at first.
    pub(super) actions: Vec<Action>,
    /// The numbers of its steps.
    pub(super) steps: BTreeSet<u32>,
    /// Those of the actions that could not be done again, by their place.
    pub(super) refused: BTreeSet<usize>,
    /// What it did, as a journey, if something can be expected of it that the first attempt lacked.
    pub journey: Option<String>,
}

/// What a step did, without what it expected. Equal for the same thing done twice.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub viewport: Option<String>,
    pub words: Vec<String>,
}

impl Replays {
    pub fn new(context: Context) -> Self {
        Self {
            context,
            step_count: 0,
        }
    }

    /// `inputs` holds the files that were made for the earlier steps.
    pub fn replay(
        &mut self,
        earlier: &AttemptRecord,
        inputs: &Path,
        product: &mut ProductUnderTest,
    ) -> Result<Replay> {
        let script = Script::of_record("replay", earlier, Some(inputs));
        let result = product.play(&script, &self.context, self.step_count, false);
        let record = AttemptRecord::read(self.context.location())?;
        let captures: Vec<&Capture> = record
            .captures
            .iter()
            .filter(|capture| capture.step > self.step_count)
            .collect();
        self.step_count = record.captures.last().map_or(0, |capture| capture.step);

        let mut description: String = captures
            .iter()
            .map(|capture| describe(capture, &record))
            .collect();
        if let Ending::NotPossible(failure) = &result.ending {
            description += &format!("It stopped there: {failure}\n");
        }
        let actions = actions_of(earlier.captures.iter());
        let mut done = actions_of(captures.iter().copied()).into_iter().peekable();
        let mut refused = BTreeSet::new();
        for (place, action) in actions.iter().enumerate() {
            if done.next_if_eq(action).is_none() {
                refused.insert(place);
            }
        }
        Ok(Replay {
            description,
            journey: journey_of(&captures, earlier, product).filter(|_| refused.is_empty()),
            steps: captures.iter().map(|capture| capture.step).collect(),
            actions,
            refused,
        })
    }
}

fn describe(capture: &Capture, record: &AttemptRecord) -> String {
    let seen = match &capture.failure {
        Some(failure) => format!("It failed: {failure}"),
        None => record
            .observations
            .get(&capture.step)
            .cloned()
            .unwrap_or_default(),
    };
    let mut text = format!(
        "r{}. {}\n    {}\n",
        capture.step,
        capture.line,
        clipped(&seen, 400)
    );
    if let Some(file) = capture
        .file(FileKind::Frame)
        .or(capture.file(FileKind::Transcript))
    {
        text += &format!("    {}\n", record.folder.join(&file.path).display());
    }
    text
}

/// What a person did in these steps. Opening a page counts only if nothing else was done.
pub fn actions_of<'a>(captures: impl Iterator<Item = &'a Capture> + Clone) -> Vec<Action> {
    let of_kind = |is_wanted: fn(&Command) -> bool| -> Vec<Action> {
        let of_capture = |capture: &Capture| {
            let commands = commands_of(capture).into_iter().filter(is_wanted);
            commands
                .map(|command| Action::of(&command, capture))
                .collect::<Vec<_>>()
        };
        captures.clone().flat_map(of_capture).collect()
    };
    let actions = of_kind(gives_input);
    if actions.is_empty() {
        of_kind(opens)
    } else {
        actions
    }
}

/// Every action and opening, to look for another attempt's among.
pub fn all_actions_of(captures: &[Capture]) -> Vec<Action> {
    let of_capture = |capture| {
        commands_of(capture)
            .into_iter()
            .map(move |command| Action::of(&command, capture))
    };
    captures.iter().flat_map(of_capture).collect()
}

fn opens(command: &Command) -> bool {
    matches!(command, Command::See(Request::Open(_)))
}

fn gives_input(command: &Command) -> bool {
    use term_act::Request as Term;
    match command {
        Command::See(request) => !matches!(
            request,
            Request::Open(_)
                | Request::Viewport(_)
                | Request::Shot(_)
                | Request::Wait(_)
                | Request::Inspect(_)
                | Request::Read(_)
                | Request::Scroll(_)
        ),
        Command::Term(request) => !matches!(request, Term::Wait(_) | Term::Stop),
        _ => false,
    }
}

impl Action {
    fn of(command: &Command, capture: &Capture) -> Self {
        let words = match command {
            Command::See(Request::Open(_)) => {
                let url = url::Url::parse(&capture.subject).ok();
                let path = url
                    .as_ref()
                    .map_or("/", |url| &url[url::Position::BeforePath..]);
                ["see-act", "open", path].map(str::to_owned).into()
            }
            Command::See(request) => [vec!["see-act".to_owned()], words::of(request)].concat(),
            Command::Term(request) => [vec!["term-act".to_owned()], words::of(request)].concat(),
            _ => Vec::new(),
        };
        Self {
            viewport: capture.outcome["viewport"].as_str().map(str::to_owned),
            words: without_expectations(words),
        }
    }

    pub fn line(&self) -> String {
        let line = words::line(self.words.iter().map(String::as_str));
        match &self.viewport {
            Some(viewport) => format!("`{line}` on {viewport}"),
            None => format!("`{line}`"),
        }
    }
}

/// The replay's lines, which expect what is new in its last action.
fn journey_of(
    captures: &[&Capture],
    earlier: &AttemptRecord,
    product: &ProductUnderTest,
) -> Option<String> {
    let before: String = earlier
        .captures
        .iter()
        .map(|capture| capture.summary.as_str())
        .collect();
    let last = captures
        .iter()
        .rposition(|capture| commands_of(capture).iter().any(gives_input))
        .unwrap_or(0);
    let mut lines = Vec::new();
    let mut has_a_new_expectation = false;
    for (place, capture) in captures.iter().enumerate() {
        for line in capture.replay.iter().filter(|line| !line.starts_with('#')) {
            let mut words = shell_words::split(line).ok()?;
            if capture.failure.is_some() {
                words = without_expectations(words);
            }
            if place == last && capture.replay.len() == 1 {
                let new_words = shown_by(capture)
                    .into_iter()
                    .find(|shown| !before.contains(shown));
                has_a_new_expectation |= new_words.is_some();
                words.splice(2..2, new_words.map(|shown| format!("--expect={shown}")));
            }
            lines.push(portable_line(&words, product) + "\n");
        }
    }
    let missed_at_first = |capture: &Capture| {
        capture
            .failure
            .as_ref()
            .is_some_and(|failure| failure.code == Code::ExpectationMissed)
    };
    let is_met_now = earlier.captures.iter().any(missed_at_first)
        && captures.iter().all(|capture| capture.failure.is_none());
    (has_a_new_expectation || is_met_now).then(|| lines.concat())
}

/// A line that suits any build: it opens a path, and runs `{cmd}`.
fn portable_line(words: &[String], product: &ProductUnderTest) -> String {
    let line = words::line(words.iter().map(String::as_str));
    if let Some(origin) = product.session.origin() {
        return line.replace(&format!("{origin}/"), "/");
    }
    let Some(fence) = &product.terminals.product else {
        return line;
    };
    let program = format!(
        " -- {} ",
        words::line(fence.command.iter().map(String::as_str))
    );
    let line = (line + " ").replacen(&program, &format!(" -- {COMMAND_UNDER_TEST} "), 1);
    line.trim_end().to_owned()
}

/// Texts that a step brought up, and that will read the same tomorrow.
fn shown_by(capture: &Capture) -> Vec<String> {
    let outcome = &capture.outcome;
    let changes = outcome["changes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|change| change.as_str());
    let added = changes
        .filter(|change| change.starts_with('+'))
        .filter_map(|change| {
            let (_, text) = change.split_once(": ").or(change.split_once('"'))?;
            text.trim_matches('"').split('"').next()
        });
    let printed = ["stdout", "stderr"]
        .into_iter()
        .filter_map(|stream| outcome[stream].as_str())
        .flat_map(str::lines);
    let is_lasting = |text: &&str| {
        (2..=80).contains(&text.len())
            && !text.contains(|c: char| c.is_ascii_digit() || "/{*".contains(c))
    };
    added
        .chain(printed)
        .map(str::trim)
        .filter(is_lasting)
        .map(str::to_owned)
        .collect()
}
