//! Code judges first: a new defect blocks a round, whatever a model says.

use crate::support::{TERMINAL, TRIES, Team, WEB_POINTS, World};

const HEAD: &str =
    "<!doctype html><meta name=viewport content=width=device-width><h1>Shop</h1><p id=said></p>";
const OPENS: &str =
    "see-act open / >&2; see-act open / --viewport mobile --saw Wide >&2; crew observe Narrow >&2";
const SAVES: &str = "see-act click Save >&2; crew observe Clicked >&2";
const SOUND: &str = "said.textContent = 'Saved'";
const THROWS: &str = "said.textContent = 'Saved'; basket.save()";

fn page(on_save: &str, more: &str) -> String {
    format!("{HEAD}<button onclick=\"{on_save}\">Save</button>{more}")
}

/// A site whose Hazel opens it on both viewports, and passes it.
fn shop(flags: &str, first_page: &str) -> Team {
    let build = "--build 'mkdir dist; cp src/index.html dist' --artifact dist";
    let team = Team::new(&format!("--environment-type artifact {build} {flags}"));
    team.commit(&[("src/index.html", first_page)]);
    team.script(
        "triage",
        r#"echo 'experiential: yes'; echo 'capture_targets: ["/"]'; echo 'layer: artifact'"#,
    );
    team.script("qa", &format!("{WEB_POINTS}; {OPENS}; judge PASS"));
    team
}

/// Wren writes this page, with something new in each round.
fn builds(team: &Team, page: &str) {
    team.world.write("agent/page", page);
    team.script(
        "build",
        r#"cp "$here/page" src/index.html; echo "<!-- $$ -->" >> src/index.html"#,
    );
}

#[test]
fn a_defect_on_a_target_blocks_before_any_judge_is_paid_even_if_sage_says_that_nobody_could_notice()
{
    let team = shop("", &page(SOUND, "<script>old.fault()</script>"));
    let tip = team.tip();
    team.script("triage", "echo 'experiential: no'");
    builds(
        &team,
        &page(
            SOUND,
            "<script>old.fault()</script><script>fresh.fault()</script>",
        ),
    );
    let task = team.run_task("");
    task.is_parked("stall-same-finding", "fresh is not defined");
    assert!(!task.text("reason").contains("old is not"));
    assert!(team.prompts("review").is_empty() && team.tip() == tip);
    assert!(team.prompts("build")[1].contains("checks/report-checks-1.html"));

    builds(&team, &page(SOUND, "<script>old.fault()</script>"));
    team.resume("").is_done();
}

#[test]
fn a_defect_in_her_steps_outranks_her_pass_and_still_blocks_when_she_no_longer_looks() {
    let team = shop("", &page(SOUND, ""));
    builds(&team, &page(THROWS, ""));
    let once = format!("told 'earlier rounds' || {{ {SAVES}; }}");
    team.script("qa", &format!("{WEB_POINTS}; {OPENS}; {once}; judge PASS"));
    team.run_task("").says("reason", "basket is not defined");
    assert_eq!(team.prompts("qa").len(), 1);
    assert!(
        std::fs::read_to_string(team.kept("qa/verdict.json"))
            .unwrap()
            .contains("FAIL")
    );

    builds(&team, &page(SOUND, ""));
    team.resume("").is_done();
    assert!(team.prompts("qa")[1].contains("r3. see-act click Save"));
}

#[test]
fn her_own_mistakes_and_the_defects_of_the_base_block_nothing() {
    let team = shop("", &page(THROWS, ""));
    builds(&team, &page(THROWS, "<p>Open daily</p>"));
    let mistakes = "see-act click Nowhere --timeout 0.2 >&2; see-act open /typo --saw Refused >&2
        see-act open / --expect Never --timeout 0.2 --saw Lost >&2; crew observe Missed >&2";
    team.script(
        "qa",
        &format!("{WEB_POINTS}; {OPENS}; {mistakes}; {SAVES}; judge PASS"),
    );
    team.run_task("").is_done();
    assert_eq!(team.prompts("build").len(), 1);
}

#[test]
fn a_saved_journey_blocks_what_breaks_it_and_removing_it_hides_no_defect() {
    let team = shop("--journey src/journeys", &page(SOUND, ""));
    team.commit(&[
        (
            "src/journeys/save.journey",
            "see-act click Save --expect Saved --timeout 1\n",
        ),
        (
            "src/journeys/stale.journey",
            "see-act click Gone --timeout 0.2\n",
        ),
    ]);
    builds(&team, &page("said.textContent = 'Lost'", ""));
    team.run_task("")
        .is_parked("stall-same-finding", "save.journey");

    team.world.write("agent/page", page(THROWS, ""));
    team.script(
        "build",
        r#"cp "$here/page" src/index.html; echo $$ > src/round; rm -f src/journeys/save.journey"#,
    );
    team.resume("")
        .is_parked("stall-same-finding", "basket is not defined");

    builds(&team, &page("said.textContent = 'Kept'", ""));
    team.resume("").is_done();
}

#[test]
fn a_bugfix_rests_on_its_reproduction_which_lands_as_a_journey() {
    let team = shop("--journey journeys", &page("said.textContent = 'Savd'", ""));
    let seen = format!("see-act open / >&2; crew observe Opened >&2; {SAVES}");
    team.script(
        "reproduce",
        &format!("POINTS=; {seen}; judge FAIL --reason Misspelt"),
    );
    builds(&team, &page(SOUND, ""));
    team.run_task("--workflow bugfix")
        .is_parked("qa-visual-loop-unavailable", "never tried the bug again");

    team.script(
        "qa",
        &format!("{WEB_POINTS}; CITED=1,r2; told 'r2. see-act click Save' && {OPENS}; judge PASS"),
    );
    team.resume("")
        .is_done()
        .says("notes", "the reproduction lands");
    let journey = team.on_main("journeys/1-the-greeting-is-misspelt.journey");
    team.world.write("landed.journey", journey);
    team.world.write("fixed/index.html", page(SOUND, ""));
    team.world.ok("crew qa fixed --journey landed.journey");
    team.world.exits(
        1,
        "crew qa mine/src --journey landed.journey --viewport desktop",
    );
}

#[test]
fn a_terminal_reproduction_is_replayed_with_the_files_that_she_made() {
    let team = Team::new(&format!("{TERMINAL} --qa-steps 2"));
    team.commit(&[("src/greet", "#!/bin/sh\necho Helo $(cat $1); touch done\n")]);
    team.script("triage", "echo 'experiential: yes'; echo 'layer: artifact'");
    let seen = "echo Grace > name; term-act run -- greet name >&2";
    team.script(
        "reproduce",
        &format!("POINTS=; {seen}; judge FAIL --saw Helo --reason Misspelt"),
    );
    team.script("build", "sed -i s/Helo/Hello/ src/greet");
    team.script("qa", &format!("ls | tell; CITED=1,r1; {TRIES} judge PASS"));
    team.run_task("--workflow bugfix").is_done();
    assert!(
        team.prompts("qa")[0].contains("Hello Grace"),
        "{}",
        team.prompts("qa")[0]
    );
    assert_eq!(team.site.heard(), ["README.md\n"]);
    let offered = std::fs::read_to_string(team.kept("reproduction.journey")).unwrap();
    assert!(
        offered.contains("Hello Grace") && offered.contains("-- {cmd} name"),
        "{offered}"
    );
}

#[test]
fn an_old_defect_with_a_random_id_is_old_and_a_400_that_no_message_explains_is_not_a_refusal() {
    let random =
        "<script>throw Error('session ' + crypto.randomUUID() + ' at ' + Date.now())</script>";
    let team = shop("", &page(SOUND, random));
    let backend = crate::support::Site::new("");
    let refused = format!(
        "{SOUND}; fetch('{}/status/400', {{ mode: 'no-cors' }})",
        backend.origin
    );
    team.world.ok(&format!(
        "crew project update shop --allow-origin {}",
        backend.origin
    ));
    builds(&team, &page(&refused, random));
    team.script("qa", &format!("{WEB_POINTS}; {OPENS}; {SAVES}; judge PASS"));
    team.run_task("")
        .says("reason", "→ 400")
        .lacks("reason", "session");
    builds(&team, &page(SOUND, random));
    team.resume("").is_done();
}

#[test]
fn a_crash_counts_through_a_pipe_and_when_the_base_has_another_one_there() {
    let team = Team::new(TERMINAL);
    let throws = |error: &str| {
        format!("#!/bin/sh\n[ $1 = Ada ] || exec python3 -c 'raise {error}'\necho Hello\n")
    };
    team.commit(&[("src/greet", &throws("LookupError"))]);
    team.script(
        "build",
        r#"cp "$here/program" src/greet; echo $$ > src/round"#,
    );
    team.script(
        "qa",
        &format!(
            "{TRIES} term-act run -- sh -c 'greet Bo 2>&1 | head' >&2; judge PASS --saw Trace"
        ),
    );
    team.world.write("agent/program", throws("KeyError"));
    team.run_task("")
        .is_parked("stall-same-finding", "KeyError");
    team.world.write("agent/program", throws("LookupError"));
    team.resume("").is_done();
}

#[test]
fn a_fix_after_which_the_reproduction_throws_as_before_never_reaches_her() {
    let team = shop("", &page(THROWS, ""));
    let seen = format!("see-act open / >&2; crew observe Opened >&2; {SAVES}");
    team.script(
        "reproduce",
        &format!("POINTS=; {seen}; judge FAIL --reason Throws"),
    );
    builds(&team, &page(THROWS, ""));
    team.run_task("--workflow bugfix")
        .is_parked("stall-same-finding", "ends as it did before the fix");
    assert!(team.prompts("qa").is_empty());

    builds(&team, &page(SOUND, ""));
    let one_viewport = "see-act open / >&2; see-act open /gone.html --viewport mobile --saw Wide >&2; see-act shot --saw Lost >&2";
    team.script(
        "qa",
        &format!("{WEB_POINTS}; CITED=1,r2; {one_viewport}; judge PASS --saw Lost"),
    );
    team.world.ok("crew project update shop --build 'mkdir dist; cp src/index.html dist; echo Lost > dist/404.html'");
    team.resume("")
        .is_parked("qa-visual-loop-unavailable", "mobile");
}

#[test]
fn alone_a_defect_fails_her_pass_unless_the_baseline_has_it() {
    let team = Team::in_world(World::new(), "");
    team.world
        .write("new/index.html", page(THROWS, "<p>New</p>"));
    team.world.write("old/index.html", page(THROWS, ""));
    team.world.write("sound/index.html", page(SOUND, ""));
    team.script("qa", &format!("{WEB_POINTS}; {OPENS}; {SAVES}; judge PASS"));
    let qa = "crew qa new --agent hazel --goal Save";
    team.world
        .exits(1, qa)
        .says("findings", "basket is not defined");
    team.world.exits(1, &format!("{qa} --baseline sound"));
    team.world.ok(&format!("{qa} --baseline old"));
    team.world.ok("crew verify");
}

#[test]
fn a_password_that_she_types_signs_in_on_the_base_too_and_is_kept_nowhere() {
    let team = Team::new("");
    let form = "<input aria-label=Password type=password onchange=\"if (value.length == 12) location = 'desk.html'\">";
    for (site, on_save) in [("new", THROWS), ("old", THROWS), ("sound", SOUND)] {
        team.world
            .write(&format!("{site}/index.html"), format!("{HEAD}{form}"));
        team.world
            .write(&format!("{site}/desk.html"), page(on_save, ""));
    }
    for signs_in in [
        "type Password plum-tree-$((70 + 7))",
        "fill Password=plum-tree-$((70 + 7))",
    ] {
        let steps = format!(
            "see-act open / >&2; see-act {signs_in} --enter --saw Form >&2; crew observe In >&2
            {SAVES}; see-act shot --viewport mobile >&2"
        );
        team.script(
            "qa",
            &format!("{WEB_POINTS}; CITED=3; {steps}; judge PASS --saw Narrow"),
        );
        let qa = "crew qa new --agent hazel --goal Save --baseline";
        team.world.ok(&format!("{qa} old"));
        team.world.exits(1, &format!("{qa} sound"));
    }
    assert_eq!(team.world.files_holding("plum-tree-77"), "");
}

#[test]
fn exploring_blocks_a_new_defect_that_no_target_shows_and_hands_the_builder_its_journey() {
    let old = "<button onclick='old.fault()'>Print</button>";
    let team = shop("--explore 5m", &page(SOUND, old));
    builds(&team, &page(THROWS, old));
    let task = team.run_task("");
    task.is_parked("stall-same-finding", "basket is not defined");
    assert!(!task.text("reason").contains("old is not"));
    assert!(team.prompts("review").is_empty() && team.prompts("qa").is_empty());
    assert!(team.prompts("build")[1].contains("see-act click button:Save"));

    builds(&team, &page(SOUND, old));
    team.resume("").is_done();
}
