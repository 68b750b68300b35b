//! The screens that an exploration reached, as a tree: each lies under the one that first led to it.

use crew_evidence::record::{AttemptRecord, ExploredScreen};

use super::room::Anchors;
use super::step_view::frame_at;
use crate::image_store::{ImageOrError, ImageStore, Need};

/// Deeper screens are not indented further.
const DEEPEST: usize = 6;

pub struct ScreenView<'a> {
    pub screen: &'a ExploredScreen,
    pub depth: usize,
    pub frame: Option<ImageOrError>,
    /// Unless a journey shows its step.
    pub id: Option<String>,
}

/// In the order in which a tree is read. There is one list for each viewport.
pub fn of<'a>(
    screens: &'a [ExploredScreen],
    record: &'a AttemptRecord,
    anchors: &mut Anchors,
    images: &mut ImageStore<'a>,
) -> Vec<Vec<ScreenView<'a>>> {
    let mut lists: Vec<Vec<ScreenView>> = Vec::new();
    for (place, depth) in in_tree_order(screens) {
        let screen = &screens[place];
        let frame = frame_at(record, screen.step);
        let view = ScreenView {
            screen,
            depth: depth.min(DEEPEST),
            frame: frame.map(|file| images.add(record, file, Need::Glance)),
            id: (frame.is_some() && anchors.steps.insert(screen.step))
                .then(|| anchors.id(screen.step))
                .flatten(),
        };
        match lists
            .iter_mut()
            .find(|list| list[0].screen.viewport == screen.viewport)
        {
            Some(list) => list.push(view),
            None => lists.push(vec![view]),
        }
    }
    lists
}

/// Each screen's place, with its depth. A parent comes before its children in `screens`.
fn in_tree_order(screens: &[ExploredScreen]) -> Vec<(usize, usize)> {
    let children_of = |parent: Option<usize>| {
        let places = (0..screens.len()).rev();
        places.filter(move |place| screens[*place].parent.filter(|own| own < place) == parent)
    };
    let mut waiting: Vec<(usize, usize)> = children_of(None).map(|place| (place, 0)).collect();
    let mut ordered = Vec::new();
    while let Some((place, depth)) = waiting.pop() {
        ordered.push((place, depth));
        waiting.extend(children_of(Some(place)).map(|child| (child, depth + 1)));
    }
    ordered
}
