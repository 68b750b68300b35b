//! An image that failed to load or decode.

use crew_evidence::Severity;

use super::{Hit, Rule, RuleInput};
use crate::scene::Flag;

pub const RULE: Rule = Rule {
    name: "broken-image",
    severity: Severity::Defect,
    find,
    likely_causes: &["background"],
};

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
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
        .filter(|node| scene.node(*node).is(Flag::Broken) && scene.is_seen(*node))
        .map(hit)
        .collect()
}
