//! Which fields belong together, and which button submits them, whether or not the markup says so. Pure.

use see_act::{Control, FieldKind};

use super::page::{ControlId, PageControl};
use super::words::{CLEARS, CLOSES, DELETES, GOES_BACK, SEARCHES, SUBMITS};

/// A button that does not say that it submits must be this close to a field, in ancestors.
const NEAR: usize = 3;

#[derive(Clone)]
pub struct Form {
    /// The same wherever the form is offered.
    pub key: String,
    pub fields: Vec<PageControl>,
    /// With none, it is submitted by pressing Enter.
    pub submit: Option<ControlId>,
}

impl Form {
    pub fn text_fields(&self) -> impl Iterator<Item = &PageControl> {
        self.fields.iter().filter(|field| takes_text(&field.facts))
    }

    pub fn submit_name(&self) -> &str {
        self.submit.as_ref().map_or("", |submit| &submit.name)
    }
}

pub fn field_kind(control: &Control) -> Option<FieldKind> {
    control.field.as_ref().map(|field| field.kind)
}

pub fn takes_text(control: &Control) -> bool {
    field_kind(control) == Some(FieldKind::Text) && control.role != "slider"
}

pub fn is_a_search(control: &Control) -> bool {
    let says_so = SEARCHES.are_in(&control.name) || SEARCHES.are_in(&control.hint);
    takes_text(control) && (control.role == "searchbox" || says_so)
}

/// The element that holds a form, and its button.
#[derive(Clone, Copy, PartialEq)]
struct Holder {
    number: u32,
    /// Its place among the controls.
    submit: Option<usize>,
}

pub fn forms_of(controls: &[PageControl]) -> Vec<Form> {
    let fields = || {
        let usable = controls.iter().enumerate();
        usable.filter(|(_, control)| control.facts.field.is_some() && !control.facts.is_disabled)
    };
    let mut groups: Vec<(Holder, Vec<usize>)> = Vec::new();
    let mut join = |holder: Holder, field: usize| {
        match groups
            .iter_mut()
            .find(|(known, _)| known.number == holder.number)
        {
            Some((_, members)) => members.push(field),
            None => groups.push((holder, vec![field])),
        };
    };
    for (index, _) in fields() {
        if let Some(holder) = holder_of(index, controls) {
            join(holder, index);
        }
    }
    let mut forms: Vec<Form> = Vec::new();
    for (holder, members) in groups {
        let fields: Vec<PageControl> = members
            .iter()
            .map(|index| controls[*index].clone())
            .collect();
        let submit = holder.submit.map(|index| controls[index].id.clone());
        let mut kinds: Vec<&str> = fields.iter().map(|field| field.id.kind.as_str()).collect();
        kinds.dedup();

        let form = Form {
            key: kinds.join(", "),
            fields,
            submit,
        };
        let can_be_submitted = form.submit.is_some() || form.text_fields().next().is_some();
        if can_be_submitted && forms.iter().all(|known| known.key != form.key) {
            forms.push(form);
        }
    }
    forms
}

fn holder_of(index: usize, controls: &[PageControl]) -> Option<Holder> {
    let field = &controls[index].facts;
    let alone = Holder {
        number: field.number,
        submit: None,
    };
    if let Some(number) = field.form {
        let is_in_it = |button: &Control| button.form == Some(number);
        let submit =
            best_button(controls, |button| is_in_it(button) && button.is_submit).or_else(|| {
                best_button(controls, |button| {
                    is_in_it(button) && SUBMITS.are_in(&button.name)
                })
            });
        return Some(Holder { number, submit });
    }
    // A box in a row of a list acts by itself.
    if field.row.is_some() && field_kind(field) == Some(FieldKind::Checkbox) {
        return None;
    }
    let later = &controls[index + 1..];
    for (height, number) in field.ancestors.iter().enumerate() {
        let is_for_it = |button: &Control| {
            let is_in_another_row = button.row.as_ref().is_some_and(|row| {
                !field.ancestors.contains(&row.number)
                    && !button.ancestors[..2.min(button.ancestors.len())].contains(number)
            });
            let says_so = if is_a_search(field) {
                SEARCHES.are_in(&button.name)
            } else {
                SUBMITS.are_in(&button.name)
                    || (height < NEAR && takes_text(field) && !button.name.is_empty())
            };
            says_so
                && button.form.is_none()
                && button.ancestors.contains(number)
                && !is_in_another_row
        };
        if let Some(button) = best_button(later, is_for_it) {
            return Some(Holder {
                number: *number,
                submit: Some(index + 1 + button),
            });
        }
    }
    takes_text(field).then_some(alone)
}

/// The place of the first that says that it submits, or else of the first.
fn best_button(controls: &[PageControl], is_wanted: impl Fn(&Control) -> bool) -> Option<usize> {
    let is_a_candidate = |index: &usize| {
        let button = &controls[*index].facts;
        let withdraws = [&CLOSES, &CLEARS, &GOES_BACK, &DELETES]
            .iter()
            .any(|words| words.are_in(&button.name));
        button.role == "button" && button.field.is_none() && is_wanted(button) && !withdraws
    };
    let candidates: Vec<usize> = (0..controls.len()).filter(is_a_candidate).collect();
    // "Add ingredient" may come before "Save".
    let says_so = |index: &&usize| SUBMITS.are_in(&controls[**index].facts.name);
    let only_adds = |index: &&usize| controls[**index].facts.name.to_lowercase().contains("add");
    let saying_so = || candidates.iter().filter(says_so);
    let best = saying_so()
        .find(|index| !only_adds(index))
        .or(saying_so().next());
    best.or(candidates.first()).copied()
}
