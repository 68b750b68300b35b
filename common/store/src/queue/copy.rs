//! Copies one queue into another, whole or not at all.

use super::backend::{Row, Value};
use super::{Queue, Result};

/// Each table, the least value below its keys, and its columns. The key comes first.
const TABLES: [(&str, Value, &str); 3] = [
    (
        "projects",
        Value::Text(String::new()),
        "id, simultaneity, quiesced, settings, trusted_base",
    ),
    (
        "tasks",
        Value::Integer(0),
        "id, project, brief, follows, filed_as, state, progress, settings, pinned_to, tries, is_alone, token, due, created, updated",
    ),
    ("events", Value::Integer(0), "id, task, time, kind, body"),
];
const ROWS_AT_ONCE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Copied {
    pub projects: usize,
    pub tasks: usize,
    pub events: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CopyRefusal {
    /// The target holds a project or a task.
    NotEmpty,
    /// A worker holds this task of the source.
    Leased(i64),
}

impl Queue {
    /// One that a worker holds, and that would stop a copy.
    pub fn leased_task(&mut self) -> Result<Option<i64>> {
        let sql =
            "SELECT id FROM tasks WHERE state = 'running' AND token IS NOT NULL AND due > {now}";
        self.backend
            .query(sql, &[])?
            .pop()
            .map(|mut row| row.take())
            .transpose()
    }

    /// Keeps every id. This queue is left as it was.
    pub fn copy_into(
        &mut self,
        target: &mut Self,
    ) -> Result<std::result::Result<Copied, CopyRefusal>> {
        self.in_transaction(|source| {
            if let Some(task) = source.leased_task()? {
                return Ok(Err(CopyRefusal::Leased(task)));
            }
            target.in_notifying_transaction(|target| {
                let any = "SELECT id FROM projects UNION ALL SELECT project FROM tasks LIMIT 1";
                if !target.backend.query(any, &[])?.is_empty() {
                    return Ok(Err(CopyRefusal::NotEmpty));
                }
                let mut counts = [0; 3];
                for (count, (table, least, columns)) in counts.iter_mut().zip(TABLES) {
                    *count = source.copy_table(target, table, least, columns)?;
                }
                target.backend.resume_ids("tasks")?;
                target.backend.resume_ids("events")?;
                let [projects, tasks, events] = counts;
                Ok(Ok(Copied {
                    projects,
                    tasks,
                    events,
                }))
            })
        })
    }

    fn copy_table(
        &mut self,
        target: &mut Self,
        table: &str,
        mut last: Value,
        columns: &str,
    ) -> Result<usize> {
        let select =
            format!("SELECT {columns} FROM {table} WHERE id > $1 ORDER BY id LIMIT {ROWS_AT_ONCE}");
        let width = columns.split(',').count();
        let mut count = 0;
        loop {
            let values: Vec<Value> = self
                .backend
                .query(&select, &[last])?
                .into_iter()
                .flat_map(|Row(row)| row)
                .collect();
            let Some([key, ..]) = values.chunks(width).next_back() else {
                return Ok(count);
            };
            let marks: Vec<String> = (1..=values.len())
                .map(|number| format!("${number}"))
                .collect();
            let rows: Vec<String> = marks
                .chunks(width)
                .map(|row| format!("({})", row.join(", ")))
                .collect();
            target.backend.query(
                &format!("INSERT INTO {table} ({columns}) VALUES {}", rows.join(", ")),
                &values,
            )?;
            last = key.clone();
            count += rows.len();
        }
    }
}
