//! Why a task waits for a person, and what that person can do.

use crew_evidence::Surface;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Park {
    pub code: ParkCode,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ParkCode {
    QaVisualLoopUnavailable,
    QaTerminalLoopUnavailable,
    QaRenderingImpossible,
    QaExecutionImpossible,
    StallSameDiff,
    StallSameFinding,
    ReworkBudgetExhausted,
    RetriesExhausted,
    SpendExhausted,
    ScopeViolation,
    FilteredFile,
    NoChange,
    SecurityFindings,
    RoleBlocked,
    NotReproduced,
    BaselineUnavailable,
    EvidenceTampered,
    MergeConflict,
    PushRefused,
    AgentAuth,
    AgentQuota,
    AgentModel,
    FenceUnavailable,
    PublishUnverified,
    UpgradeUnknownBase,
    UpgradeHistoryRewritten,
    UpgradeBadVersion,
    UpgradeCrewTooOld,
    UpgradeRejected,
    UpgradeBadSource,
    UpgradeDowngrade,
    UpgradeDeployFailed,
    UpgradeUnverified,
}

impl ParkCode {
    pub(crate) fn because(self, reason: impl AsRef<str>) -> Park {
        Park {
            code: self,
            reason: crew_agents::printable_reason(reason.as_ref()),
        }
    }

    pub(crate) fn impossible(surface: Surface) -> Self {
        match surface {
            Surface::Artifact => Self::QaRenderingImpossible,
            Surface::Terminal => Self::QaExecutionImpossible,
        }
    }

    pub(crate) fn loop_unavailable(surface: Surface) -> Self {
        if surface == Surface::Artifact {
            Self::QaVisualLoopUnavailable
        } else {
            Self::QaTerminalLoopUnavailable
        }
    }

    /// What a person can do.
    pub(crate) fn next_step(self, task: i64, project: &str) -> String {
        let resume = format!("`crew task resume {task}`");
        let note = format!("`crew task note {task} TEXT`");
        let rework = format!("`crew task resume {task} --rework`");
        let cancel = format!("`crew task cancel {task}`");
        match self {
            Self::QaVisualLoopUnavailable
            | Self::QaTerminalLoopUnavailable
            | Self::QaRenderingImpossible
            | Self::QaExecutionImpossible => {
                format!(
                    "If the machine or the project's settings are at fault, fix them (try `crew doctor`) and run {resume}. If the change is at fault, run {rework}."
                )
            }
            Self::StallSameDiff | Self::StallSameFinding | Self::ReworkBudgetExhausted => {
                format!(
                    "Say what Wren is missing with {note}. Then {resume} resets her limit of fix rounds."
                )
            }
            Self::RetriesExhausted => {
                format!("Fix the cause, then run {resume} for three more tries.")
            }
            Self::SpendExhausted => {
                format!("Run {resume} to let it spend as much again, or {cancel}.")
            }
            Self::ScopeViolation => {
                format!(
                    "That write was dropped. Run {resume} to try again, with `--card FILE` to allow more files."
                )
            }
            Self::FilteredFile => format!(
                "Nothing was pushed. Change those files yourself, then run {resume} (with --rework if it is at merge) to have Wren leave them alone. Or run {cancel}."
            ),
            Self::NoChange => {
                format!(
                    "If nothing needs doing, run {cancel}. Otherwise say more with {note} and run {resume}."
                )
            }
            Self::SecurityFindings => {
                format!(
                    "Run {rework} to have them fixed, or `crew task resume {task} --accept` to land it as it is."
                )
            }
            Self::RoleBlocked => format!("Answer with {note}, then run {resume}."),
            Self::NotReproduced => {
                format!("Give the steps with {note} and run {resume}, or run {cancel}.")
            }
            Self::BaselineUnavailable => {
                format!(
                    "Fix the branch, the project's commands (`crew project update {project}`) or the environment of `crew run`. Then run {resume}."
                )
            }
            Self::EvidenceTampered => {
                format!(
                    "Find out what altered it. {resume} moves that record aside and judges again."
                )
            }
            Self::MergeConflict => format!(
                "Run {rework} to have Wren resolve it on the current branch, or fix the branch and run {resume}."
            ),
            Self::PushRefused => format!(
                "Fix what blocks the push, then run {resume}. If the branch is protected, `--land branch` has the crew use pull requests."
            ),
            Self::AgentAuth | Self::AgentModel | Self::FenceUnavailable => {
                format!("Fix that and run {resume}. `crew doctor` checks the set-up.")
            }
            Self::AgentQuota => {
                format!("Wait for the quota to be renewed, or raise it. Then run {resume}.")
            }
            Self::PublishUnverified => {
                format!("The published folder is unchanged. Fix the cause, then run {resume}.")
            }
            Self::UpgradeUnknownBase | Self::UpgradeHistoryRewritten => format!(
                "Read the branch's history. Enrol the last commit that you trust, up to this task's, with `crew watch --project {project} --record-dashboard-sha SHA --force`, and run {resume}. Or run {cancel}."
            ),
            Self::UpgradeBadVersion | Self::UpgradeRejected => {
                format!(
                    "Push a fix, which `crew watch` files as a new task, and run {cancel}. To try this commit again, run {resume}."
                )
            }
            Self::UpgradeCrewTooOld => {
                format!("Upgrade the crew (see docs/upgrades.md), then run {resume}.")
            }
            Self::UpgradeBadSource => {
                format!(
                    "Run {cancel}, and file it again with `source: repo` or `source: git@X.Y.Z` as its first line."
                )
            }
            Self::UpgradeDowngrade => {
                format!("Run {cancel}. `crew release rollback` goes back to an earlier release.")
            }
            Self::UpgradeDeployFailed => {
                format!(
                    "The current release stays. Fix the cause and run {resume}, or run {cancel}."
                )
            }
            Self::UpgradeUnverified => {
                format!(
                    "Go back with `crew release rollback` and run {cancel}, or fix the cause and run {resume}."
                )
            }
        }
    }
}
