//! The overview, and the list of all tasks.

use askama::Template;
use crew_dispatcher::{Crew, Listing, ProjectLine, State};
use crew_evidence::Result;

use super::task_state::TaskState;

#[derive(Template)]
#[template(path = "overview.html")]
pub struct Overview {
    /// Only its project is set.
    listing: Listing,
    projects: Vec<ProjectLine>,
    parked: Vec<TaskState>,
    /// Each with its title.
    groups: [(&'static str, State, Vec<TaskState>); 3],
    /// The names of the states that have more tasks than are listed.
    more: Vec<&'static str>,
}

#[derive(Template)]
#[template(path = "tasks.html")]
pub struct TaskList {
    listing: Listing,
    projects: Vec<ProjectLine>,
    tasks: Vec<TaskState>,
    /// The `before` of the next page.
    next: Option<i64>,
}

impl Overview {
    pub fn of(crew: &Crew, project: Option<String>) -> Result<Self> {
        let mut status = crew.status(project.as_deref())?;
        // The order holds as they go from phase to phase.
        status.running.reverse();
        Ok(Self {
            listing: Listing {
                project,
                ..Listing::default()
            },
            projects: status.projects,
            parked: TaskState::of_each(crew, status.parked)?,
            groups: [
                (
                    "In progress",
                    State::Running,
                    TaskState::of_each(crew, status.running)?,
                ),
                (
                    "Queued",
                    State::Queued,
                    TaskState::of_each(crew, status.queued)?,
                ),
                (
                    "Recently done",
                    State::Done,
                    TaskState::of_each(crew, status.done)?,
                ),
            ],
            more: status.more,
        })
    }

    /// Of the whole list, if this page has only a part of it.
    fn address_of_all(&self, state: &State) -> Option<String> {
        self.more
            .contains(&state.name())
            .then(|| address(&self.listing, Some(*state), None))
    }
}

impl TaskList {
    pub fn of(crew: &Crew, listing: Listing) -> Result<Self> {
        let page = crew.tasks(&listing)?;
        Ok(Self {
            projects: crew.project_lines()?,
            tasks: TaskState::of_each(crew, page.tasks)?,
            next: page.next,
            listing,
        })
    }

    /// Each tab's name and address, and whether it is the one that is shown.
    fn tabs(&self) -> Vec<(&'static str, String, bool)> {
        let states = [None].into_iter().chain(State::ALL.map(Some));
        let tab = |state: Option<State>| {
            let name = state.map_or("all", State::name);
            (
                name,
                address(&self.listing, state, None),
                state == self.listing.state,
            )
        };
        states.map(tab).collect()
    }

    fn older(&self) -> Option<String> {
        Some(address(&self.listing, self.listing.state, Some(self.next?)))
    }
}

/// The list with another state, or from another task on.
fn address(listing: &Listing, state: Option<State>, before: Option<i64>) -> String {
    let pairs = [
        ("project", listing.project.clone()),
        ("search", listing.search.clone()),
        ("state", state.map(|state| state.name().to_owned())),
        ("before", before.map(|id| id.to_string())),
    ];
    let given = pairs
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(given)
        .finish();
    format!("/tasks?{query}")
}
