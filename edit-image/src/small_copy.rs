//! A frame as a JPEG, for a report that cannot hold every frame whole.

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, imageops};

use crate::codec;

/// Shrunk, if it has more than `most_pixels`. None if it is no image.
pub fn small_copy(png: &[u8], most_pixels: u64, quality: u8) -> Option<Vec<u8>> {
    let mut image = codec::decode(png, "a frame").ok()?;
    let (width, height) = image.dimensions();
    let scale = (most_pixels as f64 / (f64::from(width) * f64::from(height))).sqrt();
    if scale < 1.0 {
        let scaled = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
        image = imageops::thumbnail(&image, scaled(width), scaled(height));
    }
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, quality)
        .encode_image(&DynamicImage::from(image).into_rgb8())
        .ok()?;
    Some(jpeg)
}
