//! Opens the items of a list, and deletes them until it is empty.

use crew_evidence::Result;

use super::Explorer;
use crate::explore::web::step::{Move, Step};
use crate::explore::web::words::DELETES;

const MOST_TABS: usize = 3;
const MOST_DELETIONS: usize = 12;
/// A menu, its item and a confirmation.
const MOST_MOVES_TO_DELETE: usize = 3;

impl Explorer<'_, '_> {
    /// Of the row whose control, or whose menu, was last used.
    pub(super) fn title_of_the_row_at_hand(&self) -> Option<String> {
        let recent = self.visit.steps.iter().rev().take(MOST_MOVES_TO_DELETE);
        let control = recent
            .into_iter()
            .find(|step| !step.before.shown.is_modal)?
            .control
            .as_ref()?;
        control.row.as_ref()?.texts.first().cloned()
    }

    pub(super) fn open_our_item(&mut self, markers: &[String]) -> Result<bool> {
        self.open_item(|name| markers.iter().any(|marker| name.contains(marker)))
    }

    /// Clicks the title of an item, and looks at each of its tabs. Returns whether it found one.
    pub(super) fn open_item(&mut self, is_its_title: impl Fn(&str) -> bool) -> Result<bool> {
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

    /// The last few moves, if they began on this page and left it with a row less.
    pub(super) fn moves_that_took_a_row_away(&self) -> Option<Vec<Move>> {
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

    pub(super) fn empty_the_list(&mut self, deletion: &[Move]) -> Result<()> {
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
