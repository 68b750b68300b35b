//! A terminal's colours, as CSS.

use crew_evidence::colour::contrast;
use term_act::{Colour, Span};

type Rgb = [u8; 3];

/// These two are `--screen` and `--phosphor` in report.css.
const SCREEN: u32 = 0x0f1115;
const PHOSPHOR: u32 = 0xe6e8ec;
/// For text on a dark screen.
const TEXT_PALETTE: [u32; 16] = [
    0x000000, 0xff7b72, 0x56d364, 0xe3b341, 0x79b8ff, 0xd2a8ff, 0x56d4dd, 0xd0d7de, 0x8b949e,
    0xffa198, 0x7ee787, 0xf2cc60, 0xa5d6ff, 0xe2c5ff, 0xb3f0ff, 0xffffff,
];
/// As dark as programs take them to be, when they write white on blue.
const BACKGROUND_PALETTE: [u32; 16] = [
    0x000000, 0xb3261e, 0x1a7f37, 0xc9a100, 0x1a3fb8, 0x8b2fa8, 0x2ab3bd, 0xc4cad1, 0x57606a,
    0xff7b72, 0x56d364, 0xf2cc60, 0x79b8ff, 0xd2a8ff, 0x76e3ea, 0xffffff,
];
const LEAST_CONTRAST: f64 = 4.5;

fn rgb(hex: u32) -> Rgb {
    let [_, r, g, b] = hex.to_be_bytes();
    [r, g, b]
}

fn resolved(colour: Colour, palette: &[u32; 16]) -> Rgb {
    match colour {
        Colour::Palette(index @ ..16) => rgb(palette[usize::from(index)]),
        Colour::Palette(index @ 16..232) => [36, 6, 1]
            .map(|place| (index - 16) / place % 6)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
        Colour::Palette(grey) => [8 + 10 * (grey - 232); 3],
        Colour::Rgb(rgb) => rgb,
    }
}

fn mixed(from: Rgb, to: Rgb, tenths: u16) -> Rgb {
    [0, 1, 2]
        .map(|at| ((u16::from(from[at]) * (10 - tenths) + u16::from(to[at]) * tenths) / 10) as u8)
}

/// The text's colour, taken towards black or white until it can be read.
fn readable(text: Rgb, background: Rgb) -> Rgb {
    let is_dark = contrast([255; 3], background) > contrast([0; 3], background);
    let extreme = if is_dark { [255; 3] } else { [0; 3] };
    let mut shades = (0..10).map(|tenths| mixed(text, extreme, tenths));
    shades
        .find(|shade| contrast(*shade, background) >= LEAST_CONTRAST)
        .unwrap_or(extreme)
}

/// The colours of its text and of its background.
fn colours(span: &Span) -> (Rgb, Rgb) {
    let mut text = span
        .fg
        .map_or(rgb(PHOSPHOR), |colour| resolved(colour, &TEXT_PALETTE));
    let mut background = span
        .bg
        .map_or(rgb(SCREEN), |colour| resolved(colour, &BACKGROUND_PALETTE));
    if span.marks.contains(&"inverse") {
        std::mem::swap(&mut text, &mut background);
    }
    if span.marks.contains(&"dim") {
        text = mixed(text, background, 3);
    }
    // A pair that the program gave exactly looks the same in every terminal, well or badly.
    let is_exact = |colour| matches!(colour, Some(Colour::Rgb(_) | Colour::Palette(16..)));
    if is_exact(span.fg) && is_exact(span.bg) {
        (text, background)
    } else {
        (readable(text, background), background)
    }
}

/// Empty for plain text.
pub fn style(span: &Span) -> String {
    let (text, background) = colours(span);
    let mut style = String::new();
    for (property, colour, usual) in [
        ("color", text, PHOSPHOR),
        ("background", background, SCREEN),
    ] {
        if colour != rgb(usual) {
            let [r, g, b] = colour;
            style += &format!("{property}:#{r:02x}{g:02x}{b:02x};");
        }
    }
    style.extend(span.marks.iter().filter_map(|mark| match *mark {
        "bold" => Some("font-weight:700;"),
        "italic" => Some("font-style:italic;"),
        "underline" => Some("text-decoration:underline;"),
        "strikethrough" => Some("text-decoration:line-through;"),
        _ => None,
    }));
    style
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_with_a_colour_of_our_choosing_can_be_read() {
        let ours = || {
            (0..16)
                .map(|index| Some(Colour::Palette(index)))
                .chain([None])
        };
        let any = || {
            (0..=255)
                .map(|index| Some(Colour::Palette(index)))
                .chain([None])
        };
        for (one, other) in ours().flat_map(|one| any().map(move |other| (one, other))) {
            for marks in [vec![], vec!["dim"], vec!["inverse"]] {
                for (fg, bg) in [(one, other), (other, one)] {
                    let span = Span {
                        fg,
                        bg,
                        marks: marks.clone(),
                        ..Span::default()
                    };
                    let (text, background) = colours(&span);
                    assert!(contrast(text, background) >= 4.5, "{span:?}");
                }
            }
        }
    }

    #[test]
    fn a_pair_that_the_program_gave_exactly_is_kept() {
        let span = Span {
            fg: Some(Colour::Rgb([1, 2, 3])),
            bg: Some(Colour::Palette(16)),
            ..Span::default()
        };
        assert_eq!(style(&span), "color:#010203;background:#000000;");
    }
}
