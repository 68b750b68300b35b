//! The pictures of a report, within a fixed size.
//!
//! Each distinct one is a CSS background at the end of the file. So it is stored once, needs no script,
//! and is not decoded until the part that shows it is unfolded.

use std::collections::HashMap;
use std::io::{self, Write};
use std::num::NonZero;
use std::thread;

use base64::prelude::*;
use crew_evidence::record::{AttemptRecord, HashedFile};

/// In bytes, before base64 adds a third.
const ROOM: usize = 14_000_000;
const ROOM_FOR_DETAIL: usize = 8_000_000;
/// A larger PNG is mostly photographs, and becomes a JPEG.
const LARGEST_PNG_IN_DETAIL: usize = 400_000;
const LARGEST_PNG_AT_A_GLANCE: usize = 200_000;
/// Small copies aim at this many bytes in all, and this many more for each.
const ROOM_FOR_COPIES: (usize, usize) = (1_500_000, 8_000);
const PIXELS_IN_A_BYTE: usize = 6;
const FEWEST_PIXELS: usize = 20_000;

/// How closely a picture will be looked at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// It shows a failure or a change.
    Detail,
    Glance,
}

/// In the order in which they were added, which is that of their worth.
#[derive(Default)]
pub struct ImageStore<'a> {
    images: Vec<Image<'a>>,
    place_by_hash: HashMap<&'a str, usize>,
}

struct Image<'a> {
    record: &'a AttemptRecord,
    file: &'a HashedFile,
    need: Need,
}

/// A reference to a frame in the store.
pub struct EmbeddedImage {
    /// The CSS class that draws it.
    pub class: String,
    pub width: u32,
    pub height: u32,
    /// Within its phase directory.
    pub path: String,
}

/// An image, or why it cannot be shown.
pub type ImageOrError = Result<EmbeddedImage, String>;

#[derive(Clone, Copy)]
struct Encoding {
    /// A PNG of up to so many bytes is kept as it is.
    largest_png: usize,
    most_pixels: usize,
    quality: u8,
}

impl Encoding {
    const DETAIL: Self = Self {
        largest_png: LARGEST_PNG_IN_DETAIL,
        most_pixels: usize::MAX,
        quality: 85,
    };

    fn sharing(room: usize, count: usize) -> Self {
        let share = room / count.max(1);
        let share_of_a_copy = share.min(ROOM_FOR_COPIES.0 / count.max(1) + ROOM_FOR_COPIES.1);
        Self {
            largest_png: share.min(LARGEST_PNG_AT_A_GLANCE),
            most_pixels: FEWEST_PIXELS.max(share_of_a_copy * PIXELS_IN_A_BYTE),
            quality: 65,
        }
    }
}

struct Encoded {
    format: &'static str,
    bytes: Vec<u8>,
}

impl Image<'_> {
    fn class(&self) -> String {
        format!("frame-{}", &self.file.sha256[..16])
    }

    fn encoded(&self, encoding: Encoding) -> Option<Encoded> {
        let png = self.record.content(self.file).ok()?;
        if png.len() <= encoding.largest_png {
            return Some(Encoded {
                format: "png",
                bytes: png,
            });
        }
        let bytes = edit_image::small_copy(&png, encoding.most_pixels as u64, encoding.quality)?;
        Some(Encoded {
            format: "jpeg",
            bytes,
        })
    }
}

impl<'a> ImageStore<'a> {
    pub fn add(
        &mut self,
        record: &'a AttemptRecord,
        file: &'a HashedFile,
        need: Need,
    ) -> ImageOrError {
        let png = record.content(file).map_err(|_| {
            let exists = record.folder.join(&file.path).exists();
            let why = if exists { "was altered" } else { "is missing" };
            format!("{} {why}, and is not shown", file.path)
        })?;
        let side = |at: usize| Some(u32::from_be_bytes(*png.get(at..)?.first_chunk()?));
        let (width, height) = side(16)
            .zip(side(20))
            .ok_or_else(|| format!("{} is not a PNG", file.path))?;
        let place = *self
            .place_by_hash
            .entry(&file.sha256)
            .or_insert(self.images.len());
        if place == self.images.len() {
            self.images.push(Image { record, file, need });
        }
        let image = &mut self.images[place];
        image.need = image.need.min(need);
        Ok(EmbeddedImage {
            class: image.class(),
            width,
            height,
            path: format!("attempt-{}/{}", record.attempt, file.path),
        })
    }

    pub fn write(&self, to: &mut impl Write) -> io::Result<()> {
        let (in_detail, at_a_glance): (Vec<&Image>, Vec<&Image>) = self
            .images
            .iter()
            .partition(|image| image.need == Need::Detail);
        writeln!(to, "<style>")?;
        let mut room = ROOM_FOR_DETAIL;
        let mut rest = write_those_that_fit(&in_detail, Encoding::DETAIL, &mut room, to)?;
        rest.extend(at_a_glance);
        room += ROOM - ROOM_FOR_DETAIL;
        let encoding = Encoding::sharing(room, rest.len());
        for image in write_those_that_fit(&rest, encoding, &mut room, to)? {
            writeln!(
                to,
                r#".{}{{--absence:"Only in the record"}}"#,
                image.class()
            )?;
        }
        writeln!(to, "</style>")
    }
}

/// Returns the others.
fn write_those_that_fit<'i, 'a>(
    images: &[&'i Image<'a>],
    encoding: Encoding,
    room: &mut usize,
    to: &mut impl Write,
) -> io::Result<Vec<&'i Image<'a>>> {
    const BATCH: usize = 32;
    let mut left_out = Vec::new();
    let mut is_full = false;
    for batch in images.chunks(BATCH) {
        if is_full {
            left_out.extend(batch);
            continue;
        }
        for (image, encoded) in batch.iter().zip(encode_on_each_core(batch, encoding)) {
            match encoded {
                Some(Encoded { format, bytes }) if bytes.len() <= *room => {
                    *room -= bytes.len();
                    let data = BASE64_STANDARD.encode(bytes);
                    writeln!(
                        to,
                        ".{}{{background-image:url(data:image/{format};base64,{data})}}",
                        image.class()
                    )?;
                }
                too_large => {
                    is_full |= too_large.is_some();
                    left_out.push(*image);
                }
            }
        }
    }
    Ok(left_out)
}

fn encode_on_each_core(images: &[&Image], encoding: Encoding) -> Vec<Option<Encoded>> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let encode =
        |share: &[&Image]| Vec::from_iter(share.iter().map(|image| image.encoded(encoding)));
    thread::scope(|scope| {
        let shares = images.chunks(images.len().div_ceil(cores));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(move || encode(share)))
            .collect();
        let results = threads.into_iter().map(thread::ScopedJoinHandle::join);
        results
            .flat_map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
