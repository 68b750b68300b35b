//! What the steps of a record did, so that two attempts can be compared. Pure.

use crew_evidence::record::Capture;
use crew_evidence::words;
use crew_session::Command;
use see_act::Request;

use super::script::commands_of;
use crate::recorded_journey::without_expectations;

/// What a step did, without what it expected. Equal for the same thing done twice.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub viewport: Option<String>,
    pub words: Vec<String>,
}

pub fn gives_any_input(capture: &Capture) -> bool {
    commands_of(capture).iter().any(gives_input)
}

/// Or else the last page that was opened.
pub fn last_action<'a>(
    mut captures: impl DoubleEndedIterator<Item = &'a Capture> + Clone,
) -> Option<&'a Capture> {
    let action = captures.clone().rfind(|capture| gives_any_input(capture));
    action.or_else(|| captures.rfind(|capture| commands_of(capture).iter().any(opens)))
}

/// What a person did in these steps. Opening a page counts only if nothing else was done.
pub fn actions_of<'a>(captures: impl Iterator<Item = &'a Capture> + Clone) -> Vec<Action> {
    let of_kind = |is_wanted: fn(&Command) -> bool| -> Vec<Action> {
        let of_capture = |capture: &Capture| {
            let commands = commands_of(capture).into_iter().filter(is_wanted);
            commands
                .map(|command| Action::of(&command, capture))
                .collect::<Vec<_>>()
        };
        captures.clone().flat_map(of_capture).collect()
    };
    let actions = of_kind(gives_input);
    if actions.is_empty() {
        of_kind(opens)
    } else {
        actions
    }
}

/// Every action and opening, to look for another attempt's among.
pub fn all_actions_of(captures: &[Capture]) -> Vec<Action> {
    let of_capture = |capture| {
        commands_of(capture)
            .into_iter()
            .map(move |command| Action::of(&command, capture))
    };
    captures.iter().flat_map(of_capture).collect()
}

fn opens(command: &Command) -> bool {
    matches!(command, Command::See(Request::Open(_)))
}

fn gives_input(command: &Command) -> bool {
    use term_act::Request as Term;
    match command {
        Command::See(request) => !matches!(
            request,
            Request::Open(_)
                | Request::Viewport(_)
                | Request::Shot(_)
                | Request::Wait(_)
                | Request::Inspect(_)
                | Request::Read(_)
                | Request::Scroll(_)
        ),
        Command::Term(request) => !matches!(request, Term::Wait(_) | Term::Stop),
        _ => false,
    }
}

impl Action {
    fn of(command: &Command, capture: &Capture) -> Self {
        let words = match command {
            Command::See(Request::Open(_)) => {
                let url = url::Url::parse(&capture.subject).ok();
                let path = url
                    .as_ref()
                    .map_or("/", |url| &url[url::Position::BeforePath..]);
                ["see-act", "open", path].map(str::to_owned).into()
            }
            Command::See(request) => [vec!["see-act".to_owned()], words::of(request)].concat(),
            Command::Term(request) => [vec!["term-act".to_owned()], words::of(request)].concat(),
            _ => Vec::new(),
        };
        Self {
            viewport: capture.outcome["viewport"].as_str().map(str::to_owned),
            words: without_expectations(words),
        }
    }

    pub fn line(&self) -> String {
        let line = words::line(self.words.iter().map(String::as_str));
        match &self.viewport {
            Some(viewport) => format!("`{line}` on {viewport}"),
            None => format!("`{line}`"),
        }
    }
}
