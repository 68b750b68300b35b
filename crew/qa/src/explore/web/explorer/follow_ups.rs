//! What a tester does next, to see whether what has just been done holds:
//! go Back, reload, finish the wizard, look at the other screens, or empty the list.

use crew_evidence::Result;

use super::Explorer;
use crate::explore::web::actions::{LATER, NEXT, Offer, Task};
use crate::explore::web::graph::{ActionId, StateId};
use crate::explore::web::page::ControlId;
use crate::explore::web::step::{Move, Step, markers_typed_for};
use crate::explore::web::values::Variation;
use crate::explore::web::words::{
    CHANGES_DATA, CLEARS, CLOSES, COMMITS, GOES_ON, SAVES, SAYS_SAVED, UPDATES,
};

const MOST_SCREENS_LOOKED_AT: usize = 4;
/// Looking at other screens takes at most this share of the moves.
const MOVES_FOR_EACH_LOOK: usize = 6;

impl Explorer<'_, '_> {
    /// `from` is where the task was tried, and `is_first` says that it has never been done before.
    pub(super) fn follow_up(&mut self, task: &Task, from: StateId, is_first: bool) -> Result<()> {
        let step = self.visit.last();
        if step.is_turned_back() || step.is_refused() {
            return Ok(());
        }
        if step.filters() && self.clear_the_filter()? {
            return Ok(());
        }
        let step = self.visit.last();
        match task {
            Task::Submit(form, variation) if is_first || self.is_varying => {
                self.after_submitting(form, variation, from)
            }
            Task::DoubleClick(_) => self.look_around(MOST_SCREENS_LOOKED_AT),
            Task::Submit(..) | Task::Hover(_) | Task::Escape => Ok(()),
            Task::Click(_) | Task::Choose(..) => {
                let names_a_change =
                    step.deletes() || step.marks_an_item() || CHANGES_DATA.are_in(step.name());
                let has_stayed = !step.after.shown.is_modal && step.before.url == step.after.url;
                let changes_data = step.is_lasting() || (names_a_change && has_stayed);
                if changes_data && is_first {
                    self.after_a_change(from)
                } else if step.before.url != step.after.url {
                    self.after_navigating(from)
                } else if step.after.shown.is_modal && !step.before.shown.is_modal {
                    self.close_and_reopen()
                } else {
                    self.retry_what_was_refused(from)
                }
            }
        }
    }

    /// A dialog's Cancel is tried while the dialog is at hand.
    fn close_and_reopen(&mut self) -> Result<()> {
        let opening = self.visit.last().made.clone();
        let closes = |task: &Task| matches!(task, Task::Click(id) if CLOSES.are_in(&id.name));
        let untried = self.graph(|graph| graph.untried(self.here, closes));
        if let (Some(close), Some(opening)) = (untried, opening) {
            self.try_action(close)?;
            self.make(&opening)?;
        }
        Ok(())
    }

    /// "Clear filters" has something to do only now. Returns whether it was pressed.
    fn clear_the_filter(&mut self) -> Result<bool> {
        let page = self.visit.page.clone();
        let filters = self.visit.last().values().iter();
        let filter: String = filters.map(|(id, _)| id.kind.as_str()).collect();
        let clear = page.controls.iter().find(|control| {
            let pair = (control.id.kind.clone(), filter.clone());
            CLEARS.are_in(&control.id.name) && self.graph(|graph| graph.cleared_with.insert(pair))
        });
        match clear {
            Some(clear) => self.make(&Move::Click(clear.id.clone())),
            None => Ok(false),
        }
    }

    /// Once the browser holds data, a deletion or a mark that came too early is made again, and reloaded.
    pub(super) fn check_an_unstored_change(&mut self) -> Result<()> {
        let page = self.visit.page.clone();
        let can_be_made = |moves: &mut Vec<Move>| {
            let is_on_offer = |id: &&ControlId| page.find(id).is_some();
            moves[0].controls().iter().all(is_on_offer) && page.has_stored_data()
        };
        let Some(moves) = self.unstored_change.take_if(can_be_made) else {
            return Ok(());
        };
        for made in &moves {
            if !self.make(made)? {
                return Ok(());
            }
        }
        self.reload_and_return()?;
        Ok(())
    }

    fn after_navigating(&mut self, from: StateId) -> Result<()> {
        let step = self.visit.last();
        let here = self.here;
        let screens = self.graph(|graph| (graph.state(from).screen, graph.state(here).screen));
        // The browser itself sees to Back and to a reload between documents.
        if !step.is_a_click() || step.is_lasting() || step.has_loaded_a_document {
            return Ok(());
        }
        let is_first_arrival = self.backs.iter().all(|(_, to)| *to != screens.1);
        let can_go_back = !step.before.shown.is_modal && !step.before.is_from_a_post;
        let link = step.made.clone();
        let route = step.after.url.clone();
        if !self.backs.insert(screens) || !can_go_back {
            return Ok(());
        }
        self.make(&Move::Back)?;
        // The server never sees what follows `#`, so only an item's page is likely to miss what it was given.
        let may_not_reload = !route.contains('#') || route.matches('/').count() > 2;
        if is_first_arrival
            && may_not_reload
            && let Some(link) = link
            && self.make(&link)?
        {
            self.make(&Move::Reload)?;
        }
        Ok(())
    }

    fn after_submitting(&mut self, form: &str, variation: &Variation, from: StateId) -> Result<()> {
        let step = self.visit.last();
        let name = step.name().to_owned();
        let is_valid = matches!(variation, Variation::Valid | Variation::Alternative);
        let markers: Vec<String> = markers_typed_for(&self.visit.steps)
            .into_iter()
            .map(str::to_owned)
            .collect();
        let is_new = |marker: &String| step.after.keeps(marker) && !step.before.keeps(marker);
        let has_grown = step.after.row_count() > step.before.row_count()
            || SAVES.are_in(&name)
            || COMMITS.are_in(&name);
        let has_added_a_row = has_grown && markers.iter().any(is_new);
        let has_saved = step.is_lasting() || has_added_a_row || says_saved(step);
        if is_valid {
            let filling = self
                .visit
                .steps
                .iter()
                .rev()
                .skip(1)
                .take_while(|step| step.only_fills());
            let mut moves: Vec<Move> = [step]
                .into_iter()
                .chain(filling)
                .filter_map(|step| step.made.clone())
                .collect();
            moves.reverse();
            self.graph(|graph| graph.submissions.push((from, moves)));
        }
        if GOES_ON.are_in(&name) && !COMMITS.are_in(&name) {
            return if is_valid {
                self.go_back_and_on()
            } else {
                self.finish_the_wizard()
            };
        }
        if !has_saved {
            return Ok(());
        }
        if !name.is_empty() {
            let is_still_filled_in = self.visit.page.form(form).is_some_and(|form| {
                form.text_fields()
                    .all(|field| !field.facts.value.is_empty())
            });
            // To save one thing twice is mostly harmless.
            let has_edited = UPDATES.are_in(&name) && is_still_filled_in;
            let rank = if has_edited { LATER } else { NEXT };
            self.graph(|graph| {
                graph.offer(from, Offer::submit(form, Variation::DoubleClick, rank))
            });
        }
        if !is_valid {
            let may_show_elsewhere = matches!(
                variation,
                Variation::Markup
                    | Variation::Long(_)
                    | Variation::DoubleClick
                    | Variation::Minimal
            );
            let is_an_edit = UPDATES.are_in(&name) && matches!(variation, Variation::With(..));
            if is_an_edit && self.reload_and_return()? {
                return self.reopen(from, &markers);
            }
            let is_shown = markers.iter().any(|marker| self.visit.page.keeps(marker));
            if is_shown && *variation == Variation::DoubleClick {
                return Ok(());
            }
            self.open_our_item(&markers)?;
            let screens = if is_shown { 1 } else { MOST_SCREENS_LOOKED_AT };
            return self.look_around(if may_show_elsewhere { screens } else { 0 });
        }
        let is_kept = self.reload_and_return()?;
        if is_kept && UPDATES.are_in(&name) {
            self.reopen(from, &markers)?;
        } else if self.open_our_item(&markers)? && is_kept {
            self.reload_and_return()?;
        }
        self.look_around(MOST_SCREENS_LOOKED_AT)
    }

    /// Goes to a form again, by way of our own item if it was for one.
    fn reopen(&mut self, form: StateId, markers: &[String]) -> Result<()> {
        let states = self.graph(|graph| graph.states_of(graph.state(form).screen));
        if !states.contains(&self.here) {
            self.open_our_item(markers)?;
            self.walk_to(false, |state| states.contains(&state))?;
        }
        Ok(())
    }

    fn after_a_change(&mut self, from: StateId) -> Result<()> {
        let step = self.visit.last();
        if let Some(Move::Click(id)) = &step.made
            && COMMITS.are_in(&id.name)
            && !step.deletes()
        {
            self.graph(|graph| graph.offer(from, Offer::double_click(id)));
        }
        let deletion = self.moves_that_took_a_row_away();
        let is_a_setting = step
            .control
            .as_ref()
            .is_none_or(|control| control.field.is_some());
        let is_for_an_item = step.marks_an_item();
        let row = self.title_of_the_row_at_hand();
        if !step.is_lasting() && !step.before.has_stored_data() {
            let mark = step.made.clone().filter(|_| is_for_an_item);
            let moves = deletion.clone().or(mark.map(|made| vec![made]));
            self.unstored_change = moves.or(self.unstored_change.take());
        }
        // The page that was left may have been that of what is now gone.
        if step.before.url != step.after.url && !step.before.is_from_a_post {
            self.make(&Move::Back)?;
        } else if deletion.is_some() || is_for_an_item || (is_a_setting && !step.writes.is_empty())
        {
            self.reload_and_return()?;
        }
        if let Some(title) = row.filter(|title| self.visit.page.has_line(title)) {
            self.open_item(|name| name == title)?;
        } else if let Some(moves) = deletion {
            self.empty_the_list(&moves)?;
        }
        self.look_around(if is_a_setting {
            1
        } else {
            MOST_SCREENS_LOOKED_AT
        })
    }

    /// Returns whether it did. An app that has kept nothing so far would only lose its state.
    fn reload_and_return(&mut self) -> Result<bool> {
        let step = self.visit.last();
        let has_written = self.visit.steps.iter().any(|step| !step.writes.is_empty());
        let may_keep_data = has_written || step.after.has_stored_data() || says_saved(step);
        let shown = self.here;
        if !may_keep_data || !self.make(&Move::Reload)? {
            return Ok(false);
        }
        let like_it = self.graph(|graph| graph.states_of(graph.state(shown).screen));
        self.walk_to(false, |state| like_it.contains(&state))?;
        Ok(true)
    }

    /// Visits the screens next door, which may show the change.
    fn look_around(&mut self, most_screens: usize) -> Result<()> {
        if most_screens == 0
            || self.graph(|graph| graph.moves_to_look > graph.moves_made / MOVES_FOR_EACH_LOOK + 20)
        {
            return Ok(());
        }
        let mut seen = vec![self.graph(|graph| graph.state(self.here).screen)];
        if self.visit.page.shown.is_modal {
            self.make(&Move::Escape)?;
        }
        for _ in 0..most_screens {
            let here = self.here;
            let next: Option<(ActionId, _)> = self.graph(|graph| {
                let links = graph
                    .offers(here)
                    .filter_map(|(id, action)| Some((id, action.leads_to?, action)));
                let links = links.filter(|(_, screen, _)| {
                    !seen.contains(screen) && !graph.screens.is_modal(*screen)
                });
                let (id, screen, _) = links.min_by_key(|(_, _, action)| action.looks)?;
                graph.action(id).looks += 1;
                graph.moves_to_look += 1;
                Some((id, screen))
            });
            let Some((id, screen)) = next else { break };
            seen.push(screen);
            if let Task::Click(link) = self.graph(|graph| graph.action(id).task.clone()) {
                self.make(&Move::Click(link))?;
            }
        }
        Ok(())
    }
}

fn says_saved(step: &Step) -> bool {
    step.new_lines()
        .iter()
        .any(|line| SAYS_SAVED.are_in(&line.text))
}
