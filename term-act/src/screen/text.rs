//! The screen as a person reads it. Rows and columns count from 1.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, NamedColor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Screen;

const DEFAULT_BACKGROUND: Color = Color::Named(NamedColor::Background);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cursor {
    pub row: usize,
    pub column: usize,
}

/// What a run of cells reads as. The second cell of a wide character adds nothing.
pub(super) fn text_of(cells: &[Cell]) -> String {
    let mut text = String::new();
    for cell in cells.iter().filter(|cell| {
        !cell
            .flags
            .intersects(Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER)
    }) {
        let is_blank = cell.c.is_control() || cell.flags.contains(Flags::HIDDEN);
        text.push(if is_blank { ' ' } else { cell.c });
        text.extend(cell.zerowidth().unwrap_or_default());
    }
    text
}

fn wraps(cells: &[Cell]) -> bool {
    cells
        .last()
        .is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE))
}

impl Screen {
    pub(super) fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        (0..self.terminal.screen_lines()).map(|row| &self.terminal.grid()[Line(row as i32)][..])
    }

    /// One line for each row, without the blanks at the ends of rows and of the screen.
    pub fn text(&self) -> String {
        let rows: Vec<String> = self
            .rows()
            .map(|cells| text_of(cells).trim_end().to_owned())
            .collect();
        rows.join("\n").trim_end().to_owned()
    }

    /// The same, with each wrapped row joined to the next.
    pub fn lines(&self) -> String {
        let row = |cells: &[Cell]| {
            if wraps(cells) {
                text_of(cells)
            } else {
                format!("{}\n", text_of(cells).trim_end())
            }
        };
        self.rows().map(row).collect()
    }

    /// What stands before the cursor in its row.
    pub fn prompt(&self) -> String {
        let Cursor { row, column } = self.cursor();
        self.rows()
            .nth(row - 1)
            .map(|cells| text_of(&cells[..column - 1]))
            .unwrap_or_default()
    }

    /// The first cell of each place where this text is.
    pub fn places_of(&self, text: &str) -> Vec<crate::request::Cell> {
        let mut places = Vec::new();
        for (cells, row) in self
            .rows()
            .zip(1..)
            .filter(|(cells, _)| text_of(cells).contains(text))
        {
            let begins_here = |at: &usize| {
                !text_of(&cells[*at..=*at]).is_empty() && text_of(&cells[*at..]).starts_with(text)
            };
            places.extend(
                (0..cells.len())
                    .filter(begins_here)
                    .map(|at| crate::request::Cell {
                        column: at as u16 + 1,
                        row,
                    }),
            );
        }
        places
    }

    pub fn cursor(&self) -> Cursor {
        let point = self.terminal.grid().cursor.point;
        Cursor {
            row: point.line.0 as usize + 1,
            column: point.column.0 + 1,
        }
    }

    /// Text in reverse video, or on a background unlike its neighbours'.
    pub fn highlighted(&self) -> Vec<String> {
        let background = |cell: &Cell| {
            let is_inverse = cell.flags.contains(Flags::INVERSE);
            let colour = if is_inverse {
                DEFAULT_BACKGROUND
            } else {
                cell.bg
            };
            (is_inverse, colour)
        };
        let rows: Vec<&[Cell]> = self.rows().collect();
        let commonest = commonest_background(&rows);
        let mut found = Vec::new();
        for (row, cells) in rows.iter().enumerate() {
            let mut start = 0;
            for run in cells.chunk_by(|a, b| background(a) == background(b)) {
                let own = background(&run[0]);
                let columns = start..start + run.len();
                start = columns.end;
                // A panel's colour goes on above or below. A highlight's does not.
                let mut beside = [row.checked_sub(1), Some(row + 1)]
                    .into_iter()
                    .flatten()
                    .filter_map(|row| rows.get(row));
                let is_panel = beside.any(|cells| {
                    let alike = cells[columns.clone()]
                        .iter()
                        .filter(|cell| background(cell) == own);
                    alike.count() * 2 > run.len()
                });
                let (is_inverse, colour) = own;
                let is_plain = colour == DEFAULT_BACKGROUND || colour == commonest;
                let text = text_of(run).trim().to_owned();
                if !text.is_empty() && (is_inverse || (!is_plain && !is_panel)) {
                    found.push(text);
                }
            }
        }
        found
    }
}

fn commonest_background(rows: &[&[Cell]]) -> Color {
    let mut counts: Vec<(Color, usize)> = Vec::new();
    for run in rows
        .iter()
        .flat_map(|cells| cells.chunk_by(|a, b| a.bg == b.bg))
    {
        match counts
            .iter()
            .position(|(background, _)| *background == run[0].bg)
        {
            Some(known) => counts[known].1 += run.len(),
            None if counts.len() < 64 => counts.push((run[0].bg, run.len())),
            None => {}
        }
    }
    counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .map_or(DEFAULT_BACKGROUND, |(background, _)| background)
}
