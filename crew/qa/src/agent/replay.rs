//! Earlier steps that code takes again on the candidate, for Hazel to look at and cite.
//! They have a record of their own, so they cost her nothing and do not shift her numbers.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use crew_evidence::record::{AttemptRecord, Capture, FileKind, Tool};
use crew_evidence::text::clipped;
use crew_evidence::{Code, Context, Finding, Result, words};
use crew_session::{COMMAND_UNDER_TEST, Command};
use regex::Regex;
use see_act::Request;

use super::product::ProductUnderTest;
use super::script::{Script, commands_of};
use crate::checks::{BLANK, CRASH, DEAD_CONTROL, EXCEPTION, FAILED_REQUEST, HANG};
use crate::recorded_journey::without_expectations;
use crate::run_result::Ending;
use crate::verdict;

const BREAK_AN_ACTION: [&str; 6] = [EXCEPTION, FAILED_REQUEST, DEAD_CONTROL, BLANK, HANG, CRASH];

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
    /// What it did, as a journey, if that could tell the fix from the bug.
    pub journey: Option<String>,
    /// The defects of its last action, if that ends just as it did at first.
    pub unchanged_defects: Vec<Finding>,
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

        let defects = verdict::defects_of(&result, &product.session.criteria);
        let mut description: String = captures
            .iter()
            .map(|capture| describe(capture, &record, &defects))
            .collect();
        if let Ending::NotPossible(failure) = &result.ending {
            description += &format!("It stopped there: {failure}\n");
        }
        let mut unchanged_defects = Vec::new();
        if let (Some(now), Some(then)) = (
            last_action(captures.iter().copied()),
            last_action(earlier.captures.iter()),
        ) {
            let looks_the_same = picture_of(now).is_some() && picture_of(now) == picture_of(then);
            if looks_the_same {
                description += &format!("r{} looks exactly as it did then.\n", now.step);
            }
            let is_unchanged = |defect: &&Finding| match now.tool {
                _ if defect.step < now.step => false,
                Tool::TermAct => defect.rule == CRASH,
                // Any page may have an old fault of layout, or an old one as it loads.
                _ => {
                    looks_the_same
                        && gives_any_input(now)
                        && BREAK_AN_ACTION.contains(&defect.rule.as_str())
                }
            };
            unchanged_defects = defects.iter().filter(is_unchanged).cloned().collect();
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
            unchanged_defects,
        })
    }
}

fn gives_any_input(capture: &Capture) -> bool {
    commands_of(capture).iter().any(gives_input)
}

/// Or else the last page that was opened.
fn last_action<'a>(
    mut captures: impl DoubleEndedIterator<Item = &'a Capture> + Clone,
) -> Option<&'a Capture> {
    let action = captures.clone().rfind(|capture| gives_any_input(capture));
    action.or_else(|| captures.rfind(|capture| commands_of(capture).iter().any(opens)))
}

/// The hash of its frame.
fn picture_of(capture: &Capture) -> Option<&str> {
    capture
        .file(FileKind::Frame)
        .map(|file| file.sha256.as_str())
}

fn describe(capture: &Capture, record: &AttemptRecord, defects: &[Finding]) -> String {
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
    for defect in defects.iter().filter(|defect| defect.step == capture.step) {
        text += &format!("    {}: {}\n", defect.rule, clipped(&defect.message, 400));
    }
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
    let last = last_action(captures.iter().copied())?.step;
    let mut lines = Vec::new();
    let mut has_a_new_expectation = false;
    for capture in captures {
        for line in capture.replay.iter().filter(|line| !line.starts_with('#')) {
            let mut words = shell_words::split(line).ok()?;
            if capture.failure.is_some() {
                words = without_expectations(words);
            }
            if capture.step == last && capture.replay.len() == 1 {
                let new_words = shown_by(capture)
                    .into_iter()
                    .find(|shown| !before.contains(shown));
                has_a_new_expectation |= new_words.is_some();
                let end = words
                    .iter()
                    .position(|word| word == "--")
                    .unwrap_or(words.len());
                words.splice(
                    end..end,
                    new_words
                        .into_iter()
                        .flat_map(|shown| ["--expect".to_owned(), shown]),
                );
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
    let has_thrown = |capture: &Capture| {
        let mut console = capture.outcome["console"].as_array().into_iter().flatten();
        console.any(|entry| entry["level"] == "exception")
    };
    let throws_no_more =
        earlier.captures.iter().any(has_thrown) && !captures.iter().copied().any(has_thrown);
    (has_a_new_expectation || is_met_now || throws_no_more).then(|| lines.concat())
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
        .filter(|change| change.starts_with(['+', '~']) && !change.contains("url:"))
        .filter_map(|change| {
            let (_, text) = change.split_once(": ").or(change.split_once('"'))?;
            text.trim_matches('"').split('"').next()
        });
    let printed = ["stdout", "stderr"]
        .into_iter()
        .filter_map(|stream| outcome[stream].as_str())
        .flat_map(str::lines);
    // A long number, or one with a colon, is more likely an id or a time than a count.
    static PASSING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\d{3}|\d[:.]\d|\d\s*m?s\b|[/{*]|^-").expect("the pattern is valid")
    });
    let is_lasting = |text: &&str| (2..=80).contains(&text.len()) && !PASSING.is_match(text);
    added
        .chain(printed)
        .map(str::trim)
        .filter(is_lasting)
        .map(str::to_owned)
        .collect()
}
