//! The frames of a report. Each distinct one is stored once, at the end of the file, and read only as it is written.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::*;
use crew_evidence::record::{AttemptRecord, HashedFile};

#[derive(Default)]
pub struct Frames<'a>(BTreeMap<&'a str, (&'a AttemptRecord, &'a HashedFile, [u32; 2])>);

pub struct Frame {
    pub id: String,
    pub width: u32,
    pub height: u32,
}

fn id_of(file: &HashedFile) -> String {
    format!("frame-{}", &file.sha256[..20])
}

impl<'a> Frames<'a> {
    /// The error says why it cannot be shown.
    pub fn add(
        &mut self,
        record: &'a AttemptRecord,
        file: &'a HashedFile,
    ) -> Result<Frame, String> {
        let png = record.content(file).map_err(|_| {
            format!(
                "{} {}, and is not shown",
                file.path,
                if record.folder.join(&file.path).exists() {
                    "was altered"
                } else {
                    "is missing"
                }
            )
        })?;
        let side = |at: usize| Some(u32::from_be_bytes(*png.get(at..)?.first_chunk()?));
        let (width, height) = side(16)
            .zip(side(20))
            .ok_or_else(|| format!("{} is no PNG", file.path))?;
        self.0
            .entry(&file.sha256)
            .or_insert((record, file, [width, height]));
        Ok(Frame {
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
