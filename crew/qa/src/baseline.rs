//! `--baseline`: what a journey showed on the subject, compared with what it shows on the baseline.

use std::collections::HashSet;
use std::time::Duration;

use crew_evidence::record::{AttemptRecord, FileKind};
use crew_evidence::{Change, ChangeKind, Result};
use see_act::PrivateBrowser;

use crate::checks;
use crate::command_names::CommandNames;
use crate::run_result::{Ending, EvidenceStep, RecordedRun, RunResult};

/// Long enough for a clock with seconds to tick.
const CLOCK_TICK: Duration = Duration::from_millis(1100);

/// The changes that one worker finds. Each is listed once, however many steps and viewports show it.
#[derive(Default)]
pub struct Changes {
    /// The messages of those that are listed, and of those that the page turned
    /// out to make by itself.
    known: HashSet<String>,
}

struct Transcript {
    step: u32,
    text: String,
}

impl Changes {
    /// Compares one step of the baseline, which `browser` still shows, with the
    /// subject's at the same position.
    pub fn compare_page(
        &mut self,
        baseline: &EvidenceStep,
        subject: &mut RunResult,
        browser: &PrivateBrowser,
    ) {
        let Some(step) = subject.step_at(&baseline.position) else {
            return;
        };
        let (Some(before), Some(after)) = (&baseline.inspection, &step.inspection) else {
            return;
        };
        let mut changes = after.changes_from(before, None);
        let may_change_by_itself = changes.iter().any(|change| {
            !matches!(change.kind, ChangeKind::Added | ChangeKind::Removed)
                && !self.known.contains(&change.message)
        });
        if may_change_by_itself {
            let later = browser.look_again(CLOCK_TICK);
            let lasting = after.changes_from(before, later.as_ref());
            for change in changes {
                if !lasting.contains(&change) {
                    self.known.insert(change.message);
                }
            }
            changes = lasting;
        }
        let number = step.number;
        for change in changes {
            self.add(change, number, subject);
        }
    }

    /// Compares the transcripts of two finished runs, and how far each got.
    pub fn compare_runs(
        &mut self,
        baseline: &mut RecordedRun,
        subject: &mut RecordedRun,
        names: &CommandNames,
    ) -> Result<()> {
        let mut unpaired = transcripts(&baseline.record()?, names)?;
        for after in transcripts(&subject.record()?, names)? {
            let command = after.text.lines().next();
            let Some(index) = unpaired
                .iter()
                .position(|before| before.text.lines().next() == command)
            else {
                continue;
            };
            let before = unpaired.remove(index);
            for change in term_act::transcript_changes(&before.text, &after.text) {
                self.add(change, after.step, &mut subject.result);
            }
        }
        if let Ending::FailedStep { step, failure } = &baseline.result.ending
            && !subject.result.has_failed_step()
        {
            let message = format!(
                "the baseline does not get as far, so nothing later is compared: {failure}"
            );
            let change = Change::new(
                ChangeKind::Behaviour,
                subject.result.run.journey.clone(),
                message,
            );
            self.add(change, *step, &mut baseline.result);
        }
        Ok(())
    }

    fn add(&mut self, mut change: Change, step: u32, result: &mut RunResult) {
        if self.known.insert(change.message.clone()) {
            change.step = step;
            change.viewport = result.run.viewport.clone();
            result.changes.push(change);
        }
    }
}

fn transcripts(record: &AttemptRecord, names: &CommandNames) -> Result<Vec<Transcript>> {
    let mut transcripts = Vec::new();
    for capture in &record.captures {
        if let Some(file) = capture.file(FileKind::Transcript) {
            transcripts.push(Transcript {
                step: capture.step,
                text: names.normalise(&String::from_utf8_lossy(&record.content(file)?)),
            });
        }
    }
    Ok(transcripts)
}

/// Says of each of the subject's layout findings whether the same element has it on the baseline.
pub fn compare_layout_findings(subject: &mut RunResult, baseline: &RunResult) {
    subject.layout_findings.clear();
    for step in &subject.steps {
        let Some(inspection) = &step.inspection else {
            continue;
        };
        let before = baseline
            .step_at(&step.position)
            .and_then(|step| step.inspection.as_deref());
        let findings =
            checks::in_layout(inspection, before, step.number, subject.origin.as_deref());
        subject.layout_findings.extend(findings);
    }
}
