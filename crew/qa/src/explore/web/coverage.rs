//! How much was reached, what was not, and journeys that reach it again.

use std::collections::{BTreeMap, BTreeSet};

use crew_evidence::Result;
use crew_evidence::record::Explored;
use crew_evidence::text::{clipped, counted};
use see_act::{TextLine, Viewport};

use super::Knowledge;
use super::graph::{Graph, Route, Usage};
use super::guard::Reason;
use super::page::is_fit_to_expect;
use super::step::{Start, Step};
use super::visit::Visit;
use crate::checks::BEHIND_THE_SIGN_IN;
use crate::explore::app::App;
use crate::explore::case::{JourneyText, has_a_placeholder};
use crate::explore::named_few;
use crate::explore::suspect::markers_in;

const MOST_JOURNEYS: usize = 20;

/// By kind. A control counts as tried if it was on any viewport.
fn controls(knowledge: &Knowledge) -> BTreeMap<&str, (&str, Usage)> {
    let mut controls = BTreeMap::new();
    for (kind, (name, usage)) in knowledge
        .graphs
        .iter()
        .flat_map(|(_, graph)| &graph.controls)
    {
        let known = controls
            .entry(kind.as_str())
            .or_insert((name.as_str(), *usage));
        known.1 = known.1.max(*usage);
    }
    controls
}

pub fn counts(knowledge: &Knowledge) -> Explored {
    let graphs = || knowledge.graphs.iter().map(|(_, graph)| graph);
    let controls = controls(knowledge);
    Explored {
        states: graphs().map(|graph| graph.states().count()).sum(),
        controls: controls.len(),
        tried: controls
            .values()
            .filter(|(_, usage)| *usage == Usage::Tried)
            .count(),
        actions: graphs().map(|graph| graph.moves_made).sum(),
        duration_ms: knowledge.time_spent.as_millis() as u64,
        ..Explored::default()
    }
}

pub fn gaps(knowledge: &Knowledge) -> Vec<String> {
    let mut by_usage: BTreeMap<Usage, BTreeSet<String>> = BTreeMap::new();
    for (name, usage) in controls(knowledge).into_values() {
        by_usage
            .entry(usage)
            .or_default()
            .insert(clipped(name, 40).into_owned());
    }
    let mut gaps = Vec::new();
    for (usage, names) in by_usage {
        let controls = counted(names.len(), "control");
        let what = match usage {
            Usage::Tried => continue,
            Usage::Untried => {
                format!("{controls} that it did not get to, and what lies behind them")
            }
            Usage::Disabled => format!("{controls} that it never saw enabled"),
            Usage::Refused => format!("{controls} that it could not use"),
            Usage::LeftAlone(reason) => format!("{reason}, which it left alone"),
        };
        let advice = match usage {
            Usage::LeftAlone(Reason::ChangesData) => {
                ". To try that too, give --before a command that puts the data back, or add `--before true` if none is needed"
            }
            _ => "",
        };
        gaps.push(format!("{what}: {}{advice}", named_few(&names)));
    }
    for (viewport, graph) in &knowledge.graphs {
        if graph.first.is_none() {
            gaps.push(format!("the app on {viewport}, as the budget ran out"));
        }
    }
    if knowledge.graphs[0].1.begins_at_a_sign_in_form {
        gaps.push(BEHIND_THE_SIGN_IN.replace("a journey can", "--sign-in can"));
    }
    gaps
}

/// One for each form that was accepted, and then for each screen that those do not pass through.
pub fn covering_journeys(
    viewport: Viewport,
    graph: &mut Graph,
    app: &mut App,
) -> Result<Vec<JourneyText>> {
    let route_to = |state| match graph.moves_to(state) {
        Some(moves) => Route {
            start: Start::first_page(viewport),
            moves,
        },
        None => graph.state(state).route.clone(),
    };
    let mut to_screens = BTreeMap::new();
    for state in graph.states() {
        let route = route_to(state);
        let known = to_screens
            .entry(graph.state(state).screen)
            .or_insert(route.clone());
        if route.moves.len() < known.moves.len() {
            *known = route;
        }
    }
    let mut goals: Vec<_> = to_screens
        .into_iter()
        .map(|(screen, route)| (Some(screen), route))
        .collect();
    for (state, moves) in &graph.submissions {
        let mut route = route_to(*state);
        route.moves.extend(moves.iter().cloned());
        goals.push((None, route));
    }
    goals.sort_by_key(|(screen, route)| (screen.is_some(), std::cmp::Reverse(route.moves.len())));

    let mut covered = BTreeSet::new();
    let mut taken: Vec<Route> = Vec::new();
    let mut journeys = Vec::new();
    for (screen, route) in goals {
        let is_part_of_one = taken
            .iter()
            .any(|longer| longer.start == route.start && longer.moves.starts_with(&route.moves));
        let is_covered = is_part_of_one || screen.is_some_and(|screen| covered.contains(&screen));
        if is_covered || journeys.len() == MOST_JOURNEYS || app.side.cancel().is_set() {
            continue;
        }
        let Some(mut visit) = Visit::along(app, route.start, &route.moves)? else {
            continue;
        };
        covered.extend(
            visit
                .steps
                .iter()
                .map(|step| graph.screens.note(&step.after)),
        );
        let last_screen = graph.screens.note(&visit.page);
        let title = match route.moves.last() {
            Some(last) if screen.is_none() => last.to_string(),
            _ => graph.screens.name(last_screen).to_owned(),
        };
        visit.steps.iter_mut().for_each(expect_what_it_showed);
        let first_page = visit.page.shown.heading.clone();
        let expectations = (route.moves.is_empty() && !first_page.is_empty())
            .then(|| super::oracles::expect_text(&first_page));
        let mut journey = visit.journey(app, expectations.as_ref());
        journey.title = title;
        journeys.push(journey);
        taken.push(route);
    }
    Ok(journeys)
}

/// Our own text is the best sign that a step worked, and then a heading. Numbers change from day to day.
fn expect_what_it_showed(step: &mut Step) {
    let is_stable = |line: &&TextLine| {
        is_fit_to_expect(line)
            && !line.text.contains(|c: char| c.is_ascii_digit() || c == '*')
            && !has_a_placeholder(&line.text)
    };
    let mut lines = step.new_lines();
    lines.retain(|line| is_stable(line) && !step.before.shows(&line.text));
    let worth = |line: &&&TextLine| {
        (
            markers_in(&line.text).next().is_none(),
            line.is_notice,
            !line.is_heading,
        )
    };
    let expected = lines.iter().min_by_key(worth).map(|line| line.text.clone());
    if let Some(then) = step
        .lines
        .last_mut()
        .and_then(|line| line.expectations_mut())
    {
        then.expect.extend(expected);
    }
}
