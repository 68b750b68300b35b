//! Faults that show only by comparing two visits, which differ in one move.

use crew_evidence::Result;
use see_act::request::{Expectations, Target, TargetCount};

use super::Trials;
use crate::explore::case::JourneyText;
use crate::explore::suspect::general;
use crate::explore::web::graph::{Edge, StateId};
use crate::explore::web::step::Move;
use crate::explore::web::visit::Visit;

const MOST_SCREENS_COMPARED: usize = 3;

impl Trials<'_, '_> {
    /// A double click is at fault only if the page then differs from what a single click gives.
    pub(super) fn expecting_what_one_click_gives(
        &mut self,
        marker: Option<&str>,
    ) -> Result<Option<JourneyText>> {
        let moves = self.best.moves();
        let single = |made: &Move| match made {
            Move::DoubleClick(id) => Move::Click(id.clone()),
            other => other.clone(),
        };
        let singly: Vec<Move> = moves.iter().map(single).collect();
        let Some((once, count)) = self.follow(&singly, marker)? else {
            return Ok(None);
        };
        let Some((twice, doubled)) = self.follow(&moves, marker)? else {
            return Ok(None);
        };
        let mut expectations = Expectations::default();
        if let Some(marker) = marker.filter(|_| count > 0 && doubled > count) {
            expectations
                .expect_count
                .push(TargetCount(Target::Words(marker.to_owned()), count));
            return Ok(Some(twice.journey(self.app, Some(&expectations))));
        }
        // An id or a time differs between any two runs.
        let Some((again, _)) = self.follow(&singly, marker)? else {
            return Ok(None);
        };
        let mut lines = once.page.lines_beyond(&twice.page).into_iter();
        let differs = lines.find(|line| {
            let counts = general(&line.text);
            let has_another_number = twice
                .page
                .shown
                .lines
                .iter()
                .any(|other| general(&other.text) == counts);
            again.page.has_line(&line.text) && !twice.page.shows(&line.text) && has_another_number
        });
        Ok(differs.map(|line| {
            expectations.expect.push(line.text.clone());
            twice.journey(self.app, Some(&expectations))
        }))
    }

    /// A menu's item may set something that shows only on the next screen, such as a summary.
    pub(super) fn item_shows_on_another_screen(&mut self) -> Result<bool> {
        let [.., opening, _] = &self.best.waypoints[..] else {
            return Ok(false);
        };
        let ways_on = self.ways_to_other_screens(opening.from, &opening.made);
        let chosen = self.best.moves();
        let unopened = &chosen[..chosen.len() - 2];
        for way in ways_on {
            let with_the_item = self.text_after(&chosen, &way)?;
            let without_it = self.text_after(unopened, &way)?;
            let has_more = match (&with_the_item, &without_it) {
                (Some(with), Some(without)) => with.iter().any(|line| !without.contains(line)),
                _ => false,
            };
            // An id or a time differs between any two visits.
            if has_more && without_it == self.text_after(unopened, &way)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those that go on, or commit to something, come first.
    fn ways_to_other_screens(&self, from: StateId, except: &Move) -> Vec<Vec<Move>> {
        let graph = &self.graph;
        let mut ways: Vec<Vec<Move>> = Vec::new();
        // A button is tried in few of the states that offer it.
        for state in graph.states() {
            for (to, Edge { moves, .. }) in graph.edges(state) {
                let leads_away = graph.state(to).screen != graph.state(state).screen;
                let is_on_offer = moves.iter().all(|made| graph.can_make(from, made));
                if leads_away && is_on_offer && !moves.contains(except) && !ways.contains(moves) {
                    ways.push(moves.clone());
                }
            }
        }
        ways.sort_by_key(|moves| (!moves.iter().any(Move::goes_forward), moves.len()));
        ways.truncate(MOST_SCREENS_COMPARED);
        ways
    }

    fn text_after(&mut self, first: &[Move], then: &[Move]) -> Result<Option<Vec<String>>> {
        let visit = Visit::along(self.app, self.best.start, &[first, then].concat())?;
        Ok(visit.map(|visit| {
            let lines = visit.page.shown.lines.iter();
            lines.map(|line| line.text.clone()).collect()
        }))
    }

    /// Also returns how often the marker then shows. None if a move could not be made.
    fn follow(&mut self, moves: &[Move], marker: Option<&str>) -> Result<Option<(Visit, usize)>> {
        let visit = Visit::along(self.app, self.best.start, moves)?;
        let count = marker.map_or(0, |marker| self.app.session.drivers.browser.count(marker));
        Ok(visit.map(|visit| (visit, count)))
    }
}
