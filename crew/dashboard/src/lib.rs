//! `crew dashboard`: projects and tasks in a browser, on loopback only.

mod actions;
mod guard;
mod pages;
mod repeats;
mod routes;
mod sign_in;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use crew_dispatcher::Crew;
use crew_evidence::{Code, Context, IoContext, Result, text};
use tokio::sync::watch;

use self::repeats::Repeats;
use self::sign_in::SignIn;

pub struct Dashboard {
    listener: TcpListener,
    shared: Arc<Shared>,
}

struct Shared {
    crew: Crew,
    sign_in: SignIn,
    repeats: Repeats,
    /// Counts the store's changes.
    changes: watch::Receiver<u64>,
}

impl Dashboard {
    /// Port 0 is any free one.
    pub fn listen(port: u16, context: &Context) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Code::PortTaken.because(
                format!("cannot listen on port {port}: {}", text::in_words(&error)),
                "Stop what uses it, or leave out --port to get a free one.",
            )
        })?;
        let crew = Crew::open(context)?;
        let (sender, changes) = watch::channel(0);
        crew.on_change(move || {
            sender.send_modify(|count| *count += 1);
            !sender.is_closed()
        })?;
        let sign_in = listener
            .local_addr()
            .and_then(|address| SignIn::new(address.port()));
        let sign_in = sign_in.or_cannot("make", "a token".as_ref())?;
        Ok(Self {
            listener,
            shared: Arc::new(Shared {
                crew,
                sign_in,
                repeats: Repeats::default(),
                changes,
            }),
        })
    }

    pub fn port(&self) -> u16 {
        self.listener
            .local_addr()
            .map_or(0, |address| address.port())
    }

    /// The address that signs a person in.
    pub fn link(&self) -> String {
        format!(
            "http://127.0.0.1:{}{}",
            self.port(),
            self.shared.sign_in.path()
        )
    }

    /// Serves until the process ends.
    pub fn serve(self) -> Result<()> {
        let serve = || {
            self.listener.set_nonblocking(true)?;
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            runtime.block_on(async {
                axum::serve(
                    tokio::net::TcpListener::from_std(self.listener)?,
                    routes::all(self.shared),
                )
                .await
            })
        };
        serve().or_cannot("serve", "the dashboard".as_ref())
    }
}
