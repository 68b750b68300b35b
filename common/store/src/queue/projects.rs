use super::backend::{Row, Value};
use super::{Queue, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct ProjectRow {
    pub id: String,
    /// The most tasks that may run at once.
    pub simultaneity: i64,
    /// It launches no task.
    pub quiesced: bool,
    pub settings: String,
}

const SELECT: &str = "SELECT id, simultaneity, quiesced, settings FROM projects";

impl ProjectRow {
    fn of(mut row: Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            simultaneity: row.take()?,
            quiesced: row.take()?,
            settings: row.take()?,
        })
    }

    fn values(&self) -> [Value; 4] {
        [
            (&self.id).into(),
            self.simultaneity.into(),
            self.quiesced.into(),
            (&self.settings).into(),
        ]
    }
}

impl Queue {
    /// False if the id is taken.
    pub fn add_project(&mut self, project: &ProjectRow) -> Result<bool> {
        let sql = "INSERT INTO projects (id, simultaneity, quiesced, settings) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING RETURNING id";
        self.in_notifying_transaction(|queue| {
            Ok(!queue.backend.query(sql, &project.values())?.is_empty())
        })
    }

    pub fn project(&mut self, id: &str) -> Result<Option<ProjectRow>> {
        self.backend
            .query(&format!("{SELECT} WHERE id = $1"), &[id.into()])?
            .pop()
            .map(ProjectRow::of)
            .transpose()
    }

    pub fn projects(&mut self) -> Result<Vec<ProjectRow>> {
        self.backend
            .query(&format!("{SELECT} ORDER BY id"), &[])?
            .into_iter()
            .map(ProjectRow::of)
            .collect()
    }

    pub fn trusted_base(&mut self, project: &str) -> Result<Option<String>> {
        let mut rows = self.backend.query(
            "SELECT trusted_base FROM projects WHERE id = $1",
            &[project.into()],
        )?;
        rows.pop().map_or(Ok(None), |mut row| row.take())
    }

    /// False if it is no longer at `from`.
    pub fn move_trusted_base(
        &mut self,
        project: &str,
        from: Option<&str>,
        to: &str,
    ) -> Result<bool> {
        let sql = "UPDATE projects SET trusted_base = $3 WHERE id = $1 AND coalesce(trusted_base, '') = $2 RETURNING id";
        let values = [project.into(), from.unwrap_or_default().into(), to.into()];
        self.in_notifying_transaction(|queue| Ok(!queue.backend.query(sql, &values)?.is_empty()))
    }

    pub(super) fn lock_project(&mut self, id: &str) -> Result<Option<ProjectRow>> {
        self.backend
            .query(&format!("{SELECT} WHERE id = $1 {{lock}}"), &[id.into()])?
            .pop()
            .map(ProjectRow::of)
            .transpose()
    }

    /// Replaces a project while no task of it can launch. `amend` is also told of one that runs.
    /// If it gives None, the
    /// project goes, and its unfinished tasks are cancelled.
    /// The answer is None if there is no such project.
    pub fn amend_project<E>(
        &mut self,
        id: &str,
        amend: impl FnOnce(ProjectRow, Option<i64>) -> std::result::Result<Option<ProjectRow>, E>,
    ) -> Result<Option<std::result::Result<(), E>>> {
        self.in_notifying_transaction(|queue| {
            let Some(project) = queue.lock_project(id)? else { return Ok(None) };
            let sql = "SELECT id FROM tasks WHERE project = $1 AND state = 'running' LIMIT 1";
            let running = queue.backend.query(sql, &[id.into()])?.pop().map(|mut row| row.take()).transpose()?;
            match amend(project, running) {
                Err(refusal) => return Ok(Some(Err(refusal))),
                Ok(Some(project)) => {
                    let sql = "UPDATE projects SET simultaneity = $2, quiesced = $3, settings = $4 WHERE id = $1";
                    queue.backend.query(sql, &project.values())?
                }
                Ok(None) => {
                    let sql = "UPDATE tasks SET state = 'cancelled', updated = {now} WHERE project = $1 AND state IN ('queued', 'parked')";
                    queue.backend.query(sql, &[id.into()])?;
                    queue.backend.query("UPDATE tasks SET filed_as = NULL WHERE project = $1", &[id.into()])?;
                    queue.backend.query("DELETE FROM projects WHERE id = $1", &[id.into()])?
                }
            };
            Ok(Some(Ok(())))
        })
    }
}
