//! One stream's plain text, held until the transcript is written.
//! Past a cap it keeps the head and the tail.

use std::collections::VecDeque;
use std::io::{self, Seek, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

/// Of each end, so many bytes are at hand for the reply.
const EXCERPT: usize = 32 * 1024;

pub struct Spool {
    head: SpooledTempFile,
    room: u64,
    tail: VecDeque<u8>,
    tail_share: usize,
    dropped: u64,
    first: String,
    last: String,
    outcome: io::Result<()>,
}

/// The nearest character boundary at or before `at`.
fn boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len()))
        .rfind(|at| text.is_char_boundary(*at))
        .unwrap_or(0)
}

impl Spool {
    /// It overflows into `folder`, because the system's temporary folder may be memory.
    pub fn new(cap: u64, folder: &Path) -> Self {
        let share = super::tail_share(cap);
        let head = tempfile::spooled_tempfile_in(1 << 20, folder);
        Self {
            head,
            room: cap - share,
            tail: VecDeque::new(),
            tail_share: share as usize,
            dropped: 0,
            first: String::new(),
            last: String::new(),
            outcome: Ok(()),
        }
    }

    pub fn add(&mut self, text: &str) {
        let (head, tail) =
            text.split_at(boundary(text, self.room.try_into().unwrap_or(usize::MAX)));
        self.room = if tail.is_empty() {
            self.room - head.len() as u64
        } else {
            0
        };
        if self.outcome.is_ok() {
            self.outcome = self.head.write_all(head.as_bytes());
        }
        self.tail.extend(tail.as_bytes());
        let excess = self.tail.len().saturating_sub(self.tail_share);
        let excess = (excess..self.tail.len())
            .find(|at| self.tail[*at] & 0xc0 != 0x80)
            .unwrap_or(self.tail.len());
        self.tail.drain(..excess);
        self.dropped += excess as u64;

        let room_in_first = if self.last.is_empty() {
            boundary(text, EXCERPT - self.first.len())
        } else {
            0
        };
        let (first, last) = text.split_at(room_in_first);
        self.first.push_str(first);
        self.last.push_str(last);
        if self.last.len() > 2 * EXCERPT {
            self.last
                .drain(..boundary(&self.last, self.last.len() - EXCERPT));
        }
    }

    /// All of a short text. Of a long one, its two ends, each longer than a reply.
    pub fn ends(&self) -> String {
        [self.first.as_str(), &self.last].concat()
    }

    pub fn copy_to(mut self, to: &mut impl Write) -> io::Result<()> {
        self.outcome?;
        self.head.rewind()?;
        io::copy(&mut self.head, to)?;
        if self.dropped > 0 {
            write!(
                to,
                "\n[… {} bytes dropped, past --max-output …]\n",
                self.dropped
            )?;
        }
        to.write_all(self.tail.make_contiguous())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_cap_whole_characters_of_the_head_and_the_tail_are_kept() {
        let mut spool = Spool::new(10, Path::new("."));
        for text in ["abcdé", "0123456789", "éwxyz"] {
            spool.add(text);
        }
        let mut kept = Vec::new();
        spool.copy_to(&mut kept).unwrap();
        assert_eq!(
            String::from_utf8(kept).unwrap(),
            "abcd\n[… 14 bytes dropped, past --max-output …]\nwxyz"
        );
    }
}
