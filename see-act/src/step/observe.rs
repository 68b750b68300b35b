//! Looking at the page after an action:
//! settle, wait for the expectations, take the frame, and compare.

mod wait;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crew_evidence::{Failure, FailureKind};
use serde::Deserialize;

use super::inspect::{self, LayoutReport};
use super::shots::{self, Shots};
use super::{TIME_TO_LOOK, settle, signs};
use crate::act::{ActionResult, FoundTarget, Output, PageSnapshot, StepContext, locate};
use crate::page::PageResult;
use crate::page_tree::{NEW_PAGE, Tree};
use crate::plan::Look;
use crate::reply::State;
use crate::request::{Aria, Inspect};
use crate::screenshot::{self, Screenshot};
use crate::signs::PageSigns;
use crate::step_result::Capture;

/// What the page showed.
pub struct PageView {
    pub state: State,
    /// None while the tab is between pages.
    pub page: Option<ReadPage>,
    pub frames: Vec<Screenshot>,
    /// What the next step compares its frame with.
    pub frame_hash: Option<u64>,
    pub changes: Vec<String>,
    pub meanwhile: Vec<String>,
    pub outline: Option<String>,
    /// The changes are those of a person's input.
    pub follows_input: bool,
    /// The element that a verb which only looks was pointed at.
    pub target: Option<FoundTarget>,
    pub layout: Option<LayoutReport>,
    pub signs: PageSigns,
    pub notes: Vec<String>,
    /// A refusal or a missed expectation, which this view explains.
    pub failure: Option<Failure>,
}

pub struct ReadPage {
    pub tree: Tree,
    pub snapshot: PageSnapshot,
}

/// A tree, and the frame that was taken while it was read.
struct View {
    tree: Tree,
    frame: Option<Screenshot>,
}

/// What `endStep` in settle.js says of one document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UnoutlinedChanges {
    difference: Option<String>,
    complaint: Option<String>,
    has_timers: bool,
}

#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub step: &'a StepContext<'a>,
    pub look: Look<'a>,
    pub capture: Capture,
    /// A judge will read the reply, and needs its signs.
    pub is_judged: bool,
    pub lists_links: bool,
    pub action: &'a ActionResult,
    pub previous: Option<&'a PageSnapshot>,
    pub previous_frame_hash: Option<u64>,
}

impl Observer<'_> {
    pub fn after_action(&self) -> PageResult<Option<PageView>> {
        let page_view = match self.look {
            Look::Nothing => return Ok(None),
            Look::Changes | Look::NewPage => self.changes_or_pending()?,
            Look::Outline(aria) => self.outline(aria)?,
            Look::Shot(shot) => self.shots(|| shots::take(self.step, shot))?,
            Look::Exhibit => self.shots(|| shots::take_exhibit(self.step))?,
            Look::Layout(request) => self.layout(request)?,
        };
        Ok(Some(page_view))
    }

    /// A refusal is reported with the frame that shows why.
    /// If there can be none, it is returned as the error.
    pub fn after_refusal(&self, failure: Failure) -> PageResult<PageView> {
        let page = self.step.page();
        let can_answer = page.tab().is_ok_and(|tab| tab.pending_url.is_none());
        if failure.kind() != FailureKind::Negative || !can_answer || !self.look.follows_an_action()
        {
            return Err(failure.into());
        }
        let awaited = if matches!(self.look, Look::NewPage) {
            settle::settle(&page)?
        } else {
            None
        };
        let page_view = self.report(self.view(self.capture.frame)?, awaited, false)?;
        Ok(PageView {
            failure: Some(failure),
            ..page_view
        })
    }

    /// None while the tab is between pages, when it can be neither read nor pictured.
    fn view(&self, with_frame: bool) -> PageResult<Option<View>> {
        self.step.page().with_at_least(TIME_TO_LOOK).retry(|page| {
            if page.tab()?.pending_url.is_some() {
                return Ok(None);
            }
            if !with_frame {
                return Ok(Some(View {
                    tree: page.read()?,
                    frame: None,
                }));
            }
            let (frame, tree) = screenshot::window(page, self.step.secrets)?;
            Ok(Some(View {
                tree,
                frame: Some(frame),
            }))
        })
    }

    fn outline(&self, aria: &Aria) -> PageResult<PageView> {
        let mut target = None;
        let mut part = None;
        let tree = match &aria.target {
            Some(wanted) => {
                let (tree, node) = locate::to_read(self.step, wanted, aria.near.words.as_deref())?;
                target = Some(locate::identify(
                    &self.step.page(),
                    &tree,
                    node,
                    self.step.secrets,
                )?);
                part = Some(tree.outline_of(tree.subtree(node), false, self.step.secrets));
                tree
            }
            None => self.step.read()?,
        };
        let snapshot = PageSnapshot::of(&self.step.page(), &tree, self.step.secrets)?;
        let mut page_view = self.unread(State::Ready);
        page_view.target = target;
        page_view.outline = Some(part.as_ref().unwrap_or(&snapshot.outline).to_string());
        if tree.is_huge {
            page_view.notes.push(HUGE_PAGE.to_owned());
        }
        page_view.state = self.state(&tree, None, None, &mut page_view.notes)?;
        page_view.page = Some(ReadPage { tree, snapshot });
        Ok(page_view)
    }

    fn shots(&self, take: impl FnOnce() -> PageResult<Shots>) -> PageResult<PageView> {
        let awaited = settle::settle(&self.step.page())?;
        let Shots {
            frames,
            target,
            mut notes,
        } = take()?;
        let tree = self
            .step
            .page()
            .with_at_least(TIME_TO_LOOK)
            .retry(|page| page.read())?;
        let mut frames = frames.into_iter();
        let view = View {
            tree,
            frame: frames.next(),
        };
        let mut page_view = self.report(Some(view), awaited, false)?;
        page_view.frames.extend(frames);
        notes.append(&mut page_view.notes);
        Ok(PageView {
            target,
            notes,
            ..page_view
        })
    }

    fn layout(&self, request: &Inspect) -> PageResult<PageView> {
        let awaited = settle::settle(&self.step.page())?;
        let tree = self.step.read()?;
        let mut layout = inspect::on_request(self.step, request)?;
        let view = match layout.sheet.take() {
            Some(sheet) => Some(View {
                tree,
                frame: Some(sheet),
            }),
            None => self.view(true)?,
        };
        Ok(PageView {
            layout: Some(layout),
            // A sheet of crops is no frame of the window.
            frame_hash: self.previous_frame_hash,
            ..self.report(view, awaited, false)?
        })
    }

    /// A view that says nothing yet of the page's content.
    fn unread(&self, state: State) -> PageView {
        PageView {
            state,
            page: None,
            frames: Vec::new(),
            frame_hash: self.previous_frame_hash,
            changes: Vec::new(),
            meanwhile: Vec::new(),
            outline: None,
            follows_input: false,
            target: None,
            layout: None,
            signs: PageSigns::default(),
            notes: Vec::new(),
            failure: None,
        }
    }

    fn pending(&self) -> PageResult<PageView> {
        let url = self.step.page().tab()?.pending_url.unwrap_or_default();
        let note = format!("still waiting for {url}, and until it answers there is no frame");
        Ok(PageView {
            notes: vec![note],
            ..self.unread(State::Busy)
        })
    }

    /// Compares a view with the page before the action, or else with the step before.
    fn report(
        &self,
        view: Option<View>,
        awaited: Option<String>,
        follows_input: bool,
    ) -> PageResult<PageView> {
        let Some(View { tree, frame }) = view else {
            return self.pending();
        };
        let snapshot = PageSnapshot::of(&self.step.page(), &tree, self.step.secrets)?;
        let before_action = self
            .action
            .before_action
            .as_ref()
            .map(|before_action| &before_action.snapshot);
        let mut page_view = self.unread(State::Ready);
        page_view.follows_input = follows_input;
        if let (Some(previous), Some(before_action)) = (self.previous, before_action) {
            page_view.meanwhile = before_action.changes_since(previous);
        }
        if let Some(before) = before_action.or(self.previous) {
            page_view.changes = snapshot.changes_since(before);
        }
        if tree.is_huge {
            page_view.notes.push(HUGE_PAGE.to_owned());
        }
        page_view.frame_hash = frame
            .as_ref()
            .map(|frame| BuildHasherDefault::<DefaultHasher>::default().hash_one(&frame.base64));
        let has_unseen_difference = self.add_unoutlined_changes(&tree, &mut page_view);
        if self.is_judged {
            page_view.signs = signs::of_page(self.step, &tree, self.lists_links)?;
            if let Output::Clicked(control) = self.action.output
                && follows_input
            {
                let click = signs::Click {
                    control,
                    changes: &page_view.changes,
                    has_a_new_fragment: before_action
                        .is_some_and(|before| snapshot.has_a_new_fragment_since(before)),
                    has_unseen_difference,
                };
                page_view.signs.idle_click = click.judge(&self.step.page(), &tree);
            }
        }
        if matches!(self.look, Look::NewPage) {
            page_view.outline = Some(snapshot.outline.to_string());
            page_view.changes = vec![NEW_PAGE.to_owned()];
        }
        page_view.state = self.state(&tree, frame.as_ref(), awaited, &mut page_view.notes)?;
        page_view.frames = frame.into_iter().collect();
        page_view.page = Some(ReadPage { tree, snapshot });
        Ok(page_view)
    }

    /// Adds what no outline shows:
    /// a form that the browser rejected, a password, a style or a drawing.
    /// Returns whether the page's markup differs in a way that its frame does not.
    fn add_unoutlined_changes(&self, tree: &Tree, page_view: &mut PageView) -> bool {
        let page = self.step.page();
        let documents: Vec<UnoutlinedChanges> = tree
            .contexts()
            .filter_map(|context| page.run_in(context, "endStep", ()).ok())
            .collect();
        for document in &documents {
            if let Some(complaint) = &document.complaint {
                page_view
                    .changes
                    .push(format!("+ the browser turned back {complaint}"));
            }
        }
        let has_scrolled = matches!(self.action.output, Output::Scrolled(_));
        if !page_view.follows_input || !page_view.changes.is_empty() || has_scrolled {
            return false;
        }
        let looks_the_same =
            page_view.frame_hash.is_some() && page_view.frame_hash == self.previous_frame_hash;
        let difference = if let Some(field) = self
            .action
            .output
            .are_passwords()
            .iter()
            .position(|is_one| *is_one)
        {
            // One password is outlined like any other.
            self.action
                .targets
                .get(field)
                .map(|target| target.element.to_string())
        } else if looks_the_same {
            None
        } else {
            documents
                .iter()
                .find_map(|document| document.difference.clone())
        };
        if let Some(difference) = difference {
            page_view.changes.push(format!("~ {difference}"));
        } else if documents.iter().any(|document| document.has_timers) {
            let note =
                "it set a timer that is still to fire; --expect waits for what that will show";
            page_view.notes.push(note.to_owned());
        }
        looks_the_same
            && documents
                .iter()
                .any(|document| document.difference.is_some())
    }

    /// Whether the page is ready, with a note of the reason if it is not.
    fn state(
        &self,
        tree: &Tree,
        frame: Option<&Screenshot>,
        awaited: Option<String>,
        notes: &mut Vec<String>,
    ) -> PageResult<State> {
        let page = self.step.page();
        if page.tab()?.is_unreachable {
            notes.push(
                "the page could not be loaded, and this is the browser's own error page".to_owned(),
            );
            return Ok(State::Blank);
        }
        if let Some(awaited) = awaited.or_else(|| settle::still_loading(&page)) {
            notes.push(format!("still waiting for {awaited}"));
            return Ok(State::Busy);
        }
        if tree.has_content() {
            return Ok(State::Ready);
        }
        let draws_something = match frame {
            Some(frame) => !is_flat(frame),
            None => tree.has_a_drawing(),
        };
        Ok(if draws_something {
            State::Ready
        } else {
            State::Blank
        })
    }
}

const HUGE_PAGE: &str =
    "the page has over 25,000 elements, so the outline and the changes cover only the window";

/// Whether a frame is all of one colour, but for a scrollbar.
fn is_flat(frame: &Screenshot) -> bool {
    const SCROLLBAR: u32 = 16;
    frame
        .png()
        .is_ok_and(|png| edit_image::is_flat(&png, SCROLLBAR).unwrap_or(false))
}
