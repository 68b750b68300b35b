//! Her loop, in a task and alone.

use crate::support::{Site, TERMINAL, TRIES, Team, WEB_POINTS, World, fixture};

#[test]
fn a_pass_that_falls_short_is_refused_while_she_can_mend_it_and_parks_if_she_does_not() {
    let team = Team::new(TERMINAL);
    team.script(
        "qa",
        &format!("{TRIES} judge PASS --missing 'The error path'"),
    );
    team.run_task("")
        .is_parked("qa-terminal-loop-unavailable", "missing");
    team.script(
        "qa",
        &format!("{TRIES} crew verdict PASS --summary Fine 2>&1 | tell; judge PASS"),
    );
    team.resume("").is_done();
    assert!(team.site.heard()[0].contains("does not judge discoverability"));
}

#[test]
fn a_live_program_and_a_probe_each_cost_one_invocation_and_one_observation() {
    let team = Team::new(&format!("{TERMINAL} --qa-steps 2"));
    let script = "set -e; term-act start -- cat >&2; term-act type One --enter >&2; term-act type Two --enter >&2; term-act stop >&2
        term-act probe --saw Echoed -- greet >&2; crew observe Probed >&2; term-act run -- greet 2>&1 | tell; CITED=5; judge PASS";
    team.script("triage", "echo 'experiential: yes'");
    team.script("qa", script);
    team.run_task("").is_done();
    assert!(team.site.heard()[0].contains("all 2 of your terminal steps"));
}

#[test]
fn the_prelude_signs_her_in_and_one_viewport_is_no_pass() {
    let team = Team::in_world(
        World::new().with("SHOP_PASSWORD", "plum-tree-7"),
        "--environment-type artifact --visual-protocol true",
    );
    let page = "<meta name=viewport content=width=device-width><h1 id=h>Sign in</h1><input aria-label=Password type=password
        onchange='localStorage.in = value.length; location.reload()'><script>if (localStorage.in == 11) document.body.innerHTML = '<h1>Welcome</h1>'</script>";
    team.commit(&[("src/index.html", page)]);
    team.world.write(
        "in.journey",
        "see-act type Password --from-env SHOP_PASSWORD --enter --expect Welcome",
    );
    team.world.ok(
        "crew project update shop --build 'mkdir dist; cp src/index.html dist' --artifact dist --qa-prelude in.journey",
    );
    team.script(
        "triage",
        r#"echo 'experiential: yes'; echo 'capture_targets: ["/"]'"#,
    );
    let opens =
        format!("{WEB_POINTS}; see-act open / --expect Welcome >&2; crew observe Welcomed >&2");
    team.script("qa", &format!("{opens}; judge PASS"));
    team.run_task("")
        .is_parked("qa-visual-loop-unavailable", "mobile")
        .says("notes", "baseline: 2 captures");
    team.script(
        "qa",
        &format!("{opens}; see-act shot --viewport mobile >&2; judge PASS --saw Narrow"),
    );
    team.resume("").is_done();
    assert_eq!(team.world.files_holding("plum-tree-7"), "");
}

#[test]
fn alone_she_judges_a_folder_and_her_run_replays_with_no_model() {
    let team = Team::new("");
    let trips = fixture("trips");
    let steps = "see-act open / >&2; see-act click 'Add trip' --expect 'Say where' --saw Form >&2; see-act shot --viewport mobile --saw Error >&2";
    team.script(
        "qa",
        &format!("{WEB_POINTS}; told 'Plan a trip' && {steps}; judge PASS --saw Narrow"),
    );
    let reply = team.world.ok(&format!(
        "crew qa {trips} --agent hazel --goal 'Plan a trip'"
    ));
    assert_eq!(
        (&reply["fence"], reply["points"].as_array().unwrap().len()),
        (&"enforced".into(), 8)
    );
    team.world.write(
        "saved.journey",
        team.world.ok("crew journey").text("journey"),
    );
    team.world.ok(&format!(
        "crew qa {trips} --journey saved.journey --viewport desktop"
    ));
}

#[test]
fn alone_her_fail_exits_1_and_her_silence_exits_3() {
    let team = Team::new("");
    team.world.script("tool", "echo EINVAL");
    team.script("qa", r#"term-act run -- "$(printf %s "$prompt" | sed -n 's/^The command is: //p')" | tell; POINTS=; judge FAIL --saw Errno --reason Bare --point error-quality=fail:1:Errno"#);
    let reply = team
        .world
        .exits(1, "crew qa --agent agent/agent --goal Try -- ./tool");
    assert!(
        reply["findings"][0]["rule"] == "error-quality" && team.site.heard()[0].contains("EINVAL")
    );
    team.script("qa", "echo 'VERDICT: PASS'");
    team.world
        .exits(
            3,
            &format!(
                "crew qa {} --agent hazel --goal Try",
                Site::new("Hi").origin
            ),
        )
        .says("reason", "recorded no verdict");
    team.world
        .exits(2, "crew qa --agent nobody --goal Try -- true");
}
