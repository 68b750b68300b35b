//! From a target to a point that a person could press, or to the reason why they could not.

mod refusals;

use std::collections::HashSet;

use crew_evidence::{Code, Secrets};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tracing::debug_span;

use super::virtual_lists::retry_through_lists;
use super::{FoundTarget, StepContext};
use crate::cdp::commands::Point;
use crate::page::{Page, PageError, PageResult};
use crate::page_tree::{Flag, Tree, Wanted};
use crate::reply::TargetElement;
use crate::request::Target;

/// Of a long run of equal matches, so many at each end are tried. A dialog's own comes last.
const DUPLICATES_TRIED: usize = 15;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Click,
    Type,
    /// A list to choose from, which may be read-only.
    Choose,
    Hover,
    Drop,
    /// It need only be in view.
    See,
}

/// A target that was found and can be reached.
pub struct Aimed<'a> {
    /// The tab that it is in.
    pub page: Page<'a>,
    pub tree: Tree,
    pub node: usize,
    /// In the main frame's layout viewport.
    pub point: Point,
    /// The same, in that of the target's own frame.
    pub own_point: Point,
}

impl Aimed<'_> {
    pub fn identify(&self, secrets: &Secrets) -> PageResult<FoundTarget> {
        identify(&self.page, &self.tree, self.node, secrets)
    }

    /// Calls a page function with the element's number and one more argument.
    pub fn run<T: serde::de::DeserializeOwned>(
        &self,
        page: &Page,
        function: &str,
        argument: impl Serialize,
    ) -> PageResult<T> {
        page.run_in(
            self.tree.context(self.node),
            function,
            (self.tree.row(self.node).number, argument),
        )
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Aim {
    At { point: Point, scrolled: bool },
    Refused { code: Code, why: String },
}

/// What is being looked for.
#[derive(Clone, Copy)]
struct Search<'a> {
    target: &'a Target,
    near: Option<&'a str>,
    purpose: Purpose,
    secrets: &'a Secrets,
}

/// Finds a target, brings it into view and checks that it can be seen and hit,
/// trying until the deadline.
pub fn aim<'a>(
    step: &StepContext<'a>,
    target: &Target,
    near: Option<&str>,
    purpose: Purpose,
) -> PageResult<Aimed<'a>> {
    aim_and(step, target, near, purpose, |_| Ok(()))
}

/// The same, with one more thing that must succeed on the same try.
pub fn aim_and<'a>(
    step: &StepContext<'a>,
    target: &Target,
    near: Option<&str>,
    purpose: Purpose,
    then: impl Fn(&mut Aimed) -> PageResult<()>,
) -> PageResult<Aimed<'a>> {
    let _span = debug_span!("locate").entered();
    let search = Search {
        target,
        near,
        purpose,
        secrets: step.secrets,
    };
    let found = retry_through_lists(&step.page(), |page, _| {
        let tree = page.read()?;
        let node = search.choose(page, &tree)?;
        let (own_point, point) = search.aim(page, &tree, node, false)?;
        let mut aimed = Aimed {
            page: page.clone(),
            tree,
            node,
            point,
            own_point,
        };
        then(&mut aimed)?;
        Ok(aimed)
    });
    match found {
        Err(PageError::NotYet(failure)) if failure.code == Code::TargetMissing => Err(search
            .explain_missing(&step.page())
            .unwrap_or(failure)
            .into()),
        other => other,
    }
}

/// Finds a target that is only to be read, wherever it is.
pub fn to_read(
    step: &StepContext,
    target: &Target,
    near: Option<&str>,
) -> PageResult<(Tree, usize)> {
    let _span = debug_span!("locate").entered();
    let search = Search {
        target,
        near,
        purpose: Purpose::See,
        secrets: step.secrets,
    };
    let found = retry_through_lists(&step.page(), |page, _| {
        let tree = page.read()?;
        let node = search.choose(page, &tree)?;
        Ok((tree, node))
    });
    match found {
        Err(PageError::NotYet(failure)) => Err(search
            .explain_missing(&step.page())
            .unwrap_or(failure)
            .into()),
        other => other,
    }
}

/// Where to click a node that has been found already, once it is in view.
pub fn point_on(page: &Page, tree: &Tree, node: usize, secrets: &Secrets) -> PageResult<Point> {
    let search = Search {
        target: &Target::Ref(tree.row(node).number),
        near: None,
        purpose: Purpose::Click,
        secrets,
    };
    search.aim(page, tree, node, false).map(|(_, point)| point)
}

/// Names a node for the reply, and finds a target that means it in another run.
pub fn identify(
    page: &Page,
    tree: &Tree,
    node: usize,
    secrets: &Secrets,
) -> PageResult<FoundTarget> {
    let (lasting, near) = match tree.unique_target(node) {
        Some(unique) => unique,
        None => (selector(page, tree, node)?, None),
    };
    let (role, name) = tree.role_and_name(node, secrets);
    let element = TargetElement {
        role: role.to_owned(),
        name,
        r#ref: format!("e{}", tree.row(node).number),
        target: lasting.to_string(),
        r#in: near.clone(),
    };
    Ok(FoundTarget {
        element,
        lasting,
        near,
    })
}

/// A target for a node that no words tell apart.
pub fn selector(page: &Page, tree: &Tree, node: usize) -> PageResult<Target> {
    let number = tree.row(node).number;
    page.run_in(tree.context(node), "selectorAt", (number,))
        .map(Target::Css)
}

impl Search<'_> {
    fn candidates(&self, page: &Page, tree: &Tree) -> PageResult<Vec<usize>> {
        let wanted = if matches!(self.purpose, Purpose::Type | Purpose::Choose) {
            Wanted::Field
        } else {
            Wanted::Anything
        };
        Ok(tree.find(&page.query(tree, self.target)?, self.near, wanted))
    }

    /// Among equal matches, the one that a person could act on now.
    fn choose(&self, page: &Page, tree: &Tree) -> PageResult<usize> {
        let candidates = self.candidates(page, tree)?;
        let first = match candidates[..] {
            [] => return Err(self.missing(page)?),
            [only] => return Ok(only),
            [first, ..] => first,
        };
        let minds_disabled = matches!(
            self.purpose,
            Purpose::Click | Purpose::Type | Purpose::Choose
        );
        let is_likely = |node: &usize| {
            tree.is_in_sight(*node) && !(minds_disabled && tree.row(*node).has(Flag::Disabled))
        };
        let likely: Vec<usize> = candidates.iter().copied().filter(is_likely).collect();
        // What lies behind a dialog can be seen, but is not what was meant.
        let purpose = if self.purpose == Purpose::See {
            Purpose::Drop
        } else {
            self.purpose
        };
        let trial = Search { purpose, ..*self };
        let mut usable = Vec::new();
        for (place, &node) in likely.iter().enumerate() {
            if place >= DUPLICATES_TRIED && place + DUPLICATES_TRIED < likely.len() {
                continue;
            }
            match trial.aim(page, tree, node, true) {
                // A native box and the one that is drawn for it are pressed at one place.
                Ok(_) if shares_its_place(page, tree, node, usable.last())? => {}
                Ok(_) => usable.push(node),
                Err(PageError::NotYet(_)) => {}
                Err(error) => return Err(error),
            }
        }
        if usable.len() > 1 {
            usable = likeliest(page, tree, usable)?;
        }
        match usable[..] {
            [] => Ok(likely.first().copied().unwrap_or(first)),
            [only] => Ok(only),
            _ => {
                let has_skipped_some = likely.len() > 2 * DUPLICATES_TRIED;
                let count = if has_skipped_some {
                    likely.len()
                } else {
                    usable.len()
                };
                Err(self.ambiguous(tree, &usable, count).into())
            }
        }
    }

    /// The point in the target's own frame, and in the main one, through every frame between.
    fn aim(
        &self,
        page: &Page,
        tree: &Tree,
        node: usize,
        is_trial: bool,
    ) -> PageResult<(Point, Point)> {
        // A scroll moves sticky bars and wakes lazy content, so what was aimed at is
        // checked once it is drawn.
        let mut tries_left = if is_trial { 0 } else { 3 };
        loop {
            let mut has_scrolled = false;
            let mut take = |aim| match aim {
                Aim::At { point, scrolled } => {
                    has_scrolled |= scrolled;
                    Ok(point)
                }
                Aim::Refused { code, why } => Err(PageError::NotYet(code.because(
                    format!("{} {why}", tree.describe(node, self.secrets)),
                    hint_for(code),
                ))),
            };
            let own_point = take(page.run_in(
                tree.context(node),
                "aim",
                (tree.row(node).number, self.purpose, is_trial),
            )?)?;
            let mut point = own_point;
            for frame in tree.frames_around(node) {
                point = take(page.run_in(
                    tree.context(frame),
                    "aimThrough",
                    (tree.row(frame).number, point, is_trial),
                )?)?;
            }
            if !has_scrolled || tries_left == 0 {
                return Ok((own_point, point));
            }
            tries_left -= 1;
            // The browser learns where another process's frame lies only a frame later.
            for _ in 0..=tree.frames_around(node).count() * 2 {
                page.run::<IgnoredAny>("nextFrame", ())?;
            }
        }
    }
}

fn shares_its_place(
    page: &Page,
    tree: &Tree,
    node: usize,
    other: Option<&usize>,
) -> PageResult<bool> {
    match other.filter(|other| tree.context(**other) == tree.context(node)) {
        Some(other) => {
            let numbers = (tree.row(node).number, tree.row(*other).number);
            page.run_in(tree.context(node), "haveOnePlace", numbers)
        }
        None => Ok(false),
    }
}

/// Of equal matches, those in an open menu or dialog. Links to one place are as good as each other.
fn likeliest(page: &Page, tree: &Tree, mut nodes: Vec<usize>) -> PageResult<Vec<usize>> {
    let mut on_top = Vec::new();
    let mut destinations = HashSet::new();
    for &node in &nodes {
        let number = tree.row(node).number;
        if page.run_in(tree.context(node), "isInAPopup", (number,))? {
            on_top.push(node);
        }
        destinations.insert(page.run_in::<Option<String>>(
            tree.context(node),
            "destinationOf",
            (number,),
        )?);
    }
    if !on_top.is_empty() {
        nodes = on_top;
    }
    if destinations.len() == 1 && !destinations.contains(&None) {
        nodes.truncate(1);
    }
    Ok(nodes)
}

fn hint_for(code: Code) -> &'static str {
    match code {
        Code::Covered => "Dismiss what covers it first. If a person cannot, that is the defect.",
        Code::Invisible => {
            "If hovering or opening something reveals it, do that first. Otherwise that is the defect."
        }
        Code::CutOff => {
            "If a control moves it into view, use that first. Otherwise that is the defect."
        }
        _ => "Do first whatever should enable it. If nothing does, that is the defect.",
    }
}
