//! Signals, crashes and other shells.

use rustix::process::Signal;

use super::runs;
use crate::support::{Reply, Site, World, eventually, kill, signal};

const WAITS: &str = "term-act run -- sh -c 'touch began; until [ -e go ]; do sleep 0.05; done'";

#[test]
fn a_signal_keeps_what_was_found_and_names_what_never_ran() {
    for (first, stop, verdict) in [
        ("false", Signal::INT, "FAIL"),
        ("true", Signal::TERM, "NOT_POSSIBLE"),
    ] {
        let world = World::new();
        world.write(
            "journeys/a.journey",
            format!("term-act run --expect-exit 0 -- {first}"),
        );
        world.write("journeys/b.journey", WAITS);
        world.write("journeys/c.journey", "term-act run -- true");
        let run = world.spawn("crew qa --json --journey journeys -- true");
        eventually("the second journey has begun", || {
            world.path("began").exists()
        });
        signal(run.id(), stop);
        let reply = Reply::of(run);
        assert_eq!(reply["verdict"], verdict);
        assert_eq!(runs(&reply)[1..], ["b NOT_POSSIBLE", "c NOT_POSSIBLE"]);
        reply.says("unexamined", "1 run that never began: journeys/c.journey");
        assert!(reply.file("report").contains("journeys/c.journey"));
        world.ok("crew verify");
    }
}

#[test]
fn a_browser_that_is_killed_costs_only_its_own_run() {
    let world = World::new();
    let site = Site::new("<h1>Shop</h1>");
    world.write("journeys/a.journey", format!("{WAITS}\nsee-act reload"));
    world.write("journeys/b.journey", "see-act wait Shop");
    let run = world.spawn(&format!(
        "crew qa {} --json --journey journeys --viewport desktop",
        site.origin
    ));
    eventually("the first journey has begun", || {
        world.path("began").exists()
    });
    for (process, line) in world.processes() {
        if line.contains("--remote-debugging-pipe") {
            kill(process);
        }
    }
    world.write("go", "");
    assert_eq!(runs(&Reply::of(run)), ["a NOT_POSSIBLE", "b PASS"]);
}

#[test]
fn a_step_from_another_shell_goes_to_another_attempt() {
    let world = World::new();
    world.write("j", WAITS);
    let run = world.spawn("crew qa --json --journey j -- sh");
    eventually("the journey has begun", || world.path("began").exists());
    assert_eq!(world.ok("term-act run -- true")["attempt"], "2");
    world
        .exits(1, "term-act --attempt 1 run -- true")
        .says("error", "its own `crew qa`");
    world.exits(1, "crew verdict FAIL --attempt 1 --summary No --reason No");
    world.write("go", "");
    assert_eq!(Reply::of(run)["reason"], "1 step in 1 run showed no defect");
    world.ok("crew verify");
}
