//! Gathers the signs that a judge asks of a page.

use std::ops::Range;
use std::sync::LazyLock;

use crew_evidence::Secrets;
use crew_evidence::secrets::MASK;
use regex::Regex;
use serde::Deserialize;

use crate::act::StepContext;
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::{Flag, Tree};
use crate::signs::{IdleClick, PageSigns, StackTrace};

/// A form with more fields than this does more than sign in.
const MOST_SIGN_IN_FIELDS: usize = 3;
const MOST_TRACES_TRIED: usize = 20;
/// How many letters before a stack trace may announce it.
const LEAD_IN: usize = 300;

/// A frame, or a heading, as Python, JavaScript, Java, .NET, Ruby, PHP, Go and Rust print them.
static STACK_TRACE: LazyLock<Regex> = LazyLock::new(|| {
    let frames = [
        r#"File "[^"]{1,200}", line \d+, in \S+"#,
        r"Traceback \(most recent call last\)",
        r"\bat (?:(?:async |new )?\S{1,100} \()?\S{1,200}:\d+:\d+\)",
        r"\bat \S{0,200}\.[a-z]{2,6}(?:\?\S*)?:\d+:\d+",
        r"\bat [\w.$/<>]+\([\w$]+\.(?:java|kt|scala|groovy):\d+\)",
        r"\bat [\w.<>`+]+\([^)]{0,200}\) in \S+:line \d+",
        r"\S{1,200}\.rb:\d+:in [`']",
        r"#\d+ \S+\.php\(\d+\):",
        r"(?:Fatal error|Parse error|Warning) ?: .{1,300}? in \S+\.php(?: on line |:)\d+",
        r"\b(?:Type|Reference)Error: (?:Cannot (?:read|set) propert|\S+ is not (?:a function|defined))",
        r"goroutine \d+ \[running\]",
        r"panicked at \S+:\d+",
    ];
    Regex::new(&frames.join("|")).expect("the pattern is valid")
});

static ANNOUNCES_AN_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)something went wrong|(server|application|unexpected|runtime|uncaught|fatal) (error|exception)|an error (has )?occurred|\.php on line",
    )
    .expect("the pattern is valid")
});

static SIGNS_IN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(sign|log) ?(in|on)\b").expect("the pattern is valid"));

pub fn of_page(step: &StepContext, tree: &Tree, lists_links: bool) -> PageResult<PageSigns> {
    let page = step.page();
    let mut signs = PageSigns {
        is_sign_in_form: is_sign_in_form(tree),
        ..PageSigns::default()
    };
    // The page may be on its way to another already.
    if let Some(main) = tree.contexts().next() {
        if lists_links {
            signs.links = or_default(page.run_in(main, "allLinks", ()))?;
        }
        signs.shows_loading = or_default(page.run_in(main, "showsLoading", ()))?;
    }
    signs.stack_trace = or_default(stack_trace(&page, tree, step.secrets))?;
    Ok(signs)
}

fn or_default<T: Default>(answer: PageResult<T>) -> PageResult<T> {
    match answer {
        Err(PageError::Protocol(_)) => Ok(T::default()),
        other => other,
    }
}

fn is_sign_in_form(tree: &Tree) -> bool {
    let seen = || {
        tree.all()
            .map(|node| tree.row(node))
            .filter(|row| row.is_seen())
    };
    let says_so = |role: &str| seen().any(|row| &*row.role == role && SIGNS_IN.is_match(&row.name));
    let fields = seen().filter(|row| row.has(Flag::Field)).count();
    let passwords = seen().filter(|row| row.has(Flag::Password)).count();
    fields <= MOST_SIGN_IN_FIELDS && (passwords == 1 || (passwords == 0 && says_so("heading")))
}

/// The first that is shown as an error, or else the first.
fn stack_trace(page: &Page, tree: &Tree, secrets: &Secrets) -> PageResult<Option<StackTrace>> {
    let seen = tree.seen_text(tree.all());
    let has_controls = tree.all().any(|node| tree.row(node).has(Flag::Control));
    let has_headings = tree
        .all()
        .filter(|node| &*tree.row(*node).role == "heading")
        .count()
        > 1;
    let mut first = None;
    for found in STACK_TRACE.find_iter(&seen.text).take(MOST_TRACES_TRIED) {
        let Some(element) = seen
            .nodes_in(found.range())
            .first()
            .map(|text| tree.element(*text))
        else {
            continue;
        };
        let before = seen.text[..found.start()].char_indices().nth_back(LEAD_IN);
        let lead_in = before.map_or(0, |(at, _)| at);
        let is_the_whole_page = !has_controls && !has_headings && lead_in == 0;
        let is_an_error = is_the_whole_page
            || ANNOUNCES_AN_ERROR.is_match(&seen.text[lead_in..found.end()])
            || page.run_in(
                tree.context(element),
                "isShownAsAnError",
                (tree.row(element).number,),
            )?;
        // The words may hold only a part of a secret, which masking them would not find.
        let meets =
            |secret: &Range<usize>| secret.start < found.end() && found.start() < secret.end;
        let is_secret = secrets.find(&seen.text).iter().any(meets);
        let trace = StackTrace {
            words: if is_secret { MASK } else { found.as_str() }.to_owned(),
            is_an_error,
        };
        if is_an_error {
            return Ok(Some(trace));
        }
        first.get_or_insert(trace);
    }
    Ok(first)
}

/// A plain click on a control, once the page has settled.
pub struct Click<'a> {
    pub control: u32,
    pub changes: &'a [String],
    /// The URL differs from before, but only after its `#`.
    pub has_a_new_fragment: bool,
    pub has_unseen_difference: bool,
}

/// What `judgeClick` in click.js says.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Judgement {
    Sound,
    Doubtful,
    Redrew,
    Dead,
}

impl Click<'_> {
    /// None if anything came of it, or nothing should have.
    pub fn judge(&self, page: &Page, tree: &Tree) -> Option<IdleClick> {
        let only_has_a_new_fragment = self.changes.len() == 1 && self.has_a_new_fragment;
        if !self.changes.is_empty() && !only_has_a_new_fragment {
            let has_lost_an_item = self.changes.iter().any(|line| line.contains("menuitem"));
            let is_idle = has_lost_an_item
                && page.run("hasOnlyClosedItsMenu", ()).unwrap_or(false)
                && !has_an_unseen_effect(page, tree);
            return is_idle.then_some(IdleClick::ClosedItsMenu);
        }
        let node = tree.numbered(self.control)?;
        if has_an_unseen_effect(page, tree) {
            return None;
        }
        let judgement = page.run_in(tree.context(node), "judgeClick", (self.control,));
        let is_in_doubt = self.has_unseen_difference || self.has_a_new_fragment;
        match judgement.ok()? {
            Judgement::Sound => None,
            Judgement::Dead if !is_in_doubt => Some(IdleClick::Dead),
            Judgement::Redrew if !is_in_doubt => Some(IdleClick::Redrew),
            Judgement::Dead | Judgement::Redrew | Judgement::Doubtful => Some(IdleClick::Doubtful),
        }
    }
}

/// Whether something was sent, stored, copied or the like.
fn has_an_unseen_effect(page: &Page, tree: &Tree) -> bool {
    let has_left_the_page = page.with_state(|state| {
        state.network.has_sent || state.chooser.is_some() || !state.downloads.is_empty()
    });
    let has_an_effect = |context| page.run_in(context, "hasHadAnEffect", ()).unwrap_or(true);
    has_left_the_page || tree.contexts().any(has_an_effect)
}
