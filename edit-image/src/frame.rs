//! What the browser driver asks of its own frames.

use crew_evidence::Result;

use crate::{Area, canvas, codec};

/// A PNG with these boxes painted out.
pub fn paint_over(png: &[u8], areas: &[Area]) -> Result<Vec<u8>> {
    let mut image = codec::decode(png, "the frame")?;
    for area in areas {
        canvas::fill(&mut image, *area, [60, 60, 67, 255]);
    }
    codec::encode(&image)
}

/// Whether a PNG is all one colour, leaving out `margin` pixels at the right and the
/// bottom, where scrollbars lie.
pub fn is_flat(png: &[u8], margin: u32) -> Result<bool> {
    let image = codec::decode(png, "the frame")?;
    let inner = Area {
        x: 0,
        y: 0,
        width: image.width().saturating_sub(margin),
        height: image.height().saturating_sub(margin),
    };
    let inner = inner.cut_from(&image);
    Ok(inner
        .pixels()
        .all(|pixel| Some(pixel) == inner.pixels().next()))
}
