//! What each node inherits from all that lies around it:
//! its clips, its opacity, and its place in the order of painting.

use super::paint_order::painting_order;
use super::survey::{Flag, Node, Position, Style};
use crate::geometry::{AXES, Axis, Rect};

/// The clips that hold for some content.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// Where it can be seen, after any scrolling that a person can do.
    pub reach: Rect,
    /// Where it is seen with every pane as it stands. The page itself counts as unrolled.
    pub shown: Rect,
    /// For each axis, the innermost element that cuts it and does not scroll.
    pub cutters: [Option<usize>; 2],
    /// The nearest element that scrolls it. The root stands for the page.
    pub pane: Option<usize>,
    /// The fixed element that it is part of.
    pub fixed: Option<usize>,
    /// Where an ellipsis ends its lines.
    pub trim: Rect,
}

#[derive(Clone)]
pub struct Placement {
    /// The node after its last descendant.
    pub end: usize,
    pub bounds: Bounds,
    pub opacity: f64,
    pub is_clipped_away: bool,
    /// It is rotated or animating, so its box cannot be trusted.
    pub has_unreliable_box: bool,
    pub is_sticky: bool,
    pub is_disabled: bool,
    /// The control that it is, or is in.
    pub control: Option<usize>,
    /// What has the greater order is painted over what has the lesser.
    pub order: (usize, bool, usize),
}

/// For descendants that are in the flow, absolute and fixed: the last two escape some clips.
#[derive(Clone, Copy)]
struct InheritedBounds {
    flow: Bounds,
    absolute: Bounds,
    fixed: Bounds,
}

pub fn place(nodes: &[Node], styles: &[Style], window: Rect) -> Vec<Placement> {
    let open = Rect::EVERYWHERE;
    let unbounded = Bounds {
        reach: open,
        shown: open,
        cutters: [None; 2],
        pane: None,
        fixed: None,
        trim: open,
    };
    let in_window = Bounds {
        reach: window,
        shown: window,
        cutters: [Some(0); 2],
        ..unbounded
    };
    let mut places = Vec::<Placement>::with_capacity(nodes.len());
    let mut handed_down = Vec::<InheritedBounds>::new();
    for (index, (node, order)) in nodes.iter().zip(painting_order(nodes, styles)).enumerate() {
        let plain = Style {
            opacity: 1.0,
            ..Style::default()
        };
        let style = if node.is_text() {
            &plain
        } else {
            &styles[node.style]
        };
        let parent = node.parent.map(|parent| &places[parent]);
        let outer = node.parent.map_or(
            InheritedBounds {
                flow: unbounded,
                absolute: unbounded,
                fixed: in_window,
            },
            |parent| handed_down[parent],
        );
        let bounds = match style.position {
            Position::Fixed if outer.fixed.pane.is_none() => Bounds {
                fixed: outer.fixed.fixed.or(Some(index)),
                ..outer.fixed
            },
            Position::Fixed => outer.fixed,
            Position::Absolute => outer.absolute,
            _ => outer.flow,
        };
        let flow = inside(index, node, bounds);
        let is_document = node
            .parent
            .is_none_or(|parent| nodes[parent].inner.is_some());
        let is_frame = node.inner.is_some();
        handed_down.push(InheritedBounds {
            flow,
            absolute: if style.position != Position::Static
                || style.contains_fixed
                || is_document
                || is_frame
            {
                flow
            } else {
                outer.absolute
            },
            fixed: if style.contains_fixed || is_frame {
                flow
            } else {
                outer.fixed
            },
        });
        let inherited = |holds: fn(&Placement) -> bool| parent.is_some_and(holds);
        places.push(Placement {
            end: index + 1,
            bounds,
            opacity: parent.map_or(1.0, |parent| parent.opacity) * style.opacity,
            is_clipped_away: inherited(|place| place.is_clipped_away) || style.is_clipped_away,
            has_unreliable_box: inherited(|place| place.has_unreliable_box)
                || style.is_rotated
                || node.is(Flag::Animating),
            is_sticky: inherited(|place| place.is_sticky) || style.position == Position::Sticky,
            is_disabled: inherited(|place| place.is_disabled) || node.is(Flag::Disabled),
            control: node
                .is(Flag::Control)
                .then_some(index)
                .or(parent.and_then(|parent| parent.control)),
            order,
        });
    }
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            places[parent].end = places[parent].end.max(places[index].end);
        }
    }
    places
}

/// The bounds of an element's content, given its own.
fn inside(index: usize, node: &Node, own: Bounds) -> Bounds {
    if let Some(inner) = &node.inner {
        return Bounds {
            reach: own.reach.within(**inner),
            shown: own.shown.within(**inner),
            ..own
        };
    }
    let Some(clip) = &node.clip else { return own };
    let mut inside = own;
    let unrolled = clip.r#box.widened(clip.travel);
    let is_page = node.parent.is_none();
    let is_seen = clip.r#box.within(own.reach).is_seen();
    for axis in AXES.into_iter().filter(|axis| clip.cuts[*axis as usize]) {
        let only = |rect: Rect| Rect::EVERYWHERE.with_span(axis, rect.span(axis));
        let scrolls = is_seen && unrolled.length(axis) >= clip.r#box.length(axis) + 1.0;
        inside.shown = inside
            .shown
            .within(only(if is_page { unrolled } else { clip.r#box }));
        if scrolls {
            inside.reach = inside.reach.with_span(axis, unrolled.span(axis));
            inside.pane = Some(index);
            inside.cutters[axis as usize] = Some(index);
        } else if clip.ellipsis[axis as usize] && (axis == Axis::X || clip.r#box.is_seen()) {
            inside.trim = inside.trim.within(only(clip.r#box));
        } else {
            let reach = inside.reach.within(only(clip.r#box));
            if reach != inside.reach {
                inside.reach = reach;
                inside.cutters[axis as usize] = Some(index);
            }
        }
    }
    Bounds {
        pane: if is_page { Some(index) } else { inside.pane },
        ..inside
    }
}
