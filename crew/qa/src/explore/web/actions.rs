//! What there is to try on a page, and how soon. Pure.

use see_act::FieldKind;

use super::forms::{Form, field_kind, is_a_search, takes_text};
use super::page::{ControlId, Page, PageControl, general_name};
use super::values::{Variation, is_optional, takes_free_text};
use super::words::{CLOSES, DELETES, GOES_BACK};

/// An action's rank is how many steps of travel it is worth to try something else first.
pub const AT_ONCE: u32 = 0;
pub const NEXT: u32 = 2;
pub const SOON: u32 = 5;
pub const LATER: u32 = 14;
pub const LAST: u32 = 22;

/// Of a longer list, the first of these are tried, and the last.
const MOST_OPTIONS: usize = 7;
const FEW_OPTIONS: usize = 4;
const MOST_FIELDS_EMPTIED: usize = 4;
pub const LONG: usize = 240;

#[derive(Clone, Debug)]
pub enum Task {
    Click(ControlId),
    DoubleClick(ControlId),
    Hover(ControlId),
    /// Chooses an option of a list.
    Choose(ControlId, String),
    /// Fills the form with this key, and submits it.
    Submit(String, Variation),
    Escape,
}

/// One thing to try, wherever it is offered.
#[derive(Clone)]
pub struct Offer {
    pub task: Task,
    /// The same for actions that are likely to do the same.
    pub family: String,
    /// Tells it from the rest of its family.
    pub member: String,
    /// Its family is a list's rows, as against controls that only look alike, such as those of a pager.
    pub is_in_a_row: bool,
    /// It does the same on every screen.
    pub is_global: bool,
    /// For the first of its family.
    pub rank: u32,
}

impl Offer {
    fn new(task: Task, family: String, rank: u32) -> Self {
        Self {
            task,
            family,
            member: String::new(),
            is_in_a_row: false,
            is_global: false,
            rank,
        }
    }

    pub fn submit(form: &str, variation: Variation, rank: u32) -> Self {
        let family = format!("submit {form}: {variation:?}");
        Self::new(Task::Submit(form.to_owned(), variation), family, rank)
    }

    pub fn click(control: &PageControl) -> Self {
        let facts = &control.facts;
        // The rest of a row or a dialog is seen before it goes.
        let leaves = [&DELETES, &CLOSES, &GOES_BACK]
            .iter()
            .any(|words| words.are_in(&facts.name));
        let rank = if leaves { SOON } else { AT_ONCE };
        Self {
            member: general_name(&format!("{} {}", control.id.row, facts.name)),
            is_in_a_row: facts.row.is_some(),
            is_global: facts.href.is_some() || facts.is_in_navigation,
            ..Self::new(
                Task::Click(control.id.clone()),
                control.id.kind.clone(),
                rank,
            )
        }
    }

    /// Each list's options are a family of their own.
    fn option(control: &PageControl, page: &Page) -> Self {
        let mut options = page
            .controls
            .iter()
            .filter(|other| other.facts.role == "option");
        let first = options.next().map_or("", |first| &first.id.name);
        Self {
            family: format!("option like {}", general_name(first)),
            is_in_a_row: false,
            ..Self::click(control)
        }
    }

    pub fn double_click(id: &ControlId) -> Self {
        Self::new(
            Task::DoubleClick(id.clone()),
            format!("double {}", id.kind),
            NEXT,
        )
    }
}

/// `options_of` gives the options of a list, as far as they are known.
pub fn offers_of(page: &Page, options_of: &dyn Fn(&PageControl) -> Vec<String>) -> Vec<Offer> {
    let mut offers = Vec::new();
    let is_a_submit = |id: &ControlId| {
        page.forms
            .iter()
            .any(|form| form.submit.as_ref() == Some(id))
    };
    // A drawn list that is open is used by way of its options.
    let is_usable = |control: &&PageControl| {
        !control.facts.is_disabled
            && (control.facts.role != "listbox" || control.facts.is_a_native_list())
    };
    for control in page.controls.iter().filter(is_usable) {
        let options = some_of(options_of(control), &control.facts.value);
        match field_kind(&control.facts) {
            Some(FieldKind::List) if control.facts.is_a_native_list() || !options.is_empty() => {
                offers.extend(options.into_iter().enumerate().map(|(place, option)| {
                    let family = format!("choose {option} in {}", control.id.kind);
                    // A list outside a form acts by itself, as a button does.
                    let is_due = place == 0 && control.facts.form.is_none();
                    let rank = if is_due { AT_ONCE } else { SOON - 1 };
                    Offer::new(Task::Choose(control.id.clone(), option), family, rank)
                }));
            }
            Some(FieldKind::Text) => {}
            _ if control.facts.role == "tab" && control.facts.is_selected => {}
            _ if control.facts.role == "option" => offers.push(Offer::option(control, page)),
            // Submitting a form as it stands comes after submitting it well.
            _ if is_a_submit(&control.id) => offers.push(Offer {
                rank: SOON,
                ..Offer::click(control)
            }),
            _ => offers.push(Offer::click(control)),
        }
    }
    for row in &page.hover_rows {
        offers.push(Offer::new(
            Task::Hover(row.id.clone()),
            row.id.kind.clone(),
            AT_ONCE,
        ));
    }
    for form in &page.forms {
        for (variation, rank) in variations(form, options_of) {
            let is_valid = variation == Variation::Valid;
            let mut offer = Offer::submit(&form.key, variation, rank);
            // "Book" and "Join the waiting list" do different things with one form.
            if is_valid {
                offer.family += &general_name(form.submit_name());
            }
            offers.push(offer);
        }
    }
    if page.shown.is_modal {
        offers.push(Offer::new(Task::Escape, "escape".to_owned(), LATER));
    }
    offers
}

fn some_of(mut options: Vec<String>, chosen: &str) -> Vec<String> {
    if options.len() > MOST_OPTIONS {
        options.drain(MOST_OPTIONS - 1..options.len() - 1);
    }
    options.retain(|option| option != chosen);
    options
}

fn variations(
    form: &Form,
    options_of: &dyn Fn(&PageControl) -> Vec<String>,
) -> Vec<(Variation, u32)> {
    let mut all = vec![(Variation::Valid, AT_ONCE)];
    if form.fields.iter().any(|field| is_a_search(&field.facts)) {
        all.push((Variation::Matching, SOON));
    }
    if form
        .fields
        .iter()
        .any(|field| takes_free_text(&field.facts))
    {
        all.extend([
            (Variation::Markup, NEXT + 1),
            (Variation::Long(LONG), NEXT + 1),
        ]);
    }
    let text_fields: Vec<&PageControl> = form
        .fields
        .iter()
        .filter(|field| takes_text(&field.facts))
        .collect();
    if text_fields.len() > 1 {
        for (nth, field) in text_fields.iter().enumerate() {
            let rank = match nth {
                0 => SOON,
                1..MOST_FIELDS_EMPTIED => SOON + 2 + nth as u32,
                _ => LAST,
            };
            all.push((Variation::Without(field.id.clone()), rank));
        }
    }
    if form.fields.iter().any(|field| is_optional(field, form)) && form.submit.is_some() {
        all.push((Variation::Minimal, NEXT + 1));
    }
    for field in &form.fields {
        let facts = &field.facts;
        let values = match field_kind(facts) {
            Some(FieldKind::List) if form.submit.is_some() => {
                some_of(options_of(field), &facts.value)
            }
            Some(FieldKind::Checkbox) if facts.value == "checked" => vec!["unchecked".to_owned()],
            Some(FieldKind::Checkbox | FieldKind::Radio) if facts.value != "checked" => {
                vec!["checked".to_owned()]
            }
            _ if facts.role == "spinbutton" => vec!["0".to_owned(), "-1".to_owned()],
            _ => Vec::new(),
        };
        // A long list is of records, which differ less than a few fixed choices do.
        let is_long = values.len() > FEW_OPTIONS;
        for (place, value) in values.into_iter().enumerate() {
            let rank = match place {
                _ if facts.role == "spinbutton" => LATER,
                _ if !is_long => SOON - 1,
                0 => SOON + 1,
                _ => SOON + 4,
            };
            all.push((Variation::With(field.id.clone(), value), rank));
        }
    }
    all
}
