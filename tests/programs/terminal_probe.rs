//! `term-act probe`.

use crate::support::{Reply, World, fixture};

fn defects(reply: &Reply) -> Vec<&str> {
    let findings = reply["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["severity"] == "defect")
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect()
}

#[test]
fn well_made_tools_have_no_defect() {
    for tool in [
        "git",
        "ls",
        "grep",
        "tar",
        "python3",
        "node",
        &fixture("tally/tally"),
    ] {
        let reply = World::new().ok(&format!("term-act probe -- {tool}"));
        assert_eq!(defects(&reply), [""; 0], "{reply:?}");
    }
}

#[test]
fn argparse_naming_a_missing_argument_first_is_no_defect() {
    let world = World::new();
    world.write("tool.py", "import argparse\np = argparse.ArgumentParser()\np.add_subparsers(dest='verb', required=True).add_parser('list')\np.parse_args()");
    assert_eq!(
        defects(&world.ok("term-act probe -- python3 tool.py")),
        [""; 0]
    );
}

#[test]
fn each_planted_fault_is_one_defect() {
    for (help, refusal, rule) in [
        ("echo Usage >&2", "", "help"),
        ("echo Usage", "exit 0", "silent-error"),
        ("echo Usage", "echo 'Error: EINVAL' >&2", "crash"),
        (r"printf '\033[1mUsage\033[0m'", "", "piped-escapes"),
        (
            r"test -t 1 && printf '\033[?1049h'; echo Usage",
            "",
            "terminal-state",
        ),
        ("date +%N", "", "unstable-output"),
    ] {
        let world = World::new();
        world.script(
            "tool",
            &format!(
                "case $1 in --help) {help}; exit;; esac\n{refusal}\necho \"unknown $1\" >&2; exit 2"
            ),
        );
        assert_eq!(defects(&world.ok("term-act probe -- ./tool")), [rule]);
        world.exits(1, "crew qa -- ./tool").says("reason", rule);
        assert!(
            world
                .lines("ooda-log.jsonl")
                .iter()
                .filter(|line| line["attempt"] == "2")
                .all(|line| line["observation"] != "")
        );
    }
}

#[test]
fn help_that_ends_only_on_a_terminal_is_a_defect() {
    let world = World::new();
    world.script(
        "tool",
        "case $1 in --help) test -t 1 || exec sleep 600; echo Usage; exit;; esac\necho \"unknown $1\" >&2; exit 2",
    );
    let reply = world.ok("term-act probe --timeout 5 -- ./tool");
    assert_eq!(defects(&reply), ["help"]);
    reply.says("findings", "does not end when it is piped");
    reply.says("findings", "does not end when its reader has gone");
}

/// The calls that a tool with three subcommands gets, given what it does with an
/// unknown flag at each level.
fn calls(at_the_top: &str, in_a_subcommand: &str) -> String {
    let world = World::new();
    let log = world.path("calls");
    world.script(
        "tool",
        &format!(
            r#"echo "$*" >> {}; touch stray
case "$*" in
  --help) printf 'Usage: tool COMMAND\n\nCommands:\n  list  List\n  purge  Purge\n  show  Show\n';;
  *--help) echo "Usage: tool $1";;
  -*) {at_the_top};;
  *) {in_a_subcommand};;
esac"#,
            log.display()
        ),
    );
    world.ok("term-act probe -- ./tool");
    assert!(!world.path("stray").exists());
    world.read("calls")
}

#[test]
fn it_stops_guessing_once_a_command_shows_that_it_ignores_flags() {
    let strict = "echo \"unknown: $*\" >&2; exit 2";
    let careful = calls(strict, strict);
    assert!(
        ["list --no-such", "purge --help", "show --no-such"]
            .iter()
            .all(|call| careful.contains(call)),
        "{careful}"
    );
    assert!(
        !careful.contains("purge --no-such") && !careful.lines().any(|call| !call.contains('-')),
        "{careful}"
    );
    assert!(!calls("exit 1", "true").contains("list"));
    assert!(!calls(strict, "true").contains("show"));
}
