//! Reports, made from the record alone.

mod attempt;
mod faults;
mod filmstrip;
mod html;
mod image_store;
mod json;
mod junit;
mod markdown;
mod outcome;
mod runs;
mod terminal_css;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crew_evidence::{Context, IoContext, Result, files};

use self::attempt::Attempt;
pub use self::markdown::{markdown_text, markdown_verdict};

/// The colours, type and parts that the report shares with the dashboard.
pub const STYLE: &str = include_str!("../templates/base.css");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Html,
    Markdown,
    Json,
    Junit,
}

impl Format {
    /// The one that the ending of a file's name stands for.
    pub fn of_file(name: &str) -> Option<Self> {
        let ending = Path::new(name).extension()?.to_str()?.to_lowercase();
        match ending.as_str() {
            "html" | "htm" => Some(Self::Html),
            "md" | "markdown" => Some(Self::Markdown),
            "json" => Some(Self::Json),
            "xml" => Some(Self::Junit),
            _ => None,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Markdown => "md",
            Self::Json => "json",
            Self::Junit => "xml",
        }
    }
}

/// A report of the attempt that a context names, else of its newest.
#[derive(Clone, Default)]
pub struct Report {
    pub format: Format,
    /// The latest few attempts before it are inside the file. Otherwise it only names them.
    pub holds_earlier: bool,
    /// An attempt elsewhere that captured the same pages before the change.
    pub baseline: Option<Context>,
}

impl Report {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            holds_earlier: true,
            baseline: None,
        }
    }

    /// Writes it, by default in the phase directory, and returns its path.
    pub fn write(&self, context: &Context, to: Option<&Path>) -> Result<PathBuf> {
        let attempt = Attempt::read(context)?;
        let name = format!(
            "report-{}.{}",
            attempt.record.attempt,
            self.format.extension()
        );
        let path = to.map_or_else(|| context.dir().join(name), Path::to_owned);
        files::replace_with(&path, |file| self.write_to(file, &attempt, context))
            .or_cannot("write", &path)?;
        Ok(path)
    }

    pub fn text(&self, context: &Context) -> Result<String> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes, &Attempt::read(context)?, context)
            .or_cannot("write", "the report".as_ref())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn write_to(
        &self,
        mut to: &mut dyn Write,
        attempt: &Attempt,
        context: &Context,
    ) -> io::Result<()> {
        match self.format {
            Format::Html => html::write(self, attempt, context, &mut to),
            Format::Markdown => to.write_all(markdown::of(attempt).as_bytes()),
            Format::Json => json::write(attempt, &mut to),
            Format::Junit => junit::write(attempt, &mut to),
        }
    }
}

/// Writes an attempt's report as one HTML file, by default in the phase directory, and returns its path.
pub fn write_html(context: &Context, to: Option<&Path>) -> Result<PathBuf> {
    Report::default().write(context, to)
}
