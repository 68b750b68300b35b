//! The transcript. Until it is finished it ends by saying that it was cut, which is
//! true if the driver is killed.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crew_evidence::record::{FileKind, Hashing, Step};
use crew_evidence::{IoContext, Result};

use super::Spool;

const CUT_NOTICE: &str =
    "--- end\nstatus: cut short: the driver was killed before the program's end was recorded\n";

pub struct Transcript {
    name: String,
    path: PathBuf,
    file: BufWriter<Hashing<File>>,
    /// The same file, sharing its position.
    direct: File,
}

impl Transcript {
    pub fn create(step: &Step, slug: &str, heading: &str) -> Result<Self> {
        let name = format!("{slug}.txt");
        let path = step.path(&name);
        let direct = File::create_new(&path).or_cannot("write", &path)?;
        let file = BufWriter::with_capacity(
            1 << 18,
            Hashing::new(direct.try_clone().or_cannot("write", &path)?),
        );
        let mut transcript = Self {
            name,
            path,
            file,
            direct,
        };
        transcript.write(heading)?;
        transcript.leave_open("")?;
        Ok(transcript)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        self.file
            .write_all(text.as_bytes())
            .or_cannot("write", &self.path)
    }

    pub fn write_section(&mut self, name: &str, spool: Spool) -> Result<()> {
        let ends = spool.ends();
        self.write(&format!("--- {name}\n"))?;
        spool
            .copy_to(&mut self.file)
            .or_cannot("write", &self.path)?;
        if !ends.is_empty() && !ends.ends_with('\n') {
            self.write("\n")?;
        }
        Ok(())
    }

    /// Puts on disk all that is written, then what is known `so_far`, which the
    /// next write replaces.
    pub fn leave_open(&mut self, so_far: &str) -> Result<()> {
        self.end_with(&format!("{so_far}{CUT_NOTICE}"))
            .or_cannot("write", &self.path)
    }

    pub fn finish(mut self, step: &mut Step) -> Result<PathBuf> {
        self.end_with("").or_cannot("write", &self.path)?;
        self.direct.sync_data().or_cannot("write", &self.path)?;
        let (_, sha256) = self
            .file
            .into_inner()
            .or_cannot("write", &self.path)?
            .finish();
        step.adopt(&self.name, FileKind::Transcript, sha256);
        Ok(self.path)
    }

    fn end_with(&mut self, ending: &str) -> io::Result<()> {
        self.file.flush()?;
        let written = self.direct.stream_position()?;
        self.direct.write_all_at(ending.as_bytes(), written)?;
        self.direct.set_len(written + ending.len() as u64)
    }
}
