//! `term-act run`.

use std::fs;

use crate::support::{World, eventually};

#[test]
fn streams_are_apart_on_terminals_or_in_pipes() {
    let world = World::new();
    world.script(
        "job",
        "test -t 1 && echo terminal || echo pipe; test -t 2 && echo terminal too >&2; exit 143",
    );
    let reply = world.ok("term-act run -- ./job");
    assert_eq!(
        [
            reply.text("stdout"),
            reply.text("stderr"),
            reply.text("ended"),
            reply.text("exit_code")
        ],
        ["terminal\n", "terminal too\n", "exited", "143"]
    );
    assert!(
        reply.file("transcript").contains(
            "--- stdout\nterminal\n--- stderr\nterminal too\n--- end\nstatus: exited 143\n"
        )
    );
    assert_eq!(world.ok("term-act run --pipe -- ./job")["stdout"], "pipe\n");
    assert_eq!(
        world.ok("term-act run -- sh -c 'kill -TERM $$'")["signal"],
        15
    );
}

#[test]
fn a_program_that_would_not_start_says_why() {
    let world = World::new();
    world.write("plain", "");
    world.script("orphan", "");
    assert!(
        std::process::Command::new("sed")
            .args(["-i", "s,/bin/sh,/no/sh,"])
            .arg(world.path("orphan"))
            .status()
            .unwrap()
            .success()
    );
    for (arguments, why) in [
        ("-- nope", "no such program"),
        ("-- ./plain", "not executable"),
        ("-- ./orphan", "interpreter"),
        ("--cwd gone -- true", "no folder"),
    ] {
        assert!(
            world
                .exits(3, &format!("term-act run {arguments}"))
                .says("error", why)
                .file("transcript")
                .contains(why)
        );
    }
}

#[test]
fn stdin_arrives_exactly_and_then_ends() {
    let world = World::new();
    let bytes: Vec<u8> = (0..=255).cycle().take(200_000).collect();
    world.write("input", &bytes);
    world.ok("term-act run --stdin input -- sh -c 'cat > received'");
    assert_eq!(fs::read(world.path("received")).unwrap(), bytes);
}

#[test]
fn nothing_outlives_the_step_however_it_hides() {
    let world = World::new();
    world.script(
        "stubborn",
        "trap '' TERM HUP; setsid sleep 600 & sleep 600 & echo up",
    );
    world
        .ok("term-act run -- ./stubborn")
        .says("notes", "2 background jobs");
    assert_eq!(world.processes(), []);
    world
        .exits(
            1,
            "term-act run --timeout 0.5 -- sh -c './stubborn; exec >&- 2>&-; sleep 600'",
        )
        .says("ended", "timeout");
    assert_eq!(world.processes(), []);
}

#[test]
fn a_killed_driver_leaves_no_program_and_a_transcript_that_says_it_was_cut() {
    let world = World::new();
    world.script(
        "job",
        "trap '' TERM HUP; setsid sleep 600 & echo so far; sleep 600",
    );
    let mut driver = world.spawn("term-act run -- ./job");
    let transcript = || world.read("../phase/attempt-1/01-job.txt");
    eventually("the output is on disk", || transcript().contains("so far"));
    driver.kill().unwrap();
    driver.wait().unwrap();
    world.assert_nothing_runs();
    assert!(transcript().contains("cut short"));
    world.ok("term-act run -- true");
    let interrupted = &world.lines("attempt-1/captures.jsonl")[0];
    assert_eq!(
        (&interrupted["exit"], &interrupted["failure"]["code"]),
        (&3.into(), &"interrupted".into())
    );
    world.ok("crew verify");
}

#[test]
fn a_flood_keeps_its_head_and_tail_and_counts_the_rest() {
    let world = World::new();
    let whole = world.ok("term-act run --expect 123456 -- seq 200000");
    assert_eq!(
        whole
            .file("transcript")
            .lines()
            .filter(|line| line.parse::<u32>().is_ok())
            .count(),
        200_000
    );
    whole
        .says("stdout", "1\n2\n")
        .says("stdout", "cut here")
        .says("stdout", "200000\n");
    let capped = world
        .ok("term-act run --pipe --max-output 1KB --expect 123456 -- seq 200000")
        .file("transcript");
    assert!(
        capped.len() < 2000
            && ["\n1\n2\n", "1287895 bytes dropped", "\n200000\n"]
                .iter()
                .all(|part| capped.contains(part)),
        "{capped}"
    );
}

#[test]
fn a_prompt_is_told_from_quiet_work() {
    let world = World::new();
    for asking in [
        "sh -c 'printf \"Name? \"; read name'",
        "node -e 'process.stdout.write(\"Name? \"); process.stdin.on(\"data\", () => {})'",
    ] {
        world
            .exits(1, &format!("term-act run -- {asking}"))
            .says("ended", "waiting-for-input")
            .says("error", "Name?")
            .says("hint", "start");
    }
    world.ok(
        "term-act run --expect done -- sh -c 'printf \"Working: \"; sleep 0.4 | cat; echo done'",
    );
    world.ok("term-act run --expect done -- bash -c 'read -t 0.6 -p \"Any key? \"; echo done'");
}

#[test]
fn a_missed_expectation_says_what_came_instead_and_no_control_code_gets_out() {
    let world = World::new();
    world.script("job", r"printf '\033]0;title\007\033[31mBye\n'; exit 4");
    let said = world.plain(1, "term-act run --expect Hello --expect-exit 0 -- ./job");
    assert!(
        said.contains(
            "expected \"Hello\" in the output and exit status 0; it exited 4 with \"Bye\""
        ) && !said.contains(['\x1b', '\x07']),
        "{said}"
    );
}
