//! The pipeline, as one pure function from what a phase found to what happens next. A model only ever advises it.

mod park;
mod progress;
mod resume;

use std::time::Duration;

use crew_evidence::text::counted;

pub use self::park::{Park, ParkCode};
pub use self::progress::*;
pub use self::resume::{Way, resume};
use crate::card::{Card, Finding, Globs, Grade, Round};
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
            | Self::Conflicted { rebased: Rebased { candidate: snapshot, .. }, .. } => Some(&snapshot.commit),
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
    let is_free = matches!(progress.phase, Phase::Capture | Phase::Gates) || progress.phase.is_alone();
    // A push that may have gone through must be looked into, however many workers died at it.
    if tries > MOST_TRIES * if progress.landing.is_some() { 2 } else { 1 } {
        Some(out_of_tries(progress, "its worker stopped before it ended"))
    } else if let Some(cap) = terms.project.cost_cap.filter(|cap| dollars >= *cap && !is_free) {
        Some(ParkCode::SpendExhausted.because(format!("it has cost ${dollars:.2}, and the cap is ${cap:.2}")))
    } else {
        let cap = terms.project.token_cap.filter(|cap| tokens >= *cap && !is_free)?;
        Some(ParkCode::SpendExhausted.because(format!("it has used {tokens} tokens, and the cap is {cap}")))
    }
}

fn out_of_tries(progress: &Progress, last: &str) -> Park {
    ParkCode::RetriesExhausted.because(format!("{} failed {MOST_TRIES} times. The last time, {last}", progress.phase))
}

/// `tries` counts the one that has just ended.
pub fn step(mut progress: Progress, outcome: Outcome, tries: i64, terms: Terms) -> (Progress, Next) {
    progress.setback = None;
    let next = match outcome {
        Outcome::Halted(Halt::Failed(why)) if tries < MOST_TRIES => {
            progress.setback = Some(why);
            Ok(Next::Again { tries, pause: PAUSE_AFTER_A_FAILURE })
        }
        Outcome::Halted(Halt::Failed(why)) => Err(out_of_tries(&progress, &why)),
        Outcome::Halted(Halt::Postponed { pause, why }) => {
            progress.setback = Some(why);
            Ok(Next::Again { tries: tries - 1, pause })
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
        self.pass.as_ref().filter(|pass| pass.tree == self.candidate.tree)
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
            (_, Outcome::Triaged { base, is_experiential, layer, targets, said }) => {
                (self.base, self.candidate) = (base.clone(), base);
                (self.is_experiential, self.layer, self.triage) = (is_experiential, layer, said);
                self.add_targets(targets);
                Ok(Phase::Capture)
            }
            (_, Outcome::Captured { base, baseline }) => {
                (self.base, self.candidate, self.captured) = (base.clone(), base, self.targets.len());
                self.baseline.extend(baseline);
                self.renews_base = false;
                Ok(self.towards_building(terms))
            }
            (Phase::Reproduce, Outcome::Faulted(findings)) => {
                self.reproduction =
                    Some(findings.iter().map(|finding| finding.text.as_str()).collect::<Vec<_>>().join("\n"));
                Ok(self.towards_building(terms))
            }
            (Phase::Reproduce, Outcome::Passed(Pass { dir, attempt, .. })) => Err(ParkCode::NotReproduced
                .because(format!("the bug did not show on the base, in attempt {attempt} of {}", dir.display()))),
            (_, Outcome::Mapped { card, targets, spec }) => {
                (self.card, self.spec) = (Some(Card { hardware: false, ..*card }), Some(spec));
                self.add_targets(targets);
                Ok(if self.captured < self.targets.len() { Phase::Capture } else { self.towards_building(terms) })
            }
            (_, Outcome::Edited { snapshot, touched, change, not_done }) => {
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
            (_, Outcome::Examined(findings) | Outcome::Faulted(findings)) if terms.brief.moved_to.is_some() => {
                match listed(&findings) {
                    faults if faults.is_empty() => Ok(self.towards_merging(terms)),
                    faults => Err(ParkCode::UpgradeRejected.because(format!("it was not published:\n{faults}"))),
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
                let card = self.card.get_or_insert_with(|| Card::open(&terms.brief.text));
                (card.id, card.hardware) = (terms.task.into(), card.hardware || terms.brief.hardware);
                let Some(moved_to) = &terms.brief.moved_to else { return Phase::Build };
                // What it changed was never held against the release globs.
                (self.candidate, card.grade) = (moved_to.clone(), Grade::Release);
                Phase::Gates
            }
        }
    }

    fn refuse_out_of_scope(&self, touched: &Change) -> Result<(), Park> {
        let (who, scope, allowed) = match (self.phase, &self.card) {
            (Phase::Build, Some(card)) => {
                ("Wren", format!("the card's files ({})", card.files.join(", ")), Globs::of(&card.files))
            }
            _ => ("Tate", "the public docs".to_owned(), Globs::public_docs()),
        };
        let strays: Vec<&str> = touched
            .files
            .iter()
            .filter(|file| !allowed.cover(file) && !self.conflicts.contains(file))
            .map(String::as_str)
            .collect();
        match strays.len() {
            0 => Ok(()),
            count => Err(ParkCode::ScopeViolation.because(format!(
                "{who} wrote {} outside {scope}: {}",
                counted(count, "file"),
                strays[..count.min(20)].join(", ")
            ))),
        }
    }

    /// The round's editing is over.
    fn submit(&mut self, terms: Terms) -> Onward {
        self.phase = Phase::Build;
        if self.candidate.tree == self.base.tree {
            let excuse =
                if self.not_done.is_empty() { String::new() } else { format!(". Wren says: {}", self.not_done) };
            return Err(ParkCode::NoChange.because(format!("the round left the tree as the base has it{excuse}")));
        }
        if let Some(earlier) =
            self.history().iter().skip(self.forgiven).find(|round| round.diff_hash == self.candidate.tree)
        {
            let park = ParkCode::StallSameDiff.because(format!(
                "Wren came back with the very tree of round {}, which failed on {}",
                earlier.round,
                earlier.blocking.join(", ")
            ));
            self.stalls += 1;
            return Err(park);
        }
        let release = Globs::of(&terms.project.release_glob);
        if let Some(card) = self.card.as_mut().filter(|_| self.change.files.iter().any(|file| release.cover(file))) {
            card.grade = Grade::Release;
        }
        Ok(Phase::Gates)
    }

    fn is_blocked(&self) -> bool {
        self.findings.iter().any(|finding| finding.blocking)
    }

    fn after_review(&mut self, findings: Vec<Finding>, terms: Terms) -> Onward {
        self.findings.retain(|known| !findings.iter().any(|finding| finding.id == known.id && !known.blocking));
        self.findings.extend(findings);
        let before = self.reviewed.replace((self.candidate.clone(), self.change.files.clone()));
        self.needs_second_look =
            !self.is_blocked() && before.is_some_and(|(_, files)| !self.change.files.is_subset(&files));
        match () {
            () if self.needs_second_look => Ok(Phase::Review),
            () if !self.is_blocked() && self.needs_qa(terms) => Ok(Phase::Qa),
            () => self.close_round(terms),
        }
    }

    /// Adds the round to the history, and returns the ids that block.
    fn record_round(&mut self) -> Vec<String> {
        let findings = std::mem::take(&mut self.findings);
        let blocking: Vec<String> =
            findings.iter().filter(|finding| finding.blocking).map(|finding| finding.id.clone()).collect();
        if let Some(card) = &mut self.card {
            let verdict = if blocking.is_empty() { "PASS" } else { "NEEDS_WORK" }.to_owned();
            card.history.push(Round {
                round: card.round,
                verdict,
                blocking: blocking.clone(),
                findings,
                diff_hash: self.candidate.tree.clone(),
            });
            card.round += u32::from(!blocking.is_empty());
        }
        blocking
    }

    fn close_round(&mut self, terms: Terms) -> Onward {
        let before =
            self.history().iter().skip(self.forgiven).next_back().map_or(Vec::new(), |round| round.blocking.clone());
        let blocking = self.record_round();
        if blocking.is_empty() {
            let needs_security = self.needs_security() && terms.brief.moved_to.is_none();
            return Ok(if needs_security { Phase::Security } else { self.towards_merging(terms) });
        }
        (self.phase, self.pass) = (Phase::Build, None);
        let findings = self.history().last().map_or(String::new(), |round| listed(&round.findings));
        let failed = self.history().iter().skip(self.forgiven).filter(|round| !round.blocking.is_empty()).count();
        if let Some(id) = blocking.iter().find(|id| before.contains(id)) {
            self.stalls += 1;
            Err(ParkCode::StallSameFinding.because(format!("{id} blocked two rounds running.\n{findings}")))
        } else if self.card.as_ref().is_none_or(|card| failed > card.max_rounds as usize) {
            Err(ParkCode::ReworkBudgetExhausted
                .because(format!("it is still blocked after {}.\n{findings}", counted(failed - 1, "fix round"))))
        } else {
            Ok(Phase::Build)
        }
    }

    fn needs_security(&self) -> bool {
        let Change { files, added, removed, has_binary } = &self.change;
        let is_css = files.iter().all(|file| file.to_lowercase().ends_with(".css"));
        let is_one_line = files.len() == 1 && *added.max(removed) <= 1 && !has_binary;
        self.grade() == Grade::Release || !(is_css || is_one_line)
    }

    fn after_security(&mut self, findings: Vec<Finding>, terms: Terms) -> Onward {
        if findings.is_empty() {
            return Ok(self.towards_merging(terms));
        }
        self.findings = findings;
        Err(ParkCode::SecurityFindings.because(format!("security found:\n{}", listed(&self.findings))))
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
    let line = |finding: &Finding| format!("- {}: {}", finding.id, finding.text.trim().replace('\n', "\n  "));
    findings.iter().filter(|finding| finding.blocking).map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests;
