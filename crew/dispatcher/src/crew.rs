//! A crew home: its queue, and where everything in it lies.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crew_evidence::{Code, Context, Failure, Result, text};
use crew_process::Surroundings;
use crew_store::queue::Queue;
use serde::de::DeserializeOwned;

pub struct Crew {
    pub(crate) context: Context,
    queue: Mutex<Queue>,
}

impl Crew {
    pub fn open(context: &Context) -> Result<Self> {
        let queue = Queue::in_home(context.home()).map_err(|error| store_failure(context, &error))?;
        Ok(Self { context: context.clone(), queue: Mutex::new(queue) })
    }

    /// From now on, calls `wake` whenever any process changes a project or a task, until it returns false.
    pub fn on_change(&self, wake: impl FnMut() -> bool + Send + 'static) -> Result<()> {
        self.queue(|queue| queue.listen(wake))
    }

    pub(crate) fn queue<T>(&self, work: impl FnOnce(&mut Queue) -> Result<T, crew_store::Error>) -> Result<T> {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut queue).map_err(|error| store_failure(&self.context, &error))
    }

    pub(crate) fn store_in_words(&self) -> String {
        self.home().join("crew.db").display().to_string()
    }

    pub(crate) fn home(&self) -> &Path {
        self.context.home()
    }

    pub(crate) fn around(&self) -> &Surroundings {
        self.context.surroundings()
    }

    pub(crate) fn evidence(&self) -> PathBuf {
        self.home().join("evidence")
    }

    /// What is kept of each task: its card, its roles' replies and its records.
    pub(crate) fn task_folders(&self) -> PathBuf {
        self.evidence().join("tasks")
    }

    pub(crate) fn task_folder(&self, task: i64) -> PathBuf {
        self.task_folders().join(task.to_string())
    }

    /// Each task's checkouts, which go when it is finished.
    pub(crate) fn work_folders(&self) -> PathBuf {
        self.home().join("work")
    }

    /// The crew's own clone of a repo.
    pub(crate) fn clone_of(&self, repo: &str) -> PathBuf {
        let name = text::slug(repo.trim_end_matches(".git").rsplit(['/', ':']).next().unwrap_or_default(), "repo");
        self.home().join("repos").join(format!("{name}-{}.git", &crew_evidence::record::sha256(repo.as_bytes())[..8]))
    }
}

fn store_failure(context: &Context, error: &crew_store::Error) -> Failure {
    crew_evidence::record::store_failure(context.home(), error)
}

/// Reads JSON that was written to the store.
pub(crate) fn stored<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        Code::Corrupt
            .because(format!("the store holds a row that this program cannot read: {error}"), "Upgrade crew-qa.")
    })
}

pub(crate) fn to_store(value: &impl serde::Serialize) -> String {
    serde_json::json!(value).to_string()
}

/// Reads JSON that a person or a model wrote. The error names the key that is wrong.
pub(crate) fn strictly<T: DeserializeOwned>(json: serde_json::Value) -> Result<T, String> {
    serde_path_to_error::deserialize(json).map_err(|error| match error.path().to_string() {
        path if path == "." || error.inner().to_string().contains(&format!("`{path}`")) => error.inner().to_string(),
        path => format!("{path}: {}", error.inner()),
    })
}

/// The text of a file that a person saved.
pub(crate) fn read_typed(path: &Path) -> std::io::Result<String> {
    Ok(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
