//! Runs a plan in one new attempt:
//! each journey on each viewport, from a fresh state, and again on any baseline.

use crew_evidence::{Context, Reply, Result, record};
use crew_session::Session;

use crate::baseline::{self, Changes};
use crate::plan::Plan;
use crate::progress::Progress;
use crate::request::Request;
use crate::result::QaResult;
use crate::run::{RunEvent, RunSpec, Side, run};
use crate::verdict::{self, RunResults};
use crate::{config, seal};

/// Serves, drives, judges and reports. `progress` hears of each run and step.
pub fn execute(
    request: Request,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Reply<QaResult> {
    judge(request, context, progress).unwrap_or_else(Reply::from)
}

fn judge(
    request: Request,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Result<Reply<QaResult>> {
    let (request, context) = config::apply(request, context)?;
    let plan = Plan::new(request, &context)?;
    let attempt = record::new_attempt(context.location(), None)?;
    let context = context.with_attempt(Some(attempt)).with_saw(None);

    let mut session = Session::default();
    session.drivers.gives_whole_replies = true;
    let mut runner = Runner {
        plan: &plan,
        context: &context,
        progress,
        session,
        changes: Changes::default(),
        results: RunResults::default(),
    };
    runner.results.obstacle = runner.run_all().err();
    let app_log = runner.session.close();
    let mut results = runner.results;
    results.changes = runner.changes.all;
    let begun = results
        .runs
        .iter()
        .filter(|result| !result.run.baseline)
        .count();
    results.skipped_runs = plan.journeys.len() * plan.viewports.len() - begun;

    let decision = verdict::decide(&results, &plan.criteria());
    seal::record_and_report(decision, results.changes, app_log, &plan, &context)
}

struct Runner<'a> {
    plan: &'a Plan,
    context: &'a Context,
    progress: &'a mut dyn FnMut(Progress),
    session: Session,
    changes: Changes,
    results: RunResults,
}

impl Runner<'_> {
    /// An error is one that belongs to no run.
    fn run_all(&mut self) -> Result<()> {
        let plan = self.plan;
        let host = self.session.start(&plan.subject, &plan.app, self.context)?;
        let mut baseline = None;
        if let Some(planned) = &plan.baseline {
            let host = self
                .session
                .start(&planned.subject, &plan.app, self.context)?;
            baseline = Some((planned, host));
        }
        for (index, journey) in plan.journeys.iter().enumerate() {
            for viewport in &plan.viewports {
                let spec = RunSpec {
                    plan,
                    context: self.context,
                    journey,
                    viewport: *viewport,
                    host: &host,
                    side: Side::Subject,
                    earlier_steps: self.results.step_count(),
                };
                self.run_on_subject(&spec);
                if let Some((planned, host)) = &baseline
                    && !self.is_blocked()
                {
                    self.run_on_baseline(RunSpec {
                        journey: &planned.journeys[index],
                        host,
                        earlier_steps: self.results.step_count(),
                        ..spec
                    })?;
                }
                if self.is_blocked() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn is_blocked(&self) -> bool {
        self.results
            .runs
            .last()
            .is_some_and(|last| last.blocks_later_runs())
    }

    fn run_on_subject(&mut self, spec: &RunSpec) {
        let result = run(spec, &mut self.session, &mut |event| match event {
            RunEvent::Progress(progress) => (self.progress)(progress),
            RunEvent::Step(..) => {}
        });
        self.results.runs.push(result);
    }

    /// Repeats the last run on the baseline, and compares the two.
    fn run_on_baseline(&mut self, mut spec: RunSpec) -> Result<()> {
        let (Some(subject), Some(planned)) = (self.results.runs.last_mut(), &self.plan.baseline)
        else {
            return Ok(());
        };
        spec.side = Side::Baseline {
            pages: subject.linked_pages(),
        };
        let result = run(&spec, &mut self.session, &mut |event| match event {
            RunEvent::Progress(progress) => (self.progress)(progress),
            RunEvent::Step(step, drivers) => {
                self.changes.compare_page(step, subject, &drivers.browser)
            }
        });
        baseline::compare_layout_findings(subject, &result);
        let compared = self
            .changes
            .compare_runs(&result, subject, &planned.names, self.context);
        self.results.runs.push(result);
        compared
    }
}
