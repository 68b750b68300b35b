//! `read`: a value from the page, for a later step.

use crew_evidence::Code;
use crew_evidence::text::clipped;

use super::{ActionResult, Output, StepContext, locate};
use crate::page::{PageError, PageResult};
use crate::page_tree::{Flag, Tree};
use crate::request::Read;

pub fn read(step: &StepContext, request: &Read) -> PageResult<ActionResult> {
    step.page().retry(|page| {
        let mut targets = Vec::new();
        let text = match &request.target {
            Some(target) => {
                let (tree, node) = locate::to_read(step, target, request.near.words.as_deref())?;
                targets.push(locate::identify(page, &tree, node, step.secrets)?);
                text_of(&tree, node)?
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

fn text_of(tree: &Tree, node: usize) -> PageResult<String> {
    let row = tree.row(node);
    if row.has(Flag::Password) {
        let hint = "Check it with --expect-value.";
        return Err(Code::Refused
            .because("a password cannot be read", hint)
            .into());
    }
    Ok(if row.has(Flag::Field) || row.value.is_some() {
        tree.value_of(node).to_owned()
    } else {
        tree.seen_text(tree.subtree(tree.element(node))).text
    })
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
