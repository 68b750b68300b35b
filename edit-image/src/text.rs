//! Text on pictures: a given font, then the built-in one, then the system's.

use std::collections::BTreeSet;

use ab_glyph::{Font, FontArc, FontVec, ScaleFont, point};
use crew_evidence::argument::ReadPath;
use crew_evidence::files::Limit;
use crew_evidence::{Code, Context, Result};
use image::RgbaImage;

use crate::canvas::{self, Colour};

pub struct TextRenderer {
    fonts: Vec<FontArc>,
    /// Read only when a character needs it, as that is slow.
    system: Option<fontdb::Database>,
    undrawable: BTreeSet<char>,
}

/// Lines that fit a width.
pub struct Paragraph {
    lines: Vec<String>,
    size: f32,
}

impl Paragraph {
    fn leading(&self) -> u32 {
        (self.size * 1.25).round() as u32
    }

    pub fn height(&self) -> u32 {
        self.lines.len() as u32 * self.leading()
    }
}

fn draws(font: &impl Font, character: char) -> bool {
    let glyph = font.glyph_id(character);
    glyph.0 != 0 && (character.is_whitespace() || font.outline(glyph).is_some())
}

impl TextRenderer {
    pub fn new(given: Option<&ReadPath>, context: &Context) -> Result<Self> {
        let read = |file: &ReadPath| {
            let bytes = file.read_bytes(
                context,
                Limit {
                    kind: "a font",
                    megabytes: 256,
                },
            )?;
            FontArc::try_from_vec(bytes).map_err(|_| {
                Code::BadInput.because(
                    format!("{file} is not a font"),
                    "Give a TrueType or OpenType file.",
                )
            })
        };
        let mut renderer = Self::built_in();
        if let Some(file) = given {
            renderer.fonts.insert(0, read(file)?);
        }
        Ok(renderer)
    }

    pub fn built_in() -> Self {
        let fonts = FontArc::try_from_slice(dejavu::sans::regular())
            .into_iter()
            .collect();
        Self {
            fonts,
            system: None,
            undrawable: BTreeSet::new(),
        }
    }

    /// Names the characters that no font could draw.
    pub fn note(&self) -> Option<String> {
        let named: Vec<String> = self
            .undrawable
            .iter()
            .take(20)
            .map(|missing| format!("{missing} (U+{:04X})", u32::from(*missing)))
            .collect();
        (!named.is_empty()).then(|| {
            format!(
                "no font here draws {}; give one with --font",
                named.join(", ")
            )
        })
    }

    fn font_for(&mut self, character: char) -> &FontArc {
        let mut found = self.fonts.iter().position(|font| draws(font, character));
        if found.is_none() && !self.undrawable.contains(&character) {
            if let Some(font) = self.find_system_font(character) {
                found = Some(self.fonts.len());
                self.fonts.push(font);
            } else {
                self.undrawable.insert(character);
            }
        }
        &self.fonts[found.unwrap_or(0)]
    }

    fn find_system_font(&mut self, character: char) -> Option<FontArc> {
        let system = self.system.get_or_insert_with(|| {
            let mut system = fontdb::Database::new();
            system.load_system_fonts();
            system
        });
        let mut faces: Vec<&fontdb::FaceInfo> = system.faces().collect();
        faces.sort_by_key(|face| {
            (
                face.style != fontdb::Style::Normal,
                face.weight != fontdb::Weight::NORMAL,
                &face.post_script_name,
            )
        });
        let load = |bytes: &[u8], index| {
            ab_glyph::FontRef::try_from_slice_and_index(bytes, index)
                .ok()
                .filter(|font| draws(font, character))?;
            FontVec::try_from_vec_and_index(bytes.to_vec(), index)
                .ok()
                .map(FontArc::new)
        };
        faces
            .into_iter()
            .find_map(|face| system.with_face_data(face.id, load)?)
    }

    fn advance(&mut self, character: char, size: f32) -> f32 {
        let font = self.font_for(character).as_scaled(size);
        font.h_advance(font.glyph_id(character))
    }

    pub fn width(&mut self, text: &str, size: f32) -> f32 {
        text.chars()
            .map(|character| self.advance(character, size))
            .sum()
    }

    /// Breaks between words, and within one that is too long by itself.
    pub fn wrap(&mut self, text: &str, size: f32, width: u32) -> Paragraph {
        let mut lines = Vec::new();
        for given in text.lines() {
            let mut line = String::new();
            let mut used = 0.0;
            let is_a_selector = |c: &char| matches!(c, '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
            for character in given
                .chars()
                .filter(|c| !is_a_selector(c))
                .map(|c| if c.is_control() { ' ' } else { c })
            {
                let advance = self.advance(character, size);
                if used + advance > width as f32 && character != ' ' && !line.is_empty() {
                    let rest =
                        line.split_off(line.rfind(' ').map_or(line.len(), |space| space + 1));
                    used = self.width(&rest, size);
                    lines.push(std::mem::replace(&mut line, rest));
                }
                line.push(character);
                used += advance;
            }
            lines.push(line);
        }
        Paragraph { lines, size }
    }

    pub fn draw(
        &mut self,
        image: &mut RgbaImage,
        paragraph: &Paragraph,
        x: u32,
        y: u32,
        colour: Colour,
    ) {
        for (line, index) in paragraph.lines.iter().zip(0..) {
            let mut pen = point(
                x as f32,
                ((y + index * paragraph.leading()) as f32 + paragraph.size * 0.92).round(),
            );
            for character in line.chars() {
                let font = self.font_for(character);
                if let Some(glyph) = font.outline_glyph(
                    font.glyph_id(character)
                        .with_scale_and_position(paragraph.size, pen),
                ) {
                    let corner = glyph.px_bounds().min;
                    glyph.draw(|x, y, coverage| {
                        if let Some(pixel) = image.get_pixel_mut_checked(
                            (corner.x + x as f32) as u32,
                            (corner.y + y as f32) as u32,
                        ) {
                            pixel.0 = canvas::blend(
                                pixel.0,
                                [colour[0], colour[1], colour[2], (coverage * 255.0) as u8],
                            );
                        }
                    });
                }
                pen.x += self.advance(character, paragraph.size);
            }
        }
    }

    /// Outlines a box, and numbers it at its corner.
    pub fn mark(
        &mut self,
        image: &mut RgbaImage,
        area: crate::Area,
        number: Option<usize>,
        size: f32,
    ) {
        let thickness = (size / 8.0).round().max(2.0) as u32;
        canvas::outline(image, area, thickness + 1, canvas::WHITE);
        canvas::outline(image, area, thickness, canvas::HIGHLIGHT);
        let Some(number) = number.map(|number| number.to_string()) else {
            return;
        };
        let text = self.wrap(&number, size * 0.85, u32::MAX);
        let padding = (size / 4.0) as u32;
        let width = self.width(&number, text.size) as u32 + 2 * padding;
        let height = text.height();
        let outer = area.expanded(thickness);
        let tag = crate::Area {
            x: outer.x,
            y: outer.y.checked_sub(height).unwrap_or(outer.bottom()),
            width,
            height,
        };
        canvas::fill(image, tag, canvas::HIGHLIGHT);
        self.draw(image, &text, tag.x + padding, tag.y, canvas::WHITE);
    }
}
