//! What a person can do about a parked task, in the words of the place where they read it.

use super::ParkCode;

/// How each thing is done there.
pub(crate) struct Controls {
    /// The verb for using one, within a sentence and at its start.
    run: [&'static str; 2],
    resume: String,
    rework: String,
    accept: String,
    cancel: String,
    /// Where an answer goes.
    in_a_note: String,
}

impl Controls {
    pub(crate) fn of_the_command_line(task: i64) -> Self {
        Self {
            run: ["run", "Run"],
            resume: format!("`crew task resume {task}`"),
            rework: format!("`crew task resume {task} --rework`"),
            accept: format!("`crew task resume {task} --accept`"),
            cancel: format!("`crew task cancel {task}`"),
            in_a_note: format!("with `crew task note {task} TEXT`"),
        }
    }

    pub(crate) fn of_the_dashboard() -> Self {
        Self {
            run: ["press", "Press"],
            resume: "“Resume”".to_owned(),
            rework: "“Send back to Wren”".to_owned(),
            accept: "“Accept and land”".to_owned(),
            cancel: "“Cancel the task”".to_owned(),
            in_a_note: "in the box below".to_owned(),
        }
    }
}

impl ParkCode {
    pub(crate) fn advice(self, task: i64, project: &str, controls: &Controls) -> String {
        let Controls {
            run: [run, first_run],
            resume,
            rework,
            accept,
            cancel,
            in_a_note,
        } = controls;
        match self {
            Self::QaVisualLoopUnavailable
            | Self::QaTerminalLoopUnavailable
            | Self::QaRenderingImpossible
            | Self::QaExecutionImpossible => format!(
                "If the machine or the project's settings are at fault, fix them (try `crew doctor`) and {run} {resume}. If the change is at fault, {run} {rework}."
            ),
            Self::StallSameDiff | Self::StallSameFinding | Self::ReworkBudgetExhausted => {
                format!(
                    "Say what Wren is missing {in_a_note}. Then {resume} resets her limit of fix rounds."
                )
            }
            Self::RetriesExhausted => {
                format!("Fix the cause, then {run} {resume} for three more tries.")
            }
            Self::SpendExhausted => {
                format!("{first_run} {resume} to let it spend as much again, or {cancel}.")
            }
            Self::ScopeViolation => format!(
                "That write was dropped. {first_run} {resume} to try again. To allow more files, give it a new card with `crew task resume {task} --card FILE`."
            ),
            Self::FilteredFile => format!(
                "Nothing was pushed. Change those files yourself, then {run} {resume} ({rework} if it is at merge) to have Wren leave them alone. Or {run} {cancel}."
            ),
            Self::NoChange => {
                format!(
                    "If nothing needs doing, {run} {cancel}. Otherwise say more {in_a_note} and {run} {resume}."
                )
            }
            Self::SecurityFindings => {
                format!("{first_run} {rework} to have them fixed, or {accept} to land it as it is.")
            }
            Self::RoleBlocked => format!("Answer {in_a_note}, then {run} {resume}."),
            Self::NotReproduced => {
                format!("Give the steps {in_a_note} and {run} {resume}, or {run} {cancel}.")
            }
            Self::BaselineUnavailable => format!(
                "Fix the branch, the project's commands (`crew project update {project}`) or the environment of `crew run`. Then {run} {resume}."
            ),
            Self::EvidenceTampered => {
                format!(
                    "Find out what altered it. {resume} moves that record aside and judges again."
                )
            }
            Self::MergeConflict => format!(
                "{first_run} {rework} to have Wren resolve it on the current branch, or fix the branch and {run} {resume}."
            ),
            Self::PushRefused => format!(
                "Fix what blocks the push, then {run} {resume}. If the branch is protected, `--land branch` has the crew use pull requests."
            ),
            Self::AgentAuth | Self::AgentModel | Self::FenceUnavailable => {
                format!("Fix that and {run} {resume}. `crew doctor` checks the set-up.")
            }
            Self::AgentQuota => {
                format!("Wait for the quota to be renewed, or raise it. Then {run} {resume}.")
            }
            Self::PublishUnverified => {
                format!("The published folder is unchanged. Fix the cause, then {run} {resume}.")
            }
            Self::UpgradeUnknownBase | Self::UpgradeHistoryRewritten => format!(
                "Read the branch's history. Enrol the last commit that you trust, up to this task's, with `crew watch --project {project} --record-dashboard-sha SHA --force`, and {run} {resume}. Or {run} {cancel}."
            ),
            Self::UpgradeBadVersion | Self::UpgradeRejected => format!(
                "Push a fix, which `crew watch` files as a new task, and {run} {cancel}. To try this commit again, {run} {resume}."
            ),
            Self::UpgradeCrewTooOld => {
                format!("Upgrade the crew (see docs/upgrades.md), then {run} {resume}.")
            }
            Self::UpgradeBadSource => format!(
                "{first_run} {cancel}, and file it again with `source: repo` or `source: git@X.Y.Z` as its first line."
            ),
            Self::UpgradeDowngrade => {
                format!(
                    "{first_run} {cancel}. `crew release rollback` goes back to an earlier release."
                )
            }
            Self::UpgradeDeployFailed => {
                format!(
                    "The current release stays. Fix the cause and {run} {resume}, or {run} {cancel}."
                )
            }
            Self::UpgradeUnverified => format!(
                "Go back with `crew release rollback` and {run} {cancel}, or fix the cause and {run} {resume}."
            ),
        }
    }

    /// For the command line.
    pub(crate) fn next_step(self, task: i64, project: &str) -> String {
        self.advice(task, project, &Controls::of_the_command_line(task))
    }
}
