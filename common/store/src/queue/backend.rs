//! What the queue needs of a database.
//! SQL is written once, with `$1` for parameters and a `{word}` where dialects differ.

use super::Result;
use crate::Error;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    Text(String),
}

pub type OnChange = Box<dyn FnMut() -> bool + Send>;

pub trait Backend: Send {
    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>>;

    /// Runs statements that have no parameters and give no rows.
    fn run(&mut self, sql: &str) -> Result<()>;

    fn begin(&mut self) -> Result<()>;

    /// With `COMMIT` or `ROLLBACK`.
    fn end(&mut self, how: &str) -> Result<()> {
        self.run(how)
    }

    /// Makes the next id of a table follow those that were copied into it.
    fn resume_ids(&mut self, _table: &str) -> Result<()> {
        Ok(())
    }

    /// Notifies the listeners. One that misses it finds out when its next lease or pause ends.
    fn notify(&mut self);

    fn listen(&mut self, on_change: OnChange) -> Result<()>;
}

/// A database's way to say each thing that differs.
pub struct Dialect {
    pub now: &'static str,
    pub serial: &'static str,
    pub lock: &'static str,
    pub lock_or_skip: &'static str,
    pub lock_schema: &'static str,
}

impl Dialect {
    pub fn render(&self, sql: &str) -> String {
        let words = [
            ("{now}", self.now),
            ("{serial}", self.serial),
            ("{lock}", self.lock),
            ("{lock_or_skip}", self.lock_or_skip),
            ("{lock_schema}", self.lock_schema),
        ];
        words.iter().fold(sql.to_owned(), |sql, (word, meaning)| {
            sql.replace(word, meaning)
        })
    }
}

/// Its columns are taken in order.
pub struct Row(pub std::vec::IntoIter<Value>);

pub trait Column: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

impl Row {
    pub fn take<T: Column>(&mut self) -> Result<T> {
        self.0
            .next()
            .and_then(T::from_value)
            .ok_or(Error::Malformed)
    }
}

impl Column for i64 {
    fn from_value(value: Value) -> Option<Self> {
        if let Value::Integer(number) = value {
            Some(number)
        } else {
            None
        }
    }
}

impl Column for bool {
    fn from_value(value: Value) -> Option<Self> {
        i64::from_value(value).map(|number| number != 0)
    }
}

impl Column for String {
    fn from_value(value: Value) -> Option<Self> {
        if let Value::Text(text) = value {
            Some(text)
        } else {
            None
        }
    }
}

impl<T: Column> Column for Option<T> {
    fn from_value(value: Value) -> Option<Self> {
        if value == Value::Null {
            Some(None)
        } else {
            T::from_value(value).map(Some)
        }
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(given: Option<T>) -> Self {
        given.map_or(Self::Null, Into::into)
    }
}
