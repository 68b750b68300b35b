//! The settings that git has in the person's own repo, and those that the crew's commands add.

use super::{Git, ask_in, output};
use crate::repo_address::local_path;

/// Who commits and how they sign, line endings, and where LFS and submodules are found.
const WANTED: &str = r"^(user\.|author\.|committer\.|gpg\.|submodule\..*\.(url|update)$|(commit\.gpgsign|core\.autocrlf|core\.eol|lfs\.url)$)";
/// Hooks and monitors that a person's settings name may lie in the tree, where a model wrote them.
pub const NOTHING_FROM_THE_TREE: [&str; 6] = [
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "submodule.recurse=false",
];

#[derive(Clone, Default)]
pub struct PersonsSettings {
    /// Of two with one key, the later counts.
    values: Vec<(String, String)>,
    /// The filters that git would find a program for in the crew's clone.
    filters: Vec<String>,
}

/// What `git config -z` printed. A key with no value is true.
pub fn parse(listed: &str) -> Vec<(String, String)> {
    let pair = |entry: &str| {
        let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
        (key.to_owned(), value.to_owned())
    };
    listed.split_terminator('\0').map(pair).collect()
}

impl PersonsSettings {
    /// A repo that is reached by a URL has the settings that `includeIf` gives that URL.
    pub fn read(git: &Git) -> Self {
        let question = |pattern| ["config", "-z", "--get-regexp", pattern];
        let ask = |pattern, repo: Option<&std::path::Path>| {
            let listed = match repo {
                Some(repo) => ask_in(&git.env, repo, &question(pattern)),
                None => output(&mut git.command(&question(pattern))).ok(),
            };
            parse(&listed.unwrap_or_default())
        };
        let filter_name = |(key, _): (String, String)| {
            Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0.to_owned())
        };
        let mut filters: Vec<String> = ask(r"^filter\.", None)
            .into_iter()
            .filter_map(filter_name)
            .collect();
        filters.dedup();
        Self {
            values: ask(WANTED, local_path(&git.remote)),
            filters,
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let found = self.values.iter().rfind(|(name, _)| name == key);
        found.map(|(_, value)| value.as_str())
    }
}

impl Git {
    /// What comes before the verb of every command in the clone.
    pub(super) fn options(&self) -> Vec<String> {
        let mut settings = vec![format!("remote.origin.url={}", self.remote)];
        for (key, value) in &self.persons.values {
            if !key.starts_with("submodule.") {
                settings.push(format!("{key}={value}"));
            }
        }
        // A filter's program may lie in the tree too, so only Git LFS is run.
        for name in &self.persons.filters {
            let off = ["clean=", "smudge=", "process=", "required=false"];
            settings.extend(off.map(|setting| format!("filter.{name}.{setting}")));
        }
        settings.extend(self.lfs_settings());

        let mut options = NOTHING_FROM_THE_TREE.map(str::to_owned).to_vec();
        for setting in settings {
            options.extend(["-c".to_owned(), setting]);
        }
        options
    }

    pub fn signs_commits(&self) -> bool {
        let setting = self.persons.get("commit.gpgsign").unwrap_or_default();
        ["true", "yes", "on", "1"].contains(&setting.to_lowercase().as_str())
    }
}
