//! The pipeline, as one pure function from what a phase found to what happens next. A model only ever advises it.

mod park;
mod progress;
mod resume;
mod rounds;

use std::time::Duration;

pub use self::park::{Park, ParkCode};
pub use self::progress::*;
pub use self::resume::{Way, resume};
use crate::card::{Card, Finding, Grade, Round};
use crate::project::Settings;

pub const MOST_TRIES: i64 = 3;
const PAUSE_AFTER_A_FAILURE: Duration = Duration::from_millis(300);

/// What does not change while a task runs.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub task: i64,
    pub brief: &'a Brief,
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
        said: Passed,
    },
    Captured {
        base: Snapshot,
        baseline: Vec<String>,
    },
    Mapped {
        card: Box<Card>,
        targets: Vec<String>,
        spec: Passed,
    },
    /// By Wren or Tate. `touched` is what this turn wrote, and `change` the whole diff from the base.
    Edited {
        snapshot: Snapshot,
        touched: Change,
        change: Change,
        not_done: String,
    },
    /// By the gates, Cass or security.
    Examined(Vec<Finding>),
    /// In QA or a reproduction.
    Passed(Pass),
    /// The same. It has at least one finding.
    Faulted(Vec<Finding>),
    Landed(Landing),
    Conflicted {
        reason: String,
        rebased: Rebased,
    },
    Deployed(Deployment),
    /// Published, verified or needless. It says which.
    Finished(String),
    Halted(Halt),
}

impl Outcome {
    /// The commit that it brings to the task.
    pub fn new_commit(&self) -> Option<&str> {
        match self {
            Self::Triaged { base: snapshot, .. }
            | Self::Captured { base: snapshot, .. }
            | Self::Edited { snapshot, .. }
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

/// Why a phase came to nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// It costs a try.
    Failed(String),
    /// It costs none.
    Postponed {
        pause: Duration,
        why: String,
    },
    Parked(Park),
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
pub fn objection(progress: &Progress, tries: i64, terms: Terms) -> Option<Park> {
    let Spent { dollars, tokens } = progress.spent;
    let is_free =
        matches!(progress.phase, Phase::Capture | Phase::Gates) || progress.phase.is_alone();
    // A push that may have gone through must be looked into, however many workers died at it.
    if tries > MOST_TRIES * if progress.landing.is_some() { 2 } else { 1 } {
        Some(out_of_tries(progress, "its worker stopped before it ended"))
    } else if let Some(cap) = terms
        .project
        .cost_cap
        .filter(|cap| dollars >= *cap && !is_free)
    {
        Some(ParkCode::SpendExhausted.because(format!(
            "it has cost ${dollars:.2}, and the cap is ${cap:.2}"
        )))
    } else {
        let cap = terms
            .project
            .token_cap
            .filter(|cap| tokens >= *cap && !is_free)?;
        Some(
            ParkCode::SpendExhausted
                .because(format!("it has used {tokens} tokens, and the cap is {cap}")),
        )
    }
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
    terms: Terms,
) -> (Progress, Next) {
    progress.setback = None;
    let next = match outcome {
        Outcome::Halted(Halt::Failed(why)) if tries < MOST_TRIES => {
            progress.setback = Some(why);
            Ok(Next::Again {
                tries,
                pause: PAUSE_AFTER_A_FAILURE,
            })
        }
        Outcome::Halted(Halt::Failed(why)) => Err(out_of_tries(&progress, &why)),
        Outcome::Halted(Halt::Postponed { pause, why }) => {
            progress.setback = Some(why);
            Ok(Next::Again {
                tries: tries - 1,
                pause,
            })
        }
        Outcome::Halted(Halt::Parked(park)) => Err(park),
        Outcome::Landed(landing) if terms.project.publish_dir.is_none() => {
            progress.landing = Some(landing);
            Ok(Next::Done)
        }
        Outcome::Finished(_) => Ok(Next::Done),
        outcome => progress.advance(outcome, terms).map(|phase| {
            progress.phase = phase;
            Next::Advance
        }),
    };
    progress.park = next.clone().err();
    (progress, next.unwrap_or(Next::Park))
}

/// The next phase, or why there is none. A park leaves `phase` at where a person's resume re-enters.
type Onward = Result<Phase, Park>;

impl Progress {
    pub fn needs_qa(&self, terms: Terms) -> bool {
        self.is_experiential && terms.project.surface().is_some()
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

    fn advance(&mut self, outcome: Outcome, terms: Terms) -> Onward {
        self.sets_record_aside &= !matches!(outcome, Outcome::Passed(_) | Outcome::Faulted(_));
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
                (self.base, self.candidate) = (base.clone(), base);
                (self.is_experiential, self.layer, self.triage) = (is_experiential, layer, said);
                self.add_targets(targets);
                Ok(Phase::Capture)
            }
            (_, Outcome::Captured { base, baseline }) => {
                (self.base, self.candidate, self.captured) =
                    (base.clone(), base, self.targets.len());
                self.baseline.extend(baseline);
                self.renews_base = false;
                Ok(self.towards_building(terms))
            }
            (Phase::Reproduce, Outcome::Faulted(findings)) => {
                self.reproduction = Some(
                    findings
                        .iter()
                        .map(|finding| finding.text.as_str())
                        .collect::<Vec<_>>()
                        .join("\n"),
                );
                Ok(self.towards_building(terms))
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
                (self.card, self.spec) = (
                    Some(Card {
                        hardware: false,
                        ..*card
                    }),
                    Some(spec),
                );
                self.add_targets(targets);
                Ok(if self.captured < self.targets.len() {
                    Phase::Capture
                } else {
                    self.towards_building(terms)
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
                (self.candidate, self.change) = (snapshot, change);
                if self.phase == Phase::Build {
                    self.not_done = not_done;
                }
                if self.phase == Phase::Build && terms.brief.workflow != Workflow::Chore {
                    Ok(Phase::Docs)
                } else {
                    self.submit(terms)
                }
            }
            (_, Outcome::Examined(findings) | Outcome::Faulted(findings))
                if terms.brief.moved_to.is_some() =>
            {
                match listed(&findings) {
                    faults if faults.is_empty() => Ok(self.towards_merging(terms)),
                    faults => Err(ParkCode::UpgradeRejected
                        .because(format!("it was not published:\n{faults}"))),
                }
            }
            (Phase::Gates, Outcome::Examined(findings)) => {
                self.findings = findings;
                Ok(Phase::Review)
            }
            (Phase::Security, Outcome::Examined(findings)) => self.after_security(findings, terms),
            (_, Outcome::Examined(findings)) => self.after_review(findings, terms),
            (_, Outcome::Passed(pass)) => {
                self.pass = Some(pass);
                self.close_round(terms)
            }
            (_, Outcome::Faulted(findings)) => {
                self.findings.extend(findings);
                self.close_round(terms)
            }
            (_, Outcome::Conflicted { reason, rebased }) => {
                (self.rebased, self.landing) = (Some(rebased), None);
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
            (phase, Outcome::Finished(_) | Outcome::Halted(_)) => Ok(phase),
        }
    }

    fn add_targets(&mut self, targets: Vec<String>) {
        for target in targets {
            if !self.targets.contains(&target) {
                self.targets.push(target);
            }
        }
    }

    fn towards_building(&mut self, terms: Terms) -> Phase {
        match (terms.brief.workflow, &self.reproduction, &self.card) {
            (Workflow::Bugfix, None, _) => Phase::Reproduce,
            (Workflow::Change | Workflow::Bugfix, _, None) => Phase::Map,
            _ => {
                let card = self
                    .card
                    .get_or_insert_with(|| Card::open(&terms.brief.text));
                (card.id, card.hardware) =
                    (terms.task.into(), card.hardware || terms.brief.hardware);
                let Some(moved_to) = &terms.brief.moved_to else {
                    return Phase::Build;
                };
                // What it changed was never held against the release globs.
                (self.candidate, card.grade) = (moved_to.clone(), Grade::Release);
                Phase::Gates
            }
        }
    }

    /// The only way to land. A project may have gained its surface while the task was parked.
    fn towards_merging(&self, terms: Terms) -> Phase {
        match terms.brief.moved_to {
            _ if self.needs_qa(terms) && self.standing_pass().is_none() => Phase::Qa,
            Some(_) => Phase::Publish,
            None => Phase::Merge,
        }
    }
}

/// The findings that block, one to a line.
pub fn listed(findings: &[Finding]) -> String {
    let line = |finding: &Finding| {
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
