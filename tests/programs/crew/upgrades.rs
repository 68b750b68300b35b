//! The crew upgrades itself to stand-in releases:
//! scripts that name themselves in `$RELEASE` and run the real program.

use super::watching::{poll, watched};
use crate::support::{Server, Team, eventually, programs};

const INSTALL: &str = r#"mkdir "$CREW_STAGING/bin" && cp crew "$CREW_STAGING/bin" && chmod +x "$CREW_STAGING/bin/crew""#;

/// Adds the project `crew`, whose repo is `source`. Sage tells the test which release runs her.
fn with_its_source(team: Team, channel: &str) -> Team {
    team.git("init -q -b main source");
    release(&team, "0.0.1", "");
    team.world.ok(&format!(
        "crew project add crew --repo source --upgrade-from {channel} --install 'sh install.sh'"
    ));
    team.script(
        "triage",
        r#"echo "$CREW_TASK began on ${RELEASE:-installed}" | tell; echo 'experiential: no'"#,
    );
    team
}

/// Commits and tags a release. `fault` is a case for its arguments.
fn release(team: &Team, version: &str, fault: &str) {
    let program = programs().join("crew");
    let script = format!(
        "#!/bin/sh\ncase $* in {fault}\n--version) echo crew {version} ;; *) RELEASE={version} exec {} \"$@\" ;; esac\n",
        program.display()
    );
    team.world.write("source/crew", script);
    team.world.write("source/install.sh", INSTALL);
    team.world.write(
        "source/Cargo.toml",
        format!("[package]\nversion.workspace = true\n[workspace.package]\nversion = '{version}'"),
    );
    commit(team, version);
}

fn commit(team: &Team, version: &str) {
    for line in [
        "add -A",
        "commit -qm Release",
        &format!("tag -f v{version}"),
    ] {
        team.git(&format!("-C source {line}"));
    }
}

fn current(team: &Team) -> String {
    team.world.ok("crew release current").text("name")
}

fn upgrade(team: &Team, text: &str) -> crate::support::Reply {
    let id = team
        .world
        .ok(&format!("crew task add crew '{text}' --workflow upgrade"))["id"]
        .as_u64()
        .unwrap();
    team.run();
    team.task(id)
}

#[test]
fn an_upgrade_that_watch_files_hands_over_while_a_task_finishes_on_the_old_release() {
    let team = with_its_source(Team::new(""), "tags");
    team.script(
        "build",
        "echo 1 > src/task-$CREW_TASK; hold task-$CREW_TASK",
    );
    team.script(
        "review",
        r#"echo "$CREW_TASK ended on ${RELEASE:-installed}" | tell; echo 'VERDICT: PASS'"#,
    );
    assert_eq!(poll(&team), [0; 0]);
    team.world.ok("crew task add shop Old");
    let mut worker = team.work_until("task-1");
    for version in ["90.9.0", "90.10.0", "91.0.0-rc.1"] {
        release(&team, version, "");
    }
    let refs = team.git("-C source for-each-ref");
    assert_eq!([poll(&team), poll(&team)], [vec![2], vec![]]);
    eventually("the upgrade is done", || team.task(2)["state"] == "done");
    team.world.ok("crew task add shop New");
    eventually("the new task is done", || team.task(3)["state"] == "done");
    team.site.release();
    assert!(worker.wait().unwrap().success());
    assert_eq!(
        team.site.heard().concat(),
        "1 began on installed\n3 began on 90.10.0\n3 ended on 90.10.0\n1 ended on installed\n"
    );
    assert_eq!(
        (current(&team), team.git("-C source for-each-ref")),
        ("90.10.0".to_owned(), refs)
    );

    team.world
        .ok("crew release rollback")
        .says("name", "installed");
    assert_eq!(poll(&team), [0; 0]);
    team.run_task("");
    assert_eq!(team.site.heard().last().unwrap(), "4 ended on installed\n");
}

#[test]
fn a_task_on_a_release_whose_worker_was_killed_finishes_on_that_release() {
    let team = with_its_source(Team::new(""), "on-demand");
    for version in ["90.0.0", "91.0.0", "92.0.0"] {
        release(&team, version, "");
    }
    upgrade(&team, "source: git@90.0.0").is_done();
    team.script(
        "review",
        r#"echo "ended on $RELEASE" | tell; echo 'VERDICT: PASS'"#,
    );
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("build");
    worker.kill().and_then(|()| worker.wait()).unwrap();
    team.world.assert_nothing_runs();
    team.world.ok("crew release rollback");
    team.world.ok("crew release rollback installed");
    upgrade(&team, "source: git@91.0.0").is_done();
    assert_eq!(team.site.heard().last().unwrap(), "ended on 90.0.0\n");
    upgrade(&team, "source: git@92.0.0").is_done();
    team.world.ok("crew gc --older-than 0s");
    assert_eq!(
        team.world.ok("crew release list")["releases"],
        serde_json::json!(["installed", "91.0.0", "92.0.0"])
    );
}

#[test]
fn the_crew_follows_its_own_branch_forwards_only() {
    let team = with_its_source(Team::new(""), "branch");
    assert_eq!(poll(&team), [0; 0], "0.0.1 would be a downgrade");
    release(&team, "90.0.0", "");
    assert_eq!(poll(&team), [1]);
    team.run().is_done();
    let live = format!("90.0.0+{}", &team.git("-C source rev-parse HEAD")[..12]);
    assert_eq!((current(&team), poll(&team)), (live.clone(), vec![]));
    team.git("-C source commit -q --amend -m Rewritten");
    assert_eq!(poll(&team), [2]);
    team.run();
    team.task(2)
        .is_parked("upgrade-history-rewritten", "trusted base");
    assert_eq!(current(&team), live);
}

#[test]
fn an_upgrade_that_cannot_be_deployed_parks_at_once_and_the_live_release_stays() {
    let team = with_its_source(Team::new(""), "on-demand");
    upgrade(&team, "Please upgrade").is_parked("upgrade-bad-source", "Please upgrade");
    upgrade(&team, "source: git@0.0.1").is_parked("upgrade-downgrade", "0.0.1 is older");
    upgrade(&team, "source: git@90.0.0").is_parked("upgrade-deploy-failed", "no tag v90.0.0");
    team.git("-C source tag 90.0.0");
    upgrade(&team, "source: git@90.0.0").is_parked("upgrade-deploy-failed", "made crew 0.0.1");
    team.world.write(
        "source/install.sh",
        format!(
            "{INSTALL}; echo Tried | curl -sS --noproxy '*' -d @- {}/tell; echo No linker; exit 4",
            team.site.origin
        ),
    );
    commit(&team, "91.0.0");
    upgrade(&team, "source: git@91.0.0").is_parked("upgrade-deploy-failed", "No linker");
    assert_eq!(
        (team.site.heard().len(), current(&team)),
        (1, "installed".to_owned())
    );
    assert!(!team.world.path("../home/.upgrade-staging/91.0.0").exists());
    team.world.exits(2, "crew release rollback");
}

#[test]
fn a_release_that_does_not_load_parks_and_stays_until_a_person_rolls_back() {
    let team = with_its_source(Team::new(""), "on-demand");
    release(
        &team,
        "90.0.0",
        "'release check' | run*) echo No roles >&2; exit 2 ;;",
    );
    upgrade(&team, "source: git@90.0.0").is_parked("upgrade-unverified", "No roles");
    team.world.ok("crew task add shop Mend");
    team.world
        .exits(3, "crew run --until-idle")
        .says("hint", "crew release rollback");
    team.world.ok("crew release rollback");
    team.run();
    team.task(2).is_done();
}

#[test]
fn a_project_that_needs_a_newer_crew_waits_for_that_upgrade() {
    let team = watched();
    team.commit(&[(".crew-version", "v90")]);
    poll(&team);
    team.task(1).is_parked("upgrade-bad-version", "v90");
    team.commit(&[(".crew-version", "89.0.0")]);
    poll(&team);
    team.task(2).is_parked("upgrade-crew-too-old", "89.0.0");
    let team = with_its_source(team, "on-demand");
    release(&team, "90.0.0", "");
    team.commit(&[(".crew-version", "\u{feff}89.5.0\r\n")]);
    assert_eq!(
        (poll(&team), &team.task(4)["after"]),
        (vec![3, 4], &3.into())
    );
    team.run();
    team.commit(&[(".crew-version", "0.0.1")]);
    assert_eq!(poll(&team), [5]);
    team.run();
    assert_eq!(
        team.site.heard().concat(),
        "4 began on 90.0.0\n5 began on 90.0.0\n"
    );
    team.task(5).is_done();
    release(&team, "91.0.0", "");
    team.commit(&[(".crew-version", "91.0.0")]);
    assert_eq!(poll(&team), [6, 7]);
    team.world.ok("crew task cancel 6");
    team.run();
    team.task(7).is_parked("upgrade-crew-too-old", "91.0.0");
}

#[test]
fn releases_go_with_a_home_that_is_copied() {
    let team = with_its_source(Team::new(""), "on-demand");
    release(&team, "90.0.0", "");
    upgrade(&team, "source: git@90.0.0").is_done();
    let world = team
        .world
        .with("CREW_DATABASE_URL", &Server::shared().new_database());
    let team = Team {
        world: world.with("CREW_SHARED_DIR", "../common"),
        ..team
    };
    team.world.ok("crew copy-store");
    team.run_task("");
    assert_eq!(team.site.heard(), ["2 began on 90.0.0\n"]);
    team.world
        .ok("crew release rollback")
        .says("name", "installed");
}
