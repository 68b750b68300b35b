//! A team's suite: workers, shards, retries, choosing journeys, signing in, and runs that are cut short.

mod cut_short;
mod journeys;
mod shards;
mod signing_in;

use serde_json::{Value, json};

use crate::support::{Reply, World};

/// Its Add button is off centre once it has been pressed, and Break throws.
const SHOP: &str = r#"<!doctype html><meta name="viewport" content="width=device-width"><title>Shop</title><h1>Shop</h1>
<p id=out>Empty</p><p><label>Name <input id=named></label></p>
<p><button style="padding: 9px" onclick="out.textContent = 'Added ' + named.value">Add</button>
<button style="padding: 9px" onclick="out.textContent = 'Broke'; throw new Error(`no ${named.value} at ${location.host}`)">Break</button>
<button style="padding: 9px" onclick="out.style = 'width: 20px; overflow: hidden; white-space: nowrap'; out.textContent = 'Squeezed words'">Squeeze</button>"#;

/// Five journeys, of which the second and the fourth share a defect, and the fifth has one of layout.
fn shop() -> World {
    let world = World::new();
    world.write("site/index.html", SHOP);
    for (name, last) in [
        ("a", "Add --expect Added"),
        ("b", "Break"),
        ("c", "Add"),
        ("d", "Break"),
        ("e", "Squeeze"),
    ] {
        world.write(
            &format!("journeys/{name}.journey"),
            format!("see-act type Name {{unique}}\nsee-act click {last}\n"),
        );
    }
    world
}

/// Each run as `journey VERDICT`.
fn runs(reply: &Reply) -> Vec<String> {
    let brief = |run: &Value| {
        format!(
            "{} {}",
            run["journey"]
                .as_str()
                .unwrap()
                .trim_start_matches("journeys/")
                .trim_end_matches(".journey"),
            run["verdict"].as_str().unwrap()
        )
    };
    reply["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

/// All of a reply that does not depend on when and where it ran.
fn outcome(reply: &Reply) -> Value {
    let mut runs = reply["runs"].clone();
    for run in runs.as_array_mut().unwrap() {
        run["duration_ms"] = 0.into();
    }
    json!([
        reply["verdict"],
        reply["reason"],
        reply["findings"],
        reply["changes"],
        reply["unexamined"],
        runs
    ])
}

#[test]
fn workers_change_nothing_but_the_time() {
    let world = shop();
    let qa = |jobs| {
        world.exits(
            1,
            &format!(
                "crew qa site --journey journeys --viewport desktop --widths 400..500 --jobs {jobs}"
            ),
        )
    };
    let alone = qa(1);
    assert_eq!(
        runs(&alone),
        ["a PASS", "b FAIL", "c PASS", "d FAIL", "e FAIL"]
    );
    alone.says("reason", "Error: no {unique} at 127.0.0.1:PORT");
    assert_eq!(outcome(&qa(3)), outcome(&alone));
    world.ok("crew verify");
    let listed = std::fs::read_to_string(world.dir().join("attempt-2/15-findings.json")).unwrap();
    assert!(listed.contains("\"step\": 15"), "{listed}");
    assert!(!world.dir().join("attempt-2/.runs").exists());
}

#[test]
fn each_worker_has_its_own_app_and_number_and_they_work_at_once() {
    let world = shop();
    // Each waits for the other, so one at a time would never end.
    world.script("meet", "touch here-$CREW_WORKER; until [ -e here-1 ] && [ -e here-2 ]; do sleep 0.05; done; echo $CREW_WORKER $CREW_URL >> before");
    let serve = "--serve 'echo worker $CREW_WORKER; exec serve-artifact site --port $PORT'";
    let line = format!("crew qa {serve} --before ./meet --journey journeys/a.journey --jobs 2");
    let (exit, said) = world.shell(&line);
    assert_eq!(exit, Some(0), "{said}");
    let before = world.read("before");
    let (workers, urls): (Vec<&str>, Vec<&str>) = before
        .lines()
        .filter_map(|line| line.split_once(' '))
        .unzip();
    assert!(workers[0] != workers[1] && urls[0] != urls[1], "{before}");
    assert!(
        std::fs::read_to_string(world.dir().join("attempt-1/app-2.log"))
            .unwrap()
            .contains("worker 2")
    );
    world
        .exits(2, "crew qa http://127.0.0.1:1 --serve true --jobs 2")
        .says("error", "port of its own");
}

#[test]
fn runs_that_may_share_something_go_one_at_a_time_with_a_hint() {
    let world = World::new();
    for name in ["a", "b", "c", "d"] {
        world.write(
            &format!("journeys/{name}.journey"),
            "term-act run --expect-exit 0 -- {cmd} 'mkdir lock && sleep 0.1 && rmdir lock'",
        );
    }
    world.write("data/file", "");
    let has_cores = std::thread::available_parallelism().unwrap().get() > 1;
    let shared = world.plain(0, "crew qa --journey journeys -- sh -c");
    assert_eq!(
        shared.contains("may share the files in this folder"),
        has_cores,
        "{shared}"
    );
    let apart = world.plain(0, "crew qa --journey journeys --fixture data -- sh -c");
    assert_eq!(apart.contains("✓ journeys/a.journey"), has_cores, "{apart}");
}

#[test]
fn a_run_that_passes_when_it_is_tried_again_is_flaky_and_both_tries_are_kept() {
    let world = World::new();
    world.script(
        "flip",
        "if [ -e on ]; then rm on; else touch on; exit 1; fi",
    );
    world.write(
        "journeys/flip.journey",
        "term-act run --expect-exit 0 -- {cmd}",
    );
    world.write(
        "crew-qa.toml",
        "journey = 'journeys'\nretries = 2\ncommand = ['./flip']",
    );
    let reply = world.ok("crew qa --config crew-qa.toml");
    assert_eq!(runs(&reply), ["flip FAIL", "flip PASS"]);
    assert_eq!(reply["findings"][0]["rule"], "flaky");
    let junit = world.ok("crew report --format junit").file("report");
    assert!(
        junit.contains("tests=\"1\"") && !junit.contains("<failure"),
        "{junit}"
    );
    world.exits(1, "crew qa --config crew-qa.toml --fail-on flaky");
    let broken = world.exits(1, "crew qa --config crew-qa.toml -- false");
    assert_eq!(runs(&broken), ["flip FAIL"; 3]);
    broken.lacks("findings", "flaky");
}

#[test]
fn journeys_are_chosen_by_their_words_or_by_their_last_result() {
    let world = World::new();
    for (name, command) in [
        ("cart-add", "true"),
        ("cart-pay", "test -e mended"),
        ("help", "false"),
    ] {
        world.write(
            &format!("journeys/{name}.journey"),
            format!("term-act run --expect-exit 0 -- {command}"),
        );
    }
    world.write("known", "crash Only another journey shows this\n");
    let qa = |exit, flags: &str| {
        world.exits(exit, &format!("crew qa --journey journeys {flags} -- true"))
    };
    assert_eq!(
        world.plain(0, "crew qa --journey journeys --only CART --list -- true"),
        "journeys/cart-add.journey\njourneys/cart-pay.journey\n\n"
    );
    qa(2, "--last-failed");
    qa(2, "--only 'cart help'");
    assert!(!world.dir().exists());
    qa(1, "");
    qa(0, "--only add --accept known --update-accepted");
    assert_eq!(
        world.read("known"),
        "crash Only another journey shows this\n"
    );
    world.write("mended", "");
    assert_eq!(
        runs(&qa(1, "--last-failed")),
        ["cart-pay PASS", "help FAIL"]
    );
    assert_eq!(runs(&qa(1, "--last-failed")), ["help FAIL"]);
}
