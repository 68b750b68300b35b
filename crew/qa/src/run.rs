//! One run: one journey on one viewport, on the subject or on its baseline.

use std::time::{Duration, Instant};

use crew_evidence::record::{Run, Verdict};
use crew_evidence::{Code, Context, Failure, Result};
use crew_session::{
    Drivers, Host, Journey, Observation, RunSetUp, Session, Step, StepLoop, StepPosition,
    refuses_connections,
};
use see_act::Viewport;

use crate::plan::Plan;
use crate::progress::Progress;
use crate::run_judge::RunJudge;
use crate::run_result::{Ending, EvidenceStep, RunResult};

/// A server that has just dropped a request may need this long to be seen to have ended.
const TIME_TO_EXIT: Duration = Duration::from_millis(300);

pub struct RunSpec<'a> {
    pub plan: &'a Plan,
    pub context: &'a Context,
    pub journey: &'a Journey,
    pub viewport: Option<Viewport>,
    pub host: &'a Host,
    pub side: Side,
    /// How many steps the attempt has already.
    pub earlier_steps: u32,
}

pub enum Side {
    Subject,
    /// It opens the `pages` that links led to on the subject, and follows none of its own.
    Baseline {
        pages: Vec<String>,
    },
}

/// What a run reports while it goes on.
pub enum RunEvent<'a> {
    Progress(Progress<'a>),
    /// The browser still shows this step's page.
    Step(&'a EvidenceStep, &'a Drivers),
}

pub fn run(spec: &RunSpec, session: &mut Session, listener: &mut dyn FnMut(RunEvent)) -> RunResult {
    let began = Instant::now();
    let viewport = spec.viewport.map(|viewport| viewport.to_string());
    let mut run = Run::new(spec.journey.name.clone(), viewport);
    run.baseline = matches!(spec.side, Side::Baseline { .. });
    let _span = tracing::debug_span!("run", name = %run).entered();
    listener(RunEvent::Progress(Progress::Run(&run)));

    let mut result = RunResult::new(run);
    result.origin = spec.host.origin.clone();
    let mut journey_run = JourneyRun {
        spec,
        listener,
        judge: RunJudge::new(result, spec.journey, &spec.plan.request.allow_request),
    };
    if let Err(failure) = journey_run.set_up_and_follow(&mut session.drivers) {
        journey_run.judge.end_with(Ending::NotPossible(failure));
    }
    let last_page = journey_run.judge.last_page_reached();
    let mut result = journey_run.judge.finish();
    result.run.duration_ms = began.elapsed().as_millis() as u64;
    if let Some(failure) = app_exit(session, &result, spec, last_page) {
        result.ending = Ending::AppExited(failure);
    }
    result.run.verdict = match result.ending {
        Ending::Finished => Verdict::Pass,
        Ending::FailedStep { .. } => Verdict::Fail,
        Ending::NotPossible(_) | Ending::AppExited(_) => Verdict::NotPossible,
    };
    result
}

/// Says so if the app's server has ended during a run, whoever started it.
fn app_exit(
    session: &mut Session,
    result: &RunResult,
    spec: &RunSpec,
    last_page: Option<String>,
) -> Option<Failure> {
    let is_silent =
        last_page.is_some() && spec.host.origin.as_deref().is_some_and(refuses_connections);
    let mut when = format!("during {}", result.run);
    if let Some(page) = last_page {
        when += &format!(", after {page} was opened");
    }
    let wait = if result.ending == Ending::Finished && !is_silent {
        Duration::ZERO
    } else {
        TIME_TO_EXIT
    };
    if let Some(failure) = session.app_exit(wait, &when) {
        return Some(failure);
    }
    let error = format!("the app stopped answering {when}");
    is_silent
        .then(|| Code::Unreachable.because(error, "Look in its server's log, and start it again."))
}

/// A run that is under way. It takes the steps, and its judge reads them.
struct JourneyRun<'a> {
    spec: &'a RunSpec<'a>,
    listener: &'a mut dyn FnMut(RunEvent),
    judge: RunJudge<'a>,
}

impl JourneyRun<'_> {
    fn set_up_and_follow(&mut self, drivers: &mut Drivers) -> Result<()> {
        let RunSpec {
            plan,
            host,
            context,
            ..
        } = self.spec;
        let explains_causes = matches!(self.spec.side, Side::Subject);
        drivers.browser.begin_afresh();
        drivers.browser.inspect_each_state(
            plan.request.widths,
            &plan.request.ignore,
            explains_causes,
        );
        let set_up = RunSetUp::new(&plan.app, host, context)?;
        let mut step_loop = StepLoop {
            drivers,
            context_for: &|_| set_up.context.clone(),
            observation: Observation::FromReply,
            last_number: self.spec.earlier_steps,
        };
        let followed = self
            .follow_journey(&mut step_loop)
            .and_then(|()| self.follow_links(&mut step_loop));
        drivers.terminal.stop();
        followed
    }

    fn follow_journey(&mut self, step_loop: &mut StepLoop) -> Result<()> {
        let spec = self.spec;
        let steps = spec
            .journey
            .steps(spec.host.address.as_deref(), spec.viewport);
        for step in steps {
            if self.judge.is_follow_up_due_before(&step) {
                self.follow_up(step_loop)?;
            }
            if self.judge.has_ended() {
                self.judge.pass_over(&step);
            } else {
                self.take(step, step_loop)?;
            }
        }
        self.follow_up(step_loop)
    }

    fn follow_links(&mut self, step_loop: &mut StepLoop) -> Result<()> {
        let (Some(viewport), Some(origin)) =
            (self.spec.viewport, self.judge.origin().map(str::to_owned))
        else {
            return Ok(());
        };
        if let Side::Baseline { pages } = &self.spec.side {
            self.judge.follow_only(pages);
        }
        while let Some(page) = self.judge.next_page(self.spec.plan.most_pages()) {
            step_loop.drivers.browser.refuse_downloads();
            let url = format!("{origin}{page}");
            self.take(
                Step::open(StepPosition::Target(page), &url, viewport),
                step_loop,
            )?;
            self.follow_up(step_loop)?;
        }
        Ok(())
    }

    /// Sees the end of what the page has begun.
    fn follow_up(&mut self, step_loop: &mut StepLoop) -> Result<()> {
        while let Some(step) = self
            .judge
            .follow_up(|| step_loop.drivers.browser.has_unfinished_work())
        {
            self.take(step, step_loop)?;
        }
        Ok(())
    }

    fn take(&mut self, step: Step, step_loop: &mut StepLoop) -> Result<()> {
        let taken = step_loop.take(step)?;
        if let Some(id) = taken.reply.step() {
            let progress = Progress::Step(id, taken.reply.failure());
            (self.listener)(RunEvent::Progress(progress));
        }
        if let Some(evidence) = self.judge.read(&taken) {
            (self.listener)(RunEvent::Step(evidence, step_loop.drivers));
        }
        Ok(())
    }
}
