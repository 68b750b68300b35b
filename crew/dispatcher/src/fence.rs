//! Where a role or a project's command lives while it runs: a home and a temporary folder of its own, and a fence.

mod grants;

use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::{Context, Fencing, IoContext, Result, real_path};
use crew_process::{Fence, RUNTIME_VARIABLE, Scratch, Surroundings};

use self::grants::{Bounds, CACHES, DEVICES, TOOL_SETTINGS, TOOLCHAINS};
use crate::config::Config;
use crate::crew::{DATABASE_VARIABLE, shared_folder};
use crate::project::Settings;
use crate::secrets::{Secrecy, secrecy};

const PROGRAMS: [&str; 5] = ["crew", "see-act", "term-act", "serve-artifact", "edit-image"];

#[derive(Clone, Copy, PartialEq)]
pub enum Tenant {
    /// It works on source, so it gets the toolchains' caches.
    Builder,
    /// Hazel, and the programs that she runs.
    Blind,
}

/// Its folders go when it is dropped.
pub struct Quarters {
    scratch: Scratch,
    around: Surroundings,
    bounds: Bounds,
    fence: Fence,
    /// The firmest that can be had here.
    ceiling: Fencing,
    is_breached: bool,
    passed: Vec<String>,
}

/// The firmest fence that this machine and `crew.toml` allow.
pub fn ceiling(config: &Config) -> Fencing {
    config.fence.unwrap_or(Fencing::Enforced).min(if Fence::is_available() {
        Fencing::Enforced
    } else {
        Fencing::Checked
    })
}

impl Quarters {
    pub fn new(context: &Context, config: &Config, project: &Settings, tenant: Tenant) -> Result<Self> {
        let around = context.surroundings();
        let scratch = Scratch::new(around).or_cannot("make a folder in", "/tmp".as_ref())?;
        let persons_home = around.variable("HOME").filter(|home| !home.is_empty()).map(|home| real_path(home.as_ref()));
        let bounds = Bounds {
            forbidden: project
                .local_repo()
                .into_iter()
                .chain([context.home(), &shared_folder(context)])
                .map(real_path)
                .collect(),
            too_wide: persons_home.iter().cloned().chain(["/tmp".into()]).collect(),
        };
        let mut fence = Fence::default();
        fence.readable = bounds.programs(around);
        fence.readable.extend(PROGRAMS.map(|name| around.helper_program().with_file_name(name)));
        fence.writable = DEVICES
            .split(' ')
            .map(PathBuf::from)
            .filter(|device| bounds.allow(device))
            .chain([scratch.path().to_owned()])
            .collect();
        let (ceiling, passed) = (ceiling(config), project.pass_env.clone());
        let mut quarters = Self { scratch, around: around.clone(), bounds, fence, ceiling, is_breached: false, passed };
        quarters.furnish(persons_home.as_deref(), tenant).or_cannot("write in", quarters.scratch.path())?;
        for folder in project.toolchain.iter().chain(project.cache.iter().filter(|_| tenant == Tenant::Builder)) {
            quarters.is_breached |= !quarters.bounds.allow(folder);
            if project.cache.contains(folder) { quarters.may_write(folder) } else { quarters.may_read(folder) }
        }
        quarters.put_on_path(around.helper_program().parent().unwrap_or(Path::new("/")));
        Ok(quarters)
    }

    /// Links the person's toolchains into the private home, so that tools find them where they always do.
    fn furnish(&mut self, persons_home: Option<&Path>, tenant: Tenant) -> std::io::Result<()> {
        let (home, temporary) = (self.home(), self.path("tmp"));
        [&home, &temporary].into_iter().try_for_each(fs::create_dir)?;
        let lists = [(TOOLCHAINS, false), (TOOL_SETTINGS, false), (CACHES, true)];
        for (list, is_written) in &lists[..if tenant == Tenant::Builder { 3 } else { 1 }] {
            for name in list.split(' ') {
                let elsewhere =
                    || Some(Path::new(self.around.variable("CARGO_HOME")?).join(name.strip_prefix(".cargo/")?));
                let Some(real) = elsewhere()
                    .or(persons_home.map(|home| home.join(name)))
                    .filter(|real| real.exists() && self.bounds.allow(real))
                else {
                    continue;
                };
                home.join(name).parent().map_or(Ok(()), fs::create_dir_all)?;
                std::os::unix::fs::symlink(&real, home.join(name))?;
                if *is_written { self.may_write(real) } else { self.may_read(real) }
            }
        }
        let own = [
            ("HOME", home.clone()),
            ("TMPDIR", temporary),
            ("CREW_HOME", home.join(".crew")),
            (RUNTIME_VARIABLE, self.path("run")),
        ];
        let around = self.around.clone().keeping(|name| {
            !name.starts_with("XDG_") && !["CARGO_HOME", "CARGO_TARGET_DIR", "TMP", "TEMP", "OLDPWD"].contains(&name)
        });
        self.around = own.into_iter().fold(around, |around, (name, path)| around.with_variable(name, path));
        Ok(())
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
        self.fence.readable.extend(self.bounds.around_program(program));
    }

    /// Records that it has been granted files that its fence is there to keep from it.
    pub fn breach(&mut self) {
        self.is_breached = true;
    }

    pub fn put_on_path(&mut self, folder: &Path) {
        self.set("PATH", format!("{}:{}", folder.display(), self.around.variable("PATH").unwrap_or("/usr/bin:/bin")));
    }

    pub fn set(&mut self, name: &str, value: impl Into<std::ffi::OsString>) {
        self.around = self.around.clone().with_variable(name, value);
        self.passed.push(name.to_owned());
    }

    pub fn fencing(&self) -> Fencing {
        self.ceiling.min(if self.is_breached { Fencing::Checked } else { Fencing::Enforced })
    }

    /// What a program starts in. It gets the variables that are at most this secret, and those that `also` picks.
    pub fn surroundings(&self, folder: &Path, most: Secrecy, also: impl Fn(&str) -> bool) -> Surroundings {
        let is_passed = |name: &str| name != DATABASE_VARIABLE && self.passed.iter().any(|passed| passed == name);
        let around = self.around.clone().keeping(|name| secrecy(name) <= most || is_passed(name) || also(name));
        around
            .in_folder(folder)
            .with_variable("PWD", folder)
            .within((self.ceiling == Fencing::Enforced).then(|| self.fence.clone()))
    }
}
