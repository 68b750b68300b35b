//! Short, printable parts of a program's output.

use crew_evidence::text::{self, clipped};

/// The end of some output, as plain text.
pub fn last_lines(output: &str, most: usize) -> String {
    let plain = term_act::plain_text(&output.as_bytes()[output.len().saturating_sub(32_000)..]);
    let lines: Vec<_> = plain
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| clipped(line, 300))
        .collect();
    lines[lines.len().saturating_sub(most)..].join("\n")
}

/// An agent's or a command's words, short enough to store and safe to print.
pub fn printable_reason(reason: &str) -> String {
    let short = text::cut_in_the_middle(reason.trim(), 4000, "[…]");
    text::escape_controls(&short).into_owned()
}
