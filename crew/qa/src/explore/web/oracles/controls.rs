//! Controls that do nothing, and dialogs that stay.

use std::sync::LazyLock;

use crew_evidence::Severity;
use regex::Regex;
use see_act::request::Expectations;
use see_act::{Control, IdleClick};

use super::{Proof, Sighting, expect_gone};
use crate::checks;
use crate::explore::suspect::{STUCK_DIALOG, general};
use crate::explore::web::forms::is_a_search;
use crate::explore::web::page::{Page, is_fit_to_expect};
use crate::explore::web::step::{Move, Step};
use crate::explore::web::words::{
    ALWAYS_ACTS, CLEARS, CLOSES, DECREASES, INCREASES, MAY_HAVE_NOTHING_TO_DO, NAMES_AN_ACTION,
    NEEDS_INPUT, SEARCHES, TURNS_BACK, TURNS_ON,
};

/// Whether a control had something to do when it was clicked.
enum Occasion {
    Certain,
    /// Unless it does something on another occasion.
    Likely,
    Doubtful,
}

pub fn dead_control(steps: &[Step]) -> Option<Sighting> {
    let (step, earlier) = steps.split_last()?;
    let control = step.control.as_ref()?;
    let occasion = match step.idle_click? {
        IdleClick::Doubtful => Occasion::Doubtful,
        // An item that names no action may be a choice that holds already.
        IdleClick::ClosedItsMenu if !NAMES_AN_ACTION.are_in(&control.name) => Occasion::Doubtful,
        IdleClick::ClosedItsMenu => Occasion::Likely,
        IdleClick::Dead => occasion(control, step, earlier.last()?)?,
        IdleClick::Redrew => match occasion(control, step, earlier.last()?)? {
            Occasion::Certain => Occasion::Certain,
            Occasion::Likely | Occasion::Doubtful => Occasion::Doubtful,
        },
    };
    let found = |severity| checks::dead_control(&control.role, &control.name, severity, 0);
    let kind = step.made.as_ref()?.controls().first()?.kind.clone();
    let proof = match step.idle_click? {
        // To the judge these are only notes.
        IdleClick::ClosedItsMenu | IdleClick::Redrew => {
            Proof::Expectation(Box::new(Expectations {
                expect_effect: true,
                ..Expectations::default()
            }))
        }
        IdleClick::Dead | IdleClick::Doubtful => Proof::Judge,
    };
    let (severity, unless_useful) = match occasion {
        Occasion::Certain => (Severity::Defect, None),
        Occasion::Likely => (Severity::Defect, Some(kind)),
        Occasion::Doubtful => (Severity::Note, Some(kind)),
    };
    Some(Sighting {
        proof,
        unless_useful,
        ..Sighting::of_the_judge(found(severity))
    })
}

/// None if it plainly had nothing to do.
fn occasion(control: &Control, step: &Step, previous: &Step) -> Option<Occasion> {
    let name = control.name.as_str();
    let has_just_filled = previous.only_fills();
    if let Some(form) = step.submitted_form() {
        let is_complete = form
            .text_fields()
            .all(|field| !field.facts.value.trim().is_empty());
        // A filter may have been applied as it was typed.
        let may_be_done = form.text_fields().any(|field| is_a_search(&field.facts))
            || SEARCHES.are_in(name)
            || !previous.new_lines().is_empty();
        return (has_just_filled && is_complete && !may_be_done).then_some(Occasion::Likely);
    }
    if TURNS_ON.are_in(name)
        && is_the_only_way_on(control, &step.before)
        && has_a_further_page(&step.before)
    {
        return Some(Occasion::Certain);
    }
    if CLEARS.are_in(name) && previous.filters() {
        return Some(Occasion::Likely);
    }
    let opposite = if TURNS_BACK.are_in(name) {
        Some(&TURNS_ON)
    } else {
        (DECREASES.are_in(name) || name.trim() == "-").then_some(&INCREASES)
    };
    if let Some(opposite) = opposite {
        let has_something_to_undo = previous.control.as_ref().is_some_and(|other| {
            opposite.are_in(&other.name) && are_a_pair(control, other, &step.before)
        });
        let has_stepped = previous.idle_click.is_none() && !previous.has_only_opened_something();
        return (has_something_to_undo && has_stepped).then_some(Occasion::Likely);
    }
    if CLOSES.are_in(name) && step.before.shown.is_modal {
        return Some(Occasion::Certain);
    }
    if may_lead_to_what_is_shown(control, &step.before) {
        return Some(Occasion::Doubtful);
    }
    let is_in_a_row = control.row.is_some();
    // Only its pointer cursor says that it is a control, or nothing says what it is for.
    let is_vague = name.is_empty()
        || !matches!(
            &*control.role,
            "button" | "link" | "tab" | "menuitem" | "checkbox" | "switch"
        );
    Some(if is_vague || MAY_HAVE_NOTHING_TO_DO.are_in(name) {
        Occasion::Doubtful
    } else if is_in_a_row && ALWAYS_ACTS.are_in(name) && name.len() < 40 {
        Occasion::Certain
    } else if NEEDS_INPUT.are_in(name) && step.before.has_an_empty_field_near(control) {
        Occasion::Doubtful
    } else {
        Occasion::Likely
    })
}

/// With several, such as a carousel's beside a table's, the page's count may be another's.
fn is_the_only_way_on(control: &Control, page: &Page) -> bool {
    !page.has_control(|other| {
        other.name != control.name && TURNS_ON.are_in(&other.name) && !are_near(control, other)
    })
}

/// Whether it says "Page 1 of 3" or the like, and nowhere "Page 3 of 3" or "Page 1 of 0".
fn has_a_further_page(page: &Page) -> bool {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?:page |\d ?(?:-|–|to) ?)(\d+) (?:of|/) (\d+)\b")
            .expect("the pattern is valid")
    });
    let lines = page.shown.lines.iter();
    let places = lines.filter_map(|line| PLACE.captures(&line.text));
    let number = |digits: &str| digits.parse::<u64>().unwrap_or_default();
    let are_before_the_end: Vec<bool> = places
        .map(|place| number(&place[1]) < number(&place[2]))
        .collect();
    !are_before_the_end.is_empty() && !are_before_the_end.contains(&false)
}

/// Whether they have an ancestor in common within a few levels.
fn are_near(one: &Control, other: &Control) -> bool {
    const LEVELS: usize = 3;
    let mut around_one = one.ancestors.iter().take(LEVELS);
    around_one.any(|outer| other.ancestors.iter().take(LEVELS).any(|its| its == outer))
}

/// Whether they work on one thing. `other` is from the page before, which may have been drawn anew.
fn are_a_pair(control: &Control, other: &Control, page: &Page) -> bool {
    let title = |control: &Control| control.row.as_ref()?.texts.first().cloned();
    let is_beside_it = page.has_control(|now| now.name == other.name && are_near(control, now));
    is_beside_it && title(control) == title(other)
}

/// A link to a part of this page has nothing to do if that part is in view.
fn may_lead_to_what_is_shown(control: &Control, page: &Page) -> bool {
    let has_a_fragment = control.href.as_ref().is_some_and(|href| href.contains('#'));
    let mut headings = page.shown.lines.iter().filter(|line| line.is_heading);
    let names_a_heading = headings.any(|heading| heading.text == control.name);
    has_a_fragment || (control.href.is_some() && names_a_heading)
}

pub fn stuck_dialog(steps: &[Step]) -> Option<Sighting> {
    let step = steps.last()?;
    let (before, after) = (&step.before, &step.after);
    let is_open = before.shown.is_modal || before.shown.dialogs > 0;
    let has_the_same_controls = before
        .controls
        .iter()
        .map(|control| &control.id)
        .eq(after.controls.iter().map(|control| &control.id));
    let is_unchanged = has_the_same_controls
        && before.shown.lines == after.shown.lines
        && step.dialog_messages.is_empty();
    if !is_open || !is_unchanged {
        return None;
    }
    let has_no_button =
        !before.has_control(|control| control.field.is_none() && !control.is_submit);
    let is_escape = step.made == Some(Move::Escape) && has_no_button;
    let is_its_button = step.is_a_click() && CLOSES.are_in(step.name());
    if !is_escape && !is_its_button {
        return None;
    }
    let opening = steps
        .iter()
        .rfind(|step| !step.before.shown.is_modal && step.before.shown.dialogs == 0)?;
    let mut its_own = opening.new_lines();
    its_own.retain(|line| {
        after.has_line(&line.text) && !opening.before.shows(&line.text) && is_fit_to_expect(line)
    });
    let expected = its_own
        .iter()
        .find(|line| line.is_heading)
        .or(its_own.first())?;
    let title = if before.shown.heading.is_empty() {
        &expected.text
    } else {
        &before.shown.heading
    };
    let how = if is_escape {
        "Escape".to_owned()
    } else {
        format!("{:?}", step.name())
    };
    let message = format!("{how} does not close the dialog {title:?}");
    let sighting = Sighting::expecting(
        STUCK_DIALOG,
        &general(title),
        &message,
        expect_gone(&expected.text),
    );
    // A click beside it may close it, or it may be meant to be answered.
    Some(sighting.a_note_if(is_escape))
}
