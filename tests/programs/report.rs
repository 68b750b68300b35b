//! The report, in each form. The HTML one is judged by `crew qa` itself.

use std::fs;

use crate::support::{Site, World, fixture};

const MARKUP: &str = "</pre><b id=planted>| [a](b) @ada ]]>";

/// Judges the phase's report on both viewports, in a record of its own.
fn judge_the_report(world: &World, journey: &str) {
    world.ok("crew report -o site/index.html");
    world.write("report.journey", journey);
    world.ok("crew qa site --journey report.journey --dir judged --fail-on low-contrast");
}

#[test]
fn a_web_report_has_its_finding_its_slider_and_earlier_attempts_and_no_defect_in_light_or_dark() {
    let world = World::new();
    let sound = fixture("trips");
    let flawed = fixture("trips-flawed");
    world.write("site/index.html", "");
    world.write(
        "add.journey",
        "see-act type Destination Lisbon --enter --expect '1 trip'",
    );
    world.ok(&format!("crew qa {sound} --viewport mobile"));
    world.exits(
        1,
        &format!("crew qa {flawed} --baseline {sound} --journey add.journey"),
    );
    let journey = r#"see-act wait "The record verifies, and is sealed"
        see-act click "Enlarge the crops" --expect Close
        see-act press Escape --expect-gone Close
        see-act click "slider:shows in step 1"
        desktop: see-act press Home --expect-value "slider:shows in step 1=0"
        see-act click "Attempt 1:" --expect "first page"
        see-act open / --color-scheme dark"#;
    judge_the_report(&world, journey);
    let junit = world.ok("crew report --format junit").file("report");
    assert_eq!(
        (
            junit.matches("<testcase ").count(),
            junit.matches("<failure ").count()
        ),
        (2, 2)
    );
}

#[test]
fn a_terminal_report_keeps_colours_replays_a_live_program_and_has_no_defect() {
    let world = World::new();
    world.write("site/index.html", "");
    world.ok(r"term-act run -- printf '\033[31mRed\033[0m alert'");
    world.ok(r#"term-act start --expect First -- sh -c 'echo First; read a; printf "\033[2J\033[HSecond"; read b'"#);
    world.ok("term-act press Enter --expect Second");
    world.ok("crew verdict PASS --summary Fine --point happy-path=pass:2:Asks");
    let journey = r#"see-act click "link:step 2" --expect-url **#step-2
        desktop: see-act click slider:
        desktop: see-act press Home --expect-value slider:=0
        see-act click Replay --expect-value slider:=1
        see-act click Transcript --in Replay --expect "folder:""#;
    judge_the_report(&world, journey);
    assert!(
        world
            .read("site/index.html")
            .contains(r#"<span style="color:#ff7b72;">Red</span> alert"#)
    );
}

#[test]
fn a_failed_request_is_shown_at_its_step_but_in_red_only_if_the_attempt_did_not_pass() {
    for (status, exit, tone) in [(401, 0, "wait"), (500, 1, "fail")] {
        let world = World::new();
        let site = Site::new(&format!(
            "<h1>Shop</h1><script>fetch('/status/{status}')</script>"
        ));
        world.exits(exit, &format!("crew qa {} --viewport desktop", site.origin));
        let shown = format!(
            r#"<p class="callout {tone}">GET {}/status/{status} → {status}</p>"#,
            site.origin
        );
        assert!(
            world.ok("crew report").file("report").contains(&shown),
            "{shown}"
        );
    }
}

#[test]
fn each_line_from_a_pipe_begins_at_the_left_on_the_screen_and_in_the_report() {
    let world = World::new();
    assert_eq!(
        world.ok("term-act run --pipe -- seq 771 772")["screen"],
        "771\n772"
    );
    assert!(!world.ok("crew report").file("report").contains("   772"));
}

#[test]
fn a_frame_is_stored_once_and_one_that_is_missing_or_altered_is_shown_as_such() {
    let world = World::new();
    world.ok(&format!("see-act open {}", fixture("trips")));
    let [altered, missing, _] = [(); 3].map(|()| world.ok("see-act shot").path("screenshot"));
    fs::write(altered, "Not it")
        .and_then(|()| fs::remove_file(missing))
        .unwrap();
    let html = world.ok("crew report").file("report");
    assert_eq!(
        (
            html.matches("data:image/png").count(),
            html.matches("<use ").count()
        ),
        (1, 2)
    );
    for words in [
        "02-shot-desktop.png was altered, and is not shown",
        "03-shot-desktop.png is missing, and is not shown",
        "The record does not verify",
    ] {
        assert!(html.contains(words), "{words}");
    }
    assert!(
        world
            .ok("crew report --format junit")
            .file("report")
            .contains("<error ")
    );
}

#[test]
fn what_a_program_or_a_judge_wrote_stays_text_in_every_form() {
    let world = World::new();
    world.ok(&format!("term-act run -- echo '{MARKUP}'"));
    world.ok(&format!(
        "crew verdict FAIL --saw '{MARKUP}' --summary '{MARKUP}' --reason '{MARKUP}\u{1}' --point '<i>=fail:1:{MARKUP}'"
    ));
    for format in ["html", "markdown", "junit"] {
        let text = world
            .ok(&format!("crew report --format {format}"))
            .file("report");
        assert!(
            text.contains("id=planted") && !text.contains("<b id") && !text.contains("<i>"),
            "{format}"
        );
        assert!(format != "markdown" || !(text.contains("[a](b)") || text.contains("@ada")));
    }
    let parse = "import sys, xml.etree.ElementTree as tree; print(tree.parse(sys.argv[1]).find('.//failure').get('message'))";
    world.ok(&format!(
        "term-act run --dir other --expect-exit 0 --expect '{MARKUP}' -- python3 -c \"{parse}\" ../phase/report-1.xml"
    ));
    let json: serde_json::Value =
        serde_json::from_str(&world.ok("crew report --format json").file("report")).unwrap();
    assert_eq!(
        (&json["steps"][0]["observation"], &json["verifies"]),
        (&MARKUP.into(), &true.into())
    );
}
