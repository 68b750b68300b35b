//! Descriptions and selectors of a node, for messages and keys.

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
        let surveyed = self.node(node);
        let is_drawing = surveyed.picture.is_some()
            || surveyed.is(Flag::Icon)
            || (surveyed.generated.is_some() && self.text_in(node, 1).is_empty());
        if let Some(control) = self.place(node).control.filter(|control| *control != node) {
            if is_drawing && surveyed.name.is_empty() {
                return format!("{} in {}", self.drawing_noun(node), self.describe(control));
            }
            if !is_drawing
                && self.text_in(control, LONGEST_QUOTE) == self.text_in(node, LONGEST_QUOTE)
            {
                return self.describe(control);
            }
        }
        if surveyed.is_text() && !is_drawing {
            return format!("text {}", quoted(&surveyed.words, LONGEST_QUOTE));
        }
        if !surveyed.name.is_empty() {
            let kind = if surveyed.picture.is_some() {
                self.drawing_noun(node).to_owned()
            } else {
                self.kind(node)
            };
            return format!("{kind} {}", quoted(&surveyed.name, LONGEST_QUOTE));
        }
        if is_drawing {
            return format!("{} {}", self.drawing_noun(node), self.short_selector(node));
        }
        let words = self.text_in(node, LONGEST_QUOTE);
        if words.is_empty() || node == 0 {
            return self.short_selector(node);
        }
        format!("{} {}", self.kind(node), quoted(&words, LONGEST_QUOTE))
    }

    fn drawing_noun(&self, node: usize) -> &'static str {
        let rect = self.rect(node);
        if rect.width().max(rect.height()) <= LARGEST_ICON {
            "icon"
        } else {
            "image"
        }
    }

    fn kind(&self, node: usize) -> String {
        let role = &self.node(node).role;
        if role.is_empty() {
            self.short_selector(node)
        } else {
            role.to_string()
        }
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
            if !words.is_empty() {
                words.push(' ');
            }
            words.push_str(&self.node(text).words);
            if words.len() > enough * 4 {
                break;
            }
        }
        words
    }

    /// `div#promo`, `li.row`.
    pub fn short_selector(&self, node: usize) -> String {
        let surveyed = self.node(self.element(node));
        if surveyed.is_page() {
            return "the page".to_owned();
        }
        match (&*surveyed.id, surveyed.first_class()) {
            ("", "") => surveyed.tag.to_string(),
            ("", class) => format!("{}.{class}", surveyed.tag),
            (id, _) => format!("{}#{id}", surveyed.tag),
        }
    }

    /// `ul > li.row`: it holds when the element moves, and when numbered ids do.
    pub fn stable_selector(&self, node: usize) -> String {
        let part = |node: usize| {
            let surveyed = self.node(node);
            if !surveyed.id.is_empty() && !surveyed.id.contains(char::is_numeric) {
                format!("{}#{}", surveyed.tag, surveyed.id)
            } else if surveyed.first_class().is_empty() {
                surveyed.tag.to_string()
            } else {
                format!("{}.{}", surveyed.tag, surveyed.first_class())
            }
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
