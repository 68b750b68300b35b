//! `--shard` and `crew merge`.

use super::{outcome, runs, shop};
use crate::support::World;

#[test]
fn merged_shards_are_the_suite_as_it_runs_alone() {
    let world = shop();
    world.write(
        "old/index.html",
        super::SHOP
            .replace("Empty", "Nothing")
            .replace("throw", "void"),
    );
    let suite = "crew qa site --baseline old --journey journeys --viewport desktop";
    let alone = world.exits(1, suite);
    alone.says("changes", "Nothing");
    for number in 1..=3 {
        world.shell(&format!(
            "CREW_HOME=home-{number} {suite} --shard {number}/3 --dir shard-{number}"
        ));
    }
    let merged = world.exits(1, "crew merge shard-3 shard-1 shard-2");
    assert_eq!(outcome(&merged), outcome(&alone));
    std::fs::remove_dir_all(world.path("shard-2")).unwrap();
    world.ok("crew verify");
    assert_eq!(
        world
            .ok("crew report --format junit")
            .file("report")
            .matches("<testcase")
            .count(),
        5
    );
}

#[test]
fn shards_that_are_not_one_whole_suite_are_not_possible() {
    let world = World::new();
    for name in ["a", "b"] {
        world.write(
            &format!("journeys/{name}.journey"),
            "term-act run --expect-exit 0 -- {cmd}",
        );
    }
    let shard = |dir: &str, flags: &str| {
        world.ok(&format!(
            "crew qa --journey journeys --dir {dir} {flags} -- true"
        ))
    };
    shard("one", "--shard 1/2");
    shard("two", "--shard 2/2");
    shard("of-three", "--shard 2/3");
    shard("lax", "--shard 2/2 --ignore crash");
    shard("whole", "");
    shard("altered", "--shard 2/2");
    world.shell("echo more >> altered/attempt-1/01-true.txt");
    world.ok("crew merge one two");
    // A shard with no runs leaves nothing, and is not missed.
    shard("first", "--shard 1/3");
    assert_eq!(shard("none", "--shard 3/3").text("runs"), "");
    world.ok("crew merge first of-three none");

    world.write("journeys/a.journey", "term-act run -- {cmd}");
    shard("edited", "--shard 2/2");
    for (other, reason) in [
        ("nowhere", "shard 2/2 is missing"),
        ("one", "it is shard 1/2, and so is one"),
        ("of-three", "one of 3 shards"),
        ("lax", "other flags"),
        ("whole", "not run with --shard"),
        ("altered", "was altered"),
        ("edited", "other journeys"),
    ] {
        let reply = world.exits(3, &format!("crew merge one {other}"));
        reply.says("reason", reason).says("unexamined", "b.journey");
        assert_eq!(runs(&reply), ["a PASS", "b NOT_POSSIBLE"]);
    }
    assert_eq!(
        world.exits(3, "crew merge nowhere")["verdict"],
        "NOT_POSSIBLE"
    );
}
