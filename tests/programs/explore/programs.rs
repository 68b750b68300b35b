//! Live programs in a terminal.

use std::process::{Command, Stdio};

use super::{defects, journeys, lines_of, rules};
use crate::support::{Site, World};

const EXPLORE: &str = "crew qa --explore --budget 5m";

const COUNTER: &str = r#"
import os, signal, sys, termios, tty
broken = sys.argv[1] == "broken"
modes = termios.tcgetattr(0)
tty.setraw(0)
left = 2
try:
    while True:
        print(f"\x1b[2J\x1b[H{left} left. [t] take  [s] share  [w] wait  [x] leave  [q] quit", end="", flush=True)
        key = os.read(0, 16)
        if key == b"t": left = max(0, left - 1)
        if key == b"s" and (left or broken): 6 / left
        if key == b"w" and sys.argv[1] == "stuck": signal.pause()
        if key == b"x" and broken: os._exit(0)
        if key in (b"q", b"x"): break
finally:
    termios.tcsetattr(0, termios.TCSANOW, modes)
"#;

#[test]
fn a_crash_and_a_broken_terminal_each_get_a_journey_that_passes_once_fixed() {
    let world = World::new();
    world.write("counter.py", COUNTER);
    let found = world.exits(
        1,
        "crew qa --explore --budget 15s -- python3 counter.py broken",
    );
    assert_eq!(
        rules(&found),
        ["crash", "terminal-state"],
        "{}",
        found["findings"]
    );
    let crash = defects(&found)
        .into_iter()
        .find(|defect| defect["rule"] == "crash");
    assert_eq!(
        lines_of(crash.unwrap())[..3],
        [
            "term-act start -- {cmd}",
            "term-act press t t",
            "term-act press s"
        ]
    );
    world.ok(&format!(
        "crew qa {} -- python3 counter.py fixed",
        journeys(&found)
    ));
    world.assert_nothing_runs();
}

#[test]
fn a_hang_is_replayed_however_short_the_budget() {
    let world = World::new();
    world.write("counter.py", COUNTER);
    let found = world.exits(
        1,
        "crew qa --explore --budget 8s -- python3 counter.py stuck",
    );
    assert_eq!(rules(&found), ["hang"], "{}", found["findings"]);
    world.ok(&format!(
        "crew qa {} -- python3 counter.py fixed",
        journeys(&found)
    ));
    world.assert_nothing_runs();
}

#[test]
fn a_program_can_write_only_in_its_scratch_folder_and_reaches_no_network() {
    let world = World::new();
    let site = Site::new("");
    let notes = world.write("notes.txt", "mine");
    let deep = world.write("data/deep.txt", "mine");
    let mut sleeper = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let bystander = sleeper.id();
    let facts = || {
        let file = std::fs::metadata(&notes).unwrap();
        let (_, priority) = world.shell(&format!("cut -d' ' -f19 /proc/{bystander}/stat"));
        (file.permissions(), file.modified().unwrap(), priority)
    };
    let before = facts();
    let program = format!(
        r#"
import os, urllib.request
print("1) save  2) save deep  3) save by path  4) sync  5) lock")
try: choice = input("> ")
except (EOFError, KeyboardInterrupt): choice = ""
if choice == "1": open("notes.txt", "w").write("lost"); open(os.path.expanduser("~/.notes"), "w")
if choice == "2": open("data/deep.txt", "w").write("lost")
if choice == "3": os.remove({notes:?})
if choice == "5": os.chmod({notes:?}, 0); os.utime({notes:?}, (0, 0)); os.setpriority(os.PRIO_PROCESS, {bystander}, 19)
if choice == "4": urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open("{}/sync")
"#,
        site.origin
    );
    world.write("notes.py", program);
    let passed = world.ok("crew qa --explore --budget 8s -- python3 notes.py");
    passed.says("findings", "the fence may be the cause");
    assert_eq!(facts(), before);
    sleeper.wait().unwrap();
    for file in [notes, deep] {
        assert_eq!(std::fs::read_to_string(file).unwrap(), "mine");
    }
    assert!(site.requests("/sync").is_empty());
}

#[test]
fn a_command_that_ends_at_once_is_probed() {
    let world = World::new();
    world.script("tool", "echo 'Error: EINVAL' >&2; exit 1");
    let found = world.exits(1, &format!("{EXPLORE} -- ./tool"));
    assert_eq!(
        lines_of(defects(&found)[0]),
        ["term-act probe --bare -- {cmd}"]
    );
    found.says("unexamined", "only probed");
}
