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

#[test]
fn a_spent_quota_and_a_dead_sign_in_are_told_from_a_limit_that_soon_lifts() {
    use AgentError::{Quota, RateLimit, SignIn};
    for (status, said, wanted) in [
        (
            None,
            "Quota exceeded. Check your plan and billing details.",
            Quota,
        ),
        (
            Some(429),
            "You've hit your usage limit. Try again in 3 days",
            Quota,
        ),
        (Some(400), "Your credit balance is too low", Quota),
        (
            None,
            "You have exhausted your daily quota on this model.",
            Quota,
        ),
        (
            Some(429),
            "Quota exceeded for requests per minute",
            RateLimit,
        ),
        (None, "last status: 429 Too Many Requests", RateLimit),
        (
            None,
            "OAuth session expired and could not be refreshed",
            SignIn,
        ),
        (
            None,
            "Could not load credentials from any providers",
            SignIn,
        ),
    ] {
        assert_eq!(AgentError::of(status, said).0, wanted, "{said}");
    }
}
