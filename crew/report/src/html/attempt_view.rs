//! One attempt, arranged for `attempt.html`.

use std::path::Path;

use askama::Template;
use crew_evidence::record::{AttemptRecord, Capture, FileKind, Mark, Run, Verdict};
use crew_evidence::{Finding, Surface};

use super::baseline;
use super::screen_map::{self, ScreenView};
use super::step_view::{StepView, TextOrError, is_a_sheet, text_of};
use crate::attempt::Attempt;
use crate::filmstrip;
use crate::image_store::{ImageOrError, ImageStore};

#[derive(Template)]
#[template(path = "attempt.html")]
pub struct AttemptView<'a> {
    pub attempt: &'a Attempt,
    /// Keeps the ids of its steps apart from another attempt's.
    prefix: String,
    findings: Vec<FindingGroup<'a>>,
    journeys: Vec<JourneyView<'a>>,
    screens: Vec<Vec<ScreenView<'a>>>,
    /// With the names of their files.
    logs: Vec<(&'a str, TextOrError)>,
}

/// The findings of one step and severity, with the step's sheet of crops.
type FindingGroup<'a> = (&'a [Finding], Option<ImageOrError>);

struct JourneyView<'a> {
    /// Those that count. An attempt that was made step by step has none.
    runs: Vec<&'a Run>,
    rows: Vec<Vec<StepView<'a>>>,
}

impl<'a> AttemptView<'a> {
    /// `elsewhere` is a baseline that was captured in an attempt of its own.
    pub fn of(
        attempt: &'a Attempt,
        prefix: String,
        elsewhere: Option<&'a AttemptRecord>,
        images: &mut ImageStore<'a>,
    ) -> Self {
        let record = &attempt.record;
        let findings = finding_groups(attempt, images);
        let reached = attempt
            .explored()
            .map_or(&[][..], |explored| &explored.screens);
        let screens = screen_map::of(reached, record, images);
        // The map shows the frames of these.
        let is_on_the_map = |run: &Run| {
            run.viewport.is_some()
                && reached
                    .iter()
                    .any(|screen| run.steps.contains(&screen.step))
        };
        let runs: Vec<&Run> = attempt
            .subject_runs()
            .filter(|run| !is_on_the_map(run))
            .collect();
        let mut journeys = Vec::new();
        let is_one_journey = |a: &&Run, b: &&Run| {
            a.journey == b.journey && a.viewport != b.viewport && !a.retried && !b.retried
        };
        for runs in runs.chunk_by(is_one_journey) {
            journeys.push(JourneyView::of(attempt, runs.to_vec(), elsewhere, images));
        }
        if journeys.is_empty() && !record.captures.is_empty() {
            journeys.push(JourneyView::of(attempt, Vec::new(), elsewhere, images));
        }
        let mut logs = Vec::new();
        if let Some(judgement) = attempt.judgement() {
            let files = judgement
                .files
                .iter()
                .filter(|file| file.kind == FileKind::Log);
            logs.extend(files.map(|file| (file.path.as_str(), text_of(record, file))));
        }
        Self {
            attempt,
            prefix,
            findings,
            journeys,
            screens,
            logs,
        }
    }

    /// The text of the journey that exploring wrote for a finding.
    fn journey_of(&self, finding: &Finding) -> Option<TextOrError> {
        let name = finding.journey.as_ref()?.file_name()?;
        let mut files = self.attempt.judgement()?.files.iter();
        let file = files.find(|file| Path::new(&file.path).file_name() == Some(name))?;
        let without_comments = |text: String| {
            let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with('#')).collect();
            lines.join("\n")
        };
        Some(text_of(&self.attempt.record, file).map(without_comments))
    }

    /// An error that the verdict let pass, such as a 401 before signing in, must
    /// not look like a defect.
    fn error_class(&self) -> &'static str {
        let has_passed = self
            .attempt
            .verdict()
            .is_some_and(|line| line.verdict == Verdict::Pass);
        if has_passed { "wait" } else { "fail" }
    }

    fn began(&self) -> String {
        let to_the_minute = self.attempt.record.began.get(..16).unwrap_or_default();
        format!("{} UTC", to_the_minute.replace('T', " "))
    }
}

/// A step's sheet goes with the first of its groups that points at a place.
fn finding_groups<'a>(attempt: &'a Attempt, images: &mut ImageStore<'a>) -> Vec<FindingGroup<'a>> {
    let record = &attempt.record;
    let mut pictured = Vec::new();
    let mut groups = Vec::new();
    for group in attempt
        .findings
        .chunk_by(|a, b| (a.step, a.severity) == (b.step, b.severity))
    {
        let mut sheet = None;
        if let Some(finding) = group.iter().find(|finding| finding.r#box.is_some())
            && !pictured.contains(&finding.step)
            && let Ok(capture) = record.step(finding.step)
            && let Some(file) = capture.files.iter().find(|file| is_a_sheet(file))
        {
            pictured.push(finding.step);
            sheet = Some(images.add(record, file));
        }
        groups.push((group, sheet));
    }
    groups
}

impl<'a> JourneyView<'a> {
    /// With no runs, it has every step of the attempt.
    fn of(
        attempt: &'a Attempt,
        runs: Vec<&'a Run>,
        elsewhere: Option<&'a AttemptRecord>,
        images: &mut ImageStore<'a>,
    ) -> Self {
        let record = &attempt.record;
        let steps = record.captures.iter().filter(|capture| {
            runs.is_empty()
                || runs
                    .iter()
                    .any(|run| run.steps.binary_search(&capture.step).is_ok())
        });
        let mut view_of = |capture: &'a Capture| {
            let mut view = StepView::of(record, capture, images);
            if let Some((record, old)) = baseline::same_step(attempt, elsewhere, capture) {
                view.before = Some(Box::new(StepView::of(record, old, images)));
            }
            // The `checks` judge's observations only repeat what is shown beside them.
            if attempt.judgement().is_none() {
                view.observation = attempt.observation(capture);
            }
            view
        };
        let rows = filmstrip::rows(steps)
            .into_iter()
            .map(|row| row.into_iter().map(&mut view_of).collect())
            .collect();
        Self { runs, rows }
    }
}

/// The CSS class that colours it.
pub fn verdict_class(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::NotPossible => "wait",
    }
}

fn mark_class(mark: &Mark) -> &'static str {
    match mark {
        Mark::Pass => "pass",
        Mark::Fail => "fail",
        Mark::Na => "idle",
    }
}

fn question(point: &str) -> &'static str {
    Surface::ALL
        .iter()
        .flat_map(|surface| surface.points())
        .find(|(id, _)| *id == point)
        .map_or("", |(_, asks)| asks)
}
