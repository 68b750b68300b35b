//! Tells what we typed from what the program printed, so that no expectation is
//! met by our own words. Pure.

/// Stands where an echo was, so that no text is found across the gap.
const GAP: &str = "\u{fffc}";
/// Older lines have scrolled away.
const REMEMBERED: usize = 200;

/// One line of typing, and the prompt before it.
struct Echo {
    prompt: String,
    typed: String,
}

#[derive(Default)]
pub struct Echoes {
    lines: Vec<Echo>,
    is_open: bool,
    /// Each line's share of the latest input.
    latest: Vec<String>,
}

impl Echo {
    /// A line from the end of this echo on, if it holds it.
    fn rest_of<'a>(&self, line: &'a str) -> Option<&'a str> {
        let prompt = self.prompt.trim();
        let typed = self.typed.trim();
        let after = |at: usize| line[at + prompt.len()..].trim_start().strip_prefix(typed);
        match (prompt, typed) {
            (_, "") => None,
            ("", _) => after(0),
            _ => line.match_indices(prompt).find_map(|(at, _)| after(at)),
        }
    }
}

impl Echoes {
    pub fn begin_input(&mut self) {
        self.latest.clear();
    }

    /// `prompt` is what stands before the cursor.
    /// `is_echoed` is false where the terminal is known to show nothing.
    pub fn typed(&mut self, prompt: &str, text: &str, is_echoed: bool) {
        if !is_echoed {
            return;
        }
        match self
            .lines
            .last_mut()
            .filter(|line| self.is_open && line.rest_of(prompt).is_some())
        {
            Some(line) => line.typed.push_str(text),
            None => self.lines.push(Echo {
                prompt: prompt.to_owned(),
                typed: text.to_owned(),
            }),
        }
        match self.latest.last_mut().filter(|_| self.is_open) {
            Some(share) => share.push_str(text),
            None => self.latest.push(text.to_owned()),
        }
        self.is_open = true;
        self.lines
            .drain(..self.lines.len().saturating_sub(REMEMBERED));
    }

    pub fn entered(&mut self) {
        self.is_open = false;
    }

    pub fn removed_from_screen(&self, screen: &str) -> String {
        remove_echoes(screen, self.lines.iter())
    }

    /// Output since the input begins with its echo, and holds the prompt only where an
    /// editor draws the line again.
    pub fn removed_from_output(&self, output: &str) -> String {
        let shares: Vec<Echo> = self
            .latest
            .iter()
            .map(|share| Echo {
                prompt: String::new(),
                typed: share.clone(),
            })
            .collect();
        let redrawn = self
            .lines
            .iter()
            .rev()
            .take(shares.len().max(1))
            .filter(|echo| !echo.prompt.trim().is_empty());
        let is_bare = |share: &&Echo| {
            self.lines
                .iter()
                .any(|line| line.prompt.trim().is_empty() && line.typed.ends_with(&share.typed))
        };
        let (first, rest) = output.split_at(output.find('\n').unwrap_or(output.len()));
        let first = remove_echoes(first, redrawn.clone().chain(shares.first()));
        first + &remove_echoes(rest, redrawn.chain(shares.iter().skip(1).filter(is_bare)))
    }
}

/// An echo with a prompt goes wherever it is. One with none goes once:
/// a second copy is the program's, as from `cat`.
fn remove_echoes<'a>(text: &str, echoes: impl Iterator<Item = &'a Echo>) -> String {
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    for echo in echoes {
        for line in &mut lines {
            let Some(rest) = echo.rest_of(line) else {
                continue;
            };
            *line = format!("{GAP}{rest}");
            if echo.prompt.trim().is_empty() {
                break;
            }
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(prompt: &str, text: &str) -> Echoes {
        let mut echoes = Echoes::default();
        echoes.typed(prompt, text, true);
        echoes
    }

    #[test]
    fn only_the_echo_goes() {
        let count = |text: String| text.matches("hello").count();
        assert_eq!(
            count(typed("", "hello").removed_from_output("hello\nhello\n")),
            1
        );
        assert_eq!(count(typed("", "hello").removed_from_screen("hello\n")), 0);
        assert_eq!(
            count(typed("> ", "hello").removed_from_output("hello\n> hello\nno such command\n> ")),
            0
        );
        assert_eq!(
            count(typed("> ", "hello").removed_from_output("> hello\nhello\n> ")),
            1
        );
        assert_eq!(
            count(
                typed("Find: [", "hello")
                    .removed_from_screen("│ Find: [hello   ] │\n│ hello.txt │")
            ),
            1
        );
    }
}
