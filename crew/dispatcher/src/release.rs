//! The crew's own releases:
//! a folder for each in `releases/`, and the links `current` and `previous`.

use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crew_agents::{Agents, last_lines, shared_folder};
use crew_evidence::{Code, Context, IoContext, Result};
use crew_process::BoundedCommand;
use semver::Version;
use serde::{Serialize, Serializer};

use crate::crew::Crew;
use crate::publish::Manifest;

/// The name of the programs that a person installed, wherever they are.
pub(crate) const INSTALLED: &str = "installed";
const TIME_TO_ANSWER: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Serialize)]
pub struct Release {
    pub name: String,
    #[serde(serialize_with = "as_text")]
    pub(crate) version: Version,
    pub program: PathBuf,
}

fn as_text<S: Serializer>(version: &Version, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(version)
}

#[derive(Clone, Debug, Serialize)]
pub struct ReleaseList {
    /// Oldest first.
    pub releases: Vec<String>,
    pub current: String,
    pub previous: Option<String>,
}

impl Display for ReleaseList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for name in &self.releases {
            if *name == self.current {
                writeln!(f, "{name} (current)")?;
            } else if Some(name) == self.previous.as_ref() {
                writeln!(f, "{name} (previous)")?;
            } else {
                writeln!(f, "{name}")?;
            }
        }
        Ok(())
    }
}

/// It needs no store, so a person can go back from a release that cannot open one.
pub struct Releases {
    context: Context,
    root: PathBuf,
}

impl Releases {
    pub fn of(context: &Context) -> Self {
        Self {
            context: context.clone(),
            root: shared_folder(context),
        }
    }

    pub(crate) fn folder(&self, name: &str) -> PathBuf {
        self.root.join("releases").join(name)
    }

    pub(crate) fn staging(&self) -> PathBuf {
        self.root.join(".upgrade-staging")
    }

    pub(crate) fn program(&self, name: &str) -> PathBuf {
        if name == self.own() {
            self.own_program().to_owned()
        } else {
            self.folder(name).join("bin/crew")
        }
    }

    fn own_program(&self) -> &Path {
        self.context.env().helper_program()
    }

    /// The one that this process belongs to.
    pub(crate) fn own(&self) -> &str {
        let inside = self.own_program().strip_prefix(self.folder("")).ok();
        inside
            .and_then(|path| path.iter().next()?.to_str())
            .unwrap_or(INSTALLED)
    }

    fn linked(&self, link: &str) -> Option<String> {
        Some(
            fs::read_link(self.root.join(link))
                .ok()?
                .file_name()?
                .to_str()?
                .to_owned(),
        )
    }

    pub(crate) fn current_name(&self) -> String {
        self.linked("current").unwrap_or(INSTALLED.to_owned())
    }

    /// The one that launches tasks.
    pub fn current(&self) -> Result<Release> {
        self.release(self.current_name())
    }

    fn release(&self, name: String) -> Result<Release> {
        let program = self.program(&name);
        let version = match name.parse().or_else(|_| env!("CARGO_PKG_VERSION").parse()) {
            Ok(version) if name != INSTALLED || self.own() == INSTALLED => version,
            _ => self.version_reported_by(&program)?,
        };
        Ok(Release {
            name,
            version,
            program,
        })
    }

    /// Runs a `crew` in this home, and returns its stdout.
    pub(crate) fn ask(&self, program: &Path, arguments: &[&str]) -> Result<String> {
        let command: Vec<&Path> = [program]
            .into_iter()
            .chain(arguments.iter().map(Path::new))
            .collect();
        let done = BoundedCommand::new(self.context.env(), TIME_TO_ANSWER, self.context.cancel())
            .run(&command);
        let done = done.or_cannot("run", program)?;
        if done.has_succeeded() {
            return Ok(done.stdout.trim().to_owned());
        }
        let said = format!(
            "`{} {}` {}\n{}",
            program.display(),
            arguments.join(" "),
            done.ending,
            last_lines(&done.stderr, 20)
        );
        Err(Code::WouldNotStart.because(
            said.trim_end(),
            "`crew release list` lists the other releases.",
        ))
    }

    pub(crate) fn version_reported_by(&self, program: &Path) -> Result<Version> {
        let said = self.ask(program, &["--version"])?;
        said.strip_prefix("crew ")
            .and_then(|version| version.parse().ok())
            .ok_or_else(|| {
                Code::WouldNotStart.because(
                    format!("{} gives its version as {said:?}", program.display()),
                    "Install it again.",
                )
            })
    }

    pub fn list(&self) -> ReleaseList {
        let names = fs::read_dir(self.folder(""))
            .into_iter()
            .flatten()
            .flatten();
        let mut versions: Vec<Version> = names
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect();
        versions.sort();
        let releases = [INSTALLED.to_owned()]
            .into_iter()
            .chain(versions.iter().map(Version::to_string))
            .collect();
        ReleaseList {
            releases,
            current: self.current_name(),
            previous: self.linked("previous"),
        }
    }

    /// Loads all that this program's workflows need:
    /// the home's settings, each role, each agent and the store.
    pub fn check(&self) -> Result<Release> {
        Agents::read(&self.context)?;
        // A migration may be waiting for the very upgrade that asks.
        if let Err(failure) = Crew::open(&self.context)
            && failure.code != Code::Busy
        {
            return Err(failure);
        }
        self.release(self.own().to_owned())
    }

    /// To the previous release, or the one that is named. Running tasks finish where they are.
    pub fn roll_back(&self, to: Option<&str>) -> Result<Release> {
        let ReleaseList {
            releases, previous, ..
        } = self.list();
        let missing = |what: String| Code::Missing.because(what, "`crew release list` lists them.");
        let name = to
            .map(str::to_owned)
            .or(previous)
            .ok_or_else(|| missing("there is no earlier release".to_owned()))?;
        if !releases.contains(&name) {
            return Err(missing(format!("there is no release {name}")));
        }
        self.version_reported_by(&self.program(&name))?;
        self.switch_to(&name)?;
        // Workers that do not hear of it see the link at their next claim.
        if let Ok(crew) = Crew::open(&self.context) {
            crew.announce();
        }
        self.release(name)
    }

    /// Gives `other` these releases and links, unless it has had an upgrade of its own.
    pub(crate) fn copy_to(&self, other: &Self) -> Result<()> {
        if self.linked("current").is_none() || other.linked("current").is_some() {
            return Ok(());
        }
        let _ = fs::remove_file(other.folder(INSTALLED).join("bin"));
        Manifest::of(&self.folder(""), &[])?.copy_to(&other.folder(""))?;
        for link in ["previous", "current"] {
            if let Some(name) = self.linked(link) {
                relink(&other.root.join(link), &Path::new("releases").join(name))?;
            }
        }
        Ok(())
    }

    pub(crate) fn switch_to(&self, name: &str) -> Result<()> {
        let before = self.current_name();
        if before == name {
            return Ok(());
        }
        if self.own() == INSTALLED {
            let folder = self.folder(INSTALLED);
            let programs = self.own_program().parent().unwrap_or(Path::new("/"));
            fs::create_dir_all(&folder).or_cannot("make", &folder)?;
            relink(&folder.join("bin"), programs)?;
        }
        relink(
            &self.root.join("previous"),
            &Path::new("releases").join(before),
        )?;
        relink(
            &self.root.join("current"),
            &Path::new("releases").join(name),
        )
    }
}

/// At no moment is the link missing.
fn relink(link: &Path, target: &Path) -> Result<()> {
    let draft = link.with_extension(std::process::id().to_string());
    let _ = fs::remove_file(&draft);
    std::os::unix::fs::symlink(target, &draft)
        .and_then(|()| fs::rename(&draft, link))
        .or_cannot("write", link)
}
