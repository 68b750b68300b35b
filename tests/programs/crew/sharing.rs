//! Workers on separate homes, with one PostgreSQL queue.

use std::net::TcpListener;

use rustix::process::Signal;

use crate::support::{Server, TERMINAL, Team, World, eventually, signal};

fn team_on(url: &str, flags: &str) -> Team {
    Team::in_world(
        World::new()
            .with("CREW_DATABASE_URL", url)
            .with("CREW_SHARED_DIR", "../common"),
        flags,
    )
}

/// Its later commands use a new home, as another machine would.
fn move_to(team: Team, home: &str) -> Team {
    let home = team.world.root().join(home);
    let team = Team {
        world: team.world.with("CREW_HOME", home.to_str().unwrap()),
        ..team
    };
    team.world.ok("crew init --agent-command agent/agent");
    team
}

#[test]
fn each_phase_may_run_on_a_home_that_has_never_seen_the_task() {
    let mut team = team_on(
        &Server::shared().new_database(),
        &format!("{TERMINAL} --publish-dir site"),
    );
    let build = format!("{} hold ${{PWD##*/}}; sh build.sh", team.tools());
    team.world.ok(&format!(
        "crew project update shop --toolchain agent --build '{build}'"
    ));
    team.script("review", r#"if told Hullo && ! told Hello; then echo 'finding: {"id": "a", "blocking": true, "text": "Say Helo right"}'; echo 'VERDICT: NEEDS_WORK'; else echo 'VERDICT: PASS'; fi"#);
    team.script(
        "build",
        "if told 'Say Helo right'; then hold rework; greet_with Hello; else greet_with Hullo; fi",
    );
    team.world.ok("crew task add shop Mend");
    for moment in "base map build docs candidate review rework qa security published".split(' ') {
        team = move_to(team, moment);
        let mut worker = team.work_until(moment);
        signal(worker.id(), Signal::INT);
        assert!(worker.wait().unwrap().success());
        std::fs::remove_dir_all(team.world.root().join(moment)).unwrap();
    }
    assert_ne!(team.git("-C shop.git for-each-ref refs/crew"), "");
    let team = move_to(team, "last");
    team.run()
        .is_done()
        .says("reports", "common/evidence/tasks/1/qa/report-");
    assert!(team.world.read("site/greet").contains("Hello"));
    assert_eq!(
        team.git("-C shop.git for-each-ref --format=%(refname)"),
        "refs/heads/main"
    );
}

#[test]
fn a_worker_outlasts_a_restart_of_its_database_and_is_woken_after_it() {
    let server = Server::start();
    let team = team_on(&server.new_database(), "");
    team.script("build", "echo 1 > src/task-$CREW_TASK; hold edited");
    team.world.write("agent/hold-edited", "");
    team.world.ok("crew task add shop Mend");
    let mut worker = team.world.spawn("crew run");
    eventually("Wren is at work", || {
        !team.site.requests("/held?edited").is_empty()
    });
    std::fs::remove_file(team.world.path("agent/hold-edited")).unwrap();
    server.restart();
    team.site.release();
    eventually("the first task is done", || team.task(1)["state"] == "done");
    server.restart();
    let second = team.world.ok("crew task add shop Again")["id"]
        .as_u64()
        .unwrap();
    eventually("the second task is done", || {
        team.task(second)["state"] == "done"
    });
    signal(worker.id(), Signal::INT);
    assert!(worker.wait().unwrap().success());
    assert_eq!(team.git("-C shop.git rev-list --count main"), "3");
}

#[test]
fn a_home_is_copied_whole_and_another_home_finishes_its_task() {
    let team = Team::new(TERMINAL);
    team.script("security", "echo 'BLOCKED: who owns this?'");
    let before = team.run_task("");
    team.world.exits(2, "crew copy-store");
    let world = team
        .world
        .with("CREW_DATABASE_URL", &Server::shared().new_database())
        .with("CREW_SHARED_DIR", "../common");
    let team = Team { world, ..team };
    assert_eq!(team.world.ok("crew copy-store")["tasks"], 1);
    team.world
        .exits(1, "crew copy-store")
        .says("error", "in use already");
    let team = move_to(team, "other");
    let after = team.task(1);
    assert!(
        ["notes", "timeline", "card", "park_code", "created"]
            .iter()
            .all(|key| before[*key] == after[*key])
    );
    after.says("reports", "common/evidence/tasks/1/qa/report-1.html");
    team.script("security", "echo 'VERDICT: PASS'");
    team.resume("").is_done();
    assert_eq!(team.world.ok("crew task add shop Next")["id"], 2);
}

#[test]
fn a_home_at_work_is_not_copied_and_nothing_of_it_goes_out() {
    let team = Team::new(TERMINAL);
    team.script("review", "hold review; echo 'VERDICT: PASS'");
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("review");
    let world = team
        .world
        .with("CREW_DATABASE_URL", &Server::shared().new_database())
        .with("CREW_SHARED_DIR", "../common");
    let team = Team { world, ..team };
    team.world
        .exits(1, "crew copy-store")
        .says("error", "a worker is on task 1");
    assert_eq!(team.git("-C shop.git for-each-ref refs/crew"), "");
    assert!(!team.world.root().join("common/evidence/tasks/1").exists());
    signal(worker.id(), Signal::INT);
    assert!(worker.wait().unwrap().success());
}

#[test]
fn the_password_reaches_no_reply_and_no_role() {
    let server = Server::shared();
    let password = "never-to-be-shown";
    let url = server.new_database();
    let team = team_on(
        &format!(
            "{url}?sslmode=verify-full&sslrootcert={}",
            server.root_certificate
        ),
        "--gate 'env=env; false'",
    );
    team.script("triage", "env | tell; echo 'experiential: no'");
    let task = team.run_task("");
    assert!(!team.site.heard()[0].contains(password) && !task.0.to_string().contains(password));
    let failures = [
        (3, url.replace("/crew_", "/none_")),
        (3, url.replace("crew:", "nobody:")),
        (2, url.replace('@', "@@")),
        (3, format!("{url}?sslmode=verify-full")),
    ];
    for (exit, url) in failures {
        let said = World::new()
            .with("CREW_DATABASE_URL", &url)
            .plain(exit, "crew status");
        assert!(
            said.contains("CREW_DATABASE_URL") && !said.contains(password),
            "{said}"
        );
    }
}

#[test]
fn a_remote_that_refuses_the_crews_refs_parks_the_task_before_any_work() {
    let team = team_on(&Server::shared().new_database(), "");
    team.world.script(
        "shop.git/hooks/pre-receive",
        "echo Only branches here; exit 1",
    );
    team.run_task("")
        .is_parked("push-refused", "Only branches here");
}

#[test]
fn a_turn_that_ends_while_the_remote_is_away_is_kept_and_not_done_again() {
    let mut team = team_on(&Server::shared().new_database(), "");
    let trace = team.world.write("git.trace", "");
    team.world = team.world.with("GIT_TRACE", trace.to_str().unwrap());
    team.script("build", "greet_with Hello; printf built | tell");
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("build");
    let here = team.world.path("shop.git");
    let away = team.world.path("away.git");
    std::fs::rename(&here, &away).unwrap();
    team.world.write("git.trace", "");
    team.site.release();
    eventually("three pushes are tried", || {
        team.world.read("git.trace").matches("git push").count() >= 3
    });
    std::fs::rename(&away, &here).unwrap();
    assert!(worker.wait().unwrap().success());
    team.task(1).is_done();
    assert_eq!(team.site.heard(), ["built"]);
}

#[test]
fn a_database_that_takes_the_connection_and_says_nothing_is_given_up_on() {
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!(
        "postgres://crew@{}/crew?connect_timeout=1",
        mute.local_addr().unwrap()
    );
    World::new()
        .with("CREW_DATABASE_URL", &url)
        .exits(3, "crew status")
        .says("error", "did not answer within 1 s");
}
