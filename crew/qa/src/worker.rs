//! One worker of a suite. It has an app and a browser of its own, and takes planned runs one at a time.

mod sign_in;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;

use crew_evidence::record::{Run, SuiteAttempt};
use crew_evidence::{Code, Context, Failure, Result};
use crew_session::{Host, Journey, RunSetUp, RunValues, Session, Subject, as_worker};

use self::sign_in::SignedIn;
use crate::baseline::{self, Changes};
use crate::plan::Plan;
use crate::progress::Progress;
use crate::run::{RunEvent, RunSpec, run};
use crate::run_result::{Ending, RecordedRun, RunResult};
use crate::selection::PlannedRun;
use crate::verdict;

/// What all workers share.
pub struct Suite<'a> {
    pub plan: &'a Plan,
    pub attempt: &'a SuiteAttempt,
    pub runs: &'a [PlannedRun],
    pub runs_taken: AtomicUsize,
}

/// What a worker reports.
pub enum Event {
    /// A step's number counts from the last run that was reported.
    Progress(Progress),
    Run(Box<RecordedRun>),
    /// No more runs will come for this place.
    Done(usize),
    Stopped {
        worker: usize,
        app_log: Option<String>,
        obstacle: Option<Failure>,
    },
}

/// The subject, or its baseline.
struct Side<'a> {
    is_baseline: bool,
    subject: &'a Subject,
    journeys: &'a [Journey],
    host: Host,
    signed_in: Option<SignedIn>,
    has_ever_signed_in: bool,
    /// How many runs in a row have replaced a cookie of the sign-in.
    cookie_replacements: u32,
}

struct Worker<'a> {
    suite: &'a Suite<'a>,
    context: Context,
    events: Sender<Event>,
    session: Session,
    changes: Changes,
    /// Any later run would end as the last did.
    is_blocked: bool,
}

/// `number` counts from 1.
pub fn work(number: usize, suite: &Suite, events: Sender<Event>) {
    let mut worker = Worker {
        suite,
        context: as_worker(suite.attempt.context(), number),
        events,
        session: Session::default(),
        changes: Changes::default(),
        is_blocked: false,
    };
    worker.session.drivers.gives_whole_replies = true;
    let obstacle = worker.take_runs().err();
    let _ = worker.events.send(Event::Stopped {
        worker: number,
        app_log: worker.session.close(),
        obstacle,
    });
}

impl<'a> Worker<'a> {
    /// An error is one that belongs to no run.
    fn take_runs(&mut self) -> Result<()> {
        let plan = self.suite.plan;
        let mut subject = self.start(&plan.subject, &plan.journeys, false)?;
        let mut baseline = None;
        if let Some(planned) = &plan.baseline {
            baseline = Some(self.start(&planned.subject, &planned.journeys, true)?);
        }
        while !self.is_blocked && !self.context.cancel().is_set() {
            let next = self.suite.runs_taken.fetch_add(1, Ordering::Relaxed);
            let Some(planned) = self.suite.runs.get(next) else {
                break;
            };
            let outcome = self.run_with_retries(planned, &mut subject, &mut baseline);
            self.report(Event::Done(planned.place));
            outcome?;
        }
        Ok(())
    }

    fn start(
        &mut self,
        subject: &'a Subject,
        journeys: &'a [Journey],
        is_baseline: bool,
    ) -> Result<Side<'a>> {
        Ok(Side {
            is_baseline,
            subject,
            journeys,
            host: self
                .session
                .start(subject, &self.suite.plan.app, &self.context)?,
            signed_in: None,
            has_ever_signed_in: false,
            cookie_replacements: 0,
        })
    }

    fn report(&self, event: Event) {
        // Nobody listens once the record cannot be written.
        let _ = self.events.send(event);
    }

    fn run_with_retries(
        &mut self,
        planned: &PlannedRun,
        subject: &mut Side,
        baseline: &mut Option<Side>,
    ) -> Result<()> {
        let mut retries_left = self.suite.plan.request.retries.unwrap_or(0);
        loop {
            let runs = self.try_once(planned, subject, baseline)?;
            let results: Vec<&RunResult> = runs.iter().map(|recorded| &recorded.result).collect();
            self.is_blocked |= results.iter().any(|result| result.blocks_later_runs());
            let is_retried = retries_left > 0 && self.needs_a_retry(&results);
            for mut recorded in runs {
                recorded.result.run.retried = is_retried;
                self.report(Event::Run(Box::new(recorded)));
            }
            if !is_retried {
                return Ok(());
            }
            retries_left -= 1;
            // The next try must be able to find all that this one did.
            self.session.drivers.browser.stop_inspecting();
        }
    }

    fn needs_a_retry(&self, results: &[&RunResult]) -> bool {
        !self.context.cancel().is_set()
            && results.iter().all(|result| result.is_worth_retrying())
            && !verdict::have_passed(results, &self.suite.plan.criteria)
    }

    /// The run on the subject, and then on any baseline. Neither, if signing in failed.
    fn try_once(
        &mut self,
        planned: &PlannedRun,
        subject: &mut Side,
        baseline: &mut Option<Side>,
    ) -> Result<Vec<RecordedRun>> {
        // The baseline gets the same `{unique}`, which would otherwise be listed as a change.
        let values = RunValues::fresh()?;
        let Some(mut new) = self.run_on(subject, planned, &values, None)? else {
            return Ok(Vec::new());
        };
        let mut old = None;
        if let Some(baseline) = baseline
            && !new.result.blocks_later_runs()
        {
            old = self.run_on(baseline, planned, &values, Some(&mut new.result))?;
        }
        if let (Some(old), Some(names)) = (&mut old, &self.suite.plan.criteria.baseline_names) {
            baseline::compare_layout_findings(&mut new.result, &old.result);
            self.changes.compare_runs(old, &mut new, names)?;
        }
        subject.generalise(&mut new.result, &values);
        if let (Some(baseline), Some(old)) = (baseline, &mut old) {
            baseline.generalise(&mut old.result, &values);
        }
        Ok([Some(new), old].into_iter().flatten().collect())
    }

    /// Sets a run up, signs in if need be, and runs it. A baseline's run is `compared` with the subject's.
    fn run_on(
        &mut self,
        side: &mut Side,
        planned: &PlannedRun,
        values: &RunValues,
        mut compared: Option<&mut RunResult>,
    ) -> Result<Option<RecordedRun>> {
        let plan = self.suite.plan;
        let run = Run {
            baseline: side.is_baseline,
            ..planned.run.clone()
        };
        let set_up = match RunSetUp::new(&plan.app, &side.host, &self.context) {
            Ok(set_up) => set_up,
            Err(failure) => return self.not_possible(planned, run, failure).map(Some),
        };
        if plan.app.before.is_some() {
            side.signed_in = None;
        }
        loop {
            match self.sign_in(side, planned, &set_up.context)? {
                Ok(()) => {}
                Err(failure) if side.is_baseline => {
                    return self.not_possible(planned, run, failure).map(Some);
                }
                Err(_) => return Ok(None),
            }
            let context = self.suite.attempt.begin_run(&set_up.context)?;
            let signed_in = side.signed_in.as_ref();
            let spec = RunSpec {
                plan,
                context: &context,
                run: run.clone(),
                journey: &side.journeys[planned.journey],
                viewport: planned.viewport,
                host: &side.host,
                pages: compared.as_ref().map(|subject| subject.linked_pages()),
                values,
                state: signed_in.map(|signed_in| &signed_in.state),
                stops_if_signed_out: signed_in.is_some_and(SignedIn::gets_past_the_form),
            };
            let result = self.run(&spec, planned, compared.as_deref_mut());
            let has_run_out = spec.stops_if_signed_out && result.began_at_a_sign_in_form;
            self.update_sign_in(side, &result, has_run_out);
            if !has_run_out {
                return Ok(Some(RecordedRun { result, context }));
            }
        }
    }

    /// A panic costs only this run.
    fn run(
        &mut self,
        spec: &RunSpec,
        planned: &PlannedRun,
        mut compared: Option<&mut RunResult>,
    ) -> RunResult {
        self.report(Event::Progress(Progress::Began(spec.run.clone())));
        let unreported_steps = compared
            .as_ref()
            .map_or(0, |subject| subject.run.steps.len() as u32);
        let mut listener = |event: RunEvent| match event {
            RunEvent::Taken(id, failure) if !spec.run.sign_in => {
                let _ = self.events.send(Event::Progress(Progress::Step {
                    number: unreported_steps + id.step,
                    line: id.line.clone(),
                    has_failed: failure.is_some(),
                }));
            }
            RunEvent::Taken(..) | RunEvent::Beginning(_) => {}
            RunEvent::Evidence(step, drivers) => {
                if let Some(subject) = &mut compared {
                    self.changes.compare_page(step, subject, &drivers.browser);
                }
            }
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            run(spec, &mut self.session, &mut listener)
        }));
        let mut result = outcome.unwrap_or_else(|_| {
            self.session.drivers = Default::default();
            self.session.drivers.gives_whole_replies = true;
            let error = format!("crew-qa itself crashed during {}", spec.run);
            let failure =
                Code::NotPossible.because(error, "Please report this, with what it printed.");
            let mut result = RunResult::new(spec.run.clone());
            result.end_with(Ending::NotPossible(failure));
            result
        });
        result.place = planned.place;
        result
    }

    fn not_possible(
        &self,
        planned: &PlannedRun,
        run: Run,
        failure: Failure,
    ) -> Result<RecordedRun> {
        let mut result = RunResult::new(run);
        result.place = planned.place;
        result.end_with(Ending::NotPossible(failure));
        let context = self.suite.attempt.begin_run(&self.context)?;
        Ok(RecordedRun { result, context })
    }
}

impl Side<'_> {
    fn generalise(&self, result: &mut RunResult, values: &RunValues) {
        result.generalise(self.subject, &self.host, values);
    }
}
