//! What each form does.

use crew_dispatcher::{Crew, NewTask, Resume, Workflow};
use crew_evidence::Result;
use serde::Deserialize;

/// The fields of every form. Each has some of them.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    pub nonce: String,
    /// A new task, or a note.
    pub text: String,
    project: String,
    workflow: Workflow,
    /// The fingerprint of the findings that the confirmation showed.
    findings: String,
    followers: Followers,
}

/// What becomes of the tasks that wait for one that is cancelled.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Followers {
    #[default]
    Leave,
    Cancel,
    Release,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    Note,
    Resume,
    Rework,
    /// These two lead to a confirmation.
    AskToAccept,
    AskToCancel,
    Accept,
    Cancel,
    /// Lets the tasks that wait for it start without it.
    Release,
}

impl Fields {
    /// Browsers send a text area's line ends as CRLF.
    fn typed(&self) -> String {
        self.text.replace("\r\n", "\n")
    }
}

/// Like those below, it returns the address to go on to.
pub fn file_task(crew: &Crew, fields: &Fields) -> Result<String> {
    let task = crew.add_task(NewTask {
        project: fields.project.clone(),
        text: fields.typed(),
        workflow: fields.workflow,
        ..NewTask::default()
    })?;
    Ok(format!("/tasks/{}", task.line.id))
}

/// Whatever was typed beside the button becomes a note first.
pub fn change_task(crew: &Crew, id: i64, verb: Verb, fields: &Fields) -> Result<String> {
    if !fields.text.trim().is_empty() || matches!(verb, Verb::Note) {
        crew.note_task(id, &fields.typed())?;
    }
    let resume = |rework| {
        crew.resume_task(&Resume {
            id,
            rework,
            ..Resume::default()
        })
    };
    match verb {
        Verb::AskToAccept => return Ok(format!("/tasks/{id}/accept")),
        Verb::AskToCancel => return Ok(format!("/tasks/{id}/cancel")),
        Verb::Note => {}
        Verb::Resume => drop(resume(false)?),
        Verb::Rework => drop(resume(true)?),
        Verb::Accept => drop(crew.accept_task(id, &fields.findings)?),
        Verb::Cancel => cancel(crew, id, fields.followers)?,
        Verb::Release => crew.release_followers(id)?,
    }
    Ok(format!("/tasks/{id}"))
}

fn cancel(crew: &Crew, id: i64, followers: Followers) -> Result<()> {
    crew.cancel_task(id)?;
    match followers {
        Followers::Leave => Ok(()),
        Followers::Release => crew.release_followers(id),
        Followers::Cancel => {
            for follower in crew.all_followers(id)? {
                crew.cancel_task(follower.line.id)?;
            }
            Ok(())
        }
    }
}

pub fn unpause_project(crew: &Crew, id: &str) -> Result<String> {
    crew.unpause_project(id)?;
    Ok("/".to_owned())
}
