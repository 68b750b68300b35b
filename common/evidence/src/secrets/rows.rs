//! Finds a secret that a full-screen program has broken over rows, or shown only in part. Pure.

use std::ops::Range;

use super::secret::{ESCAPE, Preference, Prefix, Secret, WIDEST_GAP, control_sequence};

/// A row that holds only the middle of a secret holds at least so many of its letters.
const NARROWEST_ROW: usize = 8;
/// From this length up, a secret is found even where only the terminal's edge ended the row.
const UNMISTAKABLE: usize = 16;
/// A part of a token is masked from this length up.
const SHORTEST_PART: usize = 12;
const SHORTEST_TOKEN: usize = 20;

pub enum Wrapped {
    /// Its piece of each row. The borders and line numbers between them are left as they are.
    Whole(Vec<Range<usize>>),
    /// The text ends too soon to tell.
    Perhaps,
    No,
}

/// Whether the secret begins here, and goes on over one row or more.
pub fn wrapped(secret: &Secret, text: &[u8], start: usize) -> Wrapped {
    if secret.is_short() {
        return Wrapped::No;
    }
    pieces(secret, &secret.text, text, start, 1)
}

/// `letters` are those still to be found, and at least `fewest` of them must be in this row.
fn pieces(secret: &Secret, letters: &str, text: &[u8], start: usize, fewest: usize) -> Wrapped {
    let mut end = start;
    let mut from_the_last = letters;
    for (count, (index, letter)) in letters.char_indices().enumerate() {
        let at = if count == 0 {
            end
        } else {
            after_styles(text, end)
        };
        match secret.spelled(letter, &text[at..], Preference::Encoded) {
            Prefix::Yes(length) => end = at + length,
            Prefix::Perhaps => return Wrapped::Perhaps,
            // The space at which a line is broken is not drawn.
            Prefix::No if letter.is_whitespace() && count > 0 => {}
            Prefix::No if count < fewest => return Wrapped::No,
            Prefix::No => {
                // Vim draws a row's last letter twice to make the terminal wrap, and that may
                // have passed for the next.
                if text[end].is_ascii_graphic() && text[end] == text[end - 1] {
                    end += 1;
                }
                let rests = [&letters[index..], from_the_last];
                return next_row(secret, rests, text, end).after(start..end);
            }
        }
        from_the_last = &letters[index..];
    }
    Wrapped::Whole(Vec::new()).after(start..end)
}

/// Looks for one of `rests` beyond the margins:
/// padding, borders, line numbers and the marks of a wrap.
fn next_row(secret: &Secret, rests: [&str; 2], text: &[u8], margin: usize) -> Wrapped {
    let mut may_go_on = secret.length >= UNMISTAKABLE;
    let mut is_in_a_number = false;
    let mut outcome = Wrapped::No;
    let mut at = margin;
    while at - margin < 2 * WIDEST_GAP {
        let Some(&byte) = text.get(at) else {
            return Wrapped::Perhaps;
        };
        match control_sequence(&text[at..]) {
            Prefix::Yes(length) => {
                may_go_on |= changes_row(&text[at..at + length]);
                is_in_a_number = false;
                at += length;
                continue;
            }
            Prefix::Perhaps => return Wrapped::Perhaps,
            Prefix::No => {}
        }
        if may_go_on && at > margin && !is_in_a_number && byte > b' ' {
            for rest in rests {
                match pieces(secret, rest, text, at, NARROWEST_ROW) {
                    Wrapped::Whole(found) => return Wrapped::Whole(found),
                    Wrapped::Perhaps => outcome = Wrapped::Perhaps,
                    Wrapped::No => {}
                }
            }
        }
        is_in_a_number = byte.is_ascii_digit();
        if byte.is_ascii_alphabetic() || (is_in_a_number && (!may_go_on || at == margin)) {
            break;
        }
        may_go_on |= byte == b'\n';
        at += 1;
    }
    outcome
}

impl Wrapped {
    fn after(mut self, piece: Range<usize>) -> Self {
        if let Self::Whole(pieces) = &mut self {
            pieces.insert(0, piece);
        }
        self
    }
}

fn changes_row(sequence: &[u8]) -> bool {
    matches!(sequence, [_, b'[', .., b'H' | b'f' | b'd' | b'B' | b'E'])
}

/// The first place from here on that is no control sequence, or is one that leaves the row.
fn after_styles(text: &[u8], mut at: usize) -> usize {
    while let Prefix::Yes(length) = control_sequence(&text[at..]) {
        if changes_row(&text[at..at + length]) {
            break;
        }
        at += length;
    }
    at
}

/// The text as if no cursor move had broken a row, with and without the letter that vim
/// draws twice there. It is for
/// finding a secret that is known only by its digest, and so cannot be followed letter by letter.
pub fn rejoined(text: &[u8]) -> Vec<Vec<u8>> {
    if !text.contains(&ESCAPE) {
        return Vec::new();
    }
    let mut as_drawn = Vec::new();
    let mut undoubled = Vec::new();
    let mut is_in_the_margin = false;
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        if let Prefix::Yes(length) = control_sequence(&text[at..]) {
            if changes_row(&text[at..at + length]) && !is_in_the_margin {
                is_in_the_margin = true;
                if matches!(undoubled[..], [.., first, second] if first == second) {
                    undoubled.pop();
                }
            }
            at += length;
            continue;
        }
        is_in_the_margin &= byte == b' ';
        if !is_in_the_margin {
            as_drawn.push(byte);
            undoubled.push(byte);
        }
        at += 1;
    }
    vec![as_drawn, undoubled]
}

/// Where the text shows a long part of a token, as a pane that cuts lines off
/// or redraws one row does.
pub fn parts_of_a_token(secret: &Secret, text: &[u8]) -> Vec<Range<usize>> {
    // Every part that is long enough covers one whole block.
    const BLOCK: usize = SHORTEST_PART / 2;
    let token = secret.text.as_bytes();
    let is_of_a_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+/=.".contains(byte);
    if token.len() < SHORTEST_TOKEN || !token.iter().all(is_of_a_token) {
        return Vec::new();
    }
    let mut is_in_it = [false; 256];
    for byte in token {
        is_in_it[usize::from(*byte)] = true;
    }
    let mut parts: Vec<Range<usize>> = Vec::new();
    for (index, block) in text.chunks_exact(BLOCK).enumerate() {
        let at = index * BLOCK;
        let is_covered = parts.last().is_some_and(|last| at + BLOCK <= last.end);
        if is_covered || !block.iter().all(|byte| is_in_it[usize::from(*byte)]) {
            continue;
        }
        for place in (0..token.len()).filter(|place| token[*place..].starts_with(block)) {
            let before = shared_length(text[..at].iter().rev(), token[..place].iter().rev());
            let end = at + shared_length(text[at..].iter(), token[place..].iter());
            let part = outside_a_sequence(text, at - before)..end;
            if part.len() >= SHORTEST_PART && looks_random(&text[part.clone()]) {
                parts.push(part);
            }
        }
    }
    parts
}

fn shared_length<'a>(
    one: impl Iterator<Item = &'a u8>,
    other: impl Iterator<Item = &'a u8>,
) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).count()
}

/// The end of a control sequence may happen to be a token's letters, and must stay whole.
fn outside_a_sequence(text: &[u8], at: usize) -> usize {
    let near = at.saturating_sub(WIDEST_GAP);
    let Some(escape) = memchr::memrchr(ESCAPE, &text[near..at]) else {
        return at;
    };
    match control_sequence(&text[near + escape..]) {
        Prefix::Yes(length) => at.max(near + escape + length),
        Prefix::Perhaps | Prefix::No => at,
    }
}

/// Words, such as a project's name inside a password, do not keep changing between
/// digits, capitals and small letters.
fn looks_random(part: &[u8]) -> bool {
    let is_a_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    part.windows(2).filter(is_a_change).count() >= 2
}
