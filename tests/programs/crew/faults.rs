use rustix::process::Signal;

use crate::support::{TERMINAL, Team, eventually, signal};

#[test]
fn a_worker_may_be_killed_in_every_phase_and_the_task_still_merges_once() {
    let team = Team::new(TERMINAL);
    let tools = team.tools();
    team.world.ok(&format!("crew project update shop --toolchain agent --build '{tools} hold capture; sh build.sh' --gate 'slow={tools} hold gates'"));
    for (hook, name) in [("pre-receive", "pushing"), ("post-receive", "pushed")] {
        team.world.script(
            &format!("shop.git/hooks/{hook}"),
            &format!("{tools} echo {name} | tell; hold {name}"),
        );
    }
    team.script(
        "reproduce",
        "term-act run -- true >&2; judge FAIL --saw Helo --reason Misspelt",
    );
    team.script(
        "qa",
        "term-act run -- greet Ada >&2; judge PASS --saw Greeted; hold sealed",
    );
    team.world.ok("crew task add shop Mend --workflow bugfix");
    for moment in
        "triage capture reproduce map build docs gates review qa sealed security pushing pushed"
            .split(' ')
    {
        let mut worker = team.work_until(moment);
        worker.kill().and_then(|()| worker.wait()).unwrap();
        team.world.assert_nothing_runs();
    }
    team.run().is_done();
    assert_eq!(team.site.heard(), ["pushing\n", "pushing\n", "pushed\n"]);
    assert_eq!(team.git("-C shop.git rev-list --count main"), "2");
    assert_eq!(
        team.world
            .ok(&format!("crew verify --dir {}", team.kept("qa").display()))["sealed"],
        2
    );
}

#[test]
fn ctrl_c_ends_the_agents_and_costs_no_try() {
    let team = Team::new("");
    team.world.ok("crew task add shop Mend");
    for name in ["a", "b", "c", "d"] {
        team.script("build", &format!("echo half > src/half; hold {name}"));
        let mut worker = team.work_until(name);
        signal(worker.id(), Signal::INT);
        assert!(worker.wait().unwrap().success());
        team.world.assert_nothing_runs();
    }
    team.script("build", "greet_with Hello");
    team.run().is_done();
    assert_eq!(
        team.git("-C shop.git diff --name-only main~ main"),
        "src/greet"
    );
}

#[test]
fn an_agent_that_hangs_floods_fails_or_babbles_gets_three_tries() {
    let cases = [
        ("setsid sleep 600 & sleep 600", "did not finish within 1 s"),
        ("yes", "more than 64 MB"),
        ("echo Broke >&2; exit 7", "status 7. It said:\nBroke"),
        ("echo Hm", "no line `experiential"),
    ];
    for (script, reason) in cases {
        let team = Team::new("");
        let limit = if script.contains("sleep") {
            "[roles.sage]\ntimeout = 1"
        } else {
            ""
        };
        team.world.write(
            "../home/crew.toml",
            team.world.read("../home/crew.toml") + limit,
        );
        team.script("triage", script);
        team.run_task("").is_parked("retries-exhausted", reason);
        assert_eq!(team.prompts("triage").len(), 3);
    }
}

#[test]
fn cancelling_ends_the_agent_and_a_running_task_pins_its_project() {
    let team = Team::new("");
    team.world.ok("crew task add shop Mend");
    let mut worker = team.work_until("build");
    team.world.exits(1, "crew project remove shop");
    team.world
        .exits(1, "crew project update shop --repo mine")
        .says("error", "repo cannot change");
    team.world.ok("crew task cancel 1");
    assert!(worker.wait().unwrap().success());
    assert_eq!(team.git("-C shop.git rev-list --count main"), "1");
    team.world.exits(1, "crew task resume 1");
}

#[test]
fn a_worker_that_was_paused_past_its_lease_merges_nothing() {
    let team = Team::new("");
    team.world.ok("crew task add shop Mend");
    team.script("build", "greet_with Stale; hold first");
    let mut paused = team.work_until("first");
    signal(paused.id(), Signal::STOP);
    team.script("build", "greet_with Hello");
    team.run().is_done();
    team.site.release();
    signal(paused.id(), Signal::CONT);
    eventually("the paused worker ends", || {
        paused.try_wait().unwrap().is_some()
    });
    assert!(
        team.on_main("src/greet").contains("Hello")
            && team.git("-C shop.git rev-list --count main") == "2"
    );
}

/// A team whose agent prints what Claude Code printed when its API answered with this status.
fn turned_away_with(status: u16) -> Team {
    let team = Team::new("");
    let recording = format!(
        "{}/crew/agents/recordings/claude-{status}.jsonl",
        env!("CARGO_MANIFEST_DIR")
    );
    team.world
        .write("agent/said", std::fs::read_to_string(recording).unwrap());
    team.script("triage", r#"echo called | tell; cat "$here/said"; exit 1"#);
    team.world.write(
        "../home/crew.toml",
        format!(
            "agent = 'claude'\ncommand = [{:?}]",
            team.world.path("agent/agent")
        ),
    );
    team
}

#[test]
fn a_rate_limit_makes_the_task_wait_and_does_not_park_it() {
    let team = turned_away_with(429);
    team.world.ok("crew task add shop Mend");
    let mut worker = team.world.spawn("crew run");
    eventually("the task waits", || {
        team.task(1)["timeline"]
            .to_string()
            .contains("Waiting 5m, at no cost in tries")
    });
    signal(worker.id(), Signal::INT);
    assert!(worker.wait().unwrap().success());
    assert!(team.task(1)["park_code"].is_null());
    assert_eq!(team.site.heard().len(), 1);
}

#[test]
fn an_agent_that_is_not_signed_in_parks_at_its_first_call_with_the_fix() {
    let team = turned_away_with(401);
    team.run_task("")
        .is_parked("agent-auth", "ANTHROPIC_API_KEY");
    assert_eq!(team.site.heard().len(), 1);
}
