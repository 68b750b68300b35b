//! The declarations that could be to blame for a page's defects, the likeliest first.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crew_evidence::Cause;
use regex::Regex;
use see_act_layout::grouping::Group;
use see_act_layout::rules::Hit;
use see_act_layout::scene::Scene;

use super::Inspector;
use super::declarations::{Declaration, in_force};
use crate::cdp::commands::GetMatchedStyles;
use crate::page::PageResult;

const ANCESTORS: usize = 8;
const DESCENDANTS: usize = 4;
/// Each costs a call to the browser, and the defects of one cause share their ancestors.
const MOST_GROUPS_ASKED: usize = 6;
/// With this many defects under it, a large offset is the first thing to try.
const MANY_DEFECTS: usize = 3;
const LARGE_OFFSET: f64 = 100.0;

pub struct Suspect {
    pub declaration: Declaration,
    /// The indexes of the groups that it could be to blame for.
    pub groups: Vec<usize>,
    /// The lower, the likelier.
    rank: usize,
}

/// An element whose styles could cause a hit.
struct NearbyElement {
    node: usize,
    /// 0 for the node itself, or from 1 for one of its descendants.
    descendant: usize,
    distance: usize,
}

impl Inspector<'_> {
    pub(super) fn suspects(
        &mut self,
        scene: &Scene,
        groups: &[&Group],
    ) -> PageResult<Vec<Suspect>> {
        let mut styles: HashMap<(usize, usize), Vec<Declaration>> = HashMap::new();
        let mut suspects: Vec<Suspect> = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            for nearby in elements_near(scene, group.lead(), groups.len() >= MANY_DEFECTS) {
                let key = (nearby.node, nearby.descendant);
                let may_ask = index < MOST_GROUPS_ASKED || self.options.is_thorough;
                if may_ask && !styles.contains_key(&key) {
                    styles.insert(key, self.declarations_on(scene, &nearby)?);
                }
                for declaration in styles.get(&key).into_iter().flatten() {
                    let mut likely = group.rule.likely_causes.iter();
                    if let Some(place) =
                        likely.position(|name| declaration.property.name.starts_with(name))
                    {
                        add(
                            &mut suspects,
                            declaration,
                            index,
                            place + 3 * nearby.distance,
                        );
                    }
                }
            }
        }
        let known: Vec<&Cause> = self.cache.causes.values().flatten().collect();
        suspects.sort_by_cached_key(|suspect| {
            let declaration = &suspect.declaration;
            let is_known = known.iter().any(|cause| declaration.is(cause));
            let moves_many = suspect.groups.len() >= MANY_DEFECTS && is_a_large_offset(declaration);
            (
                !is_known,
                !moves_many,
                is_neutral(declaration),
                suspect.rank,
            )
        });
        Ok(suspects)
    }

    fn declarations_on(
        &mut self,
        scene: &Scene,
        nearby: &NearbyElement,
    ) -> PageResult<Vec<Declaration>> {
        let element = scene.element_id(nearby.node);
        let Some(node_id) = self.node_id(&element, nearby.descendant)? else {
            return Ok(Vec::new());
        };
        let session = &self.documents.context_of(&element).session;
        let matched = self.page.call_in(session, &GetMatchedStyles { node_id })?;
        let mut declarations = in_force(matched.inline_style, matched.matched_rules, element);
        for pseudo in matched.pseudo_elements {
            declarations.extend(in_force(None, pseudo.matches, element));
        }
        Ok(declarations)
    }
}

fn add(suspects: &mut Vec<Suspect>, declaration: &Declaration, group: usize, rank: usize) {
    match suspects
        .iter_mut()
        .find(|known| known.declaration.has_the_place_of(declaration))
    {
        Some(known) => {
            known.rank = known.rank.min(rank);
            if !known.groups.contains(&group) {
                known.groups.push(group);
            }
        }
        None => suspects.push(Suspect {
            declaration: declaration.clone(),
            groups: vec![group],
            rank,
        }),
    }
}

/// A value that asks for nothing out of the ordinary.
fn is_neutral(declaration: &Declaration) -> bool {
    let value = declaration
        .property
        .value
        .trim_end_matches("!important")
        .trim();
    let is_opacity = declaration.property.name == "opacity";
    !is_opacity
        && matches!(
            value,
            "0" | "0px" | "auto" | "100%" | "relative" | "border-box" | "wrap" | "inherit"
        )
}

fn is_a_large_offset(declaration: &Declaration) -> bool {
    static LENGTH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"([\d.]+)(px|r?em|vw|%)").expect("the pattern is valid"));
    let offsets = [
        "margin",
        "padding",
        "left",
        "right",
        "top",
        "inset",
        "trans",
        "min-width",
    ];
    let is_large = |length: regex::Captures| {
        let scale = match &length[2] {
            "px" => 1.0,
            "vw" | "%" => 4.0,
            _ => 16.0,
        };
        length[1]
            .parse()
            .is_ok_and(|number: f64| number * scale >= LARGE_OFFSET)
    };
    offsets
        .iter()
        .any(|name| declaration.property.name.starts_with(name))
        && LENGTH
            .captures_iter(&declaration.property.value)
            .any(is_large)
}

/// A cause of many defects may lie on any ancestor.
fn elements_near(scene: &Scene, hit: &Hit, is_one_of_many: bool) -> Vec<NearbyElement> {
    let mut nearby = Vec::new();
    let mut seen = HashSet::new();
    let mut add = |node: usize, descendant: usize, distance: usize| {
        if seen.insert((node, descendant)) {
            nearby.push(NearbyElement {
                node,
                descendant,
                distance,
            });
        }
    };
    let most_ancestors = if is_one_of_many {
        usize::MAX
    } else {
        ANCESTORS
    };
    for involved in [Some(hit.node), hit.other].into_iter().flatten() {
        let ancestors = scene.self_and_ancestors(scene.element(involved));
        for (height, ancestor) in ancestors.take(most_ancestors).enumerate() {
            add(ancestor, 0, height);
        }
    }
    let element = scene.element(hit.node);
    for descendant in 1..=DESCENDANTS {
        add(element, descendant, 1);
    }
    for node in scene.self_and_ancestors(element).take(2) {
        if let Some(sibling) = scene.previous_sibling(node) {
            add(sibling, 0, 3);
        }
    }
    nearby
}
