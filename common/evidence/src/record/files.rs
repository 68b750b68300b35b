//! The few ways in which the record touches the disk.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::debug_span;

use crate::{Code, Failure, IoContext, Result};

pub(super) fn now() -> String {
    timestamp(SystemTime::now())
}

pub(super) fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_micros(time.max(SystemTime::UNIX_EPOCH)).to_string()
}

pub(super) fn json_line(value: &impl Serialize) -> Result<String> {
    let line = serde_json::to_string(value).map_err(|error| {
        Code::BadInput.because(
            format!("this cannot be recorded: {error}"),
            "Use paths that are valid UTF-8.",
        )
    })?;
    // One line that cannot be read back would cost the whole file.
    serde_json::from_str::<serde_json::Value>(&line).map_err(|error| {
        Code::BadInput.because(
            format!("this cannot be recorded: {error}"),
            "Give JSON that is less deeply nested.",
        )
    })?;
    Ok(line + "\n")
}

pub(super) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).or_cannot("read", path),
    }
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parse =
        |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|error| corrupt(path, error));
    read_if_there(path)?.map(parse).transpose()
}

/// Returns once the file's content is on the disk.
pub(super) fn sync(file: &File) -> std::io::Result<()> {
    let _span = debug_span!("sync").entered();
    file.sync_data()
}

/// Puts a whole file in place, or none of it.
pub(super) fn write_whole(path: &Path, content: &str) -> Result<()> {
    crate::files::replace(path, content).or_cannot("write", path)
}

pub(super) fn corrupt(path: &Path, why: impl std::fmt::Display) -> Failure {
    let hint = "Restore the file, or begin afresh in another --dir. `crew verify` lists all that is wrong.";
    Code::Corrupt.because(format!("{} is corrupt: {why}", path.display()), hint)
}

/// A file of JSON lines that only ever grows. It need not exist yet.
pub(super) struct Lines(pub PathBuf);

impl Lines {
    /// Adds one line, and returns the file for a caller that must have it on disk.
    pub fn append(&self, value: &impl Serialize) -> Result<File> {
        let line = json_line(value)?;
        self.refuse_if_torn()?;
        let mut file = OpenOptions::new()
            .append(true)
            .create(true)
            .open(&self.0)
            .or_cannot("write", &self.0)?;
        let length = file.metadata().or_cannot("write", &self.0)?.len();
        // A full disk must not leave half a line.
        file.write_all(line.as_bytes())
            .inspect_err(|_| drop(file.set_len(length)))
            .or_cannot("write", &self.0)?;
        Ok(file)
    }

    pub fn append_durably(&self, value: &impl Serialize) -> Result<()> {
        let file = self.append(value)?;
        sync(&file).or_cannot("write", &self.0)
    }

    /// Every line, parsed, with its text.
    pub fn with_text<T: DeserializeOwned>(&self) -> Result<Vec<(T, String)>> {
        self.refuse_if_torn()?;
        let text = String::from_utf8(read_if_there(&self.0)?.unwrap_or_default())
            .map_err(|error| corrupt(&self.0, error))?;
        let parse = |(index, line): (usize, &str)| match serde_json::from_str(line) {
            Ok(parsed) => Ok((parsed, line.to_owned())),
            Err(_) => Err(corrupt(
                &self.0,
                format!("line {} is not one of its records", index + 1),
            )),
        };
        text.split_inclusive('\n').enumerate().map(parse).collect()
    }

    pub fn all<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        Ok(self
            .with_text()?
            .into_iter()
            .map(|(line, _)| line)
            .collect())
    }

    /// The last line that is wanted.
    /// It reads from the end, so a step costs the same however long the file is.
    pub fn last<T: DeserializeOwned>(&self, wanted: impl Fn(&T) -> bool) -> Result<Option<T>> {
        let mut reach = 1 << 14;
        loop {
            let (tail, is_whole) = self.tail(reach)?;
            let mut lines = tail.split_inclusive(|byte| *byte == b'\n');
            if !is_whole {
                lines.next();
            }
            for line in lines.rev() {
                let line = serde_json::from_slice(line)
                    .map_err(|_| corrupt(&self.0, "a line is not one of its records"))?;
                if wanted(&line) {
                    return Ok(Some(line));
                }
            }
            if is_whole {
                return Ok(None);
            }
            reach *= 8;
        }
    }

    pub fn refuse_if_torn(&self) -> Result<()> {
        self.tail(1).map(drop)
    }

    /// Moves a last line that has no end to a file beside this one, and returns that file's path.
    pub fn set_torn_line_aside(&self) -> Result<Option<PathBuf>> {
        let bytes = read_if_there(&self.0)?.unwrap_or_default();
        let whole = bytes
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(0, |end| end + 1);
        if whole == bytes.len() {
            return Ok(None);
        }
        let aside = (1..)
            .map(|n| self.0.with_extension(format!("jsonl.torn-{n}")))
            .find(|path| !path.exists())
            .unwrap_or_default();
        fs::write(&aside, &bytes[whole..]).or_cannot("write", &aside)?;
        OpenOptions::new()
            .write(true)
            .open(&self.0)
            .and_then(|file| file.set_len(whole as u64))
            .or_cannot("write", &self.0)?;
        Ok(Some(aside))
    }

    /// Up to `reach` bytes from the end, and whether they are the whole file.
    fn tail(&self, reach: u64) -> Result<(Vec<u8>, bool)> {
        let file = match File::open(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok((Vec::new(), true)),
            opened => opened.or_cannot("read", &self.0)?,
        };
        let length = file.metadata().or_cannot("read", &self.0)?.len();
        let mut tail = vec![0; length.min(reach) as usize];
        file.read_exact_at(&mut tail, length.saturating_sub(reach))
            .or_cannot("read", &self.0)?;
        if tail.last().is_some_and(|byte| *byte != b'\n') {
            let error = format!("the last line of {} is torn", self.0.display());
            return Err(Code::Corrupt.because(error, "Run `crew repair` to set it aside."));
        }
        Ok((tail, length <= reach))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_from_the_end_reaches_the_first_line_of_a_long_file() {
        let folder = tempfile::tempdir().unwrap();
        let lines = Lines(folder.path().join("lines.jsonl"));
        for number in 0..300 {
            lines.append(&(number, "x".repeat(number * 7))).unwrap();
        }
        for number in [0, 1, 150, 299] {
            assert_eq!(
                lines
                    .last(|line: &(usize, String)| line.0 <= number)
                    .unwrap()
                    .unwrap()
                    .0,
                number
            );
        }
        assert_eq!(
            lines.last(|line: &(usize, String)| line.0 == 300).unwrap(),
            None
        );
    }
}
