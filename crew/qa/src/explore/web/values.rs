//! What to put in a form: values that it should take, with one thing varied. Pure.

mod fitting;

use chrono::NaiveDate;
use see_act::{Control, Field, FieldKind};

use super::forms::{Form, is_a_search};
use super::page::{ControlId, Page, PageControl};
use super::words::{AGREES, plain};
use crate::explore::suspect::MARKER_START;

/// No browser knows this tag, and a sanitiser drops it, so only raw HTML makes an element of it.
pub const TAG: &str = "<typed>";
/// An app that renders these marks too takes markup on purpose.
pub const CODE_MARKS: &str = "`too`";
/// No such host can exist, so an app that fetches what was typed reaches nobody.
pub const MADE_UP_SITE: &str = "https://site.example";

#[derive(Clone, Debug, PartialEq)]
pub enum Variation {
    Valid,
    /// For a form that has refused our first idea of what is valid.
    Alternative,
    /// A search for something that is on the page.
    Matching,
    Markup,
    /// So many characters in each field of free text.
    Long(usize),
    /// Only the fields that seem to be needed.
    Minimal,
    Without(ControlId),
    With(ControlId, String),
    DoubleClick,
}

/// Makes up text. Each marker is new, so that it is known wherever it shows.
pub struct Values {
    count: u64,
    today: NaiveDate,
    /// The form at hand has refused our first idea of what is valid.
    pub is_alternative: bool,
}

impl Values {
    pub fn new(first: u64, today: NaiveDate) -> Self {
        Self {
            count: first,
            today,
            is_alternative: false,
        }
    }

    /// A word such as `Qavelin`.
    pub fn marker(&mut self) -> String {
        const VOWELS: &[u8] = b"aeiou";
        const CONSONANTS: &[u8] = b"lnrtsmdkbpzfghj";
        self.count += 1;
        let mut rest = self.count as usize;
        let mut marker = MARKER_START.to_owned();
        for letters in [VOWELS, CONSONANTS, VOWELS, CONSONANTS] {
            marker.push(char::from(letters[rest % letters.len()]));
            rest /= letters.len();
        }
        marker
    }

    /// The fields to set. `options_of` gives the options of a list, as far as they are known.
    pub fn for_form(
        &mut self,
        page: &Page,
        form: &Form,
        variation: &Variation,
        options_of: &dyn Fn(&PageControl) -> Vec<String>,
    ) -> Vec<(ControlId, String)> {
        let mut values = Vec::new();
        let mut dates = 0;
        for (index, control) in form.fields.iter().enumerate() {
            let facts = &control.facts;
            let Some(field) = &facts.field else { continue };
            let value = match (variation, field.kind) {
                (Variation::With(id, value), _) if *id == control.id => Some(value.clone()),
                (Variation::Without(id), _) if *id == control.id => Some(blank(field)),
                (Variation::Minimal, _) if is_optional(control, form) => None,
                (Variation::Matching, _) if is_a_search(facts) => word_on(page),
                (_, FieldKind::Text)
                    if field.input_type.starts_with("date") && facts.value.is_empty() =>
                {
                    dates += 1;
                    Some(self.date(facts, field, dates, self.is_alternative))
                }
                (_, FieldKind::Text) => self.text(facts, field, variation),
                (_, FieldKind::List) if is_unset(facts, field) => {
                    options_of(control).into_iter().next()
                }
                (_, FieldKind::Checkbox) if facts.value != "checked" => {
                    let is_needed = field.is_required || AGREES.are_in(&facts.name);
                    (is_needed || self.is_alternative).then(|| "checked".to_owned())
                }
                (_, FieldKind::Radio) if begins_an_unset_group(&form.fields, index, variation) => {
                    Some("checked".to_owned())
                }
                _ => None,
            };
            values.extend(
                value
                    .filter(|value| *value != facts.value)
                    .map(|value| (control.id.clone(), value)),
            );
        }
        values
    }
}

/// Whether its text can be varied freely.
pub fn takes_free_text(control: &Control) -> bool {
    let Some(field) = control
        .field
        .as_ref()
        .filter(|field| field.kind == FieldKind::Text)
    else {
        return false;
    };
    let mut values = Values::new(0, NaiveDate::default());
    values
        .text(control, field, &Variation::Markup)
        .is_some_and(|text| text.starts_with(TAG))
}

/// Whether it is a box or a list that a form would take as it stands.
pub fn needs_no_choice(control: &Control) -> bool {
    control
        .field
        .as_ref()
        .is_some_and(|field| match field.kind {
            FieldKind::List => !is_unset(control, field),
            FieldKind::Checkbox => !field.is_required && !AGREES.are_in(&control.name),
            FieldKind::Text | FieldKind::Radio | FieldKind::Radios => false,
        })
}

fn is_unset(control: &Control, field: &Field) -> bool {
    let shown = plain(&control.value);
    let asks = ["select", "choose", "pick"]
        .iter()
        .any(|word| shown.starts_with(word));
    let is_a_filter = ["all", "any"].iter().any(|word| shown.starts_with(word));
    (field.is_unset || asks || shown.is_empty()) && !is_a_filter
}

/// The browser's own check lets a space through to the app's.
fn blank(field: &Field) -> String {
    let takes_a_space = matches!(&*field.input_type, "text" | "textarea");
    if field.is_required && takes_a_space {
        " "
    } else {
        ""
    }
    .to_owned()
}

/// Radio buttons that follow each other, with one name in the markup, are a group.
fn begins_an_unset_group(fields: &[PageControl], index: usize, variation: &Variation) -> bool {
    let name_of = |field: &PageControl| {
        let is_native = field
            .facts
            .field
            .as_ref()
            .is_some_and(|rules| rules.input_type == "radio");
        let name = field.facts.hint.split(' ').next().filter(|_| is_native);
        (field.facts.role == "radio").then(|| name.unwrap_or_default().to_owned())
    };
    let name = name_of(&fields[index]);
    let is_first = index == 0 || name_of(&fields[index - 1]) != name;
    let is_set = |field: &PageControl| {
        field.facts.value == "checked"
            || matches!(variation, Variation::With(id, _) if *id == field.id)
    };
    is_first
        && !fields[index..]
            .iter()
            .take_while(|field| name_of(field) == name)
            .any(is_set)
}

/// An empty field or an unset list that is not required, other than the form's first field of text.
pub fn is_optional(control: &PageControl, form: &Form) -> bool {
    let Some(field) = &control.facts.field else {
        return false;
    };
    let is_empty = match field.kind {
        FieldKind::Text => control.facts.value.is_empty(),
        FieldKind::List => is_unset(&control.facts, field),
        FieldKind::Checkbox | FieldKind::Radio | FieldKind::Radios => false,
    };
    let is_the_first = form
        .text_fields()
        .next()
        .is_none_or(|first| first.id == control.id);
    is_empty && !field.is_required && !is_the_first
}

/// A word from a row of the page, which a search should find.
fn word_on(page: &Page) -> Option<String> {
    let in_rows = page
        .controls
        .iter()
        .filter(|control| control.facts.row.is_some());
    let texts = in_rows.flat_map(|control| [&control.id.row, &control.id.name]);
    let lines = page.shown.lines.iter().skip(page.shown.lines.len() / 2);
    let mut words = texts
        .chain(lines.map(|line| &line.text))
        .flat_map(|text| text.split(' '));
    words
        .find(|word| word.len() > 3 && word.chars().all(char::is_alphabetic))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explore::suspect::markers_in;

    #[test]
    fn markers_differ_and_are_known_again() {
        let mut values = Values::new(0, NaiveDate::default());
        let markers: std::collections::HashSet<String> =
            (0..5000).map(|_| values.marker()).collect();
        assert_eq!(markers.len(), 5000);
        assert!(
            markers
                .iter()
                .all(|marker| markers_in(marker).eq([marker.as_str()]))
        );
    }
}
