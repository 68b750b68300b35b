//! Runs of styled text.

use std::fmt::{self, Display};

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Screen;
use super::reading::text_of;

const COLOURS: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const MARKS: Flags = Flags::BOLD
    .union(Flags::DIM)
    .union(Flags::ITALIC)
    .union(Flags::ALL_UNDERLINES)
    .union(Flags::INVERSE)
    .union(Flags::STRIKEOUT);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Style {
    text: String,
    row: usize,
    column: usize,
    /// A name such as `red` or `bright-red`, a number of the palette, or `#rrggbb`. None is the terminal's own.
    fg: Option<String>,
    bg: Option<String>,
    bold: bool,
    dim: bool,
    italic: bool,
    underline: bool,
    inverse: bool,
    strikethrough: bool,
}

fn name_of(colour: Color) -> Option<String> {
    let index = match colour {
        Color::Spec(rgb) => return Some(format!("#{:02x}{:02x}{:02x}", rgb.r, rgb.g, rgb.b)),
        Color::Named(named) => named as usize,
        Color::Indexed(index) => index.into(),
    };
    match index {
        ..8 => Some(COLOURS[index].to_owned()),
        8..16 => Some(format!("bright-{}", COLOURS[index - 8])),
        16..256 => Some(index.to_string()),
        _ => None,
    }
}

impl Screen {
    pub fn styles(&self) -> Vec<Style> {
        let look = |cell: &Cell| (name_of(cell.fg), name_of(cell.bg), cell.flags & MARKS);
        let mut styles = Vec::new();
        for (cells, row) in self.rows().zip(1..) {
            let mut start = 1;
            for run in cells.chunk_by(|a, b| (a.fg, a.bg, a.flags & MARKS) == (b.fg, b.bg, b.flags & MARKS)) {
                let ((fg, bg, marks), text) = (look(&run[0]), text_of(run));
                let column = start + text.len() - text.trim_start_matches(' ').len();
                start += run.len();
                if !text.trim().is_empty() && (fg.is_some() || bg.is_some() || !marks.is_empty()) {
                    let [bold, dim, italic, underline, inverse, strikethrough] = [
                        Flags::BOLD,
                        Flags::DIM,
                        Flags::ITALIC,
                        Flags::ALL_UNDERLINES,
                        Flags::INVERSE,
                        Flags::STRIKEOUT,
                    ]
                    .map(|mark| marks.intersects(mark));
                    styles.push(Style {
                        text: text.trim().to_owned(),
                        row,
                        column,
                        fg,
                        bg,
                        bold,
                        dim,
                        italic,
                        underline,
                        inverse,
                        strikethrough,
                    });
                }
            }
        }
        styles
    }
}

impl Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}: \"{}\"", self.row, self.column, self.text)?;
        let marks = [
            (self.bold, "bold"),
            (self.dim, "dim"),
            (self.italic, "italic"),
            (self.underline, "underline"),
            (self.inverse, "inverse"),
            (self.strikethrough, "strikethrough"),
        ];
        marks.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, mark)| write!(f, " {mark}"))?;
        self.fg.iter().try_for_each(|colour| write!(f, " {colour}"))?;
        self.bg.iter().try_for_each(|colour| write!(f, " on {colour}"))
    }
}
