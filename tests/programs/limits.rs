//! The limits of docs/limits.md that are refusals.

use crate::support::{Team, World, in_project};

#[test]
fn what_is_past_a_limit_is_refused_with_the_limit() {
    let team = Team::new("");
    let picture = in_project("docs/images/off-centre.png");
    let card = serde_json::json!({ "goal": "x".repeat(100_000), "files": ["src"] });
    team.world.write("card.json", card.to_string());
    let cases = [
        ("crew qa --journey /dev/zero -- true".to_owned(), "4 MB"),
        ("crew qa --config /dev/zero".to_owned(), "1 MB"),
        ("crew qa --accept /dev/zero -- true".to_owned(), "16 MB"),
        (
            "see-act open about:blank --state /dev/zero".to_owned(),
            "64 MB",
        ),
        (
            "edit-image crop /dev/zero 0,0,1,1 -o corner.png".to_owned(),
            "1024 MB",
        ),
        (
            "crew task add shop Mend --card /dev/zero".to_owned(),
            "1 MB",
        ),
        (
            "crew task add shop Mend --card card.json".to_owned(),
            "100000",
        ),
        ("term-act run --timeout 86401 -- true".to_owned(), "86400"),
        ("see-act open / --viewport 8193x100".to_owned(), "8192"),
        (
            format!(
                "edit-image zoom {} --factor 64 -o huge.png",
                picture.display()
            ),
            "200 megapixels",
        ),
        (
            format!("crew task add shop {}", "x".repeat(100_001)),
            "100000",
        ),
        (
            "crew project update shop --simultaneity 101".to_owned(),
            "100",
        ),
    ];
    for (line, limit) in cases {
        let said = team.world.plain(2, &line);
        assert!(said.replace(',', "").contains(limit), "{said}");
    }
    assert!(
        team.world
            .with("CREW_LEASE_SECONDS", "1")
            .plain(2, "crew run")
            .contains("2 to 86400")
    );
}

#[test]
fn a_small_picture_with_huge_metadata_takes_little_memory() {
    let world = World::new();
    let script = r#"import struct, sys, zlib
chunk = lambda kind, body: struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
packed = zlib.compress(bytes(300_000_000), 1)
for kind in "iCCP", "zTXt":
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 10, 10, 8, 0, 0, 0, 0)) + chunk(kind.encode(), b"p\0\0" + packed)
    open(kind + ".png", "wb").write(b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(bytes(110))) + chunk(b"IEND", b""))"#;
    world.write("make.py", script);
    assert_eq!(world.shell("python3 make.py"), (Some(0), String::new()));
    for kind in ["iCCP", "zTXt"] {
        let (exit, said) = world.shell(&format!(
            "ulimit -d 150000; edit-image crop {kind}.png 0,0,5,5 -o out.png"
        ));
        assert!(
            exit == Some(0) || (exit == Some(2) && said.contains("32 MB")),
            "{kind}: {said}"
        );
    }
}
