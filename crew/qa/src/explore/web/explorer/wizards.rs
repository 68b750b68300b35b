//! Goes through a form of several pages, forwards and back.

use crew_evidence::Result;

use super::Explorer;
use crate::explore::web::actions::Task;
use crate::explore::web::graph::StateId;
use crate::explore::web::step::Move;
use crate::explore::web::values::Variation;
use crate::explore::web::words::{COMMITS, GOES_BACK, GOES_ON};

const MOST_WIZARD_PAGES: usize = 6;
/// A form that keeps refusing is tried again after so many changes to it.
const MOST_RETRIES: u32 = 8;

impl Explorer<'_, '_> {
    /// A choice that has just been made may be what a form or a Next was waiting for.
    pub(super) fn retry_what_was_refused(&mut self, from: StateId) -> Result<()> {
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

    /// A wizard should still have its first page's text after Back.
    pub(super) fn go_back_and_on(&mut self) -> Result<()> {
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
    pub(super) fn finish_the_wizard(&mut self) -> Result<()> {
        for _ in 0..MOST_WIZARD_PAGES {
            let here = self.here;

            let (known, untried) = self.graph(|graph| {
                let known = graph
                    .edges(here)
                    .find(|(_, edge)| edge.moves.last().is_some_and(Move::goes_forward));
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
}

fn goes_on(task: &Task) -> bool {
    match task {
        Task::Submit(_, variation) => *variation == Variation::Valid,
        Task::Click(id) => GOES_ON.are_in(&id.name),
        _ => false,
    }
}
