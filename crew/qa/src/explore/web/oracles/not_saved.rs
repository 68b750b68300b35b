//! A change that a reload undoes.

use see_act::FieldKind;
use see_act::request::Expectations;

use super::{Sighting, expect_gone, expect_text, expect_value};
use crate::explore::suspect::{NOT_SAVED, general, markers_in};
use crate::explore::web::forms::{Form, field_kind, is_a_search};
use crate::explore::web::page::{ControlId, Page, PageControl, general_name, is_fit_to_expect};
use crate::explore::web::step::{Move, Step, markers_typed_for, typed_for};
use crate::explore::web::words::{
    ACKNOWLEDGES, GOES_ON, IS_SENSITIVE, PAGES, SAVES, SAYS_SAVED, SEARCHES, UNDOES, UPDATES,
};

/// The page before some fields were set, and what was put in them.
type Edit<'a> = (&'a Page, Vec<(&'a ControlId, &'a str)>);

/// A change, the page that showed it just before a reload, and the page as it is now.
struct Reloaded<'a> {
    /// They end with the step that made the change.
    up_to_the_change: &'a [Step],
    change: &'a Step,
    shown: &'a Page,
    now: &'a Page,
}

pub fn undone_by_reload(steps: &[Step]) -> Option<Sighting> {
    let changes_data = |step: &Step| {
        let has_typed = !step.values().is_empty() && !step.only_fills();
        !step.writes.is_empty()
            || step.submitted_form().is_some()
            || step.deletes()
            || step.marks_an_item()
            || has_typed
    };
    let reload = steps
        .iter()
        .rposition(|step| step.made == Some(Move::Reload))?;
    let change = steps
        .iter()
        .rposition(changes_data)
        .filter(|change| *change < reload)?;
    let reloaded = Reloaded {
        up_to_the_change: &steps[..=change],
        change: &steps[change],
        shown: &steps[reload].before,
        now: &steps.last()?.after,
    };
    let only_looks = |step: &Step| {
        step.values().is_empty()
            && !step.is_lasting()
            && step
                .control
                .as_ref()
                .is_none_or(|control| control.field.is_none())
    };
    let has_only_looked = steps[reload + 1..].iter().all(only_looks);
    if !has_only_looked
        || reloaded.change.is_refused()
        || reloaded.change.made.is_none()
        || reloaded.now.shown.is_loading
    {
        return None;
    }
    let (what, expectations) = reloaded
        .lost_item()
        .or_else(|| reloaded.reverted_field())
        .or_else(|| reloaded.restored_item())
        .or_else(|| reloaded.unmarked_item())?;
    let name = match reloaded.change.name() {
        "" => "the change".to_owned(),
        name => format!("{name:?}"),
    };
    let message = format!(
        "on {}, a reload after {name} {what}",
        reloaded.now.route_in_words()
    );
    let key = format!(
        "by {} on {}",
        general_name(&name),
        reloaded.change.before.section()
    );
    Some(Sighting::expecting(NOT_SAVED, &key, &message, expectations))
}

impl Reloaded<'_> {
    fn was_said_to_be_saved(&self) -> bool {
        let lines = self.change.new_lines();
        !self.change.writes.is_empty()
            || lines
                .iter()
                .any(|line| line.text.len() < 80 && SAYS_SAVED.are_in(&line.text))
    }

    /// Many demonstrations keep nothing, by design, and no app keeps a part of a form that is still open.
    fn should_be_kept(&self) -> bool {
        let page = &self.change.after;
        let submit = self.change.name();
        let is_unfinished = page.shown.is_modal
            || page.has_control(|control| {
                // A Next that submits no form is a pager's.
                let submits = page
                    .forms
                    .iter()
                    .any(|form| form.submit_name() == control.name);
                control.role == "button"
                    && control.name != submit
                    && (UPDATES.are_in(&control.name) || (GOES_ON.are_in(&control.name) && submits))
            });
        self.was_said_to_be_saved() || (self.change.before.has_stored_data() && !is_unfinished)
    }

    /// Whether the page now is the one that showed the change, with the same tabs and filters.
    fn is_the_same_view(&self) -> bool {
        let view = |page: &Page| -> Vec<(String, String)> {
            let chooses = |control: &&PageControl| {
                let facts = &control.facts;
                let is_a_filter = field_kind(facts) == Some(FieldKind::List) || is_a_search(facts);
                facts.row.is_none()
                    && (facts.is_selected && facts.field.is_none()
                        || is_a_filter && facts.form.is_none())
            };
            let controls = page.controls.iter().filter(chooses);
            controls
                .map(|control| (control.id.kind.clone(), control.facts.value.clone()))
                .collect()
        };
        let heading = &self.shown.shown.heading;
        let has_its_heading = general(heading) == general(&self.now.shown.heading)
            || markers_in(heading).next().is_some();
        self.shown.url == self.now.url
            && self.shown.shown.is_modal == self.now.shown.is_modal
            && has_its_heading
            && view(self.shown) == view(self.now)
    }

    fn lost_item(&self) -> Option<(String, Expectations)> {
        let form = self.change.submitted_form()?;
        let saves = form.submit.is_none() || SAVES.are_in(form.submit_name());
        let is_a_receipt = self
            .change
            .new_lines()
            .iter()
            .any(|line| ACKNOWLEDGES.are_in(&line.text));
        let may_be_on_another_page = self.now.has_control(|control| PAGES.are_in(&control.name));
        let is_a_search = form.fields.iter().any(|field| is_a_search(&field.facts));
        if !saves
            || is_a_search
            || is_a_receipt
            || !self.should_be_kept()
            || !self.is_the_same_view()
        {
            return None;
        }
        let markers = markers_typed_for(self.up_to_the_change);
        let shows_the_item = markers.iter().any(|marker| self.now.shows(marker))
            || self.now.row_count() >= self.shown.row_count()
                && self.change.before.row_count() >= self.shown.row_count();
        // Something else that was there shows that this is still the view that lists it.
        let in_the_view = self.shown.lines_beyond(self.now).len() <= 12;
        let is_lost = |marker: &&&str| {
            let is_stored = self.now.shown.storage.contains(**marker);
            self.shown.keeps(marker)
                && !self.change.before.shows(marker)
                && !self.now.shows(marker)
                && !is_stored
        };
        let lost = markers
            .iter()
            .find(is_lost)
            .filter(|_| in_the_view && (shows_the_item || !may_be_on_another_page))?;
        Some((
            "loses the text that was entered".to_owned(),
            expect_text(lost),
        ))
    }

    fn reverted_field(&self) -> Option<(String, Expectations)> {
        if !self.was_said_to_be_saved() {
            return None;
        }
        let (before, changed) = match self.change.submitted_form() {
            Some(form) => self.edited_fields(form)?,
            None => self.toggled_field()?,
        };
        changed.into_iter().find_map(|(id, value)| {
            let exactly = |page: &'_ Page| {
                page.find(id)
                    .filter(|field| field.id == *id)
                    .map(|field| field.facts.clone())
            };
            let (old, now) = (exactly(before)?, exactly(self.now)?);
            if now.value != old.value || now.value == value || IS_SENSITIVE.are_in(&now.name) {
                return None;
            }
            Some((
                format!("puts {:?} back as it was", now.name),
                expect_value(&now, value, self.now)?,
            ))
        })
    }

    /// None unless this is a form for editing, and it is open on the same item again.
    fn edited_fields(&self, form: &Form) -> Option<Edit<'_>> {
        let earlier = &self.up_to_the_change[..self.up_to_the_change.len() - 1];
        let first_fill = earlier
            .iter()
            .rev()
            .take_while(|step| step.only_fills())
            .last();
        let before = &first_fill.unwrap_or(self.change).before;
        let old = before.form(&form.key)?;
        let now = self.now.form(&form.key)?;
        let was_filled_in = old.text_fields().next().is_none()
            || old.text_fields().any(|field| !field.facts.value.is_empty());
        let markers = markers_typed_for(self.up_to_the_change);
        let holds_our_text = |form: &Form| {
            form.fields.iter().any(|field| {
                markers
                    .iter()
                    .any(|marker| field.facts.value.contains(marker))
            })
        };
        let has_stayed = self
            .change
            .after
            .form(&form.key)
            .is_some_and(|form| markers.is_empty() || holds_our_text(form));
        let is_the_same_item = holds_our_text(now)
            || (has_stayed && self.now.url == before.url && !before.shown.is_modal);
        let typed = typed_for(self.up_to_the_change).into_iter();
        (UPDATES.are_in(form.submit_name()) && was_filled_in && is_the_same_item).then(|| {
            (
                &**before,
                typed.map(|(id, value)| (id, value.as_str())).collect(),
            )
        })
    }

    /// The same, for a switch or a list that saves by itself.
    fn toggled_field(&self) -> Option<Edit<'_>> {
        let [id] = self.change.made.as_ref()?.controls()[..] else {
            return None;
        };
        let field = self
            .change
            .after
            .find(id)
            .filter(|field| field.id == *id && field.facts.field.is_some())?;
        let is_a_filter =
            SEARCHES.are_in(&field.facts.name) || field.facts.name.to_lowercase().contains("sort");
        (self.now.url == self.change.before.url && !is_a_filter)
            .then(|| (&*self.change.before, vec![(id, field.facts.value.as_str())]))
    }

    /// The page reads just as it did before the item was marked.
    fn unmarked_item(&self) -> Option<(String, Expectations)> {
        let before = &self.change.before;
        let mut new = self.shown.lines_beyond(before);
        new.retain(|line| !line.is_notice);
        let only_selects = new
            .iter()
            .any(|line| line.text.to_lowercase().contains("select"));
        let is_as_before = self.now.lines_beyond(before).is_empty()
            && new.iter().all(|line| !self.now.has_line(&line.text));
        let is_undone = self.change.marks_an_item() && is_as_before && self.is_the_same_view();
        if !is_undone || only_selects || !self.should_be_kept() {
            return None;
        }
        let line = new
            .iter()
            .find(|line| !self.now.shows(&line.text) && is_fit_to_expect(line))?;
        Some(("undoes that".to_owned(), expect_text(&line.text)))
    }

    fn restored_item(&self) -> Option<(String, Expectations)> {
        let (before, after) = (&self.change.before, &self.change.after);
        let can_be_undone = after.has_control(|control| UNDOES.are_in(&control.name));
        // An app may fill an empty list with its samples again.
        let confirms = before.shown.is_modal
            && self
                .up_to_the_change
                .iter()
                .rev()
                .nth(1)
                .is_some_and(Step::deletes);
        if !(self.change.deletes() || confirms)
            || can_be_undone
            || after.row_count() == 0
            || before.url != after.url
            || !self.is_the_same_view()
        {
            return None;
        }
        let is_a_rows = |text: &str| {
            self.now.has_control(|control| {
                control.row.as_ref().is_some_and(|row| {
                    control.name == text || row.texts.first().is_some_and(|first| first == text)
                })
            })
        };
        let gone = before.lines_beyond(self.shown);
        let back = gone.iter().find(|line| {
            let was_kept =
                !self.change.writes.is_empty() || (before.stores(line) && self.should_be_kept());
            is_fit_to_expect(line)
                && was_kept
                && !self.shown.shows(&line.text)
                && self.now.has_line(&line.text)
                && is_a_rows(&line.text)
        })?;
        Some((
            format!("brings {:?} back", back.text),
            expect_gone(&back.text),
        ))
    }
}
