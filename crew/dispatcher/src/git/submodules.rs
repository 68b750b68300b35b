//! Submodules are checked out at the commits that the tree names. No role can change them.

use crew_evidence::{Code, Result, real_path};

use super::{Checkout, Git, ask_in, output, settings};
use crate::pipeline::Snapshot;
use crate::repo_address::local_path;

pub const LIST_FILE: &str = ".gitmodules";

/// Where a tree holds a commit of another repo.
pub struct Gitlink {
    pub path: String,
    commit: String,
}

impl Checkout {
    pub(super) fn gitlinks(&self) -> Result<Vec<Gitlink>> {
        let read = |entry: &str| {
            let (about, path) = entry.strip_prefix("160000 ")?.split_once('\t')?;
            Some(Gitlink {
                path: path.to_owned(),
                commit: about.split(' ').next()?.to_owned(),
            })
        };
        let listed = self.run(&["ls-files", "--stage", "-z"])?;
        Ok(listed.split('\0').filter_map(read).collect())
    }

    pub(super) fn reset_submodules(&self, tree: &Snapshot) -> Result<()> {
        if !self.root.join(LIST_FILE).exists() {
            return Ok(());
        }
        for link in self.gitlinks()? {
            let folder = self.root.join(&link.path);
            let Some(url) = self.git.submodule_url(tree, &link.path) else {
                continue;
            };
            if real_path(&folder) != real_path(&self.root).join(&link.path) {
                continue;
            }
            let (git, commit) = self.git.fetch_submodule(&link, url, &self.holder())?;
            self.nested(git, &link.path).reset(&commit)?;
        }
        Ok(())
    }

    /// The submodules in which a tracked file has been edited.
    pub fn edited_submodules(&self) -> Result<Vec<String>> {
        let mut edited = Vec::new();
        for link in self.gitlinks()? {
            let nested = self.nested(self.git.clone(), &link.path);
            if nested.has_been_reset() && nested.has_edits()? {
                edited.push(link.path);
            }
        }
        Ok(edited)
    }
}

impl Git {
    /// None if git itself would leave it empty.
    fn submodule_url(&self, tree: &Snapshot, path: &str) -> Option<String> {
        let blob = format!("{}:{LIST_FILE}", tree.tree);
        let listed = settings::parse(
            &output(&mut self.command(&["config", "-z", "--list", "--blob", &blob])).ok()?,
        );
        let (key, _) = listed
            .iter()
            .find(|(key, value)| key.ends_with(".path") && value == path)?;
        let setting = |name: &str| {
            let key = format!("{}{name}", key.strip_suffix("path")?);
            let in_tree = listed.iter().find(|(other, _)| *other == key);
            self.persons
                .get(&key)
                .or(in_tree.map(|(_, value)| value.as_str()))
        };
        if setting("update") == Some("none") {
            return None;
        }
        Some(resolve(&self.upstream(), setting("url")?))
    }

    /// What a submodule's relative URL is taken from.
    fn upstream(&self) -> String {
        let origin_of = |repo| ask_in(&self.env, repo, &["config", "remote.origin.url"]);
        let origin = local_path(&self.remote).and_then(origin_of);
        origin.map_or(self.remote.clone(), |url| url.trim_end().to_owned())
    }

    /// From the person's own copy if that has the commit, and else from its URL.
    fn fetch_submodule(
        &self,
        link: &Gitlink,
        url: String,
        holder: &str,
    ) -> Result<(Self, Snapshot)> {
        let own_copy = local_path(&self.remote)
            .map(|repo| repo.join(&link.path))
            .filter(|copy| copy.join(".git").exists());
        let at = |remote: String| Self {
            remote,
            ..self.clone()
        };
        let fetch = |git: Self| -> Result<(Self, Snapshot)> {
            let commit = if git.has_all_objects(&[&link.commit]) {
                git.snapshot_at(&link.commit)?
            } else {
                git.fetch(&link.commit, holder)?
            };
            Ok((git, commit))
        };
        if let Some(Ok(found)) = own_copy.map(|copy| fetch(at(copy.to_string_lossy().into_owned())))
        {
            return Ok(found);
        }
        fetch(at(url)).map_err(|failure| {
            Code::Refused.because(
                format!(
                    "cannot fetch the submodule {}: {failure}\nIf no build needs it, give it `update = none` in {LIST_FILE}",
                    link.path
                ),
                failure.hint.clone(),
            )
        })
    }
}

/// A URL that begins with `./` or `../` is relative to the repo's own.
fn resolve(repo: &str, mut url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.to_owned();
    }
    let mut base = format!("{}/", repo.trim_end_matches('/'));
    loop {
        if let Some(rest) = url.strip_prefix("./") {
            url = rest;
        } else if let Some(rest) = url.strip_prefix("../") {
            url = rest;
            base.pop();
            base.truncate(base.rfind(['/', ':']).map_or(0, |end| end + 1));
        } else {
            return base + url;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_relative_url_is_taken_from_the_repos_own() {
        for (repo, url, resolved) in [
            ("https://h/a/b.git", "../c.git", "https://h/a/c.git"),
            ("git@h:a/b.git", "../../x/c", "git@h:x/c"),
            ("/srv/b/", "./c", "/srv/b/c"),
            ("/srv/b", "git@h:c", "git@h:c"),
        ] {
            assert_eq!(super::resolve(repo, url), resolved);
        }
    }
}
