//! `crew api`: projects and tasks for programs.
//! Its keys are the flags' names with underscores, strictly typed.

use crew_evidence::text::without_bom;
use crew_evidence::{Code, Result};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::crew::Crew;
use crate::json::parse_strictly;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Action {
    CreateProject,
    UpdateProject,
    DeleteProject,
    GetProject,
    ListProjects,
    CreateTask,
    GetTask,
    ListTasks,
    NoteTask,
    ResumeTask,
    CancelTask,
    Status,
}

struct Keys(Map<String, Value>);

fn invalid(why: String) -> crew_evidence::Failure {
    Code::BadInput.because(
        why,
        "Nothing was changed. The keys are the names of the flags, with underscores.",
    )
}

impl Keys {
    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<T> {
        parse_strictly(
            self.0
                .remove(key)
                .ok_or_else(|| invalid(format!("{key} is missing")))?,
        )
        .map_err(|why| invalid(format!("{key}: {why}")))
    }

    /// The last key that may be there.
    fn only<T: DeserializeOwned>(mut self, key: &str) -> Result<T> {
        let value = self.take(key)?;
        self.none().map(|()| value)
    }

    fn none(self) -> Result<()> {
        match self.0.keys().next() {
            Some(key) => Err(invalid(format!("{key} is not a key of this action"))),
            None => Ok(()),
        }
    }

    fn all<T: DeserializeOwned>(self) -> Result<T> {
        parse_strictly(self.0.into()).map_err(invalid)
    }
}

impl Crew {
    pub fn api(&self, action: Action, json: &str) -> Result<Value> {
        let mut keys = Keys(
            serde_json::from_str(without_bom(json))
                .map_err(|error| invalid(format!("that is not a JSON object: {error}")))?,
        );
        Ok(match action {
            Action::CreateProject => {
                json!(self.add_project(&keys.take::<String>("id")?, &keys.0.into())?)
            }
            Action::UpdateProject => {
                json!(self.update_project(&keys.take::<String>("id")?, &keys.0.into())?)
            }
            Action::DeleteProject => json!(self.remove_project(&keys.only::<String>("id")?)?),
            Action::GetProject => json!(self.project(&keys.only::<String>("id")?)?),
            Action::ListProjects => {
                keys.none()?;
                json!({ "projects": self.projects()? })
            }
            Action::CreateTask => json!(self.add_task(keys.all()?)?),
            Action::GetTask => json!(self.task(keys.only("id")?)?),
            Action::ListTasks => json!(self.tasks(&keys.all()?)?),
            Action::NoteTask => {
                json!(self.note_task(keys.take("id")?, &keys.only::<String>("text")?)?)
            }
            Action::ResumeTask => json!(self.resume_task(&keys.all()?)?),
            Action::CancelTask => json!(self.cancel_task(keys.only("id")?)?),
            Action::Status => {
                keys.none()?;
                json!(self.status(None)?)
            }
        })
    }
}
