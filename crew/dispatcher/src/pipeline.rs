//! The pipeline, as one pure function from what a phase found to what happens next.
//! A model only ever advises it.

mod advice;
mod park;
mod progress;
mod resume;
mod rounds;

use std::time::Duration;

use crew_agents::{Blocker, Handoff, ReviewFinding, TurnError};
use crew_judge::agent::CHECKS_PREFIX;

pub(crate) use self::advice::Controls;
pub use self::park::{Park, ParkCode};
pub use self::progress::*;
pub use self::resume::{ResumeMode, resume};
use crate::card::{Card, Grade, Round};
use crate::project::Settings;

pub const MOST_TRIES: i64 = 3;
const PAUSE_AFTER_A_FAILURE: Duration = Duration::from_millis(300);

/// What does not change while a task runs.
#[derive(Clone, Copy)]
pub struct TaskInfo<'a> {
    pub id: i64,
    pub request: &'a TaskRequest,
    pub project: &'a Settings,
}

/// What a phase found.
#[derive(Clone, Debug)]
pub enum Outcome {
    Triaged {
        base: Snapshot,
        is_experiential: bool,
        layer: Option<Layer>,
        targets: Vec<String>,
        said: Handoff,
    },
    Captured {
        base: Snapshot,
        baseline: Vec<String>,
    },
    Mapped {
        card: Box<Card>,
        targets: Vec<String>,
        spec: Handoff,
    },
    /// By Wren or Tate. `touched` is what this turn wrote, and `change` the
    /// whole diff from the base.
    Edited {
        snapshot: Snapshot,
        touched: Change,
        change: Change,
        not_done: String,
    },
    /// By the gates, Cass or security.
    Examined(Vec<ReviewFinding>),
    /// In QA or a reproduction.
    Passed(Pass),
    /// In QA. Code has added the bug's reproduction to the tree that passed, and has played it there.
    PassedWithJourney {
        pass: Pass,
        snapshot: Snapshot,
    },
    /// In QA or a reproduction. It has at least one finding.
    Faulted(Vec<ReviewFinding>),
    Landed(Landing),
    Conflicted {
        reason: String,
        rebased: Rebased,
    },
    Deployed(Deployment),
    /// Published, verified or not needed. It says which.
    Finished(String),
    Error(PhaseError),
}

impl Outcome {
    /// The commit that it brings to the task.
    pub fn new_commit(&self) -> Option<&str> {
        match self {
            Self::Triaged { base: snapshot, .. }
            | Self::Captured { base: snapshot, .. }
            | Self::Edited { snapshot, .. }
            | Self::PassedWithJourney { snapshot, .. }
            | Self::Conflicted {
                rebased:
                    Rebased {
                        candidate: snapshot,
                        ..
                    },
                ..
            } => Some(&snapshot.commit),
            _ => None,
        }
    }
}

/// Why a phase has no result.
#[derive(Clone, Debug, PartialEq)]
pub enum PhaseError {
    /// It costs a try.
    Failed(String),
    /// It costs none.
    Postponed {
        pause: Duration,
        why: String,
    },
    Parked(Park),
}

impl From<crew_evidence::Failure> for PhaseError {
    fn from(failure: crew_evidence::Failure) -> Self {
        Self::Failed(failure.error)
    }
}

impl From<TurnError> for PhaseError {
    fn from(error: TurnError) -> Self {
        match error {
            TurnError::Failed(why) => Self::Failed(why),
            TurnError::Postponed { pause, why } => Self::Postponed { pause, why },
            TurnError::NeedsPerson(blocker, why) => {
                let code = match blocker {
                    Blocker::NotSignedIn => ParkCode::AgentAuth,
                    Blocker::QuotaSpent => ParkCode::AgentQuota,
                    Blocker::UnusableModel => ParkCode::AgentModel,
                    Blocker::CostCap => ParkCode::SpendExhausted,
                    Blocker::RoleBlocked => ParkCode::RoleBlocked,
                };
                Self::Parked(code.because(why))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    /// To `progress.phase`, with fresh tries.
    Advance,
    /// The same phase, which has had so many tries.
    Again {
        tries: i64,
        pause: Duration,
    },
    Park,
    Done,
}

/// A reason not to begin a phase that has just been claimed for the `tries`th time.
pub fn reason_to_park(progress: &Progress, tries: i64, task: TaskInfo) -> Option<Park> {
    let Spent { dollars, tokens } = progress.spent;
    let is_free =
        matches!(progress.phase, Phase::Capture | Phase::Gates) || progress.phase.is_alone();
    // A push that may have gone through must be looked into, however many workers died at it.
    let most_tries = if progress.landing.is_some() {
        2 * MOST_TRIES
    } else {
        MOST_TRIES
    };
    if tries > most_tries {
        return Some(out_of_tries(progress, "its worker stopped before it ended"));
    }
    if is_free {
        return None;
    }
    if let Some(cap) = task.project.cost_cap
        && dollars >= cap
    {
        let reason = format!("it has cost ${dollars:.2}, and the cap is ${cap:.2}");
        return Some(ParkCode::SpendExhausted.because(reason));
    }
    if let Some(cap) = task.project.token_cap
        && tokens >= cap
    {
        let reason = format!("it has used {tokens} tokens, and the cap is {cap}");
        return Some(ParkCode::SpendExhausted.because(reason));
    }
    None
}

fn out_of_tries(progress: &Progress, last: &str) -> Park {
    ParkCode::RetriesExhausted.because(format!(
        "{} failed {MOST_TRIES} times. The last time, {last}",
        progress.phase
    ))
}

/// `tries` counts the one that has just ended.
pub fn step(
    mut progress: Progress,
    outcome: Outcome,
    tries: i64,
    task: TaskInfo,
) -> (Progress, Next) {
    progress.last_failure = None;
    let next = match outcome {
        Outcome::Error(PhaseError::Failed(why)) if tries < MOST_TRIES => {
            progress.last_failure = Some(why);
            Ok(Next::Again {
                tries,
                pause: PAUSE_AFTER_A_FAILURE,
            })
        }
        Outcome::Error(PhaseError::Failed(why)) => Err(out_of_tries(&progress, &why)),
        Outcome::Error(PhaseError::Postponed { pause, why }) => {
            progress.last_failure = Some(why);
            Ok(Next::Again {
                tries: tries - 1,
                pause,
            })
        }
        Outcome::Error(PhaseError::Parked(park)) => Err(park),
        Outcome::Landed(landing) if task.project.publish_dir.is_none() => {
            progress.landing = Some(landing);
            Ok(Next::Done)
        }
        Outcome::Finished(_) => Ok(Next::Done),
        outcome => progress.advance(outcome, task).map(|phase| {
            progress.phase = phase;
            Next::Advance
        }),
    };
    progress.park = next.clone().err();
    (progress, next.unwrap_or(Next::Park))
}

/// The next phase, or why there is none.
/// A park leaves `phase` at where a person's resume re-enters.
type NextPhase = Result<Phase, Park>;

impl Progress {
    pub fn needs_qa(&self, task: TaskInfo) -> bool {
        self.is_experiential && task.project.surface().is_some()
    }

    /// The PASS that QA gave to the candidate as it now is.
    pub fn standing_pass(&self) -> Option<&Pass> {
        self.pass
            .as_ref()
            .filter(|pass| pass.tree == self.candidate.tree)
    }

    pub fn history(&self) -> &[Round] {
        self.card.as_ref().map_or(&[], |card| &card.history)
    }

    pub fn grade(&self) -> Grade {
        self.card.as_ref().map_or(Grade::Task, |card| card.grade)
    }

    fn advance(&mut self, outcome: Outcome, task: TaskInfo) -> NextPhase {
        if matches!(
            outcome,
            Outcome::Passed(_) | Outcome::PassedWithJourney { .. } | Outcome::Faulted(_)
        ) {
            self.sets_record_aside = false;
        }
        match (self.phase, outcome) {
            (
                _,
                Outcome::Triaged {
                    base,
                    is_experiential,
                    layer,
                    targets,
                    said,
                },
            ) => {
                self.base = base.clone();
                self.candidate = base;
                self.is_experiential = is_experiential;
                self.layer = layer;
                self.triage = said;
                self.add_targets(targets);
                Ok(Phase::Capture)
            }
            (_, Outcome::Captured { base, baseline }) => {
                self.base = base.clone();
                self.candidate = base;
                self.captured = self.targets.len();
                self.baseline.extend(baseline);
                self.renews_base = false;
                Ok(self.phase_before_build(task))
            }
            (Phase::Reproduce, Outcome::Faulted(findings)) => {
                self.reproduction = Some(
                    findings
                        .iter()
                        .map(|finding| finding.text.as_str())
                        .collect::<Vec<_>>()
                        .join("\n"),
                );
                Ok(self.phase_before_build(task))
            }
            (Phase::Reproduce, Outcome::Passed(Pass { dir, attempt, .. })) => {
                Err(ParkCode::NotReproduced.because(format!(
                    "the bug did not show on the base, in attempt {attempt} of {}",
                    dir.display()
                )))
            }
            (
                _,
                Outcome::Mapped {
                    card,
                    targets,
                    spec,
                },
            ) => {
                self.card = Some(Card {
                    hardware: false,
                    ..*card
                });
                self.spec = Some(spec);
                self.add_targets(targets);
                Ok(if self.captured < self.targets.len() {
                    Phase::Capture
                } else {
                    self.phase_before_build(task)
                })
            }
            (
                _,
                Outcome::Edited {
                    snapshot,
                    touched,
                    change,
                    not_done,
                },
            ) => {
                self.refuse_out_of_scope(&touched)?;
                self.candidate = snapshot;
                self.change = change;
                if self.phase == Phase::Build {
                    self.not_done = not_done;
                }
                if self.phase == Phase::Build && task.request.workflow != Workflow::Chore {
                    Ok(Phase::Docs)
                } else {
                    self.submit(task)
                }
            }
            (_, Outcome::Examined(findings) | Outcome::Faulted(findings))
                if task.request.moved_to.is_some() =>
            {
                match listed(&findings) {
                    faults if faults.is_empty() => Ok(self.phase_before_merge(task)),
                    faults => Err(ParkCode::UpgradeRejected
                        .because(format!("it was not published:\n{faults}"))),
                }
            }
            (Phase::Gates, Outcome::Examined(findings)) => {
                let has_a_defect = findings
                    .iter()
                    .any(|finding| finding.id.starts_with(CHECKS_PREFIX));
                self.findings = findings;
                // No model could overrule it, so none is paid.
                if has_a_defect {
                    self.close_round(task)
                } else {
                    Ok(Phase::Review)
                }
            }
            (Phase::Security, Outcome::Examined(findings)) => self.after_security(findings, task),
            (_, Outcome::Examined(findings)) => self.after_review(findings, task),
            (_, Outcome::Passed(pass)) => {
                self.pass = Some(pass);
                self.close_round(task)
            }
            (_, Outcome::PassedWithJourney { pass, snapshot }) => {
                let tree = snapshot.tree.clone();
                self.pass = Some(Pass { tree, ..pass });
                self.candidate = snapshot;
                self.close_round(task)
            }
            (_, Outcome::Faulted(findings)) => {
                self.findings.extend(findings);
                self.close_round(task)
            }
            (_, Outcome::Conflicted { reason, rebased }) => {
                self.rebased = Some(rebased);
                self.landing = None;
                Err(ParkCode::MergeConflict.because(reason))
            }
            (_, Outcome::Landed(landing)) => {
                self.landing = Some(landing);
                Ok(Phase::Publish)
            }
            (_, Outcome::Deployed(deployment)) => {
                self.deployment = Some(deployment);
                Ok(Phase::Verify)
            }
            (phase, Outcome::Finished(_) | Outcome::Error(_)) => Ok(phase),
        }
    }

    fn add_targets(&mut self, targets: Vec<String>) {
        for target in targets {
            if !self.targets.contains(&target) {
                self.targets.push(target);
            }
        }
    }

    fn phase_before_build(&mut self, task: TaskInfo) -> Phase {
        match (task.request.workflow, &self.reproduction, &self.card) {
            (Workflow::Bugfix, None, _) => Phase::Reproduce,
            (Workflow::Change | Workflow::Bugfix, _, None) => Phase::Map,
            _ => {
                let card = self
                    .card
                    .get_or_insert_with(|| Card::open(&task.request.text));
                card.id = task.id.into();
                card.hardware = card.hardware || task.request.hardware;
                let Some(moved_to) = &task.request.moved_to else {
                    return Phase::Build;
                };
                // What it changed was never held against the release globs.
                self.candidate = moved_to.clone();
                card.grade = Grade::Release;
                Phase::Gates
            }
        }
    }

    /// The only way to land. A project may have gained its surface while the task was parked.
    fn phase_before_merge(&self, task: TaskInfo) -> Phase {
        match task.request.moved_to {
            _ if self.needs_qa(task) && self.standing_pass().is_none() => Phase::Qa,
            Some(_) => Phase::Publish,
            None => Phase::Merge,
        }
    }
}

/// The findings that block, one to a line.
pub fn listed(findings: &[ReviewFinding]) -> String {
    let line = |finding: &ReviewFinding| {
        format!(
            "- {}: {}",
            finding.id,
            finding.text.trim().replace('\n', "\n  ")
        )
    };
    findings
        .iter()
        .filter(|finding| finding.blocking)
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests;
