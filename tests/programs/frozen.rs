//! What each release stored, in tests/frozen, must open whole. `scripts/freeze` adds a folder;
//! none is ever edited.

use std::fs;

use serde_json::Value;

use crate::support::{World, in_project};

/// Where `scripts/freeze` works.
const ORIGINAL: &str = "/tmp/crew-frozen";

/// A later version may say more, but not less.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, value) in then {
                assert_holds(
                    now.get(key).unwrap_or(&"gone".into()),
                    value,
                    &format!("{path}.{key}"),
                );
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (now, then) in now.iter().zip(then) {
                assert_holds(now, then, &format!("{path}[]"));
            }
        }
        (Value::String(now), Value::String(then)) if path.ends_with(".journey") => {
            let mut lines = now.lines();
            for step in then.lines().filter(|line| !line.starts_with('#')) {
                assert!(lines.any(|line| line == step), "{path} lacks {step}");
            }
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

fn thawed() -> Vec<World> {
    let thaw = |release: std::io::Result<fs::DirEntry>| {
        let world = World::new();
        let copy = format!(
            "cp -R {}/. .. && git -c init.defaultBranch=main clone -q --bare shop.bundle shop.git",
            release.unwrap().path().display()
        );
        assert_eq!(world.shell(&copy), (Some(0), String::new()));
        world
    };
    let worlds: Vec<World> = fs::read_dir(in_project("tests/frozen"))
        .unwrap()
        .map(thaw)
        .collect();
    assert!(!worlds.is_empty());
    worlds
}

#[test]
fn every_answer_that_a_release_gave_about_its_files_is_still_given() {
    for world in thawed() {
        for line in world.read("../answers.jsonl").lines() {
            let read = |json: &str| {
                serde_json::from_str::<Value>(
                    &json.replace(world.root().to_str().unwrap(), ORIGINAL),
                )
                .unwrap()
            };
            let then = read(line);
            let command = then["command"].as_str().unwrap();
            assert_holds(
                &read(&world.shell(&format!("{command} 2>/dev/null")).1),
                &then["answer"],
                command,
            );
        }
    }
}

#[test]
fn its_record_takes_new_steps_its_journeys_run_and_its_tasks_go_on() {
    for world in thawed() {
        world.ok("crew report --attempt 1");
        assert!(
            world
                .read("../phase/report-1.html")
                .contains("data:image/png")
        );
        world.ok("term-act diff step:5 step:5 --attempt 1");
        world.ok("crew qa --config crew-qa.toml");
        world.ok("crew verify");
        // The agent is no stored file, and a PASS must now reach its target.
        world.write(
            "agent/agent",
            world
                .read("agent/agent")
                .replace("echo after", "echo before"),
        );
        for words in [
            "init --agent-command agent/agent",
            "project update shop --repo shop.git",
            "task resume 2",
            "run --until-idle",
        ] {
            world.ok(&format!("crew {words}"));
        }
        for task in 1..=3 {
            world.ok(&format!("crew task show {task}")).is_done();
        }
    }
}
