//! What a caller needs to choose its next step:
//! the controls on offer, and a fingerprint of the state.

use std::hash::{DefaultHasher, Hash, Hasher};

use tracing::debug_span;
use url::Url;

use crate::act::{PageSnapshot, StepContext, locate};
use crate::page_tree::{Flag, Tree};
use crate::step_result::{Control, Fingerprint};

/// A control whose document is gone by now is left out.
pub fn list(step: &StepContext, tree: &Tree) -> Vec<Control> {
    let _span = debug_span!("controls").entered();
    let page = step.page();
    let has_secret = |text: &str| !step.secrets.find(text).is_empty();
    let control = |node: usize| {
        let mut found = locate::identify(&page, tree, node, step.secrets).ok()?;
        // Masked words would match nothing.
        if has_secret(&found.element.target) || found.near.as_deref().is_some_and(has_secret) {
            found.lasting = locate::selector(&page, tree, node).ok()?;
            found.near = None;
        }
        if has_secret(&found.lasting.to_string()) {
            return None;
        }
        Some(Control {
            role: found.element.role,
            name: found.element.name,
            target: found.lasting,
            near: found.near,
            is_field: tree.row(node).has(Flag::Field),
        })
    };
    tree.all()
        .filter(|node| is_on_offer(tree, *node))
        .filter_map(control)
        .collect()
}

fn is_on_offer(tree: &Tree, node: usize) -> bool {
    let row = tree.row(node);
    // On a huge page the outline covers only the window, and so does this.
    let is_left_out = tree.is_huge && row.has(Flag::OutsideWindow);
    (row.has(Flag::Control) || row.has(Flag::Clickable))
        && !row.has(Flag::Disabled)
        && !is_left_out
        && tree.is_in_sight(node)
}

pub fn fingerprint(snapshot: &PageSnapshot) -> Fingerprint {
    let mut hasher = DefaultHasher::new();
    without_port(&crate::page_of(&snapshot.url)).hash(&mut hasher);
    snapshot.outline.hash_content(&mut hasher);
    Fingerprint(hasher.finish())
}

/// A served folder gets another port in each run.
fn without_port(address: &str) -> String {
    let Ok(mut url) = Url::parse(address) else {
        return address.to_owned();
    };
    // It refuses only a URL that has no port to lose.
    let _ = url.set_port(None);
    url.into()
}
