//! What to give a program: the keys and the words that its screen names, and the usual ones. Pure.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use crew_evidence::key::Chord;
use regex::Regex;

/// Of each sort, from one screen.
const MOST_NAMED: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Key(Chord),
    /// A line, and then Enter.
    Answer(String),
    Resize(&'static str),
}

impl Input {
    /// For a program that reads each key, where any letter of a word may be a command.
    pub fn key_by_key(&self) -> Vec<Self> {
        match self {
            Self::Answer(word) => {
                let letters: Vec<String> = word.chars().map(String::from).collect();
                keys(&format!("{} Enter", letters.join(" ")))
            }
            Self::Key(_) | Self::Resize(_) => vec![self.clone()],
        }
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Answer(line) => write!(f, "{:?}", crew_evidence::text::clipped(line, 20)),
            Self::Resize(size) => write!(f, "resize to {size}"),
        }
    }
}

#[derive(Default)]
pub struct Named {
    pub keys: Vec<Input>,
    /// For a program that reads lines: the numbers of a menu, and the names of commands.
    pub answers: Vec<Input>,
}

fn keys(names: &str) -> Vec<Input> {
    names
        .split(' ')
        .filter_map(|name| name.parse().ok())
        .map(Input::Key)
        .collect()
}

pub fn usual_keys() -> Vec<Input> {
    let mut usual = keys(
        "Down Up Left Right Enter Space Tab Escape Backspace Delete Home End PageDown PageUp ? / j k y n q 0 1 Ctrl+C",
    );
    usual.extend([
        Input::Answer("Lisbon".to_owned()),
        Input::Resize("100x30"),
        Input::Resize("60x20"),
    ]);
    usual
}

pub fn usual_answers() -> Vec<Input> {
    let lines = [
        "",
        "help",
        "y",
        "n",
        "0",
        "1",
        "2",
        "-1",
        "999",
        "1.5",
        "Lisbon",
        "two words",
        "Zoë 日本",
    ];
    let mut usual: Vec<Input> = lines.map(|line| Input::Answer(line.to_owned())).into();
    usual.push(Input::Answer("long ".repeat(40) + "line"));
    usual.extend(keys("Escape Ctrl+C Ctrl+D"));
    usual
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `j/k move`, `[x] remove`, `(q)uit`, `^X Exit`, `<Enter>`, `F1` and `Ctrl-R`.
pub fn named_in(text: &str) -> Named {
    static CHORD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(?:\^|\bctrl[-+ ]|\bC-)([a-z])\b"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(enter|esc|escape|tab|space|backspace|del|delete|home|end|F\d\d?)\b|[↑↓←→]")
    });
    static ALONE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[\[(<']?(\S)[\])>']?[:.,)=-]?$|^[\[(](\S)[\])]\w|^(\S):\w"));
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)(?:^\s*|[,|:\[(/] ?)([a-z][a-z-]{1,14})(?: ([<\[]\w+|[A-Z]+\b))?(?:$|[,|\])>/]|\s\s| [-<\[])",
        )
    });
    let mut names: Vec<String> = Vec::new();
    // Ctrl+Z would stop it, and Ctrl+S its output.
    let chords = CHORD
        .captures_iter(text)
        .map(|found| found[1].to_uppercase());
    names.extend(
        chords
            .filter(|letter| !"ZS".contains(letter))
            .map(|letter| format!("Ctrl+{letter}")),
    );
    names.extend(WORD.find_iter(text).map(|found| match found.as_str() {
        "↑" => "Up".to_owned(),
        "↓" => "Down".to_owned(),
        "←" => "Left".to_owned(),
        "→" => "Right".to_owned(),
        name => name.to_owned(),
    }));
    let words = text.split_whitespace();
    let alternatives = words.flat_map(|word| {
        if word.len() > 1 {
            word.split(['/', '|']).collect()
        } else {
            vec![word]
        }
    });
    let letters: Vec<String> = alternatives
        .filter_map(|word| {
            ALONE
                .captures(word)?
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map(|found| found.as_str().to_owned())
        })
        .filter(|letter| letter.is_ascii())
        .collect();
    names.extend(letters.iter().cloned());

    let mut named = Named::default();
    for key in names
        .iter()
        .filter_map(|name| name.parse().ok())
        .map(Input::Key)
    {
        add(&mut named.keys, key);
    }
    for letter in letters
        .into_iter()
        .filter(|letter| letter.chars().all(char::is_alphanumeric))
    {
        add(&mut named.answers, Input::Answer(letter));
    }
    let mut from = 0;
    while let Some(command) = COMMAND.captures_at(text, from) {
        // The comma after one command is also the one before the next.
        from = command.get(1).map_or(text.len(), |name| name.end());
        let arguments: &[&str] = if command.get(2).is_some() {
            &["", " 1", " 99", " Lisbon"]
        } else {
            &["", " 1"]
        };
        for argument in arguments {
            add(
                &mut named.answers,
                Input::Answer(format!("{}{argument}", &command[1])),
            );
        }
    }
    named
}

fn add(inputs: &mut Vec<Input>, input: Input) {
    if inputs.len() < MOST_NAMED && !inputs.contains(&input) {
        inputs.push(input);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(inputs: &[Input]) -> String {
        inputs
            .iter()
            .map(Input::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn keys_are_read_from_the_ways_that_programs_name_them() {
        let named = named_in(
            "j/k move  [x] remove  (q)uit  d:details  ^R Redo  ctrl-z  <Enter> open  ↑ F2",
        );
        assert_eq!(listed(&named.keys), "Ctrl+R Enter Up F2 j k x q d");
    }

    #[test]
    fn answers_are_read_from_menus_and_lists_of_commands() {
        let answers = listed(&named_in("1) Add\n2. List\nCommands: undo, done <n>\n> ").answers);
        for answer in ["\"1\"", "\"2\"", "\"undo\"", "\"done 99\""] {
            assert!(answers.contains(answer), "{answers}");
        }
    }
}
