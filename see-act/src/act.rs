//! The verbs that act on a page, as a person would.

mod fields;
mod keyboard;
mod locate;
mod navigate;
mod pointer;
mod scroll;
mod storage;

use std::path::PathBuf;

pub use self::locate::Purpose;
pub use self::navigate::{close_tab, fresh_tab, is_responsive, set_viewport};
pub use self::scroll::in_main_frame;
pub use self::storage::StorageState;
use crew_evidence::Secrets;

use crate::call::Answer;
use crate::page::{Page, PageResult};
use crate::page_tree::{Outline, Tree};
use crate::request::{Request, Target};

/// How a tab stood at some moment.
#[derive(Clone)]
pub struct PageSnapshot {
    pub session: String,
    pub loader: String,
    pub url: String,
    pub outline: Outline,
}

impl PageSnapshot {
    pub fn of(page: &Page, tree: &Tree, secrets: &Secrets) -> PageResult<Self> {
        let tab = page.tab()?;
        Ok(Self {
            session: tab.session,
            loader: tab.loader,
            url: tab.url,
            outline: tree.outline(secrets),
        })
    }

    pub fn changes_since(&self, before: &Self) -> Vec<String> {
        if (&self.session, &self.loader) != (&before.session, &before.loader) {
            return self.outline.as_a_new_page();
        }
        let moved = (self.url != before.url).then(|| format!("~ url: {}", self.url));
        moved
            .into_iter()
            .chain(self.outline.changes_since(&before.outline))
            .collect()
    }
}

/// One step, while it is being taken.
pub struct Acting<'a> {
    pub page: Page<'a>,
    pub request: &'a Request,
    pub secrets: &'a Secrets,
    pub answer: Answer,
    /// The page just before the action.
    pub before: Option<PageSnapshot>,
    /// For each target that was found, one that means the same element in another run.
    pub lasting_targets: Vec<(Target, Option<String>)>,
    /// Whether the field that was typed into hides its text; none until the field is found.
    pub is_password: Option<bool>,
}

impl<'a> Acting<'a> {
    pub fn new(page: Page<'a>, request: &'a Request, secrets: &'a Secrets) -> Self {
        Self {
            page,
            request,
            secrets,
            answer: Answer::default(),
            before: None,
            lasting_targets: Vec::new(),
            is_password: None,
        }
    }

    /// Does what the request asks. `open` has a start of its own, and verbs that only look do nothing here.
    pub fn act(&mut self, secret: Option<&str>, files: Vec<PathBuf>) -> PageResult<()> {
        match self.request {
            Request::Click(click) => self.click(click, files),
            Request::Type(typing) => self.type_text(
                typing,
                secret.or(typing.text.as_deref()).unwrap_or_default(),
            ),
            Request::Press(press) => self.press(press),
            Request::Select(select) => self.select(select),
            Request::Hover(hover) => self.hover(hover),
            Request::Drag(drag) => self.drag(drag),
            Request::Scroll(scroll) => self.scroll(scroll),
            Request::Dialog(dialog) => self.answer_dialog(dialog),
            Request::Tab(tab) => self.switch_tab(tab),
            Request::Back(_) => self.travel(-1),
            Request::Forward(_) => self.travel(1),
            Request::Reload(_) => self.reload(),
            Request::Viewport(asked) => self
                .look_before()
                .and_then(|_| set_viewport(&self.page, asked.viewport)),
            Request::Eval(eval) => self.eval(&eval.script),
            _ => Ok(()),
        }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.answer.observed.notes.push(note.into());
    }

    /// Reads the page, as what the action's changes are measured from.
    fn look_before(&mut self) -> PageResult<Tree> {
        let tree = self.page.retry(|page| page.read())?;
        self.begin_from(&tree).map(|()| tree)
    }

    fn begin_from(&mut self, tree: &Tree) -> PageResult<()> {
        self.before = Some(PageSnapshot::of(&self.page, tree, self.secrets)?);
        let expected = self
            .request
            .expectations()
            .into_iter()
            .flat_map(|then| &then.expect);
        self.answer.observed.already_held = expected
            .filter(|words| tree.shows(tree.all(), words))
            .cloned()
            .collect();
        self.answer.observed.acted = true;
        self.page.run_everywhere("beginStep");
        Ok(())
    }
}
