//! What may follow what: the order of versions, and the ancestry of commits.

use std::fmt::{self, Display};

use crew_evidence::text::{clipped, without_bom};
use semver::Version;

use crate::git::{Git, short};
use crate::pipeline::{Park, ParkCode, Snapshot};

/// Where an upgrade of the crew comes from. It is its task's first line.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Repo,
    Tag(Version),
}

impl Source {
    pub fn of(text: &str) -> Result<Self, Park> {
        let line = without_bom(text).trim().lines().next().unwrap_or_default();
        let read = || {
            let (_, source) = line
                .split_once(':')
                .filter(|(key, _)| key.eq_ignore_ascii_case("source"))?;
            match source.trim().split_once('@') {
                Some((git, version)) if git.eq_ignore_ascii_case("git") => {
                    version.parse().ok().map(Self::Tag)
                }
                None if source.trim().eq_ignore_ascii_case("repo") => Some(Self::Repo),
                _ => None,
            }
        };
        read().ok_or_else(|| {
            ParkCode::UpgradeBadSource.because(format!("{:?} names no source", clipped(line, 200)))
        })
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Repo => f.write_str("source: repo"),
            Self::Tag(version) => write!(f, "source: git@{version}"),
        }
    }
}

/// The remote's tags such as `v1.2.3` and `1.2.3`: the version and the ref of each.
pub fn version_tags(git: &Git) -> crew_evidence::Result<Vec<(Version, String)>> {
    let read = |(reference, _): (String, String)| {
        let tag = reference.strip_prefix("refs/tags/")?;
        Some((
            tag.strip_prefix('v').unwrap_or(tag).parse().ok()?,
            reference,
        ))
    };
    Ok(git
        .remote_refs("refs/tags/*")?
        .into_iter()
        .filter_map(read)
        .collect())
}

/// As the crew's own Cargo.toml has it.
pub fn version_at(git: &Git, snapshot: &Snapshot) -> Option<Version> {
    let manifest: toml::Value = toml::from_str(&git.content(snapshot, "Cargo.toml")?).ok()?;
    let version =
        |table: &toml::Value| table.get("package")?.get("version")?.as_str()?.parse().ok();
    version(&manifest).or_else(|| version(manifest.get("workspace")?))
}

/// Build metadata, such as a commit, has no part in the order.
pub fn is_newer(version: &Version, than: &Version) -> bool {
    version.cmp_precedence(than).is_gt()
}

fn least_crew(file: &str) -> Result<Version, Park> {
    let text = without_bom(file).trim();
    text.parse().map_err(|_| {
        let reason = format!(
            ".crew-version holds {:?}, where a version such as 1.4.0 is wanted",
            clipped(text, 100)
        );
        ParkCode::UpgradeBadVersion.because(reason)
    })
}

/// The version that a commit's `.crew-version` asks for, if that is newer than the one running.
pub fn crew_needed(
    git: &Git,
    snapshot: &Snapshot,
    running: &Version,
) -> Result<Option<Version>, Park> {
    let least = git
        .content(snapshot, ".crew-version")
        .as_deref()
        .map(least_crew)
        .transpose()?;
    Ok(least.filter(|least| is_newer(least, running)))
}

pub fn too_old(needed: &Version, running: &Version) -> Park {
    ParkCode::UpgradeCrewTooOld.because(format!(
        ".crew-version asks for crew {needed}, and this is {running}"
    ))
}

pub enum Lineage {
    /// It is this trusted base, or descends from it.
    Follows(String),
    /// The trusted base is past it.
    Superseded,
}

/// How a commit of a branch stands to the trusted base. `tip` has just been fetched.
pub fn lineage(
    git: &Git,
    trusted: Option<&str>,
    commit: &Snapshot,
    tip: &Snapshot,
) -> Result<Lineage, Park> {
    let base = trusted
        .ok_or_else(|| ParkCode::UpgradeUnknownBase.because("no trusted base is enrolled"))?;
    let rewritten = |what: &str, lost: &str| {
        let reason = format!(
            "the branch, now at {}, no longer holds {what}, {}",
            tip.commit,
            short(lost)
        );
        Err(ParkCode::UpgradeHistoryRewritten.because(reason))
    };
    if !git.has_commit(base) {
        let reason = format!("the trusted base, {base}, is not in the repo");
        return Err(ParkCode::UpgradeUnknownBase.because(reason));
    }
    if !git.is_ancestor(base, &tip.commit) {
        return rewritten("the trusted base", base);
    }
    if !git.is_ancestor(&commit.commit, &tip.commit) {
        return rewritten("this task's commit", &commit.commit);
    }
    if git.is_ancestor(base, &commit.commit) {
        return Ok(Lineage::Follows(base.to_owned()));
    }
    if git.is_ancestor(&commit.commit, base) {
        return Ok(Lineage::Superseded);
    }
    Err(ParkCode::UpgradeHistoryRewritten.because(format!(
        "{} does not descend from the trusted base, {}",
        short(&commit.commit),
        short(base)
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_one_of_two_forms_on_the_first_line() {
        assert_eq!(
            Source::of("\u{feff}\r\nSource:  Repo \r\nBecause"),
            Ok(Source::Repo)
        );
        let tag = Source::Tag("1.10.0-RC.1".parse().unwrap());
        assert_eq!(Source::of(&tag.to_string()), Ok(tag));
        for text in [
            "",
            "repo",
            "source: git@1.2",
            "source: git@v1.2.3",
            "source: hg@1.2.3",
            "Please\nsource: repo",
        ] {
            assert_eq!(
                Source::of(text).unwrap_err().code,
                ParkCode::UpgradeBadSource,
                "{text}"
            );
        }
    }

    #[test]
    fn versions_are_strict_and_ordered_by_number() {
        let version = |text| least_crew(text).unwrap();
        assert!(is_newer(
            &version("\u{feff}1.10.0\r\n\r\n"),
            &version("1.9.0")
        ));
        assert!(
            is_newer(&version("1.0.0"), &version("1.0.0-rc.1"))
                && !is_newer(&version("1.0.0+b"), &version("1.0.0+a"))
        );
        assert!(
            ["", "1.2", "v1.2.3", "01.2.3", "^1.2.3", "1.2.3\n2.0.0"]
                .iter()
                .all(|text| least_crew(text).is_err())
        );
    }
}
