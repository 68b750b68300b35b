//! One registry of secrets, through which every instrument, log, reply and report passes.

use crate::support::{Site, World};

const PASSWORD: &str = "plum-tree-47";
const FORM: &str = "<label>Password <input type=password></label>";

#[track_caller]
fn assert_kept_nowhere(world: &World, secret: &str, said: &str) {
    assert!(!said.contains(secret), "{said}");
    assert_eq!(world.files_holding(secret), "");
    let (_, found) = world.shell(&format!(
        "grep -rlF -- '{secret}' \"$CREW_RUNTIME_DIR\"; find \"$CREW_DIR\" | grep -F -- '{secret}'"
    ));
    assert_eq!(found, "");
}

fn with_own_runtime_folder() -> World {
    let world = World::new();
    let runtime = world.root().join("run");
    world.with("CREW_RUNTIME_DIR", &runtime.to_string_lossy())
}

#[test]
fn what_one_command_learns_every_later_one_masks_even_once_the_browser_has_closed() {
    let world = with_own_runtime_folder();
    let site = Site::new(FORM);
    world.write("notes", format!("it is {PASSWORD}\n"));
    let lines = [
        format!("see-act open {}", site.origin),
        format!("see-act type Password {PASSWORD}"),
        "see-act close".to_owned(),
        format!("term-act run --saw 'I typed {PASSWORD}' --expect 'is plum' -- cat notes"),
        format!("term-act start --expect 'is plum' -- sh -c 'cat notes; read x' {PASSWORD}"),
        format!("term-act type {PASSWORD} --enter"),
        format!(
            "crew ooda append --log ../phase/other.jsonl --attempt 1 --step 1 --action aria --exit 0 --observation {PASSWORD}"
        ),
        "crew journey".to_owned(),
        format!(
            "crew verdict PASS --summary 'Took {PASSWORD}' --point 'feel=pass:1:With {PASSWORD}'"
        ),
        "crew report".to_owned(),
        "crew verify".to_owned(),
    ];
    let said: String = lines.iter().map(|line| world.plain(0, line)).collect();
    assert!(said.contains("it is ************"), "{said}");
    assert_kept_nowhere(&world, PASSWORD, &said);
}

#[test]
fn a_password_from_a_terminals_prompt_is_masked_in_a_page_and_painted_over() {
    let world = with_own_runtime_folder();
    let site = Site::new(&format!(
        "<p style='position:absolute;top:0;left:0;margin:0'>{PASSWORD}</p>"
    ));
    world.ok("term-act start -- sh -c 'stty -echo; read password'");
    world.ok(&format!("term-act type {PASSWORD} --enter"));
    let opened = world.ok(&format!("see-act open {}", site.origin));
    assert_eq!(opened.frame()[(20, 9)].0, [60, 60, 67, 255]);
    world.ok("see-act close");
    assert_kept_nowhere(&world, PASSWORD, &opened.0.to_string());
}

#[test]
fn variables_and_urls_give_their_credentials_away_to_no_transcript_log_or_report() {
    let world = with_own_runtime_folder()
        .with("DATABASE_URL", "postgres://shop:quince%2D1@db/shop")
        .with("MYSQL_PWD", "quince-2");
    world.write(
        "shop.journey",
        r#"term-act run --env API_KEY=quince-3 --env REGION=north --expect "north 8" -- sh -c 'echo $REGION ${#API_KEY} $API_KEY'
           term-act run --pipe -- sh -c 'echo quince-1 $DATABASE_URL $MYSQL_PWD; printf qui; printf nce-4 >&1; echo https://ada:quince-5@host'
           see-act open / --header 'X-Session: quince-6'"#,
    );
    let serve = "DB_TOKEN=quince-4; echo $DB_TOKEN quince-3 quince-6; exec python3 -m http.server --bind 127.0.0.1 $PORT";
    let said = world.plain(
        0,
        &format!("crew qa --serve '{serve}' --journey shop.journey --viewport desktop"),
    );
    let journey = world.plain(0, "crew journey");
    assert!(
        journey.contains("takes API_KEY from the environment") && !journey.contains("API_KEY="),
        "{journey}"
    );
    assert_kept_nowhere(&world, "quince", &(said + &journey));
}

#[test]
fn a_password_in_an_address_is_in_no_reply_even_one_that_refuses_it() {
    let world = with_own_runtime_folder();
    let site = Site::new("<h1>Staging</h1>");
    let address = site.origin.replace("//", &format!("//ada:{PASSWORD}@"));
    let lines = [
        (0, format!("see-act open {address}")),
        (0, format!("see-act open {address}")),
        (0, "see-act requests".to_owned()),
        (0, "see-act close".to_owned()),
        (2, format!("see-act open / {address}")),
        (0, format!("crew qa {address} --viewport desktop")),
    ];
    let said: String = lines
        .iter()
        .map(|(exit, line)| world.plain(*exit, line))
        .collect();
    assert!(
        world
            .plain(0, "crew journey --attempt 1")
            .contains("see-act open /\n")
    );
    assert_kept_nowhere(&world, PASSWORD, &said);
}

#[test]
fn masking_never_decides_an_expectation() {
    let world = World::new()
        .with("A_TOKEN", "quince-8820")
        .with("B_TOKEN", "medlar-4471");
    for verb in ["run", "start"] {
        let prints = "-- sh -c 'echo $A_TOKEN; read x'";
        let flags = if verb == "run" {
            "--pipe"
        } else {
            "--timeout 0.5"
        };
        world.ok(&format!(
            "term-act {verb} --expect 8820 {} {prints}",
            if verb == "run" { flags } else { "" }
        ));
        world.exits(
            1,
            &format!("term-act {verb} {flags} --expect medlar-4471 {prints}"),
        );
    }
}

#[test]
fn a_code_is_masked_in_each_of_its_boxes_and_a_short_one_garbles_no_number() {
    let fields = "<p>Total 1,310.00</p><label>Year <input></label><script>for (let n = 0; n < 6; n++) {
        const box = Object.assign(document.createElement('input'), { ariaLabel: `Digit ${n}`, size: 1 });
        box.oninput = () => { box.nextElementSibling?.focus(); slots.children[n].append(box.value) }; document.body.append(box) }
        </script>";
    let site = Site::new(&format!(
        "<div id=slots>{}</div>{fields}",
        "<p style='font:20px monospace'></p>".repeat(6)
    ));
    let frames = ["739158", "204683"].map(|code| {
        let world = World::new().with("CODE", code).with("YEAR", "31");
        world.ok(&format!("see-act open {}", site.origin));
        let typed = world.ok(&format!(
            "see-act type 'Digit 0' --from-env CODE --expect-value 'Digit 5={}'",
            &code[5..]
        ));
        world.ok("see-act type Year --from-env YEAR");
        let outline = world.ok("see-act aria").text("outline") + "\n" + &typed.text("changes");
        let shows_a_digit = |line: &str| {
            line.rsplit(": ")
                .next()
                .is_some_and(|value| value.parse::<u8>().is_ok())
        };
        assert!(
            !outline.lines().any(shows_a_digit) && outline.contains("Total 1,310.00"),
            "{outline}"
        );
        typed.frame()
    });
    assert!(frames[0] == frames[1]);
}

#[test]
fn a_download_that_holds_a_secret_is_archived_without_it() {
    let world = with_own_runtime_folder().with("SHOP_TOKEN", PASSWORD);
    let site = Site::new(&format!(
        "<a download=settings.txt href='data:,key {PASSWORD}'>Export</a>"
    ));
    world.ok(&format!("see-act open {}", site.origin));
    let clicked = world.ok("see-act click Export");
    assert_eq!(
        std::fs::read_to_string(clicked["downloads"][0]["path"].as_str().unwrap()).unwrap(),
        "key ************"
    );
}

#[test]
fn a_recorded_journey_takes_a_masked_secret_from_a_variable_and_never_replays_its_stars() {
    let world = with_own_runtime_folder();
    world.write(
        "sign-in",
        format!("test \"$1\" = https://ada:{PASSWORD}@host"),
    );
    world.plain(
        0,
        &format!("term-act run --expect-exit 0 -- sh sign-in https://ada:{PASSWORD}@host"),
    );
    let journey = world.plain(0, "crew journey");
    assert!(journey.contains("ada:{env:SECRET_1}@host"), "{journey}");
    world.write("saved.journey", &journey);

    let replay = "crew qa --journey saved.journey -- sh";
    let refusal = world.plain(2, replay);
    assert!(
        refusal.contains("line 2: the variable SECRET_1 is not set"),
        "{refusal}"
    );
    let world = world.with("SECRET_1", PASSWORD);
    let said = world.plain(0, replay);
    assert_kept_nowhere(&world, PASSWORD, &(said + &journey));
}

#[test]
fn a_secret_that_an_editor_wraps_is_in_no_screen_transcript_or_cast() {
    let world =
        with_own_runtime_folder().with("GITHUB_TOKEN", "ghp_FAKEfakeFAKE1234567890abcdefFAKE0001");
    // As vim draws it: the row's last letter twice, a cursor move, and the
    // gutter of the line numbers.
    world.script(
        "editor",
        r#"part() { printf %s "$GITHUB_TOKEN" | cut -c "$1" | tr -d '\n'; }
        printf '\033[?1049h\033[1;%dH' $((81 - $1)); part "1-$1"; part "$1"
        printf '\033[2;1H\033[93m%s\033[m' "$2"; part "$(($1 + 1))-"
        printf '\r\nready'; read key"#,
    );
    for drawing in ["23 ''", "5 '    '", "34 '    >> '"] {
        let said = [
            format!("term-act start --expect ready -- ./editor {drawing}"),
            "term-act stop".to_owned(),
            "term-act cast".to_owned(),
            format!("term-act run --stdin editor -- ./editor {drawing}"),
        ]
        .map(|line| world.plain(0, &line))
        .concat();
        for piece in ["ghp_F", "FAKEfake", "abcdef", "KE0001"] {
            assert!(!said.contains(piece), "{said}");
            assert_eq!(world.files_holding(piece), "");
        }
    }
}

#[test]
fn a_secret_that_is_drawn_out_of_order_is_not_put_together_in_the_transcript() {
    let world = with_own_runtime_folder().with("SHOP_TOKEN", PASSWORD);
    world.script(
        "draw",
        r"printf '\033[1;6Htree-47\033[1;1Hplum-\r\nready'; read key",
    );
    let said = [
        "term-act start --expect ready -- ./draw",
        "term-act stop",
        "term-act run --stdin draw -- ./draw",
    ]
    .map(|line| world.plain(0, line))
    .concat();
    assert_kept_nowhere(&world, PASSWORD, &said);
}

/// Asks in raw mode, and shows each key as `$2` says: as itself, as a star, or not at all.
const RAW_PROMPT: &str = r#"stty raw -echo; printf '%s' "$1"
    while key=$(dd bs=1 count=1 2>/dev/null); [ "$key" != "$(printf '\r')" ]; do
        answer=$answer$key; printf "$2" "$key"
    done
    printf '\r\ngot %s.\r\n' "$answer"; dd bs=1 count=1"#;

#[test]
fn what_a_program_hides_at_its_own_password_prompt_is_a_secret() {
    for (prompt, input) in [
        ("'Password: ' %.0s", "type quince-88 --enter"),
        (
            "'[sudo] password for ada: ' '*%.0s'",
            "type quince-88 --enter",
        ),
        ("'Enter PIN: ' %.0s", "press q u i n c e 8 8 Enter"),
    ] {
        let world = with_own_runtime_folder();
        world.script("login", RAW_PROMPT);
        let said = [
            format!("term-act start --expect : -- ./login {prompt}"),
            format!("term-act {input} --expect got"),
            "term-act stop".to_owned(),
            "term-act cast".to_owned(),
        ]
        .map(|line| world.plain(0, &line))
        .concat();
        assert!(said.contains("got ********"), "{said}");
        assert_kept_nowhere(&world, "quince", &said);
        assert_eq!(world.files_holding("q u i"), "");
    }
}

#[test]
fn an_answer_that_is_shown_or_that_is_no_credential_stays_readable() {
    for prompt in ["'Token name: ' %s", "'Command: ' %.0s"] {
        let world = World::new();
        world.script("ask", RAW_PROMPT);
        world.ok(&format!("term-act start --expect : -- ./ask {prompt}"));
        world
            .ok("term-act type laptop-2 --enter --expect got")
            .says("screen", "got laptop-2.");
        world.ok("term-act stop");
        assert!(world.plain(0, "crew journey").contains("type laptop-2"));
    }
}

#[test]
fn a_key_that_names_a_column_garbles_nothing() {
    let world = World::new()
        .with("SORT_KEY", "created_at")
        .with("CACHE_KEY", "production");
    world
        .ok("term-act run -- echo 'order by created_at; production'")
        .says("stdout", "order by created_at; production");
}

#[test]
fn credentials_in_a_commands_words_in_base64_and_in_a_query_are_kept_nowhere() {
    let world = with_own_runtime_folder().with("APP_PASSWORD", "Gét\\pass-8815");
    let site = Site::new("<h1>Staging</h1>");
    world.script(
        "curl",
        r#"echo "$@"; printf 'bob:%s' "$APP_PASSWORD" | base64"#,
    );
    let said = [
        "term-act run -- ./curl -u bob:quince-1 -H 'Authorization: Bearer quince-2'".to_owned(),
        "term-act run -- sh -c './curl --user bob:quince-3'".to_owned(),
        r#"term-act run -- python3 -c 'import os; print(os.environb[b"APP_PASSWORD"])'"#.to_owned(),
        format!("see-act open {}/?page=2&token=quince-4", site.origin),
        "see-act requests".to_owned(),
        "see-act close".to_owned(),
    ]
    .map(|line| world.plain(0, &line))
    .concat();
    for secret in ["quince", "pass-8815", "cGFzcy04ODE1"] {
        assert_kept_nowhere(&world, secret, &said);
    }
}
