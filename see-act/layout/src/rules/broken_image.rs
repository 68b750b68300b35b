//! An image that failed to load or decode.

use crew_evidence::Severity;

use super::{Hit, Rule, Snapshot};
use crate::scene::Trait;

pub const RULE: Rule = Rule {
    name: "broken-image",
    severity: Severity::Defect,
    find,
    suspects: &["background"],
};

fn find(Snapshot { scene, .. }: &Snapshot) -> Vec<Hit> {
    let hit = |node: usize| {
        let fault = match &scene.node(node).picture {
            Some(picture) => format!("failed to load from {}", picture.source),
            None => format!(
                "has an image that failed to load: {}",
                scene
                    .style(node)
                    .image
                    .as_deref()
                    .and_then(|image| image.split('"').nth(1))
                    .unwrap_or("its src")
            ),
        };
        Hit::new(node, scene.reachable(node), fault)
    };
    scene
        .all()
        .filter(|node| scene.node(*node).is(Trait::Broken) && scene.is_seen(*node))
        .map(hit)
        .collect()
}
