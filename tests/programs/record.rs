//! Attempts, steps, the log, verdicts and seals.

use std::fs;
use std::io::{BufRead, BufReader};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{World, eventually};

const STEP: &str = "term-act run -- echo apple";
const PASS: &str = "crew verdict PASS --summary Fine";
const CLAIM: &str =
    "crew ooda append --log ../phase/ooda-log.jsonl --attempt 1 --action aria --exit 0";
const WRITE: &str =
    "crew ooda write-verdict --attempt 1 --summary S --expected E --actual A --missing []";

fn observations(world: &World) -> Vec<String> {
    world
        .lines("ooda-log.jsonl")
        .iter()
        .map(|line| format!("{} {}", line["step"], line["observation"].as_str().unwrap()))
        .collect()
}

#[test]
fn each_step_is_logged_once_and_in_order_however_it_is_observed() {
    let world = World::new();
    world.ok(STEP);
    assert_eq!(observations(&world), [""; 0]);
    world.ok("crew observe first");
    world.exits(2, "crew observe again");
    world.ok(STEP);
    world.ok("term-act run --saw second -- true");
    world.ok(&format!("{CLAIM} --step 4 --observation claimed"));
    world.exits(3, "term-act run -- no-such-program");
    world.ok(PASS);
    let impossible = "5 NOT POSSIBLE: no-such-program would not start: there is no such program";
    assert_eq!(
        observations(&world),
        ["1 first", "2 second", "3 ", "4 claimed", impossible]
    );
    assert_eq!(
        world.ok("crew ooda read-verdict --expect PASS")["terminal_loop_unavailable"],
        true
    );
    world.ok("crew verify");
}

#[test]
fn a_log_line_waits_behind_a_step_that_still_runs() {
    let world = World::new();
    world.script("held", "mkfifo gate; touch up; cat gate");
    let mut held = world.spawn("term-act run -- ./held");
    eventually("the first step runs", || world.path("up").exists());
    world.ok(STEP);
    world.ok("crew observe second");
    assert_eq!(observations(&world), [""; 0]);
    world.exits(1, PASS).says("error", "step 1");
    world.write("gate", "open");
    held.wait().unwrap();
    world.ok("crew observe first");
    assert_eq!(observations(&world), ["1 first", "2 second"]);
}

#[test]
fn twenty_steps_at_once_get_twenty_numbers() {
    let world = World::new();
    let running: Vec<_> = (0..20).map(|_| world.spawn(STEP)).collect();
    for step in running {
        assert!(step.wait_with_output().unwrap().status.success());
    }
    world.ok(PASS);
    assert_eq!(
        observations(&world),
        (1..=20).map(|step| format!("{step} ")).collect::<Vec<_>>()
    );
    assert_eq!(world.ok("crew verify")["steps"], 20);
}

#[test]
fn a_kill_at_any_moment_loses_no_step_that_was_answered() {
    let world = World::new();
    let mut answered = Vec::new();
    let mut unanswered = 0;
    // The kills come later and later, so that they cover a whole step on a machine of any speed.
    let mut delay = Duration::ZERO;
    while answered.len() < 5 {
        assert!(
            delay < Duration::from_secs(10),
            "no killed step had answered"
        );
        let mut step = world.spawn("term-act --json run -- echo apple");
        // The moment of the kill is the input here, and not a wait for anything.
        std::thread::sleep(delay);
        step.kill().unwrap();
        match serde_json::from_slice::<Value>(&step.wait_with_output().unwrap().stdout) {
            Ok(reply) => answered.push(reply["step"].clone()),
            Err(_) => unanswered += 1,
        }
        delay = delay.mul_f64(1.08) + Duration::from_micros(100);
    }
    assert!(unanswered > 0, "no step was killed before it answered");

    // This one is killed the moment that its answer is read.
    let mut step = world.spawn("term-act --json run -- echo apple");
    let mut reply = String::new();
    BufReader::new(step.stdout.take().unwrap())
        .read_line(&mut reply)
        .unwrap();
    step.kill().unwrap();
    step.wait().unwrap();
    answered.push(serde_json::from_str::<Value>(&reply).unwrap()["step"].clone());

    world.assert_nothing_runs();
    world.ok(PASS);
    world.ok("crew verify");
    let captures = world.lines("attempt-1/captures.jsonl");
    assert_eq!(captures.len(), observations(&world).len());
    for step in answered {
        let capture = captures.iter().find(|capture| capture["step"] == step);
        assert_eq!(
            capture.map(|capture| &capture["exit"]),
            Some(&json!(0)),
            "step {step}"
        );
    }
}

#[test]
fn a_pass_needs_captured_evidence_and_sound_points() {
    let world = World::new();
    world.ok(&format!("{CLAIM} --step 1"));
    world.exits(3, "term-act run -- no-such-program");
    world.exits(1, "term-act run --timeout 0.05 -- sleep 60");
    assert_eq!(world.exits(1, PASS)["code"], "no_evidence");
    world.ok(STEP);
    world.exits(1, &format!("{PASS} --point feel=fail:4:Curt"));
    world
        .exits(2, &format!("{PASS} --point feel=pass:9:Kind"))
        .says("error", "step 9");
    world
        .exits(2, "crew verdict FAIL --summary Bad")
        .says("hint", "--reason");
    let recorded = world.ok(&format!("{PASS} --point 'feel=pass:1,4:Kind: very'"));
    assert_eq!(
        recorded["points"],
        json!([{ "id": "feel", "mark": "pass", "steps": [1, 4], "text": "Kind: very" }])
    );
}

#[test]
fn a_sealed_attempt_refuses_everything_and_the_next_step_begins_another() {
    let world = World::new();
    world.ok(STEP);
    world.ok(PASS);
    for late in [
        "term-act run --attempt 1 -- true",
        &format!("{PASS} --attempt 1"),
        &format!("{CLAIM} --step 2"),
        &format!("{WRITE} --verdict PASS"),
    ] {
        assert_eq!(world.exits(2, late)["code"], "sealed");
    }
    assert_eq!(world.ok(STEP)["attempt"], "2");
    assert_eq!(world.ok("crew attempt new repro-1")["attempt"], "repro-1");
    assert_eq!(world.ok(STEP)["attempt"], "repro-1");
    assert!(
        world
            .plain(0, "crew attempt list")
            .contains("1 step  PASS, sealed")
    );
}

#[test]
fn an_attempt_that_has_lain_idle_for_twelve_hours_is_left() {
    let world = World::new();
    world.ok(STEP);
    for name in ["attempt-1", "attempt-1/captures.jsonl"] {
        fs::File::open(world.dir().join(name))
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(13 * 3600))
            .unwrap();
    }
    assert_eq!(world.ok(STEP)["attempt"], "2");
}

#[test]
fn verify_names_whatever_was_altered_even_after_a_move() {
    let world = World::new();
    world.ok(STEP);
    world.ok("crew observe apple");
    world.ok("crew verdict PASS --summary apple");
    let moved = world.path("moved");
    fs::rename(world.dir(), &moved).unwrap();
    for name in [
        "attempt-1/01-echo-apple.txt",
        "attempt-1/captures.jsonl",
        "attempt-1/seal.json",
        "ooda-log.jsonl",
        "verdicts.jsonl",
        "verdict.json",
    ] {
        let sound = fs::read_to_string(moved.join(name)).unwrap();
        fs::write(moved.join(name), sound.replace("apple", "grape")).unwrap();
        world
            .exits(2, "crew verify --dir moved")
            .says("error", name);
        fs::remove_file(moved.join(name)).unwrap();
        world
            .exits(2, "crew verify --dir moved")
            .says("error", name);
        fs::write(moved.join(name), sound).unwrap();
        world.ok("crew verify --dir moved");
    }
}

#[test]
fn repair_sets_a_torn_line_aside_and_finishes_a_verdict_that_was_cut_off() {
    let world = World::new();
    world.ok(STEP);
    world.ok(PASS);
    fs::write(world.dir().join("verdicts.jsonl"), "{\"seq\":1,\"att").unwrap();
    fs::remove_file(world.dir().join("verdict.json")).unwrap();
    world.exits(2, "crew verify").says("hint", "crew repair");
    let aside = world.ok("crew repair")["set_aside"][0].clone();
    assert_eq!(
        fs::read_to_string(aside.as_str().unwrap()).unwrap(),
        "{\"seq\":1,\"att"
    );
    world.ok("crew verify");
}

#[test]
fn the_low_level_commands_write_fixed_bytes_and_always_answer_in_json() {
    let world = World::new();
    world.ok(&format!("{CLAIM} --step 1 --ts T"));
    world.ok(&format!("{WRITE} --verdict FAIL --reason R"));
    let log = r#"{"step":1,"attempt":"1","action":"aria","args":{},"exit":0,"screenshot":null,"transcript":null,"observation":"","ts":"T"}"#;
    let ledger = r#"{"seq":1,"attempt":"1","verdict":"FAIL","summary":"S","expected":"E","actual":"A","missing":[],"reason":"R"}"#;
    assert_eq!(
        [
            world.read("../phase/ooda-log.jsonl"),
            world.read("../phase/verdicts.jsonl")
        ],
        [log, ledger].map(|line| format!("{line}\n"))
    );
    for wrong in [
        format!("{CLAIM} --step 3"),
        format!("{CLAIM} --step 2 --colour red"),
        format!("{WRITE} --verdict FAIL"),
    ] {
        assert!(
            world.plain(2, &wrong).starts_with("{\"ok\":false"),
            "{wrong}"
        );
    }
    assert_eq!(
        world.exits(2, "crew ooda read-verdict --expect PASS")["code"],
        "contradiction"
    );
    assert_eq!(
        world.exits(2, "crew ooda read-verdict --expect FAIL --attempt 2")["code"],
        "missing"
    );
}

#[test]
fn with_no_dir_each_project_has_its_own_folder_in_the_home() {
    let world = World::new().with("CREW_DIR", "");
    world.write("My App/.git/HEAD", "");
    let from = |folder: &str| {
        fs::create_dir_all(world.path(folder)).unwrap();
        let output = world
            .command("term-act --json run -- true")
            .current_dir(world.path(folder))
            .output()
            .unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    assert!(
        from("My App")["transcript"]
            .as_str()
            .unwrap()
            .contains("/home/evidence/my-app-")
    );
    assert_eq!(
        (&from("My App/src")["step"], &from("other")["step"]),
        (&json!(2), &json!(1))
    );
}
