//! Groups the differences between two scenes into the changes that a person would name.

use std::collections::HashMap;

use crew_evidence::ChangeKind;

use super::differences::{Difference, PairedScenes, unscrolled_rect};
use crate::scene::Scene;

/// Differences that are reported as one change, and how far they pushed what follows.
pub struct ChangeGroup<'a> {
    pub differences: Vec<&'a Difference>,
    /// For a move, what is left once the push of an earlier change is taken off.
    pub by: [f64; 2],
    pub push: Option<[f64; 2]>,
}

/// What moved together is one group. What was only pushed aside joins the group that pushed it.
pub fn group_differences<'a>(
    scenes: &PairedScenes,
    differences: &'a [Difference],
) -> Vec<ChangeGroup<'a>> {
    let after = scenes.after;
    let mut groups = Vec::<ChangeGroup>::new();
    let mut places = HashMap::new();
    // The latest change that may have pushed something, and for each holder how far
    // its content has been pushed.
    let mut pusher = None::<(usize, &Difference)>;
    let mut pushed = HashMap::<Option<usize>, [f64; 2]>::new();
    for (nth, difference) in differences.iter().enumerate() {
        let mut by = difference.by;
        let node = difference.after.unwrap_or(0);
        let within = || {
            differences[nth + 1..].iter().take_while(|inner| {
                inner.position < after.place(node).end + usize::from(inner.after.is_none())
            })
        };
        if difference.kind == ChangeKind::Resized
            && within().any(|inner| inner.takes_room && inner.after != difference.after)
        {
            continue;
        }
        if difference.kind == ChangeKind::Moved {
            let holder = scenes.holder(node);
            let line = unscrolled_rect(after, node);
            let is_on_its_line = |other: &Difference| {
                other.takes_room
                    && other.after.is_some_and(|other| {
                        unscrolled_rect(after, other).within(line).height() > 0.0
                    })
            };
            let nearby = &differences[nth.saturating_sub(8)..differences.len().min(nth + 8)];
            let so_far = pushed.get(&holder).copied().unwrap_or_default();
            by = [0, 1].map(|axis| {
                let rest = by[axis] - so_far[axis];
                if rest.abs() >= 0.75 && by[axis] != 0.0 {
                    rest
                } else {
                    0.0
                }
            });
            if let Some((group, _)) = pusher.filter(|(_, cause)| is_pushed_by(scenes, cause, node))
            {
                pushed.insert(holder, [0.0, difference.by[1]]);
                if groups[group].push.is_none() && by != [0.0; 2] {
                    groups[group].push = Some(by);
                }
                continue;
            }
            if by == [0.0; 2] || (by[1] == 0.0 && nearby.iter().any(is_on_its_line)) {
                continue;
            }
        }
        let is_shared = matches!(
            difference.kind,
            ChangeKind::Moved | ChangeKind::Resized | ChangeKind::Restyled
        );
        let key = (
            difference.kind,
            difference.what.as_str(),
            by.map(|by| (by * 2.0).round() as i64),
            if is_shared { 0 } else { nth },
        );
        let group = *places.entry(key).or_insert_with(|| {
            groups.push(ChangeGroup {
                differences: Vec::new(),
                by,
                push: None,
            });
            groups.len() - 1
        });
        groups[group].differences.push(difference);
        if difference.takes_room {
            pusher = Some((group, difference));
        }
    }
    groups
}

/// Whether a node is the next thing after a change in one of the boxes around it, or is a
/// like sibling that made way.
fn is_pushed_by(scenes: &PairedScenes, cause: &Difference, node: usize) -> bool {
    let after = scenes.after;
    let (end, anchor) = match cause.after {
        Some(own) => (after.place(own).end, after.node(own).parent),
        None => (
            cause.position,
            cause.before.and_then(|gone| {
                scenes
                    .before
                    .self_and_ancestors(gone)
                    .find_map(|outer| scenes.pairing.after_of[outer])
            }),
        ),
    };
    let holder = scenes.holder(node);
    let is_beside = |other: usize| {
        scenes.drawn_twin(other).is_some()
            && scenes.holder(other) == holder
            && !shares_a_row(after, cause, other)
    };
    let is_next = || node >= end && !(end..node).any(is_beside);
    let is_around = holder
        .is_none_or(|holder| anchor.is_some_and(|anchor| after.subtree(holder).contains(&anchor)));
    let is_in_the_same_list = || {
        let tag = cause
            .after
            .map(|own| after.node(own))
            .or(cause.before.map(|gone| scenes.before.node(gone)))
            .map(|surveyed| (&surveyed.tag, surveyed.first_class()));
        let is_listed = matches!(cause.kind, ChangeKind::Added | ChangeKind::Removed)
            && anchor.is_some_and(|list| after.style(list).is_flex_or_grid);
        is_listed
            && after.self_and_ancestors(node).any(|item| {
                after.node(item).parent == anchor
                    && tag == Some((&after.node(item).tag, after.node(item).first_class()))
            })
    };
    is_around && (is_next() || is_in_the_same_list())
}

/// What stands beside a change is not in the way of its pushing what is below.
fn shares_a_row(after: &Scene, cause: &Difference, other: usize) -> bool {
    cause
        .after
        .is_some_and(|own| after.rect(other).top < after.rect(own).bottom)
}
