//! Projects and tasks, shared by any number of workers.
//! What they mean is the dispatcher's business.

mod backend;
mod claims;
mod copy;
mod postgres;
mod projects;
mod sqlite;
mod tasks;

use std::path::Path;

use self::backend::Backend;
pub use self::claims::{Completion, Lease, Workload};
pub use self::copy::{Copied, CopyRefusal};
pub use self::postgres::Database;
pub use self::projects::ProjectRow;
pub use self::tasks::{Attendance, Event, Filter, NewTask, Order, State, TaskRow};
use crate::Error;

type Result<T> = std::result::Result<T, Error>;

/// Scripts, each with the oldest version whose programs can still use the queue after it.
type Migrations = &'static [(&'static str, i64)];

/// Never edit one that was released.
const MIGRATIONS: Migrations = &[
    (include_str!("../migrations/queue-001.sql"), 1),
    (include_str!("../migrations/queue-002.sql"), 1),
];

pub struct Queue {
    backend: Box<dyn Backend>,
    migrations: Migrations,
}

impl Queue {
    /// Opens the queue in a crew home's SQLite file, making or migrating it if need be.
    pub fn in_home(home: &Path) -> Result<Self> {
        Self::on(Box::new(sqlite::Sqlite::open(home)?), MIGRATIONS)
    }

    /// The same in PostgreSQL. It must not be used or dropped inside an async runtime.
    pub fn in_database(database: &Database) -> Result<Self> {
        Self::on(Box::new(postgres::Postgres::open(database)?), MIGRATIONS)
    }

    fn on(backend: Box<dyn Backend>, migrations: Migrations) -> Result<Self> {
        let mut queue = Self {
            backend,
            migrations,
        };
        // Most openings find it up to date, and take no lock.
        if !queue
            .version()
            .is_ok_and(|version| version >= migrations.len())
        {
            queue.in_transaction(Self::migrate)?;
        }
        Ok(queue)
    }

    /// It may be past the last migration, if the newer ones allow that.
    fn version(&mut self) -> Result<usize> {
        let (version, needed) = match self
            .backend
            .query("SELECT version, oldest FROM queue_version", &[])?
            .pop()
        {
            Some(mut row) => (row.take::<i64>()?, row.take()?),
            None => (0, 0),
        };
        let known = self.migrations.len() as i64;
        if needed > known {
            Err(Error::NewerQueue { needed, known })
        } else {
            Ok(version as usize)
        }
    }

    fn migrate(&mut self) -> Result<()> {
        self.backend.run(
            "{lock_schema} CREATE TABLE IF NOT EXISTS queue_version (version BIGINT NOT NULL, oldest BIGINT NOT NULL)",
        )?;
        let found = self.version()?;
        for (version, (script, oldest)) in (1..).zip(self.migrations).skip(found) {
            if (1..*oldest).contains(&(found as i64))
                && let Some(mut row) = self
                    .backend
                    .query("SELECT id FROM tasks WHERE state = 'running'", &[])?
                    .pop()
            {
                return Err(Error::StillInUse { task: row.take()? });
            }
            self.backend.run(script)?;
            self.backend.run(&format!(
                "DELETE FROM queue_version; INSERT INTO queue_version VALUES ({version}, {oldest})"
            ))?;
        }
        Ok(())
    }

    fn in_transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.backend.begin()?;
        let done = work(self).and_then(|done| self.backend.end("COMMIT").map(|()| done));
        done.inspect_err(|_| drop(self.backend.end("ROLLBACK")))
    }

    /// As a transaction, after which every listener is notified.
    fn in_notifying_transaction<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.in_transaction(work).inspect(|_| self.backend.notify())
    }

    /// Notifies every listener, for a change that lies outside the queue.
    pub fn announce(&mut self) {
        self.backend.notify();
    }

    /// From now on, calls `on_change` whenever any process changes a project or a task.
    /// It stops once `on_change` returns false.
    pub fn listen(&mut self, on_change: impl FnMut() -> bool + Send + 'static) -> Result<()> {
        self.backend.listen(Box::new(on_change))
    }
}

#[cfg(test)]
mod tests;
