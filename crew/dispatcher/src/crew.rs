//! A crew home: its queue, and where everything in it lies.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crew_agents::{DATABASE_VARIABLE, shared_folder};
use crew_evidence::{Code, Context, Failure, Result, text};
use crew_process::ProcessEnv;
use crew_process::daemon::Cancel;
use crew_store::Error;
use crew_store::queue::{Database, Queue};

use crate::git::Git;
use crate::project::Settings;

pub(crate) const TASK_FOLDERS: &str = "evidence/tasks";

pub struct Crew {
    pub(crate) context: Context,
    /// None where the queue is the home's own.
    database: Option<Database>,
    queue: Mutex<Queue>,
}

impl Crew {
    pub fn open(context: &Context) -> Result<Self> {
        let url = context
            .env()
            .variable(DATABASE_VARIABLE)
            .filter(|url| !url.trim().is_empty());
        let variable = |name: &str| context.env().variable(name).map(str::to_owned);
        let database = url
            .map(|url| Database::at(url, &variable))
            .transpose()
            .map_err(|why| {
                Code::BadInput.because(
                    format!("{DATABASE_VARIABLE} is not usable: {why}"),
                    "Fix or unset it. In a password, write @ as %40, / as %2F and ? as %3F.",
                )
            })?;
        let queue = database
            .as_ref()
            .map_or_else(|| Queue::in_home(context.home()), Queue::in_database);
        let queue = queue.map_err(|error| store_failure(context, database.as_ref(), &error))?;
        Ok(Self {
            context: context.clone(),
            database,
            queue: Mutex::new(queue),
        })
    }

    /// From now on, calls `wake` whenever any process changes a project or a task,
    /// until it returns false.
    pub fn on_change(&self, wake: impl FnMut() -> bool + Send + 'static) -> Result<()> {
        self.queue(|queue| queue.listen(wake))
    }

    pub(crate) fn queue<T>(&self, work: impl FnOnce(&mut Queue) -> Result<T, Error>) -> Result<T> {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut queue)
            .map_err(|error| store_failure(&self.context, self.database.as_ref(), &error))
    }

    /// Wakes every worker.
    pub(crate) fn announce(&self) {
        self.queue
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .announce();
    }

    pub(crate) fn store_in_words(&self) -> String {
        self.database.as_ref().map_or_else(
            || self.home().join("crew.db").display().to_string(),
            Database::to_string,
        )
    }

    /// Whether workers on other homes may take a task's next phase.
    pub(crate) fn is_shared(&self) -> bool {
        self.database.is_some()
    }

    pub(crate) fn home(&self) -> &Path {
        self.context.home()
    }

    pub(crate) fn env(&self) -> &ProcessEnv {
        self.context.env()
    }

    pub(crate) fn evidence(&self) -> PathBuf {
        self.home().join("evidence")
    }

    /// What is kept of each task: its card, its roles' replies and its records.
    pub(crate) fn task_folders(&self) -> PathBuf {
        shared_folder(&self.context).join(TASK_FOLDERS)
    }

    pub(crate) fn task_folder(&self, task: i64) -> PathBuf {
        self.task_folders().join(task.to_string())
    }

    /// Each task's checkouts, which go when it is finished.
    pub(crate) fn work_folders(&self) -> PathBuf {
        self.home().join("work")
    }

    /// The crew's own clone of a project's repo.
    pub(crate) fn git(&self, project: &Settings, cancel: &Cancel) -> Result<Git> {
        let repo = &project.repo;
        let name = text::slug(
            repo.trim_end_matches(".git")
                .rsplit(['/', ':'])
                .next()
                .unwrap_or_default(),
            "repo",
        );
        let clone = format!(
            "repos/{name}-{}.git",
            &crew_evidence::record::sha256(repo.as_bytes())[..8]
        );
        Git::open(self.env(), self.home().join(clone), repo, cancel)
    }
}

fn store_failure(context: &Context, database: Option<&Database>, error: &Error) -> Failure {
    let Some(database) = database else {
        return crew_evidence::record::store_failure(context.home(), error);
    };
    let said = format!("cannot use {database}: {error}");
    match error {
        Error::NewerQueue { .. } => Code::Corrupt.because(said, "Upgrade crew-qa."),
        Error::StillInUse { .. } => Code::Busy.because(said, "Let that task finish, or cancel it."),
        _ => Code::Unreachable.because(
            said,
            format!("Check that the server is up, and {DATABASE_VARIABLE}."),
        ),
    }
}
