//! One run: one journey on one viewport, on the subject or on its baseline.

use std::time::{Duration, Instant};

use crew_evidence::record::Run;
use crew_evidence::{Code, Context, Failure, Result, StepId};
use crew_session::{
    CommandReply, Drivers, Host, Journey, Observation, RunValues, Session, Step, StepLoop,
    StepPosition, interrupted, refuses_connections,
};
use see_act::{StorageState, Viewport};

use crate::plan::Plan;
use crate::run_judge::RunJudge;
use crate::run_result::{Ending, EvidenceStep, RunResult};

/// A server that has just dropped a request may need this long to be seen to have ended.
const TIME_TO_EXIT: Duration = Duration::from_millis(300);

pub struct RunSpec<'a> {
    pub plan: &'a Plan,
    /// With an empty record, and in the folder that was set up for the run.
    pub context: &'a Context,
    /// As the record will name it.
    pub run: Run,
    pub journey: &'a Journey,
    pub viewport: Option<Viewport>,
    pub host: &'a Host,
    /// On a baseline, the pages that links led to on the subject. It follows none of its own.
    pub pages: Option<Vec<String>>,
    pub values: &'a RunValues,
    /// What `--sign-in` left.
    pub state: Option<&'a StorageState>,
    /// The state is known to get past the sign-in form. If that shows all the same, the run ends there.
    pub stops_if_signed_out: bool,
}

/// What a run reports while it goes on.
pub enum RunEvent<'a> {
    Beginning(&'a StepPosition),
    Taken(&'a StepId, Option<&'a Failure>),
    /// The browser still shows this step's page.
    Evidence(&'a EvidenceStep, &'a Drivers),
}

pub fn run(spec: &RunSpec, session: &mut Session, listener: &mut dyn FnMut(RunEvent)) -> RunResult {
    let began = Instant::now();
    let _span = tracing::debug_span!("run", name = %spec.run).entered();
    let mut result = RunResult::new(spec.run.clone());
    result.origin = spec.host.origin.clone();
    let judge = RunJudge::new(
        result,
        !spec.journey.lines.is_empty(),
        &spec.plan.request.allow_request,
    )
    .keeping_layouts(spec.plan.baseline.is_some() && !spec.run.sign_in);
    let mut journey_run = JourneyRun {
        spec,
        listener,
        judge,
        began_at_a_sign_in_form: false,
    };
    if let Err(failure) = journey_run.follow(&mut session.drivers) {
        journey_run.judge.end_with(Ending::NotPossible(failure));
    }
    let last_page = journey_run.judge.last_page_reached();
    let mut result = journey_run.judge.finish();
    result.began_at_a_sign_in_form = journey_run.began_at_a_sign_in_form;
    result.run.duration_ms = began.elapsed().as_millis() as u64;
    if spec.context.cancel().is_set() {
        // The same Ctrl+C may have ended the app, so what went wrong may be only that.
        result.findings.clear();
        result.end_with(Ending::NotPossible(interrupted()));
    } else if let Some(failure) = app_exit(session, &result, spec, last_page) {
        for found in result.all_findings_mut() {
            found.excuse("the app ended during this run");
        }
        result.end_with(Ending::AppExited(failure));
    }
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
    judge: RunJudge,
    began_at_a_sign_in_form: bool,
}

impl JourneyRun<'_> {
    fn follow(&mut self, drivers: &mut Drivers) -> Result<()> {
        let spec = self.spec;
        let request = &spec.plan.request;
        let explains_causes = !spec.run.baseline;
        drivers.browser.begin_afresh();
        drivers.browser.inspect_each_state(
            request.widths,
            &request.ignore,
            explains_causes,
            spec.journey.lines.is_empty(),
        );
        if let Some(state) = spec.state {
            drivers.browser.begin_with(state.clone());
        }
        let mut step_loop = StepLoop {
            drivers,
            values: spec.values.clone(),
            context_for: &|_| spec.context.clone(),
            observation: Observation::FromReply,
            last_number: 0,
        };
        let followed = self
            .follow_journey(&mut step_loop)
            .and_then(|()| self.follow_links(&mut step_loop));
        drivers.terminal.stop();
        followed
    }

    fn follow_journey(&mut self, step_loop: &mut StepLoop) -> Result<()> {
        let spec = self.spec;
        let mut options = spec.plan.request.browser.clone();
        if spec.state.is_some() {
            options.state = None;
        }
        let steps = spec
            .journey
            .steps(spec.host.address.as_deref(), spec.viewport, &options);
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
        if let Some(pages) = &self.spec.pages {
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
        if self.spec.context.cancel().is_set() {
            return Err(interrupted());
        }
        (self.listener)(RunEvent::Beginning(&step.position));
        let taken = step_loop.take(step)?;
        if let Some(id) = taken.reply.step() {
            (self.listener)(RunEvent::Taken(id, taken.reply.failure()));
        }
        if let Some(evidence) = self.judge.read(&taken) {
            (self.listener)(RunEvent::Evidence(evidence, step_loop.drivers));
        }
        let reply = taken.reply.body().and_then(CommandReply::browser);
        if taken.step.position == StepPosition::Start
            && reply.is_some_and(|reply| reply.signs.is_sign_in_form)
        {
            self.began_at_a_sign_in_form = true;
            if self.spec.stops_if_signed_out {
                return Err(Code::NotPossible.because("the sign-in has run out", "Sign in again."));
            }
        }
        Ok(())
    }
}
