//! Reports, made from the record alone.

mod markdown;
mod view;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use askama::Template;
use crew_evidence::record::AttemptRecord;
use crew_evidence::{Context, IoContext, Result};

pub use self::markdown::{markdown_text, markdown_verdict};

/// Writes an attempt's report as one HTML file, by default in the phase directory, and returns its path.
pub fn write_html(context: &Context, to: Option<&Path>) -> Result<PathBuf> {
    let record = AttemptRecord::read(context.place())?;
    let path = to.map_or_else(|| context.dir().join(format!("report-{}.html", record.attempt)), Path::to_owned);
    let write = |file| {
        let mut file = BufWriter::new(file);
        view::Report::of(&record).write_into(&mut file)?;
        file.flush()
    };
    File::create(&path).and_then(write).or_cannot("write", &path).map(|()| path)
}
