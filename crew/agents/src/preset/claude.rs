//! Claude Code.

use std::io;

use crew_process::ProcessEnv;
use serde_json::Value;

use super::{AgentError, AgentOutput, DENIED, Launch, PresetSpec, SignInFormat, length, words};
use crate::sandbox::Sandbox;
use crate::usage::Usage;

const KEYS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
];

pub const SPEC: PresetSpec = PresetSpec {
    package: "@anthropic-ai/claude-code",
    models: ["opus", "sonnet", "sonnet"],
    model_names: &[
        "fable",
        "haiku",
        "claude-fable-",
        "claude-opus-",
        "claude-sonnet-",
        "claude-haiku-",
    ],
    variables: &["ANTHROPIC_", "CLAUDE_", "AWS_", "GOOGLE_APPLICATION_"],
    folder: (".claude", "CLAUDE_CONFIG_DIR"),
    settings: &["settings.json", ".claude.json"],
    withheld: &[
        "mcpServers",
        "mcpOAuth",
        "mcpOAuthClientConfig",
        "pluginConfigs",
        "pluginSecrets",
        "projects",
        "hooks",
    ],
    sign_in: SignInFormat {
        file: ".credentials.json",
        keys: &["claudeAiOauth"],
        access_token: "/claudeAiOauth/accessToken",
        refresh_token: "/claudeAiOauth/refreshToken",
        expiry: |file| Some(file["claudeAiOauth"]["expiresAt"].as_u64()? / 1000),
        rotates: true,
        unused_with: KEYS,
    },
    keys: KEYS,
    how_to_sign_in: "Run `claude auth login`, or set ANTHROPIC_API_KEY for `crew run`.",
    set_up,
    read,
    exits: &[],
};

fn set_up(launch: &Launch, sandbox: &mut Sandbox, _: &ProcessEnv) -> io::Result<Vec<String>> {
    sandbox.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    sandbox.set("CLAUDE_CODE_TMPDIR", sandbox.path("tmp"));
    let rights = launch.rights;
    let tools = [
        (true, "Read,Grep,Glob"),
        (rights.run, "Bash"),
        (rights.edit, "Edit,Write"),
        (rights.web, "WebFetch,WebSearch"),
    ];
    let tools = tools
        .iter()
        .filter(|(is_granted, _)| *is_granted)
        .map(|(_, tools)| *tools)
        .collect::<Vec<_>>()
        .join(",");
    // The person's hooks and sandbox reach for files that lie outside the fence.
    let mut arguments = words(
        r#"--print --output-format stream-json --verbose --no-session-persistence --strict-mcp-config --permission-mode dontAsk
           --settings {"disableAllHooks":true,"sandbox":{"enabled":false}}"#,
    );
    // `--tools` says what exists, and `--allowedTools` that nobody need be asked.
    arguments.extend([
        format!("--tools={tools}"),
        format!("--allowedTools={tools}"),
    ]);
    arguments.push(format!(
        "--disallowedTools={}",
        DENIED.map(|command| format!("Bash({command} *)")).join(",")
    ));
    for folder in launch.folders_to_read() {
        arguments.push(format!("--add-dir={}", folder.display()));
    }
    if let Some(model) = launch.model {
        arguments.push(format!("--model={model}"));
    }
    if let Some(dollars) = launch.dollars_left {
        arguments.push(format!("--max-budget-usd={dollars:.4}"));
    }
    Ok(arguments)
}

fn read(events: &[Value], _: &str) -> AgentOutput {
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let results = || {
        events
            .iter()
            .filter(|event| event["type"] == "user")
            .flat_map(|event| items(&event["message"]["content"]))
            .map(|result| &result["content"])
    };
    let last = events
        .iter()
        .rfind(|event| event["type"] == "result")
        .unwrap_or(&Value::Null);
    let counts = [
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
        "output_tokens",
    ];
    let usage = Usage {
        characters: results()
            .map(|content| {
                length(content)
                    + items(content)
                        .map(|part| length(&part["text"]))
                        .sum::<u64>()
            })
            .sum(),
        images: Some(
            results()
                .flat_map(items)
                .filter(|part| part["type"] == "image")
                .count() as u64,
        ),
        tokens: counts
            .iter()
            .filter_map(|count| last["usage"][count].as_u64())
            .reduce(|a, b| a + b),
        dollars: last["total_cost_usd"].as_f64(),
        ..Usage::default()
    };
    let reply = last["result"]
        .as_str()
        .or(last["errors"][0].as_str())
        .unwrap_or_default()
        .to_owned();
    let error = match last["subtype"].as_str() {
        Some("error_max_turns") => Some((AgentError::TurnLimit, reply.clone())),
        Some("error_max_budget_usd") => Some((AgentError::Spend, reply.clone())),
        // A failure of the API has the subtype `success`.
        _ => (last["is_error"] == true)
            .then(|| AgentError::of(last["api_error_status"].as_u64(), &reply)),
    };
    AgentOutput {
        reply,
        usage,
        error,
    }
}
