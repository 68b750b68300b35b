//! Whether what a step should bring about has come about.

use crew_evidence::text::clipped;
use crew_evidence::{Code, Failure};

use crate::page::{Page, PageError, PageResult};
use crate::page_tree::{Flag, Query, Tree, Wanted};
use crate::request::{Expectations, RequestPattern, Target, TargetCount, TargetText};

pub struct Expected<'a>(pub &'a Expectations);

impl Expected<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.expect.is_empty() && self.is_only_text()
    }

    fn is_only_text(&self) -> bool {
        let all = self.0;
        all.expect_gone.is_empty()
            && all.expect_url.is_empty()
            && all.expect_count.is_empty()
            && all.expect_value.is_empty()
            && all.expect_in.is_empty()
            && all.expect_request.is_empty()
    }

    pub fn all_hold(&self, page: &Page, tree: &Tree) -> PageResult<bool> {
        match self.check(page, tree) {
            Err(PageError::NotYet(_) | PageError::Protocol(_)) => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// "Not yet", naming each that does not hold and what is so instead.
    pub fn check(&self, page: &Page, tree: &Tree) -> PageResult<()> {
        let all = self.0;
        let url = page.tab()?.url;
        let mut unmet = Vec::new();
        for words in &all.expect {
            if !tree.shows(tree.all(), words) {
                unmet.push(absent(page, tree, words));
            }
        }
        for words in &all.expect_gone {
            if tree.shows(tree.all(), words) {
                unmet.push(format!("\"{words}\" to go, and it is still there"));
            }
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
        for TargetText(target, text) in &all.expect_in {
            let found = find(target, Wanted::Seen)?;
            if !found
                .iter()
                .any(|node| tree.shows(tree.subtree(*node), text))
            {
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
        let is_met =
            self.is_only_text() && self.0.expect.iter().all(|words| message.contains(words));
        let hint = "Put the expectation on the `see-act dialog` step that answers it.";
        (!is_met).then(|| {
            Code::ExpectationMissed.because(
                format!("a dialog opened before the expectations held: \"{message}\""),
                hint,
            )
        })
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
            let element = tree
                .ancestry(node)
                .find(|node| !tree.row(*node).is_text())
                .unwrap_or(node);
            format!(
                "\"{words}\", and the page has only \"{}\"",
                short(page, tree.text(element))
            )
        }
        None => format!("\"{words}\", and it never appeared"),
    }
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
    let is_checked = row.states.iter().any(|state| state == "checked");
    let held = match &*row.role {
        "checkbox" | "radio" | "switch" => {
            (if is_checked { "checked" } else { "unchecked" }).to_owned()
        }
        _ => row.value.as_deref().unwrap_or(tree.text(node)).to_owned(),
    };
    Ok((held != wanted).then(|| format!("it holds \"{}\"", short(page, &held))))
}
