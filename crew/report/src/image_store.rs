//! The frames of a report.
//! Each distinct one is stored once, at the end of the file, and read only as it is written.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::*;
use crew_evidence::record::{AttemptRecord, HashedFile};

#[derive(Default)]
pub struct ImageStore<'a>(BTreeMap<&'a str, (&'a AttemptRecord, &'a HashedFile, [u32; 2])>);

/// A reference to a frame in the store.
pub struct EmbeddedImage {
    pub id: String,
    pub width: u32,
    pub height: u32,
}

/// An image, or why it cannot be shown.
pub type ImageOrError = Result<EmbeddedImage, String>;

fn id_of(file: &HashedFile) -> String {
    format!("frame-{}", &file.sha256[..20])
}

impl<'a> ImageStore<'a> {
    pub fn add(&mut self, record: &'a AttemptRecord, file: &'a HashedFile) -> ImageOrError {
        let png = record.content(file).map_err(|_| {
            let exists = record.folder.join(&file.path).exists();
            let why = if exists { "was altered" } else { "is missing" };
            format!("{} {why}, and is not shown", file.path)
        })?;
        let side = |at: usize| Some(u32::from_be_bytes(*png.get(at..)?.first_chunk()?));
        let (width, height) = side(16)
            .zip(side(20))
            .ok_or_else(|| format!("{} is not a PNG", file.path))?;
        self.0
            .entry(&file.sha256)
            .or_insert((record, file, [width, height]));
        Ok(EmbeddedImage {
            id: id_of(file),
            width,
            height,
        })
    }

    pub fn write(&self, to: &mut impl Write) -> io::Result<()> {
        writeln!(to, r#"<svg class="store" aria-hidden="true"><defs>"#)?;
        for (record, file, [width, height]) in self.0.values() {
            let png = BASE64_STANDARD.encode(record.content(file).unwrap_or_default());
            writeln!(
                to,
                r#"<image id="{}" width="{width}" height="{height}" href="data:image/png;base64,{png}"/>"#,
                id_of(file)
            )?;
        }
        writeln!(to, "</defs></svg>")
    }
}
