//! A scene with what the rules found in it, and the questions that `--explain` asks of two.

use crew_evidence::Severity;

use crate::grouping::Group;
use crate::scene::Scene;

pub struct Analysis {
    pub scene: Scene,
    pub groups: Vec<Group>,
}

impl Analysis {
    /// Whether, in `after`, the group's element is still drawn and the rule finds nothing on it,
    /// inside it or on its ancestors.
    pub fn is_cleared_in(&self, group: &Group, after: &Self) -> bool {
        let node = group.lead().node;
        let Some(element) = after.scene.find(&self.scene.element_id(node)) else {
            return false;
        };
        let mut subtree = after.scene.subtree(element);
        if self.scene.is_laid_out(node) && !subtree.any(|inner| after.scene.is_laid_out(inner)) {
            return false;
        }
        !after
            .groups
            .iter()
            .filter(|other| other.rule.name == group.rule.name)
            .flat_map(|other| &other.hits)
            .any(|hit| after.scene.are_related(hit.node, element))
    }

    pub fn has_a_defect_missing_from(&self, before: &Self) -> bool {
        self.groups.iter().any(|group| {
            group.severity() == Severity::Defect
                && !before.groups.iter().any(|old| old.key == group.key)
        })
    }
}
