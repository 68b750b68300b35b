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
        "p\\xc3\\xa4 ss\"&1",
        "p\\xe4 ss\"&1",
        "p\\303\\244 ss\\\"&1",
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
    let first = std::fs::read_to_string(&file).unwrap();
    marked("plum-tree-47").save_digests(&file).unwrap();
    let saved = std::fs::read_to_string(&file).unwrap();
    assert!(!saved.contains("plum") && saved == first, "{saved}");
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
    assert_eq!(
        streamed(&later(), &["plum-tt\x1b[2;1H\x1b[93m    \x1b[mree-47\n"]),
        "*******\x1b[2;1H\x1b[93m    \x1b[m******\n"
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

const TOKEN: &str = "ghp_FAKEfakeFAKE1234567890abcdefFAKE0001";

#[test]
fn a_secret_is_masked_wherever_a_row_breaks_it_and_the_margins_stay() {
    let margins = [
        "\x1b[2;1H",
        "\x1b[2;1H\x1b[93m    \x1b[m\x1b[94m>> \x1b[m",
        "  │\x1b(B\x1b[m\r\n│ 72 │ ",
        "\\\n    ",
    ];
    for secret in [TOKEN, "Gét\\pass-15"] {
        let secrets = marked(secret);
        let stars = |text: &str| "*".repeat(text.chars().count());
        for (at, _) in secret.char_indices().skip(1) {
            let (head, tail) = secret.split_at(at);
            for margin in margins
                .iter()
                .filter(|margin| !margin.starts_with('\\') || secret == TOKEN)
            {
                let drawn = format!("={head}{margin}{tail}.");
                let bytes: Vec<&[u8]> = drawn.as_bytes().chunks(1).collect();
                let masked = format!("={}{margin}{}.", stars(head), stars(tail));
                assert_eq!(streamed(&secrets, &bytes), masked);
            }
        }
    }
}

#[test]
fn the_letter_that_vim_draws_twice_hides_nothing() {
    let secrets = Secrets::default();
    secrets.infer(TOKEN);
    for at in 1..TOKEN.len() {
        let (head, tail) = TOKEN.split_at(at);
        let drawn = format!("{head}{}\x1b[2;1H    {tail}", &head[at - 1..]);
        let masked = format!(
            "{}\x1b[2;1H    {}",
            "*".repeat(at + 1),
            "*".repeat(tail.len())
        );
        assert_eq!(streamed(&secrets, &[drawn]), masked);
    }
}

#[test]
fn a_long_part_of_a_token_is_masked_and_a_word_in_a_password_is_not() {
    let cut_off = format!("{}> | \x1b[2;1f{}", &TOKEN[..20], &TOKEN[9..]);
    let masked = format!("{}> | \x1b[2;1f{}", "*".repeat(20), "*".repeat(31));
    assert_eq!(streamed(&marked(TOKEN), &[cut_off]), masked);
    let secrets = marked("shop-production-2024-x8Yz");
    assert_eq!(secrets.mask("shop-production-2024"), "shop-production-2024");
    assert_eq!(marked("hunter2").mask("hunter: 2"), "hunter: 2");
}

#[test]
fn a_secret_is_masked_at_any_place_in_base64() {
    let secrets = marked("plum-tree-47");
    for (user, masked) in [
        ("bo", "Ym86********"),
        ("bob", "Ym9iOn********w=="),
        ("bobo", "Ym9ibzp********c="),
    ] {
        let basic = BASE64_STANDARD.encode(format!("{user}:plum-tree-47"));
        assert_eq!(secrets.mask(&basic), masked);
    }
}

#[test]
fn a_bare_key_is_a_secret_only_if_its_value_is_like_one() {
    for (name, value, is_secret) in [
        ("SORT_KEY", "created_at", false),
        ("CACHE_KEY", "production", false),
        ("PARTITION_KEY", "userId", false),
        ("KEY", "cache:v2:2024", false),
        ("API_KEY", "created_at", true),
        ("SECRET_KEY", "production", true),
        ("AWS_ACCESS_KEY_ID", "production", true),
        ("PRIVATE_KEY", "production", true),
        ("STRIPE_KEY", "sk_test_quince", true),
        ("MAPS_KEY", "9f8a7c6e5d4b", true),
        ("MAPS_KEY", "aXbQzRkLpW", true),
    ] {
        let secrets = Secrets::default();
        secrets.learn_variable(name, value);
        assert_eq!(secrets.mask(value) == MASK, is_secret, "{name}={value}");
    }
}

#[test]
fn a_command_teaches_its_logins_headers_and_queries() {
    for (command, masked) in [
        ("curl -u bob:quince-1 h", "curl -u bob:******** h"),
        ("curl -su bob:pw h", "curl -su ******** h"),
        (
            "reset --password quince-1 now",
            "reset --password ******** now",
        ),
        ("reset --api-key=quince-1", "reset --api-key=********"),
        (
            "mysql -u root -pquince-1 shop",
            "mysql -u root -p******** shop",
        ),
        (
            "/bin/curl --user=bob:quince-1",
            "/bin/curl --user=bob:********",
        ),
        (
            "curl -H 'Authorization: Bearer quince-1'",
            "curl -H 'Authorization: Bearer ********'",
        ),
        (
            "wget '--header=X-Api-Key: quince-1'",
            "wget '--header=X-Api-Key: ********'",
        ),
        (
            "open '/?a=1&access_token=quince%2D1#top'",
            "open '/?a=1&access_token=********#top'",
        ),
        (
            "open '/?X-Amz-Signature=9f8a7c6e'",
            "open '/?X-Amz-Signature=********'",
        ),
    ] {
        let as_a_line = Secrets::default();
        as_a_line.learn_from(command);
        assert_eq!(as_a_line.mask(command), masked);
        let as_words = Secrets::default();
        as_words.learn_from_words(&shell_words::split(command).unwrap());
        assert_eq!(as_words.mask(command), masked);
    }
    for harmless in [
        "docker run -u 1000:2000 --user node:staff shop",
        "curl -u bob:$PASSWORD -H 'Authorization: Bearer $TOKEN' -H 'Accept: text/html'",
        "open '/?token=expired&key=created_at&pageToken=9f8a7c6e'",
        "grep 'Authorization: failed'",
        "psql --no-password customers --key created_at --token-file secrets.txt --password $PASSWORD",
        "docker login --password-stdin registry.example; mkdir -pvirtual",
        "mysql -u root -p customers; mkdir -pvirtual",
        "mongosh shop&&mkdir -p uploads",
        "redis-cli -a $(cat secret.txt) -p 6380 flushall",
        "curl localhost|docker run -u 1000:2000 shop",
    ] {
        let secrets = Secrets::default();
        secrets.learn_from(harmless);
        assert_eq!(secrets.mask(harmless), harmless);
    }
}

#[test]
fn a_line_of_shell_teaches_the_passwords_of_each_of_its_commands() {
    for line in [
        r#"curl -H "Authorization: Bearer quince-1"; echo done"#,
        "reset --password 'quince-1'&&seed",
        "mysql -u root -pquince-1<seed.sql",
        "(cd db; /usr/bin/redis-cli -p 6380 -a quince-1)",
        "sshpass -p quince-1 ssh -p 6380 db reset",
        "sqlcmd -U sa -Pquince-1 -i seed.sql",
        r#"docker exec db sh -c "mongosh -u root -p 'quince-1'; true""#,
        r#"echo "now $(curl -u bob:quince-1 h)" \"|cat"#,
    ] {
        let secrets = Secrets::default();
        secrets.learn_from(line);
        assert_eq!(secrets.mask("quince-1 6380"), "******** 6380", "{line}");
    }
    let secrets = Secrets::default();
    secrets.learn_from("redis-cli -a 'qu;in&ce' flushall");
    assert_eq!(secrets.mask("got qu;in&ce."), "got ********.");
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
