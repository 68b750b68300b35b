//! Makes one move, and adds what it showed to the graph and to the suspects.

use crew_evidence::Result;

use super::Explorer;
use crate::checks;
use crate::explore::suspect::{BROKEN_BACK, LONG_WORD_START, Suspect};
use crate::explore::web::graph::{Edge, Route, Usage};
use crate::explore::web::lines::NotMade;
use crate::explore::web::oracles::{Proof, Sighting};
use crate::explore::web::path::Path;
use crate::explore::web::step::{Move, Step};
use crate::explore::web::words::GOES_ON;

/// So many of the moves that prepare for a submit belong to its edge.
const MOST_PREPARATIONS: usize = 6;

impl Explorer<'_, '_> {
    /// Returns whether it was made.
    pub(super) fn make(&mut self, wanted: &Move) -> Result<bool> {
        if self.clock.is_spent() || !self.visit.can_go_on() {
            return Ok(false);
        }
        (self.report)();
        let outcome = self.visit.make(self.app, wanted)?;
        tracing::debug!(%wanted, ?outcome, page = self.visit.page.url, "move");
        match outcome {
            Ok(()) => {
                self.graph(|graph| {
                    graph.note_usage(wanted, Usage::Tried);
                    graph.moves_made += wanted.values().len().max(1);
                });
                self.learn()?;
                return Ok(true);
            }
            Err(NotMade::LeftAlone(reason)) => {
                self.graph(|graph| graph.note_usage(wanted, Usage::LeftAlone(reason)));
            }
            Err(NotMade::Refused) if self.visit.can_go_on() => {
                self.graph(|graph| graph.note_usage(wanted, Usage::Refused));
                self.note_page();
            }
            Err(NotMade::Refused | NotMade::NotOffered) => {}
        }
        Ok(false)
    }

    /// Returns whether its state is new.
    fn note_page(&mut self) -> bool {
        let route = Route {
            start: self.visit.start,
            moves: self.visit.moves(),
        };
        let (state, is_new) =
            self.graph(|graph| graph.note_page(&self.visit.page, route, &self.app.guard));
        self.here = state;
        is_new
    }

    /// Learns from the visit's last step.
    pub(super) fn learn(&mut self) -> Result<()> {
        self.learn_options();
        let mut sightings = self.visit.sightings(self.app);
        // A journey that went on from there would break once Back was fixed.
        self.visit.is_spoilt |= sightings
            .iter()
            .any(|sighting| sighting.found.finding.rule == BROKEN_BACK);
        if self.visit.can_go_on() {
            if self.note_page() {
                *self.idle_moves() = 0;
            }
            self.trail.push(self.here);
            self.learn_edge();
            sightings.extend(self.look_at_the_layout()?);
        } else {
            self.trail.push(self.here);
        }
        for sighting in sightings {
            self.suspect(sighting);
        }
        Ok(())
    }

    fn learn_options(&self) {
        let step = self.visit.last();
        let Some(Move::Click(list)) = &step.made else {
            return;
        };
        let options = step.after.controls.iter().map(|control| &control.facts);
        let options = options.filter(|control| control.role == "option" && !control.is_disabled);
        let names: Vec<String> = options.map(|option| option.name.clone()).collect();
        let screen = self.graph(|graph| graph.state(self.here).screen);
        let is_a_list = step
            .control
            .as_ref()
            .is_some_and(|control| control.field.is_some());
        if is_a_list && !names.is_empty() {
            self.graph(|graph| graph.learn_options(screen, &list.kind, names));
        }
    }

    fn learn_edge(&self) {
        let ([.., from, to], Some((step, earlier))) =
            (&self.trail[..], self.visit.steps.split_last())
        else {
            return;
        };
        let Some(made @ (Move::Click(_) | Move::Hover(_) | Move::Fill { .. } | Move::Escape)) =
            &step.made
        else {
            return;
        };
        if let Move::Click(id) = made
            && step.idle_click.is_none()
            && !step.is_turned_back()
        {
            self.graph(|graph| graph.useful_kinds.insert(id.kind.clone()));
        }
        if from == to || self.is_varying || step.is_never_ready {
            return;
        }
        let mut moves = vec![made.clone()];
        if step.submitted_form().is_some() || GOES_ON.are_in(step.name()) {
            let stayed = |(index, step): &(usize, &Step)| {
                *index > 0 && self.trail[index - 1] == *from && !step.is_lasting()
            };
            let preparations = earlier.iter().enumerate().rev().take_while(stayed);
            let preparations = preparations
                .filter(|(_, step)| !step.is_turned_back())
                .take(MOST_PREPARATIONS);
            moves.extend(preparations.filter_map(|(_, step)| step.made.clone()));
            moves.reverse();
        }
        let is_lasting = step.is_lasting() || step.deletes();
        self.graph(|graph| graph.note_edge(*from, *to, Edge { moves, is_lasting }));
    }

    /// A screen gets a frame. A state is inspected once, and once more when it shows long text.
    fn look_at_the_layout(&mut self) -> Result<Vec<Sighting>> {
        let page = self.visit.page.clone();
        let here = self.here;
        let has_long_text = page.shows(LONG_WORD_START);
        let is_due = self.graph(|graph| graph.inspected.insert((here, has_long_text)));
        if !is_due || page.is_blank {
            return Ok(Vec::new());
        }
        let inspection = match self.picture_if_new()? {
            Some(inspection) => Some(inspection),
            None => self.app.session.drivers.browser.inspect_now(),
        };
        let origin = self.app.host.origin.as_deref();
        let findings = inspection.map(|inspection| checks::in_layout(&inspection, None, 0, origin));
        Ok(findings
            .into_iter()
            .flatten()
            .map(Sighting::of_the_judge)
            .collect())
    }

    fn suspect(&self, sighting: Sighting) {
        let path = Path::of(&self.visit, &self.trail, &sighting, self.app);
        // A double submit that shows on the page is the better proof.
        let is_unseen = matches!(sighting.proof, Proof::SingleClick { marker: None });
        let cost = path.journey.len() + if is_unseen { 1000 } else { 0 };
        let suspect = Suspect {
            likeness: sighting.likeness,
            ..Suspect::new(sighting.found, path, cost)
        };
        self.shared.lock().suspects.add(suspect);
    }
}
