//! `--baseline`: the differences between two scenes, told as a person would tell them. Pure.

mod differences;
mod pairing;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crew_evidence::{Change, ChangeKind};
use regex::Regex;

use self::differences::{Difference, PairedScenes, unscrolled_rect};
pub use self::pairing::Pairing;
use crate::geometry::{displacement, px};
use crate::scene::{Flag, Scene, quoted};

/// In characters.
const LONGEST_QUOTE: usize = 160;

/// Differences that are told as one, and how far they pushed what follows.
struct ChangeGroup<'a> {
    differences: Vec<&'a Difference>,
    /// For a move, what is left once the push of an earlier change is taken off.
    by: [f64; 2],
    push: Option<[f64; 2]>,
}

pub fn changes(before: &Scene, after: &Scene, later: Option<&Scene>) -> Vec<Change> {
    let scenes = PairedScenes::new(before, after);
    let drift = later
        .map(|later| PairedScenes::new(before, later).differences())
        .unwrap_or_default();
    let restless: HashSet<usize> = drift
        .iter()
        .filter(|drifted| drifted.after.is_some())
        .filter_map(|drifted| drifted.before)
        .collect();
    let is_passing = |difference: &Difference| {
        let spins = |scene: &Scene, node: usize| {
            scene
                .self_and_ancestors(node)
                .any(|outer| scene.node(outer).is(Flag::AnimatedForever))
        };
        let ticks =
            |scene: &Scene, node: usize| scene.node(scene.element(node)).is(Flag::SelfUpdating);
        let pair = difference.before.zip(difference.after);
        pair.is_some_and(|(a, b)| {
            let is_a_clock = difference.kind == ChangeKind::Reworded
                && are_clock_readings((before, a), (after, b));
            let is_in_motion = (spins(before, a) && spins(after, b))
                || (ticks(before, a) && ticks(after, b))
                || restless.contains(&a);
            is_a_clock || is_in_motion
        })
    };
    let differences = scenes.differences();
    let groups = group_differences(&scenes, &differences);
    groups
        .iter()
        .filter(|group| {
            !group
                .differences
                .iter()
                .all(|difference| is_passing(difference))
        })
        .map(|group| describe_change(&scenes, group))
        .collect()
}

/// Whether two texts differ only in their digits, and each holds the time at which it was seen.
fn are_clock_readings(before: (&Scene, usize), after: (&Scene, usize)) -> bool {
    static TIME: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new(r"(\d\d?)[:.](\d\d)"));
    let is_now = |(scene, text): (&Scene, usize)| {
        let readings = TIME
            .iter()
            .flat_map(|time| time.captures_iter(&scene.node(text).words));
        let mut minutes = readings.filter_map(|reading| {
            Some(reading[1].parse::<u32>().ok()? * 60 + reading[2].parse::<u32>().ok()?)
        });
        minutes.any(|shown| {
            scene
                .minutes
                .iter()
                .any(|now| (now + 2880 * 3 - shown) % 720 <= 1)
        })
    };
    let letters =
        |(scene, text): (&Scene, usize)| scene.node(text).words.replace(char::is_numeric, "");
    letters(before) == letters(after) && is_now(before) && is_now(after)
}

/// What moved together is one tale, and what was only pushed aside is part of the tale of what pushed it.
fn group_differences<'a>(
    scenes: &PairedScenes,
    differences: &'a [Difference],
) -> Vec<ChangeGroup<'a>> {
    let after = scenes.after;
    let takes_room = |difference: &Difference| {
        difference.kind != ChangeKind::Moved
            && (difference.kind != ChangeKind::Restyled || difference.what.contains("font"))
    };
    let (mut groups, mut places) = (Vec::<ChangeGroup>::new(), HashMap::new());
    // The latest change that may have pushed something, and for each holder how far its content has been pushed.
    let (mut pusher, mut pushed) = (
        None::<(usize, &Difference)>,
        HashMap::<Option<usize>, [f64; 2]>::new(),
    );
    for (nth, difference) in differences.iter().enumerate() {
        let (mut by, node) = (difference.by, difference.after.unwrap_or(0));
        let within = || {
            differences[nth + 1..].iter().take_while(|inner| {
                inner.position < after.place(node).end + usize::from(inner.after.is_none())
            })
        };
        if difference.kind == ChangeKind::Resized
            && within().any(|inner| takes_room(inner) && inner.after != difference.after)
        {
            continue;
        }
        if difference.kind == ChangeKind::Moved {
            let holder = scenes.holder(node);
            let line = unscrolled_rect(after, node);
            let is_on_its_line = |other: &Difference| {
                takes_room(other)
                    && other.after.is_some_and(|other| {
                        unscrolled_rect(after, other).within(line).height() > 0.0
                    })
            };
            let nearby = &differences[nth.saturating_sub(8)..differences.len().min(nth + 8)];
            let so_far = pushed.get(&holder).copied().unwrap_or_default();
            by = [0, 1].map(|axis| {
                Some(by[axis] - so_far[axis])
                    .filter(|rest| rest.abs() >= 0.75 && by[axis] != 0.0)
                    .unwrap_or(0.0)
            });
            if let Some((group, _)) = pusher.filter(|(_, cause)| is_pushed_by(scenes, cause, node))
            {
                pushed.insert(holder, [0.0, difference.by[1]]);
                groups[group].push = groups[group].push.or(Some(by).filter(|by| *by != [0.0; 2]));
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
        if takes_room(difference) {
            pusher = Some((group, difference));
        }
    }
    groups
}

/// Whether a node is the next thing after a change in one of the boxes around it, or is a like sibling that made way.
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
            .map(|facts| (&facts.tag, facts.first_class()));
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

fn describe_change(
    PairedScenes { before, after, .. }: &PairedScenes,
    group: &ChangeGroup,
) -> Change {
    let first = group.differences[0];
    let (scene, node) = first
        .after
        .map_or((*before, first.before.unwrap_or(0)), |node| (*after, node));
    let said = |scene: &Scene, node: usize| {
        Some(scene.text_in(node, LONGEST_QUOTE))
            .filter(|words| !words.is_empty())
            .unwrap_or(scene.node(node).name.clone())
    };
    let mut element = scene.describe(node);
    let size = |scene: &Scene, node: usize| {
        format!(
            "{}x{} px",
            scene.rect(node).width().round(),
            scene.rect(node).height().round()
        )
    };
    let what = match (first.kind, first.before) {
        (ChangeKind::Added | ChangeKind::Removed, _) => {
            let words = said(scene, node);
            let quote = if element.contains(&words) {
                String::new()
            } else {
                format!(": {}", quoted(&words, LONGEST_QUOTE))
            };
            format!(
                "was {} ({}){quote}",
                if first.after.is_some() {
                    "added"
                } else {
                    "removed"
                },
                size(scene, node)
            )
        }
        (ChangeKind::Reworded, Some(was)) => {
            let (old, new) = (said(before, was), said(after, node));
            let [old, new] = from_first_difference(&old, &new);
            element = format!("text in {}", scene.short_selector(node));
            format!(
                "changed from {} to {}",
                quoted(&old, LONGEST_QUOTE),
                quoted(&new, LONGEST_QUOTE)
            )
        }
        (ChangeKind::Moved, _) => format!("moved {}", displacement(group.by[0], group.by[1])),
        (ChangeKind::Resized, Some(was)) => {
            let leg = |by: f64, less, more| {
                (by != 0.0).then(|| format!("{} {}", px(by), if by < 0.0 { less } else { more }))
            };
            let legs: Vec<String> = [
                leg(group.by[0], "narrower", "wider"),
                leg(group.by[1], "shorter", "taller"),
            ]
            .into_iter()
            .flatten()
            .collect();
            format!(
                "became {}, from {} to {}",
                legs.join(" and "),
                size(before, was),
                size(after, node)
            )
        }
        _ => first.what.clone(),
    };
    let others = if group.differences.len() > 1 {
        format!(" and {} more", group.differences.len() - 1)
    } else {
        String::new()
    };
    let push = group.push.map_or(String::new(), |[x, y]| {
        format!(", and what follows moved {}", displacement(x, y))
    });
    Change::new(
        first.kind,
        element.clone(),
        format!("{element}{others} {what}{push}"),
    )
}

/// Two long texts, each from a few words before the first that differs.
fn from_first_difference(old: &str, new: &str) -> [String; 2] {
    let alike = old
        .split(' ')
        .zip(new.split(' '))
        .take_while(|(a, b)| a == b)
        .count();
    let skipped = if old.len().max(new.len()) > LONGEST_QUOTE {
        alike.saturating_sub(4)
    } else {
        0
    };
    [old, new].map(|text| {
        format!(
            "{}{}",
            if skipped > 0 { "…" } else { "" },
            text.splitn(skipped + 1, ' ').last().unwrap_or_default()
        )
    })
}
