//! Which nodes a target means.

mod fields;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::plain::{collapse, fold, plain};
use super::tree::{Flag, Tree};

pub enum Query<'a> {
    Words(&'a str),
    Role(&'a str, &'a str),
    Numbers(HashSet<u32>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Anything,
    /// A field if any matches, as when typing.
    Field,
    /// Only what a person can see.
    Seen,
}

/// How well some words fit a text, worst first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// They begin a longer word.
    #[default]
    Start,
    Words,
    /// They are all of one part of a control, such as a card's title.
    Part,
    Exact,
}

/// The order of these fields is the order in which they decide.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_exact: bool,
    is_control: bool,
    fit: Fit,
    has_same_case: bool,
}

struct Needle {
    words: String,
    folded: String,
}

/// Whether a text holds these words, other than in the middle of a word or a number.
/// Both are in lower case.
pub fn holds_words(text: &str, words: &str) -> bool {
    fit(text, words).is_some()
}

fn fit(text: &str, words: &str) -> Option<Fit> {
    // A label's colon or asterisk is no part of what a person calls the field.
    if text == words || text.trim_end_matches([':', '*', ' ']) == words {
        return Some(Fit::Exact);
    }
    // Scripts with no letter case have no spaces to go by either.
    let both = |a: Option<char>, b: Option<char>, are: fn(char) -> bool| {
        a.is_some_and(are) && b.is_some_and(are)
    };
    let at = |(start, _): (usize, &str)| {
        let before = text[..start].chars().next_back();
        let first = words.chars().next();
        let last = words.chars().next_back();
        let after = text[start + words.len()..].chars().next();
        let is_inside = both(before, first, char::is_lowercase)
            || both(before, first, char::is_numeric)
            || both(last, after, char::is_numeric);
        (!is_inside).then_some(if both(last, after, char::is_lowercase) {
            Fit::Start
        } else {
            Fit::Words
        })
    };
    text.match_indices(words).filter_map(at).max()
}

impl Needle {
    fn new(words: &str) -> Self {
        let words = collapse(words);
        Self {
            folded: fold(&words),
            words,
        }
    }

    fn rank(&self, text: &str, folded: &str) -> Option<Rank> {
        fit(folded, &self.folded).map(|fit| Rank {
            is_exact: fit == Fit::Exact,
            is_control: false,
            fit,
            has_same_case: plain(text).contains(&self.words),
        })
    }
}

impl Tree {
    /// The equally good matches, in page order.
    pub fn find(&self, query: &Query, near: Option<&str>, wanted: Wanted) -> Vec<usize> {
        let mut matches = self.matches(query);
        match wanted {
            Wanted::Field => matches = self.fields_among(query, matches),
            Wanted::Seen => matches.retain(|node, _| self.is_in_sight(*node)),
            Wanted::Anything => {}
        }
        let Some(near) = near else {
            return best(&matches);
        };
        let anchors = self.anchors(near);
        let rows: HashSet<usize> = anchors
            .iter()
            .filter_map(|anchor| self.row_around(*anchor))
            .collect();
        // The button of the next row may well be the nearest, but is never what was meant.
        let parents: HashSet<usize> = rows
            .iter()
            .filter_map(|row| self.ancestry(*row).nth(1))
            .collect();
        let is_other_row = |node: usize| {
            !rows.contains(&node)
                && self.is_row(node)
                && self
                    .ancestry(node)
                    .nth(1)
                    .is_some_and(|list| parents.contains(&list))
        };
        let is_in_another_row = |node: &usize| self.ancestry(*node).any(is_other_row);
        // Nor is one that lies further off still.
        if self
            .nearest(matches.keys().copied().collect(), &anchors)
            .iter()
            .all(is_in_another_row)
        {
            return Vec::new();
        }
        matches.retain(|node, _| !is_in_another_row(node));
        // A card whose title is the words is as good as an exact match, if it is nearer.
        let mut whole = matches.clone();
        whole.retain(|_, rank| rank.is_control && rank.fit >= Fit::Part);
        if whole.is_empty() {
            return self.nearest(best(&matches), &anchors);
        }
        let nearest = self.nearest(whole.keys().copied().collect(), &anchors);
        whole.retain(|node, _| nearest.contains(node));
        best(&whole)
    }

    /// The equally good matches among the nodes that `is_wanted` lets through.
    pub fn find_among(&self, words: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut matches = self.matches(&Query::Words(words));
        matches.retain(|node, _| is_wanted(*node));
        best(&matches)
    }

    /// Where these words are. Text and controls count alike.
    pub fn anchors(&self, words: &str) -> Vec<usize> {
        let matches = self
            .matches(&Query::Words(words))
            .into_iter()
            .map(|(node, rank)| {
                (
                    node,
                    Rank {
                        is_control: false,
                        ..rank
                    },
                )
            });
        best(&matches.collect())
    }

    /// Whether a person can see it, or at least some of its text.
    pub fn is_in_sight(&self, node: usize) -> bool {
        let mut texts = self
            .subtree(node)
            .filter(|inner| self.row(*inner).is_text() && !self.text(*inner).is_empty())
            .peekable();
        self.row(node).is_seen()
            && (!self.row(node).role.is_empty()
                || texts.peek().is_none()
                || texts.any(|text| self.row(text).is_seen()))
    }

    fn matches(&self, query: &Query) -> BTreeMap<usize, Rank> {
        let mut matches = match query {
            Query::Words(words) => self.with_words(&Needle::new(words)),
            Query::Role(role, name) => self.with_role(role, &Needle::new(name)),
            Query::Numbers(numbers) => {
                return self
                    .all()
                    .filter(|node| numbers.contains(&self.row(*node).number))
                    .map(|node| (node, Rank::default()))
                    .collect();
            }
        };
        if !matches!(query, Query::Role(_, "")) {
            // A card that holds the button is no rival of the button.
            let outer = matches.iter().flat_map(|(node, rank)| {
                self.ancestry(*node)
                    .skip(1)
                    .filter(|outer| matches.get(outer).is_some_and(|its| its <= rank))
            });
            for outer in outer.collect::<Vec<_>>() {
                matches.remove(&outer);
            }
            self.drop_boxes_whose_label_is_a_match(&mut matches);
        }
        matches
    }

    fn by_name(&self, node: usize, needle: &Needle) -> Option<Rank> {
        let row = self.row(node);
        let names = [&*row.name]
            .into_iter()
            .chain(row.aliases.iter().map(String::as_str))
            .filter(|name| name.len() >= needle.words.len());
        names
            .filter_map(|name| needle.rank(name, &fold(name)))
            .max()
    }

    fn by_text(&self, node: usize, needle: &Needle) -> Option<Rank> {
        needle.rank(self.text(node), self.folded_text(node))
    }

    fn with_role(&self, role: &str, needle: &Needle) -> BTreeMap<usize, Rank> {
        let rank = |node| {
            if needle.words.is_empty() {
                Some(Rank::default())
            } else {
                self.by_name(node, needle).max(self.by_text(node, needle))
            }
        };
        let has_role = |node: &usize| {
            &*self.row(*node).role == role
                || (role, &*self.row(*node).role) == ("textbox", "searchbox")
        };
        self.all()
            .filter(has_role)
            .filter_map(|node| Some((node, rank(node)?)))
            .collect()
    }

    fn with_words(&self, needle: &Needle) -> BTreeMap<usize, Rank> {
        let mut matches = BTreeMap::new();
        let mut add = |node: usize, rank: Rank| {
            let (meant, is_control) = self.meant_by(self.element(node));
            let is_part = rank.is_exact
                && self.row(meant).has(Flag::Control)
                && self.ancestry(node).any(|outer| outer == meant)
                && self.text(meant) != self.text(node);
            let rank = if is_part {
                Rank {
                    is_exact: false,
                    fit: Fit::Part,
                    ..rank
                }
            } else {
                rank
            };
            let known: &mut Rank = matches.entry(meant).or_default();
            *known = Rank { is_control, ..rank }.max(*known);
        };
        for node in self.all() {
            if !self.row(node).role.is_empty()
                && let Some(rank) = self.by_name(node, needle)
            {
                add(node, rank);
            }
        }
        // Down from the root, to the innermost nodes that hold all of the words.
        let holds = |node: &usize| self.folded_text(*node).contains(&needle.folded);
        let mut holders: Vec<usize> = self
            .all()
            .filter(|node| self.ancestry(*node).nth(1).is_none())
            .filter(holds)
            .collect();
        while let Some(node) = holders.pop() {
            let before = holders.len();
            holders.extend(self.children(node).filter(holds));
            if holders.len() == before
                && let Some(rank) = self.by_text(node, needle)
            {
                add(node, rank);
            }
        }
        matches
    }

    /// What a person acts on when they point here, and whether that is a control.
    fn meant_by(&self, node: usize) -> (usize, bool) {
        let mut is_clickable = false;
        for outer in self
            .ancestry(node)
            .take_while(|outer| self.context(*outer) == self.context(node))
        {
            match self.row(outer) {
                row if row.has(Flag::Control)
                    && (outer == node || !row.has(Flag::Field) || &*row.role == "textbox") =>
                {
                    return (outer, true);
                }
                row if row.labelled != 0 => {
                    return (
                        self.control_near(outer, row.labelled).unwrap_or(outer),
                        true,
                    );
                }
                // It may yet turn out to be part of a label.
                row => is_clickable |= row.has(Flag::Clickable),
            }
        }
        let named = is_clickable.then(|| self.control_named_by(node)).flatten();
        (named.unwrap_or(node), is_clickable)
    }

    fn is_row(&self, node: usize) -> bool {
        matches!(&*self.row(node).role, "listitem" | "row" | "article")
    }

    fn row_around(&self, node: usize) -> Option<usize> {
        self.ancestry(node).find(|outer| self.is_row(*outer))
    }

    /// The candidates that share the closest ancestor with any anchor.
    fn nearest(&self, candidates: Vec<usize>, anchors: &[usize]) -> Vec<usize> {
        let mut climbs: HashMap<usize, usize> = HashMap::new();
        for (climb, ancestor) in anchors
            .iter()
            .flat_map(|anchor| self.ancestry(*anchor).enumerate())
        {
            climbs
                .entry(ancestor)
                .and_modify(|least| *least = climb.min(*least))
                .or_insert(climb);
        }
        let climb = |node: &usize| {
            self.ancestry(*node)
                .find_map(|ancestor| climbs.get(&ancestor).copied())
        };
        let least = candidates.iter().filter_map(climb).min();
        candidates
            .into_iter()
            .filter(|node| least.is_some() && climb(node) == least)
            .collect()
    }
}

fn best(matches: &BTreeMap<usize, Rank>) -> Vec<usize> {
    let top = matches.values().max();
    matches
        .iter()
        .filter(|(_, rank)| Some(*rank) == top)
        .map(|(node, _)| *node)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page_tree::sketch;

    fn found(page: &str, query: &Query, near: Option<&str>) -> Vec<u32> {
        let tree = sketch(page);
        tree.find(query, near, Wanted::Anything)
            .into_iter()
            .map(|node| tree.row(node).number)
            .collect()
    }

    #[test]
    fn exact_beats_partial_and_then_a_control_beats_text() {
        let page = "div\n heading Save\n  \"Save\n button Save as\n button Save\n paragraph\n  \"Export all\n link Export now";
        assert_eq!(found(page, &Query::Words("save"), None), [5]);
        assert_eq!(found(page, &Query::Words("Export"), None), [8]);
        assert_eq!(found(page, &Query::Role("heading", ""), None), [2]);
    }

    #[test]
    fn part_of_a_name_or_of_a_word_is_not_the_name() {
        let page = "div\n button Delete all\n  span\n   \"Delete\n  \" all\n button Delete\n button Unpublish\n link Item 10";
        assert_eq!(found(page, &Query::Words("Delete"), None), [6]);
        for words in ["Publish", "Item 1"] {
            assert_eq!(found(page, &Query::Words(words), None), [0; 0]);
        }
    }

    #[test]
    fn words_narrow_to_their_own_row_and_never_to_the_next() {
        let page = "list\n listitem\n  \"Dune\n  button Delete\n listitem\n  \"Dune II\n  button Delete\n listitem\n  \"Emma";
        let delete = Query::Words("Delete");
        assert_eq!(found(page, &delete, None), [4, 7]);
        assert_eq!(found(page, &delete, Some("Dune")), [4]);
        assert_eq!(found(page, &delete, Some("Emma")), [0; 0]);
        assert_eq!(found(page, &delete, Some("Ulysses")), [0; 0]);
        let with_a_toolbar = format!("div\n button Delete\n {}", page.replace('\n', "\n "));
        assert_eq!(found(&with_a_toolbar, &delete, Some("Emma")), [0; 0]);
    }
}
