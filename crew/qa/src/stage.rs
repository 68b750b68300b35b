//! All that is kept running for the journeys, and taking one step with it.

use std::sync::Arc;

use crew_evidence::{Context, Reply, Result, StepId};
use see_act::{Inspection, PrivateBrowser, State};
use serve_artifact::{Server, Site};
use term_act::PrivateTerminal;
use url::Url;

use crate::app::{self, App};
use crate::checks::{self, Fault};
use crate::command::Command;
use crate::fixture::FixtureCopy;
use crate::plan::{Plan, Subject};

#[derive(Default)]
pub struct Stage {
    pub browser: PrivateBrowser,
    pub terminal: PrivateTerminal,
    pub app: Option<App>,
    servers: Vec<Server>,
}

/// Where a subject can be reached. A command has no address.
#[derive(Clone, Default)]
pub struct Host {
    /// What a web journey opens first.
    pub address: Option<String>,
    /// Empty for a file, until it is open.
    pub origin: String,
}

/// What the judge takes from a step.
#[derive(Default)]
pub struct Seen {
    pub faults: Vec<Fault>,
    pub is_evidence: bool,
    pub observation: String,
    pub url: Option<String>,
    pub status: Option<u16>,
    pub inspection: Option<Arc<Inspection>>,
    pub unexamined: Vec<String>,
}

/// Where one run takes place.
pub struct RunSetUp {
    /// In the copy of the fixture, if there is one, and with `CREW_URL`.
    pub context: Context,
    pub fixture: Option<FixtureCopy>,
}

impl RunSetUp {
    /// Copies `--fixture`, and then runs `--before` in that copy. Every judge begins so.
    pub fn new(plan: &Plan, host: &Host, context: &Context) -> Result<Self> {
        let fixture = plan
            .fixture
            .as_ref()
            .map(|folder| FixtureCopy::of(folder, context))
            .transpose()?;
        let mut env = context.env().clone();
        if let Some(copy) = &fixture {
            env = env
                .in_folder(&copy.folder)
                .with_variable("PWD", &copy.folder);
        }
        if !host.origin.is_empty() {
            env = env.with_variable("CREW_URL", &host.origin);
        }
        let context = context.clone().with_env(env);
        if let Some(before) = &plan.request.before {
            app::run_before(before, &context, plan.time_limit())?;
        }
        Ok(Self { context, fixture })
    }
}

impl Stage {
    /// Serves or starts a subject, if it needs that.
    pub fn host(&mut self, subject: &Subject, plan: &Plan, context: &Context) -> Result<Host> {
        let env = context.env();
        let address = match subject {
            Subject::Command => return Ok(Host::default()),
            Subject::Page(address) => address.clone(),
            Subject::Folder(folder) => {
                let server = Site::app(folder, env)?
                    .with_proxies(plan.request.proxy.clone())
                    .serve()?;
                let address = server.origin() + "/";
                self.servers.push(server);
                address
            }
            Subject::Served { command, page } => {
                let (app, ready) = (
                    self.app.insert(App::start(command, context)?),
                    plan.request.ready.as_deref().unwrap_or("/"),
                );
                app.await_ready(page, ready, plan.time_limit())?.into()
            }
        };
        Ok(Host {
            origin: origin_of(&address).unwrap_or_default(),
            address: Some(address),
        })
    }

    pub fn take_step(
        &mut self,
        command: Command,
        host: &mut Host,
        plan: &Plan,
        context: &Context,
    ) -> Reply<Seen> {
        let number = |step: Option<&StepId>| step.map_or(0, |step| step.step);
        match command {
            Command::See(request) => {
                let is_a_script = matches!(
                    request,
                    see_act::Request::Eval(_) | see_act::Request::Compose(_)
                );
                let is_a_click = matches!(request, see_act::Request::Click(_));
                let reply = self.browser.execute(request, context);
                let step = number(reply.step());
                reply.map(|observed| {
                    // A file is served by the browser driver, so its origin is known only now.
                    if host.origin.is_empty() {
                        host.origin = observed
                            .url
                            .as_deref()
                            .and_then(origin_of)
                            .unwrap_or_default();
                    }
                    let mut faults =
                        checks::in_page(&observed, step, &host.origin, &plan.request.allow_request);
                    faults.extend(checks::after_a_click(&observed, step).filter(|_| is_a_click));
                    Seen {
                        faults,
                        is_evidence: observed.state == Some(State::Ready)
                            && observed.screenshot.is_some()
                            && !is_a_script,
                        observation: observed.in_a_sentence(),
                        url: observed.url,
                        status: observed.status,
                        inspection: observed.inspection,
                        unexamined: observed.unexamined,
                    }
                })
            }
            Command::Term(request) => {
                let reply = self.terminal.execute(request, context);
                let step = number(reply.step());
                reply.map(|shown| Seen {
                    faults: checks::in_terminal(&shown, step),
                    // A live program's transcript is finished when the run stops it.
                    is_evidence: shown.is_finished() || shown.live || shown.findings.is_some(),
                    observation: shown.in_a_sentence(),
                    ..Seen::default()
                })
            }
            Command::Edit(request) => edit_image::execute(request, context).map(|_| Seen {
                observation: "Made an exhibit.".to_owned(),
                ..Seen::default()
            }),
            // The judge writes each step's observation, and the verdict, itself.
            Command::Observe(_) | Command::Verdict(_) | Command::Ooda(_) => {
                Reply::new(None, None, None)
            }
        }
    }
}

/// None for a file. `localhost:3000` is a URL, as `open` takes it.
pub fn origin_of(address: &str) -> Option<String> {
    let given = Url::parse(address)
        .ok()
        .filter(|url| url.scheme().starts_with("http"));
    let url = given.or_else(|| {
        Url::parse(&format!("http://{address}"))
            .ok()
            .filter(|url| url.port().is_some())
    })?;
    Some(url.origin().ascii_serialization())
}
