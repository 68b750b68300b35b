//! A stream's output as plain text: redraws resolved, escapes dropped, wrapped lines joined. Pure.
//!
//! Only the last screenful can still be redrawn.
//! What scrolls out of it is final, so memory stays bounded.

use std::collections::VecDeque;

use alacritty_terminal::vte::{Params, Parser, Perform};
use unicode_width::UnicodeWidthChar;

use crate::request::Size;

pub struct PlainText {
    parser: Parser,
    grid: TextGrid,
}

struct TextGrid {
    width: usize,
    height: usize,
    rows: VecDeque<Row>,
    row: usize,
    column: usize,
    saved: (usize, usize),
    done: String,
    /// Text has been printed since the last escape began, so the parser has nothing pending.
    is_between_sequences: bool,
}

#[derive(Default)]
struct Row {
    text: String,
    /// In cells.
    width: usize,
    is_wrapped: bool,
}

impl PlainText {
    pub fn new(size: Size) -> Self {
        let width = size.columns.into();
        let height = size.rows.into();
        let rows = VecDeque::from([Row::default()]);
        Self {
            parser: Parser::new(),
            grid: TextGrid {
                width,
                height,
                rows,
                row: 0,
                column: 0,
                saved: (0, 0),
                done: String::new(),
                is_between_sequences: true,
            },
        }
    }

    /// For a pipe, which has no edge to wrap at.
    pub fn unwrapped() -> Self {
        Self::new(Size {
            columns: u16::MAX,
            rows: 24,
        })
    }

    pub fn resize(&mut self, size: Size) {
        self.grid.start_new_screen();
        self.grid.width = size.columns.into();
        self.grid.height = size.rows.into();
    }

    /// Returns the text that has become final.
    pub fn feed(&mut self, text: &str) -> String {
        let (escaped, plain) = text.split_at(text.rfind('\x1b').map_or(0, |escape| escape + 1));
        self.parser.advance(&mut self.grid, escaped.as_bytes());
        self.grid.is_between_sequences &= escaped.is_empty();
        for line in plain.split_inclusive('\n') {
            if !self.grid.feed_plain_line(line) {
                self.parser.advance(&mut self.grid, line.as_bytes());
            }
        }
        std::mem::take(&mut self.grid.done)
    }

    /// The text that may yet be redrawn.
    pub fn rest(&self) -> String {
        let grid = &self.grid;
        let last = grid
            .rows
            .iter()
            .rposition(|row| !row.text.is_empty())
            .map_or(grid.row, |last| last.max(grid.row));
        let mut text = String::new();
        for row in grid.rows.range(..last) {
            row.write_to(&mut text);
        }
        text.push_str(&grid.rows[last].text);
        if last + 1 < grid.rows.len() {
            text.push('\n');
        }
        text
    }
}

/// Output that was sent to a file or a pipe, as plain text: redraws resolved and escapes dropped.
pub fn plain_text(bytes: &[u8]) -> String {
    let mut plain = PlainText::unwrapped();
    plain.feed(&String::from_utf8_lossy(bytes)) + &plain.rest()
}

/// The cells that a character takes when it stands at this column.
fn cells(character: char, column: usize) -> usize {
    if character == '\t' {
        8 - column % 8
    } else {
        character.width().unwrap_or(0)
    }
}

impl Row {
    fn write_to(&self, text: &mut String) {
        text.push_str(&self.text);
        if !self.is_wrapped {
            text.push('\n');
        }
    }

    /// The byte and the column at which the character that covers `column` begins.
    fn locate(&self, column: usize) -> (usize, usize) {
        if self.text.len() == self.width && !self.text.contains('\t') && self.text.is_ascii() {
            return (column.min(self.width), column.min(self.width));
        }
        let mut start = 0;
        for (at, character) in self.text.char_indices() {
            let end = start + cells(character, start);
            if end > column {
                return (at, start);
            }
            start = end;
        }
        (self.text.len(), start)
    }

    /// Replaces the cells from `from` up to `to`.
    fn splice(&mut self, from: usize, to: usize, text: &str) {
        let (start, start_column) = self.locate(from);
        let (mut end, mut end_column) = self.locate(to);
        if end_column < to
            && let Some(split) = self.text[end..].chars().next()
        {
            end += split.len_utf8();
            end_column += cells(split, end_column);
        }
        let padding = |count: usize| " ".repeat(count);
        let after = end_column.saturating_sub(to);
        self.text.replace_range(
            start..end,
            &format!("{}{text}{}", padding(from - start_column), padding(after)),
        );
        self.width = if self.text.is_ascii() && !self.text.contains('\t') {
            self.text.len()
        } else {
            self.text
                .chars()
                .fold(0, |column, character| column + cells(character, column))
        };
    }

    fn truncate(&mut self, column: usize) {
        let (end, width) = if column == 0 {
            (0, 0)
        } else {
            self.locate(column)
        };
        self.text.truncate(end);
        self.width = width;
        self.is_wrapped = false;
    }
}

impl TextGrid {
    /// The fast path for a whole line of ASCII that fits an empty row, which is
    /// most of any large output.
    fn feed_plain_line(&mut self, line: &str) -> bool {
        let Some(words) = line
            .strip_suffix('\n')
            .map(|line| line.strip_suffix('\r').unwrap_or(line))
        else {
            return false;
        };
        let row = &mut self.rows[self.row];
        let fits = self.is_between_sequences
            && self.column == 0
            && row.text.is_empty()
            && words.len() <= self.width;
        // A fold never stops early, so the compiler can vectorise it.
        let is_printable = || {
            words.bytes().fold(true, |is_plain, byte| {
                is_plain & (b' '..=b'~').contains(&byte)
            })
        };
        if !fits || !is_printable() {
            return false;
        }
        row.text.push_str(words);
        row.width = words.len();
        row.is_wrapped = false;
        self.next_row();
        true
    }

    fn go_to(&mut self, row: usize) {
        self.row = row.min(self.height - 1);
        if self.rows.len() <= self.row {
            self.rows.resize_with(self.row + 1, Row::default);
        }
    }

    fn next_row(&mut self) {
        if self.row + 1 == self.height
            && let Some(mut first) = self.rows.pop_front()
        {
            first.write_to(&mut self.done);
            first.truncate(0);
            self.rows.push_back(first);
        }
        self.go_to(self.row + 1);
        self.column = 0;
    }

    /// A switch of screens makes the old one final.
    fn start_new_screen(&mut self) {
        let kept = self
            .rows
            .iter()
            .rposition(|row| !row.text.is_empty())
            .map_or(0, |last| last + 1);
        for row in self.rows.drain(..).take(kept) {
            row.write_to(&mut self.done);
        }
        self.column = 0;
        self.go_to(0);
    }

    fn erase_in_row(&mut self, mode: usize) {
        let row = &mut self.rows[self.row];
        let column = self.column;
        match mode {
            0 => row.truncate(column),
            1 if column + 1 < row.width => row.splice(0, column + 1, &" ".repeat(column + 1)),
            _ => row.truncate(0),
        }
    }

    fn erase_in_display(&mut self, mode: usize) {
        let others = match mode {
            0 => self.row + 1..self.rows.len(),
            1 => 0..self.row,
            2 => 0..self.rows.len(),
            _ => return,
        };
        for row in self.rows.range_mut(others) {
            row.truncate(0);
        }
        self.erase_in_row(mode);
    }
}

impl Perform for TextGrid {
    fn print(&mut self, character: char) {
        self.is_between_sequences = true;
        let width = if (' '..='~').contains(&character) {
            1
        } else {
            cells(character, self.column)
        };
        if character.is_control() && character != '\t' {
            return;
        }
        // A row of nothing but combining marks must end somewhere too.
        if (self.column + width > self.width && self.column > 0)
            || self.rows[self.row].text.len() > 1 << 18
        {
            self.rows[self.row].is_wrapped = true;
            self.next_row();
            return self.print(character);
        }
        let row = &mut self.rows[self.row];
        if self.column == row.width {
            row.text.push(character);
            row.width += width;
        } else if character != '\t' {
            row.splice(
                self.column,
                self.column + width,
                character.encode_utf8(&mut [0; 4]),
            );
        }
        self.column += width;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' | 0x0b | 0x0c => {
                self.rows[self.row].is_wrapped = false;
                self.next_row();
            }
            b'\r' => self.column = 0,
            b'\t' => self.print('\t'),
            0x08 => self.column = self.column.saturating_sub(1),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: char) {
        let param = |index| {
            params
                .iter()
                .nth(index)
                .map_or(0, |values: &[u16]| usize::from(values[0]))
        };
        let count = param(0).max(1);
        let column = self.column;
        // Sideways no further than a real terminal is wide, even in a pipe.
        let edge = self.width.min(1000) - 1;
        match (intermediates, action) {
            ([], 'A' | 'F') => self.go_to(self.row.saturating_sub(count)),
            ([], 'B' | 'E') => self.go_to(self.row + count),
            ([], 'C') => self.column = (column + count).min(edge.max(column)),
            ([], 'D') => self.column = column.saturating_sub(count),
            ([], 'G') => self.column = (count - 1).min(edge),
            ([], 'd') => self.go_to(count - 1),
            ([], 'H' | 'f') => {
                self.go_to(count - 1);
                self.column = param(1).saturating_sub(1).min(edge);
            }
            ([], 'K') => self.erase_in_row(param(0)),
            ([], 'J') => self.erase_in_display(param(0)),
            ([], 'P') => self.rows[self.row].splice(column, column + count, ""),
            ([], 'X') if column + count >= self.rows[self.row].width => self.erase_in_row(0),
            ([], 'X') => self.rows[self.row].splice(column, column + count, &" ".repeat(count)),
            ([], 's') => self.esc_dispatch(&[], false, b'7'),
            ([], 'u') => self.esc_dispatch(&[], false, b'8'),
            ([b'?'], 'h' | 'l') if matches!(param(0), 47 | 1047 | 1049) => self.start_new_screen(),
            _ => {}
        }
        if matches!(action, 'E' | 'F') {
            self.column = 0;
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'7') => self.saved = (self.row, self.column),
            ([], b'8') => {
                self.go_to(self.saved.0);
                self.column = self.saved.1;
            }
            ([], b'M') => self.go_to(self.row.saturating_sub(1)),
            ([], b'D' | b'E') => self.next_row(),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn plain(pieces: &[&str]) -> String {
        let mut plain = PlainText::new(Size {
            columns: 10,
            rows: 3,
        });
        pieces
            .iter()
            .map(|piece| plain.feed(piece))
            .collect::<String>()
            + &plain.rest()
    }

    #[test]
    fn redraws_leave_what_a_person_was_left_with() {
        for (sent, left) in [
            ("10% done\r\x1b[K\x1b[32mok\x1b[0m\r\n", "ok\n"),
            (
                "a: wait\r\nb: wait\r\n\x1b[2A\x1b[2Ka: ok\r\n",
                "a: ok\nb: wait\n",
            ),
            ("日本語\r x", " x本語"),
            ("日本語\rx", "x 本語"),
            ("N\x08Nam\x08\x1b[Pme", "Name"),
            (
                "one long line that wraps\r\n\r\n\ta\tb\r\n1\r\n2",
                "one long line that wraps\n\n\ta\tb\n1\n2",
            ),
        ] {
            assert_eq!(plain(&[sent]), left, "{sent:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn plain_lines_come_out_as_they_went_in(text in "[a-c 日\u{301}\t\n]{0,80}") {
            prop_assert_eq!(plain(&[&text]), text);
        }

        #[test]
        fn any_output_gives_text_with_no_control_code(text in "(\x1b\\[\\??[0-9;]{0,4}[A-KPXdfhlmsu]|\x1b[78MDE]|[ab日\u{301}\t\n\r\x08\x07\u{9b}]){0,40}") {
            prop_assert!(!plain(&[&text]).contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        }
    }
}
