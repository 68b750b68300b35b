//! A list that the page draws itself is opened, and its options are clicked.

use std::collections::HashSet;

use crew_evidence::Code;
use crew_evidence::key::Key;
use crew_evidence::text::clipped;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::locate::{self, Aimed, Purpose};
use super::pointer_device::{Button, Pointer};
use super::virtual_lists::retry_through_lists;
use super::{StepContext, keyboard};
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::{Tree, fold};
use crate::request::Target;
use crate::step::settle::settle;

const OPTION_ROLES: [&str; 7] = [
    "option",
    "menuitem",
    "menuitemradio",
    "menuitemcheckbox",
    "treeitem",
    "radio",
    "tab",
];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ListState {
    Open,
    Closed,
}

struct DrawnList<'a> {
    step: &'a StepContext<'a>,
    list: &'a Aimed<'a>,
    /// The elements that are none of its options, such as those that were in sight while it was closed.
    outside: HashSet<u32>,
}

pub fn select<'a>(
    step: &'a StepContext<'a>,
    list: &'a Aimed<'a>,
    options: &[String],
) -> PageResult<()> {
    let page = &list.page;
    let tree = &list.tree;
    let Some(state) = list.run::<Option<ListState>>(page, "listState", ())? else {
        let error = format!("{} is no list", tree.describe(list.node, step.secrets));
        let hint =
            "Name a list by its label. If this does open one, `click` it and then the option.";
        return Err(Code::Refused.because(error, hint).into());
    };
    let is_outside = |node: &usize| match state {
        ListState::Closed => tree.row(*node).is_seen(),
        ListState::Open
            if tree
                .subtree(list.node)
                .any(|inner| is_an_option(tree, inner)) =>
        {
            !tree.subtree(list.node).contains(node)
        }
        ListState::Open => !tree.ancestry(*node).any(|outer| is_an_option(tree, outer)),
    };
    let outside = tree
        .all()
        .filter(is_outside)
        .map(|node| tree.row(node).number);
    let drawn = DrawnList {
        step,
        list,
        outside: outside.collect(),
    };
    if state == ListState::Closed {
        open(list)?;
    }
    for (index, words) in options.iter().enumerate() {
        if index > 0 {
            drawn.open_again()?;
        }
        drawn.choose(words, options.len() > 1)?;
    }
    if state == ListState::Closed && drawn.is_left_open()? {
        keyboard::press(page, Key::Escape.into())?;
    }
    Ok(())
}

fn open(list: &Aimed) -> PageResult<()> {
    Pointer::of(&list.page)?.click(list.point, Button::Left, 1)?;
    settle(&list.page).map(drop)
}

fn is_an_option(tree: &Tree, node: usize) -> bool {
    OPTION_ROLES.contains(&&*tree.row(node).role)
}

impl DrawnList<'_> {
    fn is_on_offer(&self, tree: &Tree, node: usize) -> bool {
        let shows_its_words = tree.text(node).is_empty()
            || !tree.seen_text(tree.subtree(node)).text.trim().is_empty();
        tree.row(node).is_seen()
            && shows_its_words
            && !self.outside.contains(&tree.row(node).number)
    }

    fn choose(&self, words: &str, is_one_of_many: bool) -> PageResult<()> {
        let mut has_typed = false;
        let option = retry_through_lists(&self.list.page, |page, has_searched| {
            let tree = page.read()?;
            let Some(node) = self.option(&tree, words, has_searched) else {
                if has_searched && !has_typed {
                    has_typed = true;
                    self.search_for(page, words)?;
                }
                return Err(self.missing(&tree, words));
            };
            let point = locate::point_on(page, &tree, node, self.step.secrets)?;
            let row = tree.row(node);
            Ok((point, row.has_state("selected") || row.has_state("checked")))
        });
        let (point, is_chosen) = option?;
        let page = &self.list.page;
        // In a list of many choices, a click would take it out again.
        if is_chosen && (is_one_of_many || self.list.run(page, "showsAMultipleChoice", ())?) {
            return Ok(());
        }
        let pointer = Pointer::of(page)?;
        pointer.approach(point)?;
        pointer.click(point, Button::Left, 1)
    }

    /// Part of an option's words will do, if no other option has them.
    fn option(&self, tree: &Tree, words: &str, takes_a_part: bool) -> Option<usize> {
        let mut found = tree.find_among(words, |node| self.is_on_offer(tree, node));
        if found.iter().any(|node| is_an_option(tree, *node)) {
            found.retain(|node| is_an_option(tree, *node));
        }
        let is_exact = |node: &usize| {
            [tree.text(*node), &tree.row(*node).name]
                .iter()
                .any(|text| fold(text) == fold(words))
        };
        match found[..] {
            [only] if takes_a_part => Some(only),
            // The list's own field may show the chosen one again. The options come after it.
            _ => found.into_iter().rfind(is_exact),
        }
    }

    /// Some lists offer an option only once its words are typed.
    fn search_for(&self, page: &Page, words: &str) -> PageResult<()> {
        if self.list.run(page, "beginSearching", ())? {
            keyboard::type_text(page, words)?;
        }
        Ok(())
    }

    fn missing(&self, tree: &Tree, words: &str) -> PageError {
        let secrets = self.step.secrets;
        let offered: Vec<&str> = tree
            .all()
            .filter(|node| tree.row(*node).is_text() && !tree.text(*node).is_empty())
            .filter(|text| self.is_on_offer(tree, tree.element(*text)))
            .map(|text| tree.text(text))
            .collect();
        let list = self.list.tree.describe(self.list.node, secrets);
        let hint = if offered.is_empty() {
            "It shows no options.".to_owned()
        } else {
            format!(
                "It offers: {}.",
                clipped(&secrets.mask(&offered.join(", ")), 400)
            )
        };
        PageError::NotYet(
            Code::TargetMissing.because(format!("{list} has no option \"{words}\""), hint),
        )
    }

    /// A list of many choices stays open after each.
    fn is_left_open(&self) -> PageResult<bool> {
        let page = &self.list.page;
        let is_open = || {
            page.run::<IgnoredAny>("workAfterAFrame", ())?;
            let state: Option<ListState> = self.list.run(page, "listState", ())?;
            Ok(state == Some(ListState::Open))
        };
        match is_open() {
            // The choice may have replaced the list, or the whole page.
            Err(PageError::Protocol(_)) => Ok(false),
            answer => answer,
        }
    }

    fn open_again(&self) -> PageResult<()> {
        if self.is_left_open()? {
            return Ok(());
        }
        let number = self.list.tree.row(self.list.node).number;
        let list = locate::aim(self.step, &Target::Ref(number), None, Purpose::Choose)?;
        open(&list)
    }
}
