//! The order in which CSS paints the nodes of a page.

use super::survey::{Flow, Node, Position, Style};

/// CSS's painting order: by layer, then blocks before text and what is placed in one
/// piece, then as in the document.
pub fn painting_order(nodes: &[Node], styles: &[Style]) -> Vec<(usize, bool, usize)> {
    const TOP_LAYER: i64 = i32::MAX as i64;
    /// The z-index and the node of each layer, from the root's inwards.
    type Path = Vec<(i64, usize)>;
    #[derive(Clone, Copy, Default)]
    struct Member {
        /// The stacking context that its positioned descendants are sorted in.
        context: usize,
        layer: usize,
        is_foreground: bool,
    }
    let mut paths: Vec<Path> = vec![Vec::new()];
    let mut members: Vec<Member> = Vec::new();
    let mut keys: Vec<(usize, bool)> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let outer = node
            .parent
            .map_or(Member::default(), |parent| members[parent]);
        let style = &styles[node.style];
        let stacks = style.stacks || style.z.is_some() || node.inner.is_some();
        let is_layer = !node.is_text() && (stacks || style.position != Position::Static);
        members.push(if is_layer {
            let around = if style.z == Some(TOP_LAYER) {
                &[][..]
            } else {
                &paths[outer.context]
            };
            paths.push([around, &[(style.z.unwrap_or(0), index)]].concat());
            Member {
                context: if stacks {
                    paths.len() - 1
                } else {
                    outer.context
                },
                layer: paths.len() - 1,
                is_foreground: false,
            }
        } else {
            let is_foreground = outer.is_foreground
                || node.is_text()
                || node.picture.is_some()
                || style.flow != Flow::Block;
            Member {
                is_foreground,
                ..outer
            }
        });
        keys.push((members[index].layer, is_layer || index == 0));
    }
    // A layer's own background lies under its negative layers, and its content over them.
    let full = |(layer, is_its_root): (usize, bool)| {
        [
            &paths[layer][..],
            &[(if is_its_root { i64::MIN } else { 0 }, 0)],
        ]
        .concat()
    };
    let mut sorted: Vec<(usize, bool)> = (0..paths.len())
        .flat_map(|layer| [(layer, false), (layer, true)])
        .collect();
    sorted.sort_by_cached_key(|key| full(*key));
    let mut ranks = vec![[0; 2]; paths.len()];
    for (rank, (layer, is_its_root)) in sorted.into_iter().enumerate() {
        ranks[layer][usize::from(is_its_root)] = rank;
    }
    let order = |index: usize| {
        (
            ranks[keys[index].0][usize::from(keys[index].1)],
            members[index].is_foreground,
            index,
        )
    };
    (0..nodes.len()).map(order).collect()
}
