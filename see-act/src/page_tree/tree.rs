//! Every drawn element and text of a tab, in order, through shadow roots and frames.

use std::ops::Range;

use serde::Deserialize;

use super::plain::{lower, plain};
use crate::cdp::JsContext;

/// The same bits as `Flag` in read.js.
#[derive(Clone, Copy)]
pub enum Flag {
    /// It breaks the flow of text.
    Block = 1,
    /// It is laid out, but a person cannot see it.
    Unseen = 2,
    Control = 4,
    Field = 8,
    /// It is no control, but invites a click.
    Clickable = 16,
    /// CSS changed the letter case.
    Recased = 32,
    /// It keeps changing by itself.
    SelfUpdating = 64,
    OutsideWindow = 128,
    /// It is not displayed.
    Hidden = 256,
    Disabled = 512,
    Password = 1024,
    Frame = 2048,
}

/// One element, or one text if `number` is 0. The page sends it as an array in this order.
#[derive(Deserialize)]
pub struct Row {
    depth: u32,
    /// Its ref.
    pub number: u32,
    flags: u32,
    /// An element's name. A text's words move to the tree's buffer.
    #[serde(default)]
    pub name: Box<str>,
    #[serde(default)]
    pub role: Box<str>,
    #[serde(default)]
    pub states: Box<[String]>,
    #[serde(default)]
    pub value: Option<Box<str>>,
    /// Its placeholder and title.
    #[serde(default)]
    pub aliases: Box<[String]>,
    /// For a label, the number of its control.
    #[serde(default)]
    pub labelled: u32,
}

impl Row {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag as u32 != 0
    }

    pub fn is_text(&self) -> bool {
        self.number == 0
    }

    pub fn has_state(&self, state: &str) -> bool {
        self.states.iter().any(|held| held == state)
    }

    pub fn is_seen(&self) -> bool {
        !self.has(Flag::Unseen) && !self.has(Flag::Hidden)
    }
}

struct Node {
    row: Row,
    parent: Option<u32>,
    frame: u32,
    /// The node after its last descendant.
    end: u32,
    text: Range<u32>,
    folded: Range<u32>,
}

struct Document {
    js_context: JsContext,
    /// The node of its `iframe` element.
    owner: Option<usize>,
}

/// A node is named by its index. Its descendants follow it.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    frames: Vec<Document>,
    /// All the text, with white space collapsed.
    text: String,
    /// The same, plain and in lower case.
    folded: String,
    pub is_huge: bool,
}

impl Tree {
    pub fn all(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    pub fn row(&self, node: usize) -> &Row {
        &self.nodes[node].row
    }

    /// A node and its descendants.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        node..self.nodes[node].end as usize
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| self.subtree(node).contains(&child).then_some(child);
        std::iter::successors(inside(node + 1), move |child| {
            inside(self.subtree(*child).end)
        })
    }

    /// A node and its ancestors, innermost first.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| {
            self.nodes[*node].parent.map(|parent| parent as usize)
        })
    }

    pub fn numbered(&self, number: u32) -> Option<usize> {
        self.all().find(|node| self.row(*node).number == number)
    }

    /// The text in and under a node, with the space that may lie at either end.
    pub fn raw_text(&self, node: usize) -> &str {
        &self.text[self.span(node)]
    }

    pub fn text(&self, node: usize) -> &str {
        self.raw_text(node).trim()
    }

    /// What a field holds, as a person would say it. For any other element, its text.
    pub fn value_of(&self, node: usize) -> &str {
        let row = self.row(node);
        match &*row.role {
            "checkbox" | "radio" | "switch" if row.has_state("checked") => "checked",
            "checkbox" | "radio" | "switch" => "unchecked",
            _ => row.value.as_deref().unwrap_or(self.text(node)),
        }
    }

    pub fn has_a_field_with(&self, value: &str) -> bool {
        let mut rows = (0..self.nodes.len()).map(|node| self.row(node));
        rows.any(|row| row.is_seen() && row.value.as_deref() == Some(value))
    }

    pub fn folded_text(&self, node: usize) -> &str {
        let span = &self.nodes[node].folded;
        self.folded[span.start as usize..span.end as usize].trim()
    }

    pub(super) fn span(&self, node: usize) -> Range<usize> {
        self.nodes[node].text.start as usize..self.nodes[node].text.end as usize
    }

    pub fn context(&self, node: usize) -> &JsContext {
        &self.frames[self.nodes[node].frame as usize].js_context
    }

    pub fn contexts(&self) -> impl Iterator<Item = &JsContext> {
        self.frames.iter().map(|frame| &frame.js_context)
    }

    /// The `iframe` elements around a node, innermost first.
    pub fn frames_around(&self, node: usize) -> impl Iterator<Item = usize> {
        let owner = |node: &usize| self.frames[self.nodes[*node].frame as usize].owner;
        std::iter::successors(owner(&node), owner)
    }

    /// The root element of each frame, the main one first.
    pub fn frame_roots(&self) -> impl Iterator<Item = usize> {
        self.all().filter(|node| {
            self.nodes[*node]
                .parent
                .is_none_or(|parent| self.nodes[parent as usize].frame != self.nodes[*node].frame)
        })
    }

    /// Whether it shows any text, control or picture at all.
    pub fn has_content(&self) -> bool {
        let is_content = |node: usize| {
            let row = self.row(node);
            row.is_seen()
                && if row.is_text() {
                    !self.text(node).is_empty()
                } else {
                    row.has(Flag::Control) || &*row.role == "img"
                }
        };
        self.all().any(is_content)
    }

    pub fn has_a_drawing(&self) -> bool {
        self.all()
            .any(|node| matches!(&*self.row(node).role, "canvas" | "video"))
    }

    /// The node itself, or the element of a text.
    pub fn element(&self, node: usize) -> usize {
        self.ancestry(node)
            .find(|outer| !self.row(*outer).is_text())
            .unwrap_or(node)
    }
}

#[derive(Default)]
pub struct TreeBuilder {
    tree: Tree,
    /// The nodes that are not closed yet, outermost first.
    open: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct FrameMark {
    index: u32,
    depth: u32,
    /// What hides its `iframe` element hides all of it.
    flags: u32,
}

impl TreeBuilder {
    /// Begins a frame, inside the node that was pushed last.
    pub fn enter_frame(&mut self, js_context: JsContext, is_huge: bool, rows: usize) -> FrameMark {
        let owner = self.tree.nodes.len().checked_sub(1);
        let (depth, flags) = self
            .tree
            .nodes
            .last()
            .map_or((0, 0), |owner| (owner.row.depth + 1, owner.row.flags));
        self.tree.frames.push(Document { js_context, owner });
        self.tree.nodes.reserve(rows);
        self.tree.is_huge |= is_huge;
        let passed_on = Flag::Unseen as u32 | Flag::Hidden as u32 | Flag::OutsideWindow as u32;
        FrameMark {
            index: self.tree.frames.len() as u32 - 1,
            depth,
            flags: flags & passed_on,
        }
    }

    pub fn push(&mut self, frame: FrameMark, mut row: Row) {
        row.depth += frame.depth;
        row.flags |= frame.flags;
        self.close_down_to(row.depth);
        if row.has(Flag::Block) {
            self.space();
        }
        let start = self.tree.text.len() as u32;
        let folded_start = self.tree.folded.len() as u32;
        if row.is_text() {
            for (index, word) in std::mem::take(&mut row.name)
                .split(char::is_whitespace)
                .enumerate()
            {
                if index > 0 {
                    self.space();
                }
                self.tree.text.push_str(word);
                self.tree.folded.push_str(&lower(&plain(word)));
            }
        }
        let parent = self.open.last().map(|parent| *parent as u32);
        self.open.push(self.tree.nodes.len());
        self.tree.nodes.push(Node {
            row,
            parent,
            frame: frame.index,
            end: 0,
            text: start..start,
            folded: folded_start..folded_start,
        });
    }

    pub fn finish(mut self) -> Tree {
        self.close_down_to(0);
        self.tree
    }

    fn close_down_to(&mut self, depth: u32) {
        while let Some(node) = self
            .open
            .pop_if(|node| self.tree.nodes[*node].row.depth >= depth)
        {
            let end = self.tree.nodes.len() as u32;
            let text_end = self.tree.text.len() as u32;
            let folded_end = self.tree.folded.len() as u32;
            let node = &mut self.tree.nodes[node];
            node.end = end;
            node.text.end = text_end;
            node.folded.end = folded_end;
            if node.row.has(Flag::Block) {
                self.space();
            }
        }
    }

    fn space(&mut self) {
        for text in [&mut self.tree.text, &mut self.tree.folded] {
            if !text.ends_with(' ') {
                text.push(' ');
            }
        }
    }
}
