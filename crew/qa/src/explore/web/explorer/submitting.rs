//! Fills a form, with valid values or with one thing varied, and submits it.

use crew_evidence::Result;
use see_act::FieldKind;

use super::Explorer;
use crate::explore::web::actions::{AT_ONCE, LONG, Offer, SOON, Task};
use crate::explore::web::forms::{Form, field_kind, is_a_search, takes_text};
use crate::explore::web::graph::{ActionId, StateId};
use crate::explore::web::page::{ControlId, PageControl};
use crate::explore::web::step::Move;
use crate::explore::web::values::{Variation, needs_no_choice};

impl Explorer<'_, '_> {
    /// Fills a form and submits it. Returns whether it got as far as that.
    pub(super) fn submit(&mut self, key: &str, variation: &Variation) -> Result<bool> {
        self.learn_options_of(key)?;
        let page = self.visit.page.clone();
        let Some(form) = page.form(key) else {
            return Ok(false);
        };
        let from = self.here;
        let mut knowledge = self.shared.lock();
        let graph = knowledge.graph(self.visit.start.viewport);
        self.values.is_alternative =
            *variation == Variation::Alternative || graph.alternative_forms.contains(key);
        let mut values = self.values.for_form(&page, form, variation, &|list| {
            graph.options_of(graph.state(from).screen, list)
        });
        let is_a_retry = *variation == Variation::Valid && graph.refused_forms.contains(key);
        drop(knowledge);
        if !is_a_retry {
            values.splice(..0, self.choices_to_undo(form, variation));
        }
        self.is_varying |= !matches!(variation, Variation::Valid | Variation::Alternative);
        let takes_enter = |field: &PageControl| {
            field
                .facts
                .field
                .as_ref()
                .is_some_and(|rules| rules.input_type != "textarea")
        };
        let enter = form.submit.is_none() && form.text_fields().last().is_some_and(takes_enter);
        if enter {
            // Enter submits only from a field of text.
            values
                .sort_by_key(|(id, _)| page.find(id).is_some_and(|field| takes_text(&field.facts)));
        }
        let is_filled = values.is_empty() || self.fill(values, enter)?;
        // Its button may show only once something has been typed.
        let filled = self.visit.page.clone();
        let submit = filled
            .form(key)
            .filter(|_| !enter)
            .and_then(|form| form.submit.as_ref());
        let was_made = match (submit.or(form.submit.as_ref()), variation) {
            (Some(button), Variation::DoubleClick) => {
                self.make(&Move::DoubleClick(button.clone()))?
            }
            (Some(button), _) => self.make(&Move::Click(button.clone()))?,
            (None, _) => is_filled,
        };
        let is_turned_back = !was_made || self.visit.last().is_turned_back();
        self.learn_from_submitting(form, variation, from, is_turned_back);
        Ok(was_made)
    }

    /// For the first valid submit of a form: the same with a field left empty, unless that has been tried.
    pub(super) fn refusal_to_try_before(&self, id: ActionId) -> Option<ActionId> {
        let (task, tries) = self.graph(|graph| {
            let action = graph.action(id);
            (action.task.clone(), action.tries)
        });
        let (Task::Submit(key, Variation::Valid), 0) = (task, tries) else {
            return None;
        };
        let first = self.visit.page.form(&key)?.text_fields().next()?;
        let without_it = Variation::Without(first.id.clone());
        let is_the_refusal = |task: &Task| matches!(task, Task::Submit(form, variation) if *form == key && *variation == without_it);
        self.graph(|graph| graph.untried(self.here, is_the_refusal))
    }

    /// A form that turns values back is offered others.
    fn learn_from_submitting(
        &self,
        form: &Form,
        variation: &Variation,
        from: StateId,
        is_turned_back: bool,
    ) {
        let key = &form.key;
        let searches = form.fields.iter().any(|field| is_a_search(&field.facts));
        self.graph(|graph| match variation {
            Variation::Alternative if !is_turned_back => {
                graph.alternative_forms.insert(key.clone());
            }
            Variation::Valid if is_turned_back => {
                graph.refused_forms.insert(key.clone());
                if !searches {
                    graph.offer(from, Offer::submit(key, Variation::Alternative, AT_ONCE));
                }
            }
            Variation::Long(length) if is_turned_back && *length > LONG / 4 => {
                let shorter = Variation::Long(length * 2 / 5);
                graph.offer(from, Offer::submit(key, shorter, SOON));
            }
            _ => {}
        });
    }

    /// One thing is varied at a time, so a box or a list that an earlier try has changed is put back.
    fn choices_to_undo(&self, form: &Form, variation: &Variation) -> Vec<(ControlId, String)> {
        let pages = self.visit.steps.iter().rev().map(|step| &step.after);
        let same_page = pages.take_while(|page| page.url == self.visit.page.url);
        let first = same_page.map_while(|page| page.form(&form.key)).last();
        let fields = first
            .iter()
            .flat_map(|first| &first.fields)
            .zip(&form.fields);
        let changed = fields.filter(|(first, now)| {
            let is_varied = matches!(variation, Variation::With(id, _) if *id == now.id);
            first.id == now.id
                && first.facts.value != now.facts.value
                && needs_no_choice(&first.facts)
                && !is_varied
        });
        changed
            .map(|(first, _)| (first.id.clone(), first.facts.value.clone()))
            .collect()
    }

    /// If `fill` stops at some field, the fields are set one by one, and that one is left as it is.
    fn fill(&mut self, values: Vec<(ControlId, String)>, enter: bool) -> Result<bool> {
        let count = values.len();
        let whole = Move::Fill { values, enter };
        if self.make(&whole)? {
            return Ok(true);
        }
        self.close_an_open_list()?;
        let mut is_filled = false;
        for (index, value) in whole.values().iter().enumerate().filter(|_| count > 1) {
            is_filled = self.make(&Move::Fill {
                values: vec![value.clone()],
                enter: enter && index + 1 == count,
            })?;
        }
        Ok(is_filled)
    }

    fn close_an_open_list(&mut self) -> Result<()> {
        if self
            .visit
            .page
            .has_control(|control| control.role == "option")
        {
            self.make(&Move::Escape)?;
        }
        Ok(())
    }

    /// Opens each drawn list of a form that has not been seen open.
    fn learn_options_of(&mut self, key: &str) -> Result<()> {
        let page = self.visit.page.clone();
        for list in page.form(key).iter().flat_map(|form| &form.fields) {
            let is_drawn =
                field_kind(&list.facts) == Some(FieldKind::List) && !list.facts.is_a_native_list();
            if is_drawn
                && self.graph(|graph| {
                    graph.begin_learning_options(graph.state(self.here).screen, &list.id.kind)
                })
            {
                self.make(&Move::Click(list.id.clone()))?;
                self.close_an_open_list()?;
            }
        }
        Ok(())
    }
}
