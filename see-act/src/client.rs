//! The caller's side of a step: check the request, take a number, have a session perform it, archive what came back.

mod archive;
mod brief;
mod prepare;

use std::time::Duration;

use crew_evidence::record::{Intent, Step, Tool};
use crew_evidence::secrets::MASK;
use crew_evidence::{Code, Context, Failure, Reply, Result, Secrets};
use crew_process::daemon::{Address, Unanswered};

use crate::DAEMON_MODE;
use crate::Inspection;
use crate::call::{Answer, Call};
use crate::reply::BrowserReply;
use crate::request::{Request, Widths};
use crate::session::{Session, no_browser};

/// Performs one request in the phase directory's own browser, and records it as a step.
pub fn execute(request: Request, context: &Context) -> Reply<BrowserReply> {
    let run = || {
        let daemon = context.daemon("see-act")?;
        if matches!(request, Request::Close) {
            return close(&daemon, context);
        }
        let call = prepare::call(request, context, || daemon.is_listening())?;
        take_step(call, context, |call| ask(&daemon, &call, context)).map(|(brief, _whole)| brief)
    };
    run().unwrap_or_else(Reply::from)
}

impl Request {
    /// Refuses what would be refused as bad input if it were the first request to a browser.
    pub fn check(&self, context: &Context) -> Result<()> {
        prepare::call(self.clone(), context, || false).map(drop)
    }

    /// Learns the secrets that its own words give away.
    pub fn register_secrets(&self, secrets: &Secrets) {
        intent(self).register_secrets(secrets);
        if let Self::Open(open) = self {
            for header in &open.preferences.header {
                header.register_secrets(secrets);
            }
        }
    }
}

/// A browser that only its holder uses, and that ends when it is dropped. Its replies are never cut short.
#[derive(Default)]
pub struct PrivateBrowser {
    session: Session,
}

impl PrivateBrowser {
    /// As [`execute`].
    pub fn execute(&mut self, request: Request, context: &Context) -> Reply<BrowserReply> {
        self.perform(request, context)
            .map_or_else(Reply::from, |(brief, whole)| {
                let (step, _, failure) = brief.into_parts();
                Reply::new(step, whole, failure)
            })
    }

    /// As [`execute`], with the reply cut to suit a model's context.
    pub fn execute_briefly(&mut self, request: Request, context: &Context) -> Reply<BrowserReply> {
        self.perform(request, context)
            .map_or_else(Reply::from, |(brief, _)| brief)
    }

    fn perform(
        &mut self,
        request: Request,
        context: &Context,
    ) -> Result<(Reply<BrowserReply>, Option<BrowserReply>)> {
        if matches!(request, Request::Close) {
            self.session.begin_afresh();
            return Ok((Reply::new(None, None, None), None));
        }
        let call = prepare::call(request, context, || true)?;
        let (brief, whole) = take_step(call, context, |call| {
            self.session.perform(call, context.cancel())
        })?;
        Ok((brief, Some(whole)))
    }

    /// From now on each step also inspects the state that it reaches, and each page is swept once over `widths`.
    pub fn inspect_each_state(
        &mut self,
        widths: Option<Widths>,
        ignored: &[String],
        explains: bool,
    ) {
        let watch = self.session.watch.get_or_insert_default();
        (watch.widths, watch.ignored, watch.explains) = (widths, ignored.to_vec(), explains);
    }

    /// The page's layout after `pause`. Set against the last step's, it shows what changes by itself. It is no step.
    pub fn look_again(&self, pause: Duration) -> Option<Inspection> {
        self.session.glance(pause)
    }

    /// Forgets every tab, cookie, route and setting, which is quicker than starting another browser.
    pub fn begin_afresh(&mut self) {
        self.session.begin_afresh();
    }
}

fn take_step(
    call: Call,
    context: &Context,
    perform: impl FnOnce(Call) -> Answer,
) -> Result<(Reply<BrowserReply>, BrowserReply)> {
    let request = call.request.clone();
    request.register_secrets(context.secrets());
    let step = Step::begin(context.location(), &intent(&guarded(request.clone())))?;
    let answer = match &request {
        // Exhibits must not disturb the page under test, nor be shown its cookies.
        Request::Compose(_) => Session::default().perform(call, context.cancel()),
        _ => perform(call),
    };
    context.secrets().absorb(&answer.secrets);
    archive::finish(step, &request, answer, context)
}

fn intent(request: &Request) -> Intent {
    Intent::new(Tool::SeeAct, request.logged_as(), request)
}

/// Until the field is found, anything that is typed may be a password.
fn guarded(mut request: Request) -> Request {
    match &mut request {
        Request::Type(typing) => typing.text = typing.text.as_ref().map(|_| MASK.to_owned()),
        Request::Open(open) => {
            open.preferences
                .header
                .iter_mut()
                .filter(|header| header.is_credential())
                .for_each(|header| header.value = MASK.to_owned());
        }
        _ => {}
    }
    request
}

fn ask(daemon: &Address, call: &Call, context: &Context) -> Answer {
    // It may wait its turn, then for its target, and then settle and take a frame.
    let timeout = call.request.time_limit() * 2 + Duration::from_secs(45);
    if !matches!(call.request, Request::Open(_) | Request::Route(_)) {
        return daemon
            .call(call, timeout)
            .unwrap_or_else(|why| lost(&why).into());
    }
    daemon
        .start_and_call(context.env(), DAEMON_MODE, call, timeout)
        .unwrap_or_else(|why| lost(&why).into())
}

fn lost(why: &Unanswered) -> Failure {
    match why {
        Unanswered::Absent => no_browser(),
        _ => Code::BrowserLost.because(
            format!("the browser is out of reach: {why}"),
            "Run `see-act open` to start another.",
        ),
    }
}

fn close(daemon: &Address, context: &Context) -> Result<Reply<BrowserReply>> {
    let call = Call {
        request: Request::Close,
        secret: None,
        secrets: Secrets::default(),
        files: Vec::new(),
        opening: None,
    };
    let note = match daemon.call::<Answer>(&call, Duration::from_secs(5)) {
        Ok(Answer { failure: None, .. }) => "the browser is closed",
        Err(Unanswered::Absent) => "no browser was open",
        _ => {
            daemon.evict(DAEMON_MODE);
            "the browser did not answer, and was ended"
        }
    };
    let notes = [note.to_owned()]
        .into_iter()
        .chain(
            context
                .location()
                .note_saw()
                .err()
                .map(|failure| failure.error),
        )
        .collect();
    Ok(Reply::new(
        None,
        Some(BrowserReply {
            notes,
            ..BrowserReply::default()
        }),
        None,
    ))
}
