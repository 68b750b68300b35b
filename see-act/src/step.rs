//! One step: act, look at the page, and assemble the result.

mod events;
mod expect;
pub mod idle;
mod inspect;
mod observe;
mod overview;
mod redact;
pub mod settle;
mod shots;
mod signs;

use std::path::Path;
use std::time::Duration;

use crew_evidence::Failure;
use tracing::debug_span;

use self::events::Events;
pub use self::inspect::AutoInspect;
use self::inspect::{AutoInspectCache, LayoutReport};
use self::observe::{Observer, PageView};
use crate::act::{ActionResult, Output, PageSnapshot, StepContext};
use crate::page::{PageError, PageResult};
use crate::page_tree::Tree;
use crate::plan::{Plan, ReplayFacts};
use crate::reply::BrowserReply;
use crate::request::Request;
use crate::step_result::{Capture, StepResult};

/// For the frame and the outline, which come after the step's own deadline may have passed.
const TIME_TO_LOOK: Duration = Duration::from_secs(10);

/// What one step leaves for the next to compare with.
#[derive(Default)]
pub struct PreviousStep {
    snapshot: Option<PageSnapshot>,
    frame_hash: Option<u64>,
    /// Each tab's number, and whether it was the current one.
    tabs: Vec<(u32, bool)>,
    pub inspection: AutoInspectCache,
    /// Of the latest step that gathered an overview.
    pub tree: Option<Tree>,
}

impl PreviousStep {
    /// Forgets all but the causes of layout defects, which are slow to find.
    pub fn reset(&mut self) {
        let inspection = std::mem::take(self).inspection;
        self.inspection = inspection.into_causes_only();
    }
}

pub struct Step<'a> {
    pub context: StepContext<'a>,
    pub request: &'a Request,
    pub plan: &'a Plan<'a>,
    pub capture: Capture,
    /// Where a browser of our own saves downloads.
    pub downloads: &'a Path,
}

impl Step<'_> {
    pub fn run(
        &self,
        act: impl FnOnce(&StepContext) -> PageResult<ActionResult>,
        previous: &mut PreviousStep,
        auto_inspect: Option<&mut AutoInspect>,
    ) -> StepResult {
        let mut action = debug_span!("act")
            .in_scope(|| act(&self.context))
            .unwrap_or_else(|error| ActionResult::new(Err(error)));
        self.context
            .page()
            .with_state(|state| state.network.is_giving_input = false);

        let outcome = std::mem::replace(&mut action.outcome, Ok(()));
        let (mut page_view, failure) =
            self.observe(outcome, &action, previous, auto_inspect.as_deref());
        if let Some(auto_inspect) = auto_inspect
            && failure.is_none()
            && !self.capture.overview
            && let Some(page_view) = &mut page_view
            && page_view.page.is_some()
            && inspect::is_due(self.plan, page_view.state)
        {
            page_view.layout = Some(auto_inspect.run(&self.context, &mut previous.inspection));
        }
        let events = events::collect(
            &self.context,
            self.plan.listing,
            &mut previous.tabs,
            self.downloads,
        );
        let mut result = self.assemble(action, page_view, events, failure, previous);
        result.reply.landed_at = self
            .context
            .page()
            .with_state(|state| std::mem::take(&mut state.landed_at));
        result
    }

    /// The result of any verb while a dialog waits for its answer.
    pub fn refuse_for_dialog(&self) -> StepResult {
        let mut result = StepResult::from(Failure::from(PageError::Dialog));
        result.reply.dialog = self
            .context
            .page()
            .with_state(|state| events::open_dialog(state));
        let facts = ReplayFacts {
            targets: &[],
            are_passwords: &[],
        };
        redact::redact(
            result,
            self.request,
            self.plan,
            &facts,
            self.context.secrets,
        )
    }

    /// What the page shows after an action that ended in `outcome`, and why the
    /// step fails if it does.
    fn observe(
        &self,
        outcome: PageResult<()>,
        action: &ActionResult,
        previous: &PreviousStep,
        auto_inspect: Option<&AutoInspect>,
    ) -> (Option<PageView>, Option<Failure>) {
        let observer = Observer {
            step: &self.context,
            look: self.plan.look,
            capture: self.capture,
            is_judged: auto_inspect.is_some() || self.context.expectations.expect_effect,
            lists_links: auto_inspect.is_some_and(|settings| settings.lists_links),
            action,
            previous: previous.snapshot.as_ref(),
            previous_frame_hash: previous.frame_hash,
        };
        let observed = match outcome {
            // The action may have closed its own tab, and then the opener shows the result.
            Ok(()) | Err(PageError::TabClosed) if self.context.page().tab().is_ok() => {
                observer.after_action()
            }
            Ok(()) => Ok(None),
            Err(error) if error.page_is_usable() => observer.after_refusal(error.into()).map(Some),
            Err(error) => Err(error),
        };
        match observed {
            Ok(mut page_view) => {
                let failure = page_view
                    .as_mut()
                    .and_then(|page_view| page_view.failure.take());
                (page_view, failure)
            }
            Err(PageError::Dialog) if self.plan.look.follows_an_action() => {
                (None, self.unmet_under_dialog())
            }
            Err(error) => (None, Some(error.into())),
        }
    }

    /// A dialog ends the step. Only text that it shows itself can be expected.
    fn unmet_under_dialog(&self) -> Option<Failure> {
        let dialog = self
            .context
            .page()
            .with_state(|state| events::open_dialog(state));
        let message = dialog.map(|dialog| dialog.message).unwrap_or_default();
        expect::Expected::new(self.context.expectations).unmet_under_dialog(&message)
    }

    /// The one place where a step's reply is put together.
    fn assemble(
        &self,
        action: ActionResult,
        page_view: Option<PageView>,
        events: Events,
        failure: Option<Failure>,
        previous: &mut PreviousStep,
    ) -> StepResult {
        let mut result = StepResult {
            failure,
            ..StepResult::default()
        };
        let mut reply = BrowserReply {
            url: events.url,
            viewport: events.viewport,
            simulated: events.is_simulated,
            dialog: events.dialog,
            tabs: events.tabs,
            downloads: events.downloads,
            console: events.console,
            requests: events.requests,
            notes: action.notes,
            unexamined: [action.unexamined, events.unexamined].concat(),
            ..BrowserReply::default()
        };

        let are_passwords = action.output.are_passwords().to_vec();
        match action.output {
            Output::Nothing | Output::Clicked(_) => {}
            Output::HttpStatus(status) => reply.status = Some(status),
            Output::Typed { other_value, .. } => reply.value = other_value,
            Output::Scrolled(scrolled) => reply.scrolled = Some(scrolled),
            Output::Value(value) => reply.result = Some(value),
            Output::Storage(storage) => result.storage = Some(storage),
        }
        if let Some(before_action) = action.before_action {
            reply.already_held = before_action.already_held;
            if page_view.is_none() {
                previous.snapshot = Some(before_action.snapshot);
            }
        }

        let mut targets = action.targets;
        if let Some(page_view) = page_view {
            reply.state = Some(page_view.state);
            reply.acted = page_view.follows_input;
            reply.changes = page_view.changes;
            reply.meanwhile = page_view.meanwhile;
            reply.outline = page_view.outline;
            reply.signs = page_view.signs;
            reply.notes.extend(page_view.notes);
            if let Some(frame) = page_view.frames.first() {
                reply.viewport = Some(frame.viewport);
            }
            result.frames = page_view.frames;
            if let Some(target) = page_view.target {
                targets.push(target);
            }
            if let Some(LayoutReport {
                findings,
                unexamined,
                inspection,
                sheet,
            }) = page_view.layout
            {
                reply.findings = findings;
                reply.unexamined.extend(unexamined);
                reply.inspection = inspection;
                result.sheet = sheet;
            }
            previous.frame_hash = page_view.frame_hash;
            if let Some(page) = page_view.page {
                if self.capture.overview {
                    result.overview = Some(overview::gather(&self.context, &page.tree));
                    previous.tree = Some(page.tree);
                }
                previous.snapshot = Some(page.snapshot);
            }
        }
        reply.target = targets.first().map(|target| target.element.clone());
        reply.notes.extend(events.notes);

        result.reply = reply;
        let facts = ReplayFacts {
            targets: &targets,
            are_passwords: &are_passwords,
        };
        redact::redact(
            result,
            self.request,
            self.plan,
            &facts,
            self.context.secrets,
        )
    }
}
