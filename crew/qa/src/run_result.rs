//! What one run showed, as a value that shares nothing with other runs.

use std::collections::BTreeSet;
use std::sync::Arc;

use crew_evidence::record::Run;
use crew_evidence::{Code, Failure};
use crew_session::StepPosition;
use see_act::Inspection;
use serde::{Deserialize, Serialize};

use crate::finding::KeyedFinding;

#[derive(Serialize, Deserialize)]
pub struct RunResult {
    /// As the record keeps it, with the numbers of its steps. Its verdict says only how far it got.
    pub run: Run,
    pub ending: Ending,
    pub origin: Option<String>,
    pub steps: Vec<EvidenceStep>,
    /// All but those of layout.
    pub findings: Vec<KeyedFinding>,
    /// Apart, as they are compared with a baseline element by element.
    pub layout_findings: Vec<KeyedFinding>,
    pub unexamined: Vec<String>,
    /// The origins of other sites that the pages use, and that this machine cannot reach.
    pub unreachable_sites: BTreeSet<String>,
    pub saw_only_a_sign_in_form: bool,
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
}

/// A step that counts as evidence.
#[derive(Serialize, Deserialize)]
pub struct EvidenceStep {
    pub position: StepPosition,
    pub number: u32,
    /// The page's layout. Only the comparison with a baseline needs it; the verdict does not.
    #[serde(skip)]
    pub inspection: Option<Arc<Inspection>>,
}

impl RunResult {
    pub fn new(run: Run) -> Self {
        Self {
            run,
            ending: Ending::Finished,
            origin: None,
            steps: Vec::new(),
            findings: Vec::new(),
            layout_findings: Vec::new(),
            unexamined: Vec::new(),
            unreachable_sites: BTreeSet::new(),
            saw_only_a_sign_in_form: false,
        }
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &KeyedFinding> {
        self.layout_findings.iter().chain(&self.findings)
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

    /// Whether any later run would end in the same way.
    pub fn blocks_later_runs(&self) -> bool {
        match &self.ending {
            Ending::AppExited(_) => true,
            Ending::NotPossible(failure) => {
                matches!(failure.code, Code::NoBrowser | Code::Unreachable)
                    && self.run.steps.len() == 1
            }
            Ending::Finished | Ending::FailedStep { .. } => false,
        }
    }
}
