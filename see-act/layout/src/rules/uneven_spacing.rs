//! One gap in a run of like siblings that differs from the rest.

use crew_evidence::Severity;

use super::patterns::{is_prose, laid_out_children};
use super::{Hit, Rule, RuleInput};
use crate::geometry::{AXES, Axis, px};
use crate::scene::Scene;

pub const RULE: Rule = Rule {
    name: "uneven-spacing",
    severity: Severity::Note,
    find,
    likely_causes: &["margin", "top", "left", "transform", "translate"],
};

/// A greater difference parts two groups.
const DIFFERENCES: std::ops::RangeInclusive<f64> = 1.95..=48.0;
const SAME: f64 = 0.75;

fn find(input: &RuleInput) -> Vec<Hit> {
    let scene = input.scene;
    let mut hits = Vec::new();
    for parent in scene
        .all()
        .filter(|parent| scene.children(*parent).nth(3).is_some() && !is_prose(scene, *parent))
    {
        for run in laid_out_children(scene, parent)
            .chunk_by(|a, b| scene.are_alike(*a, *b))
            .filter(|run| run.len() >= 4)
        {
            if let Some(hit) = AXES.into_iter().find_map(|axis| check(scene, run, axis)) {
                hits.push(hit);
            }
        }
    }
    hits
}

fn check(scene: &Scene, run: &[usize], axis: Axis) -> Option<Hit> {
    let gap = |pair: &[usize]| scene.rect(pair[1]).span(axis).0 - scene.rect(pair[0]).span(axis).1;
    let is_in_line = |pair: &[usize]| {
        gap(pair) > -4.0
            && scene
                .rect(pair[0])
                .within(scene.rect(pair[1]))
                .length(axis.across())
                > 0.0
    };
    let mut gaps: Vec<f64> = run.windows(2).map(gap).collect();
    gaps.sort_by(f64::total_cmp);
    let usual = gaps[gaps.len() / 2];
    let odd: Vec<&[usize]> = run
        .windows(2)
        .filter(|pair| (gap(pair) - usual).abs() > SAME)
        .collect();
    let [pair] = odd[..] else { return None };
    let before = scene.rect(pair[0]);
    let after = scene.rect(pair[1]);
    let fault = format!(
        "has a gap of {} before it, where its siblings have {}",
        px(gap(pair)),
        px(usual)
    );
    let area = after.with_span(
        axis,
        (
            before.span(axis).1.min(after.span(axis).0),
            after.span(axis).1,
        ),
    );
    (DIFFERENCES.contains(&(gap(pair) - usual).abs()) && run.windows(2).all(is_in_line)).then(
        || Hit {
            guides: vec![(axis, before.span(axis).1 + usual)],
            ..Hit::new(pair[1], area, fault)
        },
    )
}
