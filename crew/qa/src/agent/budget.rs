//! What each of Hazel's calls costs her. Pure.

use std::collections::BTreeMap;

use crew_evidence::{Code, Result};
use crew_session::Command;
use see_act::{Request as See, Viewport};
use term_act::Request as Term;

/// Each has the same allowance. A window of any other size is a desktop's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BudgetKind {
    Desktop,
    Mobile,
    Terminal,
}

impl BudgetKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl From<Viewport> for BudgetKind {
    fn from(viewport: Viewport) -> Self {
        if viewport == Viewport::Mobile {
            Self::Mobile
        } else {
            Self::Desktop
        }
    }
}

pub struct Budget {
    allowance: u32,
    spent: BTreeMap<BudgetKind, u32>,
    /// The viewport that the browser is in.
    pub current: BudgetKind,
}

/// Whether it must wait until the step before it has been observed.
pub fn moves_on(command: &Command) -> bool {
    match command {
        Command::See(request) => !matches!(request, See::Close),
        Command::Term(request) => matches!(request, Term::Run(_) | Term::Start(_) | Term::Probe(_)),
        other => matches!(other, Command::Edit(_) | Command::Verdict(_)),
    }
}

impl Budget {
    pub fn new(allowance: u32) -> Self {
        Self {
            allowance,
            spent: BTreeMap::new(),
            current: BudgetKind::Desktop,
        }
    }

    /// The budgets that it would take one step from. It is refused if one of them is used up.
    pub fn cost_of(&self, command: &Command) -> Result<Vec<BudgetKind>> {
        let kinds = match command {
            Command::See(request) if is_free(request) => Vec::new(),
            Command::See(request) => match request.viewports_of_shot() {
                Some(viewports) => viewports.into_iter().map(BudgetKind::from).collect(),
                None => vec![self.current],
            },
            Command::Term(_) if moves_on(command) => vec![BudgetKind::Terminal],
            _ => Vec::new(),
        };
        for kind in &kinds {
            if self
                .spent
                .get(kind)
                .is_some_and(|spent| *spent >= self.allowance)
            {
                let name = kind.name();
                return Err(Code::Refused.because(
                    format!("you have used all {} of your {name} steps", self.allowance),
                    "Opening, outlines, waits, inspect and image work are still free. Give your verdict, and name what you could not try with --missing.",
                ));
            }
        }
        Ok(kinds)
    }

    /// For the kind of step that a command is.
    pub fn left_after(&self, command: &Command) -> Option<(BudgetKind, u32)> {
        let kind = match command {
            Command::See(_) => self.current,
            Command::Term(_) => BudgetKind::Terminal,
            _ => return None,
        };
        Some((
            kind,
            self.allowance
                .saturating_sub(self.spent.get(&kind).copied().unwrap_or(0)),
        ))
    }

    pub fn has_run_out(&self) -> bool {
        self.spent.values().any(|spent| *spent >= self.allowance)
    }

    pub fn charge(&mut self, kinds: Vec<BudgetKind>) {
        for kind in kinds {
            *self.spent.entry(kind).or_default() += 1;
        }
    }
}

/// Any other verb of the browser, a new one too, costs a step.
fn is_free(request: &See) -> bool {
    matches!(
        request,
        See::Open(_)
            | See::Viewport(_)
            | See::Aria(_)
            | See::Requests
            | See::Console
            | See::Wait(_)
            | See::Read(_)
            | See::Inspect(_)
            | See::Compose(_)
            | See::Close
    )
}
