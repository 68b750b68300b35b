//! One connection. Nothing waits on it for ever, whether the server is held up or has stopped answering.

use std::collections::HashMap;
use std::future::poll_fn;
use std::time::Duration;

use tokio::runtime::{self, Runtime};
use tokio::sync::mpsc;
use tokio_postgres::error::Severity;
use tokio_postgres::types::ToSql;
use tokio_postgres::{AsyncMessage, Client, SimpleQueryMessage, Statement};

use super::{DIALECT, Database};
use crate::Error;
use crate::queue::backend::{Row, Value};

/// Sets a time limit for statements, unless the URL or the server has one, and gives it in seconds.
const LIMIT_STATEMENTS: &str = "SELECT set_config('statement_timeout', '20s', false) WHERE current_setting('statement_timeout') = '0';
    SELECT extract(epoch FROM current_setting('statement_timeout')::interval)";
/// How much longer than its own limit a server may take to say that it has given up.
const GRACE: Duration = Duration::from_secs(3);

pub struct Session {
    runtime: Runtime,
    /// None once it is closing.
    client: Option<Client>,
    /// Closes when the connection does.
    notifications: mpsc::UnboundedReceiver<()>,
    limit: Duration,
    prepared: HashMap<String, Statement>,
}

pub enum Fault {
    Driver(tokio_postgres::Error),
    /// There was no answer for so long.
    Silence(Duration),
}

impl Fault {
    pub fn ends_the_session(&self) -> bool {
        let Self::Driver(error) = self else {
            return true;
        };
        error
            .as_db_error()
            .is_none_or(|said| said.parsed_severity() != Some(Severity::Error))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let error = match fault {
            Fault::Driver(error) => error,
            Fault::Silence(limit) => {
                return Self::Postgres(format!("it did not answer within {} s", limit.as_secs()));
            }
        };
        if let Some(said) = error.as_db_error() {
            return Self::Postgres(said.message().to_owned());
        }
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
            error.source()
        });
        Self::Postgres(
            causes
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(": "),
        )
    }
}

fn wait_for<T>(
    runtime: &Runtime,
    limit: Duration,
    work: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T, Fault> {
    let done = runtime.block_on(async { tokio::time::timeout(limit, work).await });
    done.map_err(|_| Fault::Silence(limit))?
        .map_err(Fault::Driver)
}

impl Session {
    pub fn open(database: &Database) -> Result<Self, Error> {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let limit = database.time_to_connect();
        let connecting = database.config.connect(database.tls.clone());
        let (client, mut connection) = wait_for(&runtime, limit, connecting)?;
        let (notify, notifications) = mpsc::unbounded_channel();
        runtime.spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await
            {
                if matches!(message, AsyncMessage::Notification(_)) {
                    let _ = notify.send(());
                }
            }
        });
        let answers = wait_for(&runtime, limit, client.simple_query(LIMIT_STATEMENTS))?;
        let seconds = answers.iter().rev().find_map(|answer| match answer {
            SimpleQueryMessage::Row(row) => row.get(0)?.parse().ok(),
            _ => None,
        });
        let servers_limit = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok(Self {
            runtime,
            client: Some(client),
            notifications,
            limit: servers_limit.unwrap_or(limit) + GRACE,
            prepared: HashMap::new(),
        })
    }

    fn perform<'a, T, F>(&'a self, work: impl FnOnce(&'a Client) -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, tokio_postgres::Error>>,
    {
        let client = self.client.as_ref().ok_or(Fault::Silence(Duration::ZERO))?;
        wait_for(&self.runtime, self.limit, work(client))
    }

    pub fn run(&mut self, sql: &str) -> Result<(), Fault> {
        self.perform(|client| client.batch_execute(sql))
    }

    pub fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>, Fault> {
        if !self.prepared.contains_key(sql) {
            let rendered = DIALECT.render(sql);
            let statement = self.perform(|client| client.prepare(&rendered))?;
            self.prepared.insert(sql.to_owned(), statement);
        }
        let parameters: Vec<&(dyn ToSql + Sync)> =
            parameters.iter().map(|value| value as _).collect();
        let rows = self.perform(|client| client.query(&self.prepared[sql], &parameters))?;
        let read = |row: &tokio_postgres::Row| {
            let columns = (0..row.len()).map(|column| row.try_get(column));
            let values = columns
                .collect::<Result<Vec<Value>, _>>()
                .map_err(Fault::Driver)?;
            Ok(Row(values.into_iter()))
        };
        rows.iter().map(read).collect()
    }

    /// Waits for a notification. False once the connection is lost.
    pub fn hear(&mut self) -> bool {
        self.runtime.block_on(self.notifications.recv()).is_some()
    }
}

impl Drop for Session {
    /// Says goodbye, or the server would log each exit as a lost connection.
    fn drop(&mut self) {
        const TIME_TO_CLOSE: Duration = Duration::from_millis(200);
        self.client = None;
        let closed = async {
            while self.notifications.recv().await.is_some() {}
            Ok(())
        };
        let _ = wait_for(&self.runtime, TIME_TO_CLOSE, closed);
    }
}
