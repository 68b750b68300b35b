//! Findings and changes, arranged for `findings.html` and `change.html`.

use std::collections::HashSet;
use std::path::Path;

use askama::Template;
use crew_evidence::record::HashedFile;
use crew_evidence::{Change, Finding};

use super::room::{Anchors, Fitted, Room};
use super::step_view::{frame_at, is_a_sheet, text_of};
use crate::attempt::Attempt;
use crate::image_store::{ImageOrError, ImageStore, Need};

/// A finding names so many of its runs, and folds the rest.
const FEW_RUNS: usize = 6;

pub struct FindingLists {
    pub defects: Fitted,
    pub changes: Fitted,
    pub notes: Fitted,
}

/// The findings of one step and severity, with the step's sheet of crops or its frame.
#[derive(Template)]
#[template(path = "findings.html")]
struct FindingGroup<'a> {
    attempt: &'a Attempt,
    anchors: &'a Anchors,
    findings: &'a [Finding],
    picture: Option<ImageOrError>,
    has_crops: bool,
}

#[derive(Template)]
#[template(path = "change.html")]
struct ChangeView<'a> {
    anchors: &'a Anchors,
    change: &'a Change,
}

impl FindingLists {
    /// The pictures of defects get their room before any other does.
    pub fn reserve_pictures<'a>(attempt: &'a Attempt, images: &mut ImageStore<'a>) {
        for (group, file) in groups(attempt) {
            if let Some(file) = file.filter(|_| group[0].is_defect()) {
                // A fault is reported where the picture would be.
                let _ = images.add(&attempt.record, file, Need::Detail);
            }
        }
    }

    pub fn of<'a>(attempt: &'a Attempt, anchors: &Anchors, room: &mut Room<'a>) -> Self {
        let list = |are_defects: bool, room: &mut Room<'a>| {
            let mut list = Fitted::default();
            for (findings, file) in
                groups(attempt).filter(|(group, _)| group[0].is_defect() == are_defects)
            {
                let html = room.findings.fit(|| FindingGroup {
                    attempt,
                    anchors,
                    findings,
                    has_crops: file.is_some_and(is_a_sheet),
                    picture: file.map(|file| room.images.add(&attempt.record, file, Need::Glance)),
                });
                list.count += findings.len();
                match html {
                    Some(html) => list.html += &html,
                    None => list.left_out += findings.len(),
                }
            }
            list
        };
        let defects = list(true, room);
        let changes = attempt
            .changes()
            .iter()
            .map(|change| room.findings.fit(|| ChangeView { anchors, change }));
        Self {
            defects,
            changes: changes.collect(),
            notes: list(false, room),
        }
    }
}

/// A step's sheet goes with the first of its groups that points at a place. Other defects get its frame.
fn groups(attempt: &Attempt) -> impl Iterator<Item = (&[Finding], Option<&HashedFile>)> {
    let mut pictured = HashSet::new();
    let groups = attempt
        .findings
        .chunk_by(|a, b| (a.step, a.severity) == (b.step, b.severity));
    groups.map(move |group| {
        let step = group[0].step;
        let capture = attempt.record.step(step).ok();
        let mut files = capture.into_iter().flat_map(|capture| &capture.files);
        let points_at_a_place = group.iter().any(|finding| finding.r#box.is_some());
        let sheet =
            files.find(|file| is_a_sheet(file) && points_at_a_place && pictured.insert(step));
        let frame = || frame_at(&attempt.record, step).filter(|_| group[0].is_defect());
        (group, sheet.or_else(frame))
    })
}

impl FindingGroup<'_> {
    /// The lines of the journey that exploring wrote for a finding.
    fn journey_of(&self, finding: &Finding) -> Option<String> {
        let name = finding.journey.as_ref()?.file_name()?;
        let mut files = self.attempt.files().iter();
        let file = files.find(|file| Path::new(&file.path).file_name() == Some(name))?;
        let text = text_of(&self.attempt.record, file).ok()?;
        let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with('#')).collect();
        Some(lines.join("\n").trim().to_owned())
    }

    /// The name of each run that shows it, with its step. An attempt with no runs has only the step.
    fn places_of(&self, finding: &Finding) -> Vec<(String, u32)> {
        let runs = self.attempt.runs_showing(finding);
        if runs.is_empty() {
            return finding
                .steps()
                .map(|step| (format!("step {step}"), step))
                .collect();
        }
        runs.into_iter()
            .map(|(run, step)| (format!("{run}, step {step}"), step))
            .collect()
    }

    fn command_of(&self, finding: &Finding) -> Option<String> {
        self.attempt.command_showing(finding, finding.step)
    }
}
