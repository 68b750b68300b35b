//! A finding with the key that it is known by. Pure.

use std::collections::HashMap;

use crew_evidence::text::counted;
use crew_evidence::{Finding, Severity};
use serde::{Deserialize, Serialize};

/// The same for one fault in any run:
/// a rule and what it is about, with no step number, line or port.
/// Users' lists of accepted findings hold these, so their wording does not change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FindingKey(String);

impl FindingKey {
    pub fn new(text: &str) -> Self {
        let words: Vec<&str> = text.split_whitespace().collect();
        Self(words.join(" "))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyedFinding {
    pub finding: Finding,
    pub key: FindingKey,
    /// Whether the baseline has it too, where the same element could be found there.
    pub is_in_baseline: Option<bool>,
    /// It is a failed request that only a backend could have answered.
    pub needs_backend: bool,
}

impl KeyedFinding {
    /// Its key is its rule and its message.
    pub fn new(rule: &str, severity: Severity, step: u32, message: &str) -> Self {
        Self {
            finding: Finding::new(rule, severity, step, message),
            key: FindingKey::new(&format!("{rule} {message}")),
            is_in_baseline: None,
            needs_backend: false,
        }
    }

    /// Rewrites its key and its words.
    pub fn reword(&mut self, rewrite: &dyn Fn(&str) -> String) {
        self.key = FindingKey::new(&rewrite(self.key.as_str()));
        self.finding.message = rewrite(&self.finding.message);
        self.finding.element = self.finding.element.as_deref().map(rewrite);
    }

    /// Makes it a note, and says why.
    pub fn excuse(&mut self, why: &str) {
        self.finding.severity = Severity::Note;
        self.finding.message += &format!(" ({why})");
    }
}

/// Each worker's app and each baseline has a port of its own, which its words may give.
pub fn without_port(text: &str, origin: Option<&str>) -> String {
    match origin.and_then(|origin| origin.rsplit_once(':')) {
        Some((_, port)) if port.parse::<u16>().is_ok() => {
            text.replace(&format!(":{port}"), ":PORT")
        }
        _ => text.to_owned(),
    }
}

/// One finding for each key and for each cause, at the step where it first showed.
/// Defects come first.
pub fn distinct(mut findings: Vec<KeyedFinding>) -> Vec<Finding> {
    // Of two with one key, the one that gives the widths says more.
    findings.sort_by_key(|KeyedFinding { finding, .. }| {
        (finding.severity, finding.widths.is_empty(), finding.step)
    });
    let mut places = HashMap::new();
    let mut unique: Vec<Finding> = Vec::new();
    for KeyedFinding { finding, key, .. } in findings {
        let place = *places.entry(key).or_insert(unique.len());
        match unique.get_mut(place) {
            Some(first) if first.severity == finding.severity => first.also_at.push(finding.step),
            Some(_) => {}
            None => unique.push(finding),
        }
    }
    unique.sort_by_key(|finding| (finding.severity, finding.step));
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    for finding in unique {
        match groups
            .iter_mut()
            .find(|group| have_one_cause(&group[0], &finding))
        {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups.into_iter().map(merged).collect()
}

/// The source is left out, as pages may each have a copy of one style.
fn have_one_cause(a: &Finding, b: &Finding) -> bool {
    let (Some(Some(one)), Some(Some(other))) = (&a.cause, &b.cause) else {
        return false;
    };
    a.severity == b.severity
        && one.selector == other.selector
        && one.declaration == other.declaration
}

/// The first stands for them all.
fn merged(mut group: Vec<Finding>) -> Finding {
    let mut lead = group.remove(0);
    lead.also_at.extend(group.iter().flat_map(Finding::steps));
    lead.also_at.retain(|step| ![0, lead.step].contains(step));
    lead.also_at.sort_unstable();
    lead.also_at.dedup();
    let others: usize = group.iter().map(|other| other.count.unwrap_or(1)).sum();
    if others > 0 {
        lead.message += &format!(
            "; the same cause affects {}",
            counted(others, "more element")
        );
        lead.count = Some(lead.count.unwrap_or(1) + others);
    }
    lead
}
