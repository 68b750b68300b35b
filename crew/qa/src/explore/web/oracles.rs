//! What a person would notice, with no specification, in the last step of a visit. Pure.
//!
//! Each oracle that the ordinary judge lacks also says what a journey should expect instead.

mod controls;
mod double_submit;
mod lost_text;
mod navigation;
mod not_saved;
mod requests;
mod text;

use crew_evidence::Severity;
use see_act::Control;
use see_act::request::{Expectations, Target, TargetText};

pub use self::requests::allow_refusals;
use super::page::Page;
use super::step::Step;
use crate::finding::{FindingKey, KeyedFinding};

#[derive(Clone)]
pub struct Sighting {
    pub found: KeyedFinding,
    pub proof: Proof,
    /// It is no defect if a control of this kind is ever seen to do something.
    pub unless_useful: Option<String>,
    /// Another sighting with this too is likely to have the same cause.
    pub likeness: Option<String>,
}

/// How a journey shows the fault.
#[derive(Clone)]
pub enum Proof {
    /// The judge finds it in the steps alone.
    Judge,
    Expectation(Box<Expectations>),
    /// What to expect is what a single click gives. The marker is the text that shows twice, if any does.
    SingleClick {
        marker: Option<String>,
    },
}

impl Sighting {
    /// `key` is what the fault is known by, after its rule.
    fn defect(rule: &str, key: &str, message: &str, proof: Proof) -> Self {
        let found = KeyedFinding {
            key: FindingKey::new(&format!("{rule} {key}")),
            ..KeyedFinding::new(rule, Severity::Defect, 0, message)
        };
        Self {
            proof,
            ..Self::of_the_judge(found)
        }
    }

    fn expecting(rule: &str, key: &str, message: &str, expectations: Expectations) -> Self {
        Self::defect(
            rule,
            key,
            message,
            Proof::Expectation(Box::new(expectations)),
        )
    }

    #[must_use]
    fn a_note_if(mut self, is_in_doubt: bool) -> Self {
        if is_in_doubt {
            self.found.finding.severity = Severity::Note;
        }
        self
    }

    pub fn of_the_judge(found: KeyedFinding) -> Self {
        Self {
            found,
            proof: Proof::Judge,
            unless_useful: None,
            likeness: None,
        }
    }
}

pub fn expect_text(words: &str) -> Expectations {
    Expectations {
        expect: vec![words.to_owned()],
        ..Expectations::default()
    }
}

fn expect_gone(words: &str) -> Expectations {
    Expectations {
        expect_gone: vec![words.to_owned()],
        ..Expectations::default()
    }
}

/// None for a field that its name alone does not find.
fn expect_value(field: &Control, value: &str, page: &Page) -> Option<Expectations> {
    let is_a_rival = |other: &Control| {
        other.number != field.number && other.role == field.role && other.name == field.name
    };
    if field.name.is_empty() || field.name.contains('=') || page.has_control(is_a_rival) {
        return None;
    }
    let target: Target = format!("{}:{}", field.role, field.name).parse().ok()?;
    Some(Expectations {
        expect_value: vec![TargetText(target, value.to_owned())],
        ..Expectations::default()
    })
}

/// `lacks_backend` means that the app is a folder with no `--proxy`.
pub fn sightings(steps: &[Step], origin: Option<&str>, lacks_backend: bool) -> Vec<Sighting> {
    let Some(step) = steps.last() else {
        return Vec::new();
    };
    let mut found: Vec<Sighting> = step
        .findings
        .iter()
        .cloned()
        .map(Sighting::of_the_judge)
        .collect();
    found.extend(requests::failures(step, origin, lacks_backend));
    // Whatever else is wrong is likely to follow from an exception or a failed request.
    let is_explained = found
        .iter()
        .any(|sighting| sighting.found.finding.is_defect() || sighting.found.needs_backend);
    if step.is_stuck || (is_explained && step.made.is_some()) {
        return found;
    }
    found.extend(text::junk(&step.after));
    found.extend(text::junk_in_a_field(&step.after));
    found.extend(text::markup(steps));
    if is_explained {
        return found;
    }
    let first_that_applies = navigation::broken_back(steps)
        .or_else(|| navigation::never_ready(step))
        .or_else(|| controls::stuck_dialog(steps))
        .or_else(|| controls::dead_control(steps))
        .or_else(|| lost_text::lost_text(steps))
        .or_else(|| not_saved::undone_by_reload(steps))
        .or_else(|| double_submit::submitted_twice(steps));
    found.extend(first_that_applies);
    found
}
