//! How one outline differs from another.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::outline::{Line, Outline};

/// Begins the first change when the whole document was replaced.
pub const NEW_PAGE: &str = "~ a new page";

impl Outline {
    /// Refs do not count, so a list that is drawn again as it was has not changed.
    /// Nor do the digits of a clock.
    pub fn changes_since(&self, before: &Self) -> Vec<String> {
        let [old, new] = [before, self].map(|outline| {
            outline
                .lines
                .iter()
                .filter(|line| line.is_informative())
                .collect::<Vec<_>>()
        });
        let [old_words, new_words] = [&old, &new].map(|lines| {
            lines
                .iter()
                .map(|line| line.words.as_str())
                .collect::<Vec<_>>()
        });
        let deadline = Some(Instant::now() + Duration::from_millis(200));
        let differences = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &old_words,
            &new_words,
            deadline,
        );
        let differences = differences
            .iter()
            .filter(|difference| !matches!(difference, DiffOp::Equal { .. }));
        differences
            .flat_map(|difference| {
                replaced(&old[difference.old_range()], &new[difference.new_range()])
            })
            .collect()
    }

    pub fn as_a_new_page(&self) -> Vec<String> {
        let lines = self.lines.iter().filter(|line| line.is_informative());
        [NEW_PAGE.to_owned()]
            .into_iter()
            .chain(lines.map(|line| format!("+ {line}")))
            .collect()
    }
}

fn replaced(old: &[&Line], new: &[&Line]) -> Vec<String> {
    const LOOKAHEAD: usize = 20;
    let mut gone = old.to_vec();
    let mut came = Vec::new();
    for line in new {
        let has_ticked =
            |old: &&Line| line.is_self_updating && old.without_digits() == line.without_digits();
        let was_altered =
            |old: &&Line| line.identity().ends_with('"') && old.identity() == line.identity();
        if let Some(twin) = gone.iter().take(LOOKAHEAD).position(has_ticked) {
            gone.remove(twin);
        } else if let Some(twin) = gone.iter().take(LOOKAHEAD).position(was_altered) {
            gone.remove(twin);
            came.push(format!("~ {line}"));
        } else {
            came.push(format!("+ {line}"));
        }
    }
    // What came matters more than what went, and the end of the list may be cut.
    came.into_iter()
        .chain(gone.into_iter().map(|line| format!("- {}", line.words)))
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::page_tree::sketch;

    fn changes(before: &str, after: &str) -> Vec<String> {
        let outline = |lines| sketch(lines).outline(&Default::default());
        outline(after).changes_since(&outline(before))
    }

    #[test]
    fn new_refs_alone_are_no_change() {
        assert_eq!(changes("button Save", "div\n button Save"), [""; 0]);
    }

    #[test]
    fn what_came_is_listed_before_what_went() {
        let told = changes(
            "paragraph\n \"Draft\nbutton Save",
            "paragraph\n \"Stored\nbutton Save\nlink Undo",
        );
        assert_eq!(
            told,
            [
                "+ paragraph: Stored",
                "- paragraph: Draft",
                "+ link \"Undo\" [ref=e4]"
            ]
        );
    }
}
