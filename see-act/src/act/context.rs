//! What a verb may read while it acts.

use crew_evidence::Secrets;

use super::result::{BeforeAction, PageSnapshot};
use crate::inputs::Inputs;
use crate::page::{Page, PageResult};
use crate::page_tree::Tree;
use crate::request::Expectations;

pub struct StepContext<'a> {
    page: Page<'a>,
    pub secrets: &'a Secrets,
    pub inputs: &'a Inputs,
    pub expectations: &'a Expectations,
}

impl<'a> StepContext<'a> {
    pub fn new(
        page: Page<'a>,
        secrets: &'a Secrets,
        inputs: &'a Inputs,
        expectations: &'a Expectations,
    ) -> Self {
        Self {
            page,
            secrets,
            inputs,
            expectations,
        }
    }

    /// The tab that is current now.
    /// Keep it for a whole gesture, which may open or close a tab halfway.
    pub fn page(&self) -> Page<'a> {
        self.page.current()
    }

    /// Reads the page, waiting for it if it is between documents.
    pub fn read(&self) -> PageResult<Tree> {
        self.page.retry(|page| page.read())
    }

    /// Marks the start of the action. Its changes are measured from this tree.
    pub fn begin(&self, page: &Page, tree: &Tree) -> PageResult<BeforeAction> {
        let snapshot = PageSnapshot::of(page, tree, self.secrets)?;
        let mut already_held = Vec::new();
        for words in &self.expectations.expect {
            if page.shows(tree, tree.all(), words)? {
                already_held.push(words.clone());
            }
        }
        page.with_state(|state| state.network.begin_input());
        page.run_everywhere("beginStep");
        Ok(BeforeAction {
            snapshot,
            already_held,
        })
    }

    /// The same, for a verb that has no target and so has not read the page.
    pub fn read_and_begin(&self, page: &Page) -> PageResult<BeforeAction> {
        self.begin(page, &self.read()?)
    }
}
