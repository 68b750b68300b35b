//! What a tester does next, to see whether what has just been done holds:
//! go Back, reload, finish the wizard, look at the other screens, or empty the list.

use crew_evidence::Result;

use super::Explorer;

use crate::explore::web::actions::{NEXT, Offer, Task};
use crate::explore::web::graph::{ActionId, StateId};
use crate::explore::web::step::{Move, Step, markers_typed_for};
use crate::explore::web::values::Variation;
use crate::explore::web::words::{
    CHANGES_DATA, COMMITS, DELETES, GOES_BACK, GOES_ON, SAYS_SAVED, UPDATES,
};

const MOST_WIZARD_PAGES: usize = 6;
const MOST_SCREENS_LOOKED_AT: usize = 4;
/// Looking at other screens takes at most this share of the moves.
const MOVES_FOR_EACH_LOOK: usize = 6;
const MOST_TABS: usize = 3;
const MOST_DELETIONS: usize = 12;
/// A menu, its item and a confirmation.
const MOST_MOVES_TO_DELETE: usize = 3;
/// A form that keeps refusing is tried again after so many changes to it.
const MOST_RETRIES: u32 = 8;

impl Explorer<'_, '_> {
    /// `from` is where the task was tried, and `is_first` says that it has never been done before.
    pub(super) fn follow_up(&mut self, task: &Task, from: StateId, is_first: bool) -> Result<()> {
        let step = self.visit.last();
        if step.is_turned_back() || step.is_refused() {
            return Ok(());
        }
        match task {
            Task::Submit(form, variation) if is_first || self.is_varying => {
                self.after_submitting(form, variation, from)
            }
            Task::DoubleClick(_) => self.look_around(MOST_SCREENS_LOOKED_AT),
            Task::Submit(..) | Task::Hover(_) | Task::Escape => Ok(()),
            Task::Click(_) | Task::Choose(..) => {
                let changes_data = step.is_lasting()
                    || (step.deletes() || step.marks_an_item() || CHANGES_DATA.are_in(step.name()))
                        && !step.after.shown.is_modal
                        && step.before.url == step.after.url;
                if changes_data && is_first {
                    self.after_a_change(from)
                } else if step.before.url != step.after.url {
                    self.after_navigating(from)
                } else {
                    self.retry_what_was_refused(from)
                }
            }
        }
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
        if !self.backs.insert(screens) || !can_go_back {
            return Ok(());
        }
        self.make(&Move::Back)?;
        if is_first_arrival
            && let Some(link) = link
            && self.make(&link)?
        {
            self.make(&Move::Reload)?;
        }
        Ok(())
    }

    /// A choice that has just been made may be what a form or a Next was waiting for.
    fn retry_what_was_refused(&mut self, from: StateId) -> Result<()> {
        let here = self.here;
        let was_a_try =
            GOES_ON.are_in(self.visit.last().name()) || self.visit.last().idle_click.is_some();
        let waiting = self.graph(|graph| {
            let has_stayed = graph.state(from).screen == graph.state(here).screen;
            let mut offers = graph.offers(here).filter(|_| has_stayed && !was_a_try);
            let waiting = offers.find(|(_, action)| {
                goes_on(&action.task)
                    && !action.is_useful
                    && !action.is_given_up
                    && (1..MOST_RETRIES).contains(&action.tries)
            });
            waiting.map(|(id, _)| id)
        });
        match waiting {
            Some(action) => self.try_action(action),
            None => Ok(()),
        }
    }

    fn after_submitting(&mut self, form: &str, variation: &Variation, from: StateId) -> Result<()> {
        let step = self.visit.last();
        let name = step.name().to_owned();
        let is_valid = matches!(variation, Variation::Valid | Variation::Alternative);
        let markers: Vec<String> = markers_typed_for(&self.visit.steps)
            .into_iter()
            .map(str::to_owned)
            .collect();
        let has_added_a_row = step.after.row_count() > step.before.row_count()
            && markers.iter().any(|marker| step.after.keeps(marker));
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
            self.graph(|graph| {
                graph.offer(from, Offer::submit(form, Variation::DoubleClick, NEXT))
            });
        }
        if !is_valid {
            let may_show_elsewhere = matches!(
                variation,
                Variation::Markup | Variation::Long(_) | Variation::DoubleClick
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
        let screen = self.graph(|graph| graph.state(form).screen);
        let states: Vec<StateId> = self.graph(|graph| {
            graph
                .states()
                .filter(|state| graph.state(*state).screen == screen)
                .collect()
        });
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

    /// Of the row whose control, or whose menu, was last used.
    fn title_of_the_row_at_hand(&self) -> Option<String> {
        let recent = self.visit.steps.iter().rev().take(MOST_MOVES_TO_DELETE);
        let control = recent
            .into_iter()
            .find(|step| !step.before.shown.is_modal)?
            .control
            .as_ref()?;
        control.row.as_ref()?.texts.first().cloned()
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
        let screen = self.graph(|graph| graph.state(shown).screen);
        let like_it: Vec<StateId> = self.graph(|graph| {
            graph
                .states()
                .filter(|state| graph.state(*state).screen == screen)
                .collect()
        });
        self.walk_to(false, |state| like_it.contains(&state))?;
        Ok(true)
    }

    fn open_our_item(&mut self, markers: &[String]) -> Result<bool> {
        self.open_item(|name| markers.iter().any(|marker| name.contains(marker)))
    }

    /// Clicks the title of an item, and looks at each of its tabs. Returns whether it found one.
    fn open_item(&mut self, is_its_title: impl Fn(&str) -> bool) -> Result<bool> {
        let list = self.visit.page.clone();
        let item = list.controls.iter().find(|control| {
            let may_open = control.facts.field.is_none() && !DELETES.are_in(&control.id.name);
            let is_a_verb = control.facts.role == "button"
                && !control.id.kind.contains(" at ")
                && control.id.kind != "button *";
            may_open && !is_a_verb && is_its_title(&control.id.name)
        });
        let Some(item) = item else { return Ok(false) };
        if !self.make(&Move::Click(item.id.clone()))? {
            return Ok(false);
        }
        let page = self.visit.page.clone();
        let tabs = page
            .controls
            .iter()
            .filter(|control| control.facts.role == "tab" && list.find(&control.id).is_none());
        let (first, others): (Vec<_>, Vec<_>) = tabs.partition(|tab| tab.facts.is_selected);
        for tab in others
            .iter()
            .take(MOST_TABS)
            .chain(first.first().filter(|_| !others.is_empty()))
        {
            self.make(&Move::Click(tab.id.clone()))?;
        }
        Ok(true)
    }

    /// A wizard should still have its first page's text after Back.
    fn go_back_and_on(&mut self) -> Result<()> {
        let page = self.visit.page.clone();
        let back = page
            .controls
            .iter()
            .find(|control| GOES_BACK.are_in(&control.id.name) && !control.facts.is_disabled);
        if let Some(back) = back {
            self.make(&Move::Click(back.id.clone()))?;
        }
        Ok(())
    }

    /// What was varied on one page may matter only at the end.
    fn finish_the_wizard(&mut self) -> Result<()> {
        for _ in 0..MOST_WIZARD_PAGES {
            let here = self.here;
            let is_forward = |made: &Move| matches!(made, Move::Click(id) if GOES_ON.are_in(&id.name) || COMMITS.are_in(&id.name));
            let (known, untried) = self.graph(|graph| {
                let known = graph
                    .edges(here)
                    .find(|(_, edge)| edge.moves.last().is_some_and(is_forward));
                let untried = graph.offers(here).find(|(_, action)| goes_on(&action.task));
                (
                    known.map(|(_, edge)| edge.moves.clone()),
                    untried.map(|(_, action)| action.task.clone()),
                )
            });
            match (known, untried) {
                (Some(moves), _) => {
                    for made in &moves {
                        self.make(made)?;
                    }
                }
                (None, Some(Task::Submit(form, variation))) => {
                    self.submit(&form, &variation)?;
                }
                (None, Some(Task::Click(id))) => {
                    self.make(&Move::Click(id))?;
                }
                _ => break,
            }
            if self.here == here || COMMITS.are_in(self.visit.last().name()) {
                break;
            }
        }
        Ok(())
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

    /// The last few moves, if they began on this page and left it with a row less.
    fn moves_that_took_a_row_away(&self) -> Option<Vec<Move>> {
        let steps = &self.visit.steps;
        let recent = &steps[steps.len().saturating_sub(MOST_MOVES_TO_DELETE)..];
        let mut first = recent
            .iter()
            .rposition(|step| !step.before.shown.is_modal)?;
        // Its button may show only under the pointer.
        first -= usize::from(first > 0 && matches!(recent[first - 1].made, Some(Move::Hover(_))));
        let moves = &recent[first..];
        let (before, now) = (&moves[0].before, &self.visit.page);
        let has_fewer = now.row_count() < before.row_count()
            || (moves.iter().any(Step::deletes) && !before.lines_beyond(now).is_empty());
        let is_the_same_page = before.url == now.url && !now.shown.is_modal;
        moves
            .iter()
            .map(|step| step.made.clone().filter(|_| has_fewer && is_the_same_page))
            .collect()
    }

    fn empty_the_list(&mut self, deletion: &[Move]) -> Result<()> {
        'deleting: for _ in 0..MOST_DELETIONS {
            for made in deletion {
                if !self.make(made)? {
                    break 'deleting;
                }
            }
            if self.moves_that_took_a_row_away().is_none() {
                break;
            }
        }
        let here = self.here;
        self.graph(|graph| graph.note_emptied(here));
        Ok(())
    }
}

fn says_saved(step: &Step) -> bool {
    step.new_lines()
        .iter()
        .any(|line| SAYS_SAVED.are_in(&line.text))
}

fn goes_on(task: &Task) -> bool {
    match task {
        Task::Submit(_, variation) => *variation == Variation::Valid,
        Task::Click(id) => GOES_ON.are_in(&id.name),
        _ => false,
    }
}
