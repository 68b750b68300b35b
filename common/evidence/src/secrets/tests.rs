use proptest::prelude::*;

use super::*;

fn marked(value: &str) -> Secrets {
    let secrets = Secrets::default();
    secrets.mark(value);
    secrets
}

fn streamed(secrets: &Secrets, pieces: &[impl AsRef<[u8]>]) -> String {
    let mut stream = MaskedStream::new(secrets);
    let mut masked: Vec<u8> = pieces
        .iter()
        .flat_map(|piece| stream.feed(piece.as_ref()))
        .collect();
    masked.extend(stream.finish());
    String::from_utf8_lossy(&masked).into_owned()
}

#[test]
fn a_secret_is_masked_however_it_is_encoded() {
    let secrets = marked("pä ss\"&1");
    let spellings = [
        "pä ss\"&1",
        "PÄ SS\"&1",
        "päss\"&1",
        "p%C3%A4+ss%22%261",
        "p%c3%a4%20ss%22&1",
        "p%25C3%25A4%2520ss%2522%25261",
        "p\\u00e4 ss\\\"&1",
        "pä ss&quot;&amp;1",
    ];
    for shown in spellings {
        assert_eq!(
            secrets.mask(&format!("?q={shown}#")),
            "?q=********#",
            "{shown}"
        );
    }
    assert_eq!(
        marked("50%25off&amp;x").mask("a 50%25off&amp;x b"),
        "a ******** b"
    );
    assert_eq!(
        marked("4242424242424242").mask("Card 4242 4242-4242 4242."),
        "Card ********."
    );
}

#[test]
fn a_short_secret_is_masked_only_where_it_stands_alone() {
    let year = marked("31");
    let longer = "Total 1,310.00 or 31.50 or 1,031 at 10:31 on 2026-12-31 [ref=e31] 31px";
    assert_eq!(year.mask(longer), longer);
    assert_eq!(
        year.mask("31, (31) y=31&z%3D31 31."),
        "********, (********) y=********&z%3D******** ********."
    );
    assert_eq!(year.mask_long("step 31"), "step 31");
    assert_eq!(
        marked("739158").mask("17391580 0.739158 1,739158,2"),
        "17391580 0.739158 1,********,2"
    );
    assert_eq!(
        marked("cat").mask("concatenate cat"),
        "concatenate ********"
    );
}

#[test]
fn an_ordinary_word_is_not_inferred() {
    let secrets = Secrets::default();
    for value in ["test", "admin", "password", "ab12", "marmalade"] {
        secrets.infer(value);
    }
    assert_eq!(
        secrets.mask("test admin password ab12 marmalade"),
        "test admin password ******** ********"
    );
}

#[test]
fn variables_are_known_by_name_and_urls_by_shape() {
    let secrets = Secrets::default();
    let credentials = [
        ("MYSQL_PWD", "quince-1"),
        ("npm_config__authToken", "quince-2"),
        ("DATABASE_URL", "postgres://shop:quince%2D3@db/shop"),
        ("CACHE", "redis://:quin/ce-4@cache:6379"),
        ("DSN", "host=db password=quince-5 user=shop"),
        ("REPO", "https://quince6quince6quince6@example.com/shop.git"),
    ];
    let others = [
        ("PWD", "/srv/shop"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("TOKEN_URL", "http://localhost:8080/@me/token"),
        ("TOKEN_TTL", "86400000"),
        ("SSH_KEY", "/etc/hosts"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("DEV_DATABASE", "postgres://shop_dev:shop_dev@localhost"),
    ];
    for (name, value) in credentials.into_iter().chain(others) {
        secrets.learn_variable(name, value);
    }
    for secret in [
        "quince-1",
        "quince-2",
        "quince-3",
        "quin/ce-4",
        "quince-5",
        "quince6quince6quince6",
    ] {
        assert_eq!(secrets.mask(secret), MASK);
    }
    assert_eq!(secrets.mask(&BASE64_STANDARD.encode("shop:quince-3")), MASK);
    for (_, value) in others {
        assert_eq!(secrets.mask(value), value);
    }
}

#[test]
fn a_command_teaches_what_it_assigns() {
    let secrets = Secrets::default();
    secrets.learn_from(
        "API_KEY=sk-123 DB_PASSWORD='two words' TOKEN=$OTHER SECRET=missing PORT=8080 npm start",
    );
    assert_eq!(
        secrets.mask("sk-123 two words $OTHER missing 8080"),
        "******** ******** $OTHER missing 8080"
    );
}

#[test]
fn the_password_of_any_url_is_masked_in_place() {
    let text = "at http://ada:p@ss@host/ and ftp://u:x@h, not http://host:80/a@b or pg://u:${PW}@h";
    let masked = "at http://ada:********@host/ and ftp://u:********@h, not http://host:80/a@b or pg://u:${PW}@h";
    assert_eq!(Secrets::default().mask(text), masked);
    assert_eq!(
        without_credentials("a https://u:u@h/x ssh://git@h"),
        "a https://h/x ssh://git@h"
    );
}

#[test]
fn our_own_paths_stay_usable() {
    let secrets = marked("myshop");
    secrets.spare_folder(Path::new("/home/ada/evidence"));
    let masked = secrets.mask("myshop: /home/ada/evidence/myshop-1/01.png?myshop");
    assert_eq!(
        masked,
        "********: /home/ada/evidence/myshop-1/01.png?********"
    );
}

#[test]
fn a_later_command_recognises_a_secret_that_was_never_written_down() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("digests/phase");
    marked("plum-tree-47").save_digests(&file).unwrap();
    marked("plum-tree-47").save_digests(&file).unwrap();
    let saved = std::fs::read_to_string(&file).unwrap();
    assert!(
        !saved.contains("plum") && saved.lines().count() == 1,
        "{saved}"
    );
    let later = || {
        let secrets = Secrets::default();
        secrets.load_digests(&file);
        secrets
    };
    assert_eq!(
        later().mask("I typed plum-tree-47, PLUM-TREE-47"),
        "I typed ********, ********"
    );
    assert_eq!(
        streamed(&later(), &["is plum-t", "ree-47\n"]),
        "is ************\n"
    );
}

#[test]
fn colours_and_wraps_between_the_letters_hide_nothing_and_sequences_stay_whole() {
    let masked = streamed(&marked("plum-7"), &["a plum, \x1b[1mpl\x1b[0mum \r-7!"]);
    assert_eq!(masked, "a plum, \x1b[1m**\x1b[0m** \r**!");
    assert_eq!(
        streamed(&marked("2004"), &["\x1b[?20", "04h\x1b[1m2004"]),
        "\x1b[?2004h\x1b[1m****"
    );
}

#[test]
fn a_pause_shows_two_letters_of_a_secret_at_most_and_leaves_a_finished_line_alone() {
    let paused = |pieces: Vec<&[u8]>| {
        let mut stream = MaskedStream::new(&marked("plum-7"));
        let masked = pieces
            .into_iter()
            .flat_map(|piece| [stream.feed(piece), stream.release()].concat());
        String::from_utf8(masked.collect()).unwrap()
    };
    assert_eq!(paused(b"> plum-7.".chunks(1).collect()), "> pl****.");
    assert_eq!(paused(vec![b"a ripe plum\r\n"]), "a ripe plum\r\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn it_does_not_matter_where_a_stream_is_cut(
        text in "(ab|a|c|abacé-|%2D|é|471|1|\\.| |\x1b\\[4m|\r|\n|x://u:|@h/){0,30}",
        size in 1..9usize,
    ) {
        let secrets = marked("abacé-");
        secrets.mark("471");
        let masked = streamed(&secrets, &text.as_bytes().chunks(size).collect::<Vec<_>>());
        prop_assert!(!masked.contains("abacé-"));
        prop_assert_eq!(masked, MaskedStream::new(&secrets).starred(&text));
    }

    #[test]
    fn bytes_that_hold_no_secret_pass_unchanged(bytes in prop::collection::vec(any::<u8>(), 0..2000), size in 1..700usize) {
        let mut stream = MaskedStream::new(&marked("plum-tree-47"));
        let mut passed: Vec<u8> = bytes.chunks(size).flat_map(|piece| stream.feed(piece)).collect();
        passed.extend(stream.finish());
        prop_assert_eq!(passed, bytes);
    }

    #[test]
    fn any_secret_is_masked_in_any_text(secret in "[!-)+-~é日 ]{1,12}", before in "(?s).{0,12}", after in "(?s).{0,12}") {
        prop_assume!(secret.trim().chars().count() >= 6);
        let secrets = marked(&secret);
        secrets.learn_from(&before);
        let text = format!("{before}\0{secret}\0{after}");
        prop_assert!(!secrets.mask(&text).contains(secret.trim()));
        secrets.mask_with_beginnings(&text, &after);
    }
}
