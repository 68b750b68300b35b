//! Puts a group of differences into words.

use crew_evidence::{Change, ChangeKind};

use super::change_groups::ChangeGroup;
use super::differences::PairedScenes;
use crate::geometry::{describe_offset, displacement};
use crate::scene::{Scene, quoted};

/// In characters.
const LONGEST_QUOTE: usize = 160;

pub fn describe_change(scenes: &PairedScenes, group: &ChangeGroup) -> Change {
    let PairedScenes { before, after, .. } = *scenes;
    let first = group.differences[0];
    let (scene, node) = match first.after {
        Some(node) => (after, node),
        None => (before, first.before.unwrap_or(0)),
    };
    let mut element = scene.describe(node);
    let what = match (first.kind, first.before) {
        (ChangeKind::Added | ChangeKind::Removed, _) => {
            let verb = if first.after.is_some() {
                "added"
            } else {
                "removed"
            };
            let mut what = format!("was {verb} ({})", size_of(scene, node));
            let words = text_or_name(scene, node);
            if !element.contains(&words) {
                what += &format!(": {}", quoted(&words, LONGEST_QUOTE));
            }
            what
        }
        (ChangeKind::Reworded, Some(was)) => {
            let [old, new] =
                from_first_difference(&text_or_name(before, was), &text_or_name(after, node));
            element = format!("text in {}", scene.short_selector(node));
            format!(
                "changed from {} to {}",
                quoted(&old, LONGEST_QUOTE),
                quoted(&new, LONGEST_QUOTE)
            )
        }
        (ChangeKind::Moved, _) => format!("moved {}", displacement(group.by[0], group.by[1])),
        (ChangeKind::Resized, Some(was)) => format!(
            "became {}, from {} to {}",
            describe_offset(group.by, [["narrower", "wider"], ["shorter", "taller"]]),
            size_of(before, was),
            size_of(after, node)
        ),
        _ => first.what.clone(),
    };
    let mut message = element.clone();
    if group.differences.len() > 1 {
        message += &format!(" and {} more", group.differences.len() - 1);
    }
    message += &format!(" {what}");
    if let Some([x, y]) = group.push {
        message += &format!(", and what follows moved {}", displacement(x, y));
    }
    Change::new(first.kind, element, message)
}

fn text_or_name(scene: &Scene, node: usize) -> String {
    let text = scene.text_in(node, LONGEST_QUOTE);
    if text.is_empty() {
        scene.node(node).name.clone()
    } else {
        text
    }
}

fn size_of(scene: &Scene, node: usize) -> String {
    let rect = scene.rect(node);
    format!("{}x{} px", rect.width().round(), rect.height().round())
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
