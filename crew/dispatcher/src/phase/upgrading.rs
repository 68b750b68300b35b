//! Deploy and verify: the crew installs a release of itself. It writes nothing to the source repo.

use std::fs;
use std::path::Path;

use crew_evidence::{Failure, IoContext};
use semver::{BuildMetadata, Version};

use super::commands::Gate;
use super::{Lock, PhaseResult, PhaseRun};
use crate::git::short;
use crate::pipeline::{Deployment, Outcome, ParkCode, PhaseError, Progress, Snapshot};
use crate::release::Releases;
use crate::upgrade::{Source, is_newer, lineage, version_at, version_tags};

const USUAL_INSTALL: &str = r#"cargo install --locked --path . --root "$CREW_STAGING""#;

fn parked(code: ParkCode, reason: impl AsRef<str>) -> PhaseError {
    PhaseError::Parked(code.because(reason))
}

impl PhaseRun<'_> {
    /// A deploy that fails is never tried again by itself.
    pub(super) fn deploy(&self) -> PhaseResult {
        self.install_and_switch().map_err(|error| match error {
            PhaseError::Failed(why) => parked(ParkCode::UpgradeDeployFailed, why),
            error => error,
        })
    }

    fn install_and_switch(&self) -> PhaseResult {
        let releases = Releases::of(self.context);
        let source = Source::of(&self.task.request.text).map_err(PhaseError::Parked)?;
        let _only_deploy = Lock::or_postpone(&releases.staging().join("lock"))?;
        let (version, snapshot) = match &source {
            Source::Repo => self.release_at_the_tip()?,
            Source::Tag(version) => (version.clone(), self.tagged(version)?),
        };
        let release = version.to_string();
        let current = releases.current()?.version;
        if is_newer(&current, &version) {
            return Err(parked(
                ParkCode::UpgradeDowngrade,
                format!("{release} is older than the current {current}"),
            ));
        }
        // A release never changes once it is there, as tasks may be running on it.
        let folder = releases.folder(&release);
        if !folder.exists() {
            let staging = releases.staging().join(&release);
            let staged = self.install(&snapshot, &version, &staging).and_then(|()| {
                let moved = fs::create_dir_all(releases.folder(""))
                    .and_then(|()| fs::rename(&staging, &folder));
                Ok(moved.or_cannot("make", &folder)?)
            });
            if let Err(error) = staged {
                let _ = fs::remove_dir_all(&staging);
                return Err(error);
            }
        }
        let deployment = Deployment {
            release,
            commit: (source == Source::Repo).then_some(snapshot.commit),
        };
        self.save_progress(&Progress {
            deployment: Some(deployment.clone()),
            ..self.progress.clone()
        })?;
        releases.switch_to(&deployment.release)?;
        Ok(Outcome::Deployed(deployment))
    }

    /// The first such upgrade needs no trusted base. It sets one.
    fn release_at_the_tip(&self) -> PhaseResult<(Version, Snapshot)> {
        let tip = self.tip()?;
        let trusted = self.trusted_base()?;
        if trusted.is_some() {
            lineage(&self.git, trusted.as_deref(), &tip, &tip).map_err(PhaseError::Parked)?;
        }
        let version = version_at(&self.git, &tip).ok_or_else(|| {
            parked(
                ParkCode::UpgradeBadVersion,
                format!("at {}, no Cargo.toml gives a version", short(&tip.commit)),
            )
        })?;
        Ok((
            Version {
                build: BuildMetadata::new(short(&tip.commit)).unwrap_or_default(),
                ..version
            },
            tip,
        ))
    }

    fn tagged(&self, version: &Version) -> PhaseResult<Snapshot> {
        let tags = version_tags(&self.git)?;
        let (_, tag) = tags
            .iter()
            .find(|(tagged, _)| tagged == version)
            .ok_or_else(|| {
                PhaseError::Failed(format!(
                    "the repo of {} has no tag v{version} or {version}",
                    self.project_id
                ))
            })?;
        Ok(self.git.fetch(tag, &self.slot.name)?)
    }

    fn install(&self, snapshot: &Snapshot, version: &Version, staging: &Path) -> PhaseResult<()> {
        let _ = fs::remove_dir_all(staging);
        fs::create_dir_all(staging).or_cannot("make", staging)?;
        let checkout = self.checkout("source");
        let mut sandbox = self.sandbox_in(&checkout)?;
        sandbox.may_write(staging);
        sandbox.set("CREW_STAGING", staging);
        let install = Gate::new(
            "install",
            self.task
                .project
                .install
                .as_deref()
                .unwrap_or(USUAL_INSTALL),
        );
        let failure = match self.prepare(&checkout, snapshot)? {
            None => self.run_command(&install, &Self::command_env(&sandbox, &checkout))?,
            failure => failure,
        };
        if let Some(failure) = failure {
            return Err(PhaseError::Failed(failure.text));
        }
        match Releases::of(self.context).version_reported_by(&staging.join("bin/crew"))? {
            said if said.cmp_precedence(version).is_eq() => Ok(()),
            said => Err(PhaseError::Failed(format!(
                "the install made crew {said}, where {version} was wanted"
            ))),
        }
    }

    /// It asks the new release itself.
    pub(super) fn verify(&self) -> PhaseResult {
        let unverified =
            |failure: Failure| parked(ParkCode::UpgradeUnverified, self.mask(&failure.error));
        let Deployment { release, commit } = self
            .progress
            .deployment
            .as_ref()
            .ok_or(PhaseError::Failed("nothing was deployed".to_owned()))?;
        let releases = Releases::of(self.context);
        let program = releases.program(&releases.current_name());
        let current = releases
            .ask(&program, &["release", "current"])
            .map_err(unverified)?;
        if current != *release {
            return Err(parked(
                ParkCode::UpgradeUnverified,
                format!("the current release is {current}, not {release}"),
            ));
        }
        releases
            .ask(&program, &["release", "check"])
            .map_err(unverified)?;
        if let Some(commit) = commit {
            let trusted = self.trusted_base()?;
            self.crew.queue(|queue| {
                queue.move_trusted_base(self.project_id, trusted.as_deref(), commit)
            })?;
        }
        Ok(Outcome::Finished(format!(
            "done: tasks now launch on release {release}"
        )))
    }
}
