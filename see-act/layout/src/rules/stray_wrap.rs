//! One item of a row that has dropped alone to the next line.
//! A sweep keeps it only if a wider window has it in the row.

use crew_evidence::Severity;

use super::patterns::{is_prose, laid_out_children};
use super::{Hit, Rule, RuleInput};
use crate::scene::Scene;

pub const RULE: Rule = Rule {
    name: "stray-wrap",
    severity: Severity::Note,
    find,
    likely_causes: &["flex", "width", "gap", "margin", "padding"],
};

fn find(input: &RuleInput) -> Vec<Hit> {
    if !input.is_swept {
        return Vec::new();
    }
    let scene = input.scene;
    let stray = |(items, in_the_first_line): (Vec<usize>, usize)| {
        let last = *items.last()?;
        let first = scene.rect(items[0]);
        let rect = scene.rect(last);
        // An item that takes the whole of the next line was meant to.
        let is_stretched =
            rect.width() > 0.9 * first.with(scene.rect(items[in_the_first_line - 1])).width();
        let fault = format!("drops alone to a second line, under the other {in_the_first_line}");
        (in_the_first_line == items.len() - 1 && rect.top >= first.bottom - 1.0 && !is_stretched)
            .then(|| Hit::new(last, rect, fault))
    };
    rows(scene).filter_map(stray).collect()
}

/// Each family of three or more that begins with a row, and how many of them are in its first line.
pub fn rows(scene: &Scene) -> impl Iterator<Item = (Vec<usize>, usize)> {
    let families = scene
        .all()
        .filter(|parent| scene.children(*parent).nth(2).is_some() && !is_prose(scene, *parent));
    families
        .map(|parent| laid_out_children(scene, parent))
        .filter(|items| items.len() >= 3)
        .filter_map(|items| {
            let is_beside = |pair: &&[usize]| {
                let a = scene.rect(pair[0]);
                let b = scene.rect(pair[1]);
                a.within(b).height() > 0.0 && a.within(b).width() < a.width().min(b.width()) / 2.0
            };
            let in_the_first_line = 1 + items.windows(2).take_while(is_beside).count();
            (in_the_first_line >= 2).then_some((items, in_the_first_line))
        })
}
