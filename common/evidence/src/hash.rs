//! SHA-256, in hex.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

pub fn sha256(bytes: &[u8]) -> String {
    in_hex(&Sha256::digest(bytes))
}

fn in_hex(hash: &[u8]) -> String {
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn sha256_of_file(path: &Path) -> io::Result<String> {
    let mut hashing = Hashing::new(io::sink());
    io::copy(
        &mut io::BufReader::with_capacity(1 << 16, File::open(path)?),
        &mut hashing,
    )?;
    Ok(hashing.finish().1)
}

/// A writer that hashes what passes through it, so that a large file need not be read back.
pub struct Hashing<W> {
    writer: W,
    hash: Sha256,
}

impl<W> Hashing<W> {
    pub fn new(writer: W) -> Self {
        Self {
            writer,
            hash: Sha256::new(),
        }
    }

    pub fn finish(self) -> (W, String) {
        (self.writer, in_hex(&self.hash.finalize()))
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes)?;
        self.hash.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
