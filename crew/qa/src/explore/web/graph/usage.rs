//! What became of each kind of control, which is what coverage counts.

use super::{Graph, MOST_ACTIONS};
use crate::explore::web::actions::Task;
use crate::explore::web::guard::{Guard, Reason};
use crate::explore::web::page::{Page, PageControl};
use crate::explore::web::step::Move;

/// What became of the controls of one kind. The later says more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Disabled,
    Untried,
    Refused,
    LeftAlone(Reason),
    Tried,
}

impl Graph {
    pub(super) fn note_controls(&mut self, page: &Page, guard: &Guard) {
        let is_a_control = |control: &&PageControl| {
            control.facts.role != "listbox" || control.facts.is_a_native_list()
        };
        for PageControl { id, facts } in page.controls.iter().filter(is_a_control) {
            let known = self.controls.get(&id.kind).map(|(_, usage)| *usage);
            if known.is_some_and(|usage| usage != Usage::Disabled)
                || self.controls.len() >= MOST_ACTIONS
            {
                continue;
            }
            let usage = match guard.reason_to_leave(facts) {
                Some(reason) => Usage::LeftAlone(reason),
                None if facts.is_disabled => Usage::Disabled,
                None => Usage::Untried,
            };
            let name = match (&*facts.name, &*facts.hint) {
                ("", "") => format!("an unnamed {}", facts.role),
                ("", hint) => format!("{} ({hint})", facts.role),
                (name, _) => name.to_owned(),
            };
            self.controls.insert(id.kind.clone(), (name, usage));
        }
    }

    pub(super) fn is_left_alone(&self, task: &Task, page: &Page) -> bool {
        let id = match task {
            Task::Click(id) | Task::DoubleClick(id) | Task::Choose(id, _) => Some(id),
            Task::Submit(form, _) => page.form(form).and_then(|form| form.submit.as_ref()),
            Task::Hover(_) | Task::Escape => None,
        };
        let usage = id.and_then(|id| self.controls.get(&id.kind));
        matches!(usage, Some((_, Usage::LeftAlone(_))))
    }

    pub fn note_usage(&mut self, made: &Move, usage: Usage) {
        for id in made.controls() {
            if let Some((_, known)) = self.controls.get_mut(&id.kind) {
                *known = usage.max(*known);
            }
        }
    }
}
