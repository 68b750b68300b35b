//! What a caller that chooses its own steps may ask between them.

use std::sync::Arc;
use std::time::Instant;

use crew_process::daemon::Cancel;

use super::{Session, TIME_TO_START};
use crate::Inspection;
use crate::act::{StepContext, locate};
use crate::inputs::Inputs;
use crate::page::Page;
use crate::page_tree::{Query, Wanted};
use crate::request::{Expectations, Target};

impl Session {
    pub fn target_of(&self, number: u32) -> Option<(Target, Option<String>)> {
        let tree = self.previous.tree.as_ref()?;
        let node = tree.numbered(number)?;
        // Masked words would match nothing.
        let has_secret = |text: &str| !self.secrets.find(text).is_empty();
        if let Some((target, near)) = tree.unique_target(node)
            && !has_secret(&target.to_string())
            && !near.as_deref().is_some_and(has_secret)
        {
            return Some((target, near));
        }
        let cancel = Cancel::default();
        let page = Page::new(&self.browser.as_ref()?.link, &cancel, Instant::now());
        let selector = locate::selector(&page, tree, node).ok()?;
        (!has_secret(&selector.to_string())).then_some((selector, None))
    }

    pub fn count(&self, words: &str) -> usize {
        let found = |tree: &crate::page_tree::Tree| {
            tree.find(&Query::Words(words), None, Wanted::Seen).len()
        };
        self.previous.tree.as_ref().map_or(0, found)
    }

    pub fn inspect_now(&mut self) -> Option<Arc<Inspection>> {
        let cancel = Cancel::default();
        let link = &self.browser.as_ref()?.link;
        let page = Page::new(link, &cancel, Instant::now() + TIME_TO_START);
        let inputs = Inputs::default();
        let expectations = Expectations::default();
        let step = StepContext::new(page, &self.secrets, &inputs, &expectations);
        let settings = self.auto_inspect.as_mut()?;
        settings
            .run(&step, &mut self.previous.inspection)
            .inspection
    }
}
