//! Text below WCAG AA, on a ground whose colour is certain.

use crew_evidence::Severity;

use super::{GroupBy, Hit, Rule, RuleInput};
use crate::scene::Scene;

pub const RULE: Rule = Rule {
    name: "low-contrast",
    severity: Severity::Note,
    find,
    likely_causes: &["color", "opacity", "background"],
};

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    scene
        .all()
        .filter(|node| scene.is_readable_text(*node))
        .filter_map(|text| check(scene, text))
        .collect()
}

fn check(scene: &Scene, text: usize) -> Option<Hit> {
    let style = scene.style(text);
    let place = scene.place(text);
    if place.is_disabled
        || style.is_outlined
        || !scene.node(text).words.contains(char::is_alphanumeric)
    {
        return None;
    }
    let background = scene.background_behind(text, scene.shapes(text).next()?)?;
    let colour = style.colour.over(background, place.opacity);
    let is_large =
        style.font.size >= 24.0 || (style.font.size >= 18.66 && style.font.weight >= 700.0);
    let contrast = colour.contrast(background);
    let wanted = if is_large { 3.0 } else { 4.5 };
    if contrast >= wanted || scene.is_covered(text, scene.reachable(text)) {
        return None;
    }
    let fault = format!(
        "is {colour} on {background}, {:.1} to 1, where {wanted} is the least",
        (contrast * 10.0).floor() / 10.0
    );
    Some(Hit {
        group_by: GroupBy::AnyElements(format!("{colour} {background}")),
        ..Hit::new(text, scene.reachable(text).grown(2.0), fault)
    })
}
