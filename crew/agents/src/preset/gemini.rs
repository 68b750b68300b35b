//! Gemini CLI.

use std::{fs, io};

use crew_process::ProcessEnv;
use serde_json::{Value, json};

use super::{AgentError, AgentOutput, DENIED, Launch, PresetSpec, SignInFormat, length, words};
use crate::sandbox::Sandbox;
use crate::usage::Usage;

pub const SPEC: PresetSpec = PresetSpec {
    package: "@google/gemini-cli",
    models: ["pro", "flash", "flash"],
    model_names: &["auto", "flash-lite", "gemini-"],
    variables: &["GEMINI_", "GOOGLE_"],
    folder: (".gemini", "GEMINI_CLI_HOME"),
    settings: &["settings.json", "google_accounts.json", ".env"],
    withheld: &[
        "mcpServers",
        "mcp",
        "hooks",
        "tools",
        "agents",
        "extensions",
        "policyPaths",
        "adminPolicyPaths",
    ],
    sign_in: SignInFormat {
        file: "oauth_creds.json",
        keys: &[
            "access_token",
            "refresh_token",
            "id_token",
            "expiry_date",
            "scope",
            "token_type",
        ],
        access_token: "/access_token",
        refresh_token: "/refresh_token",
        expiry: |file| Some(file["expiry_date"].as_u64()? / 1000),
        rotates: false,
        unused_with: &[],
    },
    keys: &[
        "GEMINI_API_KEY",
        "GOOGLE_API_KEY",
        "GOOGLE_GENAI_USE_VERTEXAI",
    ],
    how_to_sign_in: "Run `gemini` once and sign in, or set GEMINI_API_KEY for `crew run`.",
    set_up,
    read,
    exits: &[(41, AgentError::SignIn), (53, AgentError::TurnLimit)],
};

fn set_up(launch: &Launch, sandbox: &mut Sandbox, _: &ProcessEnv) -> io::Result<Vec<String>> {
    let rights = launch.rights;
    let tools = [
        (rights.run, "run_shell_command"),
        (rights.edit, "write_file replace"),
        (rights.web, "web_fetch google_web_search"),
    ];
    let withheld = tools
        .iter()
        .filter(|(is_granted, _)| !is_granted)
        .flat_map(|(_, tools)| words(tools))
        .map(|tool| format!("toolName = \"{tool}\""));
    let denied = format!(
        "toolName = \"run_shell_command\"\ncommandPrefix = {}",
        json!(DENIED)
    );
    let rules: String = withheld
        .chain([denied])
        .map(|rule| format!("[[rule]]\n{rule}\ndecision = \"deny\"\npriority = 900\n\n"))
        .collect();
    let policy = sandbox.path("policy.toml");
    fs::write(&policy, rules)?;
    // Its plan mode is not read-only when nobody is there to ask, so rights are withheld by policy.
    let mut arguments =
        words("--output-format stream-json --skip-trust --approval-mode yolo --extensions none");
    // The checkout and the system may name MCP servers too. An empty list would allow them all.
    arguments.push(format!(
        "--allowed-mcp-server-names={}",
        crew_evidence::record::sha256(policy.as_os_str().as_encoded_bytes())
    ));
    arguments.push(format!("--policy={}", policy.display()));
    for folder in launch.folders_to_read() {
        arguments.push(format!("--include-directories={}", folder.display()));
    }
    if let Some(model) = launch.model {
        arguments.push(format!("--model={model}"));
    }
    Ok(arguments)
}

/// It reports no cost.
fn read(events: &[Value], stderr: &str) -> AgentOutput {
    let results = || events.iter().filter(|event| event["type"] == "tool_result");
    let since_its_last_tool = events
        .rsplit(|event| event["type"] == "tool_result")
        .next()
        .unwrap_or_default();
    let last = events
        .iter()
        .rfind(|event| event["type"] == "result")
        .unwrap_or(&Value::Null);
    let said = last["error"]["message"].as_str().unwrap_or_default();
    // Only the error that it dumps on stderr has the status.
    let status = stderr.lines().rev().find_map(|line| {
        let (key, value) = line.trim().split_once(": ")?;
        ["status", "code"]
            .contains(&key)
            .then(|| value.trim_end_matches(',').parse().ok())?
    });
    AgentOutput {
        reply: since_its_last_tool
            .iter()
            .filter(|event| event["role"] == "assistant")
            .filter_map(|event| event["content"].as_str())
            .collect(),
        usage: Usage {
            characters: results().map(|result| length(&result["output"])).sum(),
            images: Some(
                results()
                    .filter(|result| {
                        result["output"]
                            .as_str()
                            .is_some_and(|output| output.starts_with("Read image file"))
                    })
                    .count() as u64,
            ),
            tokens: last["stats"]["total_tokens"].as_u64(),
            ..Usage::default()
        },
        error: (last["status"] == "error").then(|| match last["error"]["type"].as_str() {
            Some("FatalTurnLimitedError") => (AgentError::TurnLimit, said.to_owned()),
            _ => AgentError::of(status, said),
        }),
    }
}
