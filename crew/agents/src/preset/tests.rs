//! The parsers, on what the real programs printed. `make test-agents RECORD=1` records it again.

use clap::ValueEnum;

use super::*;

fn recorded(preset: Preset, name: &str) -> AgentOutput {
    let output = std::fs::read_to_string(format!(
        "{}/recordings/{preset}-{name}.jsonl",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap();
    preset.read_output(&output, &output)
}

#[test]
fn each_gives_its_final_reply_and_only_the_costs_that_it_knows() {
    for (preset, images, has_a_price) in [
        (Preset::Claude, Some(1), true),
        (Preset::Codex, None, false),
        (Preset::Gemini, Some(1), false),
    ] {
        let AgentOutput {
            reply,
            usage,
            error,
        } = recorded(preset, "pass");
        assert_eq!(
            (reply.as_str(), error),
            ("It works.\nVERDICT: PASS", None),
            "{preset}"
        );
        assert_eq!(
            (
                usage.tokens,
                usage.images,
                usage.dollars.is_some(),
                usage.characters > 300
            ),
            (Some(6300), images, has_a_price, true),
            "{preset}"
        );
    }
}

#[test]
fn each_ones_failures_are_told_apart() {
    for preset in Preset::value_variants() {
        for (status, wanted) in [
            ("401", AgentError::SignIn),
            ("404", AgentError::Model),
            ("429", AgentError::RateLimit),
            ("503", AgentError::Overload),
        ] {
            assert_eq!(
                recorded(*preset, status).error.map(|(error, _)| error),
                Some(wanted),
                "{preset} {status}"
            );
        }
    }
}
