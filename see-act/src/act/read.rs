//! `read`: a value from the page, for a later step.

use crew_evidence::Code;
use crew_evidence::text::clipped;

use super::{ActionResult, Output, StepContext, locate};
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::{Flag, Query, Tree, Wanted};
use crate::request::Read;

pub fn read(step: &StepContext, request: &Read) -> PageResult<ActionResult> {
    step.page().retry(|page| {
        let mut targets = Vec::new();
        let text = match &request.target {
            Some(target) => {
                let (tree, node) = locate::to_read(step, target, request.near.words.as_deref())?;
                targets.push(locate::identify(page, &tree, node, step.secrets)?);
                text_of(page, &tree, field_named_by(&tree, node).unwrap_or(node))?
            }
            None => {
                let tree = page.read()?;
                tree.seen_text(tree.all()).text
            }
        };
        // Masked first, as a pattern could take a part of a secret, which no mask would find.
        let value = wanted_part(step.secrets.mask(&text).trim(), request)?;
        Ok(ActionResult {
            targets,
            ..ActionResult::new(Ok(())).with_output(Output::Value(value.into()))
        })
    })
}

/// The one field that these words are the label of.
fn field_named_by(tree: &Tree, label: usize) -> Option<usize> {
    let words = tree.text(label);
    let mut fields = tree.find(&Query::Words(words), None, Wanted::Field);
    fields.retain(|field| tree.row(*field).is_seen() && &*tree.row(*field).name == words);
    match fields[..] {
        [field] if !tree.row(label).has(Flag::Control) => Some(field),
        _ => None,
    }
}

/// What a field holds, as `fill` would give it.
pub fn value_of(page: &Page, tree: &Tree, node: usize) -> PageResult<String> {
    match tree.value_of(node) {
        "" => page.run_in(tree.context(node), "drawnChoice", (tree.row(node).number,)),
        value => Ok(value.to_owned()),
    }
}

fn text_of(page: &Page, tree: &Tree, node: usize) -> PageResult<String> {
    let row = tree.row(node);
    if row.has(Flag::Password) {
        let hint = "Check it with --expect-value.";
        return Err(Code::Refused
            .because("a password cannot be read", hint)
            .into());
    }
    let is_a_box = ["checkbox", "radio", "switch"].contains(&&*row.role);
    if is_a_box || row.has(Flag::Field) || row.value.is_some() {
        return value_of(page, tree, node);
    }
    Ok(tree.seen_text(tree.subtree(tree.element(node))).text)
}

fn wanted_part(text: &str, request: &Read) -> PageResult<String> {
    let part = match &request.pattern {
        Some(pattern) => pattern
            .0
            .captures(text)
            .and_then(|groups| groups.get(1).or(groups.get(0)))
            .map_or("", |found| found.as_str()),
        None => text,
    };
    if !part.is_empty() {
        return Ok(part.to_owned());
    }
    let error = match &request.pattern {
        Some(pattern) => format!("expected text like /{pattern}/ in {:?}", clipped(text, 200)),
        None => "expected some text to read, and it is empty".to_owned(),
    };
    let hint = "If it was only slow, allow more time with --timeout.";
    Err(PageError::NotYet(
        Code::ExpectationMissed.because(error, hint),
    ))
}
