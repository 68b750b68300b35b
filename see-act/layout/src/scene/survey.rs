//! What `page/survey.js` says of one frame.

use serde::Deserialize;

use crate::geometry::{Colour, Rect};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub nodes: Vec<Node>,
    pub styles: Vec<Style>,
    /// How many elements it had no room for.
    pub left_out: usize,
    /// The width and height that fixed elements are laid out in.
    pub window: [f64; 2],
    /// The minute of the day, on the page's clock and in UTC.
    pub minutes: [u32; 2],
}

/// An element, or a text if it has no tag.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub parent: Option<usize>,
    pub number: u32,
    pub tag: Box<str>,
    pub id: Box<str>,
    pub classes: Box<str>,
    pub role: Box<str>,
    pub name: String,
    /// The rules that `data-qa-ignore` names.
    pub ignores: Option<Box<str>>,
    pub r#box: Rect,
    pub style: usize,
    pub flags: Box<[Flag]>,
    pub clip: Option<Box<Clip>>,
    pub generated: Option<Box<Generated>>,
    pub picture: Option<Box<Picture>>,
    /// Where an `iframe` shows its document.
    pub inner: Option<Box<Rect>>,
    /// The width that container queries measure, if it is a container.
    pub queried_width: Option<f64>,
    pub words: String,
    /// Where the letters of each line of a text reach.
    pub lines: Box<[Rect]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Flag {
    Control,
    Field,
    /// The browser draws it.
    Native,
    Disabled,
    /// A field whose label or stand-in is drawn.
    Labelled,
    Decorative,
    Expanded,
    Collapsed,
    WatchesPointer,
    /// It is animated without end.
    AnimatedForever,
    /// It is part way through an animation that will end.
    Animating,
    /// It keeps changing by itself.
    SelfUpdating,
    Broken,
    /// It is past the page's edge, with a width of its own.
    FixedWidth,
    /// Something in it reaches past the page's edge.
    HasOverflowingContent,
    /// The root of a page whose canvas may be dark.
    Dark,
    /// A text that an icon font draws.
    Icon,
}

/// How an element cuts or scrolls its content. Pairs are for the x and y axes.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Clip {
    pub r#box: Rect,
    pub cuts: [bool; 2],
    /// How much further it can be scrolled towards each side.
    pub travel: Rect,
    pub scrolled: [f64; 2],
    pub ellipsis: [bool; 2],
    /// The page has turned its own scrolling off.
    pub is_locked: bool,
}

/// What `::before` and `::after` draw.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Generated {
    pub look: String,
    pub content: String,
    pub has_words: bool,
    /// It is a positioned fill, which may lie under or over anything in the element.
    pub is_layer: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Picture {
    pub source: String,
    /// Where the shapes of an SVG begin, in its box.
    pub offset: [f64; 2],
    /// The colours of a small SVG, if they are all plain.
    pub paints: Option<Vec<Colour>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Flow {
    #[default]
    Block,
    Inline,
    /// It is placed as one piece: an inline block, a float, or an item of a flex or grid container.
    Atomic,
    /// It has no box of its own.
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    #[default]
    Static,
    Relative,
    Absolute,
    Fixed,
    Sticky,
}

/// The same as `page/looks.js` gives.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Style {
    pub flow: Flow,
    /// It is a flex or grid container.
    pub is_flex_or_grid: bool,
    pub position: Position,
    pub z: Option<i64>,
    pub stacks: bool,
    pub contains_fixed: bool,
    /// An offset, a transform or a negative margin moves it.
    pub is_shifted: bool,
    pub is_rotated: bool,
    /// It is clipped to nothing.
    pub is_clipped_away: bool,
    pub is_masked: bool,
    /// A filter or a blend mode alters its colours.
    pub is_tinted: bool,

    pub opacity: f64,
    pub fades_in: bool,
    pub is_hidden: bool,
    pub lets_clicks_through: bool,
    pub background: Colour,
    pub image: Option<String>,
    /// Top, right, bottom and left.
    pub borders: [f64; 4],
    pub border_colour: Colour,
    pub radius: f64,
    pub has_shadow: bool,

    pub colour: Colour,
    /// A shadow, a stroke or a gradient draws the letters, whatever their colour.
    pub is_outlined: bool,
    pub font: Font,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Font {
    pub size: f64,
    pub weight: f64,
    pub family: String,
}

impl Node {
    pub fn is(&self, wanted: Flag) -> bool {
        self.flags.contains(&wanted)
    }

    pub fn is_text(&self) -> bool {
        self.tag.is_empty()
    }

    /// `html` or `body`, whose background fills the window.
    pub fn is_page(&self) -> bool {
        matches!(&*self.tag, "html" | "body")
    }

    pub fn first_class(&self) -> &str {
        self.classes.split_whitespace().next().unwrap_or_default()
    }

    /// Whether its role, id or classes hold any of these words.
    pub fn hints_at(&self, words: &[&str]) -> bool {
        let names =
            format!("{} {} {} {}", self.tag, self.role, self.id, self.classes).to_lowercase();
        words.iter().any(|word| names.contains(word))
    }

    pub(super) fn move_by(&mut self, x: f64, y: f64) {
        self.r#box = self.r#box.moved(x, y);
        for line in &mut self.lines {
            *line = line.moved(x, y);
        }
        if let Some(clip) = &mut self.clip {
            clip.r#box = clip.r#box.moved(x, y);
        }
        if let Some(inner) = self.inner.as_deref_mut() {
            *inner = inner.moved(x, y);
        }
    }
}

impl Style {
    pub fn has_border(&self) -> bool {
        self.borders.iter().any(|width| *width > 0.0)
    }

    pub fn widest_border(&self) -> f64 {
        self.borders.into_iter().fold(0.0, f64::max)
    }

    pub fn is_framed(&self) -> bool {
        self.borders.iter().all(|width| *width > 0.0)
    }

    pub fn is_filled(&self) -> bool {
        self.background.alpha() > 0.0 || self.image.is_some()
    }

    pub fn is_out_of_flow(&self) -> bool {
        matches!(self.position, Position::Absolute | Position::Fixed)
    }
}
