//! `--baseline`: the changes between two scenes, less those that a page makes by itself.

mod change_groups;
mod differences;
mod messages;
mod pairing;

use std::collections::HashSet;
use std::sync::LazyLock;

use crew_evidence::{Change, ChangeKind};
use regex::Regex;

use self::change_groups::group_differences;
use self::differences::{Difference, PairedScenes};
use self::messages::describe_change;
pub use self::pairing::Pairing;
use crate::scene::{Flag, Scene};

/// `later` is `before` a moment on. Whatever differs between those two changes by itself.
pub fn changes(before: &Scene, after: &Scene, later: Option<&Scene>) -> Vec<Change> {
    let scenes = PairedScenes::new(before, after);
    let drift = later
        .map(|later| PairedScenes::new(before, later).differences())
        .unwrap_or_default();
    let self_changing: HashSet<usize> = drift
        .iter()
        .filter(|drifted| drifted.after.is_some())
        .filter_map(|drifted| drifted.before)
        .collect();
    let changes_by_itself = |difference: &Difference| {
        let is_animated = |scene: &Scene, node: usize| {
            scene
                .self_and_ancestors(node)
                .any(|outer| scene.node(outer).is(Flag::AnimatedForever))
        };
        let is_self_updating =
            |scene: &Scene, node: usize| scene.node(scene.element(node)).is(Flag::SelfUpdating);
        let pair = difference.before.zip(difference.after);
        pair.is_some_and(|(a, b)| {
            let is_a_clock = difference.kind == ChangeKind::Reworded
                && are_clock_readings((before, a), (after, b));
            let is_in_motion = (is_animated(before, a) && is_animated(after, b))
                || (is_self_updating(before, a) && is_self_updating(after, b))
                || self_changing.contains(&a);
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
                .all(|difference| changes_by_itself(difference))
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
