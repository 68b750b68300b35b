//! Common structures of a page, which more than one rule looks for.

use crate::scene::{Flag, Flow, Scene};

/// The children of an element that stand side by side or one under another, and in
/// which something is drawn.
pub fn laid_out_children(scene: &Scene, parent: usize) -> Vec<usize> {
    let is_item = |child: &usize| {
        let style = scene.style(*child);
        let is_in_line = style.flow == Flow::Inline && !scene.node(*child).is(Flag::Control);
        !scene.node(*child).is_text()
            && !is_in_line
            && !style.is_out_of_flow()
            && scene.is_measurable(*child)
            && scene.subtree(*child).any(|inner| scene.draws(inner))
    };
    scene.children(parent).filter(is_item).collect()
}

/// Whether there are words directly in an element, so that its children are part of a sentence.
pub fn is_prose(scene: &Scene, parent: usize) -> bool {
    scene
        .children(parent)
        .any(|child| scene.node(child).words.contains(char::is_alphanumeric))
}

/// A panel that is placed mostly out of sight, to slide in later.
pub fn is_a_closed_drawer(scene: &Scene, node: usize) -> bool {
    let style = scene.style(node);
    let rect = scene.rect(node);
    let is_panel = scene
        .children(node)
        .any(|child| !scene.node(child).is_text())
        && !scene.node(node).is(Flag::Control);
    is_panel
        && (style.is_out_of_flow() || style.contains_fixed)
        && scene.reachable(node).area() < rect.area() / 2.0
}
