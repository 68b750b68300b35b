//! Runs a plan in one new attempt: each journey on each viewport, from a fresh state, and again on any baseline.

use std::time::{Duration, Instant};

use crew_evidence::record::{self, Run, Verdict};
use crew_evidence::text::counted;
use crew_evidence::{Code, Context, Reply, Result};
use see_act::Viewport;

use crate::app::App;
use crate::baseline::{self, Changes};
use crate::crawl::Crawl;
use crate::journey::Journey;
use crate::judged::{Progress, QaResult};
use crate::plan::Plan;
use crate::request::Request;
use crate::stage::{Host, RunSetUp, Stage};
use crate::trip::{Stop, Trail, Trip, Waypoint};
use crate::verdict::Showing;
use crate::{checks, config};

/// Serves, drives, judges and reports. `progress` hears of each run and step.
pub fn execute(
    request: Request,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Reply<QaResult> {
    let judge = || {
        let (request, context) = config::apply(request, context)?;
        let plan = Plan::new(request, &context)?;
        let attempt = record::new_attempt(context.location(), None)?;
        let context = context.with_attempt(Some(attempt)).with_saw(None);
        let (stage, hosts, changes, showing) = Default::default();
        let runner = Runner {
            plan: &plan,
            context: &context,
            progress,
            stage,
            hosts,
            last_step: 0,
            changes,
            showing,
        };
        runner.run_all().conclude(&plan, &context)
    };
    judge().unwrap_or_else(Reply::from)
}

struct Runner<'a> {
    plan: &'a Plan,
    context: &'a Context,
    progress: &'a mut dyn FnMut(Progress),
    stage: Stage,
    /// The subject's and the baseline's.
    hosts: [Host; 2],
    last_step: u32,
    changes: Changes,
    showing: Showing,
}

impl Runner<'_> {
    fn run_all(mut self) -> Showing {
        let plan = self.plan;
        self.showing.obstacle = self.start_the_hosts().err();
        let runs = (0..plan.journeys.len())
            .flat_map(|nth| plan.viewports.iter().map(move |viewport| (nth, *viewport)));
        for (nth, viewport) in runs.take(if self.showing.obstacle.is_some() {
            0
        } else {
            usize::MAX
        }) {
            if !self.run_on_both(nth, viewport) {
                break;
            }
        }
        let app_log = self.stage.app.take().map(App::stop);
        Showing {
            app_log,
            changes: self.changes.all,
            ..self.showing
        }
    }

    fn start_the_hosts(&mut self) -> Result<()> {
        let subjects = [&self.plan.subject].into_iter().chain(
            self.plan
                .baseline
                .as_ref()
                .map(|baseline| &baseline.subject),
        );
        for (host, subject) in self.hosts.iter_mut().zip(subjects) {
            *host = self.stage.host(subject, self.plan, self.context)?;
        }
        Ok(())
    }

    /// Returns whether the rest are worth running.
    fn run_on_both(&mut self, nth: usize, viewport: Option<Viewport>) -> bool {
        let (trail, mut goes_on) = self.run(&self.plan.journeys[nth], viewport, None);
        let mut earlier = None;
        if let Some(baseline) = self.plan.baseline.as_ref().filter(|_| goes_on) {
            let (old, could) = self.run(&baseline.journeys[nth], viewport, Some(&trail));
            let compared = self
                .changes
                .between(&old, &trail, &baseline.names, self.context);
            self.showing.obstacle = self.showing.obstacle.take().or(compared.err());
            // Without the baseline's word, nothing says which findings are new.
            self.showing.is_void |=
                old.run.verdict == Verdict::NotPossible && trail.stumble.is_none();
            let layouts = old
                .stops
                .iter()
                .filter_map(|stop| stop.inspection.as_deref())
                .flat_map(|state| checks::in_layout(state, None, 0, ""));
            self.showing.old_keys.extend(
                layouts
                    .chain(old.faults.clone())
                    .map(|fault| baseline.names.blur(&fault.key)),
            );
            (earlier, goes_on) = (Some(old), could);
        }
        for (stop, state) in trail
            .stops
            .iter()
            .filter_map(|stop| Some((stop, stop.inspection.as_deref()?)))
        {
            let counterpart = earlier
                .as_ref()
                .and_then(|earlier| baseline::counterpart(stop, earlier));
            self.showing.faults.extend(checks::in_layout(
                state,
                counterpart,
                stop.step,
                &self.hosts[0].origin,
            ));
        }
        self.showing.faults.extend(trail.faults);
        self.showing.unexamined.extend(trail.unexamined);
        self.showing.runs.extend(
            [trail.run]
                .into_iter()
                .chain(earlier.map(|earlier| earlier.run)),
        );
        goes_on
    }

    /// With the `subject`'s trail, it runs on the baseline. Also returns whether the rest are worth running.
    fn run(
        &mut self,
        journey: &Journey,
        viewport: Option<Viewport>,
        subject: Option<&Trail>,
    ) -> (Trail, bool) {
        let (began, mut trail) = (
            Instant::now(),
            Trail::new(Run::new(
                journey.name.clone(),
                viewport.map(|viewport| viewport.to_string()),
            )),
        );
        trail.run.baseline = subject.is_some();
        (self.progress)(Progress::Run(&trail.run));
        let outcome = self.prepare_and_follow(journey, viewport, subject, &mut trail);
        let run = &mut trail.run;
        run.duration_ms = began.elapsed().as_millis() as u64;
        // A server that has just dropped a request may need a moment more to be seen to have died.
        let patience = Duration::from_millis(if outcome.is_err() || run.verdict != Verdict::Pass {
            300
        } else {
            0
        });
        let death = self
            .stage
            .app
            .as_mut()
            .and_then(|app| app.death(patience, &format!("during {run}")));
        let is_hopeless = death.is_some()
            || outcome.as_ref().is_err_and(|why| {
                matches!(why.code, Code::NoBrowser | Code::Unreachable) && run.steps.len() == 1
            });
        if death.is_some() {
            (self.showing.is_void, self.showing.obstacle) = (true, death.clone());
        }
        if let Some(mut obstacle) = death.or(outcome.err()) {
            if run.baseline {
                obstacle.error = format!("the baseline could not be run: {obstacle}");
            }
            run.verdict = Verdict::NotPossible;
            self.showing.obstacle.get_or_insert(obstacle);
        }
        (trail, !is_hopeless)
    }

    /// An error means that it was not possible.
    fn prepare_and_follow(
        &mut self,
        journey: &Journey,
        viewport: Option<Viewport>,
        subject: Option<&Trail>,
        trail: &mut Trail,
    ) -> Result<()> {
        let Self {
            plan,
            stage,
            changes,
            ..
        } = self;
        let host = &mut self.hosts[usize::from(subject.is_some())];
        stage.browser.begin_afresh();
        stage.browser.inspect_each_state(
            plan.request.widths,
            &plan.request.ignore,
            subject.is_none(),
        );
        let set_up = RunSetUp::new(plan, host, self.context)?;
        let linked = |stop: &Stop| {
            if let Waypoint::Page(page) = &stop.waypoint {
                Some(page.clone())
            } else {
                None
            }
        };
        let pages = subject.map(|subject| subject.stops.iter().filter_map(linked).collect());
        let (context, mut crawl) = (&set_up.context, Crawl::default());
        let on_stop = &mut |stop: &Stop, stage: &Stage| {
            subject
                .into_iter()
                .for_each(|subject| changes.at_stop(stop, subject, stage))
        };
        let (progress, last_step) = (&mut *self.progress, &mut self.last_step);
        let followed = Trip {
            plan,
            context,
            stage,
            host,
            viewport,
            progress,
            on_stop,
            last_step,
            trail,
        }
        .follow(journey, pages, &mut crawl);
        stage.terminal.stop();
        if crawl.unvisited() > 0 {
            trail.unexamined.push(format!(
                "{} that links lead to; --pages allows more",
                counted(crawl.unvisited(), "more page")
            ));
        }
        followed
    }
}
