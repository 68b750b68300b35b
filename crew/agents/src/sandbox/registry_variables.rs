//! Gives the variables that hold registries' sign-ins to the installer, and keeps
//! them from everyone else.

use std::path::Path;
use std::{fs, io};

use crew_evidence::Secrets;

use super::grants::TOOL_SETTINGS;
use super::registries::is_a_registry_variable;
use super::{Sandbox, SandboxKind};
use crate::home::read_settings;
use crate::variables::{Secrecy, secrecy};

const WELL_KNOWN: [&str; 3] = ["NPM_TOKEN", "NPM_AUTH_TOKEN", "NODE_AUTH_TOKEN"];
/// The installer only has to fetch, and a package's scripts may be a model's.
const SCRIPTS_OFF: [(&str, &str); 3] = [
    ("npm_config_ignore_scripts", "true"),
    ("pnpm_config_ignore_scripts", "true"),
    ("YARN_ENABLE_SCRIPTS", "false"),
];
const YARN_SETTINGS: &str = ".yarnrc.yml";

/// The names in `${NAME}`, `${NAME?}` and `${NAME:-default}`, outside comments.
pub fn variables_named_in(settings: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in settings.lines() {
        if line.trim_start().starts_with(['#', ';']) {
            continue;
        }
        for reference in line.split("${").skip(1) {
            let name = reference.split(['}', '?', ':', '-']).next();
            let name = name.unwrap_or_default();
            let is_a_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if is_a_name && !name.is_empty() {
                names.push(name.to_owned());
            }
        }
    }
    names
}

impl Sandbox {
    fn may_be_a_sign_in(&self, name: &str) -> bool {
        matches!(secrecy(name), Secrecy::Password | Secrecy::Key)
            && !self.rules.agent_keys.contains(&name)
    }

    pub(super) fn allot_registry_variables(
        &mut self,
        persons_home: Option<&Path>,
        named_by_project: &[String],
        kind: SandboxKind,
        secrets: &Secrets,
    ) -> io::Result<()> {
        let mut named = Vec::from(WELL_KNOWN.map(str::to_owned));
        named.extend_from_slice(named_by_project);
        for (_, file) in self.found_in(persons_home, TOOL_SETTINGS) {
            let text = read_settings(&file).unwrap_or_default();
            named.extend(variables_named_in(&text));
        }
        for (_, file) in self.found_in(persons_home, YARN_SETTINGS) {
            let text = read_settings(&file).unwrap_or_default();
            named.extend(variables_named_in(&text));
            self.lend_yarn_settings(&text, kind, secrets)?;
        }
        let env = self.env.clone();
        for name in env.names() {
            let is_named = named.iter().any(|named| named == name);
            let is_for_installs = is_a_registry_variable(name) && !name.contains("PUBLISH");
            let is_set = env.variable(name).is_some_and(|value| !value.is_empty());
            let is_passed = self.passed.iter().any(|passed| passed == name);
            if is_passed || !(is_named || is_for_installs) || !self.may_be_a_sign_in(name) {
                continue;
            }
            if kind == SandboxKind::Installer {
                self.passed.push(name.to_owned());
                continue;
            }
            self.lacks_registry_sign_ins |= is_set;
            if is_named {
                // Yarn and pnpm reject settings that name a variable which is not set.
                self.set(name, "");
            } else {
                self.env = self.env.clone().without_variable(name);
            }
        }
        if kind == SandboxKind::Installer {
            self.turn_scripts_off()?;
        }
        Ok(())
    }

    fn turn_scripts_off(&mut self) -> io::Result<()> {
        for (name, value) in SCRIPTS_OFF {
            self.set(name, value);
        }
        // Yarn 1 heeds none of those, and later Yarns reject the variable that it does heed.
        let file = self.home().join(".yarnrc");
        let settings = fs::read_to_string(&file).unwrap_or_default();
        fs::write(file, settings + "\nignore-scripts true\n")
    }

    /// YAML's sign-ins cannot be taken out line by line, so only the installer gets the file.
    fn lend_yarn_settings(
        &mut self,
        text: &str,
        kind: SandboxKind,
        secrets: &Secrets,
    ) -> io::Result<()> {
        for (key, value) in text.lines().filter_map(|line| line.split_once(':')) {
            let is_a_sign_in = key.contains("npmAuth") && !value.contains("${");
            if is_a_sign_in {
                secrets.infer(value.trim_matches([' ', '"', '\'']));
            }
        }
        if kind == SandboxKind::Installer {
            return fs::write(self.home().join(YARN_SETTINGS), text);
        }
        self.lacks_registry_sign_ins |= text.contains("npmAuth");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_reference_is_read_and_comments_are_not() {
        let settings = "a=${ONE}/${TWO?}\nb: \"${THREE:-x}\"\n# c=${OLD}\nd=${env.MAVEN} ${}\n";
        assert_eq!(variables_named_in(settings), ["ONE", "TWO", "THREE"]);
    }
}
