//! `CREW_LOG`: spans on stderr, from a program and from its daemon.

use crate::support::{PROGRAMS, Site, TERMINAL, Team, World};

const PASSWORD: &str = "plum-tree-47";

/// Stdout and stderr of a command that succeeds.
#[track_caller]
fn logged(world: &World, filter: &str, line: &str) -> (String, String) {
    let output = world
        .command(line)
        .env("CREW_LOG", filter)
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{line}: {stdout}{stderr}");
    (stdout, stderr)
}

/// Some span whose line holds all these words closed with a duration.
#[track_caller]
fn assert_timed(log: &str, words: &[&str]) {
    let is_wanted = |line: &str| {
        line.contains("close time.busy=") && words.iter().all(|word| line.contains(word))
    };
    assert!(
        log.lines().any(is_wanted),
        "no span with {words:?} in:\n{log}"
    );
}

#[test]
fn a_browser_step_is_logged_under_its_callers_filter_without_what_was_typed() {
    let world = World::new();
    let site = Site::new("<label>Password <input type=password></label>");
    // The daemon starts with no log.
    world.ok(&format!("see-act open {}", site.origin));

    let (_, log) = logged(
        &world,
        "trace",
        &format!("see-act type Password {PASSWORD}"),
    );
    assert_timed(&log, &["begin_step:lock_record"]);
    assert_timed(&log, &["finish_step", "sync"]);
    assert_timed(&log, &[" daemon:", " see_act::"]);
    assert!(!log.contains(PASSWORD), "{log}");

    let (_, log) = logged(&world, "see_act=debug", "see-act aria");
    assert_timed(&log, &[" see_act::"]);
    assert!(!log.contains("crew_evidence"), "{log}");
    assert_eq!(logged(&world, "", "see-act aria").1, "");
}

#[test]
fn a_live_terminal_step_is_logged_without_what_was_typed() {
    let world = World::new().with("THE_WORD", PASSWORD);
    let (_, log) = logged(&world, "debug", "term-act start -- cat");
    assert_timed(&log, &[" daemon:", "start_process{program=cat}"]);

    let (_, log) = logged(&world, "trace", "term-act type --from-env THE_WORD --enter");
    assert_timed(&log, &[" daemon:", " term_act::"]);
    assert!(!log.contains(PASSWORD), "{log}");
}

#[test]
fn the_log_masks_secrets_and_shows_control_codes() {
    let world = World::new().with("API_TOKEN", PASSWORD);
    let name = format!("{PASSWORD}\u{1b}[2J");
    world.script(&name, "true");
    let (_, log) = logged(&world, "debug", &format!("term-act run -- './{name}'"));
    assert_timed(&log, &["start_process", "********\\x1b[2J"]);
    assert!(!log.contains(PASSWORD) && !log.contains('\u{1b}'), "{log}");
}

#[test]
fn the_log_leaves_stdout_as_it_is() {
    let world = World::new();
    world.ok("term-act run -- echo apple");
    let (quiet, no_log) = logged(&world, "", "crew attempt list --json");
    let (stdout, log) = logged(&world, "debug", "crew attempt list --json");
    assert_eq!(no_log, "");
    assert_timed(&log, &["lock_record"]);
    assert_eq!(stdout, quiet);
}

#[test]
fn every_program_refuses_a_bad_filter() {
    let world = World::new().with("CREW_LOG", "verbose");
    let arguments = ["verify", "aria", "stop", "dist", "crop a.png 0,0,1,1"];
    for (program, arguments) in PROGRAMS.iter().zip(arguments) {
        world
            .exits(2, &format!("{program} {arguments}"))
            .says("error", "CREW_LOG is not usable: `verbose` is not a level");
    }
}

#[test]
fn a_fenced_role_receives_nothing_of_the_dispatchers_log() {
    let team = Team::new(TERMINAL);
    let step = "CREW_LOG=trace term-act run -- greet Ada 2>&1 | tell";
    team.script("qa", &format!("{step}; judge PASS --saw Greeted"));
    team.run_task("").is_done();
    let heard = &team.site.heard()[0];
    assert_timed(heard, &["call_daemon"]);
    assert!(!heard.contains("begin_step"), "{heard}");
}
