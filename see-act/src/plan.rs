//! All that depends on a request's verb. `verbs.rs` has the one `match` that decides it.

mod replay;
mod verbs;

use std::borrow::Cow;
use std::time::Duration;

use crew_evidence::Result;
use crew_evidence::argument::{Seconds, WritePath};
use crew_evidence::record::Action;
use crew_evidence::secrets::MASK;

pub use self::replay::ReplayFacts;
use crate::act::{ActionResult, StepContext};
use crate::inputs::{Caller, Inputs};
use crate::page::PageResult;
use crate::request::{
    Aria, Expectations, Fill, Inspect, Limit, Open, Request, RequestPattern, Route, Shot, Type,
};

const DEFAULT_TIMEOUT_SECONDS: u64 = 10;

type Prepare<'r> = Box<dyn Fn(&Caller) -> Result<Inputs> + 'r>;
type Act<'r> = Box<dyn Fn(&StepContext) -> PageResult<ActionResult> + 'r>;

/// How one request is checked, performed, reported and recorded.
pub struct Plan<'r> {
    /// Runs in the client, before the request becomes a step.
    pub prepare: Prepare<'r>,
    pub work: Work<'r>,
    pub look: Look<'r>,
    pub expectations: Cow<'r, Expectations>,
    pub listing: Option<Listing>,
    pub replay: Replay<'r>,
    pub sensitive: Option<Sensitive<'r>>,
    pub time_limit: Duration,
    pub logged_as: Action,
    pub origin: FrameOrigin,
    /// Where the recorder saves the cookies and storage that the step returns.
    pub storage_file: Option<&'r WritePath>,
}

/// What the session does.
pub enum Work<'r> {
    /// Starts a browser with these settings if need be, and loads the destination
    /// in the call's inputs.
    Load(Box<Open>),
    /// Acts on the current tab. Refused while a dialog is open.
    Act(Act<'r>),
    /// Answers the open dialog, and goes on waiting for what the step that opened it started.
    AnswerDialog(Act<'r>),
    /// Changes the routes, which needs no browser.
    Route(&'r Route),
    Close,
}

/// What is looked at after the work.
#[derive(Clone, Copy)]
pub enum Look<'r> {
    Nothing,
    /// Settles, waits for the expectations, and reports the changes.
    Changes,
    /// The same, with the whole outline in place of the changes.
    NewPage,
    Outline(&'r Aria),
    Shot(&'r Shot),
    /// A frame of all that the page draws.
    Exhibit,
    Layout(&'r Inspect),
}

impl Look<'_> {
    /// Whether the verb acts, and so takes expectations.
    pub fn follows_an_action(self) -> bool {
        matches!(self, Self::Changes | Self::NewPage)
    }
}

/// What the reply lists in full, where other replies give only what is new.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    Tabs,
    Console,
    Requests,
}

/// How the step is repeated in another run.
pub enum Replay<'r> {
    /// It only reads, or works with this run's own files.
    Never,
    AsGiven,
    Rewritten(Box<dyn Fn(&ReplayFacts) -> Request + 'r>),
}

/// Arguments that may be secret before any page has said so.
#[derive(Clone, Copy)]
pub enum Sensitive<'r> {
    TypedText(&'r Type),
    Form(&'r Fill),
    Headers(&'r Open),
}

/// What brought about the step's frames. Only a person's action is evidence.
#[derive(Clone, Copy, PartialEq)]
pub enum FrameOrigin {
    Person,
    Script,
    /// A page of exhibits, rendered in a browser of its own.
    Derived,
}

impl<'r> Plan<'r> {
    /// A verb that gives no input and takes no expectations.
    fn looking(look: Look<'r>, logged_as: Action) -> Self {
        Self {
            prepare: Box::new(|_| Ok(Inputs::default())),
            work: Work::Act(Box::new(|_| Ok(ActionResult::new(Ok(()))))),
            look,
            expectations: Cow::Owned(Expectations::default()),
            listing: None,
            replay: Replay::AsGiven,
            sensitive: None,
            time_limit: Seconds::or(None, DEFAULT_TIMEOUT_SECONDS),
            logged_as,
            origin: FrameOrigin::Person,
            storage_file: None,
        }
    }

    /// A verb that neither acts on the page nor looks at it.
    fn utility() -> Self {
        Self::looking(Look::Nothing, Action::Aria)
    }

    /// A verb whose changes are reported, and which takes expectations.
    fn acting(then: &'r Expectations, logged_as: Action) -> Self {
        Self {
            expectations: Cow::Borrowed(then),
            ..Self::looking(Look::Changes, logged_as).limit(&then.limit)
        }
    }

    fn limit(self, limit: &Limit) -> Self {
        Self {
            time_limit: Seconds::or(limit.timeout, DEFAULT_TIMEOUT_SECONDS),
            ..self
        }
    }

    fn prepare(self, prepare: impl Fn(&Caller) -> Result<Inputs> + 'r) -> Self {
        Self {
            prepare: Box::new(prepare),
            ..self
        }
    }

    fn act(self, act: impl Fn(&StepContext) -> PageResult<ActionResult> + 'r) -> Self {
        Self {
            work: Work::Act(Box::new(act)),
            ..self
        }
    }

    fn replay(self, rewrite: impl Fn(&ReplayFacts) -> Request + 'r) -> Self {
        Self {
            replay: Replay::Rewritten(Box::new(rewrite)),
            ..self
        }
    }

    fn never_replayed(self) -> Self {
        Self {
            replay: Replay::Never,
            ..self
        }
    }

    fn listing(self, listing: Listing) -> Self {
        Self {
            listing: Some(listing),
            ..self
        }
    }
}

impl Sensitive<'_> {
    /// The request with these arguments masked.
    pub fn masked(self) -> Request {
        match self {
            Self::TypedText(typing) => Request::Type(Type {
                text: typing.text.as_ref().map(|_| MASK.to_owned()),
                ..typing.clone()
            }),
            Self::Form(fill) => Request::Fill(fill.with_passwords_masked(&[])),
            Self::Headers(open) => {
                let mut open = open.clone();
                for header in &mut open.options.preferences.header {
                    if header.is_credential() {
                        header.value = MASK.to_owned();
                    }
                }
                Request::Open(Box::new(open))
            }
        }
    }
}

impl Request {
    pub fn time_limit(&self) -> Duration {
        self.plan().time_limit
    }

    /// Its own `--allow-request`.
    pub fn allowed_requests(&self) -> Vec<RequestPattern> {
        self.plan().expectations.allow_request.clone()
    }

    pub(crate) fn closes(&self) -> bool {
        matches!(self.plan().work, Work::Close)
    }

    /// As it may be recorded before the step has shown what is secret:
    /// anything typed may be a password.
    pub(crate) fn with_sensitive_masked(&self) -> Self {
        self.plan()
            .sensitive
            .map_or_else(|| self.clone(), Sensitive::masked)
    }
}
