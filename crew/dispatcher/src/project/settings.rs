//! A project's fields, defined once. Its flags, its help and the keys of `crew api` all follow.

use std::path::{Component, Path, PathBuf};

use crew_agents::{Globs, SandboxSettings};
use crew_evidence::argument::Assignment;
use crew_evidence::{Secrets, Surface};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serve_artifact::Proxy;

/// A field's title is the name of its value in the help.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// The git repo
    #[schemars(title = "PATH|URL")]
    pub repo: String,
    /// The branch that changes land on [default: the repo's own default]
    #[schemars(title = "NAME")]
    pub branch: String,
    /// Where a person meets it. With null, there is no experiential QA [default: null]
    #[schemars(title = "artifact|terminal|null")]
    pub environment_type: Option<Surface>,
    /// How it is deployed. `artifact` also means that surface, whatever the environment type
    #[schemars(title = "TYPE")]
    pub deploy_type: Option<String>,
    /// Whether to capture a visual baseline before each change [default: null, which is off]
    #[schemars(title = "true|false|null")]
    pub visual_protocol: Option<bool>,
    /// How many tasks may run at once, from 1 to 100 [default: 2]
    #[schemars(title = "N")]
    pub simultaneity: u32,
    /// Launch no task
    #[schemars(title = "true|false")]
    pub quiesced: bool,
    /// Runs once in each checkout, and again when a lockfile changes: `npm ci`, say
    #[schemars(title = "CMD")]
    pub setup: Option<String>,
    /// An untracked file of the repo that each checkout needs, such as .env.local
    #[schemars(title = "FILE")]
    pub copy: Vec<String>,
    /// Builds the product
    #[schemars(title = "CMD")]
    pub build: Option<String>,
    /// A check that must exit 0 in every round
    #[schemars(title = "NAME=CMD")]
    pub gate: Vec<Assignment>,
    /// A check that runs only when a card names it in `live`
    #[schemars(title = "NAME=CMD")]
    pub live_gate: Vec<Assignment>,
    /// A check that runs only when a person has set the card's `hardware`
    #[schemars(title = "NAME=CMD")]
    pub hardware_gate: Vec<Assignment>,
    /// A change to such a file is of release grade
    #[schemars(title = "GLOB")]
    pub release_glob: Vec<String>,
    /// A check that runs only at release grade
    #[schemars(title = "NAME=CMD")]
    pub release_gate: Vec<Assignment>,
    /// The folder of the built product
    #[schemars(title = "DIR")]
    pub artifact: Option<String>,
    /// The built program. Hazel finds it on PATH by its file name
    #[schemars(title = "PATH")]
    pub cli: Option<String>,
    /// Starts the app on the free port in $PORT
    #[schemars(title = "CMD")]
    pub serve: Option<String>,
    /// The app is ready once this answers below 400 [default: /]
    #[schemars(title = "PATH")]
    pub ready: Option<String>,
    /// Where the prelude and saved journeys begin, in an app that `serve` starts [default: /]
    #[schemars(title = "PATH")]
    pub first_page: Option<String>,
    /// Pass this path of the artifact to a backend
    #[schemars(title = "PREFIX=URL")]
    pub proxy: Vec<Proxy>,
    /// Runs before each QA attempt, with the app's origin in $CREW_URL
    #[schemars(title = "CMD")]
    pub before: Option<String>,
    /// A journey that runs before Hazel and outside her budget: signing in, say
    #[schemars(title = "JOURNEY")]
    pub qa_prelude: Option<PathBuf>,
    /// Saved journeys, which code plays in every round. A bug's reproduction is added to the first folder that is in the repo
    #[schemars(title = "FILE|DIR")]
    pub journey: Vec<PathBuf>,
    /// A list of known findings, as for `crew qa --accept`. They block no change
    #[schemars(title = "FILE")]
    pub qa_accept: Option<PathBuf>,
    /// Explore each change for this long, such as 60s, before any model judges it
    #[schemars(title = "TIME")]
    pub explore: Option<crew_judge::Budget>,
    /// Exploring never presses a control with these words
    #[schemars(title = "WORDS")]
    pub avoid: Vec<String>,
    /// A file whose text goes in Hazel's prompt
    #[schemars(title = "FILE")]
    pub qa_notes: Option<PathBuf>,
    /// Hazel's steps on each viewport, or invocations in a terminal [default: 8]
    #[schemars(title = "N")]
    pub qa_steps: u32,
    /// Lets Hazel's pages reach a backend elsewhere
    #[schemars(title = "URL")]
    pub allow_origin: Vec<String>,
    /// Merge into the branch, or push crew/<task> for a pull request [default: merge]
    #[schemars(title = "merge|branch")]
    pub land: Land,
    /// Runs after landing, with $CREW_BRANCH and the path of a Markdown report in $CREW_REPORT
    #[schemars(title = "CMD")]
    pub on_land: Option<String>,
    /// Run any on-land command as one that begins with `gh` runs: as you, with no file of the repo checked out
    #[schemars(title = "true|false")]
    pub on_land_unfenced: bool,
    /// After each merge, the build is swapped into this folder
    #[schemars(title = "DIR")]
    pub publish_dir: Option<PathBuf>,
    /// Have `crew watch` file a chore when the branch moves [default: only for the project named dashboard]
    #[schemars(title = "true|false")]
    pub watch: Option<bool>,
    /// This is the crew's own repo. `crew watch` files an upgrade for a new tip, for a new tag, or when a project needs one
    #[schemars(title = "branch|tags|on-demand")]
    pub upgrade_from: Option<Channel>,
    /// Installs the crew's programs in $CREW_STAGING/bin, for an upgrade [default: cargo install]
    #[schemars(title = "CMD")]
    pub install: Option<String>,
    /// A task parks once its agents have cost this many US dollars
    #[schemars(title = "USD")]
    pub cost_cap: Option<f64>,
    /// The same in tokens, for an agent that reports no cost
    #[schemars(title = "N")]
    pub token_cap: Option<u64>,
    /// The time limit of set-up, the build and each gate [default: 1800]
    #[schemars(title = "SECONDS")]
    pub command_timeout: u32,
    /// Park a task rather than run it without an enforced fence
    #[schemars(title = "true|false")]
    pub require_fence: bool,
    /// Another folder that fenced roles and builds may read and run
    #[schemars(title = "DIR")]
    pub toolchain: Vec<PathBuf>,
    /// Another folder that builds and roles may write, except Hazel and the programs that she runs
    #[schemars(title = "DIR")]
    pub cache: Vec<PathBuf>,
    /// A variable that they get although its name marks it as a key or a token
    #[schemars(title = "NAME")]
    pub pass_env: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Land {
    Merge,
    Branch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    Branch,
    Tags,
    OnDemand,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            repo: String::new(),
            branch: String::new(),
            environment_type: None,
            deploy_type: None,
            visual_protocol: None,
            simultaneity: 2,
            quiesced: false,
            setup: None,
            copy: Vec::new(),
            build: None,
            gate: Vec::new(),
            live_gate: Vec::new(),
            hardware_gate: Vec::new(),
            release_glob: Vec::new(),
            release_gate: Vec::new(),
            artifact: None,
            cli: None,
            serve: None,
            ready: None,
            first_page: None,
            proxy: Vec::new(),
            before: None,
            qa_prelude: None,
            journey: Vec::new(),
            qa_accept: None,
            explore: None,
            avoid: Vec::new(),
            qa_notes: None,
            qa_steps: crew_judge::agent::DEFAULT_STEPS,
            allow_origin: Vec::new(),
            land: Land::Merge,
            on_land: None,
            on_land_unfenced: false,
            publish_dir: None,
            watch: None,
            upgrade_from: None,
            install: None,
            cost_cap: None,
            token_cap: None,
            command_timeout: 1800,
            require_fence: false,
            toolchain: Vec::new(),
            cache: Vec::new(),
            pass_env: Vec::new(),
        }
    }
}

/// Whether a path stays below the folder that it is taken from.
pub fn is_within(path: &str) -> bool {
    !path.is_empty()
        && Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

impl Settings {
    /// The one resolver of a project's surface.
    pub fn surface(&self) -> Option<Surface> {
        if self.deploy_type.as_deref() == Some("artifact") {
            Some(Surface::Artifact)
        } else {
            self.environment_type
        }
    }

    /// Learns the secrets in its URLs and commands.
    pub fn register_secrets(&self, secrets: &Secrets) {
        let commands = [
            &self.setup,
            &self.build,
            &self.serve,
            &self.before,
            &self.on_land,
            &self.install,
        ];
        let gates = self.gates().map(|gate| &gate.value);
        for text in commands
            .into_iter()
            .flatten()
            .chain(gates)
            .chain(&self.allow_origin)
            .chain([&self.repo])
        {
            secrets.learn_from(text);
        }
    }

    /// The folder of the built product, from the root of a checkout.
    pub fn product(&self) -> Option<&Path> {
        self.artifact
            .as_deref()
            .map(Path::new)
            .or_else(|| Path::new(self.cli.as_deref()?).parent())
    }

    pub fn first_page(&self) -> &str {
        self.first_page.as_deref().unwrap_or("/")
    }

    /// None if it is reached by a URL.
    pub fn local_repo(&self) -> Option<&Path> {
        crate::repo_address::local_path(&self.repo)
    }

    pub fn sandbox(&self) -> SandboxSettings {
        SandboxSettings {
            repo: self.local_repo().map(Path::to_owned),
            toolchains: self.toolchain.clone(),
            caches: self.cache.clone(),
            passed_variables: self.pass_env.clone(),
            registry_variables: Vec::new(),
        }
    }

    fn gates(&self) -> impl Iterator<Item = &Assignment> {
        [
            &self.gate,
            &self.live_gate,
            &self.hardware_gate,
            &self.release_gate,
        ]
        .into_iter()
        .flatten()
    }

    pub fn gate_named(&self, name: &str) -> Option<&Assignment> {
        self.gates().find(|gate| gate.name == name)
    }

    /// The first field that differs in `new` and cannot change while a task runs.
    pub fn changed_fixed_field(&self, new: &Self) -> Option<&'static str> {
        let fields = [
            ("repo", self.repo != new.repo),
            ("branch", self.branch != new.branch),
            ("deploy_type", self.deploy_type != new.deploy_type),
            ("publish_dir", self.publish_dir != new.publish_dir),
        ];
        fields
            .into_iter()
            .find(|(_, differs)| *differs)
            .map(|(field, _)| field)
    }

    /// The first field that breaks its rule, and the rule.
    pub fn first_invalid_field(&self) -> Option<(&'static str, &'static str)> {
        const WITHIN: &str = "give a path from the root of the repo, with no `..`";
        let is_clear = |gate: &Assignment| {
            !gate.value.trim().is_empty()
                && self.gates().filter(|other| other.name == gate.name).count() == 1
        };
        let rules = [
            (
                "repo",
                !self.repo.is_empty() && !self.repo.starts_with('-'),
                "give the path or URL of a git repo",
            ),
            (
                "simultaneity",
                (1..=100).contains(&self.simultaneity),
                "give a whole number from 1 to 100",
            ),
            (
                "qa_steps",
                (1..=1000).contains(&self.qa_steps),
                "give a whole number from 1 to 1000",
            ),
            (
                "command_timeout",
                (1..=86_400).contains(&self.command_timeout),
                "give 1 to 86400 seconds",
            ),
            (
                "cost_cap",
                self.cost_cap.is_none_or(|cap| cap > 0.0),
                "give an amount above 0, or null",
            ),
            (
                "artifact",
                self.artifact.as_deref().is_none_or(is_within),
                WITHIN,
            ),
            ("cli", self.cli.as_deref().is_none_or(is_within), WITHIN),
            ("copy", self.copy.iter().all(|file| is_within(file)), WITHIN),
            (
                "journey",
                self.journey
                    .iter()
                    .all(|path| path.is_absolute() || is_within(&path.to_string_lossy())),
                WITHIN,
            ),
            (
                "copy",
                self.copy.is_empty() || self.local_repo().is_some(),
                "it needs a repo that is a folder on this machine",
            ),
            (
                "publish_dir",
                self.publish_dir.is_none() || self.land == Land::Merge,
                "only what the crew merges is published, so `land` must be merge",
            ),
            (
                "watch",
                self.watch != Some(true) || self.upgrade_from.is_none(),
                "the crew's own repo is watched as `upgrade_from` says",
            ),
            (
                "gate",
                self.gates().all(is_clear),
                "each gate needs a command, and a name of its own",
            ),
            (
                "release_glob",
                Globs::new(&self.release_glob).is_ok(),
                "give a glob such as src/api/**",
            ),
            (
                "ready",
                self.ready.is_none() || self.serve.is_some(),
                "it is for an app that `serve` starts",
            ),
            (
                "first_page",
                self.first_page
                    .as_ref()
                    .is_none_or(|path| path.starts_with('/') && self.serve.is_some()),
                "give a /path of an app that `serve` starts",
            ),
            (
                "proxy",
                self.proxy.is_empty() || self.serve.is_none(),
                "it is for an artifact that the crew serves itself",
            ),
            (
                "allow_origin",
                self.allow_origin
                    .iter()
                    .all(|url| crew_session::origin_of_url(url).is_some()),
                "give an http:// or https:// URL",
            ),
        ];
        rules
            .into_iter()
            .find(|(_, holds, _)| !holds)
            .map(|(field, _, rule)| (field, rule))
    }
}
