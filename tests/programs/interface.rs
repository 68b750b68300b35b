//! What programs are written against: the flags and the JSON keys.
//! A line may be added, but never changed or removed.
//! `UPDATE_EXPECT=1 cargo test interface` rewrites the snapshots.

use std::collections::BTreeSet;

use expect_test::expect_file;
use serde_json::Value;

use crate::support::{PROGRAMS, TERMINAL, Team, World, fixture};

/// The help of a command and of all below it.
pub fn helps(world: &World, command: &str) -> String {
    let help = world.plain(0, &format!("{command} --help"));
    let listed = help
        .split("\n\n")
        .find_map(|section| section.strip_prefix("Commands:\n"))
        .unwrap_or_default();
    let verbs = listed
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below = verbs
        .filter(|verb| !["", "help"].contains(verb))
        .map(|verb| helps(world, &format!("{command} {verb}")));
    // Every verb has the record's flags, so they are kept once for each program.
    let is_own = |section: &&str| !section.starts_with("Record:") || !command.contains(' ');
    let own: Vec<&str> = help.trim_end().split("\n\n").filter(is_own).collect();
    format!(
        "$ {command} --help\n{}\n\n{}",
        own.join("\n\n"),
        below.collect::<String>()
    )
}

#[test]
fn the_help_is_as_it_was() {
    let world = World::new().with("COLUMNS", "120");
    for program in PROGRAMS {
        expect_file![format!("../snapshots/{program}.txt")].assert_eq(&helps(&world, program));
    }
}

/// A line for each leaf, with its type.
fn shape(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(keys) => {
            for (key, value) in keys {
                shape(&format!("{path}.{key}"), value, lines);
            }
            return;
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                shape(&format!("{path}[]"), item, lines);
            }
            return;
        }
        Value::Array(_) => "list",
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    lines.insert(format!("  {path}: {kind}\n"));
}

fn shapes(world: &World, commands: &str) -> String {
    let of = |line: &str| {
        let said = world
            .command(&line.replacen(' ', " --json ", 1))
            .output()
            .unwrap();
        let mut lines = BTreeSet::new();
        shape(
            "",
            &serde_json::from_slice(&said.stdout).unwrap(),
            &mut lines,
        );
        format!(
            "$ {line}\nexit {}\n{}",
            said.status.code().unwrap(),
            String::from_iter(lines)
        )
    };
    commands.lines().map(str::trim).map(of).collect()
}

#[test]
fn the_instruments_answer_in_the_shapes_that_they_did() {
    let world = World::new();
    std::os::unix::fs::symlink(fixture(""), world.path("fixtures")).unwrap();
    let commands = "see-act open fixtures/trips-flawed
        see-act type Destination Lisbon --enter --expect Lisbon
        see-act inspect --explain
        see-act click Nothing --timeout 0.2
        see-act shot --viewport both
        edit-image diff step:1 step:2
        edit-image crop step:1 0,0,10,10
        term-act run --watch . -- touch made
        term-act start -- cat
        term-act type hello --enter
        term-act screen --styles
        term-act stop
        term-act probe -- false
        crew observe Seen
        crew verdict FAIL --summary Wrong --reason Low --point alignment=fail:3:Low
        crew ooda read-verdict --expect FAIL --dir ../phase
        crew verify
        crew attempt list
        crew journey
        crew report
        crew qa fixtures/trips-flawed --baseline fixtures/trips --viewport mobile
        crew no-such-verb";
    expect_file!["../snapshots/instruments.json.txt"].assert_eq(&shapes(&world, commands));
}

#[test]
fn the_crew_answers_in_the_shapes_that_it_did() {
    let team = Team::new(&format!("{TERMINAL} --watch --gate test=true"));
    let commands = "crew init
        crew project show shop
        crew task add shop Mend
        crew watch
        crew run --until-idle
        crew task show 1
        crew task list
        crew measure 1
        crew release current
        crew release list
        crew gc --dry-run";
    expect_file!["../snapshots/crew.json.txt"].assert_eq(&shapes(&team.world, commands));
}
