//! One snapshot of a whole page, through frames and shadow roots, in the page's own pixels.

mod naming;
mod paint;
mod paint_order;
mod placement;
mod survey;

use std::ops::Range;

pub use self::naming::quoted;
pub use self::placement::Placement;
pub use self::survey::{Flag, Flow, Node, Picture, Position, Style, Survey};
use crate::geometry::Rect;

/// Below this opacity, nothing can be made out.
pub const FAINTEST: f64 = 0.05;
/// The height of the strips that nodes are filed in, so that finding a node's neighbours
/// does not grow with the page.
const STRIP: f64 = 64.0;
const MOST_STRIPS: f64 = 32_768.0;

/// The document of one frame. The caller numbers them, and gives one the same id in each survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DocumentId(pub usize);

/// Means one element in every survey of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementId {
    pub document: DocumentId,
    pub number: u32,
}

/// A node is named by its index. Its descendants follow it, and the root is 0.
#[derive(Default)]
pub struct Scene {
    nodes: Vec<Node>,
    styles: Vec<Style>,
    places: Vec<Placement>,
    /// The document of each node.
    documents: Vec<DocumentId>,
    strips: Vec<Vec<usize>>,
    bars: Vec<usize>,
    /// What fixed elements are laid out in, where the page is scrolled to.
    pub window: Rect,
    /// The minute of the day, on the page's clock and in UTC.
    pub minutes: [u32; 2],
    /// Elements that there was no room for, and frames that did not answer.
    pub left_out: usize,
    pub silent_frames: usize,
}

impl Scene {
    /// Adds a frame's nodes under its `iframe`, or as the root.
    /// `inner` surveys the document of an `iframe` in it.
    pub fn add<E>(
        &mut self,
        document: DocumentId,
        survey: Survey,
        inner: &mut impl FnMut(&ElementId, usize) -> Result<Option<(DocumentId, Survey)>, E>,
    ) -> Result<(), E> {
        let owner = self.nodes.len().checked_sub(1);
        let [x, y] = match owner.and_then(|owner| self.nodes[owner].inner.as_deref()) {
            Some(frame) => [frame.left, frame.top],
            None => survey
                .nodes
                .first()
                .and_then(|root| root.clip.as_ref())
                .map_or([0.0; 2], |clip| clip.scrolled),
        };
        if owner.is_none() {
            self.window = [x, y, x + survey.window[0], y + survey.window[1]].into();
            self.minutes = survey.minutes;
        }
        let first_style = self.styles.len();
        let size = survey.nodes.len();
        self.styles.extend(survey.styles);
        self.left_out += survey.left_out;
        let mut indices: Vec<usize> = Vec::with_capacity(size);
        for mut node in survey.nodes {
            node.move_by(x, y);
            node.parent = node
                .parent
                .and_then(|parent| indices.get(parent).copied())
                .or(owner);
            node.style += first_style;
            if let Some(parent) = node.parent.filter(|_| node.is_text()) {
                node.style = self.nodes[parent].style;
                node.r#box = node
                    .lines
                    .iter()
                    .copied()
                    .reduce(Rect::with)
                    .unwrap_or_default();
            }
            let index = self.nodes.len();
            let shows_a_document = node.inner.as_ref().is_some_and(|inner| inner.is_seen());
            indices.push(index);
            self.nodes.push(node);
            self.documents.push(document);
            if shows_a_document {
                match inner(
                    &self.element_id(index),
                    self.nodes.len() + size - indices.len(),
                )? {
                    Some((document, survey)) => self.add(document, survey, inner)?,
                    None => self.silent_frames += 1,
                }
            }
        }
        Ok(())
    }

    /// Works out all that follows from the facts. `mask` hides secrets in their words.
    pub fn finish(mut self, mask: impl Fn(&mut String)) -> Self {
        for node in &mut self.nodes {
            for text in [&mut node.words, &mut node.name] {
                if !text.is_empty() {
                    mask(text);
                }
            }
        }
        self.places = placement::place(&self.nodes, &self.styles, self.window);
        for node in self.all() {
            if !self.is_laid_out(node) {
                continue;
            }
            let strips = strips_of(self.reachable(node));
            self.strips
                .resize_with(self.strips.len().max(strips.end), Vec::new);
            for strip in &mut self.strips[strips] {
                strip.push(node);
            }
        }
        let is_a_bar = |node: &usize| {
            (self.places[*node].bounds.fixed.is_some() || self.places[*node].is_sticky)
                && self.is_seen(*node)
        };
        self.bars = self.all().filter(is_a_bar).collect();
        self
    }

    /// All that is seen and is fixed or sticky, or in something that is.
    pub fn bars(&self) -> &[usize] {
        &self.bars
    }

    pub fn all(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    pub fn node(&self, node: usize) -> &Node {
        &self.nodes[node]
    }

    /// A text has its element's.
    pub fn style(&self, node: usize) -> &Style {
        &self.styles[self.nodes[node].style]
    }

    pub fn place(&self, node: usize) -> &Placement {
        &self.places[node]
    }

    pub fn rect(&self, node: usize) -> Rect {
        self.nodes[node].r#box
    }

    /// The node itself, or the element of a text.
    pub fn element(&self, node: usize) -> usize {
        self.nodes[node]
            .parent
            .filter(|_| self.nodes[node].is_text())
            .unwrap_or(node)
    }

    pub fn element_id(&self, node: usize) -> ElementId {
        ElementId {
            document: self.documents[node],
            number: self.nodes[self.element(node)].number,
        }
    }

    pub fn find(&self, element_id: &ElementId) -> Option<usize> {
        self.all().find(|node| {
            self.nodes[*node].number == element_id.number
                && self.documents[*node] == element_id.document
        })
    }

    /// A node and its descendants.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        node..self.places[node].end
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| self.subtree(node).contains(&child).then_some(child);
        std::iter::successors(inside(node + 1), move |child| {
            inside(self.places[*child].end)
        })
    }

    pub fn previous_sibling(&self, node: usize) -> Option<usize> {
        self.children(self.nodes[node].parent?)
            .take_while(|sibling| *sibling != node)
            .last()
    }

    /// A node and its ancestors, innermost first.
    pub fn self_and_ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The elements around a node, itself included, that do not also hold `other`.
    pub fn apart_from(&self, node: usize, other: usize) -> impl Iterator<Item = usize> {
        self.self_and_ancestors(self.element(node))
            .take_while(move |around| !self.subtree(*around).contains(&other))
    }

    pub fn are_related(&self, a: usize, b: usize) -> bool {
        self.subtree(a).contains(&b) || self.subtree(b).contains(&a)
    }

    /// Siblings that are made the same way, as the rows of a list are.
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        let a = self.node(a);
        let b = self.node(b);
        a.tag == b.tag && a.first_class() == b.first_class()
    }

    /// The panes that scroll a node, innermost first.
    pub fn panes(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.places[node].bounds.pane, |pane| {
            self.places[*pane].bounds.pane
        })
    }

    /// The part of its box that a person can bring into view.
    pub fn reachable(&self, node: usize) -> Rect {
        let bounds = &self.places[node].bounds;
        self.rect(node).within(bounds.reach).within(bounds.trim)
    }

    /// It takes up room where a person can look, though it may be transparent.
    pub fn is_laid_out(&self, node: usize) -> bool {
        !self.style(node).is_hidden
            && !self.places[node].is_clipped_away
            && self.reachable(node).is_seen()
    }

    pub fn is_seen(&self, node: usize) -> bool {
        let is_transparent_text = self.nodes[node].is_text()
            && self.style(node).colour.alpha() < FAINTEST
            && !self.style(node).is_outlined;
        self.is_laid_out(node) && self.places[node].opacity >= FAINTEST && !is_transparent_text
    }

    /// It is seen, and its box says where.
    pub fn is_measurable(&self, node: usize) -> bool {
        self.is_seen(node) && !self.places[node].has_unreliable_box
    }

    /// Text that a person would read, as against an icon.
    pub fn is_readable_text(&self, node: usize) -> bool {
        self.nodes[node].is_text() && !self.nodes[node].is(Flag::Icon) && self.is_measurable(node)
    }

    /// The lines of a text as far as any ellipsis, or else the node's box.
    pub fn shapes(&self, node: usize) -> impl Iterator<Item = Rect> {
        let trim = self.places[node].bounds.trim;
        let node = &self.nodes[node];
        let shapes = if node.is_text() {
            &node.lines[..]
        } else {
            std::slice::from_ref(&node.r#box)
        };
        shapes
            .iter()
            .map(move |shape| shape.within(trim))
            .filter(|shape| shape.area() > 0.0)
    }

    /// The nodes that are laid out over any part of a box.
    pub fn around(&self, rect: Rect) -> impl Iterator<Item = usize> {
        let Range { start, end } = strips_of(rect);
        let in_strip = move |strip: usize| {
            self.strips[strip].iter().copied().filter(move |node| {
                let reachable = self.reachable(*node);
                reachable.within(rect).area() > 0.0
                    && strip == start.max(strips_of(reachable).start)
            })
        };
        (start..end.min(self.strips.len())).flat_map(in_strip)
    }

    /// Whether `data-qa-ignore` on it or around it names this rule, or none.
    pub fn ignores(&self, node: usize, rule: &str) -> bool {
        let names_it = |named: &str| {
            named.trim().is_empty()
                || named
                    .split([' ', ','])
                    .any(|name| name.eq_ignore_ascii_case(rule))
        };
        self.self_and_ancestors(node)
            .filter_map(|around| self.nodes[around].ignores.as_deref())
            .any(names_it)
    }
}

fn strips_of(rect: Rect) -> Range<usize> {
    let strip = |y: f64| (y / STRIP).clamp(0.0, MOST_STRIPS) as usize;
    strip(rect.top)..strip(rect.bottom.max(rect.top)) + 1
}
