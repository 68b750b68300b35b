//! What each page shows.

use std::cmp::Ordering;
use std::path::Path;

use askama::Template;
use crew_dispatcher::{Crew, Listing, Objections, Phase, State, Status, Tally, Task, TaskLine};
use crew_evidence::{Failure, Result};

#[derive(Template)]
#[template(path = "overview.html")]
pub struct Overview {
    status: Status,
}

#[derive(Template)]
#[template(path = "tasks.html")]
pub struct TaskList {
    pub page: crew_dispatcher::TaskPage,
    pub listing: Listing,
}

#[derive(Template)]
#[template(path = "task.html")]
pub struct TaskPage {
    task: Task,
    spent: Tally,
}

#[derive(Template)]
#[template(path = "refusal.html")]
pub struct Refusal {
    pub failure: Failure,
}

#[derive(Template)]
#[template(path = "signed_out.html")]
pub struct SignedOut;

/// Asks whether a task is to land in spite of security's findings.
/// It never changes while it is open.
#[derive(Template)]
#[template(path = "confirmation.html")]
pub struct Confirmation {
    task: TaskLine,
    objections: Objections,
}

impl Confirmation {
    pub fn of(crew: &Crew, id: i64) -> Result<Self> {
        Ok(Self {
            task: crew.task(id)?.line,
            objections: crew.objections(id)?,
        })
    }
}

impl Overview {
    pub fn of(crew: &Crew) -> Result<Self> {
        let mut status = crew.status()?;
        status
            .running
            .sort_by_key(|task| std::cmp::Reverse(task.phase));
        Ok(Self { status })
    }

    fn groups(&self) -> [(&'static str, &'static str, &[TaskLine]); 3] {
        [
            ("Running", "running", &self.status.running),
            ("Queued", "queued", &self.status.queued),
            ("Recently done", "done", &self.status.done),
        ]
    }
}

impl TaskList {
    /// This list with another state, or from another task on.
    fn address(&self, state: Option<State>, before: Option<i64>) -> String {
        let pairs = [
            ("project", self.listing.project.clone()),
            ("state", state.map(|state| state.name().to_owned())),
            ("before", before.map(|id| id.to_string())),
        ];
        let given = pairs
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)));
        format!(
            "/tasks?{}",
            url::form_urlencoded::Serializer::new(String::new())
                .extend_pairs(given)
                .finish()
        )
    }

    /// Each tab's name and address, and whether it is the one that is shown.
    fn tabs(&self) -> Vec<(&'static str, String, bool)> {
        let states = [None].into_iter().chain(State::ALL.map(Some));
        states
            .map(|state| {
                (
                    state.map_or("all", State::name),
                    self.address(state, None),
                    state == self.listing.state,
                )
            })
            .collect()
    }

    fn older(&self) -> Option<String> {
        self.page
            .next
            .map(|next| self.address(self.listing.state, Some(next)))
    }
}

impl TaskPage {
    pub fn of(crew: &Crew, id: i64) -> Result<Self> {
        Ok(Self {
            task: crew.task(id)?,
            spent: crew.measure(Some(id))?.total,
        })
    }

    /// Its text's first line, and the rest.
    fn text(&self) -> (&str, &str) {
        let text = self.task.line.text.trim();
        text.split_once('\n').unwrap_or((text, ""))
    }

    /// The title and the name of each.
    fn reports(&self) -> Vec<(String, String)> {
        let titled = |name: String| match name.trim_end_matches(".html").split_once("/report-") {
            Some(("qa", attempt)) => (format!("QA, attempt {attempt}"), name.clone()),
            Some(("checks", attempt)) => {
                (format!("Code's checks, attempt {attempt}"), name.clone())
            }
            Some((_, attempt)) => (format!("Reproduction, attempt {attempt}"), name.clone()),
            None => ("Summary, in Markdown".to_owned(), name),
        };
        self.task
            .reports
            .iter()
            .map(|file| titled(report_name(&self.task, file)))
            .collect()
    }
}

pub fn report_name(task: &Task, file: &Path) -> String {
    file.strip_prefix(&task.folder)
        .unwrap_or(file)
        .to_string_lossy()
        .into_owned()
}

fn tone(task: &TaskLine) -> &'static str {
    match task.state {
        State::Parked => "wait",
        State::Running => "busy",
        State::Done => "pass",
        State::Queued | State::Cancelled => "idle",
    }
}

/// Each phase, and whether the task is past it, at it or short of it.
fn progress(task: &TaskLine) -> Vec<(Phase, &'static str)> {
    let place = |phase: &Phase| match phase.cmp(&task.phase) {
        Ordering::Less => "past",
        Ordering::Equal => "now",
        Ordering::Greater => "",
    };
    task.phases().map(|phase| (phase, place(&phase))).collect()
}

fn when(time: &str) -> String {
    format!(
        "{} UTC",
        time.get(..16).unwrap_or_default().replace('T', " ")
    )
}

/// Text, and whether each piece of it stood in backticks.
fn with_code(text: &str) -> Vec<(&str, bool)> {
    text.split('`')
        .zip([false, true].into_iter().cycle())
        .collect()
}
