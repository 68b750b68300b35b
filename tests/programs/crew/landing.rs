use crate::support::{TERMINAL, Team};

/// Runs a task up to its security review, lets a person push these files, and runs it on.
fn race(team: &Team, files: &[(&str, &str)]) -> crate::support::Reply {
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("security");
    team.commit(files);
    team.site.release();
    worker.wait().unwrap();
    team.world.ok("crew task show 1")
}

#[test]
fn a_moved_base_reruns_only_the_gates_and_records_both_trees() {
    let team = Team::new(TERMINAL);
    let task = race(&team, &[("LICENSE", "MIT")]);
    assert_ne!(
        task.is_done()["landing"]["candidate_tree"],
        task["landing"]["merged_tree"]
    );
    assert!(
        team.on_main("LICENSE") == "MIT"
            && team.on_main("src/greet").contains("Hello")
            && team.prompts("qa").len() == 1
    );
}

#[test]
fn a_gate_that_is_red_only_on_the_merged_tree_parks() {
    let team = Team::new("--gate 'tidy=test ! -e LICENSE'");
    race(&team, &[("LICENSE", "MIT")]).is_parked("merge-conflict", "gate:tidy");
}

#[test]
fn a_conflict_parks_and_rework_settles_it_on_the_new_base() {
    let team = Team::new(TERMINAL);
    race(
        &team,
        &[
            ("src/greet", "#!/bin/sh\necho Howdy $1\n"),
            ("LICENSE", "MIT"),
        ],
    )
    .is_parked("merge-conflict", "src/greet");
    team.script(
        "build",
        "grep -c '<<<<<<<' src/greet | tell; greet_with Howdy",
    );
    team.resume("--rework").is_done();
    assert_eq!(
        (
            team.site.heard(),
            team.on_main("LICENSE"),
            team.prompts("qa").len()
        ),
        (vec!["1\n".to_owned()], "MIT".to_owned(), 2)
    );
}

#[test]
fn a_persons_uncommitted_work_survives_in_a_checked_out_branch() {
    let team = Team::new("");
    team.world.ok("crew project update shop --repo mine");
    team.git("-C mine config user.name 'Ada at work'");
    team.git("-C mine config user.email ada@work.example");
    team.world.write("mine/README.md", "Half a thought");
    team.world.write("mine/src/greet", "Mine");
    team.run_task("").is_parked("push-refused", "src/greet");
    assert_eq!(team.world.read("mine/src/greet"), "Mine");
    team.git("-C mine checkout src/greet");
    team.resume("").is_done();
    assert_eq!(team.git("-C mine log -1 --format=%an"), "Ada at work");
    assert!(team.world.read("mine/src/greet").contains("Hello"));
    assert_eq!(
        (
            team.git("-C mine status --short").as_str(),
            team.git("-C mine for-each-ref refs/crew").as_str()
        ),
        (" M README.md", "")
    );
}

#[test]
fn evidence_that_is_altered_after_its_pass_stops_the_merge_until_it_is_judged_afresh() {
    let team = Team::new(TERMINAL);
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("security");
    std::fs::write(team.kept("qa/attempt-1/01-greet-ada.txt"), "Better").unwrap();
    team.site.release();
    worker.wait().unwrap();
    team.world
        .ok("crew task show 1")
        .is_parked("evidence-tampered", "01-greet-ada.txt");
    team.resume("").is_done();
    assert!(team.prompts("qa").len() == 2 && team.kept("qa.altered-1").exists());
}

#[test]
fn on_land_runs_on_the_pushed_branch_and_its_failure_is_told() {
    let team = Team::new(TERMINAL);
    let hook = format!(
        "{} git rev-parse --abbrev-ref @{{u}} | tell; tell < $CREW_REPORT; echo No forge; false",
        team.tools()
    );
    team.world.ok(&format!(
        "crew project update shop --land branch --toolchain agent --on-land '{hook}'"
    ));
    team.run_task("").is_done().says("notes", "No forge");
    let heard = team.site.heard();
    assert!(
        heard[0] == "origin/crew/1\n" && heard[1].contains("### QA: PASS"),
        "{heard:?}"
    );
}

#[test]
fn conflict_markers_never_land_and_wren_may_settle_them_outside_her_card() {
    let team = Team::new("");
    team.script("docs", "echo Ours >> README.md");
    race(&team, &[("README.md", "Theirs\n")]).is_parked("merge-conflict", "README.md");
    team.script("docs", "");
    team.script(
        "build",
        "if told gate:conflicts; then echo Both > README.md; fi",
    );
    team.resume("--rework")
        .is_done()
        .says("card", "gate:conflicts");
    assert_eq!(team.on_main("README.md"), "Both");
}
