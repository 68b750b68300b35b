//! An app or a command that is kept ready for a judge other than `checks`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crew_evidence::{Context, Result};
use crew_process::ProcessEnv;
use crew_session::{
    AppSettings, Command, Drivers, FixtureCopy, Host, Journey, Observation, RunSetUp, RunValues,
    Session, StepLoop, as_worker, at_line,
};
use see_act::request::OpenOptions;
use see_act::{RequestPattern, Viewport};

use crate::config;
use crate::plan::Plan;
use crate::request::Request;
use crate::verdict::Criteria;

/// All that it started ends when it is dropped.
#[derive(Default)]
pub struct AppSession {
    session: Session,
    host: Host,
    command: Vec<String>,
    prelude: Vec<Journey>,
    options: OpenOptions,
    fixture: Option<FixtureCopy>,
    /// How a run is set up, and where.
    set_up: Option<(AppSettings, Context)>,
    /// A run has begun since the last was set up.
    is_used: bool,
    pub(crate) criteria: Criteria,
    pub(crate) allowed_requests: Vec<RequestPattern>,
}

impl AppSession {
    /// Serves or starts what the request names, and sets up one run.
    /// All that it starts, starts in `env`.
    pub fn open(request: Request, context: &Context, env: &ProcessEnv) -> Result<Self> {
        Self::open_side(request, context, env, false)
    }

    /// The same for its `--baseline`.
    pub fn open_baseline(request: Request, context: &Context, env: &ProcessEnv) -> Result<Self> {
        Self::open_side(request, context, env, true)
    }

    fn open_side(
        request: Request,
        context: &Context,
        env: &ProcessEnv,
        is_baseline: bool,
    ) -> Result<Self> {
        let has_config = request.config.is_some();
        let (request, context) = config::apply(request, context)?;
        let mut plan = Plan::new(request, &context)?;
        if let Some(baseline) = plan.baseline.take().filter(|_| is_baseline) {
            plan.subject = baseline.subject;
            plan.journeys = baseline.journeys;
            plan.request.command = baseline.command;
        }
        let mut env = env.clone();
        if has_config {
            env = env.in_folder(context.env().folder());
        }
        let context = as_worker(&context.with_env(env), 1);
        let mut session = Session::default();
        let host = session.start(&plan.subject, &plan.app, &context)?;
        let fixture = RunSetUp::new(&plan.app, &host, &context)?.fixture;
        let mut options = plan.request.browser;
        if let Some(file) = &mut options.state {
            *file = file.resolve(&context).to_string_lossy().into_owned().into();
        }
        let mut prelude = Vec::from_iter(plan.sign_in);
        if !plan.request.journey.is_empty() {
            prelude.extend(plan.journeys);
        }
        // The browser keeps the options that it was first opened with.
        if prelude.is_empty() && options != OpenOptions::default() {
            prelude.push(Journey::first_page());
        }
        Ok(Self {
            session,
            host,
            command: plan.request.command,
            prelude,
            options,
            fixture,
            set_up: Some((plan.app, context)),
            is_used: false,
            criteria: plan.criteria,
            allowed_requests: plan.request.allow_request,
        })
    }

    /// The first page of a web app.
    pub fn address(&self) -> Option<&str> {
        self.host.address.as_deref()
    }

    pub fn origin(&self) -> Option<&str> {
        self.host.origin.as_deref()
    }

    /// The words of the command that is to be judged. A web app has none.
    pub fn command(&self) -> &[String] {
        &self.command
    }

    /// The fresh copy of `--fixture`.
    pub fn fixture(&self) -> Option<&Path> {
        self.fixture.as_ref().map(|copy| copy.folder.as_path())
    }

    /// The file of `--state`, which the prelude reads.
    pub fn state_file(&self) -> Option<PathBuf> {
        self.options
            .state
            .as_ref()
            .map(|file| file.as_given().to_owned())
    }

    pub fn drivers(&mut self) -> &mut Drivers {
        &mut self.session.drivers
    }

    /// Begins a run from a fresh state. The request's sign-in and journeys run once, on the desktop,
    /// to bring the app to where the judge begins.
    pub fn begin_run(&mut self, context_for: &dyn Fn(&Command) -> Context) -> Result<()> {
        if std::mem::replace(&mut self.is_used, true) {
            self.session.drivers.browser.stop_inspecting();
            self.session.drivers.browser.begin_afresh();
            if let Some((settings, context)) = &self.set_up {
                RunSetUp::new(settings, &self.host, context)?;
            }
        }
        let mut step_loop = StepLoop {
            drivers: &mut self.session.drivers,
            context_for,
            observation: Observation::Fixed("Part of the prelude."),
            last_number: 0,
            values: RunValues::fresh()?,
        };
        let mut options = self.options.clone();
        for journey in &self.prelude {
            let steps = journey.steps(
                self.host.address.as_deref(),
                Some(Viewport::Desktop),
                &options,
            );
            // A later journey goes on from the state that this one leaves.
            options.state = None;
            let failure = step_loop.run(steps, |taken, _| match taken.reply.failure() {
                Some(failure) => {
                    let line = taken
                        .step
                        .position
                        .line()
                        .map_or("1".to_owned(), ToString::to_string);
                    ControlFlow::Break(at_line(&journey.name, line, failure))
                }
                None => ControlFlow::Continue(()),
            })?;
            if let Some(failure) = failure {
                return Err(failure);
            }
        }
        Ok(())
    }

    /// Ends it all, and returns the log of the app's own server, if it had one.
    pub fn close(&mut self) -> Option<String> {
        std::mem::take(&mut self.session).close()
    }
}
