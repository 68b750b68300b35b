//! Puts an exploration's runs and journeys in the attempt, and seals it with the verdict.

use crew_evidence::record::{Attachment, FileKind, SuiteAttempt, Transfer};
use crew_evidence::{Reply, Result, Secrets};

use super::{Outcome, Replay, ScreenRun};
use crate::collector::Collector;
use crate::result::QaResult;
use crate::run_result::{RecordedRun, RunResult};
use crate::seal;
use crate::verdict::{self, Criteria, RunResults};

impl Outcome {
    pub fn seal(mut self, criteria: &Criteria, attempt: &SuiteAttempt) -> Result<Reply<QaResult>> {
        let secrets = attempt.context().secrets();
        let mut attachments = Vec::new();
        let mut collector = Collector::new(attempt);
        // What any user would meet is read first.
        self.replays
            .sort_by_key(|replay| replay.cases[0].is_the_layout_of_a_long_word());
        for mut replay in std::mem::take(&mut self.replays) {
            attachments.push(replay.file(self.names_viewports, secrets));
            for found in &mut replay.recorded.result.findings[..replay.cases.len()] {
                found.finding.journey = Some(attempt.path_of(&replay.name));
                if self.lacks_its_baseline {
                    found.excuse("it is not known to be new");
                }
            }
            collect(replay.recorded, &mut collector)?;
            if let Some(old) = replay.on_the_baseline {
                collect(old, &mut collector)?;
            }
        }
        for recorded in std::mem::take(&mut self.first_runs) {
            collect(recorded, &mut collector)?;
        }
        for ScreenRun { recorded, screens } in std::mem::take(&mut self.screen_runs) {
            let earlier_screens = self.explored.screens.len();
            for mut screen in screens {
                screen.step += collector.step_count();
                screen.parent = screen.parent.map(|place| place + earlier_screens);
                self.explored.screens.push(screen);
            }
            collect(recorded, &mut collector)?;
        }
        let mut runs = collector.into_runs();
        if let Some(last) = runs.iter_mut().rfind(is_on_the_subject) {
            self.notes
                .retain(|note| !self.confirmed.contains(&super::FaultKey::of(note)));
            last.findings.append(&mut self.notes);
        }
        let results = RunResults {
            runs,
            obstacle: self.obstacle,
            is_a_selection: true,
            ..RunResults::default()
        };
        let mut decision = verdict::decide(&results, criteria);
        if let Some(examination) = &decision.examination {
            criteria.accepted.update(examination)?;
        }
        decision.unexamined.extend(self.unexamined);
        decision.describe_exploration(self.explored, criteria);
        attachments.extend(self.app_log.map(|log| Attachment {
            name: "app.log".to_owned(),
            kind: FileKind::Log,
            text: secrets.mask(&log).into_owned(),
        }));
        let reply = seal::record_and_report(decision, criteria, attachments, attempt)?;
        Ok(reply.map(|result| QaResult {
            saved: self.saved,
            ..result
        }))
    }
}

fn is_on_the_subject(result: &&mut RunResult) -> bool {
    !result.run.baseline
}

fn collect(recorded: RecordedRun, collector: &mut Collector) -> Result<()> {
    let record = recorded.record()?;
    collector.add(recorded.result, &record, Transfer::Move)
}

impl Replay {
    fn file(&self, names_its_viewport: bool, secrets: &Secrets) -> Attachment {
        let remark = |case: &super::Case| {
            let finding = &case.found.finding;
            format!("{}: {}", finding.rule, secrets.mask(&finding.message))
        };
        let remarks: Vec<String> = self.cases.iter().map(remark).collect();
        Attachment {
            name: self.name.clone(),
            kind: FileKind::Journey,
            text: self.journey.text(&remarks, names_its_viewport),
        }
    }
}
