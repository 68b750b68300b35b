//! Git's settings in the environment: `GIT_CONFIG_COUNT`, with a key and a value for each.
//! Git refuses to run if one of those is missing, so a sandbox gets whole pairs or none.

use crew_evidence::secrets::without_credentials;
use crew_process::ProcessEnv;

const COUNT: &str = "GIT_CONFIG_COUNT";
const KEY: &str = "GIT_CONFIG_KEY_";
const VALUE: &str = "GIT_CONFIG_VALUE_";
/// What `git -c` passes on, in one string.
const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";
/// Parts of the keys that sign a person in, or that lead to a file outside the fence.
const WITHHELD: [&str; 5] = [
    "credential.",
    "extraheader",
    "cookiefile",
    "include.path",
    "includeif.",
];

/// Without the settings that hold a credential.
pub fn without_sign_ins(env: &ProcessEnv) -> ProcessEnv {
    let is_plain = |text: &str| {
        let lower = text.to_lowercase();
        without_credentials(text) == text && !WITHHELD.iter().any(|part| lower.contains(part))
    };
    let mut kept = env
        .clone()
        .keeping(|name| !name.starts_with(KEY) && !name.starts_with(VALUE));
    if !env.variable(PARAMETERS).is_none_or(is_plain) {
        kept = kept.without_variable(PARAMETERS);
    }
    let Some(count) = env.variable(COUNT) else {
        return kept;
    };
    let pair = |number: usize| {
        let key = env.variable(&format!("{KEY}{number}"))?;
        Some((key, env.variable(&format!("{VALUE}{number}"))?))
    };
    let pairs = (0..count.parse().unwrap_or(0)).map_while(pair);
    let pairs: Vec<_> = pairs
        .filter(|(key, value)| is_plain(key) && is_plain(value))
        .collect();
    for (number, (key, value)) in pairs.iter().enumerate() {
        kept = kept
            .with_variable(&format!("{KEY}{number}"), key)
            .with_variable(&format!("{VALUE}{number}"), value);
    }
    kept.with_variable(COUNT, pairs.len().to_string())
}
