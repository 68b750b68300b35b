//! The caller's side of a step:
//! check the request, take a number, have a session perform it, archive what came back.

mod archive;
mod brief;

use std::sync::Arc;
use std::time::Duration;

use crew_evidence::record::Step;
use crew_evidence::{Code, Context, Failure, Reply, Result, Secrets};
use crew_process::daemon::{Address, Unanswered};
use tracing::debug_span;

use self::archive::intent;
use crate::call::Call;
use crate::inputs::Inputs;
use crate::overview::Control;
use crate::plan::{FrameOrigin, Sensitive, Work};
use crate::reply::BrowserReply;
use crate::request::{Request, Target, Widths};
use crate::request_filter::RequestFilter;
use crate::session::{Session, no_browser};
use crate::step_result::{Capture, StepResult};
use crate::storage_state::{CookieChange, StorageState};
use crate::{DAEMON_MODE, Inspection};

/// Performs one request in the phase directory's own browser, and records it as a step.
pub fn execute(request: Request, context: &Context) -> Reply<BrowserReply> {
    let run = || {
        let daemon = context.daemon("see-act")?;
        if request.closes() {
            return close(&daemon, context);
        }
        let call = Call::prepare(request, context, &|| daemon.is_listening())?;
        record_step(call, context, |call| ask(&daemon, call, context)).map(|(brief, _whole)| brief)
    };
    run().unwrap_or_else(Reply::from)
}

impl Request {
    /// Refuses what would be refused as bad input if it were the first request to a browser.
    pub fn check(&self, context: &Context) -> Result<()> {
        Call::prepare(self.clone(), context, &|| false).map(drop)
    }

    /// Learns the secrets that its own words give away.
    pub fn register_secrets(&self, secrets: &Secrets) {
        intent(self).register_secrets(secrets);
        if let Some(Sensitive::Headers(open)) = self.plan().sensitive {
            for header in &open.options.preferences.header {
                header.register_secrets(secrets);
            }
        }
    }
}

/// A browser that only its holder uses, and that ends when it is dropped.
/// Its replies are never cut short.
#[derive(Default)]
pub struct PrivateBrowser {
    session: Session,
    /// What the next `open` begins with.
    next_state: Option<StorageState>,
}

impl PrivateBrowser {
    /// Acts and reads, and writes nothing: no record, no frame, no file of the user's.
    ///
    /// `context` gives the environment, the secrets and the policy.
    /// `state FILE` is refused, since it would write.
    pub fn step(&mut self, action: Request, capture: Capture, context: &Context) -> StepResult {
        if action.closes() {
            self.session.begin_afresh();
            return StepResult::default();
        }
        if action.plan().storage_file.is_some() {
            let error = "a step that is not recorded cannot save the state to a file";
            return Code::BadInput
                .because(error, "Run it as a recorded step.")
                .into();
        }
        let _span = debug_span!("step", recorded = false).entered();
        match self.prepare(action, context) {
            Ok(call) => {
                call.request.register_secrets(context.secrets());
                drive(&call, context, |call| {
                    self.session.perform(call, capture, context.cancel())
                })
            }
            Err(failure) => failure.into(),
        }
    }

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

    /// The reply cut to suit a model's context, and its whole body.
    pub fn perform(
        &mut self,
        request: Request,
        context: &Context,
    ) -> Result<(Reply<BrowserReply>, Option<BrowserReply>)> {
        if request.closes() {
            self.session.begin_afresh();
            return Ok((Reply::new(None, None, None), None));
        }
        let call = self.prepare(request, context)?;
        let (brief, whole) = record_step(call, context, |call| {
            self.session.perform(call, Capture::FRAME, context.cancel())
        })?;
        Ok((brief, Some(whole)))
    }

    fn prepare(&mut self, request: Request, context: &Context) -> Result<Call> {
        let mut call = Call::prepare(request, context, &|| true)?;
        if let Some(opening) = &mut call.inputs.opening
            && let Some(state) = self.next_state.take()
        {
            opening.state = Some(state);
        }
        Ok(call)
    }

    /// From now on each step also inspects the state that it reaches, and each page is
    /// swept once over `widths`.
    pub fn inspect_each_state(
        &mut self,
        widths: Option<Widths>,
        ignored: &[String],
        explains: bool,
        lists_links: bool,
    ) {
        let auto_inspect = self.session.auto_inspect.get_or_insert_default();
        auto_inspect.widths = widths;
        auto_inspect.ignored = ignored.to_vec();
        auto_inspect.explains = explains;
        auto_inspect.lists_links = lists_links;
    }

    /// The page's layout after `pause`.
    /// Set against the last step's, it shows what changes by itself. It is no step.
    pub fn look_again(&self, pause: Duration) -> Option<Inspection> {
        self.session.glance(pause)
    }

    /// A target that means a control of the latest overview in another run too, and any words for `--in`.
    /// None if it could only be named by a secret.
    pub fn target_of(&self, control: &Control) -> Option<(Target, Option<String>)> {
        self.session.target_of(control.number)
    }

    /// What `--expect-count` would have counted when the latest overview was gathered.
    pub fn count(&self, words: &str) -> usize {
        self.session.count(words)
    }

    /// The layout as it stands, by the settings of [`Self::inspect_each_state`]. It is no step.
    pub fn inspect_now(&mut self) -> Option<Arc<Inspection>> {
        self.session.inspect_now()
    }

    /// From now on, and after [`Self::begin_afresh`] too, this decides which requests are sent.
    pub fn filter_requests(&mut self, filter: RequestFilter) {
        self.session.filter_requests(filter);
    }

    /// Whether text is inserted at once, as by pasting, with a real key only for its last character.
    pub fn type_quickly(&mut self, is_quick: bool) {
        self.session.types_quickly = is_quick;
    }

    /// Whether `wait --idle` would have anything to wait for or to report. It is no step.
    pub fn has_unfinished_work(&self) -> bool {
        self.session.has_unfinished_work()
    }

    /// The cookies and storage as they stand. It is no step, and nothing is written.
    pub fn storage_state(&self, context: &Context) -> Result<StorageState> {
        self.session.storage_state(context.cancel())
    }

    /// The next `open` begins with this state, in place of any `--state`.
    pub fn begin_with(&mut self, state: StorageState) {
        self.next_state = Some(state);
    }

    /// What the server has since done with the cookies of this state.
    pub fn server_cookies_since(&self, state: &StorageState) -> CookieChange {
        self.session.server_cookies_since(state)
    }

    /// Undoes [`Self::inspect_each_state`], and forgets which pages have been swept.
    pub fn stop_inspecting(&mut self) {
        self.session.auto_inspect = None;
    }

    /// Until [`Self::begin_afresh`], a link to a file saves nothing.
    pub fn refuse_downloads(&self) {
        self.session.refuse_downloads();
    }

    /// Forgets every tab, cookie, route and setting, which is quicker than
    /// starting another browser.
    pub fn begin_afresh(&mut self) {
        self.next_state = None;
        self.session.begin_afresh();
    }
}

/// Takes a step's number, has it performed, and archives the result.
/// Returns the short reply and the whole one.
fn record_step(
    call: Call,
    context: &Context,
    perform: impl FnOnce(&Call) -> StepResult,
) -> Result<(Reply<BrowserReply>, BrowserReply)> {
    let request = &call.request;
    request.register_secrets(context.secrets());
    let step = Step::begin(
        context.location(),
        &intent(&request.with_sensitive_masked()),
    )?;
    let _span = debug_span!("step", number = step.id().step, verb = %step.id().action).entered();
    let result = drive(&call, context, perform);
    archive::finish(step, request, result, context)
}

/// Has a call performed, and learns the secrets that the page gave away.
fn drive(call: &Call, context: &Context, perform: impl FnOnce(&Call) -> StepResult) -> StepResult {
    let result = if call.request.plan().origin == FrameOrigin::Derived {
        // Exhibits must not disturb the page under test, nor be shown its cookies.
        Session::default().perform(call, Capture::FRAME, context.cancel())
    } else {
        perform(call)
    };
    context.secrets().absorb(&result.secrets);
    result
}

fn ask(daemon: &Address, call: &Call, context: &Context) -> StepResult {
    // It may wait its turn, then for its target, and then settle and take a frame.
    let timeout = call.request.time_limit() * 2 + Duration::from_secs(45);
    let answered = match call.request.plan().work {
        Work::Load(_) | Work::Route(_) => {
            daemon.start_and_call(context.env(), DAEMON_MODE, call, timeout)
        }
        Work::Act(_) | Work::AnswerDialog(_) | Work::Close => daemon.call(call, timeout),
    };
    answered.unwrap_or_else(|why| lost(&why).into())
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
        inputs: Inputs::default(),
        secrets: Secrets::default(),
    };
    let note = match daemon.call::<StepResult>(&call, Duration::from_secs(5)) {
        Ok(StepResult { failure: None, .. }) => "the browser is closed",
        Err(Unanswered::Absent) => "no browser was open",
        _ => {
            daemon.evict(DAEMON_MODE);
            "the browser did not answer, and was ended"
        }
    };
    let mut notes = vec![note.to_owned()];
    if let Err(failure) = context.location().note_saw() {
        notes.push(failure.error);
    }
    Ok(Reply::new(
        None,
        Some(BrowserReply {
            notes,
            ..BrowserReply::default()
        }),
        None,
    ))
}

#[cfg(test)]
mod tests;
