//! `crew qa`.

use std::fs;

use crate::support::{Site, World, eventually, fixture};

#[test]
fn both_fixtures_pass_with_a_report_and_a_sound_record() {
    let world = World::new();
    std::os::unix::fs::symlink(fixture(""), world.path("fixtures")).unwrap();
    let web = world.ok("crew qa fixtures/trips --journey fixtures/trips.journey");
    assert_eq!(
        (
            web.file("report").matches("class=\"picture ").count(),
            &web["runs"][1]["viewport"]
        ),
        (14, &"mobile".into())
    );
    let cli = world.ok("crew qa --journey fixtures/tally.journey -- fixtures/tally/tally");
    assert!(
        cli.file("report").contains("Count the commonest words")
            && cli.file("report").contains("Taste was not judged")
    );
    assert_eq!(world.ok("crew verify")["sealed"], 2);
    assert!(
        world
            .lines("ooda-log.jsonl")
            .iter()
            .all(|line| line["observation"] != "")
    );
}

#[test]
fn a_dead_main_button_fails_with_its_line_and_its_name() {
    let world = World::new();
    for name in ["index.html", "style.css", "app.js"] {
        let sound = fs::read_to_string(fixture(&format!("trips/{name}"))).unwrap();
        world.write(
            &format!("app/{name}"),
            sound.replace("<button aria-label", "<button type=button aria-label"),
        );
    }
    world.write(
        "j",
        "\nsee-act click 'Add trip' --expect 'Say where' --timeout 1\nsee-act click Never",
    );
    let reply = world.exits(1, "crew qa app --journey j --viewport desktop");
    assert_eq!(
        reply["reason"],
        "j on desktop, line 2: expected \"Say where\", and it never appeared: button \"Add trip\" changed nothing"
    );
}

#[test]
fn exceptions_failed_requests_and_blank_pages_fail_and_their_words_stay_text() {
    let world = World::new();
    let site =
        Site::new("<script>fetch('/status/500'); throw new Error('<b id=planted>')</script>");
    let reply = world.exits(1, &format!("crew qa {}", site.origin));
    let rules: Vec<_> = reply["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect();
    assert_eq!(rules, ["exception", "failed-request", "blank"]);
    assert!(
        reply.file("report").contains("id=planted")
            && !reply.file("report").contains("<b id=planted")
    );
}

#[test]
fn what_cannot_be_driven_is_not_possible_and_has_no_frame() {
    let unused = std::net::UdpSocket::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let cases = [
        (World::new(), format!("http://{unused}")),
        (
            World::new().with("CREW_BROWSER", "/bin/false"),
            fixture("trips"),
        ),
        (World::new(), "-- no-such-program".into()),
    ];
    for (world, target) in cases {
        let reply = world.exits(3, &format!("crew qa {target}"));
        assert!(
            reply["verdict"] == "NOT_POSSIBLE" && !reply.file("report").contains("data:image/png"),
            "{reply:?}"
        );
    }
}

#[test]
fn a_bad_line_or_target_is_refused_before_anything_is_written() {
    let world = World::new();
    world.write("j", "term-act run -- touch ran\nterm-act sprint");
    world
        .exits(2, "crew qa --journey j -- true")
        .says("error", "j, line 2");
    world
        .exits(2, "crew qa no-such-folder")
        .says("error", "no-such-folder");
    world.exits(2, "crew qa --viewport mobile");
    assert!(!world.path("ran").exists() && !world.dir().exists());
}

#[test]
fn no_browser_outlives_a_killed_run() {
    let world = World::new();
    let site = Site::new("<button data-tell=clicked>Go</button>");
    world.write("j", "see-act click Go --expect Never --timeout 600");
    let mut run = world.spawn(&format!("crew qa {} --journey j", site.origin));
    eventually("the click lands", || !site.heard().is_empty());
    run.kill().unwrap();
    run.wait().unwrap();
    world.assert_nothing_runs();
}

#[test]
fn a_button_that_changes_nothing_fails_and_a_missing_backend_is_named() {
    let world = World::new();
    let save = "<button onclick=\"fetch('/notes', {method: 'POST'}); this.textContent = 'Saved'\">Save</button>";
    world.write(
        "app/index.html",
        format!("<!doctype html><title>Notes</title><button>Sort</button> {save}"),
    );
    world.write("sort.journey", "see-act click Sort");
    let sort = "crew qa app --viewport desktop --journey sort.journey";
    world
        .exits(1, sort)
        .says("reason", "a click on button \"Sort\" changed nothing");
    world.write("save.journey", "see-act click Save");
    let saved = world.exits(1, "crew qa app --viewport desktop --journey save.journey");
    saved
        .says("unexamined", "--proxy")
        .lacks("findings", "dead-control");
}

#[test]
fn a_program_that_dies_with_a_stack_trace_fails_and_one_that_no_journey_runs_is_named() {
    let world = World::new();
    world.write("divide.py", "print(1 / int(input('By? ')))");
    world.write(
        "zero.journey",
        "term-act start -- {cmd}\nterm-act type 0 --enter\nterm-act wait --exit",
    );
    world
        .exits(1, "crew qa --journey zero.journey -- python3 divide.py")
        .says("reason", "prints a stack trace");
    world.write("other.journey", "term-act run -- true");
    world
        .ok("crew qa --journey other.journey -- python3 divide.py")
        .says("unexamined", "no journey runs");
}
