//! What the user wrote is never lost to a run, an update or a write that fails.

use std::os::unix::fs::symlink;

use crate::support::World;

#[test]
fn every_judge_runs_before_and_the_command_in_the_copy_of_the_fixture() {
    let world = World::new();
    for name in [
        "data.db",
        "samples/data.db",
        "samples/orders",
        "elsewhere/log",
    ] {
        world.write(name, "mine");
    }
    world.write("orders", "mine");
    symlink(world.path("samples/orders"), world.path("samples/latest")).unwrap();
    symlink(world.path("elsewhere"), world.path("samples/logs")).unwrap();
    world.script(
        "agent/agent",
        "eval \"term-act run -- $(sed -n 's/^The command is: //p')\" >&2; echo 'VERDICT: NOT_POSSIBLE'",
    );
    world.write("cat.journey", "term-act run --expect changed -- {cmd}");
    let flags = "--fixture samples --before 'rm data.db && echo changed > latest && rm logs/log'";
    world.ok(&format!(
        "crew qa {flags} --journey cat.journey -- cat orders"
    ));
    world.exits(
        3,
        &format!("crew qa {flags} --agent agent/agent --goal Read -- cat orders"),
    );
    assert_eq!(
        world.lines("attempt-2/captures.jsonl")[0]["outcome"]["stdout"],
        "changed\n"
    );
    for name in [
        "data.db",
        "orders",
        "samples/data.db",
        "samples/orders",
        "elsewhere/log",
    ] {
        assert_eq!(world.read(name), "mine", "{name}");
    }
}

#[test]
fn updating_the_accepted_list_keeps_comments_and_all_that_was_not_looked_for() {
    let world = World::new();
    let page = |script: &str| {
        let head = "<meta name=viewport content='width=device-width'><h1>Shop</h1>";
        world.write(
            "shop/index.html",
            format!("{head}<img src='data:image/png,x' alt=Logo width=80 height=80><script>{script}</script>"),
        )
    };
    let update = |flags: &str| {
        world.ok(&format!(
            "crew qa shop --accept known.txt --update-accepted {flags}"
        ));
        world.read("known.txt")
    };
    page("if (innerWidth < 500) menu.open()");
    let listed = update("") + "# The logo waits for the new brand.\n";
    assert!(
        listed.contains("\nbroken-image ") && listed.contains("\nexception "),
        "{listed}"
    );
    world.write("known.txt", &listed);
    assert_eq!(update("--viewport desktop --ignore broken-image"), listed);
    page("");
    let mended = update("");
    assert!(
        mended.contains("new brand")
            && mended.contains("broken-image")
            && !mended.contains("exception"),
        "{mended}"
    );
}

#[test]
fn a_file_that_cannot_be_written_whole_stays_as_it_was() {
    let world = World::new();
    world.ok("term-act run -- echo Hello");
    let picture = crate::support::in_project("docs/images/report.png");
    for line in [
        "crew report -o kept".to_owned(),
        format!("edit-image zoom {} -o kept", picture.display()),
    ] {
        world.write("kept", "whole");
        let (exit, said) = world.shell(&format!("trap '' XFSZ; ulimit -f 2; {line}"));
        assert!(exit != Some(0) && said.contains("cannot write"), "{said}");
        assert_eq!(world.shell("ls -A; cat kept").1, "kept\nwhole");
    }
    assert!(
        world
            .plain(0, "crew report --format markdown -o /dev/stdout")
            .contains("echo Hello")
    );
}

#[test]
fn no_line_is_appended_that_would_make_a_record_unreadable() {
    let world = World::new();
    let append = |log: &str| {
        format!("crew ooda append --log ../phase/{log} --attempt 1 --step 1 --action aria --exit 0")
    };
    let nested = |depth: usize| format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth));
    let verdict = "crew ooda write-verdict --attempt 1 --verdict PASS --summary S --expected E --actual A --missing";
    world
        .exits(
            2,
            &format!("{} --args '{}'", append("ooda-log.jsonl"), nested(127)),
        )
        .says("error", "100 levels");
    world.exits(2, &format!("{verdict} '[{}]'", nested(126)));
    world.exits(2, &append("verdicts.jsonl"));
    world.ok(&format!(
        "{} --args '{}'",
        append("ooda-log.jsonl"),
        nested(100)
    ));
    world.ok(&format!("{verdict} '[{}]'", nested(99)));
    world.ok("crew verify");
}
