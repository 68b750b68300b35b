//! What follows the action: settle, check the expectations, take the frame, and say what happened.

mod expect;
mod inspect;
mod redact;
mod screenshot;
mod settle;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use base64::prelude::*;
use crew_evidence::Failure;
use serde::Deserialize;

use self::expect::Expected;
pub use self::inspect::AutoInspect;
pub use self::screenshot::{snap, with_resize_hidden};
use crate::act::{Acting, PageSnapshot};
use crate::browser::{BrowserState, Tab};
use crate::call::{Answer, Screenshot};
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::Tree;
use crate::reply::{Download, OpenDialog, State, TabEntry};
use crate::request::{Aria, Request, Shot};

/// For the frame and the outline, which come after the step's own deadline may have passed.
const TIME_TO_LOOK: Duration = Duration::from_secs(10);

/// What one step leaves for the next to compare with.
#[derive(Default)]
pub struct PreviousStep {
    standing: Option<PageSnapshot>,
    frame: u64,
    tabs: Vec<(u32, bool)>,
    watched: inspect::AutoInspectCache,
}

impl Acting<'_> {
    /// Ends a step whose action came out as `acted`.
    pub fn conclude(
        mut self,
        acted: PageResult<()>,
        memory: &mut PreviousStep,
        watch: Option<&mut AutoInspect>,
        downloads: &std::path::Path,
    ) -> Answer {
        self.page
            .with_state(|state| state.network.is_giving_input = false);
        let concluded = match acted {
            // The action may have closed its own tab, and then the opener shows the result.
            Ok(()) | Err(PageError::TabClosed) if self.page.current().tab().is_ok() => {
                self.look(memory)
            }
            Err(error) if error.page_is_usable() => self.look_at_refusal(error.into(), memory),
            other => other,
        };
        self.answer.failure = match concluded {
            Err(PageError::Dialog) => self.unmet_under_dialog(),
            other => other.err().map(Failure::from),
        };
        if self.answer.observed.state.is_none() {
            memory.standing = self.before.take().or(memory.standing.take());
            self.answer.observed.acted = false;
        }
        watch
            .into_iter()
            .for_each(|watch| self.inspect_for(watch, &mut memory.watched));
        self.collect_events(memory, downloads);
        self.finish()
    }

    /// The answer to any verb while a dialog waits for its own.
    pub fn refuse_for_dialog(mut self) -> Answer {
        self.answer.observed.dialog = self.page.with_state(|state| open_dialog(state));
        self.answer.failure = Some(PageError::Dialog.into());
        self.finish()
    }

    fn look(&mut self, memory: &mut PreviousStep) -> PageResult<()> {
        match self.request {
            Request::Aria(aria) => self.outline(aria, memory),
            Request::Shot(shot) => self.shoot(shot, memory),
            Request::Inspect(inspect) => self.inspect(inspect, memory),
            Request::Compose(_) => self.shoot(
                &Shot {
                    full: true,
                    ..Shot::default()
                },
                memory,
            ),
            _ if self.request.expectations().is_some() => match self.look_after_action(memory) {
                // The tab may set off for another page at any moment of the look. The action took place all the same.
                Err(PageError::NotYet(_) | PageError::Unresponsive)
                    if self.page.tab()?.pending_url.is_some()
                        && Expected::of(self.request).is_empty() =>
                {
                    self.report(None, None, memory)
                }
                looked => looked,
            },
            _ => Ok(()),
        }
    }

    fn look_after_action(&mut self, memory: &mut PreviousStep) -> PageResult<()> {
        let expected = Expected::of(self.request);
        let settles = self
            .request
            .expectations()
            .is_some_and(|then| !then.no_settle);
        let settle = |page: &Page| {
            if settles {
                settle::settle(page)
            } else {
                Ok(settle::unfinished(page))
            }
        };
        let mut busy = settle(&self.page)?;
        let mut seen = self.frame_and_tree()?;
        let mut outcome = Ok(());
        let holds = |page: &Page, seen: &Option<(Screenshot, Tree)>| {
            seen.as_ref().map_or(Ok(expected.is_empty()), |(_, tree)| {
                expected.all_hold(page, tree)
            })
        };
        if !holds(&self.page, &seen)? {
            outcome = match self.page.retry(|page| expected.check(page, &page.read()?)) {
                Err(error) if !error.page_is_usable() => return Err(error),
                outcome => outcome,
            };
            busy = if outcome.is_ok() {
                settle(&self.page)?
            } else {
                settle::unfinished(&self.page)
            };
            seen = self.frame_and_tree()?;
        }
        self.report(seen, busy, memory)?;
        outcome.map_err(|error| self.with_its_cause(error.into()).into())
    }

    /// A missed expectation reads differently when the action did nothing at all.
    fn with_its_cause(&self, mut missed: Failure) -> Failure {
        let observed = &self.answer.observed;
        if let Some(hit) = observed
            .target
            .as_ref()
            .filter(|_| observed.acted && observed.changes.is_empty())
        {
            missed.error = format!("{}: {hit} changed nothing", missed.error);
        }
        missed
    }

    /// A refusal is recorded with the frame that shows why.
    fn look_at_refusal(&mut self, failure: Failure, memory: &mut PreviousStep) -> PageResult<()> {
        let is_waiting = self
            .page
            .current()
            .tab()
            .map_or(true, |tab| tab.pending_url.is_some());
        if failure.exit() == 1 && !is_waiting && self.request.expectations().is_some() {
            let busy = if matches!(self.request, Request::Open(_)) {
                settle::settle(&self.page)?
            } else {
                None
            };
            self.answer.observed.acted = false;
            let seen = self.frame_and_tree()?;
            self.report(seen, busy, memory)?;
        }
        Err(failure.into())
    }

    /// None while the tab is between pages, when it can give neither.
    fn frame_and_tree(&mut self) -> PageResult<Option<(Screenshot, Tree)>> {
        let seen =
            self.page
                .with_at_least(TIME_TO_LOOK)
                .retry(|page| match page.tab()?.pending_url {
                    Some(_) => Ok(None),
                    None => screenshot::window(page, self.secrets).map(Some),
                });
        self.page = self.page.current();
        seen
    }

    fn outline(&mut self, aria: &Aria, memory: &mut PreviousStep) -> PageResult<()> {
        let (tree, part) = match &aria.target {
            Some(target) => self
                .locate_to_read(target, aria.near.words.as_deref())
                .map(|(tree, node)| (tree, Some(node)))?,
            None => (self.page.retry(|page| page.read())?, None),
        };
        let outline = part.map(|node| tree.outline_of(tree.subtree(node), false, self.secrets));
        let standing = self.compare(&tree, memory)?;
        self.answer.observed.outline =
            Some(outline.as_ref().unwrap_or(&standing.outline).to_string());
        self.answer.observed.changes.clear();
        self.answer.observed.state = Some(self.state(&tree, None, None)?);
        memory.standing = Some(standing);
        Ok(())
    }

    fn shoot(&mut self, shot: &Shot, memory: &mut PreviousStep) -> PageResult<()> {
        let busy = settle::settle(&self.page)?;
        let mut frames = self.take_shots(shot)?;
        let tree = self
            .page
            .with_at_least(TIME_TO_LOOK)
            .retry(|page| page.read())?;
        let others = frames.split_off(1.min(frames.len()));
        self.report(frames.pop().map(|frame| (frame, tree)), busy, memory)?;
        self.answer.frames.extend(others);
        Ok(())
    }

    fn report(
        &mut self,
        seen: Option<(Screenshot, Tree)>,
        busy: Option<String>,
        memory: &mut PreviousStep,
    ) -> PageResult<()> {
        let Some((frame, tree)) = seen else {
            let url = self.page.tab()?.pending_url.unwrap_or_default();
            self.note(format!(
                "still waiting for {url}, and until it answers there is no frame"
            ));
            (self.answer.observed.state, self.answer.observed.acted) = (Some(State::Busy), false);
            return Ok(());
        };
        let standing = self.compare(&tree, memory)?;
        let picture = BuildHasherDefault::<DefaultHasher>::default().hash_one(&frame.png);
        self.add_what_no_outline_shows(&tree, picture != memory.frame);
        let observed = &mut self.answer.observed;
        if matches!(self.request, Request::Open(_)) {
            observed.outline = Some(standing.outline.to_string());
            observed.changes = vec![crate::page_tree::NEW_PAGE.to_owned()];
        }
        self.answer.observed.state = Some(self.state(&tree, Some(&frame), busy)?);
        self.answer.observed.viewport = Some(frame.viewport);
        self.answer.frames.push(frame);
        (memory.standing, memory.frame) = (Some(standing), picture);
        Ok(())
    }

    fn add_what_no_outline_shows(&mut self, tree: &Tree, looks_different: bool) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Unoutlined {
            difference: Option<String>,
            complaint: Option<String>,
            has_timers: bool,
        }
        let facts: Vec<Unoutlined> = tree
            .contexts()
            .filter_map(|js_context| self.page.run_in(js_context, "endStep", ()).ok())
            .collect();
        let observed = &mut self.answer.observed;
        observed.changes.extend(facts.iter().filter_map(|facts| {
            Some(format!(
                "+ the browser turned back {}",
                facts.complaint.as_ref()?
            ))
        }));
        if !observed.acted || !observed.changes.is_empty() || observed.scrolled.is_some() {
            return;
        }
        // One password is outlined like any other.
        let retyped = observed
            .target
            .as_ref()
            .filter(|_| self.is_password == Some(true))
            .map(ToString::to_string);
        let difference = retyped.or_else(|| {
            facts
                .iter()
                .find_map(|facts| facts.difference.clone())
                .filter(|_| looks_different)
        });
        observed
            .changes
            .extend(difference.map(|difference| format!("~ {difference}")));
        if observed.changes.is_empty() && facts.iter().any(|facts| facts.has_timers) {
            self.note(
                "it set a timer that is still to fire; --expect waits for what that will show",
            );
        }
    }

    /// Fills in the changes, and returns how the page stands now.
    fn compare(&mut self, tree: &Tree, memory: &PreviousStep) -> PageResult<PageSnapshot> {
        let now = PageSnapshot::of(&self.page, tree, self.secrets)?;
        let observed = &mut self.answer.observed;
        if let (Some(last), Some(before)) = (&memory.standing, &self.before) {
            observed.meanwhile = before.changes_since(last);
        }
        observed.changes = self
            .before
            .as_ref()
            .or(memory.standing.as_ref())
            .map(|before| now.changes_since(before))
            .unwrap_or_default();
        if tree.is_huge {
            self.note("the page has over 25,000 elements, so the outline and the changes cover only the window");
        }
        Ok(now)
    }

    fn state(
        &mut self,
        tree: &Tree,
        frame: Option<&Screenshot>,
        busy: Option<String>,
    ) -> PageResult<State> {
        const SCROLLBAR: u32 = 16;
        if self.page.tab()?.is_unreachable {
            self.note("the page could not be loaded, and this is the browser's own error page");
            return Ok(State::Blank);
        }
        if let Some(awaited) = busy.or_else(|| settle::still_loading(&self.page)) {
            self.note(format!("still waiting for {awaited}"));
            return Ok(State::Busy);
        }
        let is_flat = |frame: &Screenshot| {
            BASE64_STANDARD
                .decode(&frame.png)
                .is_ok_and(|png| edit_image::is_flat(&png, SCROLLBAR).unwrap_or(false))
        };
        let is_drawing = || {
            tree.all()
                .any(|node| matches!(&*tree.row(node).role, "canvas" | "video"))
        };
        Ok(
            if tree.has_content() || frame.map_or_else(is_drawing, |frame| !is_flat(frame)) {
                State::Ready
            } else {
                State::Blank
            },
        )
    }

    /// A dialog ends the step. Only text that it shows itself can be expected.
    fn unmet_under_dialog(&self) -> Option<Failure> {
        let message = self
            .page
            .with_state(|state| open_dialog(state))
            .map(|dialog| dialog.message)
            .unwrap_or_default();
        if self.request.expectations().is_none() {
            Some(PageError::Dialog.into())
        } else {
            Expected::of(self.request).unmet_under_dialog(&message)
        }
    }

    /// All that the browser has told of since the step before.
    fn collect_events(&mut self, memory: &mut PreviousStep, downloads: &std::path::Path) {
        let (request, observed) = (self.request, &mut self.answer.observed);
        self.page.with_state(|state| {
            let current = state.tabs.current();
            observed.url = current.map(|tab| tab.url.clone());
            observed.viewport = observed.viewport.or(current.map(|tab| tab.viewport));
            observed.simulated = !state.routes.is_empty();
            observed.dialog = open_dialog(state);

            let entry = |tab: &Tab| TabEntry {
                tab: tab.number,
                url: tab.url.clone(),
                current: current.is_some_and(|it| it.number == tab.number),
            };
            let tabs: Vec<TabEntry> = state.tabs.iter().map(entry).collect();
            let former = std::mem::replace(
                &mut memory.tabs,
                tabs.iter().map(|tab| (tab.tab, tab.current)).collect(),
            );
            if matches!(request, Request::Tab(_))
                || (former != memory.tabs && former.len().max(tabs.len()) > 1)
            {
                observed.tabs = tabs;
            }

            for download in state
                .downloads
                .extract_if(.., |download| download.state != "inProgress")
            {
                let saved_at = if state.context.is_some() {
                    Some(downloads.join(download.guid))
                } else {
                    download.file_path
                };
                let path = saved_at.filter(|_| download.state == "completed");
                observed.downloads.push(Download {
                    name: download.suggested_filename,
                    path,
                });
            }
            observed.notes.extend(state.chooser.take().map(|_| {
                "a file chooser opened; answer it by adding --choose FILE to the click".to_owned()
            }));
            // A listing leaves the faults for the next step to report, so that none is lost on a judge.
            match request {
                Request::Console => observed.console = state.console.listing(),
                Request::Requests => observed.requests = state.network.listing(),
                _ => {
                    (observed.console, observed.requests) =
                        (state.console.take_errors(), state.network.take_failures())
                }
            }
        });
        let allowed = request
            .expectations()
            .map_or(&[][..], |then| &then.allow_request);
        observed.requests.iter_mut().for_each(|entry| {
            entry.allowed = allowed
                .iter()
                .any(|pattern| pattern.matches(&entry.url, entry.status))
        });
        match request {
            Request::Console if observed.console.is_empty() => {
                self.note("nothing was written to the console")
            }
            Request::Requests if observed.requests.is_empty() => self.note("no request was made"),
            _ => {}
        }
    }
}

fn open_dialog(state: &BrowserState) -> Option<OpenDialog> {
    state
        .tabs
        .with_dialog()?
        .dialog
        .clone()
        .map(|open| OpenDialog {
            r#type: open.r#type,
            message: open.message,
        })
}
