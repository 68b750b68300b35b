//! Each journey's steps, failures first, with the same step on each viewport in one row.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use crew_evidence::record::{AttemptRecord, Capture, Run, Verdict};

use super::baseline;
use super::room::{Anchors, Fitted, Room};
use super::step_view::StepView;
use crate::attempt::Attempt;
use crate::faults;
use crate::filmstrip::{self, Row};
use crate::image_store::Need;
use crate::runs::Standing;

/// Of those that did not pass. More would make the file slow to open.
const MOST_UNFOLDED: usize = 10;

pub struct JourneyView<'a> {
    /// An attempt that was made step by step has none.
    pub runs: Vec<&'a Run>,
    pub is_unfolded: bool,
    pub rows: Fitted,
}

#[derive(Template)]
#[template(path = "row.html")]
struct RowView<'a> {
    prefix: String,
    steps: Vec<StepView<'a>>,
}

/// Rows get their room in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Failed,
    /// It shows a change, or the page just before a failure.
    Telling,
    /// The list of runs, a note or a point links to it.
    Cited,
    Ordinary,
}

pub fn of<'a>(
    attempt: &'a Attempt,
    elsewhere: Option<&'a AttemptRecord>,
    anchors: &mut Anchors,
    room: &mut Room<'a>,
) -> Vec<JourneyView<'a>> {
    let groups = runs_by_journey(attempt);
    let changes = attempt.changes().iter().map(|change| change.step);
    let cited: BTreeSet<u32> = changes
        .chain(attempt.findings.iter().map(|finding| finding.step))
        .collect();
    let rows: Vec<Vec<Row>> = groups
        .iter()
        .map(|runs| rows_of(attempt, runs, &cited))
        .collect();
    let worths = worth_by_step(attempt);
    let mut by_worth = Vec::new();
    for (journey, rows) in rows.iter().enumerate() {
        for (place, row) in rows.iter().enumerate() {
            let worth = row
                .iter()
                .filter_map(|capture| worths.get(&capture.step))
                .min();
            by_worth.push((worth.copied().unwrap_or(Worth::Ordinary), journey, place));
        }
    }
    by_worth.sort_unstable();

    let mut html = BTreeMap::new();
    for (worth, journey, place) in by_worth {
        let row = &rows[journey][place];
        let need = if worth <= Worth::Telling {
            Need::Detail
        } else {
            Need::Glance
        };
        let mut view_of = |capture: &&'a Capture| {
            let before = baseline::same_step(attempt, elsewhere, capture);
            StepView::of(attempt, capture, before, need, &mut room.images)
        };
        let view = || RowView {
            prefix: anchors.prefix.clone(),
            steps: row.iter().map(&mut view_of).collect(),
        };
        if let Some(row_html) = room.steps.fit(view) {
            html.insert((journey, place), row_html);
            anchors.steps.extend(row.iter().map(|capture| capture.step));
        }
    }

    let is_set_up = |runs: &[&Run]| runs.iter().any(|run| run.is_set_up());
    let is_alone = groups.iter().filter(|runs| !is_set_up(runs)).count() == 1;
    let mut views = Vec::new();
    for (journey, runs) in groups.into_iter().enumerate() {
        let has_failed = rank(&runs) < Standing::Flaky;
        views.push(JourneyView {
            is_unfolded: journey < MOST_UNFOLDED && (has_failed || (is_alone && !is_set_up(&runs))),
            rows: (0..rows[journey].len())
                .map(|place| html.remove(&(journey, place)))
                .collect(),
            runs,
        });
    }
    views
}

/// The runs of one journey on its viewports belong together. With no runs there is one group, which is empty.
fn runs_by_journey(attempt: &Attempt) -> Vec<Vec<&Run>> {
    let screens = attempt.screens();
    // The map shows the frames of these.
    let is_on_the_map = |run: &Run| {
        run.viewport.is_some()
            && screens
                .iter()
                .any(|screen| run.steps.contains(&screen.step))
    };
    let runs: Vec<&Run> = attempt
        .subject_runs()
        .filter(|run| !run.steps.is_empty() && !is_on_the_map(run))
        .collect();
    let is_one_journey = |a: &&Run, b: &&Run| {
        a.journey == b.journey && a.viewport != b.viewport && !a.retried && !b.retried
    };
    let mut groups: Vec<Vec<&Run>> = runs.chunk_by(is_one_journey).map(<[_]>::to_vec).collect();
    if attempt.runs().is_empty() && !attempt.record.captures.is_empty() {
        groups.push(Vec::new());
    }
    groups.sort_by_key(|runs| rank(runs));
    groups
}

fn rank(runs: &[&Run]) -> Standing {
    let of_one = |run: &&Run| match run.verdict {
        _ if run.retried => Standing::Flaky,
        Verdict::Fail => Standing::Failed,
        Verdict::NotPossible => Standing::NotPossible,
        Verdict::Pass => Standing::Passed,
    };
    runs.iter().map(of_one).min().unwrap_or(Standing::Passed)
}

/// Its own steps, and then those on the baseline that are `cited` by a change or a finding.
fn rows_of<'a>(attempt: &'a Attempt, runs: &[&Run], cited: &BTreeSet<u32>) -> Vec<Row<'a>> {
    if runs.is_empty() {
        return filmstrip::rows(attempt.record.captures.iter());
    }
    let mut rows = filmstrip::rows(runs.iter().flat_map(|run| attempt.steps_of(Some(run))));

    for run in runs {
        let steps = baseline::run_after(attempt, run)
            .into_iter()
            .flat_map(|old| attempt.steps_of(Some(old)));
        rows.extend(
            steps
                .filter(|capture| cited.contains(&capture.step))
                .map(|capture| vec![capture]),
        );
    }
    rows
}

/// Steps that are not here are ordinary.
fn worth_by_step(attempt: &Attempt) -> BTreeMap<u32, Worth> {
    let points = attempt.points().iter();
    let cited = points
        .flat_map(|point| point.steps.iter().copied())
        .chain(attempt.findings.iter().map(|finding| finding.step))
        .chain(
            attempt
                .subject_runs()
                .filter_map(|run| run.steps.first().copied()),
        );
    let mut worths: BTreeMap<u32, Worth> = cited.map(|step| (step, Worth::Cited)).collect();
    worths.extend(
        attempt
            .changes()
            .iter()
            .map(|change| (change.step, Worth::Telling)),
    );
    for capture in attempt.record.captures.iter().rev() {
        let step = capture.step;
        if !faults::of(attempt, capture).is_empty() {
            worths.insert(step, Worth::Failed);
            if step > 1 && attempt.run_of(step - 1) == attempt.run_of(step) {
                worths.insert(step - 1, Worth::Telling);
            }
        }
    }
    worths
}
