//! `crew journey`: an attempt as a journey that replays on any port.

use crew_evidence::record::{AttemptRecord, Capture, Tool};
use crew_evidence::secrets::{MASK, without_credentials};
use crew_evidence::{Code, Context, Result, words};
use url::Url;

/// The attempt's steps that took place, with refs as words and secrets as `--from-env`.
pub fn recorded_journey(context: &Context) -> Result<String> {
    let record = AttemptRecord::read(context.location())?;
    let is_open = |capture: &&Capture| {
        capture.tool == Tool::SeeAct && capture.action == "open" && !capture.replay.is_empty()
    };
    let first_open = record.captures.iter().find(is_open);
    let origin = first_open
        .and_then(|open| Url::parse(&open.subject).ok())
        .map(|url| url.origin().ascii_serialization());
    let address = |capture: &Capture| capture.request.get("address").cloned();
    let mut lines = Vec::new();
    for capture in &record.captures {
        lines.extend(secrets_left_out(capture));
        for line in &capture.replay {
            let mut words: Vec<String> = shell_words::split(line)
                .unwrap_or_default()
                .into_iter()
                .map(|word| local(word, origin.as_deref()))
                .collect();
            if capture.tool == Tool::SeeAct && capture.failure.is_some() {
                words = without_expectations(words);
            }
            let path = || local(capture.subject.clone(), origin.as_deref());
            match first_open {
                _ if capture.action == "wait" && capture.failure.is_some() => continue,
                Some(first) if first.step == capture.step => {
                    // The target is open when a journey starts, so routes from before it apply only after a reload.
                    lines.extend(
                        lines
                            .iter()
                            .any(|line: &String| line.starts_with("see-act route"))
                            .then(|| "see-act reload".to_owned()),
                    );
                    lines.push(format!("# It began at {}", path()));
                    let expected = words.windows(2).filter(|pair| pair[0] == "--expect");
                    lines.extend(expected.map(|pair| words::line(["see-act", "wait", &pair[1]])));
                    continue;
                }
                // The same folder, opened again.
                Some(first)
                    if is_open(&capture)
                        && address(capture) == address(first)
                        && words.len() > 2 =>
                {
                    words[2] = path()
                }
                _ => {}
            }
            lines.push(words::line(words.iter().map(String::as_str)));
        }
    }
    if lines.is_empty() {
        return Err(Code::Missing.because(
            format!("attempt {} has no step to replay", record.attempt),
            "Take some steps first, or name another --attempt.",
        ));
    }
    Ok(lines.join("\n") + "\n")
}

/// Comments that say what a step needs, and that the record does not hold.
fn secrets_left_out(capture: &Capture) -> Vec<String> {
    if capture.replay.is_empty() {
        return Vec::new();
    }
    let variables = capture
        .request
        .get("env")
        .and_then(|env| env.as_array())
        .into_iter()
        .flatten();
    let masked = variables
        .filter_map(|variable| variable.as_str()?.split_once('='))
        .filter(|(_, value)| value.contains(MASK));
    masked
        .map(|(name, _)| {
            format!(
                "# The next program takes {} from the environment.",
                name.escape_debug()
            )
        })
        .collect()
}

/// A URL on the app's origin, as a path.
fn local(word: String, origin: Option<&str>) -> String {
    let address = without_credentials(&word.replacen(&format!(":{MASK}@"), ":-@", 1));
    match origin.and_then(|origin| address.strip_prefix(origin)) {
        Some("") => "/".to_owned(),
        Some(path) if path.starts_with('/') => path.to_owned(),
        _ => word,
    }
}

/// An action whose expectation was missed is replayed for what it did.
fn without_expectations(words: Vec<String>) -> Vec<String> {
    let mut is_its_value = false;
    let keep = |word: &String| {
        let is_flag = word.starts_with("--expect");
        !std::mem::replace(&mut is_its_value, is_flag && !word.contains('=')) && !is_flag
    };
    words.into_iter().filter(keep).collect()
}
