use crate::support::{TERMINAL, Team};

const HOWDY: [(&str, &str); 1] = [("src/greet", "#!/bin/sh\necho Howdy $1\n")];

pub fn watched() -> Team {
    let team = Team::new(&format!("{TERMINAL} --watch --publish-dir site"));
    enrol(&team, 0, &team.tip());
    team
}

#[track_caller]
fn enrol(team: &Team, exit: i32, words: &str) -> crate::support::Reply {
    team.world.exits(
        exit,
        &format!("crew watch --project shop --record-dashboard-sha {words}"),
    )
}

/// The ids that a poll files.
#[track_caller]
pub fn poll(team: &Team) -> Vec<u64> {
    let projects = team.world.ok("crew watch")["projects"]
        .as_array()
        .unwrap()
        .clone();
    projects
        .iter()
        .flat_map(|project| project["filed"].as_array().unwrap())
        .map(|id| id.as_u64().unwrap())
        .collect()
}

#[test]
fn a_move_is_filed_once_judged_and_published_and_then_trusted() {
    let team = watched();
    assert_eq!(poll(&team), [0; 0]);
    team.commit(&HOWDY);
    let refs = team.git("-C shop.git for-each-ref");
    assert_eq!([poll(&team), poll(&team)], [vec![1], vec![]]);
    let task = team.run();
    task.is_done()
        .says("notes", "visual_verdict: PASS")
        .says("workflow", "chore");
    assert!(team.world.read("site/greet").contains("Howdy") && team.prompts("build").is_empty());
    assert_eq!(team.git("-C shop.git for-each-ref"), refs);
    enrol(&team, 1, &team.git("-C shop.git rev-parse main~")).says("error", &team.tip());
    team.run_task("");
    assert_eq!(
        (team.task(2)["state"].as_str(), poll(&team)),
        (Some("done"), vec![])
    );
    assert!(team.world.read("site/greet").contains("Hello"));
    team.git("-C mine push -qf origin HEAD:main");
    assert_eq!([poll(&team), poll(&team)], [vec![3], vec![]]);
    team.task(3)
        .is_parked("upgrade-history-rewritten", "trusted base");
}

#[test]
fn the_crews_own_merge_does_not_carry_an_untrusted_commit_into_a_release() {
    let team = watched();
    team.commit(&[(".crew-version", "99.0.0")]);
    team.run_task("")
        .is_done()
        .says("timeline", "not trusted yet");
    assert!(!team.world.path("site").exists());
    assert_eq!(poll(&team), [2]);
    team.task(2).is_parked("upgrade-crew-too-old", "99.0.0");
}

#[test]
fn a_move_that_fails_qa_is_not_published_and_a_later_one_supersedes_it() {
    let team = watched();
    let base = team.tip();
    team.commit(&[("src/greet", "#!/bin/sh\necho EINVAL\n")]);
    team.script(
        "qa",
        "term-act run -- greet Ada >&2; judge FAIL --saw EINVAL --reason 'A bare errno'",
    );
    poll(&team);
    team.run().is_parked("upgrade-rejected", "A bare errno");
    assert!(!team.world.path("site").exists());
    enrol(&team, 0, &base);
    team.world.exits(1, "crew task resume 1 --rework");
    team.script(
        "qa",
        "term-act run -- greet Ada >&2; judge PASS --saw Greeted",
    );
    team.commit(&HOWDY);
    poll(&team);
    team.run();
    team.resume("").is_done().says("timeline", "a later commit");
    assert!(team.world.read("site/greet").contains("Howdy"));
}

#[test]
fn an_unknown_base_or_rewritten_history_is_filed_and_parked_until_a_person_enrols() {
    let team = Team::new(&format!("{TERMINAL} --watch --publish-dir site"));
    poll(&team);
    team.task(1)
        .is_parked("upgrade-unknown-base", "no trusted base");
    team.resume("")
        .is_parked("upgrade-unknown-base", "no trusted base");
    enrol(&team, 0, &team.tip().to_uppercase());
    team.resume("").is_done();
    team.git("-C mine commit -q --amend -m Rewritten");
    team.git("-C mine push -qf origin HEAD:main");
    assert_eq!(poll(&team), [2]);
    team.task(2)
        .is_parked(
            "upgrade-history-rewritten",
            "no longer holds the trusted base",
        )
        .says("way_on", "--force");
    team.run_task("");
    team.task(3)
        .is_parked("upgrade-history-rewritten", "no longer holds");
    assert!(team.world.read("site/greet").contains("Helo"));
    enrol(
        &team,
        0,
        &format!("{} --force", team.git("-C mine rev-parse HEAD")),
    );
    team.world.ok("crew task resume 2");
    team.run();
    team.task(2).is_done();
}

#[test]
fn only_the_full_sha_of_a_commit_is_enrolled() {
    let team = Team::new("--watch");
    enrol(&team, 2, &team.tip()[..12]).says("error", "not a full sha");
    for id in [
        "a".repeat(40),
        team.git("-C shop.git rev-parse main^{tree}"),
    ] {
        enrol(&team, 2, &id).says("error", "no commit");
    }
}

#[test]
fn a_repo_that_cannot_be_read_files_nothing() {
    let team = watched();
    team.commit(&HOWDY);
    team.world.script(
        "bin/git",
        &format!(
            r#"case "$*" in *ls-remote*) echo '<html>Sign in</html>' ;; *) PATH={} exec git "$@" ;; esac"#,
            env!("PATH")
        ),
    );
    let mut babbled = team.world.command("crew watch");
    babbled.env(
        "PATH",
        format!("{}:{}", team.world.path("bin").display(), env!("PATH")),
    );
    assert_eq!(babbled.output().unwrap().status.code(), Some(3));
    std::fs::rename(team.world.path("shop.git"), team.world.path("away.git")).unwrap();
    team.world
        .exits(3, "crew watch")
        .says("projects", "nothing was filed");
    assert_eq!(
        team.world.ok("crew task list")["tasks"],
        serde_json::json!([])
    );
}

#[test]
fn init_registers_a_dashboard_and_trusts_its_head_once() {
    let team = Team::new("");
    let head = team.tip();
    team.world
        .ok("crew init --dashboard shop.git")
        .says("dashboard_sha", &head);
    team.world
        .ok("crew project show dashboard")
        .says("environment_type", "artifact");
    team.commit(&[("index.html", "<h1>Sales</h1>")]);
    team.world
        .ok("crew init --dashboard shop.git")
        .says("dashboard_sha", &head);
    team.world.exits(2, "crew init --dashboard mine");
    team.script("triage", "echo 'experiential: no'");
    poll(&team);
    team.run().is_done();
    assert_eq!(
        team.world.read("../home/published/dashboard/index.html"),
        "<h1>Sales</h1>"
    );
}
