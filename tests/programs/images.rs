//! `edit-image`.

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use serde_json::json;

use crate::support::World;

fn unique(x: u32, y: u32) -> Rgba<u8> {
    Rgba([x as u8, y as u8, (x * 37 + y * 91) as u8, 255])
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

type Painter<'a> = &'a dyn Fn(u32, u32) -> Rgba<u8>;

fn world_with(pictures: &[(&str, Painter)]) -> World {
    let world = World::new();
    for (name, paint) in pictures {
        RgbaImage::from_fn(200, 160, paint)
            .save(world.path(name))
            .unwrap();
    }
    world
}

#[test]
fn crop_and_zoom_are_exact_and_as_steps_carry_their_sources() {
    let world = world_with(&[("a.png", &unique)]);
    assert_eq!(
        world.ok("edit-image crop a.png 190,150,10,10").frame(),
        RgbaImage::from_fn(10, 10, |x, y| unique(190 + x, 150 + y))
    );
    assert_eq!(
        world
            .ok("edit-image zoom step:1 2,2,3,3 --factor 5")
            .frame(),
        RgbaImage::from_fn(15, 15, |x, y| unique(192 + x / 5, 152 + y / 5))
    );
    let captures = world.lines("attempt-1/captures.jsonl");
    assert_eq!(
        captures[1]["sources"][0]["sha256"],
        captures[0]["files"][0]["sha256"]
    );
    for wrong in [
        "190,150,11,10",
        "0,0,5,5 -o ./a.png",
        "0,0,5,5 -o ../phase/attempt-1/01-crop-derived.png",
    ] {
        world.exits(2, &format!("edit-image crop a.png {wrong}"));
    }
    world.exits(1, "crew verdict PASS --summary Derived");
}

#[test]
fn captions_wrap_keep_the_picture_and_name_what_cannot_be_drawn() {
    let world = world_with(&[("a.png", &unique)]);
    let height = |text: &str| {
        world.ok(&format!(
            "edit-image label a.png '{text}' --box 5,5,20,20 -o out.png"
        ))["height"]
            .as_u64()
            .unwrap()
    };
    assert!(height(&"many words ".repeat(9)) > height("few") + 40);
    world
        .ok("edit-image label a.png 'a \u{10fffd}' -o out.png")
        .says("notes", "U+10FFFD");
    let sheet = world
        .ok("edit-image nup a.png a.png a.png --cols 2 --label One -o out.png")
        .frame();
    assert_eq!(
        sheet
            .pixels()
            .filter(|pixel| **pixel == unique(100, 100))
            .count(),
        3
    );
}

#[test]
fn diff_tells_any_change_from_a_visible_one_and_a_shift_from_a_change() {
    let blot = |x, y| {
        Rgba(if (20..30).contains(&x) && (40..45).contains(&y) {
            [0, 0, 0, 255]
        } else if (x, y) == (150, 99) {
            [250, 250, 250, 255]
        } else {
            [255; 4]
        })
    };
    let pushed = |x, y: u32| {
        if y < 40 {
            unique(x, y)
        } else if y < 52 {
            Rgba([9, 9, 9, 255])
        } else {
            unique(x, y - 12)
        }
    };
    let world = world_with(&[
        ("white.png", &|_, _| Rgba([255; 4])),
        ("blot.png", &blot),
        ("a.png", &unique),
        ("pushed.png", &pushed),
    ]);
    let found = world.exits(1, "edit-image diff white.png blot.png -o out.png");
    assert_eq!(
        [
            &found["changed_pixels"],
            &found["perceptible_pixels"],
            &found["shifts"]
        ],
        [&json!(51), &json!(50), &json!([])]
    );
    assert_eq!(
        found["regions"],
        json!([{ "x": 20, "y": 40, "width": 10, "height": 5 }, { "x": 150, "y": 99, "width": 1, "height": 1 }])
    );
    world.ok("edit-image diff white.png blot.png --ignore 0,0,151,100 -o out.png");
    assert_eq!(
        world.exits(1, "edit-image diff a.png pushed.png -o out.png")["shifts"],
        json!([{ "y": 40, "by": 12 }])
    );
    RgbaImage::from_pixel(3000, 2000, Rgba([255; 4]))
        .save(world.path("large.png"))
        .unwrap();
    let sized = world.exits(1, "edit-image diff white.png large.png -o out.png");
    assert!(sized["changed_pixels"] == 6_000_000 - 32_000 && sized.frame().len() / 4 <= 4_000_000);
}

#[test]
fn formats_are_known_by_content_and_a_cut_file_is_refused() {
    let world = world_with(&[("a.png", &unique)]);
    let picture = DynamicImage::from(RgbaImage::from_fn(200, 160, unique));
    let jpeg = encoded(picture.to_rgb8(), ImageFormat::Jpeg);
    let lossless = [
        encoded(picture.to_rgb8(), ImageFormat::Png),
        encoded(picture.to_rgb16(), ImageFormat::Png),
        encoded(picture, ImageFormat::WebP),
    ];
    for whole in &lossless {
        world.write("b.jpg", whole);
        world.ok("edit-image diff a.png b.jpg -o out.png");
    }
    for whole in lossless.iter().chain([&jpeg]) {
        world.write("cut", &whole[..whole.len() * 3 / 4]);
        world
            .exits(2, "edit-image crop cut 0,0,1,1")
            .says("error", "cut short");
    }
    let quarter_turn = b"\xff\xe1\x00\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    world.write("turned", [&jpeg[..2], quarter_turn, &jpeg[2..]].concat());
    assert_eq!(
        world
            .ok("edit-image zoom turned --factor 1")
            .frame()
            .dimensions(),
        (160, 200)
    );
    world
        .exits(2, "edit-image zoom a.png --factor 128")
        .says("error", "200 megapixels");
}
