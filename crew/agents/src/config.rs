//! `crew.toml`: which agent plays each role, on which model and for how long.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use crew_evidence::{Code, Context, Failure, Fencing, Result};
use crew_process::Fence;
use serde::Deserialize;

use crate::home::read_settings;
use crate::preset::Preset;
use crate::role::{Role, RoleDefinition};
use crate::sandbox::SandboxRules;

pub const CONFIG_FILE: &str = "crew.toml";
const FORMAT: u32 = 1;
const USUAL_SECONDS: u32 = 1800;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    format: u32,
    pub agent: Option<Preset>,
    /// Any other agent; or, beside `agent`, where that one's program is.
    pub command: Option<Vec<String>>,
    timeout: Option<u32>,
    same_model_review: bool,
    /// Models that their preset does not know of.
    models: Vec<String>,
    /// The strongest fence to use.
    pub fence: Option<Fencing>,
    roles: BTreeMap<Role, RoleConfig>,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RoleConfig {
    agent: Option<Preset>,
    command: Option<Vec<String>>,
    model: Option<String>,
    timeout: Option<u32>,
}

/// The agent that plays one role, and how to start it.
#[derive(Clone)]
pub struct AgentConfig {
    pub role: Role,
    pub definition: RoleDefinition,
    pub preset: Option<Preset>,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub model: Option<String>,
    pub limit: Duration,
}

/// Every role, ready to be started.
pub struct Agents {
    pub config: Config,
    roles: BTreeMap<Role, AgentConfig>,
}

impl Config {
    pub fn sandbox_rules(&self) -> SandboxRules {
        let available = if Fence::is_available() {
            Fencing::Enforced
        } else {
            Fencing::Checked
        };
        SandboxRules {
            strongest_fence: self.fence.unwrap_or(Fencing::Enforced).min(available),
            agent_keys: Preset::all_keys(),
        }
    }

    /// A home with no file has the defaults, and no agent.
    pub fn read(home: &Path) -> Result<Self> {
        let path = home.join(CONFIG_FILE);
        let text = if path.exists() {
            read_settings(&path)?
        } else {
            String::new()
        };
        let config = toml::from_str::<Self>(&text).map_err(|error| {
            let line = 1 + text[..error.span().map_or(0, |span| span.start)]
                .matches('\n')
                .count();
            Code::BadInput.because(
                format!(
                    "{}, line {line}: {}",
                    path.display(),
                    error.message().trim()
                ),
                "Fix that line. docs/agents.md lists the keys.",
            )
        })?;
        let config = Self { path, ..config };
        if config.format > FORMAT {
            return Err(config.invalid(
                format!(
                    "it has format {}, and this program knows only {FORMAT}",
                    config.format
                ),
                "Upgrade crew-qa.",
            ));
        }
        Ok(config)
    }

    fn invalid(&self, what: String, hint: &str) -> Failure {
        Code::BadInput.because(format!("{}: {what}", self.path.display()), hint)
    }

    /// With one role played by this agent.
    /// What the file says of that role holds only if it meant the same preset.
    pub fn with_agent(
        mut self,
        role: Role,
        agent: Option<Preset>,
        program: Option<String>,
    ) -> Self {
        let own = self.roles.entry(role).or_default();
        if program.is_some() || agent != own.agent.or(self.agent.filter(|_| own.command.is_none()))
        {
            *own = RoleConfig {
                agent,
                command: program.map(|program| vec![program]),
                model: None,
                timeout: own.timeout,
            };
        }
        self
    }

    pub fn agent_config(&self, role: Role, context: &Context) -> Result<AgentConfig> {
        let own = self.roles.get(&role).cloned().unwrap_or_default();
        let definition = role.definition(context.home())?;
        let (preset, command) = if own.agent.is_some() || own.command.is_some() {
            (own.agent, own.command)
        } else {
            (self.agent, self.command.clone())
        };
        let command = command
            .or(preset.map(|preset| vec![preset.to_string()]))
            .unwrap_or_default();
        let Some((name, arguments)) = command.split_first() else {
            return Err(Code::BadInput.because(
                "the crew has no agent yet",
                "Run `crew init --agent claude` (or codex, or gemini), or `crew init --agent-command PROGRAM`.",
            ));
        };
        let program = context
            .env()
            .clone()
            .in_folder(context.home())
            .find(name)
            .ok_or_else(|| {
                let hint = preset.map_or(
                    format!("Fix `command` in {}.", self.path.display()),
                    |preset| format!("Install it: npm install -g {}", preset.package()),
                );
                Code::WouldNotStart.because(
                    format!(
                        "{}'s agent is {name}, and there is no such program to run",
                        role.name()
                    ),
                    hint,
                )
            })?;
        let model = Preset::model(preset, own.model.as_deref().unwrap_or(&definition.model));
        if let (Some(preset), Some(model)) = (preset, &model)
            && !preset.knows(model)
            && !self.models.contains(model)
        {
            let hint = format!(
                "Name one such as {}. If it is right, list it: models = [\"{model}\"]",
                preset.examples()
            );
            return Err(self.invalid(
                format!(
                    "{}'s model is {model}, which {preset} does not have",
                    role.name()
                ),
                &hint,
            ));
        }
        let seconds = own.timeout.or(self.timeout).unwrap_or(USUAL_SECONDS);
        if !(1..=86_400).contains(&seconds) {
            return Err(self.invalid(
                format!("{}'s timeout is {seconds}", role.name()),
                "Give 1 to 86400 seconds.",
            ));
        }
        Ok(AgentConfig {
            role,
            definition,
            preset,
            program,
            arguments: arguments.to_vec(),
            model,
            limit: Duration::from_secs(seconds.into()),
        })
    }
}

impl Agents {
    /// Refuses whatever would stop a role from starting.
    pub fn read(context: &Context) -> Result<Self> {
        let config = Config::read(context.home())?;
        let roles = Role::value_variants()
            .iter()
            .map(|role| Ok((*role, config.agent_config(*role, context)?)))
            .collect::<Result<BTreeMap<_, _>>>()?;
        match (&roles[&Role::Wren].model, &roles[&Role::Cass].model) {
            (Some(builder), Some(reviewer)) if builder.eq_ignore_ascii_case(reviewer) && !config.same_model_review => {
                Err(config.invalid(
                    format!("Wren and Cass both run on {builder}, and a model tends to miss its own mistakes"),
                    "Give [roles.cass] another model, or set same_model_review = true.",
                ))
            }
            _ => Ok(Self { config, roles }),
        }
    }

    pub fn of(&self, role: Role) -> &AgentConfig {
        &self.roles[&role]
    }
}
