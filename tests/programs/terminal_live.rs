//! `term-act` with programs that ask, draw and react.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::support::{World, eventually, kill};

/// Turns on the modes in its arguments, and writes down every byte that it is sent.
const KEYS: &str = r#"stty raw -echo; for mode; do printf '\033[?%sh' "$mode"; done; printf '日本 Save  Open Open'; exec cat > keys"#;

fn term(world: &World, words: &str) -> crate::support::Reply {
    world.ok(&format!("term-act {words}"))
}

/// Fifty times, while every core is kept busy.
fn under_load(round: impl Fn(&World, usize)) {
    struct Finish<'a>(&'a AtomicBool);
    impl Drop for Finish<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let world = World::new().with("GIT_CONFIG_GLOBAL", "/dev/null");
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _finish = Finish(&is_done);
        for _ in 0..std::thread::available_parallelism().map_or(2, usize::from) {
            scope.spawn(|| {
                std::iter::repeat(())
                    .take_while(|()| !is_done.load(Ordering::Relaxed))
                    .count()
            });
        }
        for number in 0..50 {
            round(&world, number);
        }
    });
}

#[test]
fn an_editor_loses_no_key() {
    under_load(|world, round| {
        term(
            world,
            &format!(
                "start -- vim -u NONE -N -i NONE -n --cmd 'set ttimeout ttimeoutlen=20' note{round}"
            ),
        );
        term(world, "type 'iHéllo, wrld'");
        term(world, "press Left Left Left o Escape");
        term(world, "type :wq --enter");
        term(world, "wait --expect-exit 0");
        assert_eq!(world.read(&format!("note{round}")), "Héllo, world\n");
    });
}

#[test]
fn a_pager_loses_no_key() {
    under_load(|world, _| {
        world.write(
            "long",
            (1..500)
                .map(|number| format!("line {number}.\n"))
                .collect::<String>(),
        );
        term(world, "start --env LESSHISTFILE=- --env LESS= -- less long");
        assert!(
            term(world, "press Space Down --expect 'line 47.'")
                .text("screen")
                .starts_with("line 25.\n")
        );
        assert_eq!(
            term(world, "type '/line 333' --enter --expect 'line 334.'")["highlighted"][0],
            "line 333"
        );
        term(world, "press q");
        term(world, "wait --expect-exit 0");
    });
}

#[test]
fn a_repl_loses_no_key() {
    under_load(|world, round| {
        term(
            world,
            "start --env PYTHON_HISTORY=/dev/null --env HOME=. -- python3 -q",
        );
        term(world, &format!("type 'n = {round}' --enter"));
        term(
            world,
            &format!(
                "type 'f\"got {{n * 2}}!\"' --enter --expect 'got {}!'",
                round * 2
            ),
        );
        term(world, "press Ctrl+D");
        term(world, "wait --expect-exit 0");
    });
}

#[test]
fn git_add_patch_loses_no_key() {
    under_load(|world, round| {
        let git = |words: &str| {
            Command::new("git")
                .args(words.split(' '))
                .current_dir(world.path(""))
                .output()
                .unwrap()
                .stdout
        };
        let text = |first, last| format!("{first}\n{}{last}\n", "same\n".repeat(20));
        git("init");
        world.write("file", text("a".to_owned(), "z".to_owned()));
        git("add file");
        world.write("file", text(format!("no{round}"), format!("yes{round}")));
        term(world, "start --expect 'Stage this hunk' -- git add -p");
        term(world, "type n --enter");
        term(world, "type y --enter");
        term(world, "wait --expect-exit 0");
        assert_eq!(
            String::from_utf8(git("show :file")).unwrap(),
            text("a".to_owned(), format!("yes{round}"))
        );
    });
}

#[test]
fn a_life_is_one_step_whose_end_can_still_be_asked_about() {
    let world = World::new();
    world.exits(3, "term-act screen");
    world.script(
        "ask",
        r#"printf 'Name? '; read name; echo "Hi, $name" | tee greeting; exit 4"#,
    );
    assert_eq!(
        term(&world, "start --watch . -- ./ask")["cursor"],
        json!({ "row": 1, "column": 7 })
    );
    term(&world, "type Zoë --enter --expect Hi --saw 'It asks'");
    let ended = term(&world, "wait --expect-exit 4 --expect-file greeting=Zoë");
    assert_eq!(
        (&ended["step"], &ended["files"]["made"]),
        (&json!(1), &json!(["greeting"]))
    );
    assert!(
        ended
            .file("transcript")
            .contains("type Zoë --enter --expect Hi\nName? Zoë\nHi, Zoë\n")
    );
    term(&world, "wait --regex 'Hi, \\w+'").says("screen", "Name? Zoë");
    world
        .exits(1, "term-act wait --expect-exit 0")
        .says("error", "exited 4");
    world
        .exits(3, "term-act type more")
        .says("error", "exited 4");
    assert!(world.plain(0, "term-act cast").contains(r#""i","Zoë"]"#));
    assert_eq!(world.lines("ooda-log.jsonl")[0]["observation"], "It asks");
    world.ok("crew verify");
}

#[test]
fn input_waits_for_a_program_that_throws_away_what_comes_early() {
    let world = World::new();
    world.write(
        "slow.py",
        "import termios\nopen('gate').read()\ntermios.tcflush(0, termios.TCIFLUSH)\nopen('name', 'w').write(input())",
    );
    assert!(
        Command::new("mkfifo")
            .arg(world.path("gate"))
            .status()
            .unwrap()
            .success()
    );
    term(&world, "start -- python3 slow.py");
    world
        .exits(1, "term-act type early --timeout 0.2")
        .says("error", "never listened");
    let long = "0123456789".repeat(900);
    let typing = world.spawn(&format!("term-act type {long} --enter"));
    world.write("gate", "open");
    assert!(typing.wait_with_output().unwrap().status.success());
    term(&world, "wait --exit");
    assert_eq!(world.read("name"), long);
}

#[test]
fn our_own_echo_meets_no_expectation() {
    let world = World::new();
    for listener in [
        "sh -c 'read a; read b'",
        "bash -c 'read -e -p \"say> \" a; read b'",
        "bash -c 'stty -icanon -echo; read a; printf \"\\r%s\\n\" \"$a\"; read b'",
    ] {
        term(&world, &format!("start --size 30x10 -- {listener}"));
        world
            .exits(1, "term-act type 'a line that is wider than the screen: done' --enter --expect done --timeout 0.3");
        world.exits(1, "term-act wait done --timeout 0.1");
    }
    term(&world, "start -- bash --norc");
    term(&world, "paste 'true pasted'");
    world.exits(1, "term-act press Enter --expect pasted --timeout 0.2");
    term(&world, "start -- cat");
    term(&world, "type again --enter --expect again");
    world.exits(1, "term-act press Enter --expect again --timeout 0.2");
}

#[test]
fn secrets_reach_the_program_and_no_file_or_reply() {
    let world = World::new().with("TOKEN", "damson-7-jam");
    world.script("login", r#"stty -echo; printf 'Password: '; read a; stty echo; bash -c 'read -e -p "Token: " b; echo "$1 $b" | tee got; read c' - "$a""#);
    let verbs = [
        "start -- ./login",
        "type quince-88 --enter --expect Token",
        "type --from-env TOKEN --enter",
        "screen",
        "stop",
        "cast",
    ];
    let said = verbs
        .map(|words| term(&world, words).0.to_string())
        .concat();
    assert_eq!(world.read("got"), "quince-88 damson-7-jam\n");
    for secret in ["quince", "damson"] {
        assert!(
            !said.contains(secret) && world.files_holding(secret).is_empty(),
            "{said}"
        );
    }
}

#[test]
fn keys_pastes_and_the_mouse_follow_the_modes_that_were_set() {
    let world = World::new();
    world.script("listen", KEYS);
    for (modes, verbs, sent) in [
        (
            "",
            &["press Up shift+tab", "paste 'a b'"][..],
            "\x1b[A\x1b[Za b",
        ),
        (
            "1 2004",
            &["press Up", "paste 'a\nb'"],
            "\x1bOA\x1b[200~a\rb\x1b[201~",
        ),
        (
            "1000 1006",
            &["click Save", "scroll down 2"],
            "\x1b[<0;6;1M\x1b[<0;6;1m\x1b[<65;6;1M\x1b[<65;6;1M",
        ),
        ("1000", &["click --at 2,3"], "\x1b[M \"#\x1b[M#\"#"),
    ] {
        term(&world, &format!("start --expect Save -- ./listen {modes}"));
        for verb in verbs {
            term(&world, verb);
        }
        world.exits(1, "term-act click Open").says(
            "error",
            if modes.contains("1000") {
                "12,1 and 17,1"
            } else {
                "mouse"
            },
        );
        eventually(sent, || world.read("keys") == sent);
    }
}

#[test]
fn signals_sizes_and_styles() {
    let world = World::new();
    world.script("job", r#"trap 'stty size' WINCH; trap 'echo got TERM' TERM; printf 'a \033[1;31mred\033[0m\n'; while :; do read -r _; done"#);
    let styles = term(&world, "start --styles --expect red -- ./job")["styles"].clone();
    assert_eq!(
        (
            &styles[0]["fg"],
            &styles[0]["column"],
            &styles[0]["bold"],
            &styles[1]
        ),
        (&json!("red"), &json!(3), &json!(true), &json!(null))
    );
    term(&world, "resize 40x10 --expect '10 40'");
    term(&world, "signal term --expect 'got TERM'");
    term(&world, "start -- sleep 600").says("notes", "stopped first");
    term(&world, "press Ctrl+C");
    assert_eq!(term(&world, "wait --exit")["signal"], 2);
}

#[test]
fn a_flood_can_be_watched_and_stopped_and_a_verdict_stops_it_too() {
    let world = World::new();
    term(&world, "start --max-output 100KB -- yes flood");
    term(&world, "wait flood --timeout 1");
    world.ok("crew verdict PASS --summary Floods");
    world.assert_nothing_runs();
    term(&world, "screen")
        .says("ended", "stopped")
        .says("notes", "dropped");
    world.ok("crew verify");
}

#[test]
fn a_killed_daemon_leaves_no_program_and_a_transcript_that_says_it_was_cut() {
    let world = World::new();
    let started = term(
        &world,
        "start --expect up -- sh -c 'trap \"\" HUP TERM; setsid sleep 600 & echo up; wait'",
    );
    kill(world.process("__term-act"));
    world.assert_nothing_runs();
    assert!(
        started
            .file("transcript")
            .ends_with("up\n--- end\nstatus: cut short: the driver was killed before the program's end was recorded\n")
    );
    world.exits(3, "term-act press Enter");
    world.exits(1, "crew verdict PASS --summary Fine");
}

#[test]
fn diff_sees_past_times_and_temporary_paths() {
    let world = World::new();
    world.script("job", "date +%T.%N; mktemp -u -p /tmp; cat total");
    for total in ["17", "17", "18"] {
        world.write("total", total);
        term(&world, "run -- ./job");
    }
    term(&world, "diff step:1 step:2");
    world
        .exits(1, "term-act diff step:1 ../phase/attempt-1/03-job.txt")
        .says("diff", "-17\n+18");
}

#[test]
fn a_journey_may_have_live_steps() {
    let world = World::new();
    world.script(
        "ask",
        r#"printf 'Name? '; read name; echo "Hi, $name"; read more"#,
    );
    world.write(
        "j",
        "term-act start -- {cmd}\nterm-act type Ada --enter --expect 'Hi, Ada'\nterm-act run -- true\nterm-act screen",
    );
    assert_eq!(
        world.ok("crew qa --journey j -- ./ask")["runs"][0]["steps"],
        json!([1, 2])
    );
    world.write(
        "j",
        "term-act start -- {cmd}\nterm-act type Ada --enter --expect Bye --timeout 0.2",
    );
    world
        .exits(1, "crew qa --journey j -- ./ask")
        .says("reason", "line 2");
    world.ok("crew verify");
}

#[test]
fn a_synchronized_update_is_read_whole_and_shift_enter_is_never_sent_as_enter() {
    let world = World::new();
    world.script(
        "pager",
        r"stty raw -echo; printf ready; head -c1 >key; (printf '\033[?2026hTop'; sleep 0.5; printf ' bottom\033[?2026l') & exec cat >>key",
    );
    term(&world, "start --expect ready -- ./pager");
    term(&world, "press n --expect Top").says("screen", "Top bottom");
    world
        .exits(1, "term-act press Shift+Enter")
        .says("error", "was not sent");
    assert_eq!(world.read("key"), "n");
    term(&world, "stop");
}
