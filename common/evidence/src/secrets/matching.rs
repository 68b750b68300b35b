//! Finds secrets in bytes, however a page or a program spells them. Pure.

use std::ops::Range;

use super::rows::{self, Wrapped};
use super::secret::{ESCAPE, Origin, Preference, Prefix, Secret, WIDEST_GAP, control_sequence};
use super::sources;

/// Under this many, it may well be part of a date, a time or a sum.
const TINY: usize = 4;
/// Under this many digits, a number counts only where it is not part of a longer one.
const SHORT_NUMBER: usize = 12;
const BACKSPACE: u8 = 0x08;

/// What a text holds.
#[derive(Default)]
pub struct Scan {
    pub whole: Vec<Range<usize>>,
    /// What the text ends in, if more text could make it a secret.
    pub open: Vec<OpenMatch>,
}

pub struct OpenMatch {
    pub range: Range<usize>,
    pub progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    /// So little of it has come that it may be anything.
    Slight,
    /// Enough has come that showing it would help to guess the rest.
    Telling,
    /// All has come. Only a letter or a digit after it could make it something else.
    Complete,
}

/// How far a text follows a secret.
struct Followed {
    letters: usize,
    /// Just after the last letter that matched.
    end: usize,
    /// The text ended before a letter failed to match.
    ran_out: bool,
}

impl Scan {
    /// For a text that will not go on.
    pub fn whole_at_the_end(mut self) -> Vec<Range<usize>> {
        let complete = self
            .open
            .into_iter()
            .filter(|open| open.progress == Progress::Complete);
        self.whole.extend(complete.map(|open| open.range));
        merged(self.whole)
    }
}

/// In order, with those that overlap joined.
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start < last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// Looks for these secrets, and for the password of any URL.
pub fn scan(text: &[u8], secrets: &[&Secret]) -> Scan {
    let mut scan = Scan {
        whole: sources::passwords_in_urls(text),
        open: Vec::new(),
    };
    if secrets.is_empty() {
        return scan;
    }
    for secret in secrets {
        scan.whole.extend(rows::parts_of_a_token(secret, text));
    }
    let mut may_begin = [false; 256];
    may_begin[usize::from(ESCAPE)] = true;
    for byte in secrets.iter().flat_map(|secret| secret.first_bytes()) {
        may_begin[usize::from(byte)] = true;
    }
    let mut at = 0;
    let mut sequence_end = 0;
    while let Some(skipped) = text[at..]
        .iter()
        .position(|byte| may_begin[usize::from(*byte)])
    {
        at += skipped;
        // The digits of a control sequence are no text.
        match control_sequence(&text[at..]) {
            Prefix::Yes(length) => {
                at += length;
                sequence_end = at;
            }
            Prefix::Perhaps => {
                scan.open.push(OpenMatch {
                    range: at..at,
                    progress: Progress::Slight,
                });
                break;
            }
            Prefix::No => {
                let before = if at == sequence_end { &[] } else { &text[..at] };
                for secret in secrets {
                    secret.match_at(text, at, before, &mut scan);
                }
                at += 1;
            }
        }
    }
    scan
}

impl Secret {
    /// Where the text shows at least its first three letters.
    pub fn beginnings_in(&self, text: &[u8]) -> Vec<Range<usize>> {
        let beginning = |start: usize| {
            let followed = self.follow(text, start, Preference::Encoded);
            (followed.letters >= 3).then_some(start..followed.end)
        };
        merged((0..text.len()).filter_map(beginning).collect())
    }

    fn first_bytes(&self) -> Vec<u8> {
        match self.text.chars().next() {
            Some(first) if first.is_ascii_alphanumeric() && self.origin == Origin::Marked => {
                vec![
                    first.to_ascii_lowercase() as u8,
                    first.to_ascii_uppercase() as u8,
                ]
            }
            Some(first) if first.is_ascii_alphanumeric() => vec![first as u8],
            Some(first) => self
                .spellings(first)
                .iter()
                .filter_map(|spelling| spelling.bytes().next())
                .collect(),
            None => Vec::new(),
        }
    }

    fn match_at(&self, text: &[u8], start: usize, before: &[u8], scan: &mut Scan) {
        let first = self.text.bytes().next().unwrap_or_default();
        if first.is_ascii_alphanumeric() && !first.eq_ignore_ascii_case(&text[start]) {
            return;
        }
        let mut followed = self.follow(text, start, Preference::Encoded);
        if followed.letters > 0
            && followed.letters < self.length
            && self.text.contains(['%', '&', '\\'])
        {
            let literal = self.follow(text, start, Preference::Literal);
            if literal.letters == self.length || literal.ran_out {
                followed = literal;
            }
        }
        let is_complete = followed.letters == self.length;
        if self.continues(before) {
            return;
        }
        if !is_complete && followed.letters > 0 {
            match rows::wrapped(self, text, start) {
                Wrapped::Whole(pieces) => scan.whole.extend(pieces),
                Wrapped::Perhaps => scan.open.push(OpenMatch {
                    range: start..start,
                    progress: Progress::Slight,
                }),
                Wrapped::No => {}
            }
        }
        if !is_complete && !followed.ran_out {
            return;
        }
        let range = start..followed.end;
        if !is_complete {
            let telling = if self.origin == Origin::Marked { 3 } else { 8 };
            let progress = if followed.letters >= telling {
                Progress::Telling
            } else {
                Progress::Slight
            };
            return scan.open.push(OpenMatch { range, progress });
        }
        let last = self.text.bytes().last().unwrap_or_default();
        match text[followed.end..] {
            [next, beyond, ..] if self.is_joined(last, next, beyond) => {}
            [next] if self.is_joined(last, next, b' ') => {}
            [next] if self.is_joined(last, next, b'0') => {
                scan.open.push(OpenMatch {
                    range,
                    progress: Progress::Complete,
                });
            }
            [] if self.is_joined(last, b'0', b'0') => {
                scan.open.push(OpenMatch {
                    range,
                    progress: Progress::Complete,
                });
            }
            _ => scan.whole.push(range),
        }
    }

    /// Whether it would only be the end of the word or the number that stands before it.
    fn continues(&self, before: &[u8]) -> bool {
        let first = self.text.bytes().next().unwrap_or_default();
        match *before {
            [] | [.., b'\\', b'n' | b'r' | b't'] => false,
            [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => false,
            [.., beyond, next] => self.is_joined(first, next, beyond),
            [next] => self.is_joined(first, next, b' '),
        }
    }

    /// Whether the two bytes next to one of its ends make it part of a longer word or number.
    fn is_joined(&self, own: u8, next: u8, beyond: u8) -> bool {
        if !own.is_ascii_digit() {
            return self.is_short() && own.is_ascii_alphabetic() && next.is_ascii_alphanumeric();
        }
        if self.length < TINY {
            return next.is_ascii_alphanumeric()
                || (b".,:-".contains(&next) && beyond.is_ascii_digit());
        }
        let is_a_number =
            self.length < SHORT_NUMBER && self.text.bytes().all(|byte| byte.is_ascii_digit());
        (self.is_short() || is_a_number)
            && (next.is_ascii_digit() || (next == b'.' && beyond.is_ascii_digit()))
    }

    fn follow(&self, text: &[u8], start: usize, preference: Preference) -> Followed {
        let mut followed = Followed {
            letters: 0,
            end: start,
            ran_out: false,
        };
        for letter in self.text.chars() {
            let mut at = followed.end;
            loop {
                let spelled = self.spelled(letter, &text[at..], preference);
                let gap = match spelled {
                    Prefix::No if followed.letters > 0 && at - followed.end < WIDEST_GAP => {
                        self.gap(&text[at..])
                    }
                    _ => Prefix::No,
                };
                match (spelled, gap) {
                    (Prefix::Yes(length), _) => {
                        followed.end = at + length;
                        break;
                    }
                    (Prefix::Perhaps, _) | (_, Prefix::Perhaps) => {
                        return Followed {
                            ran_out: true,
                            ..followed
                        };
                    }
                    (_, Prefix::Yes(length)) => at += length,
                    // A page may drop the spaces of what was typed.
                    _ if letter.is_whitespace() => break,
                    _ => return followed,
                }
            }
            followed.letters += 1;
        }
        followed
    }

    /// What a terminal, a line editor or a field that groups digits may put between two letters.
    fn gap(&self, text: &[u8]) -> Prefix {
        let may_be_grouped = || {
            !self.is_short()
                && self.origin == Origin::Marked
                && self.text.contains(char::is_numeric)
        };
        match text {
            [ESCAPE, ..] => control_sequence(text),
            [b'\r' | BACKSPACE, ..] | [b' ', b'\r' | BACKSPACE, ..] => Prefix::Yes(1),
            [b'\n', ..] if !self.is_short() => Prefix::Yes(1),
            [b' ' | b'-', ..] if may_be_grouped() => Prefix::Yes(1),
            [b' '] => Prefix::Perhaps,
            _ => Prefix::No,
        }
    }
}

/// One `*` for each character. Control codes stay, so that a screen keeps its layout.
pub fn starred(secret: &[u8]) -> Vec<u8> {
    let mut starred = Vec::new();
    let mut rest = secret;
    while let Some(&byte) = rest.first() {
        let length = match control_sequence(rest) {
            Prefix::Yes(length) => length,
            Prefix::Perhaps | Prefix::No => 1,
        };
        let is_a_wrap = matches!(rest, [b' ', b'\r' | BACKSPACE, ..]);
        let continues_a_character = byte & 0xc0 == 0x80;
        if byte.is_ascii_control() || is_a_wrap {
            starred.extend(&rest[..length]);
        } else if !continues_a_character {
            starred.push(b'*');
        }
        rest = &rest[length..];
    }
    starred
}
