//! A terminal's colours, as CSS.

use term_act::{Colour, Span};

/// For a dark background. Black is lifted a little, as it could not otherwise be read.
const PALETTE: [u32; 16] = [
    0x4b5263, 0xff7b72, 0x56d364, 0xe3b341, 0x79b8ff, 0xd2a8ff, 0x56d4dd, 0xd0d7de, 0x8b949e,
    0xffa198, 0x7ee787, 0xf2cc60, 0xa5d6ff, 0xe2c5ff, 0xb3f0ff, 0xffffff,
];

fn css(colour: Colour) -> String {
    let [r, g, b] = match colour {
        Colour::Palette(index @ ..16) => return format!("#{:06x}", PALETTE[usize::from(index)]),
        Colour::Palette(index @ 16..232) => [36, 6, 1]
            .map(|place| (index - 16) / place % 6)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
        Colour::Palette(grey) => [8 + 10 * (grey - 232); 3],
        Colour::Rgb(rgb) => rgb,
    };
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// Empty for plain text.
pub fn style(span: &Span) -> String {
    let mut fg = span.fg.map(css);
    let mut bg = span.bg.map(css);
    if span.marks.contains(&"inverse") {
        std::mem::swap(&mut fg, &mut bg);
        fg.get_or_insert_with(|| "var(--screen)".to_owned());
        bg.get_or_insert_with(|| "var(--phosphor)".to_owned());
    }
    let marks = span.marks.iter().filter_map(|mark| match *mark {
        "bold" => Some("font-weight:700;"),
        "dim" => Some("opacity:.7;"),
        "italic" => Some("font-style:italic;"),
        "underline" => Some("text-decoration:underline;"),
        "strikethrough" => Some("text-decoration:line-through;"),
        _ => None,
    });
    let mut style = String::new();
    if let Some(fg) = fg {
        style += &format!("color:{fg};");
    }
    if let Some(bg) = bg {
        style += &format!("background:{bg};");
    }
    style.extend(marks);
    style
}
