//! Bytes to pixels and back.

use std::io::Cursor;

use crew_evidence::{Code, Result};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{
    ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader,
    Limits, RgbaImage,
};

/// A full-page frame of the greatest height has 21 megapixels.
pub(crate) const MOST_PIXELS: u64 = 200_000_000;
/// Colour profiles, EXIF and text, once unpacked. A printer's profile has 2 MB.
const METADATA_MEGABYTES: u64 = 32;

/// PNG, JPEG or WebP, known by content, with EXIF rotation applied.
pub(crate) fn decode(bytes: &[u8], name: &str) -> Result<RgbaImage> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Code::BadInput.because(
            format!("cannot read {name} as an image: {why}"),
            "Give a whole PNG, JPEG or WebP file.",
        )
    };
    let mut reader = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|error| unreadable(&error))?;
    if reader
        .format()
        .is_some_and(|format| is_truncated(format, bytes))
    {
        return Err(unreadable(&"it is cut short"));
    }
    // A decoder counts its metadata against this.
    // The pixels go in a buffer of ours, which has its own limit.
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(METADATA_MEGABYTES << 20);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(|error| match error {
        ImageError::Limits(_) => unreadable(&format!(
            "its metadata takes more than {METADATA_MEGABYTES} MB"
        )),
        other => unreadable(&other),
    })?;
    let (width, height) = decoder.dimensions();
    refuse_if_too_large(name, width.into(), height.into())?;
    let orientation = decoder.orientation().map_err(|error| unreadable(&error))?;
    let decoded = if decoder.color_type() == ColorType::Rgb8 {
        decode_rgb_as_rgba(decoder)
    } else {
        DynamicImage::from_decoder(decoder)
    };
    let mut image = decoded.map_err(|error| unreadable(&error))?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

/// Decoders would fill in what is missing, and only after making room for all of it.
fn is_truncated(format: ImageFormat, bytes: &[u8]) -> bool {
    let last = |mark: &[u8]| bytes.windows(mark.len()).rposition(|window| window == mark);
    match format {
        ImageFormat::Png => last(b"IEND").is_none(),
        // The end mark of an embedded thumbnail comes before the last scan begins.
        ImageFormat::Jpeg => last(b"\xff\xd9") <= last(b"\xff\xda"),
        _ => bytes
            .get(4..)
            .and_then(<[u8]>::first_chunk)
            .is_some_and(|length| (u32::from_le_bytes(*length) as usize) > bytes.len() - 8),
    }
}

/// Decodes RGB, as every frame is, into the end of its RGBA buffer and widens it there.
/// That spares a third of the memory.
fn decode_rgb_as_rgba(decoder: impl ImageDecoder) -> image::ImageResult<DynamicImage> {
    const BATCH: usize = 1024;
    let mut image = RgbaImage::new(decoder.dimensions().0, decoder.dimensions().1);
    let bytes: &mut [u8] = &mut image;
    let pixels = bytes.len() / 4;
    decoder.read_image(&mut bytes[pixels..])?;
    let mut narrow = [0; 3 * BATCH + 1];
    for start in (0..pixels).step_by(BATCH) {
        let count = BATCH.min(pixels - start);
        narrow[..3 * count].copy_from_slice(&bytes[pixels + 3 * start..][..3 * count]);
        for (wide, from) in bytes[4 * start..][..4 * count]
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .zip(narrow.windows(4).step_by(3))
        {
            *wide = (u32::from_le_bytes([from[0], from[1], from[2], from[3]]) | 0xff00_0000)
                .to_le_bytes();
        }
    }
    Ok(image.into())
}

pub(crate) fn refuse_if_too_large(name: &str, width: u64, height: u64) -> Result<()> {
    if width.saturating_mul(height) > MOST_PIXELS {
        let error = format!(
            "{name} is {width}x{height}, and the limit is {} megapixels",
            MOST_PIXELS / 1_000_000
        );
        return Err(Code::BadInput.because(error, "Work on a smaller part."));
    }
    Ok(())
}

pub(crate) fn encode(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Up)
        .write_image(
            image,
            image.width(),
            image.height(),
            image::ExtendedColorType::Rgba8,
        )
        .map_err(|error| {
            Code::Io.because(
                format!("cannot make the PNG: {error}"),
                "Work on a smaller part.",
            )
        })?;
    Ok(png)
}
