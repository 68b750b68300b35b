//! Naming a node: in words for a person, and as a target that means it alone.

use crew_evidence::Secrets;
use crew_evidence::text::clipped;

use super::find::{Query, Wanted};
use super::plain::fold;
use super::tree::{Flag, Tree};
use crate::request::Target;

impl Tree {
    pub fn role_and_name(&self, node: usize, secrets: &Secrets) -> (&str, String) {
        let row = self.row(node);
        let name = secrets.mask(if row.name.is_empty() && !row.has(Flag::Field) {
            self.text(node)
        } else {
            &row.name
        });
        (
            if row.role.is_empty() {
                "text"
            } else {
                &row.role
            },
            clipped(&name, 80).into_owned(),
        )
    }

    /// `button "Save"`.
    pub fn describe(&self, node: usize, secrets: &Secrets) -> String {
        match self.role_and_name(node, secrets) {
            (role, name) if name.is_empty() => role.to_owned(),
            (role, name) => format!("{role} \"{name}\""),
        }
    }

    /// `@e7 button "Remove" near "Pears"`.
    pub fn describe_with_neighbours(&self, node: usize, secrets: &Secrets) -> String {
        let near = self
            .words_around(node)
            .next()
            .map(|words| format!(" near \"{}\"", clipped(&secrets.mask(words), 40)));
        format!(
            "@e{} {}{}",
            self.row(node).number,
            self.describe(node, secrets),
            near.unwrap_or_default()
        )
    }

    /// Texts outside a node, the closest in the tree first, and at most two from each ancestor.
    fn words_around(&self, node: usize) -> impl Iterator<Item = &str> {
        let beside = move |(inner, outer): (usize, usize)| {
            let is_fit = move |text: &usize| {
                self.row(*text).is_text()
                    && self.row(*text).is_seen()
                    && (1..200).contains(&self.text(*text).len())
            };
            let outside = (outer..inner).chain(self.subtree(inner).end..self.subtree(outer).end);
            outside
                .filter(is_fit)
                .map(|text| self.text(text))
                .filter(move |text| *text != &*self.row(node).name)
                .take(2)
        };
        self.ancestry(node)
            .zip(self.ancestry(node).skip(1))
            .flat_map(beside)
    }

    /// A target, and the words to narrow it if need be, that finds this node and no other.
    pub fn unique_target(&self, node: usize) -> Option<(Target, Option<String>)> {
        let row = self.row(node);
        let role = &*row.role;
        let name = if row.name.is_empty() && !row.has(Flag::Field) {
            self.text(node)
        } else {
            &row.name
        };
        let (query, target) = match role {
            "" | "generic" if name.is_empty() => return None,
            _ if name.len() > 200 => return None,
            "" | "generic" => (Query::Words(name), Target::Words(name.to_owned())),
            _ => (
                Query::Role(role, name),
                Target::Role {
                    role: role.to_owned(),
                    name: name.to_owned(),
                },
            ),
        };
        let narrowings = [None]
            .into_iter()
            .chain(self.words_around(node).take(4).map(Some));
        let near = narrowings
            .into_iter()
            .find(|near| self.find(&query, *near, Wanted::Anything) == [node])?;
        Some((target, near.map(str::to_owned)))
    }

    /// The nodes whose names are most like these words, for a target that matched nothing.
    pub fn closest_to(&self, words: &str, role: Option<&str>) -> Vec<usize> {
        let words = fold(words);
        let likeness = |node: usize| {
            let row = self.row(node);
            let name = fold(if row.is_text() {
                self.text(node)
            } else {
                &row.name
            });
            let is_likely = row.has(Flag::Control) && role.is_none_or(|role| *role == *row.role);
            let is_candidate = row.is_seen()
                && (1..120).contains(&name.len())
                && (!row.is_text()
                    || !self.ancestry(node).any(|outer| {
                        !self.row(outer).name.is_empty() && self.text(outer) == self.text(node)
                    }));
            let score = is_candidate.then(|| {
                strsim::normalized_damerau_levenshtein(&name, &words)
                    .max(strsim::sorensen_dice(&name, &words))
            })?;
            (is_likely || score > 0.5).then_some((node, score + if is_likely { 0.1 } else { 0.0 }))
        };
        let mut scored: Vec<(usize, f64)> = self.all().filter_map(likeness).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().take(3).map(|(node, _)| node).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::page_tree::sketch;

    #[test]
    fn a_twin_is_told_by_the_words_of_its_row() {
        let tree = sketch(
            "list\n listitem\n  \"Apples\n  button Remove\n listitem\n  \"Pears\n  button Remove\n button Shuffle",
        );
        let sole = |number| {
            tree.unique_target(tree.numbered(number).unwrap())
                .map(|(target, near)| (target.to_string(), near))
        };
        assert_eq!(
            sole(7),
            Some(("button:Remove".into(), Some("Pears".into())))
        );
        assert_eq!(sole(8), Some(("button:Shuffle".into(), None)));
        assert_eq!(
            tree.closest_to("Shufle", None)[0],
            tree.numbered(8).unwrap()
        );
    }
}
