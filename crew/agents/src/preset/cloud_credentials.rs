//! The files that sign an agent in to Vertex AI or Bedrock. A role gets them only if its preset is set to use that cloud.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crew_evidence::{Context, files};
use serde_json::Value;

use super::Preset;
use super::credentials::learn_credentials;
use crate::home::read_settings;
use crate::sandbox::Sandbox;

const GOOGLE_KEY_FILE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
const GOOGLE_DEFAULT_FILE: &str = "application_default_credentials.json";
/// Variables that name a file which the AWS SDK reads.
const AWS_POINTERS: [&str; 3] = [
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    "AWS_CA_BUNDLE",
];

struct Lender<'a> {
    /// The text of each of the agent's files of settings.
    settings: &'a [String],
    sandbox: &'a mut Sandbox,
    context: &'a Context,
}

pub fn lend(
    preset: Preset,
    settings: &[String],
    sandbox: &mut Sandbox,
    context: &Context,
) -> io::Result<()> {
    let mut lender = Lender {
        settings,
        sandbox,
        context,
    };
    let uses_vertex = match preset {
        Preset::Claude => lender.is_on("CLAUDE_CODE_USE_VERTEX"),
        Preset::Gemini => {
            lender.is_on("GOOGLE_GENAI_USE_VERTEXAI")
                || settings.iter().any(|text| text.contains("\"vertex-ai\""))
        }
        Preset::Codex => false,
    };
    if uses_vertex {
        lender.lend_googles()?;
    }
    if preset == Preset::Claude && lender.is_on("CLAUDE_CODE_USE_BEDROCK") {
        lender.lend_amazons()?;
    }
    Ok(())
}

impl Lender<'_> {
    /// From the environment, or else from the agent's settings.
    fn variable(&self, name: &str) -> Option<String> {
        let in_settings = |text: &String| match serde_json::from_str::<Value>(text) {
            Ok(json) => json["env"][name].as_str().map(str::to_owned),
            Err(_) => value_of(name, &text.replace("export ", "")).map(str::to_owned),
        };
        let own = self.context.env().variable(name).map(str::to_owned);
        own.or_else(|| self.settings.iter().find_map(in_settings))
            .filter(|value| !value.is_empty())
    }

    fn is_on(&self, name: &str) -> bool {
        self.variable(name)
            .is_some_and(|value| !["0", "false"].contains(&value.to_lowercase().as_str()))
    }

    fn path_in(&self, variable: &str) -> Option<PathBuf> {
        Some(self.context.env().folder().join(self.variable(variable)?))
    }

    fn in_persons_home(&self, path: &str) -> PathBuf {
        Path::new(self.context.env().variable("HOME").unwrap_or("/")).join(path)
    }

    /// Writes a file in the private home.
    fn give(&self, path: &str, text: &str) -> io::Result<PathBuf> {
        let copy = self.sandbox.home().join(path);
        fs::create_dir_all(copy.with_file_name(""))?;
        files::replace_privately(&copy, text)?;
        Ok(copy)
    }

    fn lend_googles(&mut self) -> io::Result<()> {
        let named = self.path_in(GOOGLE_KEY_FILE);
        let gcloud = self.path_in("CLOUDSDK_CONFIG");
        let gcloud = gcloud.unwrap_or_else(|| self.in_persons_home(".config/gcloud"));
        let file = named.clone().unwrap_or(gcloud.join(GOOGLE_DEFAULT_FILE));
        let Ok(text) = read_settings(&file) else {
            return Ok(());
        };
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        learn_credentials(&json, self.context.secrets());
        if let Some(token_file) = json["credential_source"]["file"].as_str() {
            self.sandbox.may_read(token_file);
        }
        let copy = self.give(&format!(".config/gcloud/{GOOGLE_DEFAULT_FILE}"), &text)?;
        self.sandbox.set("CLOUDSDK_CONFIG", copy.with_file_name(""));
        if named.is_some() {
            // The agent's own settings may name it again.
            self.sandbox.may_read(&file);
            self.sandbox.set(GOOGLE_KEY_FILE, file);
        }
        Ok(())
    }

    /// Only the profile that is in use, and those that it rests on.
    fn lend_amazons(&mut self) -> io::Result<()> {
        for variable in AWS_POINTERS {
            if let Some(file) = self.path_in(variable) {
                self.sandbox.may_read(file);
            }
        }
        let files = [
            ("AWS_CONFIG_FILE", ".aws/config"),
            ("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials"),
        ];
        let texts = files.map(|(variable, usual)| {
            let file = self
                .path_in(variable)
                .unwrap_or_else(|| self.in_persons_home(usual));
            read_settings(&file).unwrap_or_default()
        });
        let profile = self.variable("AWS_PROFILE").unwrap_or("default".to_owned());
        let needed = sections_needed(&profile, &texts.join("\n"));
        for ((variable, usual), text) in files.into_iter().zip(&texts) {
            let kept =
                sections(text).filter(|(name, _)| needed.iter().any(|needed| needed == name));
            let kept: String = kept.map(|(_, text)| text).collect();
            for (key, value) in kept.lines().filter_map(|line| line.split_once('=')) {
                self.context
                    .secrets()
                    .learn_variable(key.trim(), value.trim());
            }
            let copy = self.give(usual, &kept)?;
            self.sandbox.set(variable, copy);
            self.lend_single_sign_on(&kept)?;
        }
        Ok(())
    }

    /// Without its refresh token, as using that could sign the person out.
    fn lend_single_sign_on(&self, config: &str) -> io::Result<()> {
        const CACHE: &str = ".aws/sso/cache";
        let Some(start_url) = value_of("sso_start_url", config) else {
            return Ok(());
        };
        for entry in fs::read_dir(self.in_persons_home(CACHE))
            .into_iter()
            .flatten()
            .flatten()
        {
            let text = read_settings(&entry.path()).unwrap_or_default();
            let mut token: Value = serde_json::from_str(&text).unwrap_or_default();
            if token["startUrl"] == start_url
                && let Some(keys) = token.as_object_mut()
            {
                keys.remove("refreshToken");
                learn_credentials(&token, self.context.secrets());
                self.give(
                    &format!("{CACHE}/{}", entry.file_name().display()),
                    &token.to_string(),
                )?;
            }
        }
        Ok(())
    }
}

/// In lines of `name = value`.
fn value_of<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    let mut pairs = text.lines().filter_map(|line| line.split_once('='));
    let (_, value) = pairs.find(|(key, _)| key.trim() == name)?;
    Some(value.trim().trim_matches(['"', '\'']))
}

/// The name and the whole text of each section of an AWS file. `[profile a]` is named `a`.
fn sections(text: &str) -> impl Iterator<Item = (String, String)> {
    let mut all: Vec<(String, String)> = Vec::new();
    for line in text.lines() {
        if let Some((heading, _)) = line
            .trim()
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
        {
            let name = heading.trim().trim_start_matches("profile ").trim();
            all.push((name.to_owned(), String::new()));
        }
        if let Some((_, text)) = all.last_mut() {
            *text += &format!("{line}\n");
        }
    }
    all.into_iter()
}

fn sections_needed(profile: &str, text: &str) -> Vec<String> {
    let mut needed = vec![profile.to_owned()];
    let mut next = 0;
    while let Some(wanted) = needed.get(next).cloned() {
        for (_, section) in sections(text).filter(|(name, _)| *name == wanted) {
            let source = value_of("source_profile", &section).map(str::to_owned);
            let session =
                value_of("sso_session", &section).map(|name| format!("sso-session {name}"));
            for name in source.into_iter().chain(session) {
                if !needed.contains(&name) {
                    needed.push(name);
                }
            }
        }
        next += 1;
    }
    needed
}
