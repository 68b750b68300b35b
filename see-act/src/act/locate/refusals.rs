//! The words for a target that is missing, or that means more than one thing.

use crew_evidence::{Code, Failure};

use super::Search;
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::Tree;
use crate::request::Target;

impl Search<'_> {
    fn named(&self) -> String {
        format!(
            "\"{}\"{}",
            self.target,
            self.near
                .map_or(String::new(), |near| format!(" near \"{near}\""))
        )
    }

    pub(super) fn missing(&self, page: &Page) -> PageResult<PageError> {
        if matches!(self.target, Target::Ref(_))
            && self.candidates(page, &page.read_with_hidden()?)?.is_empty()
        {
            let hint = "A ref lasts as long as its element. Run `see-act aria` for new ones, or use visible words.";
            return Ok(Code::TargetMissing
                .because(format!("{} is gone from the page", self.target), hint)
                .into());
        }
        Ok(PageError::NotYet(Code::TargetMissing.because(
            format!("nothing on the page matches {}", self.named()),
            "Run `see-act aria` to see what is there.",
        )))
    }

    /// At the deadline: whether it is there but not displayed, or else what is most like it.
    pub(super) fn explain_missing(&self, page: &Page) -> Option<Failure> {
        let tree = page.read_with_hidden().ok()?;
        if let Some(&node) = self.candidates(page, &tree).ok()?.first() {
            return if let Err(PageError::NotYet(failure)) = self.aim(page, &tree, node, true) {
                Some(failure)
            } else {
                None
            };
        }
        let (error, words, role) = match (
            self.near.filter(|near| tree.anchors(near).is_empty()),
            self.target,
        ) {
            (Some(near), _) => (
                format!("the words \"{near}\", given with --in, are not on the page"),
                near,
                None,
            ),
            (None, Target::Words(words)) => (
                format!("nothing on the page matches {}", self.named()),
                words.as_str(),
                None,
            ),
            (None, Target::Role { role, name }) => (
                format!("nothing on the page matches {}", self.named()),
                name.as_str(),
                Some(role.as_str()),
            ),
            (None, _) => return None,
        };
        let closest: Vec<String> = tree
            .closest_to(words, role)
            .into_iter()
            .map(|node| tree.describe(node, self.secrets))
            .collect();
        let closest = if closest.is_empty() {
            String::new()
        } else {
            format!("The closest: {}. ", closest.join(", "))
        };
        Some(Code::TargetMissing.because(
            error,
            format!("{closest}`see-act aria` lists all that is there."),
        ))
    }

    pub(super) fn ambiguous(&self, tree: &Tree, duplicates: &[usize], count: usize) -> Failure {
        let listed: Vec<String> = duplicates
            .iter()
            .take(5)
            .map(|node| tree.describe_with_neighbours(*node, self.secrets))
            .collect();
        let error = format!(
            "{} matches {count} things: {}{}",
            self.named(),
            listed.join("; "),
            if count > 5 { "; …" } else { "" }
        );
        Code::TargetAmbiguous.because(
            error,
            "Narrow it with --in WORDS, a role such as button:NAME, or a ref.",
        )
    }
}
