//! Codex.

use std::{fs, io};

use crew_process::Surroundings;
use serde_json::{Value, json};

use super::{DENIED, Reading, Spec, Trouble, length, words};
use crate::agent::{Turn, Usage};
use crate::fence::Quarters;

pub const SPEC: Spec = Spec {
    package: "@openai/codex",
    models: ["gpt-6.3-astra", "gpt-6.2-sol", "gpt-6.2-sol"],
    model_names: &["gpt-"],
    variables: &["OPENAI_", "CODEX_", "AZURE_OPENAI_"],
    folder: (".codex", "CODEX_HOME"),
    settings: &["config.toml"],
    sign_in: &["auth.json"],
    keys: &["CODEX_API_KEY", "OPENAI_API_KEY"],
    how_to_sign_in: "Run `codex login`, or set OPENAI_API_KEY for `crew run`.",
    set_up,
    read,
    exits: &[],
};

fn set_up(turn: &Turn, quarters: &mut Quarters, around: &Surroundings) -> io::Result<Vec<String>> {
    let folder = quarters.home().join(SPEC.folder.0);
    // `codex exec` takes a key only under its own name.
    if let (Some(key), None, false) =
        (around.variable("OPENAI_API_KEY"), around.variable("CODEX_API_KEY"), folder.join("auth.json").exists())
    {
        quarters.set("CODEX_API_KEY", key);
    }
    let mut config: toml_edit::DocumentMut =
        fs::read_to_string(folder.join("config.toml")).unwrap_or_default().parse().map_err(io::Error::other)?;
    config["approval_policy"] = toml_edit::value("never");
    // A login shell would reset PATH, and lose the instruments.
    config["allow_login_shell"] = toml_edit::value(false);
    config["web_search"] = toml_edit::value(if turn.casting.definition.rights.web { "live" } else { "disabled" });
    ["mcp_servers", "notify"].into_iter().for_each(|key| drop(config.remove(key)));
    let rules =
        DENIED.map(|command| format!("prefix_rule(pattern = {}, decision = \"forbidden\")\n", json!(words(command))));
    fs::create_dir_all(folder.join("rules"))?;
    fs::write(folder.join("rules/crew.rules"), rules.concat())?;
    fs::write(folder.join("config.toml"), config.to_string())?;
    // Its own sandbox cannot start inside ours.
    let mut arguments = words("exec --json --ephemeral --skip-git-repo-check --sandbox danger-full-access");
    arguments.extend(turn.casting.model.iter().map(|model| format!("--model={model}")));
    Ok(arguments)
}

/// It reports neither cost nor the images that it viewed.
fn read(events: &[Value], _: &str) -> Reading {
    let of_type = |kind: &'static str| events.iter().filter(move |event| event["type"] == kind);
    let items = || of_type("item.completed").map(|event| &event["item"]);
    let tokens = of_type("turn.completed")
        .flat_map(|turn| [&turn["usage"]["input_tokens"], &turn["usage"]["output_tokens"]])
        .filter_map(Value::as_u64);
    Reading {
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
        trouble: of_type("turn.failed")
            .next_back()
            .map(|turn| Trouble::of(None, turn["error"]["message"].as_str().unwrap_or_default())),
    }
}
