//! Projects and tasks, shared by any number of workers. What they mean is the dispatcher's business.

mod claims;
mod link;
mod projects;
mod sqlite;
mod tasks;

use std::path::Path;

pub use self::claims::{Completion, Lease, Outlook};
use self::link::Link;
pub use self::projects::ProjectRow;
pub use self::tasks::{Event, Filter, NewTask, State, TaskRow};
use crate::Error;

type Result<T> = std::result::Result<T, Error>;

/// Each script, and the oldest version whose programs can still use the queue after it. Never edit one that was released.
const MIGRATIONS: &[(&str, i64)] = &[(include_str!("../migrations/queue-001.sql"), 1)];

pub struct Queue {
    link: Box<dyn Link>,
}

impl Queue {
    /// Opens the queue in a crew home's SQLite file, making or migrating it if need be.
    pub fn in_home(home: &Path) -> Result<Self> {
        Self::on(Box::new(sqlite::Sqlite::open(home)?))
    }

    fn on(link: Box<dyn Link>) -> Result<Self> {
        let mut queue = Self { link };
        // Most openings find it up to date, and take no lock.
        if !queue.pending_migrations().is_ok_and(<[_]>::is_empty) {
            queue.in_transaction(Self::migrate)?;
        }
        Ok(queue)
    }

    fn pending_migrations(&mut self) -> Result<&'static [(&'static str, i64)]> {
        let (version, needed) = match self.link.query("SELECT version, oldest FROM queue_version", &[])?.pop() {
            Some(mut row) => (row.take::<i64>()?, row.take()?),
            None => (0, 0),
        };
        let known = MIGRATIONS.len() as i64;
        if needed > known {
            return Err(Error::NewerQueue { needed, known });
        }
        Ok(MIGRATIONS.get(version as usize..).unwrap_or_default())
    }

    fn migrate(&mut self) -> Result<()> {
        self.link.run(
            "{lock_schema} CREATE TABLE IF NOT EXISTS queue_version (version BIGINT NOT NULL, oldest BIGINT NOT NULL)",
        )?;
        for (script, oldest) in self.pending_migrations()? {
            self.link.run(script)?;
            self.link.run(&format!(
                "DELETE FROM queue_version; INSERT INTO queue_version VALUES ({}, {oldest})",
                MIGRATIONS.len()
            ))?;
        }
        Ok(())
    }

    fn in_transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.link.run("{begin}")?;
        let done = work(self).and_then(|done| self.link.run("COMMIT").map(|()| done));
        done.inspect_err(|_| drop(self.link.run("ROLLBACK")))
    }

    /// As a transaction, after which every listener is woken.
    fn announcing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.in_transaction(work).inspect(|_| self.link.ring())
    }

    /// From now on, calls `wake` whenever any process changes a project or a task. It stops once `wake` returns false.
    pub fn listen(&mut self, wake: impl FnMut() -> bool + Send + 'static) -> Result<()> {
        self.link.listen(Box::new(wake))
    }
}

#[cfg(test)]
mod tests;
