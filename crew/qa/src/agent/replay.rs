//! Earlier steps that code takes again on the candidate, for Hazel to look at and cite.
//! They have a record of their own, so they cost her nothing and do not shift her numbers.

mod journey;

use std::collections::BTreeSet;
use std::path::Path;

use crew_evidence::record::{AttemptRecord, Capture, FileKind, Tool};
use crew_evidence::text::clipped;
use crew_evidence::{Context, Finding, Result};

use self::journey::journey_of;
use super::actions::{Action, actions_of, gives_any_input, last_action};
use super::product::ProductUnderTest;
use super::script::Script;
use crate::checks::{BLANK, CRASH, DEAD_CONTROL, EXCEPTION, FAILED_REQUEST, HANG};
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
