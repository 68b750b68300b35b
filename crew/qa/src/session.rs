//! An app or a command that is kept ready for a judge other than `checks`, with a browser and a terminal of its own.

use std::path::Path;

use crew_evidence::{Context, Reply, Result, record};
use crew_process::ProcessEnv;
use see_act::Viewport;

use crate::app::App;
use crate::command::Command;
use crate::config;
use crate::fixture::FixtureCopy;
use crate::journey::at_line;
use crate::perform::RenderedReply;
use crate::plan::Plan;
use crate::request::Request;
use crate::stage::{Host, RunSetUp, Stage};

/// All that it started ends when it is dropped.
#[derive(Default)]
pub struct AppSession {
    stage: Stage,
    host: Host,
    plan: Option<Plan>,
    fixture: Option<FixtureCopy>,
}

impl AppSession {
    /// Serves or starts what the request names, and sets up one run. All that it starts, starts in `around`.
    pub fn open(request: Request, context: &Context, env: &ProcessEnv) -> Result<Self> {
        let (request, context) = config::apply(request, context)?;
        let (plan, mut stage) = (Plan::new(request, &context)?, Stage::default());
        let folder = if plan.request.config.is_some() {
            context.env().folder()
        } else {
            env.folder()
        };
        let context = context.clone().with_env(env.clone().in_folder(folder));
        let host = stage.host(&plan.subject, &plan, &context)?;
        let fixture = RunSetUp::new(&plan, &host, &context)?.fixture;
        Ok(Self {
            stage,
            host,
            plan: Some(plan),
            fixture,
        })
    }

    /// The first page of a web app.
    pub fn address(&self) -> Option<&str> {
        self.host.address.as_deref()
    }

    pub fn origin(&self) -> Option<&str> {
        Some(self.host.origin.as_str()).filter(|origin| !origin.is_empty())
    }

    /// The words of the command that is to be judged. A web app has none.
    pub fn command(&self) -> &[String] {
        self.plan.as_ref().map_or(&[], |plan| &plan.request.command)
    }

    /// The fresh copy of `--fixture`.
    pub fn fixture(&self) -> Option<&Path> {
        self.fixture.as_ref().map(|copy| copy.folder.as_path())
    }

    /// Runs the request's journeys once, on the desktop, to bring the app to where the judge begins.
    /// `context_for` gives each command's context.
    pub fn run_prelude(&mut self, context_for: impl Fn(&Command) -> Context) -> Result<()> {
        let journeys = self
            .plan
            .iter()
            .filter(|plan| !plan.request.journey.is_empty())
            .flat_map(|plan| &plan.journeys);
        for journey in journeys {
            let open = self.host.address.iter().map(|address| {
                (
                    0,
                    Command::See(see_act::Request::open(address, Viewport::Desktop)),
                )
            });
            let lines = journey
                .lines
                .iter()
                .filter(|line| line.only_on != Some(Viewport::Mobile));
            for (number, command) in
                open.chain(lines.map(|line| (line.number, line.command.clone())))
            {
                let context = context_for(&command);
                if let Some(failure) = command.perform(Some(&mut self.stage), &context).failure() {
                    return Err(at_line(&journey.name, number.max(1), failure));
                }
                let _ = record::observe(context.location(), "Part of the prelude.");
            }
        }
        Ok(())
    }

    pub fn perform(&mut self, command: Command, context: &Context) -> Reply<RenderedReply> {
        command.perform(Some(&mut self.stage), context)
    }

    /// Ends it all, and returns the log of the app's own server, if it had one.
    pub fn close(mut self) -> Option<String> {
        self.stage.app.take().map(App::stop)
    }
}
