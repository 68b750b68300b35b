//! What each of Hazel's calls costs her. Pure.

use std::collections::BTreeMap;

use crew_evidence::{Code, Result};
use crew_judge::Command;
use see_act::{Request as See, Viewport};
use term_act::Request as Term;

/// Each has the same allowance. A window of any other size is a desktop's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purse {
    Desktop,
    Mobile,
    Terminal,
}

impl From<Viewport> for Purse {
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
    spent: BTreeMap<Purse, u32>,
    /// The viewport that the browser is in.
    pub current: Purse,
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
            current: Purse::Desktop,
        }
    }

    /// The purses that it would be charged to, unless one of them is empty.
    pub fn quote(&self, command: &Command) -> Result<Vec<Purse>> {
        let purses = match command {
            Command::See(
                See::Open(_)
                | See::Viewport(_)
                | See::Aria(_)
                | See::Requests
                | See::Console
                | See::Wait(_)
                | See::Inspect(_)
                | See::Compose(_)
                | See::Close,
            ) => Vec::new(),
            Command::See(request) => request
                .viewports_of_shot()
                .map_or(vec![self.current], |named| {
                    named.into_iter().map(Purse::from).collect()
                }),
            Command::Term(_) if moves_on(command) => vec![Purse::Terminal],
            _ => Vec::new(),
        };
        match purses.iter().find(|purse| self.spent.get(purse).is_some_and(|spent| *spent >= self.allowance)) {
            None => Ok(purses),
            Some(empty) => Err(Code::Refused.because(
                format!("you have used all {} of your {} steps", self.allowance, format!("{empty:?}").to_lowercase()),
                "Opening, outlines, waits, inspect and image work are still free. Give your verdict, and name what you could not try with --missing.",
            )),
        }
    }

    pub fn charge(&mut self, purses: Vec<Purse>) {
        purses
            .into_iter()
            .for_each(|purse| *self.spent.entry(purse).or_default() += 1);
    }
}
