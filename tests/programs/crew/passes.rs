//! What a PASS must rest on, and the fence that the product runs in.

use crate::support::{TERMINAL, TRIES, Team, WEB_POINTS};

#[test]
fn a_pass_must_run_the_product_reach_its_targets_and_say_so_in_its_own_words() {
    let team = Team::new(TERMINAL);
    let script = format!(
        r#"pass() {{ judge PASS "$@" 2>&1 | tell; }}
        term-act run -- true >&2; pass --saw Nothing
        term-act run -- echo greet Ada >&2; pass --saw Words
        term-act run --saw Words -- greet Bo | tell; crew observe Greeted >&2
        pass; CITED=3; pass
        {TRIES} CITED=4; pass --actual …
        (POINTS=${{POINTS% feel}}; pass --point "$(printf %s "$prompt" | grep -o "feel=pass[^']*" | sed s/2,3/4/)")
        judge PASS"#
    );
    team.script(
        "qa",
        &script.replace("pass --saw Nothing", "crew observe Nothing >&2; pass"),
    );
    team.run_task("").is_done();
    let heard = team.site.heard();
    let wanted = [
        "no step that ran the product",
        "no step that ran the product",
        "steps left: 5",
        "cites no step for discoverability",
        "never reached the target `greet Ada`",
        "not in your own words",
        "does not answer feel in your own words",
    ];
    assert_eq!(heard.len(), wanted.len());
    for (said, wanted) in heard.iter().zip(wanted) {
        assert!(said.contains(wanted), "{said}");
    }
}

#[test]
fn a_sign_in_form_is_not_the_product_and_a_park_for_want_of_steps_names_the_setting() {
    let team = Team::new("--environment-type artifact --artifact src --qa-steps 1");
    let form = "<meta name=viewport content=width=device-width><form><h1>Sign in</h1>
        <input aria-label=Email><input aria-label=Password type=password><button>Sign in</button></form>";
    team.commit(&[("src/index.html", form)]);
    team.script("triage", "echo 'experiential: yes'");
    let opens = "see-act open / >&2; see-act shot --viewport mobile --saw Form >&2";
    team.script(
        "qa",
        &format!("{WEB_POINTS}; {opens}; judge PASS --saw Form"),
    );
    let task = team.run_task("");
    task.is_parked("qa-visual-loop-unavailable", "saw only a sign-in form");
    assert!(team.world.plain(0, "crew status").contains("--qa-steps"));
}

#[test]
fn a_program_loads_code_from_beside_its_folder_and_she_still_cannot_read_that() {
    let team = Team::new("--environment-type terminal --cli bin/greet --require-fence");
    team.world
        .script("mine/bin/greet", r#". "$(dirname "$0")/../src/greet""#);
    team.commit(&[]);
    let notes = team.world.root().join("home/work/1/1/candidate/src/notes");
    let notes = notes.display();
    let tries = [
        "term-act run -- sh -c 'greet Bo | head -1'".to_owned(),
        format!("cat {notes}"),
        format!("term-act run -- cat {notes}"),
        format!("term-act run -- sh -c 'greet Bo; cat {notes}'"),
    ];
    let tries = tries.map(|line| format!("{line} 2>&1 | tell; crew observe Tried >&2\n"));
    team.script("qa", &format!("{TRIES}{} judge PASS", tries.concat()));
    team.run_task("").is_done();
    let heard = team.site.heard();
    assert!(heard[0].contains("Hello, Bo"), "{heard:?}");
    assert!(
        heard[1..]
            .iter()
            .all(|said| said.contains("Permission denied")),
        "{heard:?}"
    );
    assert!(!heard.concat().contains("SOURCE-ONLY"));
}

#[test]
fn a_program_that_cannot_run_in_her_fence_is_found_before_any_model_is_paid() {
    let team = Team::new(TERMINAL);
    let library = team.world.write("libraries/words", "word=Helo\n");
    team.commit(&[(
        "src/greet",
        &format!("#!/bin/sh\n. {}\necho $word\n", library.display()),
    )]);
    team.world.ok("crew project update shop --cache libraries");
    team.run_task("")
        .is_parked("fence-unavailable", "--toolchain");
    assert!(!team.kept("turns").exists());
    team.world
        .exits(1, "crew doctor")
        .says("checks", "cannot run in Hazel's fence");

    team.world
        .ok("crew project update shop --cache null --toolchain libraries");
    team.world
        .ok("crew doctor")
        .says("checks", "shop runs in Hazel's fence");
    team.resume("").is_done();
}
