//! One journey on one viewport, against the subject or its baseline: each step, and what it shows.

use std::sync::Arc;

use crew_evidence::record::{self, Run, Verdict};
use crew_evidence::text::clipped;
use crew_evidence::{Code, Context, Failure, Result, Severity, StepId};
use see_act::{Inspection, Viewport};

use crate::checks::{self, Fault};
use crate::command::Command;
use crate::crawl::Crawl;
use crate::journey::{Journey, at_line};
use crate::judged::Progress;
use crate::plan::Plan;
use crate::stage::{Host, Seen, Stage, origin_of};

/// A place in a journey, which is the same on the subject and on its baseline.
#[derive(Clone, PartialEq)]
pub enum Waypoint {
    Start,
    Line(usize),
    /// A page that a link led to.
    Page(String),
}

/// A step that was taken.
pub struct Stop {
    pub waypoint: Waypoint,
    pub step: u32,
    pub inspection: Option<Arc<Inspection>>,
}

/// What a trip showed.
pub struct Trail {
    pub run: Run,
    pub stops: Vec<Stop>,
    /// All but those of layout, which wait to be set against the baseline.
    pub faults: Vec<Fault>,
    pub unexamined: Vec<String>,
    /// The failure of the step that ended it early.
    pub stumble: Option<(u32, Failure)>,
}

pub struct Trip<'a> {
    pub plan: &'a Plan,
    pub context: &'a Context,
    pub stage: &'a mut Stage,
    pub host: &'a mut Host,
    pub viewport: Option<Viewport>,
    pub progress: &'a mut dyn FnMut(Progress),
    /// Hears of each stop while the page still shows it.
    pub on_stop: &'a mut dyn FnMut(&Stop, &Stage),
    /// The greatest step number so far, in any trip.
    pub last_step: &'a mut u32,
    pub trail: &'a mut Trail,
}

impl Trail {
    pub fn new(run: Run) -> Self {
        Self {
            run,
            stops: Vec::new(),
            faults: Vec::new(),
            unexamined: Vec::new(),
            stumble: None,
        }
    }
}

impl Trip<'_> {
    /// An error means that it was not possible. `pages` are opened after the journey, in place of following links.
    pub fn follow(
        &mut self,
        journey: &Journey,
        pages: Option<Vec<String>>,
        crawl: &mut Crawl,
    ) -> Result<()> {
        let opening = self
            .host
            .address
            .clone()
            .and_then(|address| self.opening(&address))
            .map(|open| (Waypoint::Start, open));
        let viewport = self.viewport;
        let lines = journey
            .lines
            .iter()
            .filter(|line| line.only_on.is_none() || line.only_on == viewport);
        let mut has_evidence = false;
        for (waypoint, command) in opening
            .into_iter()
            .chain(lines.map(|line| (Waypoint::Line(line.number), line.command.clone())))
        {
            let (seen, failure) = self.step(command)?;
            if seen.is_evidence && !std::mem::replace(&mut has_evidence, true) {
                // An app that takes a moment to draw its first page is slow, not blank.
                self.trail
                    .faults
                    .retain(|fault| fault.finding.rule != checks::BLANK);
            }
            if journey.lines.is_empty() {
                note_links(&seen, crawl);
            }
            self.take_in(waypoint.clone(), seen, failure.as_ref());
            if let Some(failure) = failure {
                return self.stumble(&waypoint, &journey.name, &failure);
            }
        }
        let mut pages = pages.map(Vec::into_iter);
        while let Some(page) = pages
            .as_mut()
            .map_or_else(|| crawl.next(self.plan.most_pages()), Iterator::next)
        {
            self.visit(page, crawl)?;
        }
        let hint = "End the journey with a step that waits for the page or the program to finish.";
        let none = || {
            Code::NotPossible.because(
                format!(
                    "{} gave no ready frame or finished transcript",
                    self.trail.run
                ),
                hint,
            )
        };
        has_evidence.then_some(()).ok_or_else(none)
    }

    fn opening(&self, address: &str) -> Option<Command> {
        self.viewport
            .map(|viewport| Command::See(see_act::Request::open(address, viewport)))
    }

    /// A linked page that fails does not end the trip.
    fn visit(&mut self, page: String, crawl: &mut Crawl) -> Result<()> {
        let url = format!("{}{page}", self.host.origin);
        let Some(open) = self.opening(&url) else {
            return Ok(());
        };
        let (seen, failure) = self.step(open)?;
        let is_elsewhere = seen
            .url
            .as_deref()
            .and_then(origin_of)
            .is_some_and(|origin| origin != self.host.origin);
        match (&failure, seen.status) {
            _ if is_elsewhere => self
                .trail
                .unexamined
                .push(format!("{page}, which leads to another site")),
            (Some(failure), Some(status)) if failure.code == Code::HttpStatus => {
                let is_allowed = self
                    .plan
                    .request
                    .allow_request
                    .iter()
                    .any(|pattern| pattern.matches(&url, Some(status)));
                self.trail.faults.extend((!is_allowed).then(|| {
                    checks::failed_request(
                        "GET",
                        &page,
                        Some(status),
                        &status.to_string(),
                        *self.last_step,
                    )
                }));
            }
            (Some(failure), _) => self
                .trail
                .unexamined
                .push(format!("{page}, because {failure}")),
            (None, _) => {
                note_links(&seen, crawl);
                self.take_in(Waypoint::Page(page), seen, None);
            }
        }
        Ok(())
    }

    fn step(&mut self, command: Command) -> Result<(Seen, Option<Failure>)> {
        let (step, seen, failure) = self
            .stage
            .take_step(command, self.host, self.plan, self.context)
            .into_parts();
        let seen = seen.unwrap_or_default();
        step.iter()
            .try_for_each(|step| self.note_step(step, failure.as_ref(), &seen.observation))?;
        Ok((seen, failure))
    }

    fn take_in(&mut self, waypoint: Waypoint, seen: Seen, failure: Option<&Failure>) {
        // A step that was not possible is no evidence, of a fault either. And a page's own status is told once.
        if failure.is_some_and(|failure| failure.exit() == 3 || failure.code == Code::HttpStatus) {
            return;
        }
        self.trail.faults.extend(seen.faults);
        self.trail.unexamined.extend(seen.unexamined);
        let stop = Stop {
            waypoint,
            step: *self.last_step,
            inspection: seen.inspection,
        };
        (self.on_stop)(&stop, self.stage);
        self.trail.stops.push(stop);
    }

    fn stumble(&mut self, waypoint: &Waypoint, journey: &str, failure: &Failure) -> Result<()> {
        let placed = |name: &str| {
            if let Waypoint::Line(number) = waypoint {
                at_line(name, *number, failure)
            } else {
                failure.clone()
            }
        };
        let (step, in_this_run) = (*self.last_step, placed(&self.trail.run.to_string()));
        // A program that ends before its journey does has failed, though the driver could not go on.
        if failure.exit() == 3 && failure.code != Code::NoTerminal {
            return Err(in_this_run);
        }
        let fault = Fault::new(
            checks::FAILED_STEP,
            Severity::Defect,
            step,
            &in_this_run.error,
            "",
        );
        self.trail.faults.push(Fault {
            key: placed(journey).error,
            ..fault
        });
        (self.trail.run.verdict, self.trail.stumble) =
            (Verdict::Fail, Some((step, placed(journey))));
        Ok(())
    }

    fn note_step(
        &mut self,
        step: &StepId,
        failure: Option<&Failure>,
        observation: &str,
    ) -> Result<()> {
        (self.progress)(Progress::Step {
            number: step.step,
            line: &step.line,
            failure,
        });
        // A probe is many steps, and every verb of a live program is one and the same.
        if step.step <= *self.last_step {
            return Ok(());
        }
        self.trail
            .run
            .steps
            .extend(std::mem::replace(self.last_step, step.step) + 1..=step.step);
        let observation = match failure {
            Some(failure) if failure.exit() == 3 => format!("NOT POSSIBLE: {failure}"),
            Some(failure) => format!("It failed: {failure}"),
            None => clipped(
                &observation.split_whitespace().collect::<Vec<_>>().join(" "),
                300,
            )
            .into_owned(),
        };
        record::observe(self.context.location(), &observation).map(drop)
    }
}

fn note_links(seen: &Seen, crawl: &mut Crawl) {
    if let (Some(url), Some(inspection)) = (&seen.url, &seen.inspection) {
        crawl.note(url, inspection.links());
    }
}
