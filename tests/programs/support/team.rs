//! A crew home whose agent is a script, and a small project in git for it to work on.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command};

use super::{Reply, Site, World, eventually};

/// It runs the file that is named for its phase, with its prompt in `$prompt`.
const AGENT: &str = r#"here=$(dirname "$0"); prompt=$(cat); . "$here/tools"; hold "$CREW_PHASE"; . "$here/$CREW_PHASE""#;
/// `tell` hands its stdin to the test. `hold NAME` waits for ever, if the test has asked for that.
const TOOLS: &str = r#"tell() { curl -sS --noproxy '*' -H Expect: --data-binary @- ORIGIN/tell; }
hold() { if [ -e "FOLDER/hold-$1" ]; then curl -sS --noproxy '*' "ORIGIN/held?$1"; fi; }
greet_with() { printf '#!/bin/sh\nword=%s\necho "$word, $1"\n' "$1" > src/greet; }
told() { printf '%s' "$prompt" | grep -q "$1"; }
judge() { verdict=$1; shift; crew verdict "$verdict" --summary Tried "$@" $(for point in $POINTS; do echo "--point=$point=pass:${CITED:-1}:Seen"; done) >&2; echo "VERDICT: $verdict"; }
POINTS='discoverability help-accuracy defaults happy-path malformed-input error-quality exit-behavior output-clarity state-effects repeatability feel'
"#;
pub const TRIES: &str = "term-act run -- greet Ada >&2; crew observe Greeted >&2\n";
const USUAL: [(&str, &str); 7] = [
    (
        "triage",
        "echo 'experiential: yes'; echo 'terminal_targets: [\"greet Ada\"]'; echo 'layer: engine'",
    ),
    (
        "map",
        r#"echo 'card: {"goal": "Spell it properly", "files": ["src"]}'"#,
    ),
    ("build", "greet_with Hello"),
    ("docs", ""),
    ("review", "echo 'VERDICT: PASS'"),
    (
        "qa",
        "term-act run -- greet Ada >&2; judge PASS --saw Greeted",
    ),
    ("security", "echo 'VERDICT: PASS'"),
];
pub const TERMINAL: &str = "--environment-type terminal --build 'sh build.sh' --cli dist/greet";

pub const WEB_POINTS: &str =
    "POINTS='alignment spacing hierarchy composition balance finish correctness feel'";

pub struct Team {
    pub world: World,
    pub site: Site,
}

impl Team {
    /// The project is a bare repo, `shop.git`, and a person's clone of it is `mine`.
    pub fn new(flags: &str) -> Self {
        Self::in_world(World::new(), flags)
    }

    pub fn in_world(world: World, flags: &str) -> Self {
        let team = Self {
            world: world
                .with("GIT_CONFIG_GLOBAL", "/dev/null")
                .with("CREW_LEASE_SECONDS", "3"),
            site: Site::new(""),
        };
        team.world.write(
            "agent/tools",
            TOOLS
                .replace("ORIGIN", &team.site.origin)
                .replace("FOLDER", &team.world.path("agent").to_string_lossy()),
        );
        team.world.script("agent/agent", AGENT);
        for (phase, script) in USUAL {
            team.script(phase, script);
        }
        team.git("init -q --bare -b main shop.git");
        team.git("clone -q shop.git mine");
        let files = [
            ("src/greet", "#!/bin/sh\necho Helo $1\n"),
            ("src/notes", "SOURCE-ONLY\n"),
            (
                "build.sh",
                "mkdir -p dist && cp src/greet dist && chmod +x dist/greet\n",
            ),
            ("README.md", "Run `greet NAME`.\n"),
            (".gitignore", "dist/\n"),
        ];
        team.commit(&files);
        team.world.ok("crew init --agent-command agent/agent");
        team.world
            .ok(&format!("crew project add shop --repo shop.git {flags}"));
        team
    }

    pub fn script(&self, phase: &str, lines: &str) {
        self.world
            .write(&format!("agent/{phase}"), format!("{lines}\n"));
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.world.path(""))
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]);
        let done = git
            .args(shell_words::split(line).unwrap())
            .output()
            .unwrap();
        assert!(
            done.status.success(),
            "git {line}: {}",
            String::from_utf8_lossy(&done.stderr)
        );
        String::from_utf8(done.stdout)
            .unwrap()
            .trim_end()
            .to_owned()
    }

    /// A person pushes these files to main.
    pub fn commit(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            self.world.write(&format!("mine/{name}"), text);
        }
        self.push(".");
    }

    /// A person commits only these paths, and pushes them to main.
    pub fn push(&self, paths: &str) {
        self.git(&format!("-C mine add -A {paths}"));
        self.git("-C mine commit -qm Work");
        self.git("-C mine push -q origin HEAD:main");
    }

    pub fn tip(&self) -> String {
        self.git("-C shop.git rev-parse main")
    }

    #[track_caller]
    pub fn task(&self, id: u64) -> Reply {
        self.world.ok(&format!("crew task show {id}"))
    }

    pub fn on_main(&self, file: &str) -> String {
        self.git(&format!("-C shop.git show main:{file}"))
    }

    /// Works until idle, and shows task 1.
    #[track_caller]
    pub fn run(&self) -> Reply {
        self.world.ok("crew run --until-idle");
        self.world.ok("crew task show 1")
    }

    #[track_caller]
    pub fn run_task(&self, flags: &str) -> Reply {
        self.world.ok(&format!(
            "crew task add shop 'The greeting is misspelt' {flags}"
        ));
        self.run()
    }

    #[track_caller]
    pub fn resume(&self, flags: &str) -> Reply {
        self.world.ok(&format!("crew task resume 1 {flags}"));
        self.run()
    }

    /// Starts a worker, and returns once something of its calls `hold NAME`.
    /// No later call of that will wait.
    pub fn work_until(&self, name: &str) -> Child {
        let flag = self.world.write(&format!("agent/hold-{name}"), "");
        let worker = self.world.spawn("crew run --until-idle");
        eventually(&format!("{name} is reached"), || {
            !self.site.requests(&format!("/held?{name}")).is_empty()
        });
        fs::remove_file(flag).unwrap();
        worker
    }

    /// Shell words that give a project's command or a hook the agent's tools.
    pub fn tools(&self) -> String {
        format!(". {};", self.world.path("agent/tools").display())
    }

    pub fn kept(&self, name: &str) -> PathBuf {
        self.world.root().join("home/evidence/tasks/1").join(name)
    }

    pub fn prompts(&self, phase: &str) -> Vec<String> {
        let mut files: Vec<_> = fs::read_dir(self.kept("turns"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        files.sort();
        let is_wanted = |file: &&PathBuf| {
            file.file_name().unwrap().to_str().is_some_and(|name| {
                name.contains(&format!("-{phase}-")) && name.ends_with(".prompt.md")
            })
        };
        files
            .iter()
            .filter(is_wanted)
            .map(|file| fs::read_to_string(file).unwrap())
            .collect()
    }
}

impl Reply {
    #[track_caller]
    pub fn is_done(&self) -> &Self {
        assert_eq!(self["state"], "done", "{}", self.0);
        self
    }

    #[track_caller]
    pub fn is_parked(&self, code: &str, words: &str) -> &Self {
        assert_eq!(self["park_code"], code, "{}", self.0);
        self.says("reason", words).says("way_on", "crew task")
    }
}
