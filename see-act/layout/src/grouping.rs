//! Makes one finding of like elements that have the same fault.

use std::collections::HashMap;

use crew_evidence::Severity;

use crate::rules::{GroupBy, Hit, Rule, RuleInput};
use crate::scene::Scene;

/// Identifies a group at any width of the window.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupKey {
    rule: &'static str,
    group_by: GroupBy,
    similarity_key: String,
    is_unsure: bool,
}

pub struct Group {
    pub key: GroupKey,
    pub rule: &'static Rule,
    /// In the page's order. There is at least one.
    pub hits: Vec<Hit>,
}

impl Group {
    /// The hit that the finding describes.
    pub fn lead(&self) -> &Hit {
        &self.hits[0]
    }

    pub fn severity(&self) -> Severity {
        if self.key.is_unsure {
            Severity::Note
        } else {
            self.rule.severity
        }
    }

    pub fn into_unsure(mut self) -> Self {
        self.key.is_unsure = true;
        self
    }
}

/// Applies the rules, and groups what each of them finds.
pub fn find_groups(rules: &[&'static Rule], input: &RuleInput) -> Vec<Group> {
    rules
        .iter()
        .flat_map(|rule| group(input.scene, rule, rule.hits(input)))
        .collect()
}

fn group(scene: &Scene, rule: &'static Rule, mut hits: Vec<Hit>) -> Vec<Group> {
    hits.sort_by_key(|hit| hit.node);
    let mut groups = Vec::<Group>::new();
    let mut places = HashMap::new();
    for hit in hits {
        let similarity_key = if matches!(hit.group_by, GroupBy::LikeElements(_)) {
            scene.similarity_key(hit.node)
        } else {
            String::new()
        };
        let key = GroupKey {
            rule: rule.name,
            group_by: hit.group_by.clone(),
            similarity_key,
            is_unsure: hit.is_unsure,
        };
        let place = *places.entry(key.clone()).or_insert_with(|| {
            groups.push(Group {
                key,
                rule,
                hits: Vec::new(),
            });
            groups.len() - 1
        });
        groups[place].hits.push(hit);
    }
    groups
}
