//! Codex.

use std::time::UNIX_EPOCH;
use std::{fs, io};

use base64::prelude::*;
use crew_process::ProcessEnv;
use serde_json::{Value, json};

use super::{AgentError, AgentOutput, DENIED, Launch, PresetSpec, SignInFormat, length, words};
use crate::sandbox::Sandbox;
use crate::usage::Usage;

pub const SPEC: PresetSpec = PresetSpec {
    package: "@openai/codex",
    models: ["gpt-6.3-astra", "gpt-6.2-sol", "gpt-6.2-sol"],
    model_names: &["gpt-"],
    variables: &["OPENAI_", "CODEX_", "AZURE_OPENAI_"],
    folder: (".codex", "CODEX_HOME"),
    settings: &["config.toml"],
    withheld: &[
        "mcp_servers",
        "notify",
        "plugins",
        "apps",
        "hooks",
        "projects",
    ],
    sign_in: SignInFormat {
        file: "auth.json",
        keys: &["tokens", "last_refresh"],
        access_token: "/tokens/access_token",
        refresh_token: "/tokens/refresh_token",
        expiry,
        rotates: true,
        unused_with: &["CODEX_API_KEY"],
    },
    keys: &["CODEX_API_KEY", "OPENAI_API_KEY"],
    how_to_sign_in: "Run `codex login`, or set OPENAI_API_KEY for `crew run`.",
    set_up,
    read,
    exits: &[],
};

/// It refreshes when its access token runs out, and at the latest eight days after it last did.
fn expiry(file: &Value) -> Option<u64> {
    const EIGHT_DAYS: u64 = 8 * 24 * 60 * 60;
    let of_the_token = || {
        let claims = BASE64_URL_SAFE_NO_PAD
            .decode(file["tokens"]["access_token"].as_str()?.split('.').nth(1)?)
            .ok()?;
        serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_u64()
    };
    let by_age = || {
        let refreshed =
            humantime::parse_rfc3339_weak(file["last_refresh"].as_str()?.get(..19)?).ok()?;
        Some(refreshed.duration_since(UNIX_EPOCH).ok()?.as_secs() + EIGHT_DAYS)
    };
    of_the_token().into_iter().chain(by_age()).min()
}

fn set_up(launch: &Launch, sandbox: &mut Sandbox, env: &ProcessEnv) -> io::Result<Vec<String>> {
    let folder = sandbox.home().join(SPEC.folder.0);
    // `codex exec` takes a key only under its own name.
    if let Some(key) = env.variable("OPENAI_API_KEY")
        && env.variable("CODEX_API_KEY").is_none()
        && !folder.join("auth.json").exists()
    {
        sandbox.set("CODEX_API_KEY", key);
    }
    let mut config: toml_edit::DocumentMut = fs::read_to_string(folder.join("config.toml"))
        .unwrap_or_default()
        .parse()
        .map_err(io::Error::other)?;
    config["approval_policy"] = toml_edit::value("never");
    // A login shell would reset PATH, and lose the instruments.
    config["allow_login_shell"] = toml_edit::value(false);
    config["web_search"] = toml_edit::value(if launch.rights.web {
        "live"
    } else {
        "disabled"
    });
    // These are the connectors of the person's ChatGPT account.
    config["features"]["apps"] = toml_edit::value(false);
    let rules = DENIED.map(|command| {
        format!(
            "prefix_rule(pattern = {}, decision = \"forbidden\")\n",
            json!(words(command))
        )
    });
    fs::create_dir_all(folder.join("rules"))?;
    fs::write(folder.join("rules/crew.rules"), rules.concat())?;
    fs::write(folder.join("config.toml"), config.to_string())?;
    // Its own sandbox cannot start inside ours.
    let mut arguments =
        words("exec --json --ephemeral --skip-git-repo-check --sandbox danger-full-access");
    if let Some(model) = launch.model {
        arguments.push(format!("--model={model}"));
    }
    Ok(arguments)
}

/// It reports neither cost nor the images that it viewed.
fn read(events: &[Value], _: &str) -> AgentOutput {
    let of_type = |kind: &'static str| events.iter().filter(move |event| event["type"] == kind);
    let items = || of_type("item.completed").map(|event| &event["item"]);
    let tokens = of_type("turn.completed")
        .flat_map(|turn| {
            [
                &turn["usage"]["input_tokens"],
                &turn["usage"]["output_tokens"],
            ]
        })
        .filter_map(Value::as_u64);
    AgentOutput {
        reply: items()
            .rfind(|item| item["type"] == "agent_message")
            .and_then(|item| item["text"].as_str())
            .unwrap_or_default()
            .to_owned(),
        usage: Usage {
            characters: items().map(|item| length(&item["aggregated_output"])).sum(),
            tokens: tokens.reduce(|a, b| a + b),
            ..Usage::default()
        },
        error: of_type("turn.failed").next_back().map(|turn| {
            AgentError::of(None, turn["error"]["message"].as_str().unwrap_or_default())
        }),
    }
}
