//! The one way in which the software under test is started, and a run is set up.

use std::io;
use std::net::TcpStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crew_evidence::{Code, Context, Failure, Result};
use serve_artifact::{Proxy, Server, Site};
use url::Url;

use crate::app::App;
use crate::dispatch::Drivers;
use crate::fixture::FixtureCopy;
use crate::shell_job;

/// The software under test.
pub enum Subject {
    /// A URL or a file, as `see-act open` takes it.
    Page(String),
    Folder(PathBuf),
    /// A shell command that serves the app, and the path or URL to begin at.
    Served {
        command: String,
        page: String,
    },
    Command,
}

/// How a subject is started, and how each run is set up. The fields are the flags of `crew qa`.
pub struct AppSettings {
    pub proxy: Vec<Proxy>,
    pub ready: Option<String>,
    pub before: Option<String>,
    pub fixture: Option<PathBuf>,
    pub time_limit: Duration,
}

/// Where a subject can be reached. A command has neither an address nor an origin.
#[derive(Clone, Default)]
pub struct Host {
    /// What a web journey opens first.
    pub address: Option<String>,
    /// A lone file has none until it is open.
    pub origin: Option<String>,
}

/// All that is kept running for a judge. It ends when the session is dropped.
#[derive(Default)]
pub struct Session {
    pub drivers: Drivers,
    app: Option<App>,
    servers: Vec<Server>,
}

impl Session {
    /// Serves or starts a subject, if it needs that.
    pub fn start(
        &mut self,
        subject: &Subject,
        settings: &AppSettings,
        context: &Context,
    ) -> Result<Host> {
        let _span = tracing::debug_span!("start_app").entered();
        let address = match subject {
            Subject::Command => return Ok(Host::default()),
            Subject::Page(address) => address.clone(),
            Subject::Folder(folder) => {
                let server = Site::app(folder, context.env())?
                    .with_proxies(settings.proxy.clone())
                    .serve()?;
                let address = server.origin() + "/";
                self.servers.push(server);
                address
            }
            Subject::Served { command, page } => {
                let app = self.app.insert(App::start(command, context)?);
                let ready = settings.ready.as_deref().unwrap_or("/");
                app.await_ready(page, ready, settings.time_limit)?.into()
            }
        };
        Ok(Host {
            origin: origin_of(&address),
            address: Some(address),
        })
    }

    /// Says so if the app's own server has ended, or does within `wait`.
    pub fn app_exit(&mut self, wait: Duration, when: &str) -> Option<Failure> {
        self.app.as_mut()?.exit(wait, when)
    }

    /// Ends it all, and returns the log of the app's own server, if it had one.
    pub fn close(mut self) -> Option<String> {
        self.app.take().map(App::stop)
    }
}

/// Where one run takes place.
pub struct RunSetUp {
    /// In the copy of the fixture, if there is one, and with `CREW_URL`.
    pub context: Context,
    pub fixture: Option<FixtureCopy>,
}

impl RunSetUp {
    /// Copies `--fixture`, and then runs `--before` in that copy. Every judge begins so.
    pub fn new(settings: &AppSettings, host: &Host, context: &Context) -> Result<Self> {
        let _span = tracing::debug_span!("set_up_run").entered();
        let mut env = context.env().clone();
        let mut fixture = None;
        if let Some(folder) = &settings.fixture {
            let copy = FixtureCopy::of(folder, context)?;
            env = env
                .in_folder(&copy.folder)
                .with_variable("PWD", &copy.folder);
            fixture = Some(copy);
        }
        if let Some(origin) = &host.origin {
            env = env.with_variable("CREW_URL", origin);
        }
        if let Some(before) = &settings.before {
            shell_job::run_before(
                before,
                &context.clone().with_env(env.clone()),
                settings.time_limit,
            )?;
        }
        let context = context.clone().with_env(term_act::as_at_a_desk(env));
        Ok(Self { context, fixture })
    }
}

/// Gives `--serve`, `--before` and a journey's programs the number of their worker, from 1.
pub fn as_worker(context: &Context, number: usize) -> Context {
    let env = context
        .env()
        .clone()
        .with_variable("CREW_WORKER", number.to_string());
    context.clone().with_env(env)
}

/// After Ctrl+C or SIGTERM.
pub fn interrupted() -> Failure {
    Code::Interrupted.because(
        "it was interrupted",
        "--last-failed takes up the runs that did not pass.",
    )
}

/// Whether an origin is on this machine, and nothing listens there.
pub fn refuses_connections(origin: &str) -> bool {
    let Some(url) = Url::parse(origin)
        .ok()
        .filter(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
    else {
        return false;
    };
    let addresses = url.socket_addrs(|| None).unwrap_or_default();
    let is_refused = |address| {
        TcpStream::connect_timeout(address, Duration::from_secs(1))
            .is_err_and(|error| error.kind() != io::ErrorKind::TimedOut)
    };
    // A development server may be restarting.
    let deadline = Instant::now() + Duration::from_secs(2);
    while !addresses.is_empty() && addresses.iter().all(is_refused) {
        if Instant::now() >= deadline {
            return true;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    false
}

/// None for a file. `localhost:3000` is a URL, as `open` takes it.
pub fn origin_of(address: &str) -> Option<String> {
    origin_of_url(address).or_else(|| origin_of_url(see_act::with_http(address)?.as_str()))
}

/// None for anything but an `http:` or `https:` URL.
pub fn origin_of_url(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    url.scheme()
        .starts_with("http")
        .then(|| url.origin().ascii_serialization())
}
