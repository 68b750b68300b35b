//! The lines that a worker prints as it goes.

use std::fmt::{self, Display};

use crew_agents::ReviewFinding;
use crew_evidence::text::{clipped, counted, headline};

use crate::git::short;
use crate::pipeline::{MOST_TRIES, Outcome, Phase, PhaseError, Progress};
use crate::project::Settings;

#[derive(Clone, Debug)]
pub struct LogLine {
    about: Option<(i64, Phase)>,
    text: String,
}

impl LogLine {
    pub(super) fn for_worker(text: String) -> Self {
        Self { about: None, text }
    }

    pub(super) fn for_task(task: i64, phase: Phase, text: String) -> Self {
        Self {
            about: Some((task, phase)),
            text,
        }
    }
}

impl Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lead = self.about.map_or(String::new(), |(task, phase)| {
            format!("task {task}  {phase:<9}  ")
        });
        write!(
            f,
            "{lead}{}",
            self.text
                .replace('\n', &format!("\n{}", " ".repeat(lead.len())))
        )
    }
}

/// That a phase begins, if it is one that takes a while.
pub(super) fn start_text(progress: &Progress, tries: i64) -> Option<String> {
    let doing = match progress.phase {
        Phase::Triage => "Sage is reading the task".to_owned(),
        Phase::Reproduce => "trying to make the bug happen".to_owned(),
        Phase::Map => "Mara is writing the spec".to_owned(),
        Phase::Build => format!(
            "Wren is building, in round {}",
            progress.card.as_ref().map_or(1, |card| card.round)
        ),
        Phase::Docs => "Tate is checking the docs".to_owned(),
        Phase::Review => "Cass is reading the diff".to_owned(),
        Phase::Qa => "Hazel is using it".to_owned(),
        Phase::Security => "reading the final diff".to_owned(),
        Phase::Publish => "building what has landed".to_owned(),
        Phase::Deploy => "installing the release".to_owned(),
        _ => return None,
    };
    Some(if tries > 1 {
        format!("{doing} (try {tries} of {MOST_TRIES}) …")
    } else {
        format!("{doing} …")
    })
}

fn blocked_by(findings: &[ReviewFinding]) -> Option<String> {
    let line = |finding: &ReviewFinding| {
        format!("{}: {}", finding.id, clipped(&headline(&finding.text), 200))
    };
    let lines: Vec<_> = findings
        .iter()
        .filter(|finding| finding.blocking)
        .map(line)
        .collect();
    if lines.is_empty() {
        None
    } else {
        Some(lines.join("\n"))
    }
}

/// What a phase found, unless a note or a park says it.
pub(super) fn outcome_text(outcome: &Outcome, phase: Phase, project: &Settings) -> Option<String> {
    Some(match outcome {
        Outcome::Triaged {
            is_experiential: true,
            ..
        } => "a user could notice this".to_owned(),
        Outcome::Triaged { .. } => "no user could notice this".to_owned(),
        Outcome::Mapped { card, .. } => {
            format!(
                "{} ({})",
                clipped(&card.goal, 200),
                clipped(&card.files.join(", "), 200)
            )
        }
        Outcome::Edited { touched, .. } if touched.files.is_empty() => "no change".to_owned(),
        Outcome::Edited { touched, .. } => {
            format!(
                "{}, +{} −{}",
                counted(touched.files.len(), "file"),
                touched.added,
                touched.removed
            )
        }
        Outcome::Examined(findings) => match blocked_by(findings) {
            Some(lines) => lines,
            None if phase == Phase::Gates => "green".to_owned(),
            None => "PASS".to_owned(),
        },
        Outcome::Passed(_) if phase == Phase::Reproduce => "not reproduced".to_owned(),
        Outcome::Passed(pass) | Outcome::PassedWithJourney { pass, .. } => format!(
            "PASS: {}",
            pass.dir
                .join(format!("report-{}.html", pass.attempt))
                .display()
        ),
        Outcome::Faulted(findings) => {
            format!(
                "{}, {}",
                if phase == Phase::Qa {
                    "FAIL"
                } else {
                    "reproduced"
                },
                blocked_by(findings)?
            )
        }
        Outcome::Landed(landing) => {
            let lead = if project.publish_dir.is_none() {
                "done: "
            } else {
                ""
            };
            format!("{lead}{} is on {}", short(&landing.commit), landing.branch)
        }
        Outcome::Deployed(deployment) => format!("release {} is current", deployment.release),
        Outcome::Finished(how) => how.clone(),
        Outcome::Error(PhaseError::Failed(why)) => why.clone(),
        Outcome::Error(PhaseError::Postponed { pause, why }) => {
            format!(
                "{why}\nWaiting {}, at no cost in tries",
                humantime::format_duration(*pause)
            )
        }
        Outcome::Captured { .. }
        | Outcome::Conflicted { .. }
        | Outcome::Error(PhaseError::Parked(_)) => return None,
    })
}
