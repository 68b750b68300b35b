//! What `crew project add` refuses in a repo on this machine, and what it warns of.

use std::collections::BTreeSet;
use std::fs;

use crew_process::ProcessEnv;

use super::{ask_in, env_for_git, lfs};
use crate::project::Settings;

/// Those that git would run for a commit, a merge or a push.
const HOOKS: [&str; 7] = [
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-merge-commit",
    "post-merge",
    "pre-push",
];
/// Tools that install hooks keep their settings in these.
const HOOK_SETTINGS: [&str; 4] = [
    ".husky",
    ".pre-commit-config.yaml",
    "lefthook.yml",
    ".githooks",
];

fn ask(env: &ProcessEnv, project: &Settings, question: &[&str]) -> Option<String> {
    ask_in(&env_for_git(env), project.local_repo()?, question)
}

/// The error says what the crew cannot work with.
pub fn check_support(env: &ProcessEnv, project: &Settings) -> Result<(), String> {
    let branch = format!("refs/heads/{}", project.branch);
    let search = lfs::search_in(&branch);
    if !lfs::is_installed(env) && ask(env, project, &search).is_some() {
        return Err(format!("{}. Install it", lfs::NOT_INSTALLED));
    }
    let lazy = [
        "config",
        "--get-regexp",
        r"^(extensions\.partialclone|remote\..*\.promisor)$",
    ];
    let missing = [
        "rev-list",
        "--quiet",
        "--objects",
        "--missing=print",
        &branch,
    ];
    let lacks_objects = || ask(env, project, &missing).is_some_and(|listed| !listed.is_empty());
    if ask(env, project, &lazy).is_some() && lacks_objects() {
        return Err(
            "it is a partial clone, which git cannot fetch from. Give its URL instead".to_owned(),
        );
    }
    Ok(())
}

/// What the crew does differently from git in this repo.
pub fn warnings(env: &ProcessEnv, project: &Settings) -> Vec<String> {
    let mut warnings = Vec::new();
    let hooks = hooks(env, project);
    if !hooks.is_empty() {
        warnings.push(format!(
            "the crew's commits skip this repo's git hooks ({}). Give what they check as a --gate",
            hooks.join(", ")
        ));
    }
    for filter in filters(env, project) {
        warnings.push(format!(
            "the crew does not run the git filter `{filter}`. Builds get its files as git stores them, and a change to one parks"
        ));
    }
    for path in project.journey.iter().filter(|path| path.is_relative()) {
        if project.local_repo().is_some() && !is_on_branch(env, project, &path.to_string_lossy()) {
            warnings.push(format!(
                "{} has no {} yet, so no journey of it is played",
                project.branch,
                path.display()
            ));
        }
    }
    warnings
}

fn is_on_branch(env: &ProcessEnv, project: &Settings, path: &str) -> bool {
    let object = format!("refs/heads/{}:{path}", project.branch);
    ask(env, project, &["cat-file", "-e", &object]).is_some()
}

fn hooks(env: &ProcessEnv, project: &Settings) -> Vec<&'static str> {
    let question = ["rev-parse", "--path-format=absolute", "--git-path", "hooks"];
    let folder = ask(env, project, &question).unwrap_or_default();
    let is_installed = |hook: &&str| {
        let file = format!("{}/{hook}", folder.trim_end());
        let can_run = env.find(&file).is_some();
        // The crew does the work of the hooks that Git LFS writes.
        let is_of_lfs = fs::read_to_string(&file)
            .is_ok_and(|text| text.contains("git lfs") && text.lines().count() <= 3);
        !folder.is_empty() && can_run && !is_of_lfs
    };
    let installed = HOOKS.into_iter().filter(is_installed);
    let configured = HOOK_SETTINGS
        .into_iter()
        .filter(|path| is_on_branch(env, project, path));
    installed.chain(configured).collect()
}

fn filters(env: &ProcessEnv, project: &Settings) -> BTreeSet<String> {
    let branch = format!("refs/heads/{}", project.branch);
    let search = ["grep", "-h", "-E", "^[^#]*filter=", &branch];
    let lines =
        ask(env, project, &[&search[..], &lfs::ATTRIBUTE_FILES].concat()).unwrap_or_default();
    let names = lines
        .split_whitespace()
        .filter_map(|word| word.strip_prefix("filter="));
    names
        .filter(|name| *name != lfs::FILTER)
        .map(str::to_owned)
        .collect()
}
