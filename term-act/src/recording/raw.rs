//! The bytes as they came, with their times.
//! After a line of JSON, each event is a kind (one byte), microseconds
//! (eight, little-endian), a length (four) and its bytes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Instant;

use crew_evidence::record::{FileKind, Hashing, Step};
use crew_evidence::{IoContext, Result};
use serde::{Deserialize, Serialize};

use crate::request::Size;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum EventKind {
    Stdout = b'o',
    Stderr = b'e',
    Input = b'i',
    /// Its bytes are the new size, such as `80x24`.
    Resize = b'r',
    /// Its bytes are words that say how much was dropped here.
    Gap = b'm',
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    pub size: Size,
    /// No terminal turned its line ends into CR LF.
    pub piped: bool,
}

pub struct RawFile {
    name: String,
    path: PathBuf,
    file: BufWriter<Hashing<File>>,
    began: Instant,
    room: u64,
    tail: VecDeque<(EventKind, u64, Vec<u8>)>,
    tail_room: i64,
    dropped: u64,
    /// The first write that failed.
    /// Output must be drained all the same, so it is reported at the end.
    outcome: io::Result<()>,
}

impl RawFile {
    pub fn create(step: &Step, slug: &str, size: Size, piped: bool, cap: u64) -> Result<Self> {
        let name = format!("{slug}.raw");
        let path = step.path(&name);
        let mut file = BufWriter::with_capacity(
            1 << 18,
            Hashing::new(File::create_new(&path).or_cannot("write", &path)?),
        );
        let header = Header {
            format: 1,
            size,
            piped,
        };
        let outcome = serde_json::to_writer(&mut file, &header)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(file));
        let share = super::tail_share(cap);
        Ok(Self {
            name,
            path,
            file,
            began: Instant::now(),
            room: cap - share,
            tail: VecDeque::new(),
            tail_room: share as i64,
            dropped: 0,
            outcome,
        })
    }

    pub fn add(&mut self, kind: EventKind, bytes: &[u8]) {
        let time = self.began.elapsed().as_micros() as u64;
        let (head, tail) =
            bytes.split_at(bytes.len().min(self.room.try_into().unwrap_or(usize::MAX)));
        self.room -= head.len() as u64;
        self.write(kind, time, head);
        if !tail.is_empty() {
            self.tail_room -= tail.len() as i64;
            self.tail.push_back((kind, time, tail.to_vec()));
        }
        while self.tail_room < 0
            && let Some((_, _, oldest)) = self.tail.front_mut()
        {
            let excess = oldest.len().min(self.tail_room.unsigned_abs() as usize);
            oldest.drain(..excess);
            self.tail_room += excess as i64;
            self.dropped += excess as u64;
            if oldest.is_empty() {
                self.tail.pop_front();
            }
        }
    }

    /// Puts what has come on disk, where it survives the driver.
    pub fn flush(&mut self) {
        if self.outcome.is_ok() {
            self.outcome = self.file.flush();
        }
    }

    /// Returns a note if output was dropped.
    pub fn finish(mut self, step: &mut Step) -> Result<Option<String>> {
        let tail = std::mem::take(&mut self.tail);
        if self.dropped > 0
            && let Some((_, time, _)) = tail.front()
        {
            self.write(
                EventKind::Gap,
                *time,
                format!("{} bytes dropped", self.dropped).as_bytes(),
            );
        }
        for (kind, time, bytes) in tail {
            self.write(kind, time, &bytes);
        }
        self.outcome.or_cannot("write", &self.path)?;
        let (file, sha256) = self
            .file
            .into_inner()
            .or_cannot("write", &self.path)?
            .finish();
        file.sync_data().or_cannot("write", &self.path)?;
        step.adopt(&self.name, FileKind::Raw, sha256);
        Ok((self.dropped > 0).then(|| {
            format!(
                "{} bytes of output were dropped, past --max-output",
                self.dropped
            )
        }))
    }

    fn write(&mut self, kind: EventKind, time: u64, bytes: &[u8]) {
        if self.outcome.is_ok() && !bytes.is_empty() {
            self.outcome = write_event(&mut self.file, kind, time, bytes);
        }
    }
}

fn write_event(to: &mut impl Write, kind: EventKind, time: u64, bytes: &[u8]) -> io::Result<()> {
    to.write_all(&[kind as u8])?;
    to.write_all(&time.to_le_bytes())?;
    to.write_all(&(bytes.len() as u32).to_le_bytes())?;
    to.write_all(bytes)
}

/// Its kind, its microseconds and its bytes.
pub type Event<'a> = (EventKind, u64, &'a [u8]);

/// A raw file's header and events. An event that was cut off is left out.
pub fn parse(file: &[u8]) -> Option<(Header, impl Iterator<Item = Event<'_>>)> {
    let (header, mut rest) = file.split_at(file.iter().position(|byte| *byte == b'\n')? + 1);
    let next = move || {
        let (&code, after) = rest.split_first()?;
        let (time, after) = after.split_first_chunk()?;
        let (length, after) = after.split_first_chunk()?;
        let (bytes, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        rest = after;
        let kind = [
            EventKind::Stdout,
            EventKind::Stderr,
            EventKind::Input,
            EventKind::Resize,
            EventKind::Gap,
        ]
        .into_iter()
        .find(|kind| *kind as u8 == code)?;
        Some((kind, u64::from_le_bytes(*time), bytes))
    };
    Some((
        serde_json::from_slice(header).ok()?,
        std::iter::from_fn(next),
    ))
}
