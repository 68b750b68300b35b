//! Gathers the overview of a page: its controls and its text.

use std::collections::HashSet;

use crew_evidence::Secrets;
use serde::Deserialize;
use tracing::debug_span;

use crate::act::StepContext;
use crate::overview::{Control, ControlRow, Overview, TextLine};
use crate::page::{Page, PageResult};
use crate::page_tree::{Flag, Tree};

const MOST_CONTROLS: usize = 1000;
const MOST_LINES: usize = 3000;
const TEXTS_OF_A_ROW: usize = 4;

/// What `overview` in overview.js says of one frame.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameFacts {
    controls: Vec<Control>,
    hover_rows: Vec<ControlRow>,
    parts: Parts,
    is_loading: bool,
    is_empty: bool,
    storage: String,
}

/// The refs of the elements whose words are of a special kind.
#[derive(Default, Deserialize)]
struct Parts {
    notices: HashSet<u32>,
    complaints: HashSet<u32>,
    code: HashSet<u32>,
    unknown: HashSet<u32>,
}

pub fn gather(step: &StepContext, tree: &Tree) -> Overview {
    let _span = debug_span!("overview").entered();
    let page = step.page();
    let mut overview = Overview::default();
    let mut parts = Parts::default();
    let mut usable = Vec::new();
    for root in tree.frame_roots() {
        // A frame that is gone by now is left out.
        let Ok((nodes, facts)) = ask_frame(&page, tree, root) else {
            continue;
        };
        for (node, control) in nodes.into_iter().zip(facts.controls) {
            overview.is_modal |= control.is_blocked;
            if !control.is_blocked {
                usable.push(node);
                let control = described(tree, node, control, step.secrets);
                overview.controls.push(control);
            }
        }
        let hover_rows = facts.hover_rows.into_iter();
        overview
            .hover_rows
            .extend(hover_rows.filter_map(|row| hover_row(tree, row, step.secrets)));
        parts.notices.extend(facts.parts.notices);
        parts.complaints.extend(facts.parts.complaints);
        parts.code.extend(facts.parts.code);
        parts.unknown.extend(facts.parts.unknown);
        overview.is_loading |= facts.is_loading;
        if root == 0 {
            overview.is_empty = facts.is_empty;
            overview.storage = step.secrets.mask(&facts.storage).into_owned();
        }
    }
    let masked = |node: usize| step.secrets.mask(tree.text(node)).into_owned();
    let seen = || tree.all().filter(|node| tree.row(*node).is_seen());
    let heading = heading(tree, if overview.is_modal { &usable } else { &[] });
    overview.heading = heading.map(masked).unwrap_or_default();
    overview.dialogs = seen()
        .filter(|node| has_role(tree, *node, "dialog"))
        .count();
    overview.in_unknown_tags = seen()
        .filter(|node| parts.unknown.contains(&tree.row(*node).number))
        .map(masked)
        .collect();
    overview.lines = lines(tree, &parts, step.secrets);
    page.with_state(|state| {
        overview.requests = state.network.of_this_step();
        overview.has_used_a_socket = state.network.has_used_a_socket;
    });
    overview
}

/// Returns the nodes of the frame's controls too.
fn ask_frame(page: &Page, tree: &Tree, root: usize) -> PageResult<(Vec<usize>, FrameFacts)> {
    let context = tree.context(root);
    let nodes: Vec<usize> = tree
        .subtree(root)
        .filter(|node| is_a_control(tree, *node) && tree.context(*node) == context)
        .take(MOST_CONTROLS)
        .collect();
    let numbers: Vec<u32> = nodes.iter().map(|node| tree.row(*node).number).collect();
    Ok((nodes, page.run_in(context, "overview", (numbers,))?))
}

fn is_a_control(tree: &Tree, node: usize) -> bool {
    let row = tree.row(node);
    // On a huge page the outline covers only the window, and so does this.
    let is_left_out = tree.is_huge && row.has(Flag::OutsideWindow);
    (row.has(Flag::Control) || row.has(Flag::Clickable)) && !is_left_out && tree.is_in_sight(node)
}

fn has_role(tree: &Tree, node: usize, role: &str) -> bool {
    &*tree.row(node).role == role
}

/// Adds what the tree knows to what the page has said.
fn described(tree: &Tree, node: usize, mut control: Control, secrets: &Secrets) -> Control {
    let row = tree.row(node);
    let (role, name) = tree.role_and_name(node, secrets);
    control.number = row.number;
    control.role = role.to_owned();
    control.name = name;
    control.is_disabled = row.has(Flag::Disabled);
    control.ancestors = tree
        .ancestry(node)
        .skip(1)
        .map(|outer| tree.row(outer).number)
        .collect();
    if let Some(field) = &mut control.field {
        control.value = secrets.mask(tree.value_of(node)).into_owned();
        field
            .options
            .retain(|option| secrets.find(option).is_empty());
    }
    if let Some(href) = &mut control.href {
        secrets.mask_in_place(href);
    }
    if let Some(own_row) = &mut control.row {
        let is_the_row = |outer: &usize| tree.row(*outer).number == own_row.number;
        let outer = tree.ancestry(node).find(is_the_row).unwrap_or(node);
        own_row.texts = texts_in(tree, outer)
            .filter(|text| !tree.subtree(node).contains(text))
            .take(TEXTS_OF_A_ROW)
            .map(|text| secrets.mask(tree.text(text)).into_owned())
            .collect();
    }
    control
}

fn texts_in(tree: &Tree, node: usize) -> impl Iterator<Item = usize> {
    tree.subtree(node).filter(|inner| {
        let row = tree.row(*inner);
        row.is_text() && row.is_seen() && !tree.text(*inner).is_empty()
    })
}

/// A row is pointed at by its first words.
fn hover_row(tree: &Tree, row: ControlRow, secrets: &Secrets) -> Option<Control> {
    let words = tree.element(texts_in(tree, tree.numbered(row.number)?).next()?);
    let facts = Control {
        row: Some(row),
        ..Control::default()
    };
    Some(described(tree, words, facts, secrets))
}

/// The first heading in the smallest element that holds these controls and a heading.
/// With no controls, the page's most important one.
fn heading(tree: &Tree, controls: &[usize]) -> Option<usize> {
    let is_one = |node: &usize| {
        has_role(tree, *node, "heading") && tree.is_in_sight(*node) && !tree.text(*node).is_empty()
    };
    let Some(last) = controls.last() else {
        let main = tree.all().find(|node| has_role(tree, *node, "main"));
        let within = |nodes: std::ops::Range<usize>| {
            nodes
                .filter(is_one)
                .min_by_key(|node| tree.row(*node).states.first().cloned())
        };
        return main
            .and_then(|main| within(tree.subtree(main)))
            .or_else(|| within(tree.all()));
    };
    let holds_a_blocked_control = |outer: &usize| {
        tree.subtree(*outer)
            .any(|node| is_a_control(tree, node) && controls.binary_search(&node).is_err())
    };
    let dialog = tree
        .ancestry(*last)
        .take_while(|outer| !holds_a_blocked_control(outer))
        .last()?;
    tree.subtree(dialog).find(is_one)
}

fn lines(tree: &Tree, parts: &Parts, secrets: &Secrets) -> Vec<TextLine> {
    let block_of = |node: usize| {
        tree.ancestry(node)
            .find(|outer| tree.row(*outer).has(Flag::Block))
    };
    let texts: Vec<usize> = tree
        .all()
        .filter(|node| tree.row(*node).is_text() && tree.row(*node).is_seen())
        .collect();
    let line_of = |texts: &[usize]| {
        let first = texts.iter().find(|text| !tree.text(**text).is_empty())?;
        let around = || texts.iter().flat_map(|text| tree.ancestry(*text));
        let is_in =
            |part: &HashSet<u32>| around().any(|node| part.contains(&tree.row(node).number));
        let is_in_a = |role: &str| tree.ancestry(*first).any(|node| has_role(tree, node, role));
        let last = texts.last()?;
        let seen = tree.seen_text(*first..last + 1);
        Some(TextLine {
            text: secrets.mask(seen.text.trim()).into_owned(),
            is_heading: is_in_a("heading"),
            is_notice: is_in(&parts.notices),
            is_complaint: is_in(&parts.complaints),
            is_code: is_in(&parts.code),
            is_in_a_table: is_in_a("cell") || is_in_a("gridcell"),
        })
    };
    texts
        .chunk_by(|a, b| block_of(*a) == block_of(*b))
        .filter_map(line_of)
        .take(MOST_LINES)
        .collect()
}
