//! An app or a command that is kept ready for a judge other than `checks`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crew_evidence::{Context, Result};
use crew_process::ProcessEnv;
use crew_session::{
    Command, Drivers, FixtureCopy, Host, Journey, Observation, RunSetUp, RunValues, Session,
    StepLoop, as_worker, at_line,
};
use see_act::Viewport;
use see_act::request::OpenOptions;

use crate::config;
use crate::plan::Plan;
use crate::request::Request;

/// All that it started ends when it is dropped.
#[derive(Default)]
pub struct AppSession {
    session: Session,
    host: Host,
    command: Vec<String>,
    prelude: Vec<Journey>,
    options: OpenOptions,
    fixture: Option<FixtureCopy>,
}

impl AppSession {
    /// Serves or starts what the request names, and sets up one run.
    /// All that it starts, starts in `env`.
    pub fn open(request: Request, context: &Context, env: &ProcessEnv) -> Result<Self> {
        let has_config = request.config.is_some();
        let (request, context) = config::apply(request, context)?;
        let plan = Plan::new(request, &context)?;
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

    /// Runs the request's sign-in and journeys once, on the desktop, to bring the app to
    /// where the judge begins.
    pub fn run_prelude(&mut self, context_for: &dyn Fn(&Command) -> Context) -> Result<()> {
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
    pub fn close(self) -> Option<String> {
        self.session.close()
    }
}
