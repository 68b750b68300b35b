use crate::support::{TERMINAL, Team};

fn team() -> Team {
    Team::new(&format!("{TERMINAL} --publish-dir site"))
}

#[test]
fn the_merged_build_is_published_and_what_changed_is_printed() {
    let team = team();
    team.world.write("site/notes", "Mine");
    team.run_task("")
        .is_done()
        .says("notes", ".site.original-1")
        .says("timeline", "read back and checked");
    assert_eq!(
        team.world.read("site/greet").trim_end(),
        team.on_main("src/greet")
    );
    assert_eq!(
        (
            team.world.read("site/notes"),
            team.world.read(".site.original-1/notes")
        ),
        ("".into(), "Mine".into())
    );
    team.script("build", "greet_with Howdy");
    team.world.ok("crew task add shop Again");
    let said = team.world.plain(0, "crew run --until-idle");
    assert!(
        said.contains("\nFILE: greet\nREMOVED: word=Hello\nADDED: word=Howdy\nEND_FILE\n"),
        "{said}"
    );
}

#[test]
fn a_build_that_fails_after_the_merge_parks_and_never_undoes_a_later_release() {
    let team = team();
    let build = format!(
        "{} test ! -e {} -o ${{PWD##*/}} != published && sh build.sh",
        team.tools(),
        team.world.write("agent/broken", "").display()
    );
    team.world.ok(&format!(
        "crew project update shop --toolchain agent --build '{build}'"
    ));
    team.run_task("")
        .is_parked("publish-unverified", "does not build");
    assert!(team.on_main("src/greet").contains("Hello") && !team.world.path("site").exists());
    team.world.exits(1, "crew task resume 1 --rework");
    std::fs::remove_file(team.world.path("agent/broken")).unwrap();
    team.script("build", "greet_with Howdy");
    team.run_task("");
    team.resume("").is_done().says("timeline", "a later commit");
    assert!(team.world.read("site/greet").contains("Howdy"));
}

#[test]
fn a_worker_that_is_killed_while_it_publishes_does_not_merge_again() {
    let team = team();
    let build = format!("{} hold ${{PWD##*/}}; sh build.sh", team.tools());
    team.world.ok(&format!(
        "crew project update shop --toolchain agent --build '{build}'"
    ));
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("published");
    team.world.exits(1, "crew task cancel 1");
    worker.kill().and_then(|()| worker.wait()).unwrap();
    team.run().is_done();
    assert!(
        team.world.read("site/greet").contains("Hello")
            && team.git("-C shop.git rev-list --count main") == "2"
    );
}

#[test]
fn what_is_private_is_not_published_and_a_folder_that_holds_the_repo_is_refused() {
    let team = Team::new("");
    team.world.write("mine/.env.local", "KEY=1");
    team.world
        .ok("crew project update shop --repo mine --copy .env.local --publish-dir site");
    team.run_task("").is_done();
    assert!(
        ["README.md", ".env.local", ".git"].map(|name| team.world.path("site").join(name).exists())
            == [true, false, false]
    );
    team.world
        .exits(
            2,
            "crew project add blog --repo mine --publish-dir site/blog",
        )
        .says("error", "overlaps");
    for flags in [
        "--publish-dir .",
        "--publish-dir mine/src",
        "--publish-dir ../home/evidence",
        "--land branch",
    ] {
        team.world
            .exits(2, &format!("crew project update shop {flags}"))
            .says("error", "publish_dir");
    }
}
