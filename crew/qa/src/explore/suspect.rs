//! What a search has seen go wrong, before any replay has confirmed it. Pure.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::checks::{BLANK, HANG, THROWN};
use crate::finding::KeyedFinding;

pub const SPINNER: &str = "endless-spinner";
pub const STUCK_DIALOG: &str = "stuck-dialog";
pub const JUNK_TEXT: &str = "junk-text";
pub const MARKUP: &str = "rendered-markup";
pub const LOST_TEXT: &str = "lost-text";
pub const NOT_SAVED: &str = "not-saved";
pub const DOUBLE_SUBMIT: &str = "double-submit";
pub const BROKEN_BACK: &str = "broken-back";

/// The rules that only exploring applies.
pub const RULES: [&str; 8] = [
    SPINNER,
    STUCK_DIALOG,
    JUNK_TEXT,
    MARKUP,
    LOST_TEXT,
    NOT_SAVED,
    DOUBLE_SUBMIT,
    BROKEN_BACK,
];

/// Of each severity. More than this are not kept, so that memory stays bounded.
const MOST_SUSPECTS: usize = 200;

/// Begins each word that the explorer makes up, so that it knows its own text wherever that shows.
pub const MARKER_START: &str = "Qav";

/// Repeated to make a long word.
pub const FILLER: &str = "Lorem";
/// Enough of that word to know it by.
pub const LONG_WORD_START: &str = "LoremLorem";

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("(?i){MARKER_START}[a-z]{{4}}")).expect("the pattern is valid")
});

pub fn markers_in(text: &str) -> impl Iterator<Item = &str> {
    MARKER.find_iter(text).map(|found| found.as_str())
}

/// The text in lower case, without what differs between one row, id or try and another.
pub fn general(text: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let ids = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[a-z]*\d[0-9a-z]{7,}\b";
        Regex::new(&format!(r"{ids}|\d+([.,:]\d+)*")).expect("the pattern is valid")
    });
    let text = MARKER.replace_all(text, "*").to_lowercase();
    NUMBER.replace_all(&text, "#").into_owned()
}

/// Equal for two findings that are likely to have one cause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FaultKey(String);

impl FaultKey {
    pub fn of(found: &KeyedFinding) -> Self {
        let finding = &found.finding;
        // An element's words differ from row to row, and so does its place among its siblings.
        if let Some(selector) = &finding.selector {
            let last = selector.rsplit(" > ").next().unwrap_or_default();
            return Self(format!("{} {}", finding.rule, general(last)));
        }
        if finding.rule == BLANK {
            return Self(
                general(found.key.as_str().split('?').next().unwrap_or_default())
                    .replace(" is blank", ""),
            );
        }
        // Two statuses are two faults.
        if let Some((request, outcome)) = found.key.as_str().split_once('→') {
            return Self(general(request) + outcome);
        }
        // The first line of one stack trace is that of any other.
        let thrown = finding.message.split_once(THROWN).unwrap_or_default().1;
        Self(general(&format!("{} {thrown}", found.key.as_str())))
    }
}

#[derive(Clone)]
pub struct Suspect<Path> {
    pub found: KeyedFinding,
    pub fault: FaultKey,
    /// Another suspect with this too is likely to have the same cause.
    pub likeness: Option<String>,
    pub path: Path,
    /// Of two paths to one fault, the one with the lower cost is kept.
    pub cost: usize,
}

impl<Path> Suspect<Path> {
    pub fn new(found: KeyedFinding, path: Path, cost: usize) -> Self {
        Self {
            fault: FaultKey::of(&found),
            found,
            likeness: None,
            path,
            cost,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.fault == other.fault || (self.likeness.is_some() && self.likeness == other.likeness)
    }

    /// A replay waits for as long as its journey allows for what never comes.
    pub fn time_to_replay(&self) -> Duration {
        let seconds = match self.found.finding.rule.as_str() {
            HANG => 35,
            rule if rule == BLANK || RULES.contains(&rule) => 12,
            _ => 2,
        };
        Duration::from_secs(seconds)
    }
}

impl<Path> Display for Suspect<Path> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finding = &self.found.finding;
        write!(f, "{}: {}", finding.rule, finding.message)
    }
}

/// One for each fault, in the order in which they were first seen.
pub struct Suspects<Path>(Vec<Suspect<Path>>);

impl<Path> Default for Suspects<Path> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Path> Suspects<Path> {
    pub fn add(&mut self, suspect: Suspect<Path>) {
        let rank = |suspect: &Suspect<Path>| (suspect.found.finding.severity, suspect.cost);
        let severity = suspect.found.finding.severity;
        let like = |known: &&Suspect<Path>| known.found.finding.severity == severity;
        let has_room = self.0.iter().filter(like).count() < MOST_SUSPECTS;
        match self.0.iter_mut().find(|known| known.is_like(&suspect)) {
            Some(known) if rank(&suspect) < rank(known) => *known = suspect,
            None if has_room => self.0.push(suspect),
            _ => {}
        }
    }

    pub fn defects(&self) -> usize {
        let is_defect = |suspect: &&Suspect<Path>| suspect.found.finding.is_defect();
        self.0.iter().filter(is_defect).count()
    }

    /// One of each rule comes first, in case there is no time for the rest.
    pub fn take(&mut self) -> Vec<Suspect<Path>> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        let mut ranked = Vec::new();
        for suspect in std::mem::take(&mut self.0) {
            let finding = &suspect.found.finding;
            let count = counts.entry(finding.rule.clone()).or_default();
            *count += usize::from(finding.is_defect());
            ranked.push((*count, suspect));
        }
        ranked.sort_by_key(|(count, suspect)| (*count, suspect.time_to_replay()));
        ranked.into_iter().map(|(_, suspect)| suspect).collect()
    }
}

#[cfg(test)]
mod tests {
    use crew_evidence::Severity;

    use super::*;

    #[test]
    fn one_fault_keeps_its_cheapest_path_whatever_row_it_showed_in() {
        let suspect = |rule, message, cost| {
            Suspect::new(
                KeyedFinding::new(rule, Severity::Defect, 0, message),
                cost,
                cost,
            )
        };
        let mut suspects = Suspects::default();
        suspects.add(suspect("failed-request", "POST /a/12/qavelin → 500", 9));
        suspects.add(suspect("failed-request", "GET /b → 404", 1));
        suspects.add(suspect("failed-request", "POST /a/7/Qavorat → 500", 4));
        suspects.add(suspect("exception", "TypeError", 2));
        let costs: Vec<usize> = suspects.take().iter().map(|kept| kept.path).collect();
        assert_eq!(costs, [4, 2, 1]);
    }
}
