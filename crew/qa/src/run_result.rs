//! What one run showed, as a value that shares nothing with other runs.

use std::collections::BTreeSet;
use std::sync::Arc;

use crew_evidence::record::{AttemptRecord, Renumbering, Run, Verdict};
use crew_evidence::{Change, Code, Context, Failure, FailureKind, Result};
use crew_session::{Host, RunValues, StepPosition, Subject};
use see_act::Inspection;
use serde::{Deserialize, Serialize};

use crate::finding::{KeyedFinding, without_port};

#[derive(Serialize, Deserialize)]
pub struct RunResult {
    /// As the record keeps it, with the numbers of its steps. Its verdict says only how far it got.
    pub run: Run,
    /// Of the planned run that it is, tries again, signs in for, or repeats on the baseline.
    pub place: usize,
    pub ending: Ending,
    pub origin: Option<String>,
    pub steps: Vec<EvidenceStep>,
    /// All but those of layout.
    pub findings: Vec<KeyedFinding>,
    /// Apart, as they are compared with a baseline element by element.
    pub layout_findings: Vec<KeyedFinding>,
    /// From the baseline. Only those that no earlier run of its worker has listed.
    pub changes: Vec<Change>,
    pub unexamined: Vec<String>,
    /// The origins of other sites that the pages use, and that this machine cannot reach.
    pub unreachable_sites: BTreeSet<String>,
    pub saw_only_a_sign_in_form: bool,
    pub began_at_a_sign_in_form: bool,
    #[serde(skip)]
    pub lines_not_reached: usize,
}

/// A run whose steps are still in a record of their own.
pub struct RecordedRun {
    pub result: RunResult,
    pub context: Context,
}

impl RecordedRun {
    pub fn record(&self) -> Result<AttemptRecord> {
        AttemptRecord::read(self.context.location())
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    FailedStep {
        step: u32,
        failure: Failure,
    },
    /// The run could not go on, or its journey has a mistake.
    NotPossible(Failure),
    /// The app's own server ended, so no finding proves anything.
    AppExited(Failure),
    NeverBegan,
}

/// A step that counts as evidence.
#[derive(Serialize, Deserialize)]
pub struct EvidenceStep {
    pub position: StepPosition,
    pub number: u32,
    /// The page whose layout the judge inspected at this step.
    pub inspected_page: Option<String>,
    /// The page's layout. Only the comparison with a baseline needs it; the verdict does not.
    #[serde(skip)]
    pub inspection: Option<Arc<Inspection>>,
}

impl RunResult {
    pub fn new(run: Run) -> Self {
        Self {
            run,
            place: 0,
            ending: Ending::Finished,
            changes: Vec::new(),
            origin: None,
            steps: Vec::new(),
            findings: Vec::new(),
            layout_findings: Vec::new(),
            unexamined: Vec::new(),
            unreachable_sites: BTreeSet::new(),
            saw_only_a_sign_in_form: false,
            began_at_a_sign_in_form: false,
            lines_not_reached: 0,
        }
    }

    pub fn never_began(place: usize, mut run: Run) -> Self {
        run.verdict = Verdict::NotPossible;
        Self {
            place,
            ending: Ending::NeverBegan,
            ..Self::new(run)
        }
    }

    /// Ends it so, and gives its run the verdict that says how far it got.
    pub fn end_with(&mut self, ending: Ending) {
        self.run.verdict = match ending {
            Ending::Finished => Verdict::Pass,
            Ending::FailedStep { .. } => Verdict::Fail,
            Ending::NotPossible(_) | Ending::AppExited(_) | Ending::NeverBegan => {
                Verdict::NotPossible
            }
        };
        self.ending = ending;
    }

    /// For when its steps have joined another record.
    pub fn renumber(&mut self, numbers: &Renumbering) {
        self.run.steps = numbers.new_numbers();
        for found in self.all_findings_mut() {
            found.finding.step = numbers.of(found.finding.step);
        }
        let mut steps: Vec<&mut u32> = self.steps.iter_mut().map(|step| &mut step.number).collect();
        steps.extend(self.changes.iter_mut().map(|change| &mut change.step));
        if let Ending::FailedStep { step, .. } = &mut self.ending {
            steps.push(step);
        }
        for step in steps {
            *step = numbers.of(*step);
        }
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &KeyedFinding> {
        self.layout_findings.iter().chain(&self.findings)
    }

    pub fn all_findings_mut(&mut self) -> impl Iterator<Item = &mut KeyedFinding> {
        self.layout_findings.iter_mut().chain(&mut self.findings)
    }

    pub fn take_findings(&mut self) -> Vec<KeyedFinding> {
        let mut all = std::mem::take(&mut self.findings);
        all.append(&mut self.layout_findings);
        all
    }

    /// Takes out what would differ in another run, or on another worker, and its layouts.
    pub fn generalise(&mut self, subject: &Subject, host: &Host, values: &RunValues) {
        let has_a_chosen_port = match subject {
            Subject::Folder(_) => true,
            Subject::Served { page, .. } => page.starts_with('/'),
            Subject::Page(_) => host.origin.is_none(),
            Subject::Command => false,
        };
        let origin = self.origin.clone().filter(|_| has_a_chosen_port);
        let general = |text: &str| without_port(&values.without_unique(text), origin.as_deref());
        for found in self.all_findings_mut() {
            found.reword(&general);
        }
        for gap in &mut self.unexamined {
            *gap = general(gap);
        }
        for step in &mut self.steps {
            step.inspection = None;
            step.inspected_page = step.inspected_page.as_deref().map(general);
        }
    }

    pub fn step_at(&self, position: &StepPosition) -> Option<&EvidenceStep> {
        self.steps.iter().find(|step| step.position == *position)
    }

    pub fn has_failed_step(&self) -> bool {
        matches!(self.ending, Ending::FailedStep { .. })
    }

    /// The pages that links led to.
    pub fn linked_pages(&self) -> Vec<String> {
        let mut pages = Vec::new();
        for step in &self.steps {
            if let StepPosition::Target(page) = &step.position {
                pages.push(page.clone());
            }
        }
        pages
    }

    /// Whether another try could end otherwise.
    pub fn is_worth_retrying(&self) -> bool {
        match &self.ending {
            _ if self.blocks_later_runs() => false,
            Ending::NotPossible(failure) => failure.kind() != FailureKind::BadInput,
            _ => true,
        }
    }

    /// Whether any later run would end in the same way.
    pub fn blocks_later_runs(&self) -> bool {
        match &self.ending {
            Ending::AppExited(_) => true,
            Ending::NotPossible(failure) => {
                matches!(failure.code, Code::NoBrowser | Code::Unreachable)
                    && self.run.steps.len() == 1
            }
            Ending::Finished | Ending::FailedStep { .. } | Ending::NeverBegan => false,
        }
    }
}
