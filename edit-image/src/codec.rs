//! Bytes to pixels and back.

use std::io::Cursor;

use crew_evidence::{Code, Result};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageReader, RgbaImage};

/// A full-page frame of the greatest height has 21 megapixels.
pub(crate) const MOST_PIXELS: u64 = 200_000_000;

/// PNG, JPEG or WebP, known by content, with EXIF rotation applied.
pub(crate) fn decode(bytes: &[u8], name: &str) -> Result<RgbaImage> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Code::BadInput.because(format!("cannot read {name} as an image: {why}"), "Give a whole PNG, JPEG or WebP file.")
    };
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| unreadable(&error))?;
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(|error| unreadable(&error))?;
    let (width, height) = decoder.dimensions();
    refuse_if_too_large(name, width.into(), height.into())?;
    let orientation = decoder.orientation().map_err(|error| unreadable(&error))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| unreadable(&error))?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

pub(crate) fn refuse_if_too_large(name: &str, width: u64, height: u64) -> Result<()> {
    if width.saturating_mul(height) > MOST_PIXELS {
        let error = format!("{name} is {width}x{height}, and the limit is {} megapixels", MOST_PIXELS / 1_000_000);
        return Err(Code::BadInput.because(error, "Work on a smaller part."));
    }
    Ok(())
}

pub(crate) fn encode(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up)
        .write_image(image, image.width(), image.height(), image::ExtendedColorType::Rgba8)
        .map_err(|error| Code::Io.because(format!("cannot make the PNG: {error}"), "Work on a smaller part."))?;
    Ok(png)
}
