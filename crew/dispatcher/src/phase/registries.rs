//! Which variables the repo's own registry settings may ask for.

use std::collections::BTreeSet;
use std::path::Path;

use crew_agents::{read_settings, variables_named_in};

use super::PhaseRun;
use crate::pipeline::Snapshot;

const SETTINGS: [&str; 3] = [".npmrc", ".yarnrc", ".yarnrc.yml"];

fn is_registry_settings(file: &str) -> bool {
    SETTINGS.iter().any(|name| Path::new(file).ends_with(name))
}

impl PhaseRun<'_> {
    /// The tree's registry settings, and the variables that they name.
    fn registry_settings(&self, tree: &Snapshot) -> (Vec<String>, BTreeSet<String>) {
        let mut files = self.git.files(tree).unwrap_or_default();
        files.retain(|file| is_registry_settings(file));
        let names = files
            .iter()
            .filter_map(|file| self.git.content(tree, file))
            .flat_map(|text| variables_named_in(&text))
            .collect();
        (files, names)
    }

    /// Those that a person named. A model must not get a secret by writing its name in a file.
    pub(super) fn registry_variables(&self, commit: &Snapshot) -> Vec<String> {
        let project = self.task.project;
        if project.setup.is_none() {
            return Vec::new();
        }
        let (files, names) = self.registry_settings(commit);
        let mut names = Vec::from_iter(names);
        names.retain(|name| {
            let reference = format!("[$][{{]{name}[-:?}}]");
            let by_a_task = self.git.has_a_task_changed(commit, &files, &reference);
            matches!(by_a_task, Ok(false))
        });
        let repo = project.local_repo().unwrap_or(Path::new(""));
        for file in project
            .copy
            .iter()
            .filter(|file| is_registry_settings(file))
        {
            let text = read_settings(&repo.join(file)).unwrap_or_default();
            names.extend(variables_named_in(&text));
        }
        names
    }

    /// A line for each variable that the tree's settings name and that no run of set-up got.
    pub(super) fn explain_missing_variables(
        &self,
        tree: &Snapshot,
        was_given: impl Fn(&str) -> bool,
    ) -> String {
        let (_, names) = self.registry_settings(tree);
        let mut lines = String::new();
        for name in names.iter().filter(|name| !was_given(name)) {
            let why = if self.context.env().variable(name).is_some() {
                format!(
                    "which was withheld from set-up. `--pass-env {name}` gives it to set-up, builds and roles"
                )
            } else {
                "which is not set for `crew run`".to_owned()
            };
            lines += &format!("\nThe repo's registry settings name {name}, {why}.");
        }
        lines
    }
}
