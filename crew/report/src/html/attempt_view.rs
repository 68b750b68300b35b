//! One attempt, arranged for `attempt.html`.

use askama::Template;
use crew_evidence::Surface;
use crew_evidence::record::{AttemptRecord, FileKind, Mark, Verdict};

use super::findings::FindingLists;
use super::journeys::{self, JourneyView};
use super::room::{Anchors, Fitted, Room};
use super::run_list::RunList;
use super::screen_map::{self, ScreenView};
use super::step_view::{TextOrError, text_of};
use super::verdict_class;
use crate::attempt::Attempt;

/// More than this many things that were not examined are folded.
const FEW_GAPS: usize = 3;

#[derive(Template)]
#[template(path = "attempt.html")]
pub struct AttemptView<'a> {
    pub attempt: &'a Attempt,
    anchors: Anchors,
    /// None if it was made step by step, or by exploring.
    runs: Option<RunList<'a>>,
    findings: FindingLists,
    journeys: Vec<JourneyView<'a>>,
    screens: Vec<Vec<ScreenView<'a>>>,
    logs: Fitted,
}

#[derive(Template)]
#[template(path = "log.html")]
struct LogView<'a> {
    name: &'a str,
    text: TextOrError,
    has_passed: bool,
}

impl<'a> AttemptView<'a> {
    /// `elsewhere` is a baseline that was captured in an attempt of its own.
    pub fn of(
        attempt: &'a Attempt,
        prefix: &str,
        elsewhere: Option<&'a AttemptRecord>,
        room: &mut Room<'a>,
    ) -> Self {
        let record = &attempt.record;
        let mut anchors = Anchors {
            prefix: prefix.to_owned(),
            steps: Default::default(),
        };
        FindingLists::reserve_pictures(attempt, &mut room.images);
        let journeys = journeys::of(attempt, elsewhere, &mut anchors, room);
        let screens = screen_map::of(attempt.screens(), record, &mut anchors, &mut room.images);
        let findings = FindingLists::of(attempt, &anchors, room);
        let files = attempt.files().iter();
        let logs = files.filter(|file| file.kind == FileKind::Log).map(|file| {
            room.findings.fit(|| LogView {
                name: &file.path,
                text: text_of(record, file),
                has_passed: attempt
                    .verdict()
                    .is_some_and(|line| line.verdict == Verdict::Pass),
            })
        });
        Self {
            attempt,
            logs: logs.collect(),
            runs: RunList::of(attempt, &anchors),
            anchors,
            findings,
            journeys,
            screens,
        }
    }

    /// A judge's reason for a FAIL only repeats the first defects.
    fn reason(&self) -> Option<&str> {
        let line = self.attempt.verdict()?;
        let is_listed = line.judgement.is_some() && line.verdict == Verdict::Fail;
        line.reason.as_deref().filter(|_| !is_listed)
    }

    fn gaps(&self) -> Vec<&str> {
        let missing = self
            .attempt
            .verdict()
            .into_iter()
            .flat_map(|line| &line.missing);
        missing.filter_map(|gap| gap.as_str()).collect()
    }

    fn began(&self) -> String {
        let to_the_minute = self.attempt.record.began.get(..16).unwrap_or_default();
        format!("{} UTC", to_the_minute.replace('T', " "))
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
