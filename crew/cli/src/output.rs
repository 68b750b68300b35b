//! The one place where a reply is printed and an exit status is chosen.

use std::io::{self, Write};
use std::process::ExitCode;

use crew_evidence::text::{clipped, cut_in_the_middle, escape_controls};
use crew_evidence::{Failure, FailureKind, Reply, Result, Secrets};
use crew_session::RenderedReply;
use serde::Serialize;
use serde_json::Value;

/// In characters. Instruments cut their own replies well below this; it is a last resort.
const LONGEST_REPLY: usize = 29_000;
const CUT: &str = "… cut to fit the reply; the record has the whole";

#[derive(Clone)]
pub struct Output {
    pub json: bool,
    /// Nothing is printed before it has passed through these.
    pub secrets: Secrets,
}

#[derive(Serialize)]
struct Document<'a> {
    text: &'a str,
}

#[derive(Serialize)]
struct Listening<'a> {
    port: u16,
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<&'a str>,
}

impl<'a> Listening<'a> {
    fn new(port: u16, link: Option<&'a str>) -> Self {
        Self {
            port,
            url: format!("http://127.0.0.1:{port}"),
            link,
        }
    }
}

impl Output {
    pub fn result<T: Serialize>(
        &self,
        result: Result<T>,
        in_words: impl FnOnce(&T) -> String,
    ) -> ExitCode {
        self.reply(&Reply::from(result), in_words)
    }

    pub fn shown<T: Serialize + ToString>(&self, result: Result<T>) -> ExitCode {
        self.result(result, T::to_string)
    }

    pub fn failure(&self, failure: Failure) -> ExitCode {
        self.reply(&Reply::<()>::from(failure), |()| String::new())
    }

    /// For a command that has no answer to print unless it fails.
    pub fn exit_status(&self, result: Result<()>) -> ExitCode {
        match result {
            Ok(()) => ExitCode::SUCCESS,
            Err(failure) => self.failure(failure),
        }
    }

    /// Text that is meant for a file.
    pub fn document(&self, text: &str) -> ExitCode {
        if self.json {
            self.result(Ok(Document { text }), |_| String::new())
        } else {
            export(text)
        }
    }

    /// Says that a server listens.
    pub fn ready(&self, port: u16) {
        let listening = Listening::new(port, None);
        self.result(Ok(&listening), |_| format!("READY port={port}"));
        self.remark(&format!("Serving at {}/ until Ctrl+C.", listening.url));
    }

    /// Says that a server listens, and gives the link that signs a person in.
    pub fn ready_with_link(&self, port: u16, link: &str) {
        let ready = Listening::new(port, Some(link));
        self.result(Ok(ready), |_| format!("READY port={port}\n{link}"));
        self.remark("Open that link to sign in. It works until Ctrl+C.");
    }

    pub fn remark(&self, text: &str) {
        let _ = writeln!(
            io::stderr(),
            "{}",
            escape_controls(&self.secrets.mask_long(text))
        );
    }

    /// Empty, or whole lines.
    pub fn answer_in_words<T>(
        &self,
        reply: &Reply<T>,
        in_words: impl FnOnce(&T) -> String,
    ) -> String {
        let step = reply.step().map(|id| {
            format!(
                "step {} of attempt {}: {}\n",
                id.step, id.attempt, id.action
            )
        });
        let text = step.unwrap_or_default()
            + &self
                .secrets
                .mask_long(&reply.body().map(in_words).unwrap_or_default());
        if text.trim().is_empty() {
            String::new()
        } else {
            format!(
                "{}\n",
                cut_in_the_middle(
                    &escape_controls(text.trim_end()),
                    LONGEST_REPLY - 4_000,
                    CUT
                )
            )
        }
    }

    pub fn failure_in_words(&self, failure: &Failure) -> String {
        let label = if failure.kind() == FailureKind::NotPossible {
            "NOT POSSIBLE"
        } else {
            "error"
        };
        let error = self.secrets.mask_long(&failure.error);
        let hint = self.secrets.mask_long(&failure.hint);
        format!(
            "{label}: {}\nhint: {}",
            clipped(&error, 3_000),
            clipped(&hint, 900)
        )
    }

    pub fn rendered(&self, reply: Reply<RenderedReply>) -> ExitCode {
        let words = reply
            .body()
            .map(|body| body.words.clone())
            .unwrap_or_default();
        self.reply(&reply.map(|body| body.json), |_| words)
    }

    /// The answer goes to stdout and the failure to stderr; or both to stdout, as JSON.
    pub fn reply<T: Serialize>(
        &self,
        reply: &Reply<T>,
        in_words: impl FnOnce(&T) -> String,
    ) -> ExitCode {
        if self.json {
            let mut json = serde_json::to_value(reply).unwrap_or_default();
            self.secrets.mask_long_in_json(&mut json);
            answer(&json_line(json));
            return reply.exit().into();
        }
        answer(&self.answer_in_words(reply, in_words));
        if let Some(failure) = reply.failure() {
            self.remark(&self.failure_in_words(failure));
        }
        reply.exit().into()
    }
}

/// Writes whole lines of the log to stderr.
pub fn log(lines: &str, secrets: &Secrets) {
    let _ = io::stderr().write_all(escape_controls(&secrets.mask(lines)).as_bytes());
}

/// A reader that has gone, as `head` does, is no error of ours.
fn answer(text: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
}

/// A file's content is no reply, and is printed whole.
pub fn export(content: &str) -> ExitCode {
    answer(content);
    ExitCode::SUCCESS
}

pub fn export_json(json: &str) -> ExitCode {
    let printable = |line: &str| without_raw_controls(line.to_owned()) + "\n";
    export(&json.lines().map(printable).collect::<String>())
}

/// JSON leaves DEL and the C1 controls raw, and a terminal obeys them.
fn without_raw_controls(json: String) -> String {
    let escape = |c: char| {
        if c.is_control() {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    if json.contains(char::is_control) {
        json.chars().map(escape).collect()
    } else {
        json
    }
}

fn json_line(mut reply: Value) -> String {
    let mut budget = LONGEST_REPLY;
    loop {
        let line = without_raw_controls(reply.to_string());
        if line.chars().count() <= LONGEST_REPLY || budget == 0 {
            return line + "\n";
        }
        budget /= 2;
        shrink(&mut reply, budget);
        reply["cut"] = true.into();
    }
}

/// Cuts every string and list that is longer than `budget` characters.
fn shrink(value: &mut Value, budget: usize) {
    match value {
        Value::String(text) if text.len() > budget.max(400) => {
            *text = cut_in_the_middle(text, budget.max(400), CUT).into_owned()
        }
        Value::Array(items) => {
            for item in items.iter_mut() {
                shrink(item, budget);
            }
            let mut total = 0;
            items.retain(|item| {
                let before = total;
                total += item.to_string().len();
                before <= budget
            });
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                shrink(field, budget);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_of_any_size_fits_and_holds_no_control_code() {
        let line = json_line(
            json!({ "ok": true, "text": "\"\u{9b}".repeat(50_000), "list": vec!["entry"; 50_000] }),
        );
        assert!(line.chars().count() <= 30_000 && !line.contains('\u{9b}'));
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(
            (&reply["ok"], &reply["cut"], &reply["list"][0]),
            (&json!(true), &json!(true), &json!("entry"))
        );
    }
}
