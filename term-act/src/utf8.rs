//! Bytes to text, for a stream that may be cut anywhere.

use std::borrow::Cow;

#[derive(Default)]
pub struct Decoder {
    /// The start of a character whose end has not come.
    held: Vec<u8>,
}

impl Decoder {
    /// Invalid bytes become U+FFFD.
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, str> {
        if self.held.is_empty()
            && let Ok(text) = str::from_utf8(bytes)
        {
            return Cow::Borrowed(text);
        }
        let mut all = std::mem::take(&mut self.held);
        all.extend_from_slice(bytes);
        let tail = all
            .utf8_chunks()
            .last()
            .map_or(&[][..], |chunk| chunk.invalid());
        if str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
            self.held = all.split_off(all.len() - tail.len());
        }
        Cow::Owned(String::from_utf8_lossy(&all).into_owned())
    }

    /// What is left when the stream ends.
    pub fn finish(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.held)).into_owned()
    }
}
