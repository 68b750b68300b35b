//! Keeps secrets out of a stream of bytes, wherever it is cut.
//!
//! Each character becomes one `*`, so that a terminal's screen keeps its layout.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::ops::Range;

use super::Secrets;
use super::matching::{self, Progress, Scan};
use super::secret::{ESCAPE, Origin, Secret};
use super::sources;

/// So many bytes that were passed on already are looked at again, to tell what
/// the next ones are part of.
const CONTEXT: usize = 512;
/// A shorter secret is masked only while it is being typed. It would star every menu's `y` and `1`.
const SHORTEST: usize = 3;
const SHORTEST_IN_A_FILE: usize = 6;

pub struct MaskedStream {
    secrets: Secrets,
    /// The registry's secrets are masked from this length up.
    shortest: usize,
    /// Secrets of this stream alone.
    own: Vec<Secret>,
    /// As it came. It begins with bytes that were passed on.
    buffer: Vec<u8>,
    passed: usize,
    has_had_escapes: bool,
}

impl MaskedStream {
    pub fn new(secrets: &Secrets) -> Self {
        Self {
            secrets: secrets.clone(),
            shortest: SHORTEST,
            own: Vec::new(),
            buffer: Vec::new(),
            passed: 0,
            has_had_escapes: false,
        }
    }

    /// For a file, in which a short secret would match bytes that only happen to be the same.
    fn for_a_file(secrets: &Secrets) -> Self {
        Self {
            shortest: SHORTEST_IN_A_FILE,
            ..Self::new(secrets)
        }
    }

    /// Masks what is being typed as a secret, even if it is too short or too
    /// ordinary for the registry.
    pub fn mask_typing(&mut self, text: &str) {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        self.own
            .extend(lines.map(|line| Secret::new(line, Origin::Marked)));
    }

    pub fn end_typing(&mut self) {
        self.own.retain(|secret| secret.length >= SHORTEST);
    }

    /// Masks a whole text as the stream would.
    pub fn starred(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.starred_bytes(text.as_bytes())).into_owned()
    }

    /// Masks the text that this stream has drawn.
    /// By moving the cursor, a program can put a secret together out of order.
    pub fn starred_again<'a>(&self, drawn: &'a str) -> Cow<'a, str> {
        if self.has_had_escapes && !drawn.is_empty() {
            self.starred(drawn).into()
        } else {
            drawn.into()
        }
    }

    pub fn starred_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        star(bytes, 0..bytes.len(), &self.scan(bytes).whole_at_the_end())
    }

    /// Returns the bytes that are safe to pass on.
    /// Those that may turn out to begin a secret are held back.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.has_had_escapes |= bytes.contains(&ESCAPE);
        self.buffer.extend_from_slice(bytes);
        let scan = self.scan(&self.buffer);
        let undecided = self.undecided(&scan);
        let found = matching::merged(scan.whole);
        // Half of a secret must not be passed on while the other half is held.
        let spanning = found.iter().find(|secret| secret.contains(&undecided));
        let held_from = spanning.map_or(undecided, |secret| secret.start);
        let safe = self.pass_up_to(held_from, &found);
        let forgotten = held_from.saturating_sub(CONTEXT);
        self.buffer.drain(..forgotten);
        self.passed -= forgotten;
        safe
    }

    /// The bytes that are held back.
    pub fn held(&self) -> &[u8] {
        &self.buffer[self.passed..]
    }

    /// The program has paused, so what is held is passed on:
    /// a prompt may well end in a secret's first letter.
    pub fn release(&mut self) -> Vec<u8> {
        if self.held().is_empty() {
            return Vec::new();
        }
        let mut scan = self.scan(&self.buffer);
        let is_mid_line = |range: &Range<usize>| !self.buffer[range.end..].contains(&b'\n');
        let telling = scan
            .open
            .iter()
            .filter(|open| open.progress == Progress::Telling && is_mid_line(&open.range));
        scan.whole.extend(telling.map(|open| open.range.clone()));
        self.pass_up_to(self.buffer.len(), &scan.whole_at_the_end())
    }

    /// The stream has ended. Returns the last of it.
    pub fn finish(&mut self) -> Vec<u8> {
        let found = self.scan(&self.buffer).whole_at_the_end();
        self.pass_up_to(self.buffer.len(), &found)
    }

    fn scan(&self, bytes: &[u8]) -> Scan {
        self.secrets
            .scan(bytes, &self.own, |secret| secret.length >= self.shortest)
    }

    /// Where the part of the buffer begins that later bytes could make a secret.
    fn undecided(&self, scan: &Scan) -> usize {
        let end = self.buffer.len();
        let longest_unknown = self
            .secrets
            .read()
            .digests
            .iter()
            .map(|digest| digest.length)
            .max()
            .unwrap_or(0);
        let tail = end.saturating_sub(longest_unknown);
        let unknown = self.buffer[tail..]
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(tail, |at| tail + at + 1);
        let open = scan.open.iter().map(|open| open.range.start);
        open.chain(sources::open_login(&self.buffer))
            .fold(unknown, usize::min)
    }

    fn pass_up_to(&mut self, end: usize, secrets: &[Range<usize>]) -> Vec<u8> {
        let part = self.passed..end.max(self.passed);
        self.passed = part.end;
        star(&self.buffer, part, secrets)
    }
}

/// Reads a file through a [`MaskedStream`].
pub struct MaskedReader<R> {
    source: R,
    stream: MaskedStream,
    ready: Cursor<Vec<u8>>,
}

impl<R> MaskedReader<R> {
    pub fn new(source: R, secrets: &Secrets) -> Self {
        Self {
            source,
            stream: MaskedStream::for_a_file(secrets),
            ready: Cursor::default(),
        }
    }
}

impl<R: Read> Read for MaskedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.position() == self.ready.get_ref().len() as u64 {
            let length = self.source.read(buffer)?;
            if length == 0 {
                self.ready = Cursor::new(self.stream.finish());
                break;
            }
            self.ready = Cursor::new(self.stream.feed(&buffer[..length]));
        }
        self.ready.read(buffer)
    }
}

/// A part of the bytes, with the secrets in it starred.
fn star(bytes: &[u8], part: Range<usize>, secrets: &[Range<usize>]) -> Vec<u8> {
    let mut masked = Vec::with_capacity(part.len());
    let mut copied = part.start;
    for secret in secrets {
        let start = secret.start.clamp(copied, part.end);
        let end = secret.end.clamp(start, part.end);
        masked.extend_from_slice(&bytes[copied..start]);
        masked.extend(matching::starred(&bytes[start..end]));
        copied = end;
    }
    masked.extend_from_slice(&bytes[copied..part.end]);
    masked
}
