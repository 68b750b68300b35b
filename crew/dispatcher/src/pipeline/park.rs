//! Why a task waits for a person.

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
}
