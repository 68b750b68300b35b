//! The queue in the crew home.
//! Each listener has a named pipe there, to which a writer sends a byte.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ToSql};
use rustix::fs::{CWD, Mode, OFlags};

use super::Result;
use super::backend::{Backend, Dialect, OnChange, Row, Value};
use crate::Store;

const DIALECT: Dialect = Dialect {
    now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
    serial: "INTEGER PRIMARY KEY AUTOINCREMENT",
    // A transaction holds the whole file.
    lock: "",
    lock_or_skip: "",
    lock_schema: "",
};

pub struct Sqlite {
    db: Connection,
    pipes_folder: PathBuf,
}

impl Sqlite {
    pub fn open(home: &Path) -> Result<Self> {
        let db = Store::open(home)?.db;
        // A power cut may then lose the last commits, which a worker does again.
        // A killed process loses none.
        db.pragma_update(None, "synchronous", "NORMAL")?;
        Ok(Self {
            db,
            pipes_folder: home.join("bells"),
        })
    }
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Null => rusqlite::types::Null.to_sql(),
            Self::Integer(number) => number.to_sql(),
            Self::Text(text) => text.to_sql(),
        }
    }
}

fn value_of(column: ValueRef) -> Value {
    column
        .as_i64()
        .map(Value::from)
        .or_else(|_| column.as_str().map(Value::from))
        .unwrap_or(Value::Null)
}

impl Backend for Sqlite {
    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        let mut statement = self
            .db
            .prepare_cached(&DIALECT.render(sql).replace('$', "?"))?;
        let width = statement.column_count();
        let rows = statement.query_map(rusqlite::params_from_iter(parameters), |row| {
            let columns = (0..width).map(|column| row.get_ref(column).map(value_of));
            Ok(Row(columns
                .collect::<rusqlite::Result<Vec<_>>>()?
                .into_iter()))
        })?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    fn run(&mut self, sql: &str) -> Result<()> {
        Ok(self.db.execute_batch(&DIALECT.render(sql))?)
    }

    fn begin(&mut self) -> Result<()> {
        self.run("BEGIN IMMEDIATE")
    }

    fn notify(&mut self) {
        let pipes_folder = fs::read_dir(&self.pipes_folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        for pipe_path in pipes_folder.filter(|pipe_path| pipe_path.extension().is_none()) {
            match rustix::fs::open(
                &pipe_path,
                OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC,
                Mode::empty(),
            ) {
                Ok(pipe) => drop(rustix::io::write(pipe, &[0])),
                Err(rustix::io::Errno::NXIO) => drop(fs::remove_file(pipe_path)),
                Err(_) => {}
            }
        }
    }

    fn listen(&mut self, mut on_change: OnChange) -> Result<()> {
        fs::create_dir_all(&self.pipes_folder)?;
        // It takes its name only once it is open, or a writer would clear it away
        // as a dead listener's.
        let pipe_path = self.pipes_folder.join(crate::random_token()?);
        let draft = pipe_path.with_extension("draft");
        rustix::fs::mkfifoat(CWD, &draft, Mode::RUSR | Mode::WUSR).map_err(io::Error::from)?;
        let mut pipe = File::options().read(true).write(true).open(&draft)?;
        fs::rename(draft, pipe_path)?;
        std::thread::spawn(move || while pipe.read(&mut [0; 512]).is_ok() && on_change() {});
        Ok(())
    }
}
