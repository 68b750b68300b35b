//! From a journey's text to the words of each line, as people really save and paste it. Pure.

use crew_evidence::{Code, Result};
use see_act::Viewport;

use crate::command::INSTRUMENTS;

/// Each line with its number, from 1. One that runs over several has the number of the first.
pub fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = Vec::new();
    let mut rest = text.lines().zip(1..).peekable();
    while let Some((first, number)) = rest.next() {
        let mut typed = first.to_owned();
        while let Some((next, _)) = rest.next_if(|(next, _)| continues(&mut typed, next)) {
            typed.extend(["\n", next]);
        }
        lines.push((number, with_plain_spaces(&typed)));
    }
    lines
}

/// Web pages and chats put no-break spaces in what is copied from them.
/// Within quotes they are the author's own, unless the line has no plain space at all.
fn with_plain_spaces(typed: &str) -> String {
    let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
    if !typed.trim().contains([' ', '\t']) {
        return typed.replace(is_odd_space, " ");
    }
    let mut plain = String::new();
    let mut quote = None;
    let mut is_escaped = false;
    for character in typed.chars() {
        let separates = quote.is_none() && is_odd_space(character);
        plain.push(if separates { ' ' } else { character });
        match character {
            '"' | '\'' if !is_escaped && quote.is_none() => quote = Some(character),
            _ if !is_escaped && quote == Some(character) => quote = None,
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped && quote != Some('\'');
    }
    plain
}

/// Whether a line ends in a backslash, or inside quotes while the next line is
/// no command of its own.
fn continues(typed: &mut String, next: &str) -> bool {
    let trimmed = typed.trim_end();
    let backslashes = trimmed.chars().rev().take_while(|c| *c == '\\').count();
    if backslashes % 2 == 1 {
        let without_it = &trimmed[..trimmed.len() - 1];
        let is_in_a_comment =
            shell_words::split(trimmed).ok() == shell_words::split(without_it).ok();
        if !is_in_a_comment {
            typed.truncate(trimmed.len());
            return true;
        }
    }
    let is_a_command = next
        .split_whitespace()
        .take(3)
        .any(|word| INSTRUMENTS.contains(&word));
    shell_words::split(&with_plain_spaces(typed)).is_err() && !is_a_command
}

pub fn split_into_words(typed: &str) -> Result<Vec<String>> {
    let Ok(words) = shell_words::split(typed.trim()) else {
        return Err(Code::BadInput.because(
            "a quote is not closed",
            "Close it. An apostrophe needs double quotes around its words.",
        ));
    };
    for word in &words {
        let is_unquoted = || typed.split_whitespace().any(|bare| bare == word);
        if word.starts_with(['“', '”', '‘', '„']) && is_unquoted() {
            return Err(Code::BadInput.because(
                format!("{word} has a curly quote"),
                "Retype it with straight quotes: \" or '.",
            ));
        }
    }
    Ok(words)
}

/// Takes off a pasted `$` prompt, and a prefix such as `mobile:`, whose viewport it returns.
pub fn take_prefixes(words: &mut Vec<String>) -> Option<Viewport> {
    let mut only_on = None;
    while let Some(first) = words.first_mut() {
        if let Some((prefix, rest)) = first.split_once(':')
            && let Ok(viewport) = prefix.parse()
        {
            only_on = Some(viewport);
            *first = rest.to_owned();
        } else if first == "$" || first.is_empty() {
            words.remove(0);
        } else {
            break;
        }
    }
    only_on
}
