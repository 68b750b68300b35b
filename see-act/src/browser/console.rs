//! What pages write to the console, and what they throw.

use std::collections::VecDeque;

use crew_evidence::text::clipped;
use serde_json::Value;

use super::counted_log::CountedLog;
use super::event_mask::EventMask;
use crate::cdp::events::{ConsoleCall, ExceptionDetails, LogEntry, RemoteObject, StackTrace};
use crate::reply::ConsoleEntry;

const LONGEST_TEXT: usize = 1000;

#[derive(Default)]
pub struct Console {
    all: CountedLog<ConsoleEntry, 10_000>,
    /// Errors and exceptions that no step has reported.
    /// Apart, so that a flood of errors hides no exception.
    errors: CountedLog<ConsoleEntry, 500>,
    exceptions: CountedLog<ConsoleEntry, 10_000>,
    /// A rejected promise is no fault after all if the page handles it late.
    revocable: VecDeque<(i64, ConsoleEntry)>,
}

impl Console {
    pub fn called(&mut self, call: &ConsoleCall, mask: &EventMask) {
        let level = if call.r#type == "assert" {
            "error"
        } else {
            &call.r#type
        };
        self.add(
            level,
            &formatted(&call.args),
            source(&call.stack_trace),
            mask,
        );
    }

    pub fn threw(&mut self, details: &ExceptionDetails, mask: &EventMask) {
        let place = (!details.url.is_empty())
            .then(|| format!("{}:{}", details.url, details.line_number + 1));
        let entry = self.add(
            ConsoleEntry::EXCEPTION,
            &details.message(),
            source(&details.stack_trace).or(place),
            mask,
        );
        self.revocable.truncate(31);
        self.revocable.push_front((details.exception_id, entry));
    }

    pub fn revoked(&mut self, id: i64) {
        if let Some((_, entry)) = self.revocable.iter().find(|(known, _)| *known == id) {
            self.exceptions.retract(entry);
        }
    }

    /// The browser's own remarks, such as a blocked script. Failed requests have their own list.
    pub fn logged(&mut self, entry: &LogEntry, mask: &EventMask) {
        // Our own script draws this remark in every sandboxed frame.
        let is_ours = entry.text.starts_with("Blocked script execution in");
        if entry.source != "network"
            && entry.source != "worker"
            && entry.level != "verbose"
            && !is_ours
        {
            self.add(&entry.level, &entry.text, None, mask);
        }
    }

    pub fn listing(&self) -> Vec<ConsoleEntry> {
        counted(self.all.folded())
    }

    pub fn has_unreported(&self) -> bool {
        !self.exceptions.is_empty() || !self.errors.is_empty()
    }

    pub fn take_errors(&mut self) -> Vec<ConsoleEntry> {
        counted(
            [
                std::mem::take(&mut self.exceptions).folded(),
                std::mem::take(&mut self.errors).folded(),
            ]
            .concat(),
        )
    }

    fn add(
        &mut self,
        level: &str,
        text: &str,
        source: Option<String>,
        mask: &EventMask,
    ) -> ConsoleEntry {
        let kept = |text: &str, most| clipped(&mask.mask(text), most).into_owned();
        let text = kept(text, LONGEST_TEXT);
        let source = source.map(|source| kept(&source, 200));
        let entry = ConsoleEntry {
            level: level.to_owned(),
            text,
            source,
            count: 0,
        };
        match level {
            ConsoleEntry::EXCEPTION => self.exceptions.add(entry.clone()),
            "error" => self.errors.add(entry.clone()),
            _ => {}
        }
        self.all.add(entry.clone());
        entry
    }
}

fn counted(entries: Vec<(ConsoleEntry, u32)>) -> Vec<ConsoleEntry> {
    entries
        .into_iter()
        .map(|(entry, count)| ConsoleEntry { count, ..entry })
        .collect()
}

fn source(stack: &StackTrace) -> Option<String> {
    stack
        .call_frames
        .iter()
        .find(|frame| !frame.url.is_empty())
        .map(|frame| format!("{}:{}", frame.url, frame.line_number + 1))
}

impl ExceptionDetails {
    pub fn message(&self) -> String {
        self.exception
            .as_ref()
            .map_or_else(|| self.text.clone(), shown)
    }
}

/// A call's arguments, with `%s` and its kin filled in.
fn formatted(arguments: &[RemoteObject]) -> String {
    let mut arguments = arguments.iter().map(shown);
    let template = arguments.next().unwrap_or_default();
    let mut pieces = template.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece
            .starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c'])
            .then(|| arguments.next())
            .flatten()
        {
            Some(_style) if piece.starts_with('c') => text.push_str(&piece[1..]),
            Some(argument) => text.extend([&argument, &piece[1..]]),
            None => text.extend(["%", piece]),
        }
    }
    [text]
        .into_iter()
        .chain(arguments)
        .collect::<Vec<_>>()
        .join(" ")
}

fn shown(object: &RemoteObject) -> String {
    match (&object.value, &object.preview, &object.description) {
        (Some(Value::String(text)), ..) => text.clone(),
        (Some(value), ..) => value.to_string(),
        (_, _, Some(error)) if object.subtype == "error" => {
            error.split("\n    at ").next().unwrap_or(error).to_owned()
        }
        (_, Some(preview), _) if object.subtype == "array" => {
            format!(
                "[{}]",
                preview
                    .properties
                    .iter()
                    .map(|item| item.value.as_str())
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        (_, Some(preview), _) if object.subtype.is_empty() => {
            let properties = preview
                .properties
                .iter()
                .map(|property| format!("{}: {}", property.name, property.value));
            format!("{{{}}}", properties.collect::<Vec<_>>().join(", "))
        }
        (_, _, Some(description)) => description.clone(),
        _ => (if object.subtype == "null" {
            "null"
        } else {
            "undefined"
        })
        .to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_specifiers_are_filled_in() {
        let arguments = ["%cLost %s, 100%", "color: red", "keys", "again"];
        let arguments = arguments.map(|text| RemoteObject {
            value: Some(text.into()),
            ..RemoteObject::default()
        });
        assert_eq!(formatted(&arguments), "Lost keys, 100% again");
    }
}
