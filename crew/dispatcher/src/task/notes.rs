//! What is said of a task as it goes: notes, and a line for each phase.

use std::time::{Duration, UNIX_EPOCH};

use crew_evidence::Result;
use crew_store::queue::Event;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::crew::Crew;
use crate::json::{from_store, to_store};
use crate::pipeline::Phase;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Person,
    Crew,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    #[serde(default)]
    pub time: String,
    pub by: Author,
    pub text: String,
}

/// What one phase found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub phase: Phase,
    pub text: String,
    pub milliseconds: u64,
}

impl Author {
    pub(crate) fn note(self, text: &str) -> Event {
        #[derive(Serialize)]
        struct Body<'a> {
            by: Author,
            text: &'a str,
        }
        Event {
            kind: "note".to_owned(),
            body: to_store(&Body { by: self, text }),
        }
    }
}

impl Entry {
    pub fn seconds(&self) -> f64 {
        self.milliseconds as f64 / 1000.0
    }

    pub(crate) fn event(&self) -> Event {
        Event {
            kind: "phase".to_owned(),
            body: to_store(self),
        }
    }
}

impl Note {
    /// The crew's other notes may quote code, which Hazel must not see.
    pub(crate) fn is_for_roles(&self) -> bool {
        self.by == Author::Person || self.text.starts_with("baseline:")
    }

    pub fn line(&self) -> String {
        format!(
            "{}{}",
            if self.by == Author::Person {
                "a person says: "
            } else {
                ""
            },
            self.text
        )
    }
}

pub fn timestamp(milliseconds: i64) -> String {
    humantime::format_rfc3339_seconds(
        UNIX_EPOCH + Duration::from_millis(milliseconds.max(0) as u64),
    )
    .to_string()
}

impl Crew {
    /// With the time of each.
    pub(crate) fn events<T: DeserializeOwned>(
        &self,
        task: i64,
        kind: &str,
    ) -> Result<Vec<(i64, T)>> {
        self.queue(|queue| queue.events(task, kind))?
            .into_iter()
            .map(|(time, body)| Ok((time, from_store(&body)?)))
            .collect()
    }

    pub(crate) fn notes(&self, task: i64) -> Result<Vec<Note>> {
        Ok(self
            .events(task, "note")?
            .into_iter()
            .map(|(time, note)| Note {
                time: timestamp(time),
                ..note
            })
            .collect())
    }

    pub(crate) fn timeline(&self, task: i64) -> Result<Vec<Entry>> {
        Ok(self
            .events(task, "phase")?
            .into_iter()
            .map(|(_, entry)| entry)
            .collect())
    }
}
