//! Where a role or a project's command runs: a home and a temporary folder of its own, and a fence.

mod git_variables;
mod grants;
mod registries;
mod registry_variables;
mod spare_caches;

use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::secrets::without_credentials;
use crew_evidence::{Context, Fencing, IoContext, Result, Secrets, real_path};
use crew_process::{Fence, ProcessEnv, RUNTIME_VARIABLE, Scratch};
use walkdir::WalkDir;

use self::grants::{CACHES, DEVICES, GrantLimits, TOOL_SETTINGS, TOOLCHAINS};
use crate::home::shared_folder;
use crate::variables::{DATABASE_VARIABLE, Secrecy, secrecy};

pub use self::registry_variables::variables_named_in;

const PROGRAMS: [&str; 5] = [
    "crew",
    "see-act",
    "term-act",
    "serve-artifact",
    "edit-image",
];

#[derive(Clone, Copy, PartialEq)]
pub enum SandboxKind {
    /// Set-up, on a commit of the branch.
    /// It gets the sign-ins to package registries, and packages' scripts are off.
    Installer,
    /// It works on source, so it gets the toolchains' caches.
    Builder,
    /// Hazel, and the programs that she runs.
    Blind,
}

/// What a project adds to its sandboxes, and what it keeps out of them.
#[derive(Clone, Debug, Default)]
pub struct SandboxSettings {
    /// The person's own checkout, which is never granted along with something else.
    pub repo: Option<PathBuf>,
    /// Folders that may be read and run.
    pub toolchains: Vec<PathBuf>,
    /// Folders that may be written, except in a blind sandbox.
    pub caches: Vec<PathBuf>,
    /// Variables that are passed although their names mark them as secret.
    pub passed_variables: Vec<String>,
    /// Variables that the project's registry settings name.
    /// Only the installer gets those that are secret.
    pub registry_variables: Vec<String>,
}

/// Its folders go when it is dropped.
pub struct Sandbox {
    scratch: Scratch,
    env: ProcessEnv,
    limits: GrantLimits,
    fence: Fence,
    /// The strongest that can be had here.
    rules: SandboxRules,
    is_breached: bool,
    /// The person has a sign-in to a package registry, and it was left out.
    lacks_registry_sign_ins: bool,
    passed: Vec<String>,
}

/// What holds for every sandbox in one home, whatever the project.
pub struct SandboxRules {
    /// The strongest fence that this machine and `crew.toml` allow.
    pub strongest_fence: Fencing,
    /// The variables that sign an agent in. No installer gets them.
    pub agent_keys: Vec<&'static str>,
}

fn link(real: &Path, own: &Path) -> std::io::Result<()> {
    own.parent().map_or(Ok(()), fs::create_dir_all)?;
    std::os::unix::fs::symlink(real, own)
}

impl Sandbox {
    pub fn new(
        context: &Context,
        rules: SandboxRules,
        settings: &SandboxSettings,
        kind: SandboxKind,
    ) -> Result<Self> {
        let env = context.env();
        let scratch = Scratch::new(env).or_cannot("make a folder in", "/tmp".as_ref())?;
        let persons_home = env
            .variable("HOME")
            .filter(|home| !home.is_empty())
            .map(|home| real_path(home.as_ref()));
        let limits = GrantLimits {
            forbidden: settings
                .repo
                .as_deref()
                .into_iter()
                .chain([context.home(), &shared_folder(context)])
                .map(real_path)
                .collect(),
            too_wide: persons_home
                .iter()
                .cloned()
                .chain(["/tmp".into()])
                .collect(),
        };
        let mut readable = limits.programs(env);
        readable.extend(PROGRAMS.map(|name| env.helper_program().with_file_name(name)));
        let devices = DEVICES.split(' ').map(PathBuf::from);
        let mut writable: Vec<_> = devices.filter(|device| limits.allow(device)).collect();
        writable.push(scratch.path().to_owned());
        let fence = Fence {
            readable,
            writable,
            is_isolated: false,
        };
        let passed = settings.passed_variables.clone();
        let mut sandbox = Self {
            scratch,
            env: git_variables::without_sign_ins(env),
            limits,
            fence,
            rules,
            is_breached: false,
            lacks_registry_sign_ins: false,
            passed,
        };
        sandbox
            .fill_home(persons_home.as_deref(), kind, context.secrets())
            .or_cannot("write in", sandbox.scratch.path())?;
        let caches = match kind {
            SandboxKind::Blind => &[][..],
            SandboxKind::Installer | SandboxKind::Builder => &settings.caches,
        };
        for folder in settings.toolchains.iter().chain(caches) {
            sandbox.is_breached |= !sandbox.limits.allow(folder);
            if settings.caches.contains(folder) {
                sandbox.may_write(folder)
            } else {
                sandbox.may_read(folder)
            }
        }
        if kind != SandboxKind::Blind {
            sandbox
                .link_spare_caches(&real_path(context.home()).join("caches"))
                .or_cannot("write in", sandbox.scratch.path())?;
        }
        sandbox
            .allot_registry_variables(
                persons_home.as_deref(),
                &settings.registry_variables,
                kind,
                context.secrets(),
            )
            .or_cannot("write in", sandbox.scratch.path())?;
        sandbox.put_on_path(env.helper_program().parent().unwrap_or(Path::new("/")));
        Ok(sandbox)
    }

    /// Links the person's toolchains into the private home, so that tools find
    /// them where they always do.
    fn fill_home(
        &mut self,
        persons_home: Option<&Path>,
        kind: SandboxKind,
        secrets: &Secrets,
    ) -> std::io::Result<()> {
        let home = self.home();
        let temporary = self.path("tmp");
        fs::create_dir(&home)?;
        fs::create_dir(&temporary)?;
        for (name, real) in self.found_in(persons_home, TOOLCHAINS) {
            link(&real, &home.join(name))?;
            self.may_read(real);
        }
        if kind != SandboxKind::Blind {
            for (name, real) in self.found_in(persons_home, CACHES) {
                link(&real, &home.join(name))?;
                self.may_write(real);
            }
            for (name, real) in self.found_in(persons_home, TOOL_SETTINGS) {
                self.lend_settings(&real, &home.join(name), kind, secrets)?;
            }
        }
        if kind != SandboxKind::Installer {
            self.strip_registry_variables();
        }
        let own = [
            ("HOME", home.clone()),
            ("TMPDIR", temporary),
            ("CREW_HOME", home.join(".crew")),
            (RUNTIME_VARIABLE, self.path("run")),
        ];
        let mut env = self.env.clone().keeping(|name| {
            !name.starts_with("XDG_")
                && !["CARGO_HOME", "CARGO_TARGET_DIR", "TMP", "TEMP", "OLDPWD"].contains(&name)
        });
        for (name, path) in own {
            env = env.with_variable(name, path);
        }
        self.env = env;
        Ok(())
    }

    /// Those of a list of paths that the person's home has and that may be granted,
    /// with where each really is.
    fn found_in(
        &self,
        persons_home: Option<&Path>,
        list: &'static str,
    ) -> Vec<(&'static str, PathBuf)> {
        let find = |name: &'static str| {
            let moved = || {
                Some(
                    Path::new(self.env.variable("CARGO_HOME")?).join(name.strip_prefix(".cargo/")?),
                )
            };
            let real = moved().or(persons_home.map(|home| home.join(name)))?;
            (real.exists() && self.limits.allow(&real)).then_some((name, real))
        };
        list.split(' ').filter_map(find).collect()
    }

    /// Gives the private home a file or folder of a package manager's settings, without its
    /// sign-ins unless it installs.
    fn lend_settings(
        &mut self,
        real: &Path,
        own: &Path,
        kind: SandboxKind,
        secrets: &Secrets,
    ) -> std::io::Result<()> {
        let files = WalkDir::new(real)
            .follow_links(true)
            .max_depth(1)
            .into_iter()
            .flatten();
        for file in files.filter(|entry| entry.file_type().is_file()) {
            let copy = if file.depth() == 0 {
                own.to_owned()
            } else {
                own.join(file.file_name())
            };
            let Ok(text) = crate::home::read_settings(file.path()) else {
                continue;
            };
            let stripped = registries::without_sign_ins(&text, secrets);
            self.lacks_registry_sign_ins |= stripped != text && kind != SandboxKind::Installer;
            copy.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(
                copy,
                if kind == SandboxKind::Installer {
                    text
                } else {
                    stripped
                },
            )?;
        }
        Ok(())
    }

    fn strip_registry_variables(&mut self) {
        let env = self.env.clone();
        for name in env
            .names()
            .filter(|name| registries::is_a_registry_variable(name))
        {
            let value = env.variable(name).unwrap_or_default();
            let stripped = without_credentials(value);
            if stripped != value && !self.passed.iter().any(|passed| passed == name) {
                self.lacks_registry_sign_ins = true;
                self.env = self.env.clone().with_variable(name, stripped);
            }
        }
    }

    pub fn lacks_registry_sign_ins(&self) -> bool {
        self.lacks_registry_sign_ins
    }

    /// A place in its own folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    pub fn may_read(&mut self, path: impl Into<PathBuf>) {
        self.fence.readable.push(path.into());
    }

    pub fn may_write(&mut self, path: impl Into<PathBuf>) {
        self.fence.writable.push(path.into());
    }

    pub fn may_run(&mut self, program: &Path) {
        self.fence
            .readable
            .extend(self.limits.around_program(program));
    }

    /// Grants a product's own tree, unless that is as wide as a home. Returns whether it did.
    pub fn may_show_the_product(&mut self, tree: &Path) -> bool {
        let is_narrow = !self
            .limits
            .too_wide
            .iter()
            .any(|wide| wide.starts_with(tree));
        if is_narrow {
            self.may_read(tree);
        }
        is_narrow
    }

    /// Records that it has been granted files that its fence is there to keep from it.
    pub fn breach(&mut self) {
        self.is_breached = true;
    }

    pub fn put_on_path(&mut self, folder: &Path) {
        self.set(
            "PATH",
            format!(
                "{}:{}",
                folder.display(),
                self.env.variable("PATH").unwrap_or("/usr/bin:/bin")
            ),
        );
    }

    pub fn set(&mut self, name: &str, value: impl Into<std::ffi::OsString>) {
        self.env = self.env.clone().with_variable(name, value);
        self.passed.push(name.to_owned());
    }

    pub fn fencing(&self) -> Fencing {
        self.rules.strongest_fence.min(if self.is_breached {
            Fencing::Checked
        } else {
            Fencing::Enforced
        })
    }

    /// What a program starts in.
    /// It gets the variables that are at most this secret, and those that `also` picks.
    pub fn env(&self, folder: &Path, most: Secrecy, also: impl Fn(&str) -> bool) -> ProcessEnv {
        let is_passed = |name: &str| {
            name != DATABASE_VARIABLE && self.passed.iter().any(|passed| passed == name)
        };
        let env = self
            .env
            .clone()
            .keeping(|name| secrecy(name) <= most || is_passed(name) || also(name));
        env.in_folder(folder)
            .with_variable("PWD", folder)
            .within((self.rules.strongest_fence == Fencing::Enforced).then(|| self.fence.clone()))
    }
}
