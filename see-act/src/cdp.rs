//! The Chrome DevTools Protocol:
//! the few commands and events that we use, typed, over a pipe or a WebSocket.

pub mod commands;
pub mod events;
mod link;
mod transport;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use link::{Link, Listener, PendingReply};
pub use transport::Transport;

/// Names the tab, frame or worker that a message is for.
pub type SessionId = String;

/// Where our script runs in one frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct JsContext {
    pub session: SessionId,
    pub context: i64,
}

pub trait Command: Serialize {
    const METHOD: &str;
    type Reply: DeserializeOwned;
}

/// A command of any kind, ready to send.
pub struct Outgoing {
    session: Option<SessionId>,
    method: &'static str,
    params: Value,
    delay: Option<std::time::Duration>,
}

impl Outgoing {
    pub fn new<C: Command>(session: Option<&str>, command: &C) -> Self {
        let mut params = serde_json::to_value(command).unwrap_or_default();
        // Chromium takes an optional parameter that is absent, and refuses one that is null.
        if let Some(params) = params.as_object_mut() {
            params.retain(|_, value| !value.is_null());
        }
        Self {
            session: session.map(str::to_owned),
            method: C::METHOD,
            params,
            delay: None,
        }
    }

    pub fn after(self, delay: Option<std::time::Duration>) -> Self {
        Self { delay, ..self }
    }
}

/// Parses JSON from a page.
/// Half an emoji arrives as a lone surrogate, which serde would refuse with all the rest.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json)))
}

fn without_lone_surrogates(json: &str) -> String {
    static ESCAPE: std::sync::LazyLock<Result<regex::Regex, regex::Error>> =
        std::sync::LazyLock::new(|| {
            regex::Regex::new(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.")
        });
    let mend = |escape: &regex::Captures| {
        if escape.get(1).is_some() {
            "\u{fffd}".to_owned()
        } else {
            escape[0].to_owned()
        }
    };
    ESCAPE.as_ref().map_or_else(
        |_| json.to_owned(),
        |escapes| escapes.replace_all(json, mend).into_owned(),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_an_emoji_is_replaced_and_a_whole_one_is_kept() {
        let text: String = super::parse(r#""\ud83c \ud83c\udf89 \udf89 \\ud83c""#).unwrap();
        assert_eq!(text, "\u{fffd} 🎉 \u{fffd} \\ud83c");
    }
}
