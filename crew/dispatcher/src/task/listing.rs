//! Lists of tasks.

use crew_evidence::Result;
use crew_store::queue::{Filter, State, TaskRow};
use serde::{Deserialize, Deserializer};

use super::TaskPage;
use crate::crew::Crew;
use crate::json::from_store;
use crate::pipeline::TaskRequest;

/// A search reads so many tasks at a time.
const BATCH: i64 = 500;

#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Listing {
    /// Only this project's
    pub project: Option<String>,
    /// Only those that are queued, running, parked, done or cancelled
    #[arg(long, value_parser = state)]
    #[serde(deserialize_with = "named_state")]
    pub state: Option<State>,
    /// Only the one with this number, and those whose text has all of these words
    #[arg(long, value_name = "WORDS")]
    pub search: Option<String>,
    /// Only those older than this task
    #[arg(long, value_name = "TASK")]
    pub before: Option<i64>,
    /// At most this many, up to 1000 [default: 50]
    #[arg(long, value_name = "N")]
    pub limit: Option<u16>,
}

fn state(name: &str) -> Result<State, &'static str> {
    State::named(name).ok_or("a state is queued, running, parked, done or cancelled")
}

fn named_state<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<State>, D::Error> {
    Option::<String>::deserialize(deserializer)?
        .as_deref()
        .map(state)
        .transpose()
        .map_err(serde::de::Error::custom)
}

fn matches(task: &TaskRow, search: &str) -> bool {
    let text = from_store::<TaskRequest>(&task.brief)
        .unwrap_or_default()
        .text
        .to_lowercase();
    let is_its_number = search.trim().trim_start_matches('#').parse() == Ok(task.id);
    is_its_number
        || search
            .to_lowercase()
            .split_whitespace()
            .all(|word| text.contains(word))
}

impl Crew {
    /// Newest first.
    pub fn tasks(&self, listing: &Listing) -> Result<TaskPage> {
        let limit = usize::from(listing.limit.unwrap_or(50).clamp(1, 1000));
        let filter = Filter {
            project: listing.project.clone(),
            state: listing.state,
            before: listing.before,
            limit: limit as i64 + 1,
            ..Filter::default()
        };
        let rows = match &listing.search {
            Some(search) => self.search(filter, search)?,
            None => self.queue(|queue| queue.tasks(&filter))?,
        };
        // An unknown project is an error, not an empty list.
        if rows.is_empty()
            && let Some(id) = &listing.project
        {
            self.project(id)?;
        }
        TaskPage::of(&rows, limit)
    }

    /// The text lies in JSON, and SQLite knows the letter case of ASCII only, so the search is done here.
    fn search(&self, filter: Filter, search: &str) -> Result<Vec<TaskRow>> {
        let wanted = filter.limit as usize;
        let mut batch = Filter {
            limit: BATCH,
            ..filter
        };
        let mut found = Vec::new();
        while found.len() < wanted {
            let rows = self.queue(|queue| queue.tasks(&batch))?;
            let Some(last) = rows.last() else { break };
            batch.before = Some(last.id);
            found.extend(rows.into_iter().filter(|row| matches(row, search)));
        }
        Ok(found)
    }
}
