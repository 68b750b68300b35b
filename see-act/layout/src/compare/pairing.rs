//! Which node of one scene is which of another.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::scene::{ElementId, Scene};

/// Past this many pairs, the siblings in a gap are paired in order instead of by resemblance.
const MOST_COMPARED: usize = 2_500;

pub struct Pairing {
    /// For each node of the later scene, its twin in the earlier one; and the other way.
    pub before_of: Vec<Option<usize>>,
    pub after_of: Vec<Option<usize>>,
}

struct HashedScene<'a> {
    scene: &'a Scene,
    /// Equal for subtrees that hold the same. Ids and classes are left out, as builds make them up.
    contents: Vec<u64>,
}

impl<'a> HashedScene<'a> {
    fn of(scene: &'a Scene) -> Self {
        let mut contents = vec![0; scene.all().len()];
        for node in scene.all().rev() {
            let surveyed = scene.node(node);
            let mut hasher = DefaultHasher::new();
            (
                &surveyed.tag,
                &surveyed.words,
                &surveyed.name,
                surveyed.picture.as_ref().map(|picture| &picture.source),
            )
                .hash(&mut hasher);
            for child in scene.children(node) {
                contents[child].hash(&mut hasher);
            }
            contents[node] = hasher.finish();
        }
        Self { scene, contents }
    }

    fn words(&self, node: usize) -> HashSet<&str> {
        let nodes = self
            .scene
            .subtree(node)
            .take(200)
            .map(|inner| self.scene.node(inner));
        nodes
            .flat_map(|surveyed| surveyed.words.split(' ').chain(surveyed.name.split(' ')))
            .filter(|word| !word.is_empty())
            .collect()
    }

    /// The unpaired nodes that can be known anywhere, by an id or by what they say,
    /// and that are alone in that.
    fn unpaired(&self, twins: &[Option<usize>]) -> HashMap<(&str, u64), Option<usize>> {
        let mut unpaired = HashMap::new();
        for node in self.scene.all().filter(|node| twins[*node].is_none()) {
            let surveyed = self.scene.node(node);
            let has_words = !surveyed.name.is_empty() || !self.scene.text_in(node, 1).is_empty();
            let marks = [
                (!surveyed.id.is_empty()).then_some((&*surveyed.id, 0)),
                has_words.then_some(("", self.contents[node])),
            ];
            for mark in marks.into_iter().flatten() {
                unpaired
                    .entry(mark)
                    .and_modify(|only| *only = None)
                    .or_insert(Some(node));
            }
        }
        unpaired
    }
}

impl Pairing {
    pub fn of(before: &Scene, after: &Scene) -> Self {
        let mut pairing = Self {
            before_of: vec![None; after.all().len()],
            after_of: vec![None; before.all().len()],
        };
        let old = HashedScene::of(before);
        let new = HashedScene::of(after);
        pairing.pair(&old, &new, 0, 0);
        // What was wrapped, unwrapped or moved to another parent.
        let gone = old.unpaired(&pairing.after_of);
        let arrived = new.unpaired(&pairing.before_of);
        let mut reparented: Vec<(usize, usize)> = arrived
            .iter()
            .filter_map(|(mark, b)| Some(((*gone.get(mark)?)?, (*b)?)))
            .collect();
        reparented.sort_unstable();
        for (a, b) in reparented {
            pairing.pair(&old, &new, a, b);
        }
        pairing
    }

    /// Each element of the later scene that has a twin, with that twin.
    pub fn twins(&self, before: &Scene, after: &Scene) -> HashMap<ElementId, ElementId> {
        // A text comes after its element, and so decides: it is the words that a finding is about.
        after
            .all()
            .filter_map(|b| Some((after.element_id(b), before.element_id(self.before_of[b]?))))
            .collect()
    }

    fn pair(&mut self, old: &HashedScene, new: &HashedScene, a: usize, b: usize) {
        if self.after_of[a].is_some() || self.before_of[b].is_some() {
            return;
        }
        self.after_of[a] = Some(b);
        self.before_of[b] = Some(a);
        let olds: Vec<usize> = old.scene.children(a).collect();
        let news: Vec<usize> = new.scene.children(b).collect();
        let contents = |side: &HashedScene, nodes: &[usize]| -> Vec<u64> {
            nodes.iter().map(|node| side.contents[*node]).collect()
        };
        let mut gaps = Vec::new();
        for op in capture_diff_slices(
            Algorithm::Patience,
            &contents(old, &olds),
            &contents(new, &news),
        ) {
            let olds = &olds[op.old_range()];
            let news = &news[op.new_range()];
            match op {
                DiffOp::Equal { .. } => {
                    for (a, b) in olds.iter().zip(news) {
                        self.pair(old, new, *a, *b);
                    }
                }
                _ => gaps.push((olds, news)),
            }
        }
        // What changed places among its siblings.
        let mut left: HashMap<u64, Vec<usize>> = HashMap::new();
        for a in gaps.iter().flat_map(|(olds, _)| *olds).rev() {
            left.entry(old.contents[*a]).or_default().push(*a);
        }
        for b in gaps.iter().flat_map(|(_, news)| *news) {
            if let Some(a) = left.get_mut(&new.contents[*b]).and_then(Vec::pop) {
                self.pair(old, new, a, *b);
            }
        }
        for (olds, news) in gaps {
            let mut likely: Vec<(f64, usize, usize)> = if olds.len() * news.len() > MOST_COMPARED {
                olds.iter()
                    .zip(news)
                    .filter_map(|(a, b)| resemblance(old, new, *a, *b).map(|score| (score, *a, *b)))
                    .collect()
            } else {
                olds.iter()
                    .flat_map(|a| {
                        news.iter().filter_map(|b| {
                            resemblance(old, new, *a, *b).map(|score| (score, *a, *b))
                        })
                    })
                    .collect()
            };
            likely.sort_by(|x, y| y.0.total_cmp(&x.0));
            for (_, a, b) in likely {
                self.pair(old, new, a, b);
            }
        }
    }
}

/// None if they cannot be one element.
fn resemblance(old: &HashedScene, new: &HashedScene, a: usize, b: usize) -> Option<f64> {
    let was = old.scene.node(a);
    let is = new.scene.node(b);
    let old_words = old.words(a);
    let new_words = new.words(b);
    let shared = old_words.intersection(&new_words).count() as f64
        / old_words.union(&new_words).count().max(1) as f64;
    let has_one_id = !was.id.is_empty() && was.id == is.id;
    let is_wrapped = new
        .scene
        .children(b)
        .any(|child| new.contents[child] == old.contents[a] && !old_words.is_empty());
    let is_unwrapped = old
        .scene
        .children(a)
        .any(|child| old.contents[child] == new.contents[b] && !new_words.is_empty());
    let is_akin = has_one_id
        || was.first_class() == is.first_class()
        || shared > 0.3
        || (old_words.is_empty() && new_words.is_empty());
    (was.tag == is.tag && is_akin && !is_wrapped && !is_unwrapped)
        .then(|| 4.0 * shared + 8.0 * f64::from(has_one_id) + f64::from(was.classes == is.classes))
}
