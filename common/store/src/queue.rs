//! Projects and tasks, shared by any number of workers. What they mean is the dispatcher's business.

mod claims;
mod copy;
mod link;
mod postgres;
mod projects;
mod sqlite;
mod tasks;

use std::path::Path;

pub use self::claims::{Completion, Lease, Outlook};
pub use self::copy::{Copied, CopyRefusal};
use self::link::Link;
pub use self::postgres::Database;
pub use self::projects::ProjectRow;
pub use self::tasks::{Event, Filter, NewTask, State, TaskRow};
use crate::Error;

type Result<T> = std::result::Result<T, Error>;

/// Scripts, each with the oldest version whose programs can still use the queue after it.
type Migrations = &'static [(&'static str, i64)];

/// Never edit one that was released.
const MIGRATIONS: Migrations = &[(include_str!("../migrations/queue-001.sql"), 1)];

pub struct Queue {
    link: Box<dyn Link>,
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

    fn on(link: Box<dyn Link>, migrations: Migrations) -> Result<Self> {
        let mut queue = Self { link, migrations };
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
            .link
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
        self.link.run(
            "{lock_schema} CREATE TABLE IF NOT EXISTS queue_version (version BIGINT NOT NULL, oldest BIGINT NOT NULL)",
        )?;
        let found = self.version()?;
        for (version, (script, oldest)) in (1..).zip(self.migrations).skip(found) {
            if (1..*oldest).contains(&(found as i64))
                && let Some(mut row) = self
                    .link
                    .query("SELECT id FROM tasks WHERE state = 'running'", &[])?
                    .pop()
            {
                return Err(Error::StillInUse { task: row.take()? });
            }
            self.link.run(script)?;
            self.link.run(&format!(
                "DELETE FROM queue_version; INSERT INTO queue_version VALUES ({version}, {oldest})"
            ))?;
        }
        Ok(())
    }

    fn in_transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.link.begin()?;
        let done = work(self).and_then(|done| self.link.end("COMMIT").map(|()| done));
        done.inspect_err(|_| drop(self.link.end("ROLLBACK")))
    }

    /// As a transaction, after which every listener is woken.
    fn announcing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.in_transaction(work).inspect(|_| self.link.ring())
    }

    /// Wakes every listener, for a change that lies outside the queue.
    pub fn announce(&mut self) {
        self.link.ring();
    }

    /// From now on, calls `wake` whenever any process changes a project or a task. It stops once `wake` returns false.
    pub fn listen(&mut self, wake: impl FnMut() -> bool + Send + 'static) -> Result<()> {
        self.link.listen(Box::new(wake))
    }
}

#[cfg(test)]
mod tests;
