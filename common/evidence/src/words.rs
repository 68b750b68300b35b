//! A typed request as the words that one would type.
//! They follow from its one definition, so a verb needs no printer.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use clap::Subcommand;
use serde::Serialize;
use serde_json::{Map, Value};

/// The key that holds the verb in a request's JSON. The other keys are the ids of its arguments.
pub(crate) const VERB: &str = "verb";

/// A request's JSON, without the arguments that were not given.
pub fn given(request: &impl Serialize) -> Map<String, Value> {
    let Ok(Value::Object(mut arguments)) = serde_json::to_value(request) else {
        return Map::new();
    };
    arguments.retain(|_, value| {
        !matches!(value, Value::Null | Value::Bool(false))
            && value.as_array().is_none_or(|all| !all.is_empty())
    });
    arguments
}

/// The verb and arguments of a request.
pub fn of<R: Subcommand + Serialize>(request: &R) -> Vec<String> {
    let given = given(request);
    let verb = given.get(VERB).and_then(Value::as_str).unwrap_or_default();
    let verbs = verbs_of::<R>();
    let mut positional = Vec::new();
    let mut flags = Vec::new();
    let mut last = Vec::new();
    for argument in verbs
        .find_subcommand(verb)
        .into_iter()
        .flat_map(clap::Command::get_arguments)
    {
        let Some(value) = given.get(argument.get_id().as_str()) else {
            continue;
        };
        let values = value
            .as_array()
            .map_or(vec![value], |all| all.iter().collect())
            .into_iter()
            .map(word);
        match argument.get_long() {
            Some(flag) if value.is_boolean() => flags.push(format!("--{flag}")),
            Some(flag) => flags.extend(values.flat_map(|value| {
                if value.starts_with('-') {
                    vec![format!("--{flag}={value}")]
                } else {
                    vec![format!("--{flag}"), value]
                }
            })),
            None if argument.is_last_set() => last.extend(values),
            None => positional.extend(values),
        }
    }
    if positional.iter().any(|word| word.starts_with('-')) {
        last = std::mem::take(&mut positional);
    }
    let separator = (!last.is_empty()).then(|| "--".to_owned());
    [verb.to_owned()]
        .into_iter()
        .chain(positional)
        .chain(flags)
        .chain(separator)
        .chain(last)
        .collect()
}

/// A step needs it several times, and it is slow to build.
fn verbs_of<R: Subcommand>() -> Arc<clap::Command> {
    static BUILT: Mutex<BTreeMap<&str, Arc<clap::Command>>> = Mutex::new(BTreeMap::new());
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    let build = || Arc::new(R::augment_subcommands(clap::Command::new("")));
    built
        .entry(std::any::type_name::<R>())
        .or_insert_with(build)
        .clone()
}

fn word(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// Words as one line that a shell, or a journey, splits into the same words.
pub fn line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./:=@,+%{}".contains(c);
    let quoted = |word: &'a str| match word {
        _ if !word.is_empty()
            && word.chars().all(plain)
            && !(word.contains('{') && word.contains(',')) =>
        {
            word.to_owned()
        }
        _ if !word.contains(['"', '$', '`', '\\', '!']) => format!("\"{word}\""),
        _ => shell_words::quote(word).into_owned(),
    };
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_line_splits_into_the_words_it_was_made_of(words in prop::collection::vec("[a-c #'\"$\\\\!{},é\n-]{0,6}", 0..5)) {
            prop_assert_eq!(shell_words::split(&super::line(words.iter().map(String::as_str))).unwrap(), words);
        }
    }
}
