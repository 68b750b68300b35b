//! Whatever goes wrong gets a plain answer, and the next `open` works.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use super::Visit;
use crate::support::{World, eventually, is_running, kill, programs};

const GO: &str = "<button data-tell=hit>Go</button>";

impl Visit {
    #[track_caller]
    fn recovers(&self) {
        self.site.heard();
        self.show(GO);
        self.ok("click Go");
        self.heard(&["hit"]);
    }

    fn profile(&self) -> PathBuf {
        let processes = self.world.processes();
        processes
            .iter()
            .find_map(|(_, line)| {
                line.split(' ')
                    .find_map(|word| word.strip_prefix("--user-data-dir="))
            })
            .unwrap()
            .into()
    }

    /// The daemon and all below it. Chromium's helpers do not keep their environment.
    fn family(&self) -> Vec<u32> {
        let children = |parent: u32| {
            let tasks = fs::read_dir(format!("/proc/{parent}/task"))
                .into_iter()
                .flatten()
                .flatten();
            tasks
                .filter_map(|task| fs::read_to_string(task.path().join("children")).ok())
                .collect::<String>()
        };
        let mut family = vec![self.world.process("__see-act")];
        let mut next = 0;
        while let Some(&parent) = family.get(next) {
            family.extend(
                children(parent)
                    .split_whitespace()
                    .map(|child| child.parse::<u32>().unwrap()),
            );
            next += 1;
        }
        family
    }

    fn socket(&self) -> PathBuf {
        let inode = fs::metadata(format!("/proc/{}/fd/0", self.world.process("__see-act")))
            .unwrap()
            .ino();
        fs::read_to_string("/proc/net/unix")
            .unwrap()
            .lines()
            .find_map(|line| line.split_once(&format!(" {inode} ")))
            .unwrap()
            .1
            .into()
    }
}

#[test]
fn a_busy_loop_and_a_crashed_renderer() {
    let visit = Visit::to("<button onclick='for(;;);'>Go</button>");
    visit
        .exits(1, "click Go --timeout 1")
        .says("error", "does not respond");
    visit.recovers();
    let is_renderer = |process: &u32| {
        fs::read(format!("/proc/{process}/cmdline"))
            .is_ok_and(|line| String::from_utf8_lossy(&line).contains("--type=renderer"))
    };
    for process in visit.family().into_iter().filter(is_renderer) {
        kill(process);
    }
    assert!(visit.exits(3, "shot").says("error", "crashed")["screenshot"].is_null());
    visit.recovers();
}

#[test]
fn a_killed_daemon_takes_its_browser_and_its_profile() {
    let visit = Visit::to(GO);
    let profile = visit.profile();
    let family = visit.family();
    let mut step = visit
        .world
        .spawn("see-act click Go --expect Never --timeout 600");
    eventually("the click lands", || !visit.site.heard().is_empty());
    kill(family[0]);
    assert_eq!(step.wait().unwrap().code(), Some(3));
    eventually("the browser is gone", || {
        !family.iter().copied().any(is_running)
    });
    visit.exits(3, "shot").says("hint", "see-act open");
    eventually("the profile is gone", || !profile.exists());
    visit.recovers();
}

#[test]
fn closing_leaves_no_process_profile_or_socket_and_no_port_was_open() {
    for browser in ["chromium-headless-shell", "chromium"] {
        let visit = Visit::with(World::new().with("CREW_BROWSER", browser), GO, "");
        let profile = visit.profile();
        let family = visit.family();
        let socket = visit.socket();
        assert_eq!(
            fs::metadata(socket.parent().unwrap()).unwrap().mode() & 0o777,
            0o700
        );
        let tables = fs::read_to_string("/proc/net/tcp").unwrap()
            + &fs::read_to_string("/proc/net/tcp6").unwrap_or_default();
        let rows = tables
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>());
        let listening: Vec<String> = rows
            .filter(|row| row[3] == "0A")
            .map(|row| format!("socket:[{}]", row[9]))
            .collect();
        let open_files = family.iter().flat_map(|process| {
            fs::read_dir(format!("/proc/{process}/fd"))
                .into_iter()
                .flatten()
                .flatten()
        });
        assert!(
            !open_files
                .filter_map(|file| fs::read_link(file.path()).ok())
                .any(|file| listening
                    .iter()
                    .any(|socket| file.as_os_str() == socket.as_str()))
        );
        visit.ok("close");
        eventually("all is gone", || {
            !family.iter().copied().any(is_running) && !profile.exists() && !socket.exists()
        });
    }
}

#[test]
fn a_daemon_of_another_build_is_replaced() {
    let visit = Visit::to(GO);
    let socket = visit.socket();
    visit.ok("close");
    visit.world.assert_nothing_runs();
    let older = UnixListener::bind(socket).unwrap();
    std::thread::spawn(move || {
        for mut caller in older.incoming().flatten() {
            let _ = BufReader::new(&caller).read_line(&mut String::new());
            let _ = writeln!(caller, r#"{{"build":"0.0.1","body":{{}}}}"#);
        }
    });
    visit.exits(3, "shot").says("error", "another version");
    visit.recovers();
}

#[test]
fn a_second_caller_is_answered_and_a_caller_that_leaves_frees_the_browser() {
    let visit = Visit::to(GO);
    let mut first = visit
        .world
        .spawn("see-act click Go --expect Never --timeout 600");
    eventually("the click lands", || !visit.site.heard().is_empty());
    visit.refused("shot").says("code", "busy");
    first.kill().unwrap();
    first.wait().unwrap();
    visit.ok("shot");
}

#[test]
fn an_idle_browser_closes_even_under_a_very_long_path() {
    let world = World::new().with("CREW_IDLE_SECONDS", "1");
    let dir = world.root().join(vec!["deep".repeat(40); 8].join("/"));
    let visit = Visit::with(world.with("CREW_DIR", dir.to_str().unwrap()), GO, "");
    visit.world.assert_nothing_runs();
}

/// An ordinary user's sandbox may be refused by the system.
/// Then the way on must be named, and must work.
#[test]
fn an_ordinary_user_can_drive_both_browsers() {
    const NOBODY: u32 = 65_534;
    let world = World::new();
    world.write("index.html", GO);
    assert!(
        Command::new("cp")
            .args(["see-act", "crew"].map(|name| programs().join(name)))
            .arg(world.path(""))
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(world.root(), fs::Permissions::from_mode(0o777)).unwrap();
    for browser in ["chromium-headless-shell", "chromium"] {
        let see = |words: &[&str], no_sandbox| {
            let mut command = Command::new(world.path("see-act"));
            command
                .args(words)
                .current_dir(world.path(""))
                .env("HOME", world.root())
                .env("CREW_HOME", world.root().join("home"));
            command
                .env("CREW_BROWSER", browser)
                .env("CREW_NO_SANDBOX", no_sandbox)
                .env("PATH", "/usr/bin:/bin");
            if rustix::process::geteuid().is_root() {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.output().unwrap()
        };
        let opened = see(&["open", "."], "");
        if !opened.status.success() {
            assert!(
                String::from_utf8_lossy(&opened.stderr).contains("CREW_NO_SANDBOX=1"),
                "{opened:?}"
            );
            assert!(see(&["open", "."], "1").status.success());
        }
        assert!(see(&["click", "Go"], "").status.success() && see(&["close"], "").status.success());
    }
}
