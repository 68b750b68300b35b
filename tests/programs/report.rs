//! The report, in each form. The HTML one is judged by `crew qa` itself.

mod pictures;
mod suites;
mod terminals;

use std::fs;

use crate::support::{Team, WEB_POINTS, World, fixture};

const MARKUP: &str = "</pre><b id=planted>| [a](b) @ada ]]>";

/// Judges the phase's report on both viewports, in a record of its own.
fn judge_the_report(world: &World, journey: &str) {
    world.ok("crew report -o site/index.html");
    world.write("report.journey", journey);
    world.ok("crew qa site --journey report.journey --dir judged --fail-on low-contrast");
}

/// Opens the phase's report in a browser of another world.
fn reader_of(world: &World, flags: &str) -> World {
    let reader = World::new();
    reader.write("sent/index.html", world.plain(0, "crew report -o -"));
    reader.ok(&format!("see-act open sent {flags}"));
    let dead = "[...document.links].filter((link) => !document.getElementById(link.hash.slice(1))).map(String)";
    assert_eq!(reader.eval(dead), serde_json::json!([]));
    reader
}

/// The numbers of the steps that are in red.
const RED_STEPS: &str =
    "[...document.querySelectorAll('.step:has(.fail)')].map((step) => step.id.slice(5)).join()";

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
            html.matches(r#"class="picture "#).count()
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

#[test]
fn the_files_ending_picks_the_format_and_a_dash_is_stdout() {
    let world = World::new();
    world.ok(r"term-act run -- printf 'a\302\233b'");
    for (name, start) in [
        ("r.MD", "## "),
        ("r.xml", "<?xml"),
        ("r.json", "{"),
        ("r.out", "<!doctype"),
    ] {
        world.ok(&format!("crew report -o {name}"));
        assert!(world.read(name).starts_with(start), "{name}");
    }
    world.ok("crew report --format markdown -o r.html");
    assert_eq!(
        world.plain(0, "crew report --format markdown -o -"),
        world.read("r.html")
    );
    let json = world.plain(0, "crew report --format json -o -");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&json).unwrap()["format"],
        1
    );
    world.exits(2, "crew report -o -");
    assert!(!world.path("-").exists());
}

#[test]
fn hazels_report_has_her_points_her_words_the_baseline_and_her_earlier_attempt() {
    let team = Team::new("--environment-type artifact --visual-protocol true");
    let page = |heading: &str| {
        format!("<meta name=viewport content=width=device-width><h1>{heading}</h1>")
    };
    team.commit(&[("src/index.html", &page("Helo"))]);
    team.world.ok(
        "crew project update shop --build 'mkdir dist; cp src/index.html dist' --artifact dist",
    );
    team.script(
        "triage",
        r#"echo 'experiential: yes'; echo 'capture_targets: ["/"]'"#,
    );
    let writes = |heading: &str| format!("echo '{}' > src/index.html", page(heading));
    team.script(
        "build",
        &format!(
            "if told 'Still wrong'; then {}; else {}; fi",
            writes("Hello"),
            writes("Hullo")
        ),
    );
    let looks = "seen=$(see-act open /); see-act shot --viewport mobile --saw 'A wide heading' >&2; crew observe 'A narrow one' >&2";
    let fails =
        "POINTS=feel; judge FAIL --reason 'Still wrong' --point 'correctness=fail:2:It says Hullo'";
    team.script(
        "qa",
        &format!("{WEB_POINTS}; {looks}; case $seen in *Hullo*) {fails} ;; *) judge PASS ;; esac"),
    );
    team.run_task("").is_done();

    let reader = World::new();
    let open = |attempt: u8| {
        reader.write(
            &format!("{attempt}/index.html"),
            fs::read(team.kept(&format!("qa/report-{attempt}.html"))).unwrap(),
        );
        reader.ok(&format!("see-act open {attempt} --expect 'A wide heading'"));
    };
    open(1);
    reader.ok("see-act wait 'correctness: It says Hullo'");
    assert_eq!(reader.eval(RED_STEPS), "2");
    open(2);
    assert_eq!(
        reader.eval("document.querySelectorAll('main > .attempt .wipe').length"),
        1
    );
    reader.ok("see-act click 'Attempt 1:' --expect 'Still wrong'");
    reader.ok("see-act inspect");
}
