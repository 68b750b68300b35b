//! A scratch world for one test, and the built programs run in it.

#[path = "../../common/store/src/queue/tests/server.rs"]
mod postgres;
mod site;
mod team;

use std::fs;
use std::ops::Index;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use self::postgres::Server;
pub use self::site::Site;
pub use self::team::{TERMINAL, TRIES, Team, WEB_POINTS};

pub struct World {
    root: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

/// A JSON reply.
#[derive(Debug)]
pub struct Reply(pub Value);

impl Index<&str> for Reply {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        &self.0[key]
    }
}

impl Reply {
    /// A string as it is, a list of strings as lines, and anything else as JSON.
    /// Of a command that was started with `--json`, once it has ended.
    pub fn of(run: Child) -> Self {
        Self(serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap())
    }

    pub fn text(&self, key: &str) -> String {
        match &self[key] {
            Value::String(text) => text.clone(),
            Value::Array(lines) if lines.iter().all(Value::is_string) => lines
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join("\n"),
            other => other.to_string(),
        }
    }

    pub fn path(&self, key: &str) -> PathBuf {
        self[key]
            .as_str()
            .unwrap_or_else(|| panic!("no {key} in {}", self.0))
            .into()
    }

    pub fn file(&self, key: &str) -> String {
        fs::read_to_string(self.path(key)).unwrap()
    }

    pub fn frame(&self) -> image::RgbaImage {
        image::open(self.path("screenshot")).unwrap().into_rgba8()
    }

    #[track_caller]
    pub fn says(&self, key: &str, words: &str) -> &Self {
        assert!(
            self.text(key).contains(words),
            "wanted {words:?} in {key} of {}",
            self.0
        );
        self
    }

    #[track_caller]
    pub fn lacks(&self, key: &str, words: &str) -> &Self {
        assert!(
            !self.text(key).contains(words),
            "wanted no {words:?} in {key} of {}",
            self.0
        );
        self
    }
}

pub const PROGRAMS: [&str; 5] = [
    "crew",
    "see-act",
    "term-act",
    "serve-artifact",
    "edit-image",
];

/// A path from the root of the project.
pub fn in_project(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub fn fixture(name: &str) -> String {
    format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn programs() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_crew")).parent().unwrap()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "never came to be: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn signal(process: u32, signal: rustix::process::Signal) {
    let _ = rustix::process::kill_process(
        rustix::process::Pid::from_raw(process as i32).unwrap(),
        signal,
    );
}

pub fn kill(process: u32) {
    signal(process, rustix::process::Signal::KILL);
}

pub fn is_running(process: u32) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat"))
        .is_ok_and(|stat| !stat.rsplit(')').next().unwrap().starts_with(" Z"))
}

impl World {
    pub fn new() -> Self {
        let world = Self {
            root: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        };
        fs::create_dir(world.path("")).unwrap();
        world
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// The phase directory.
    pub fn dir(&self) -> PathBuf {
        self.root().join("phase")
    }

    /// In the working directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join("work").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Written by a child, because a file that any thread here has open for writing cannot be run.
    pub fn script(&self, name: &str, body: &str) {
        let draft = self.write(&format!("{name}.draft"), format!("#!/bin/sh\n{body}\n"));
        assert!(
            Command::new("cp")
                .arg(&draft)
                .arg(self.path(name))
                .status()
                .unwrap()
                .success()
        );
        fs::remove_file(draft).unwrap();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// `line` is split as a shell would, and its first word names one of the five programs.
    pub fn command(&self, line: &str) -> Command {
        let words = shell_words::split(line).unwrap();
        let mut command = Command::new(programs().join(&words[0]));
        command
            .args(&words[1..])
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .env_remove("CREW_ATTEMPT");
        command
            .env_remove("CREW_DATABASE_URL")
            .env_remove("CREW_LOG")
            .env_remove("CREW_SHARED_DIR");
        command
            .env("CREW_HOME", self.root().join("home"))
            .env("CREW_DIR", self.dir())
            .envs(self.variables.iter().cloned());
        command
    }

    /// `sh -c`, with the five programs first on PATH.
    /// Returns the exit status, and stdout and stderr together.
    pub fn shell(&self, script: &str) -> (Option<i32>, String) {
        let ours = self.command("crew");
        let mut shell = Command::new("sh");
        shell.env("PATH", format!("{}:{}", programs().display(), env!("PATH")));
        for (name, value) in ours.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        let done = shell
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .args(["-c", &format!("exec 2>&1\n{script}")])
            .output()
            .unwrap();
        (
            done.status.code(),
            String::from_utf8_lossy(&done.stdout).into_owned(),
        )
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.command(line)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    }

    /// Stdout and then stderr, as a person would see them.
    #[track_caller]
    pub fn plain(&self, exit: i32, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(exit), "{line}: {said}");
        said
    }

    #[track_caller]
    pub fn exits(&self, exit: i32, line: &str) -> Reply {
        let output = self
            .command(&line.replacen(' ', " --json ", 1))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert_eq!(
            output.status.code(),
            Some(exit),
            "{line}: {said}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(
            said.chars().count() <= 30_000 && said.lines().count() == 1,
            "{line}: {said}"
        );
        let reply = Reply(serde_json::from_str(&said).unwrap());
        assert_eq!(
            (&reply["ok"], &reply["exit"]),
            (&(exit == 0).into(), &exit.into())
        );
        assert!(
            exit == 0
                || ["code", "error", "hint"]
                    .iter()
                    .all(|key| reply[key].as_str().is_some_and(|text| !text.is_empty())),
            "{said}"
        );
        reply
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Reply {
        self.exits(0, line)
    }

    /// What an expression gives in the page that is open.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        self.ok(&format!("see-act eval {}", shell_words::quote(expression)))["result"].clone()
    }

    /// The lines of a file of the record.
    pub fn lines(&self, name: &str) -> Vec<Value> {
        fs::read_to_string(self.dir().join(name))
            .unwrap_or_default()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Files of the record and the home that hold this text.
    pub fn files_holding(&self, text: &str) -> String {
        let found = Command::new("grep")
            .args(["-rlF", "--", text])
            .args([self.dir(), self.root().join("home")])
            .output()
            .unwrap();
        String::from_utf8(found.stdout).unwrap()
    }

    /// Live processes that were started in this world, with their command lines.
    pub fn processes(&self) -> Vec<(u32, String)> {
        let mark = format!("CREW_HOME={}\0", self.root().join("home").display());
        let read = |process: u32, file| {
            String::from_utf8_lossy(
                &fs::read(format!("/proc/{process}/{file}")).unwrap_or_default(),
            )
            .into_owned()
        };
        let all = fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        all.filter(|process| read(*process, "environ").contains(&mark))
            .map(|process| (process, read(process, "cmdline").replace('\0', " ")))
            .collect()
    }

    #[track_caller]
    pub fn process(&self, words: &str) -> u32 {
        self.processes()
            .iter()
            .find(|(_, line)| line.contains(words))
            .unwrap_or_else(|| panic!("no {words} in {:?}", self.processes()))
            .0
    }

    #[track_caller]
    pub fn assert_nothing_runs(&self) {
        eventually("every process has ended", || self.processes().is_empty());
    }
}

/// Every test also shows that closing leaves no process behind.
impl Drop for World {
    fn drop(&mut self) {
        for line in ["see-act close", "term-act stop"] {
            let _ = self.command(line).output();
        }
        if std::thread::panicking() {
            for (process, _) in self.processes() {
                kill(process);
            }
        } else {
            self.assert_nothing_runs();
        }
    }
}
