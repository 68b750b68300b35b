//! Runs of styled text.

use std::fmt::{self, Display};

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Screen;
use super::text::text_of;

const COLOURS: [&str; 8] = [
    "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
];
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

fn colour_of(colour: Color) -> Option<Colour> {
    match colour {
        Color::Spec(rgb) => Some(Colour::Rgb([rgb.r, rgb.g, rgb.b])),
        Color::Named(named) => u8::try_from(named as usize).ok().map(Colour::Palette),
        Color::Indexed(index) => Some(Colour::Palette(index)),
    }
}

fn name_of(colour: Color) -> Option<String> {
    Some(match colour_of(colour)? {
        Colour::Rgb([r, g, b]) => format!("#{r:02x}{g:02x}{b:02x}"),
        Colour::Palette(index @ ..8) => COLOURS[usize::from(index)].to_owned(),
        Colour::Palette(index @ 8..16) => format!("bright-{}", COLOURS[usize::from(index) - 8]),
        Colour::Palette(index) => index.to_string(),
    })
}

/// Text of one look.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    pub text: String,
    /// None is the terminal's own.
    pub fg: Option<Colour>,
    pub bg: Option<Colour>,
    /// Those of `bold`, `dim`, `italic`, `underline`, `inverse` and `strikethrough` that it is.
    pub marks: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colour {
    Palette(u8),
    Rgb([u8; 3]),
}

const MARK_NAMES: [(Flags, &str); 6] = [
    (Flags::BOLD, "bold"),
    (Flags::DIM, "dim"),
    (Flags::ITALIC, "italic"),
    (Flags::ALL_UNDERLINES, "underline"),
    (Flags::INVERSE, "inverse"),
    (Flags::STRIKEOUT, "strikethrough"),
];

fn runs(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|a, b| (a.fg, a.bg, a.flags & MARKS) == (b.fg, b.bg, b.flags & MARKS))
}

impl Screen {
    /// The whole screen, without the blanks at the ends of rows and of the screen.
    pub fn spans(&self) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for cells in self.rows() {
            let is_drawn = |cell: &Cell| {
                cell.c != ' ' || colour_of(cell.bg).is_some() || cell.flags.contains(Flags::INVERSE)
            };
            let span = |run: &[Cell]| {
                let marks = MARK_NAMES
                    .iter()
                    .filter(|(mark, _)| run[0].flags.intersects(*mark))
                    .map(|(_, name)| *name)
                    .collect();
                Span {
                    text: text_of(run),
                    fg: colour_of(run[0].fg),
                    bg: colour_of(run[0].bg),
                    marks,
                }
            };
            let drawn = cells.iter().rposition(is_drawn).map_or(0, |last| last + 1);
            spans.extend(runs(&cells[..drawn]).map(span));
            spans.push(Span {
                text: "\n".to_owned(),
                ..Span::default()
            });
        }
        while spans.last().is_some_and(|span| span.text == "\n") {
            spans.pop();
        }
        spans
    }

    pub fn styles(&self) -> Vec<Style> {
        let look = |cell: &Cell| (name_of(cell.fg), name_of(cell.bg), cell.flags & MARKS);
        let mut styles = Vec::new();
        for (cells, row) in self.rows().zip(1..) {
            let mut start = 1;
            for run in runs(cells) {
                let (fg, bg, marks) = look(&run[0]);
                let text = text_of(run);
                let column = start + text.len() - text.trim_start_matches(' ').len();
                start += run.len();
                if !text.trim().is_empty() && (fg.is_some() || bg.is_some() || !marks.is_empty()) {
                    let [bold, dim, italic, underline, inverse, strikethrough] =
                        MARK_NAMES.map(|(mark, _)| marks.intersects(mark));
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
        write!(
            f,
            "row {}, column {}: \"{}\"",
            self.row, self.column, self.text
        )?;
        let marks = [
            (self.bold, "bold"),
            (self.dim, "dim"),
            (self.italic, "italic"),
            (self.underline, "underline"),
            (self.inverse, "inverse"),
            (self.strikethrough, "strikethrough"),
        ];
        for (is_set, mark) in marks {
            if is_set {
                write!(f, " {mark}")?;
            }
        }
        if let Some(colour) = &self.fg {
            write!(f, " {colour}")?;
        }
        if let Some(colour) = &self.bg {
            write!(f, " on {colour}")?;
        }
        Ok(())
    }
}
