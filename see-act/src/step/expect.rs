//! Whether what a step should bring about has come about.

use std::time::Duration;

use crew_evidence::text::clipped;
use crew_evidence::{Code, Failure};

use crate::act::StepContext;
use crate::act::read::value_of;
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::{Flag, Query, Tree, Wanted, collapse};
use crate::request::{Expectations, RequestPattern, Target, TargetCount, TargetText};
use crate::screenshot::{self, Screenshot};

const ENABLED: &str = "enabled";
const DISABLED: &str = "disabled";

pub struct Expected<'a> {
    all: &'a Expectations,
    /// Each `--expect` that a notice has met during the step.
    notices: Vec<Notice>,
}

/// A toast may be gone again by the time that the page has settled.
struct Notice {
    words: String,
    /// The number of the element that held them.
    element: u32,
    frame: Option<Screenshot>,
}

impl<'a> Expected<'a> {
    pub fn new(all: &'a Expectations) -> Self {
        Self {
            all,
            notices: Vec::new(),
        }
    }

    /// Remembers each notice that shows expected words now, with a frame of it.
    /// Other text does not count: an item that is added and then taken back has failed.
    pub fn watch_for_notices(
        &mut self,
        step: &StepContext,
        already_held: &[String],
        takes_a_frame: bool,
    ) -> PageResult<()> {
        let is_noted = |words: &String| self.notices.iter().any(|notice| notice.words == *words);
        let mut awaited = self.all.expect.clone();
        awaited.retain(|words| !already_held.contains(words) && !is_noted(words));
        if awaited.is_empty() {
            return Ok(());
        }
        let page = step.page().within(Duration::ZERO);
        let tree = page.read()?;
        let mut seen = Vec::new();
        for words in awaited {
            if let Some(node) = page.readable_place(&tree, tree.all(), &words)?
                && page.run_in(tree.context(node), "isInANotice", (tree.row(node).number,))?
            {
                seen.push((words, tree.row(node).number));
            }
        }
        for (words, element) in seen {
            let mut frame = None;
            if takes_a_frame {
                frame = Some(screenshot::window(&page, step.secrets)?.0);
            }
            self.notices.push(Notice {
                words,
                element,
                frame,
            });
        }
        Ok(())
    }

    /// The notices that have gone, as against those that have changed their words.
    fn passed_notices(&self, tree: &Tree) -> impl Iterator<Item = &Notice> {
        self.notices.iter().filter(|notice| {
            tree.numbered(notice.element)
                .is_none_or(|node| tree.seen_text(tree.subtree(node)).text.trim().is_empty())
        })
    }

    /// The words of each notice that has gone, and the frame that shows it.
    pub fn passed(&self, tree: &Tree) -> Vec<(String, Option<Screenshot>)> {
        self.passed_notices(tree)
            .map(|notice| (notice.words.clone(), notice.frame.clone()))
            .collect()
    }

    pub fn all_hold(&self, page: &Page, tree: &Tree) -> PageResult<bool> {
        match self.check(page, tree) {
            Err(PageError::NotYet(_) | PageError::Protocol(_)) => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// "Not yet", naming each that does not hold and what is so instead.
    pub fn check(&self, page: &Page, tree: &Tree) -> PageResult<()> {
        let all = self.all;
        let url = page.tab()?.url;
        let mut unmet = Vec::new();
        for words in &all.expect {
            let has_passed = self
                .passed_notices(tree)
                .any(|notice| notice.words == *words);
            if !has_passed && !page.shows(tree, tree.all(), words)? {
                unmet.push(absent(page, tree, words));
            }
        }
        for words in &all.expect_gone {
            if page.shows(tree, tree.all(), words)? {
                unmet.push(format!("\"{words}\" to go, and it is still there"));
            }
        }
        for pattern in &all.expect_match {
            if !page.shows_a_match(tree, pattern)? {
                unmet.push(format!("text like /{pattern}/, and the page has none"));
            }
        }
        if all.expect_ready
            && let Some(why) = page.run::<Option<String>>("whyNotReady", ())?
        {
            unmet.push(format!("the page to be ready, and {why}"));
        }
        for glob in &all.expect_url {
            if !glob.matches(&url) {
                unmet.push(format!("a URL like {glob}, and it is {url}"));
            }
        }
        for pattern in &all.expect_request {
            if let Some(instead) = unanswered(page, pattern) {
                unmet.push(instead);
            }
        }
        let find = |target: &Target, wanted| {
            Ok::<_, PageError>(tree.find(&page.query(tree, target)?, None, wanted))
        };
        for (targets, wanted) in [
            (&all.expect_enabled, ENABLED),
            (&all.expect_disabled, DISABLED),
        ] {
            for target in targets {
                let state = enabled_state(page, tree, &find(target, Wanted::Seen)?);
                if state != wanted {
                    unmet.push(format!("{target} to be {wanted}, and it is {state}"));
                }
            }
        }
        for TargetCount(target, count) in &all.expect_count {
            let found = find(target, Wanted::Seen)?.len();
            if found != *count {
                unmet.push(format!("{count} of {target}, and there are {found}"));
            }
        }
        for TargetText(target, text) in &all.expect_value {
            let fields = find(target, Wanted::Field)?;
            if let Some(instead) = wrong_value(page, tree, &fields, text)? {
                unmet.push(format!("{target} to hold \"{text}\", and {instead}"));
            }
        }
        for text in &all.expect_no_value {
            if tree.has_a_field_with(text) {
                unmet.push(format!("no field to hold \"{text}\", and one does"));
            }
        }
        for TargetText(target, text) in &all.expect_in {
            let found = find(target, Wanted::Seen)?;
            let mut is_shown = false;
            for node in &found {
                is_shown = is_shown || page.shows(tree, tree.subtree(*node), text)?;
            }
            if !is_shown {
                let so = found.first().map_or("there is none".to_owned(), |node| {
                    format!("it shows \"{}\"", short(page, tree.text(*node)))
                });
                unmet.push(format!("\"{text}\" in {target}, and {so}"));
            }
        }
        if unmet.is_empty() {
            Ok(())
        } else {
            Err(PageError::NotYet(missed(&unmet)))
        }
    }

    pub fn unmet_under_dialog(&self, message: &str) -> Option<Failure> {
        let is_met = self.all.is_only_text()
            && self
                .all
                .expect
                .iter()
                .all(|words| collapse(message).contains(&collapse(words)));
        let hint = "Put the expectation on the `see-act dialog` step that answers it.";
        (!is_met).then(|| {
            Code::ExpectationMissed.because(
                format!("a dialog opened before the expectations held: \"{message}\""),
                hint,
            )
        })
    }
}

/// The state that all of the matches share, in words. Plain text is neither enabled nor disabled.
fn enabled_state(page: &Page, tree: &Tree, matches: &[usize]) -> &'static str {
    let is_control = |node: &usize| {
        let row = tree.row(*node);
        row.has(Flag::Control) || row.has(Flag::Clickable) || row.has(Flag::Disabled)
    };
    let is_styled_so = |node| {
        page.run_in(
            tree.context(node),
            "isStyledAsDisabled",
            (tree.row(node).number,),
        )
        .unwrap_or(false)
    };
    let are_disabled: Vec<bool> = matches
        .iter()
        .filter_map(|node| tree.ancestry(*node).find(is_control))
        .map(|node| tree.row(node).has(Flag::Disabled) || is_styled_so(node))
        .collect();
    match (are_disabled.contains(&false), are_disabled.contains(&true)) {
        (true, false) => ENABLED,
        (false, true) => DISABLED,
        (true, true) => "several controls, of which only some are disabled",
        (false, false) => "no control that can be seen",
    }
}

fn missed(unmet: &[String]) -> Failure {
    let hint =
        "The frame shows what came instead. If it was only slow, allow more time with --timeout.";
    Code::ExpectationMissed.because(format!("expected {}", unmet.join("; expected ")), hint)
}

fn short(page: &Page, text: &str) -> String {
    clipped(
        &page
            .with_state(|state| state.mask.secrets.clone())
            .mask(text),
        200,
    )
    .into_owned()
}

fn absent(page: &Page, tree: &Tree, words: &str) -> String {
    if !tree.seen_text(tree.all()).places_of(words).is_empty() {
        return format!("\"{words}\", which is in the page but under something that hides it");
    }
    let is_there = tree
        .find(&Query::Words(words), None, Wanted::Anything)
        .into_iter()
        .any(|node| !tree.is_in_sight(node) && tree.text(node).contains(words));
    if is_there {
        return format!("\"{words}\", which is in the page but cannot be seen");
    }
    let closest = tree
        .closest_to(words, Some(""))
        .into_iter()
        .find(|node| !tree.text(*node).is_empty());
    match closest {
        Some(node) => {
            let shown = short(page, &phrase_around(tree, node, words));
            format!("\"{words}\", and the page has only \"{shown}\"")
        }
        None => format!("\"{words}\", and it never appeared"),
    }
}

/// Markup may cut one phrase into pieces, as in `<b>2</b> <span>items</span> left`.
fn phrase_around(tree: &Tree, node: usize, words: &str) -> String {
    let element = tree.element(node);
    let is_about_as_long = |outer: &usize| tree.text(*outer).len() <= words.len() * 3 / 2;
    let is_in_sight = |outer: &usize| {
        tree.subtree(*outer)
            .all(|inner| !tree.row(inner).is_text() || tree.row(inner).is_seen())
    };
    let widest = tree
        .ancestry(element)
        .take_while(is_about_as_long)
        .take_while(is_in_sight)
        .last();
    tree.text(widest.unwrap_or(element)).to_owned()
}

fn unanswered(page: &Page, pattern: &RequestPattern) -> Option<String> {
    let mut alike = page.with_state(|state| state.network.of_this_step());
    alike.retain(|request| pattern.glob.matches(&request.url));
    if alike
        .iter()
        .any(|request| request.status.is_some() && pattern.matches(&request.url, request.status))
    {
        return None;
    }
    let so = alike
        .last()
        .map_or("none was answered".to_owned(), |request| {
            format!("{} got {}", request.url, request.outcome())
        });
    Some(format!("a request {pattern}, and {so}"))
}

/// What is so instead, unless the one field holds exactly this.
fn wrong_value(
    page: &Page,
    tree: &Tree,
    found: &[usize],
    wanted: &str,
) -> PageResult<Option<String>> {
    let seen: Vec<usize> = found
        .iter()
        .copied()
        .filter(|node| tree.row(*node).is_seen())
        .collect();
    let [node] = seen[..] else {
        return Ok(Some(format!("there are {} such fields", seen.len())));
    };
    let row = tree.row(node);
    if row.has(Flag::Password) {
        page.with_state(|state| state.mask.secrets.infer(wanted));
        let holds: bool = page.run_in(tree.context(node), "holds", (row.number, wanted))?;
        return Ok((!holds).then(|| "it holds another password".to_owned()));
    }
    let held = value_of(page, tree, node)?;
    Ok((held != wanted).then(|| format!("it holds \"{}\"", short(page, &held))))
}
