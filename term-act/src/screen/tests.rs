use proptest::prelude::*;

use super::*;
use crate::utf8::Decoder;

fn drawn<'a>(size: &str, pieces: impl IntoIterator<Item = &'a [u8]>) -> (Screen, String) {
    let mut screen = Screen::new(size.parse().unwrap());
    let mut decoder = Decoder::default();
    let answers = pieces
        .into_iter()
        .map(|piece| screen.feed(&decoder.decode(piece)))
        .collect();
    (screen, answers)
}

#[test]
fn it_reads_as_a_person_sees_it() {
    for (sent, seen) in [
        (&b"\x1b(0lqk\x1b(B q\x1b)0\x0ex\x0f"[..], "┌─┐ q│"),
        ("日本ab\x1b[1;6HX e\u{301}".as_bytes(), "日本aX e\u{301}"),
        (b"a\xff\xc3(b", "a\u{fffd}\u{fffd}(b"),
        (b"first\x1b[?1047hsecond\x1b[?1047l", "first"),
        (b"ac\x1b[D\x1b[4hb", "abc"),
        (b"\x1b[?7l0123456789ABC", "012345678C"),
        (b"\x1b[3g\x1b[4G\x1bH\ra\tb", "a  b"),
        (b"\x1b[?2026hnow", "now"),
    ] {
        assert_eq!(drawn("10x3", sent.chunks(1)).0.text(), seen);
    }
}

#[test]
fn a_flood_gives_the_same_screen_whole_as_byte_by_byte() {
    let flood: String = (0..40)
        .map(|line| format!("{}{line}\r\n", "wide ".repeat(line % 4)))
        .collect();
    for before in ["", "\x1b[2;3r\x1b[2H", "\x1b[4Hold\x1b[H"] {
        let bytewise = drawn(
            "9x4",
            before
                .as_bytes()
                .chunks(1)
                .chain(flood.as_bytes().chunks(1)),
        )
        .0;
        assert_eq!(
            drawn("9x4", [before.as_bytes(), flood.as_bytes()])
                .0
                .lines(),
            bytewise.lines()
        );
    }
}

#[test]
fn the_queries_that_programs_block_on_are_answered() {
    let (_, answers) = drawn(
        "80x24",
        [&b"\x1b[5;12H\x1b[6n\x1b[c\x1b]11;?\x07\x1b[18t"[..]],
    );
    assert_eq!(
        answers,
        "\x1b[5;12R\x1b[?6c\x1b]11;rgb:0000/0000/0000\x07\x1b[8;24;80t"
    );
}

#[test]
fn a_highlight_is_told_from_the_panel_that_it_lies_on() {
    let menu = b"\x1b[44m Apple \r\n Pear  \r\n\x1b[46m Plum  \x1b[44m\r\n Fig   \r\n Lime  \x1b[0m \x1b[7mOK";
    assert_eq!(drawn("40x9", [&menu[..]]).0.highlighted(), ["Plum", "OK"]);
}

#[test]
fn keys_are_sent_as_xterm_sends_them() {
    let plain = drawn("9x9", []).0;
    let application = drawn("9x9", [&b"\x1b[?1h"[..]]).0;
    for (key, sent) in [
        ("Up", "\x1b[A"),
        ("Ctrl+Right", "\x1b[1;5C"),
        ("F1", "\x1bOP"),
        ("F6", "\x1b[17~"),
        ("F12", "\x1b[24~"),
        ("Alt+x", "\x1bx"),
        ("Ctrl+C", "\x03"),
    ] {
        assert_eq!(plain.bytes_of(key.parse().unwrap()).unwrap(), sent, "{key}");
    }
    assert_eq!(
        application.bytes_of("Up".parse().unwrap()).unwrap(),
        "\x1bOA"
    );
}

/// Each `.bytes` file is what a real program sent to an 80x24 terminal, and each
/// `.screen` is what tmux showed for it.
#[test]
fn recordings_of_real_programs_give_the_screens_that_tmux_gives() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/recordings"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let recordings: Vec<_> = files
        .filter(|path| path.extension().is_some_and(|kind| kind == "bytes"))
        .collect();
    assert!(recordings.len() >= 4);
    for path in recordings {
        let sent = std::fs::read(&path).unwrap();
        let seen = std::fs::read_to_string(path.with_extension("screen")).unwrap();
        assert_eq!(
            drawn("80x24", sent.chunks(7)).0.text(),
            seen.trim_end(),
            "{}",
            path.display()
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

    #[test]
    fn any_bytes_split_anywhere_give_one_screen(
        sent in prop::collection::vec(prop_oneof![
            "\x1b\\[\\??[0-9;]{0,5}[@-~]|\x1b[ -~]|\x1b\\[\\?(10)?47[hl]|[a日❤\u{fe0f}\u{301}\r\n\t\x08\x0e\x0f]".prop_map(String::into_bytes),
            prop::collection::vec(any::<u8>(), 1..4),
        ], 0..40),
        piece in 1..9usize,
    ) {
        let sent = sent.concat();
        let look = |(screen, answers): (Screen, String)| (screen.text(), screen.cursor(), screen.highlighted(), screen.styles().len(), screen.prompt(), answers);
        prop_assert_eq!(look(drawn("7x4", sent.chunks(piece))), look(drawn("7x4", [&sent[..]])));
    }
}

#[test]
fn a_chord_is_sent_only_in_a_form_that_the_program_can_tell_apart() {
    for (modes, key, sent) in [
        ("", "Shift+Enter", None),
        ("", "Ctrl+Shift+A", None),
        ("", "Ctrl+1", None),
        ("", "Alt+Enter", Some("\x1b\r")),
        ("\x1b[>4;2m", "Shift+Enter", Some("\x1b[27;2;13~")),
        ("\x1b[>4;2m\x1b[>4m", "Shift+Enter", None),
        ("\x1b[>1u", "Shift+Enter", Some("\x1b[13;2u")),
        ("\x1b[>1u", "Escape", Some("\x1b[27u")),
        ("\x1b[>1u", "Enter", Some("\r")),
        ("\x1b[>1u\x1b[<u", "Shift+Enter", None),
    ] {
        let (screen, _) = drawn("10x3", modes.as_bytes().chunks(1));
        let bytes = screen.bytes_of(key.parse().unwrap());
        assert_eq!(bytes.as_deref(), sent, "{key} after {modes:?}");
    }
}

#[test]
fn a_screen_is_half_drawn_during_a_synchronized_update_however_its_bytes_are_split() {
    for size in 1..10 {
        let is_half_drawn = |sent: &[u8]| drawn("10x3", sent.chunks(size)).0.is_half_drawn();
        assert!(is_half_drawn(b"\x1b[?2026l\x1b[H\x1b[?2026ha"));
        assert!(!is_half_drawn(b"\x1b[?2026ha\x1b[m\x1b[?2026l"));
    }
}
