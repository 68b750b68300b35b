//! What the explorer does to a page, and what came of doing it. Pure.

use std::fmt::{self, Display};
use std::sync::Arc;

use crew_evidence::text::clipped;
use see_act::{Control, IdleClick, Request, RequestEntry, TextLine, Viewport};

use super::forms::{Form, is_a_search};
use super::page::{ControlId, Page};
use super::words::{COMMITS, COMPLAINS, DELETES, GOES_ON, MARKS_AN_ITEM};
use crate::explore::suspect::markers_in;
use crate::finding::KeyedFinding;

/// One line of a journey, in terms that still apply once other lines have been taken out.
#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Click(ControlId),
    DoubleClick(ControlId),
    Hover(ControlId),
    Fill {
        values: Vec<(ControlId, String)>,
        enter: bool,
    },
    Escape,
    Back,
    Reload,
}

impl Move {
    pub fn controls(&self) -> Vec<&ControlId> {
        match self {
            Self::Click(id) | Self::DoubleClick(id) | Self::Hover(id) => vec![id],
            Self::Fill { values, .. } => values.iter().map(|(id, _)| id).collect(),
            Self::Escape | Self::Back | Self::Reload => Vec::new(),
        }
    }

    pub fn values(&self) -> &[(ControlId, String)] {
        match self {
            Self::Fill { values, .. } => values,
            _ => &[],
        }
    }

    /// It presses Next, Pay or the like.
    pub fn goes_forward(&self) -> bool {
        matches!(self, Self::Click(id) if GOES_ON.are_in(&id.name) || COMMITS.are_in(&id.name))
    }
}

impl Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self
            .controls()
            .iter()
            .map(|id| clipped(&id.name, 40))
            .collect();
        let names = names.join(", ");
        match self {
            Self::Click(_) => write!(f, "click {names}"),
            Self::DoubleClick(_) => write!(f, "double-click {names}"),
            Self::Hover(_) => write!(f, "hover {names}"),
            Self::Fill { .. } => write!(f, "fill {names}"),
            Self::Escape => f.write_str("press Escape"),
            Self::Back => f.write_str("back"),
            Self::Reload => f.write_str("reload"),
        }
    }
}

/// Where moves begin: at the first page, or after some lines of one of the user's journeys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub viewport: Viewport,
    /// Its place in the plan, and how many of its lines.
    pub journey: Option<(usize, usize)>,
}

impl Start {
    pub fn first_page(viewport: Viewport) -> Self {
        Self {
            viewport,
            journey: None,
        }
    }

    pub fn lines(&self) -> usize {
        self.journey.map_or(0, |(_, lines)| lines)
    }
}

#[derive(Default)]
pub struct Step {
    /// None for the opening of the first page, and for a line of the user's.
    pub made: Option<Move>,
    /// The move itself, and then the answer to any dialog and any wait.
    pub lines: Vec<Request>,
    pub before: Arc<Page>,
    pub after: Arc<Page>,
    /// What was clicked.
    pub control: Option<Control>,
    /// What the `checks` judge makes of it, but for requests and dead controls.
    pub findings: Vec<KeyedFinding>,
    pub failed_requests: Vec<RequestEntry>,
    /// The requests that changed something, and were answered below 400.
    pub writes: Vec<RequestEntry>,
    /// Of each `alert` and `confirm`.
    pub dialog_messages: Vec<String>,
    pub idle_click: Option<IdleClick>,
    /// The page asked its backend for something.
    pub has_called: bool,
    pub has_loaded_a_document: bool,
    /// Its last line ended before a request did.
    pub is_busy: bool,
    /// A wait for the page to be ready came to nothing.
    pub is_never_ready: bool,
    /// The page no longer answers, so nothing can follow.
    pub is_stuck: bool,
}

impl Step {
    pub fn name(&self) -> &str {
        self.control.as_ref().map_or("", |control| &control.name)
    }

    pub fn values(&self) -> &[(ControlId, String)] {
        self.made.as_ref().map_or(&[], Move::values)
    }

    pub fn is_a_click(&self) -> bool {
        matches!(self.made, Some(Move::Click(_)))
    }

    /// It only puts values in a form.
    pub fn only_fills(&self) -> bool {
        matches!(self.made, Some(Move::Fill { enter: false, .. })) && !self.is_lasting()
    }

    pub fn submitted_form(&self) -> Option<&Form> {
        let mut forms = self.before.forms.iter();
        match self.made.as_ref()? {
            Move::Click(id) | Move::DoubleClick(id) => forms.find(|form| {
                form.submit
                    .as_ref()
                    .is_some_and(|submit| submit.kind == id.kind)
            }),
            Move::Fill {
                values,
                enter: true,
            } => {
                let (last, _) = values.last()?;
                forms.find(|form| form.fields.iter().any(|field| field.id.kind == last.kind))
            }
            _ => None,
        }
    }

    /// It changed what the server or the browser keeps.
    pub fn is_lasting(&self) -> bool {
        !self.writes.is_empty() || self.before.shown.storage != self.after.shown.storage
    }

    pub fn deletes(&self) -> bool {
        let says_so =
            |control: &Control| DELETES.are_in(&control.name) || DELETES.are_in(&control.hint);
        self.control.as_ref().is_some_and(says_so)
    }

    /// It ticks an item, or makes it a favourite or the like.
    pub fn marks_an_item(&self) -> bool {
        self.control.as_ref().is_some_and(|control| {
            let is_a_tick = control.row.is_some() && control.role == "checkbox";
            let says_so = MARKS_AN_ITEM.are_in(&control.name) && control.name.len() < 60;
            let is_on_an_item = control.row.is_some() || control.role == "menuitem";
            is_a_tick || (says_so && is_on_an_item && control.href.is_none())
        })
    }

    pub fn new_lines(&self) -> Vec<&TextLine> {
        self.after.lines_beyond(&self.before)
    }

    /// It sets a field, and so changes what the page shows and nothing that is kept.
    pub fn filters(&self) -> bool {
        let changes_the_text =
            || !self.new_lines().is_empty() || !self.before.lines_beyond(&self.after).is_empty();
        let searches = |(id, _): &(ControlId, String)| {
            self.before
                .find(id)
                .is_some_and(|field| is_a_search(&field.facts))
        };
        (self.only_fills() || self.values().iter().any(searches)) && changes_the_text()
    }

    /// As a "More" does that shows a menu.
    pub fn has_only_opened_something(&self) -> bool {
        self.after.controls.len() > self.before.controls.len()
            && self.before.lines_beyond(&self.after).is_empty()
    }

    /// Whether the app said that it would not take what it was given.
    pub fn is_refused(&self) -> bool {
        let complains = |line: &&TextLine| {
            line.is_complaint && (line.is_notice || COMPLAINS.are_in(&line.text))
        };
        let is_an_error =
            |request: &RequestEntry| request.status.is_some_and(|status| status >= 400);
        self.failed_requests.iter().any(is_an_error)
            || self.new_lines().iter().any(complains)
            || (!self.is_lasting()
                && self
                    .dialog_messages
                    .iter()
                    .any(|message| COMPLAINS.are_in(message)))
    }

    /// It submitted a form, and nothing came of that but perhaps a complaint.
    pub fn is_turned_back(&self) -> bool {
        let Some(form) = self.submitted_form() else {
            return false;
        };
        let has_done_something = self.is_lasting()
            || self.before.url != self.after.url
            || self
                .new_lines()
                .iter()
                .any(|line| !line.is_complaint && !COMPLAINS.are_in(&line.text))
            || self
                .before
                .lines_beyond(&self.after)
                .iter()
                .any(|line| !line.is_complaint);
        self.is_refused() || (self.after.form(&form.key).is_some() && !has_done_something)
    }
}

/// What the last step, and the filling that led up to it, left in fields.
pub fn typed_for(steps: &[Step]) -> Vec<&(ControlId, String)> {
    let Some((last, earlier)) = steps.split_last() else {
        return Vec::new();
    };
    let filling = earlier.iter().rev().take_while(|step| step.only_fills());
    let latest_first = [last].into_iter().chain(filling).flat_map(Step::values);
    let mut typed: Vec<&(ControlId, String)> = Vec::new();
    for entry in latest_first {
        if typed
            .iter()
            .all(|(id, _)| id.kind != entry.0.kind || id.nth != entry.0.nth)
        {
            typed.push(entry);
        }
    }
    typed
}

/// The markers among that.
pub fn markers_typed_for(steps: &[Step]) -> Vec<&str> {
    let values = typed_for(steps).into_iter();
    values
        .filter_map(|(_, value)| markers_in(value).next())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_value_of_a_field_was_typed_for_a_submit() {
        let id = ControlId {
            kind: "combobox owner".to_owned(),
            name: "Owner".to_owned(),
            row: String::new(),
            nth: 0,
        };
        let step = |made: Move| Step {
            made: Some(made),
            ..Step::default()
        };
        let choose = |name: &str| {
            step(Move::Fill {
                values: vec![(id.clone(), name.to_owned())],
                enter: false,
            })
        };
        let steps = [choose("Ada"), choose("Mei"), step(Move::Click(id.clone()))];
        assert_eq!(typed_for(&steps), [&(id.clone(), "Mei".to_owned())]);
    }
}
