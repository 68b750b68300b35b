//! `crew qa` on an app with its own server, and `crew journey`.

use serde_json::json;

use crate::support::{Site, World, eventually, fixture};

const PASSWORD: &str = "plum-tree-4471";

fn pantry() -> (World, String) {
    (
        World::new().with("PANTRY_PASSWORD", PASSWORD),
        format!(
            "--serve 'node {}' --viewport desktop",
            fixture("pantry/server.mjs")
        ),
    )
}

#[test]
fn the_pantry_suite_passes_from_its_config_with_its_log_and_no_secret() {
    let (world, _) = pantry();
    let reply = world.ok(&format!(
        "crew qa --config {}",
        fixture("pantry/crew-qa.toml")
    ));
    assert_eq!(reply["runs"].as_array().unwrap().len(), 10);
    assert_eq!(
        reply
            .file("report")
            .matches("DELETE /api/items/Honey 200")
            .count(),
        2
    );
    assert_eq!(world.files_holding(PASSWORD), "");
    world.ok("crew verify");
}

#[test]
fn an_app_that_fails_to_start_or_dies_is_not_possible_and_its_log_is_quoted() {
    let (world, serve) = pantry();
    world.write("j", "see-act type Password --from-env PANTRY_PASSWORD");
    let reason = |flags: &str| {
        world
            .exits(3, &format!("crew qa --journey j {flags}"))
            .text("reason")
    };
    assert!(
        reason("--serve 'echo locked by $PANTRY_PASSWORD; exit 4'")
            .ends_with("status 4 before it was ready. Its log ends:\n  locked by ********")
    );
    assert!(
        reason("--serve 'setsid sleep 600 & echo warming; wait' --timeout 0.5")
            .contains("not ready within 0.5 s")
    );
    assert!(reason(&format!("{serve} --before 'echo no seed; false'")).contains("no seed"));
    world.write("j", "see-act open /%");
    assert!(reason(&serve).contains("URIError"));
    assert_eq!(world.files_holding(PASSWORD), "");
}

#[test]
fn an_interrupted_run_takes_its_app_with_it() {
    let (world, serve) = pantry();
    world.write("j", "see-act wait Never --timeout 600");
    let mut run = world.spawn(&format!("crew qa {serve} --journey j"));
    eventually("the page is open", || {
        !world.lines("attempt-1/.runs/0/ooda-log.jsonl").is_empty()
    });
    crate::support::kill(run.id());
    run.wait().unwrap();
    world.assert_nothing_runs();
}

#[test]
fn known_findings_pass_new_ones_fail_and_mended_ones_are_told() {
    let world = World::new();
    let site = Site::new("<p>Hi<script>fetch('/status/500'); fetch('/status/403')</script>");
    let qa = |exit, flags: &str| {
        world.exits(
            exit,
            &format!("crew qa {} --viewport desktop {flags}", site.origin),
        )
    };
    qa(0, "--allow-request '/status/*=500'");
    qa(
        1,
        "--allow-request '/status/*=500' --fail-on failed-request",
    )
    .says("reason", "403");
    qa(0, "--ignore failed-request");
    qa(2, "--accept known").says("hint", "--update-accepted");
    qa(0, "--accept known --update-accepted");
    world.write(
        "known",
        format!("\u{feff}{}", world.read("known").replace('\n', "\r\n\r\n")),
    );
    qa(0, "--accept known").says("findings", "500 (accepted)");
    site.page("/", "<p>Hi<script>boom()</script>");
    qa(1, "--accept known")
        .says("reason", "boom")
        .says("findings", "accepted-gone");
}

#[test]
fn each_terminal_journey_has_a_fresh_fixture_and_one_failure_stops_no_other() {
    let world = World::new();
    world.write("stock/fruit", "apple");
    world.script("eat", "cat fruit; rm fruit");
    for (name, expected) in [
        ("a.journey", "apple"),
        ("b.journey", "pear"),
        ("more/C.JOURNEY", "apple"),
    ] {
        world.write(
            &format!("suite/{name}"),
            format!("term-act run --expect {expected} -- {{cmd}}"),
        );
    }
    let runs = world.exits(1, "crew qa --journey suite --fixture stock -- ./eat")["runs"].clone();
    assert_eq!(
        [
            &runs[0]["verdict"],
            &runs[1]["verdict"],
            &runs[2]["verdict"]
        ],
        [&json!("PASS"), &json!("FAIL"), &json!("PASS")]
    );
    world
        .exits(2, "crew qa --journey stock -- ./eat")
        .says("error", "stock holds no journey");
    world.write("j", "term-act start -- {cmd}\nterm-act type more");
    world
        .exits(1, "crew qa --journey j -- sh -c 'kill -SEGV $$'")
        .says("reason", "crash");
}

#[test]
fn an_exploration_replays_on_another_port_with_no_ref_or_password() {
    let world = World::new().with("PASSWORD", PASSWORD);
    let page = "<input type=password aria-label=Key><li>Pears <button data-tell=pears>Go</button><li>Figs <button>Go</button>";
    let first = Site::new(page);
    let second = Site::new(page);
    let outline = world
        .ok(&format!("see-act open {} --expect Pears", first.origin))
        .text("outline");
    let pears = outline
        .split("\"Go\" [ref=")
        .nth(1)
        .unwrap()
        .split(']')
        .next()
        .unwrap();
    world.ok(&format!("see-act type Key {PASSWORD}"));
    world.exits(1, "see-act click Nothing --timeout 0.1");
    world.exits(
        1,
        &format!("see-act click @{pears} --expect Never --timeout 0.1"),
    );
    world.ok(&format!("see-act open {}/?again", first.origin));
    let journey = world.ok("crew journey").text("journey");
    let wanted = "# It began at /\nsee-act wait Pears\nsee-act type Key --from-env PASSWORD\nsee-act click button:Go --in Pears\nsee-act open \"/?again\"\n";
    assert_eq!(journey, wanted);
    world.write("j", journey);
    world.ok(&format!(
        "crew qa {} --journey j --viewport mobile",
        second.origin
    ));
    assert_eq!(second.heard(), ["pears"]);
}
