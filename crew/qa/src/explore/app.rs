//! The software that is being explored: started, put back as it began, and given journeys to replay.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use crew_evidence::record::{Run, SuiteAttempt};
use crew_evidence::{Code, Context, Failure, Policy, Result};
use crew_process::ProcessEnv;
use crew_process::daemon::Cancel;
use crew_session::{
    Host, Journey, RunSetUp, RunValues, Session, Subject, as_worker, refuses_connections,
};
use see_act::{StorageState, Viewport};

use super::ExploredBuild;
use super::case::JourneyText;
use super::terminal::FencedFolder;
use super::web::Guard;
use crate::plan::Plan;
use crate::run::{RunEvent, RunSpec, run};
use crate::run_result::{Ending, RecordedRun};

/// The subject or its baseline, and where its steps are recorded.
#[derive(Clone)]
pub struct Side<'a> {
    pub plan: &'a Plan,
    pub subject: &'a Subject,
    /// What `{cmd}` stands for.
    pub command: &'a [String],
    pub is_baseline: bool,
    pub attempt: &'a SuiteAttempt,
    /// For `--serve` and `--before`.
    pub app_env: &'a ProcessEnv,
    pub program_env: &'a ProcessEnv,
    /// If its pages are fenced, the origins that they may reach besides its own.
    pub other_origins: Option<&'a [String]>,
}

impl<'a> Side<'a> {
    pub fn of_subject(plan: &'a Plan, attempt: &'a SuiteAttempt) -> Self {
        Self {
            plan,
            subject: &plan.subject,
            command: &plan.command,
            is_baseline: false,
            attempt,
            app_env: attempt.context().env(),
            program_env: attempt.context().env(),
            other_origins: None,
        }
    }

    pub fn of_build(plan: &'a Plan, build: &'a ExploredBuild, attempt: &'a SuiteAttempt) -> Self {
        Self {
            app_env: &build.app_env,
            program_env: &build.program_env,
            other_origins: Some(&build.other_origins),
            ..Self::of_subject(plan, attempt)
        }
    }

    pub fn baseline(&self) -> Option<Self> {
        let baseline = self.plan.baseline.as_ref()?;
        Some(Self {
            subject: &baseline.subject,
            command: &baseline.command,
            is_baseline: true,
            ..self.clone()
        })
    }

    /// A build of the crew's is compared with its base.
    pub fn has_baseline(&self) -> bool {
        self.plan.baseline.is_some() || self.other_origins.is_some()
    }

    pub fn cancel(&self) -> &Cancel {
        self.attempt.context().cancel()
    }

    /// Whether a journey must say which viewport it is for, to mean the same under plain `crew qa`.
    pub fn journeys_name_their_viewport(&self) -> bool {
        self.plan.viewports != [Some(Viewport::Desktop)]
    }
}

pub struct App<'a> {
    pub side: &'a Side<'a>,
    pub session: Session,
    pub host: Host,
    /// For steps. Ctrl+C does not cut these short, so that what was found can still be replayed.
    pub context: Context,
    pub guard: Arc<Guard>,
    /// What `--sign-in` left.
    pub signed_in: Option<StorageState>,
    /// Some first pages always do.
    pub shows_a_form_when_signed_in: bool,
    app_context: Context,
    /// Where a program runs until the next reset.
    folder: Option<(RunSetUp, FencedFolder)>,
}

impl<'a> App<'a> {
    /// `worker` counts from 1.
    pub fn start(side: &'a Side, worker: usize) -> Result<Self> {
        let in_attempt = side.attempt.context().clone();
        let app_context = as_worker(&in_attempt.clone().with_env(side.app_env.clone()), worker);
        let mut session = Session::default();
        let host = session.start(side.subject, &side.plan.app, &app_context)?;
        let mut context = as_worker(&in_attempt, worker).with_cancel(Cancel::default());
        if let Some(others) = side.other_origins {
            context = context.with_policy(Policy {
                origins: host.origin.iter().chain(others).cloned().collect(),
                readable: vec![side.app_env.folder().to_owned()],
                writable: Vec::new(),
            });
        }
        let guard = Arc::new(Guard::new(side, host.origin.clone()));
        session.drivers.gives_whole_replies = true;
        session.drivers.browser.filter_requests(guard.as_filter());
        Ok(Self {
            side,
            session,
            host,
            context,
            guard,
            signed_in: None,
            shows_a_form_when_signed_in: false,
            app_context: app_context.with_cancel(Cancel::default()),
            folder: None,
        })
    }

    /// Runs `--before`, and gives a program a new folder. Returns the context for the steps that follow.
    pub fn reset(&mut self) -> Result<Context> {
        self.session.drivers.terminal.stop();
        self.folder = None;
        self.guard.note_reset();
        let settings = &self.side.plan.app;
        if !matches!(self.side.subject, Subject::Command) {
            RunSetUp::new(settings, &self.host, &self.app_context)?;
            return Ok(self.context.clone());
        }
        let set_up = RunSetUp::new(settings, &self.host, &self.app_context)?;
        let fixture = set_up.fixture.as_ref().map(|copy| copy.folder.as_path());
        let folder = FencedFolder::new(self.side.program_env, self.side.command, fixture)?;
        let context = self.context.clone().with_env(folder.env.clone());
        self.folder = Some((set_up, folder));
        Ok(context)
    }

    /// Runs `--sign-in`, if there is one, and keeps the state that it leaves.
    pub fn sign_in(&mut self) -> Result<Option<RecordedRun>> {
        let Some(journey) = &self.side.plan.sign_in else {
            return Ok(None);
        };
        self.signed_in = None;
        let viewport = self.side.plan.viewports.first().copied().flatten();
        let context = self.context.clone();
        let mut recorded = self.run(journey, viewport, usize::MAX, &context)?;
        recorded.result.run.sign_in = true;
        if recorded.result.ending == Ending::Finished {
            let state = self.session.drivers.browser.storage_state(&context)?;
            state.register_secrets(context.secrets());
            self.signed_in = Some(state);
        }
        Ok(Some(recorded))
    }

    /// The same, where its steps are no evidence.
    pub fn sign_in_again(&mut self) -> Result<()> {
        if let Some(recorded) = self.sign_in()? {
            discard(&recorded.context);
            if self.signed_in.is_none() {
                let error = format!("{} no longer signs in", recorded.result.run.journey);
                let hint = "Have --before put the account back, or --avoid what changes it.";
                return Err(Code::NotPossible.because(error, hint));
            }
        }
        Ok(())
    }

    /// Runs a journey from a fresh start, as `crew qa --journey` would.
    pub fn replay(&mut self, text: &JourneyText, name: &str) -> Result<RecordedRun> {
        let journey = text.parse(name, self.side.command, &|name| self.context.secret(name))?;
        let context = self.reset()?;
        if self.side.plan.app.before.is_some() || self.signed_in.is_none() {
            self.sign_in_again()?;
        }
        self.run(&journey, text.viewport, text.users_lines, &context)
    }

    /// The guard lets through whatever the first `users_lines` lines send.
    pub fn run(
        &mut self,
        journey: &Journey,
        viewport: Option<Viewport>,
        users_lines: usize,
        context: &Context,
    ) -> Result<RecordedRun> {
        let context = self.side.attempt.begin_run(context)?;
        let values = RunValues::fresh()?;
        let spec = RunSpec {
            plan: self.side.plan,
            context: &context,
            run: Run {
                baseline: self.side.is_baseline,
                ..Run::new(
                    journey.name.clone(),
                    viewport.map(|viewport| viewport.to_string()),
                )
            },
            journey,
            viewport,
            host: &self.host,
            pages: None,
            values: &values,
            state: self.signed_in.as_ref(),
            stops_if_signed_out: false,
        };
        let guard = &self.guard;
        let mut listener = |event: RunEvent| {
            if let RunEvent::Beginning(position) = event {
                let line = position.line().map_or(0, |place| place.number);
                guard.trust(users_lines > 0 && line <= users_lines);
            }
        };
        self.session.drivers.browser.type_quickly(false);
        let mut result = run(&spec, &mut self.session, &mut listener);
        guard.trust(false);
        result.generalise(self.side.subject, &self.host, &values);
        Ok(RecordedRun { result, context })
    }

    /// A failure that came of the app's ending says so.
    pub fn explain(&mut self, failure: Failure) -> Failure {
        self.exit().unwrap_or(failure)
    }

    /// Says so if the app's server has ended, whoever started it.
    pub fn exit(&mut self) -> Option<Failure> {
        let when = "while it was explored";
        let is_silent = self.host.origin.as_deref().is_some_and(refuses_connections);
        let stopped = || {
            let hint = "Look in its server's log, and start it again.";
            Code::Unreachable.because(format!("the app stopped answering {when}"), hint)
        };
        let exit = self.session.app_exit(Duration::ZERO, when);
        exit.or_else(|| is_silent.then(stopped))
    }

    /// Ends it all, and returns the log of the app's own server, if it had one.
    pub fn close(self) -> Option<String> {
        self.session.close()
    }
}

/// Removes the record of a run that is no evidence.
pub fn discard(run: &Context) {
    // What is left goes when the attempt is sealed.
    let _ = fs::remove_dir_all(run.dir());
}
