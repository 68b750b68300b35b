//! Which runs of a plan take place: `--only`, `--last-failed` and `--shard`. Pure.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use crew_evidence::argument::{BadArgument, numbers};
use crew_evidence::record::{Run, Verdict};
use crew_evidence::{Code, Result, text_argument};
use see_act::Viewport;

use crate::plan::Plan;

/// One of `count` shares of a suite, from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

text_argument!(Shard);

impl FromStr for Shard {
    type Err = BadArgument;

    fn from_str(text: &str) -> Result<Self, BadArgument> {
        match numbers(text, &['/']) {
            Some([number @ 1..=1000, count @ 1..=1000]) if number <= count => {
                Ok(Self { number, count })
            }
            _ => Err("a shard is I/N such as 2/3, with I from 1 to N, and N at most 1000".into()),
        }
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl Shard {
    /// The shard that does the run at this place. Dealing runs out in turn spreads a slow folder evenly.
    pub fn of_place(place: usize, count: usize) -> Self {
        Self {
            number: place % count + 1,
            count,
        }
    }
}

/// One journey on one viewport, yet to be run.
#[derive(Clone)]
pub struct PlannedRun {
    /// Its place in the whole suite, from 0, which is the same in every shard.
    pub place: usize,
    /// Its index in the plan.
    pub journey: usize,
    pub viewport: Option<Viewport>,
    /// As the record will name it.
    pub run: Run,
}

/// The runs of all shards. `earlier` has the runs of earlier attempts, oldest first.
pub fn select(plan: &Plan, earlier: &[Run]) -> Result<Vec<PlannedRun>> {
    let request = &plan.request;
    let mut last_verdicts = HashMap::new();
    for run in earlier.iter().filter(|run| !run.baseline && !run.sign_in) {
        last_verdicts.insert(identity(run), run.verdict);
    }
    let has_failed = |run: &Run| {
        last_verdicts
            .get(&identity(run))
            .is_some_and(|verdict| *verdict != Verdict::Pass)
    };

    let mut runs = Vec::new();
    let mut has_a_match = false;
    for (index, journey) in plan.journeys.iter().enumerate() {
        if !is_named(&journey.name, &request.only) {
            continue;
        }
        has_a_match = true;
        for viewport in &plan.viewports {
            let run = Run::new(
                journey.name.clone(),
                viewport.map(|viewport| viewport.to_string()),
            );
            if !request.last_failed || has_failed(&run) {
                runs.push(PlannedRun {
                    place: runs.len(),
                    journey: index,
                    viewport: *viewport,
                    run,
                });
            }
        }
    }
    if !has_a_match {
        let error = format!(
            "no journey's path matches --only {}",
            request.only.join(", or ")
        );
        return Err(Code::BadInput.because(error, "Use --list in place of --only to see them all."));
    }
    if runs.is_empty() {
        let error = "none of these runs failed the last time that it ran in this phase directory";
        return Err(Code::BadInput.because(error, "Leave out --last-failed."));
    }
    Ok(runs)
}

/// `./a.journey` is `a.journey`.
fn identity(run: &Run) -> (PathBuf, Option<String>) {
    let parts = Path::new(&run.journey).components();
    (
        parts.filter(|part| *part != Component::CurDir).collect(),
        run.viewport.clone(),
    )
}

/// Whether a path has all the words of any one `--only`, in any letter case.
fn is_named(path: &str, only: &[String]) -> bool {
    let path = path.to_lowercase();
    let has_all = |words: &String| {
        words
            .to_lowercase()
            .split_whitespace()
            .all(|word| path.contains(word))
    };
    only.is_empty() || only.iter().any(has_all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_of_one_only_narrow_and_a_second_only_widens() {
        let only = ["Cart empty".to_owned(), "sign".to_owned()];
        for (path, is_chosen) in [
            ("shop/cart/empty.journey", true),
            ("shop/cart/full.journey", false),
            ("Sign-up.journey", true),
        ] {
            assert_eq!(is_named(path, &only), is_chosen, "{path}");
        }
    }

    #[test]
    fn a_shard_is_one_of_its_count() {
        assert_eq!(" 2 / 3".parse(), Ok(Shard::of_place(4, 3)));
        for typed in ["0/3", "4/3", "1", "1/0", "-1/2", "1/2/3"] {
            assert!(typed.parse::<Shard>().is_err(), "{typed}");
        }
    }
}
