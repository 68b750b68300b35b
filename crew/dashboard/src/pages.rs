//! What each page shows.

mod confirmations;
mod lists;
mod task_page;
mod task_state;

use askama::Template;
use crew_evidence::{Code, Failure};

pub use self::confirmations::{Acceptance, Cancellation};
pub use self::lists::{Overview, TaskList};
pub use self::task_page::{TaskPage, report_name};

#[derive(Template)]
#[template(path = "refusal.html")]
pub struct Refusal {
    pub failure: Failure,
    /// What the form held.
    pub typed: String,
}

impl Refusal {
    fn title(&self) -> &'static str {
        match self.failure.code {
            Code::Missing => "Not found",
            Code::Unreachable => "The database does not answer",
            _ => "That did not work",
        }
    }
}

#[derive(Template)]
#[template(path = "signed_out.html")]
pub struct SignedOut;

/// Until the page's script puts the reader's own time in its place.
fn in_utc(time: &str) -> String {
    format!(
        "{} UTC",
        time.get(..16).unwrap_or_default().replace('T', " ")
    )
}

/// Text, and whether each piece of it stood in backticks.
fn with_code(text: &str) -> Vec<(&str, bool)> {
    text.split('`')
        .zip([false, true].into_iter().cycle())
        .collect()
}
