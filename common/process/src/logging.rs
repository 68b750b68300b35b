//! The log that `CREW_LOG` turns on: events, and each span's duration when it closes.
//!
//! A daemon has no stderr.
//! It logs each call under its caller's filter, and returns the lines with its answer.

use std::io;
use std::str::FromStr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use tracing::Subscriber;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::SubscriberExt;

/// How the names of our crates begin.
/// Libraries are never logged, since they would log what is typed.
const OWN_TARGETS: [&str; 5] = [
    "crew",
    "see_act",
    "term_act",
    "edit_image",
    "serve_artifact",
];
/// In bytes. A daemon returns no more than this for one call.
const MOST_CAPTURED: usize = 4 << 20;

static INSTALLED: OnceLock<(Filter, Sink)> = OnceLock::new();

/// Which targets are logged, and at which levels: `debug`, or `see_act=debug,term_act=trace`.
#[derive(Clone, Debug)]
pub struct Filter {
    text: String,
    targets: Targets,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadFilter {
    #[error("`{0}` is not a level (off, error, warn, info, debug or trace)")]
    Level(String),
    #[error("`{0}` is not a target (each begins with one of {known})", known = OWN_TARGETS.join(", "))]
    Target(String),
}

impl FromStr for Filter {
    type Err = BadFilter;

    fn from_str(text: &str) -> Result<Self, BadFilter> {
        let mut levels = Vec::new();
        let mut general = None;
        for directive in text.split(',') {
            let Some((target, level)) = directive.split_once('=') else {
                general = Some(parse_level(directive)?);
                continue;
            };
            let target = target.trim().replace('-', "_");
            if !OWN_TARGETS.iter().any(|own| target.starts_with(own)) {
                return Err(BadFilter::Target(target));
            }
            levels.push((target, parse_level(level)?));
        }
        let mut targets = Targets::new();
        if let Some(level) = general {
            targets = targets.with_targets(OWN_TARGETS.map(|target| (target, level)));
        }
        Ok(Self {
            text: text.to_owned(),
            targets: targets.with_targets(levels),
        })
    }
}

fn parse_level(word: &str) -> Result<LevelFilter, BadFilter> {
    let word = word.trim();
    match word.parse() {
        // The library reads an empty word as `error`.
        Ok(level) if !word.is_empty() => Ok(level),
        _ => Err(BadFilter::Level(word.to_owned())),
    }
}

/// Receives whole lines. The formatter writes each event in one call.
#[derive(Clone)]
struct Sink(Arc<dyn Fn(&str) + Send + Sync>);

impl io::Write for Sink {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        (self.0)(&String::from_utf8_lossy(lines));
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn subscriber(filter: &Filter, sink: Sink) -> impl Subscriber + Send + Sync + use<> {
    let format = tracing_subscriber::fmt::layer()
        .with_span_events(FmtSpan::CLOSE)
        .with_writer(move || sink.clone());
    tracing_subscriber::registry()
        .with(filter.targets.clone())
        .with(format)
}

/// From now on, `write` receives this process's log, and that of its calls to daemons.
/// Only the first call counts.
pub fn install(filter: Filter, write: impl Fn(&str) + Send + Sync + 'static) {
    let (filter, sink) = INSTALLED.get_or_init(|| (filter, Sink(Arc::new(write))));
    let _ = tracing::subscriber::set_global_default(subscriber(filter, sink.clone()));
}

/// The filter to send with a call, if this process logs.
pub(crate) fn own_filter() -> Option<String> {
    INSTALLED.get().map(|(filter, _)| filter.text.clone())
}

/// Adds the lines that a daemon returned to this process's log.
pub(crate) fn relay(lines: &str) {
    if let Some((_, sink)) = INSTALLED.get() {
        (sink.0)(lines);
    }
}

/// Does `work`, and returns what it logged on this thread.
pub(crate) fn capture<T>(filter: &Filter, work: impl FnOnce() -> T) -> (T, String) {
    let captured = Arc::new(Mutex::new(String::new()));
    let shared = captured.clone();
    let sink = Sink(Arc::new(move |lines| {
        let mut captured = shared.lock().unwrap_or_else(PoisonError::into_inner);
        if captured.len() < MOST_CAPTURED {
            captured.push_str(lines);
        }
    }));
    let result = tracing::subscriber::with_default(subscriber(filter, sink), work);
    let mut lines = std::mem::take(&mut *captured.lock().unwrap_or_else(PoisonError::into_inner));
    if lines.len() >= MOST_CAPTURED {
        lines.push_str("The rest of this call's log was left out.\n");
    }
    (result, lines)
}

#[cfg(test)]
mod tests {
    use tracing::Level;

    use super::*;

    #[test]
    fn a_level_covers_our_crates_and_a_target_overrides_it() {
        let targets = "see-act=trace, debug,term_act=off"
            .parse::<Filter>()
            .unwrap()
            .targets;
        assert!(targets.would_enable("crew_evidence::record", &Level::DEBUG));
        assert!(!targets.would_enable("crew_evidence::record", &Level::TRACE));
        assert!(targets.would_enable("see_act::page", &Level::TRACE));
        assert!(!targets.would_enable("term_act", &Level::ERROR));
        assert!(!targets.would_enable("rmcp::service", &Level::ERROR));
    }

    #[test]
    fn an_unknown_level_or_target_is_refused() {
        let refusal = |text: &str| text.parse::<Filter>().unwrap_err();
        assert_eq!(refusal("verbose"), BadFilter::Level("verbose".to_owned()));
        assert_eq!(refusal("see_act="), BadFilter::Level(String::new()));
        assert_eq!(refusal("rmcp=debug"), BadFilter::Target("rmcp".to_owned()));
    }
}
