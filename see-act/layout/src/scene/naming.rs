//! A node in a person's words, and in a developer's.

use crew_evidence::text::clipped;

use super::{Flag, Scene};

/// In characters.
const LONGEST_QUOTE: usize = 48;
/// A picture no larger than this is called an icon.
const LARGEST_ICON: f64 = 64.0;

pub fn quoted(words: &str, most: usize) -> String {
    format!("\"{}\"", clipped(words, most))
}

impl Scene {
    /// `button "Save"`, `icon in button "Add trip"`, `text "Two left"`, `div#promo`.
    pub fn describe(&self, node: usize) -> String {
        let facts = self.node(node);
        let noun = || match self.rect(node) {
            _ if facts.is_text() && !facts.is(Flag::Icon) => "text",
            rect if rect.width().max(rect.height()) <= LARGEST_ICON => "icon",
            _ => "image",
        };
        let is_drawing = facts.picture.is_some()
            || facts.is(Flag::Icon)
            || (facts.generated.is_some() && self.text_in(node, 1).is_empty());
        match self.place(node).control.filter(|control| *control != node) {
            Some(control) if is_drawing && facts.name.is_empty() => {
                format!("{} in {}", noun(), self.describe(control))
            }
            Some(control)
                if self.text_in(control, LONGEST_QUOTE) == self.text_in(node, LONGEST_QUOTE)
                    && !is_drawing =>
            {
                self.describe(control)
            }
            _ if facts.is_text() && !is_drawing => {
                format!("text {}", quoted(&facts.words, LONGEST_QUOTE))
            }
            _ if !facts.name.is_empty() => {
                let kind = if facts.picture.is_some() {
                    noun().to_owned()
                } else {
                    self.kind(node)
                };
                format!("{kind} {}", quoted(&facts.name, LONGEST_QUOTE))
            }
            _ if is_drawing => format!("{} {}", noun(), self.short_selector(self.element(node))),
            _ => match self.text_in(node, LONGEST_QUOTE) {
                words if words.is_empty() || node == 0 => self.short_selector(node),
                words => format!("{} {}", self.kind(node), quoted(&words, LONGEST_QUOTE)),
            },
        }
    }

    fn kind(&self, node: usize) -> String {
        Some(self.node(node).role.to_string())
            .filter(|role| !role.is_empty())
            .unwrap_or_else(|| self.short_selector(node))
    }

    /// The text that is drawn in and under a node, stopping soon after `enough` bytes.
    pub fn text_in(&self, node: usize, enough: usize) -> String {
        let mut words = String::new();
        let is_read = |text: &usize| {
            self.node(*text).is_text()
                && !self.node(*text).is(Flag::Icon)
                && !self.place(*text).is_clipped_away
        };
        for text in self.subtree(node).filter(is_read) {
            words.extend([
                if words.is_empty() { "" } else { " " },
                &self.node(text).words,
            ]);
            if words.len() > enough * 4 {
                break;
            }
        }
        words
    }

    /// `div#promo`, `li.row`.
    pub fn short_selector(&self, node: usize) -> String {
        let facts = self.node(self.element(node));
        match (&*facts.id, facts.first_class()) {
            _ if matches!(&*facts.tag, "html" | "body") => "the page".to_owned(),
            ("", "") => facts.tag.to_string(),
            ("", class) => format!("{}.{class}", facts.tag),
            (id, _) => format!("{}#{id}", facts.tag),
        }
    }

    /// `ul > li.row`: it holds when the element moves, and when numbered ids do.
    pub fn stable_selector(&self, node: usize) -> String {
        let part = |node: usize| match self.node(node) {
            facts if !facts.id.is_empty() && !facts.id.contains(char::is_numeric) => {
                format!("{}#{}", facts.tag, facts.id)
            }
            facts if facts.first_class().is_empty() => facts.tag.to_string(),
            facts => format!("{}.{}", facts.tag, facts.first_class()),
        };
        let parts: Vec<String> = self
            .self_and_ancestors(self.element(node))
            .take(2)
            .map(part)
            .collect();
        parts.into_iter().rev().collect::<Vec<_>>().join(" > ")
    }

    /// What it shares with the same element in a like row.
    pub fn similarity_key(&self, node: usize) -> String {
        let grandparent = self
            .self_and_ancestors(self.element(node))
            .nth(2)
            .map(|outer| self.node(outer));
        let (tag, class) = grandparent.map_or(("", ""), |outer| (&outer.tag, outer.first_class()));
        format!("{tag}.{class} > {}", self.stable_selector(node))
    }
}
