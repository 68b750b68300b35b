//! Prompts at which the program itself hides what is typed, so that the
//! terminal's mode says nothing.

use super::{LiveProgram, Operation};

const CREDENTIALS: [&str; 6] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "token",
    "secret",
];
/// These count only as whole words.
const SHORT_CREDENTIALS: [&str; 5] = ["pin", "otp", "totp", "2fa", "mfa"];
/// A key or a code alone may be anything.
const PHRASES: [&str; 10] = [
    "api key",
    "api_key",
    "access key",
    "private key",
    "license key",
    "pass phrase",
    "verification code",
    "authentication code",
    "security code",
    "recovery code",
];
/// Under a question, a shorter text is more likely a key that chooses something.
const SHORTEST_UNDER_A_QUESTION: usize = 4;

impl LiveProgram {
    /// Whether the text would answer a question for a credential, and the
    /// terminal will not echo it.
    pub(super) fn may_be_hidden(&self, text: &str) -> bool {
        let screen = &self.output.actual.screen;
        let terminal_echoes = self.program.discipline().is_some_and(|modes| modes.echoes);
        if terminal_echoes || text.trim().is_empty() {
            return false;
        }
        let shown = screen.text();
        let mut rows: Vec<&str> = shown.lines().collect();
        rows.resize(screen.cursor().row, "");
        is_asked_for(&rows, &screen.prompt(), text)
    }

    /// Sends the bytes that spell this text, and keeps them out of the record.
    /// Returns whether the program hid it.
    pub(super) fn send_and_see_if_hidden(
        &mut self,
        operation: &Operation,
        text: &str,
        bytes: &[u8],
    ) -> bool {
        let times_shown = |live: &Self| {
            live.output
                .actual
                .screen
                .lines()
                .matches(text.trim())
                .count()
        };
        let before = times_shown(self);
        self.output.note_input(bytes, true);
        self.program.send(bytes);
        self.settle(operation);
        times_shown(self) <= before
    }
}

/// `rows` end with the cursor's, and `prompt` is what stands before the cursor in it.
fn is_asked_for(rows: &[&str], prompt: &str, text: &str) -> bool {
    let has_words = |row: &str| row.contains(char::is_alphanumeric);
    let Some((own, above)) = rows.split_last() else {
        return false;
    };
    // In an editor, the cursor stands in the middle of a file's text.
    if has_words(own.strip_prefix(prompt.trim_end()).unwrap_or(own)) {
        return false;
    }
    if has_words(prompt) {
        return asks_for_a_credential(prompt);
    }
    // Some prompts put the field under the question.
    let question = above.iter().rev().take(2).find(|row| has_words(row));
    text.chars().count() >= SHORTEST_UNDER_A_QUESTION
        && question.is_some_and(|row| asks_for_a_credential(row))
}

fn asks_for_a_credential(line: &str) -> bool {
    let line = line.to_lowercase();
    let wants_a_choice = ["y/n", "yes/no", "press ", "arrow"]
        .iter()
        .any(|words| line.contains(words));
    let mut words = line
        .rsplit(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let is_a_credential = |word: &str| {
        SHORT_CREDENTIALS.contains(&word) || CREDENTIALS.iter().any(|name| word.ends_with(name))
    };
    let is_a_question = line.contains([':', '?', '>', '›', '»', '…']);
    let names_one = if is_a_question {
        words.any(is_a_credential) || PHRASES.iter().any(|phrase| line.contains(phrase))
    } else {
        words.next().is_some_and(is_a_credential)
            || PHRASES
                .iter()
                .any(|phrase| line.trim_end().ends_with(phrase))
    };
    names_one && !wants_a_choice
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_for_a_credential_is_told_from_other_lines() {
        for (prompt, is_one) in [
            ("Password: ", true),
            ("[sudo] password for ada: **", true),
            ("Enter passphrase for key '/home/ada/id': ", true),
            ("? Paste your token › ", true),
            ("Enter PIN ", true),
            ("Username: ", false),
            ("Spinning: ", false),
            ("Save the password? [y/N] ", false),
            ("Password changed. Press any key: ", false),
        ] {
            assert_eq!(
                is_asked_for(&[prompt.trim_end()], prompt, "quince"),
                is_one,
                "{prompt}"
            );
        }
        assert!(is_asked_for(&["◆ Your password", "│ _"], "│ ", "quince"));
        assert!(!is_asked_for(&["Wrong password", ""], "", "q"));
        assert!(!is_asked_for(&["password: x"], "password: ", "dd"));
    }
}
