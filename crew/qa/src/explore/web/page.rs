//! A page as the search sees it: its controls, with names that last, and its forms. Pure.

use std::collections::HashMap;

use crew_evidence::text::clipped;
use see_act::{Control, Overview, TextLine};
use url::{Position, Url};

use super::forms::{Form, forms_of};
use crate::explore::suspect::{general, markers_in};

/// Finds a control again, on this page or on one like it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ControlId {
    /// The same for the controls that do one thing, each to its own row.
    pub kind: String,
    pub name: String,
    /// The first words of its row.
    pub row: String,
    /// Its place among those for which all of that is the same.
    pub nth: usize,
}

impl ControlId {
    fn role(&self) -> Option<&str> {
        self.kind.split(' ').next()
    }
}

#[derive(Clone)]
pub struct PageControl {
    pub id: ControlId,
    pub facts: Control,
}

#[derive(Default)]
pub struct Page {
    /// Without its origin.
    pub url: String,
    pub controls: Vec<PageControl>,
    pub hover_rows: Vec<PageControl>,
    pub forms: Vec<Form>,
    /// Its controls have moved to the fields above.
    pub shown: Overview,
    pub is_blank: bool,
    pub is_sign_in_form: bool,
    /// It is the answer to a form, so the browser would ask before it loaded it again.
    pub is_from_a_post: bool,
}

impl Page {
    pub fn new(url: &str, mut shown: Overview) -> Self {
        let controls = identified(std::mem::take(&mut shown.controls));
        let mut hover_rows = identified(std::mem::take(&mut shown.hover_rows));
        for row in &mut hover_rows {
            let shape = row.facts.row.as_ref().map_or("", |row| &row.shape);
            row.id.kind = format!("hover {shape}");
        }
        Self {
            url: path_of(url),
            forms: forms_of(&controls),
            controls,
            hover_rows,
            shown,
            ..Self::default()
        }
    }

    /// Its address, without what differs from one item to the next.
    pub fn route(&self) -> String {
        let page = see_act::page_of(&self.url);
        general(page.split('?').next().unwrap_or_default())
    }

    /// Its address without the query, which may hold our own long text.
    pub fn route_in_words(&self) -> String {
        let page = see_act::page_of(&self.url);
        clipped(page.split('?').next().unwrap_or_default(), 80).into_owned()
    }

    /// The same for all the items of one part of the app.
    pub fn section(&self) -> String {
        let route = self.route();
        let mut parts = route
            .split('/')
            .filter(|part| !["", "#", "#!"].contains(part));
        let first = parts.next().unwrap_or_default();
        match parts.next() {
            None if !self.shown.is_modal => {
                format!("/{first} {}", general_name(&self.shown.heading))
            }
            _ => format!("/{first}"),
        }
    }

    pub fn says_that_it_loads(&self) -> bool {
        self.shows("loading") || self.shows("please wait")
    }

    /// As against a setting or two.
    pub fn has_stored_data(&self) -> bool {
        self.shown.lines.iter().any(|line| self.stores(line))
    }

    /// Whether the browser's storage holds the line, or one of the values that it joins.
    pub fn stores(&self, line: &TextLine) -> bool {
        let values = line
            .text
            .split(['·', '•', '|', '—', '–', '(', ','])
            .map(str::trim);
        let mut texts = values.chain([line.text.as_str()]);
        texts.any(|text| text.len() > 5 && self.shown.storage.contains(text))
    }

    pub fn has_an_empty_field_near(&self, button: &Control) -> bool {
        let near = &button.ancestors[..button.ancestors.len().min(4)];
        self.has_control(|field| {
            let is_empty = field
                .field
                .as_ref()
                .is_some_and(|rules| rules.is_unset || field.value.is_empty());
            is_empty && near.iter().any(|outer| field.ancestors.contains(outer))
        })
    }

    /// That very control, or else the one most like it.
    pub fn find(&self, id: &ControlId) -> Option<&PageControl> {
        let likeness = |control: &&PageControl| {
            let other = &control.id;
            let has_its_name = other.name == id.name;
            let has_a_like_name = general(&other.name) == general(&id.name);
            (
                has_its_name,
                has_a_like_name,
                other.row == id.row,
                other.nth == id.nth,
            )
        };
        let all = self.controls.iter().chain(&self.hover_rows);
        // The last of equals wins, so this gives the first on the page.
        // A lone item of a list is not known to be one, and so is of another kind.
        let is_of_its_kind = |other: &ControlId| {
            other.kind == id.kind
                || (other.name == id.name && id.name.len() > 10 && other.role() == id.role())
        };
        all.filter(|control| is_of_its_kind(&control.id) && !control.facts.is_disabled)
            .rev()
            .max_by_key(likeness)
    }

    pub fn form(&self, key: &str) -> Option<&Form> {
        self.forms.iter().find(|form| form.key == key)
    }

    pub fn has_control(&self, is_it: impl Fn(&Control) -> bool) -> bool {
        self.controls.iter().any(|control| is_it(&control.facts))
    }

    /// How many rows of lists have controls.
    pub fn row_count(&self) -> usize {
        let rows = self
            .controls
            .iter()
            .filter_map(|control| control.facts.row.as_ref());
        let mut numbers: Vec<u32> = rows.map(|row| row.number).collect();
        numbers.dedup();
        numbers.len()
    }

    pub fn has_line(&self, text: &str) -> bool {
        self.shown.lines.iter().any(|line| line.text == text)
    }

    /// In any letter case, as CSS may have changed that.
    pub fn lines_with<'a>(&'a self, words: &str) -> impl Iterator<Item = &'a TextLine> {
        let words = words.to_lowercase();
        let lines = self.shown.lines.iter();
        lines.filter(move |line| line.text.to_lowercase().contains(&words))
    }

    pub fn shows(&self, words: &str) -> bool {
        self.lines_with(words).next().is_some()
    }

    /// Whether it shows the words as content, and not only in a passing message.
    pub fn keeps(&self, words: &str) -> bool {
        self.lines_with(words).any(|line| !line.is_notice)
    }

    /// The lines that `other` lacks.
    pub fn lines_beyond<'a>(&'a self, other: &Self) -> Vec<&'a TextLine> {
        let known: std::collections::HashSet<&str> = other
            .shown
            .lines
            .iter()
            .map(|line| line.text.as_str())
            .collect();
        let lines = self.shown.lines.iter();
        lines
            .filter(|line| !known.contains(line.text.as_str()))
            .collect()
    }
}

/// Whether a journey can rely on it, as against an icon that shows only under the pointer.
pub fn is_fit_to_expect(line: &TextLine) -> bool {
    line.text.len() < 80 && line.text.chars().filter(|c| c.is_alphabetic()).count() >= 3
}

pub fn path_of(url: &str) -> String {
    Url::parse(url).map_or(url.to_owned(), |url| url[Position::BeforePath..].to_owned())
}

/// A name that holds our own text says nothing after it, as that may be long.
pub fn general_name(name: &str) -> String {
    let end = markers_in(name)
        .next()
        .and_then(|marker| Some(name.find(marker)? + marker.len()));
    general(&name[..end.unwrap_or(name.len())])
}

/// What a control's name says apart from its row's own words: "Delete" for "Delete Honey".
fn verb_of(control: &Control) -> String {
    let mut name = control.name.clone();
    for text in control.row.iter().flat_map(|row| &row.texts) {
        // A long name was cut short.
        let start: String = text.chars().take(30).collect();
        if let Some(at) = name.find(&start).filter(|at| *at > 0 && start.len() > 2) {
            name.truncate(at);
        }
    }
    general_name(name.trim())
}

fn identified(controls: Vec<Control>) -> Vec<PageControl> {
    let mut verbs: HashMap<String, usize> = HashMap::new();
    for control in controls.iter().filter(|control| control.row.is_some()) {
        *verbs.entry(verb_of(control)).or_default() += 1;
    }
    let mut counts: HashMap<(String, String, String), usize> = HashMap::new();
    let identify = |facts: Control| {
        let kind = kind_of(&facts, &verbs);
        let row = facts.row.as_ref().and_then(|row| row.texts.first());
        let row = row.cloned().unwrap_or_default();
        let count = counts
            .entry((kind.clone(), facts.name.clone(), row.clone()))
            .or_default();
        *count += 1;
        let id = ControlId {
            kind,
            name: facts.name.clone(),
            row,
            nth: *count - 1,
        };
        PageControl { id, facts }
    };
    controls.into_iter().map(identify).collect()
}

/// `verbs` counts what the controls in rows say.
fn kind_of(control: &Control, verbs: &HashMap<String, usize>) -> String {
    let role = &control.role;
    if let Some(href) = &control.href {
        return format!("link {}", general(&path_of(href)));
    }
    if role == "option" {
        return role.clone();
    }
    let verb = verb_of(control);
    let is_typed_in = control
        .field
        .as_ref()
        .is_some_and(|field| field.input_type != "checkbox");
    match &control.row {
        // A title is another in each row, and a verb the same.
        Some(row) if !is_typed_in && (verb.is_empty() || is_a_title(control, &verb, verbs)) => {
            format!("{role} at {}", row.shape)
        }
        _ if verb.is_empty() => format!("{role} {}", general(&control.hint)),
        _ => format!("{role} {verb}"),
    }
}

fn is_a_title(control: &Control, verb: &str, verbs: &HashMap<String, usize>) -> bool {
    let is_a_short_button = control.role == "button" && verb.split(' ').count() <= 2;
    let names_its_row = verb != general_name(&control.name);
    verb.starts_with('*') || (verbs.get(verb) == Some(&1) && !is_a_short_button && !names_its_row)
}
