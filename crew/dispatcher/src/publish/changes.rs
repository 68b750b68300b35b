//! How one published file has changed. Pure.

use std::path::Path;
use std::time::Duration;

use crew_evidence::text::{clipped, escape_controls};
use similar::{ChangeTag, TextDiff};

const LONGEST_LINE: usize = 300;

/// Every line of the file's own has a prefix, so none can pass for the end of a block.
pub fn block(name: &Path, before: &str, after: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(before, after);
    let lines = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal)
        .map(|change| {
            let label = if change.tag() == ChangeTag::Insert {
                "ADDED"
            } else {
                "REMOVED"
            };
            format!(
                "{label}: {}\n",
                escape_controls(&clipped(
                    change.value().trim_end_matches(['\r', '\n']),
                    LONGEST_LINE
                ))
            )
        });
    format!(
        "FILE: {}\n{}END_FILE\n",
        escape_controls(&name.to_string_lossy().replace('\n', "\\n")),
        lines.collect::<String>()
    )
}
