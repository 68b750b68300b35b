//! All that a task carries from one phase to the next. It is stored as JSON.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crew_agents::{Handoff, ReviewFinding};
use crew_evidence::AttemptId;
use serde::{Deserialize, Serialize};

use super::Park;
use crate::card::Card;

/// Gives an enum its stored name as its `Display`.
macro_rules! displayed_as_stored {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(serde_json::json!(self).as_str().unwrap_or_default())
            }
        }
    )+};
}

displayed_as_stored!(Phase, Workflow, Layer, super::ParkCode);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Triage,
    Capture,
    Reproduce,
    Map,
    Build,
    Docs,
    Gates,
    Review,
    Qa,
    Security,
    Merge,
    Publish,
    Deploy,
    Verify,
}

impl Phase {
    /// A project has only one task in such a phase at a time.
    pub(crate) fn is_alone(self) -> bool {
        self >= Self::Merge
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Workflow {
    #[default]
    Change,
    Bugfix,
    Chore,
    Upgrade,
}

impl Workflow {
    /// In order. A task skips those that it does not need.
    pub fn phases(self) -> &'static [Phase] {
        use Phase::*;
        match self {
            Self::Change => &[
                Triage, Capture, Map, Build, Docs, Gates, Review, Qa, Security, Merge, Publish,
            ],
            Self::Bugfix => &[
                Triage, Capture, Reproduce, Map, Build, Docs, Gates, Review, Qa, Security, Merge,
                Publish,
            ],
            Self::Chore => &[
                Triage, Capture, Build, Gates, Review, Qa, Security, Merge, Publish,
            ],
            Self::Upgrade => &[Deploy, Verify],
        }
    }
}

/// Where a bug shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Artifact,
    Engine,
    Docs,
}

/// What a person asked for. It never changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TaskRequest {
    pub text: String,
    pub workflow: Workflow,
    #[serde(default)]
    pub hardware: bool,
    /// A watched branch's new tip. The task judges and publishes it, and writes nothing.
    #[serde(default)]
    pub moved_to: Option<Snapshot>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub commit: String,
    pub tree: String,
}

/// The size of a diff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub files: BTreeSet<String>,
    pub added: u64,
    pub removed: u64,
    pub has_binary: bool,
}

/// A verified PASS, and the tree that it is bound to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub tree: String,
    pub dir: PathBuf,
    pub attempt: AttemptId,
    /// Of its seal.
    pub sha256: String,
}

/// A merge, recorded before it is pushed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    pub branch: String,
    pub commit: String,
    pub candidate_tree: String,
    pub merged_tree: String,
}

impl Landing {
    /// Where a task is pushed, in a project that does not merge.
    pub fn own_branch(task: i64) -> String {
        format!("crew/{task}")
    }
}

/// A release of the crew, recorded before it is made current.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deployment {
    pub release: String,
    /// Of one that was built from the branch.
    pub commit: Option<String>,
}

/// The branch's new tip, and the candidate merged onto it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rebased {
    pub base: Snapshot,
    pub candidate: Snapshot,
    /// These have conflict markers.
    pub conflicts: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub dollars: f64,
    pub tokens: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub phase: Phase,
    pub park: Option<Park>,
    /// Why the last try at this phase failed.
    #[serde(rename = "setback")]
    pub last_failure: Option<String>,
    /// Since a person last reset it.
    pub spent: Spent,
    pub stalls: u32,
    /// A person has resumed it since its base proved unusable, so capture takes the branch as it now is.
    pub renews_base: bool,
    /// A person has resumed it since its record proved altered, so another record is begun.
    pub sets_record_aside: bool,

    pub base: Snapshot,
    pub is_experiential: bool,
    pub layer: Option<Layer>,
    pub triage: Handoff,
    pub targets: Vec<String>,
    /// How many of the targets capture has dealt with.
    pub captured: usize,
    /// A line for each capture of the base, with its path.
    pub baseline: Vec<String>,
    pub reproduction: Option<String>,
    pub spec: Option<Handoff>,
    pub card: Option<Card>,

    /// The base, until Wren has changed it.
    pub candidate: Snapshot,
    /// From the base to the candidate.
    pub change: Change,
    pub not_done: String,
    /// This round's, so far.
    pub findings: Vec<ReviewFinding>,
    /// What Cass last saw, and its files.
    pub reviewed: Option<(Snapshot, BTreeSet<String>)>,
    /// The round reached into new files, so the whole diff is reviewed once more.
    pub needs_second_look: bool,
    /// Rounds of the history that a person has taken off the budget.
    #[serde(rename = "forgiven")]
    pub rounds_off_budget: usize,
    pub pass: Option<Pass>,
    /// Where a rework would begin, after a conflict.
    pub rebased: Option<Rebased>,
    /// The files in which a rework began with conflict markers. Wren may edit them, whatever the card says.
    pub conflicts: Vec<String>,
    pub landing: Option<Landing>,
    pub deployment: Option<Deployment>,
}

impl Progress {
    /// Those that its next phases read. Each comes before its parent.
    pub fn commits(&self) -> Vec<&str> {
        let reviewed = self.reviewed.as_ref().map(|(snapshot, _)| snapshot);
        let rebased = self.rebased.as_ref().map(|rebased| &rebased.candidate);
        let all = [rebased, Some(&self.candidate), reviewed, Some(&self.base)]
            .into_iter()
            .flatten();
        all.map(|snapshot| snapshot.commit.as_str())
            .filter(|commit| !commit.is_empty())
            .collect()
    }

    /// It has begun to change something outside the crew, and must be let finish.
    pub fn is_landing(&self) -> bool {
        self.landing.is_some() || self.deployment.is_some() || self.phase == Phase::Publish
    }
}
