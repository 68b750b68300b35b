//! The ways in for agents and shells.

use std::process::Command;

use crate::support::{World, fixture, programs};

#[test]
fn the_official_client_takes_steps_gets_frames_and_refusals_and_leaves_nothing_running() {
    let world = World::new();
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp.mjs"))
        .arg(programs().join("crew"))
        .arg(fixture("trips"));
    let done = node
        .env("CREW_HOME", world.root().join("home"))
        .env("CREW_DIR", world.dir())
        .output()
        .unwrap();
    assert!(
        done.status.success(),
        "{}\n(`make test` installs the client)",
        String::from_utf8_lossy(&done.stderr)
    );
    world.assert_nothing_runs();
    assert_eq!(world.lines("ooda-log.jsonl")[0]["observation"], "A form");
}

#[test]
fn every_step_that_the_skill_shows_is_a_real_command() {
    let world = World::new();
    let skill = world.plain(0, "crew skill");
    let steps: Vec<&str> = skill
        .lines()
        .filter(|line| line.starts_with("see-act") || line.starts_with("term-act"))
        .collect();
    assert!(steps.len() > 10);
    // A journey is parsed whole before its command is found to be missing.
    world.write(
        "skill.journey",
        format!("term-act run -- {{cmd}}\n{}", steps.join("\n")),
    );
    world.exits(3, "crew qa --journey skill.journey -- no-such-program");
}

#[test]
fn completions_and_man_pages_cover_all_five_programs() {
    let world = World::new();
    world.write("completions", world.plain(0, "crew completions bash"));
    let complete = ". ./completions; COMP_WORDS=(see-act insp) COMP_CWORD=1; $(complete -p see-act | grep -o '_see[a-z_-]*') see-act insp see-act; echo got $COMPREPLY";
    world.ok(&format!(
        "term-act run --expect 'got inspect' -- bash -c {}",
        shell_words::quote(complete)
    ));
    world.ok("crew man pages");
    for (page, flag) in [
        ("crew-project-add", "simultaneity"),
        ("see-act-inspect", "widths"),
        ("term-act-run", "pipe"),
        ("edit-image-zoom", "guides"),
        ("serve-artifact", "proxy"),
    ] {
        assert!(
            world.read(&format!("pages/{page}.1")).contains(flag),
            "{page}"
        );
    }
}
