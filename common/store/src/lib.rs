//! The store. [`Store`] lists each attempt and keeps a copy of its seal;
//! [`queue`] holds projects and tasks.

pub mod queue;

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, params};

/// Applied in order; `PRAGMA user_version` counts those that a store has had.
/// Never edit one that was released.
const MIGRATIONS: &[&str] = &[include_str!("../migrations/001-attempts.sql")];
const FILE: &str = "crew.db";

/// 128 random bits, in hex.
pub fn random_token() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is at version {found}, and this program knows only {}", MIGRATIONS.len())]
    Newer { found: usize },
    #[error(
        "it needs a program that knows version {needed} of the queue, and this one knows only {known}"
    )]
    NewerQueue { needed: i64, known: i64 },
    #[error(
        "it needs a migration that would break task {task}, which is still running on an older release"
    )]
    StillInUse { task: i64 },
    #[error("{0}")]
    BadUrl(String),
    /// What the server or the network said. It never holds the password.
    #[error("{0}")]
    Postgres(String),
    #[error("a row is not as this program wrote it")]
    Malformed,
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub struct Store {
    db: Connection,
}

impl Store {
    /// Opens the store of a crew home, making or migrating it if need be.
    /// A newer store is refused untouched.
    pub fn open(home: &Path) -> Result<Self, Error> {
        fs::create_dir_all(home)?;
        // SQLite's busy handler does not cover the switch to WAL, so first openers take turns.
        let opening = File::open(home)?;
        opening.lock()?;
        let mut db = Connection::open(home.join(FILE))?;
        db.busy_timeout(Duration::from_secs(30))?;
        migrate(&mut db)?;
        Ok(Self { db })
    }

    /// Opens the store only if the home has one.
    pub fn open_existing(home: &Path) -> Result<Option<Self>, Error> {
        home.join(FILE)
            .exists()
            .then(|| Self::open(home))
            .transpose()
    }

    /// Lists an attempt, or notes its seal if it is listed already.
    pub fn put_attempt(
        &self,
        token: &str,
        phase_dir: &Path,
        attempt: &str,
        began: &str,
        seal: Option<&str>,
    ) -> Result<(), Error> {
        self.db.execute(
            "INSERT INTO attempts (token, phase_dir, attempt, began, seal) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (token) DO UPDATE SET phase_dir = excluded.phase_dir, seal = coalesce(attempts.seal, excluded.seal)",
            params![token, phase_dir.to_string_lossy(), attempt, began, seal],
        )?;
        Ok(())
    }

    pub fn seal_of(&self, token: &str) -> Result<Option<String>, Error> {
        let found = self.db.query_row(
            "SELECT seal FROM attempts WHERE token = ?1",
            [token],
            |row| row.get(0),
        );
        Ok(found.optional()?.flatten())
    }
}

fn migrate(db: &mut Connection) -> Result<(), Error> {
    let found: usize = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let pending = MIGRATIONS.get(found..).ok_or(Error::Newer { found })?;
    if pending.is_empty() {
        return Ok(());
    }
    db.pragma_update(None, "journal_mode", "WAL")?;
    let migration = db.transaction()?;
    for script in pending {
        migration.execute_batch(script)?;
    }
    migration.pragma_update(None, "user_version", MIGRATIONS.len())?;
    Ok(migration.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_seal_of_an_attempt_is_kept_across_openings() {
        let home = tempfile::tempdir().unwrap();
        let put = |seal| {
            Store::open(home.path())
                .unwrap()
                .put_attempt("t", Path::new("/p"), "1", "now", seal)
                .unwrap()
        };
        let seal = || Store::open(home.path()).unwrap().seal_of("t").unwrap();
        put(None);
        assert_eq!(seal(), None);
        put(Some("first"));
        put(Some("second"));
        assert_eq!(seal().as_deref(), Some("first"));
    }

    #[test]
    fn a_newer_store_is_refused_untouched() {
        let home = tempfile::tempdir().unwrap();
        Connection::open(home.path().join(FILE))
            .unwrap()
            .pragma_update(None, "user_version", 99)
            .unwrap();
        let before = fs::read(home.path().join(FILE)).unwrap();
        assert!(matches!(
            Store::open(home.path()),
            Err(Error::Newer { found: 99 })
        ));
        assert_eq!(fs::read(home.path().join(FILE)).unwrap(), before);
    }
}
