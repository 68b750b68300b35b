//! Which programs a command line runs, through wrappers such as `env` and `sh -c`. Pure.

use std::path::Path;

const WRAPPERS: [&str; 8] = [
    "env", "timeout", "time", "nice", "stdbuf", "exec", "command", "!",
];
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];

const FILTERS: [&str; 18] = [
    "cat", "cut", "diff", "echo", "false", "grep", "head", "jq", "printf", "seq", "sleep", "sort",
    "tail", "tee", "test", "true", "wc", "yes",
];

/// Whether it is one of the system's small programs that read only the files that they are given.
pub fn is_a_filter(invocation: &[String]) -> bool {
    let program = invocation.first();
    program.is_some_and(|program| FILTERS.contains(&program.as_str()))
}

/// Whether a shell stands between these words and the programs that they run.
pub fn has_a_shell(words: &[String]) -> bool {
    words.iter().any(|word| SHELLS.contains(&file_name(word)))
}

/// The words of each.
pub fn invocations(words: &[String]) -> Vec<Vec<String>> {
    let mut rest = words;
    let mut is_wrapped = false;
    while let [first, later @ ..] = rest {
        let is_a_wrapper = WRAPPERS.contains(&file_name(first));
        let is_its_argument =
            is_wrapped && first.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if !is_a_wrapper && !is_its_argument && !is_an_assignment(first) {
            break;
        }
        is_wrapped |= is_a_wrapper;
        rest = later;
    }
    match rest {
        [] => Vec::new(),
        [shell, flag, script, ..]
            if SHELLS.contains(&file_name(shell))
                && flag.starts_with('-')
                && flag.ends_with('c') =>
        {
            in_script(script)
        }
        _ => vec![rest.to_vec()],
    }
}

/// The same for a line of shell. An operator inside quotes is taken for one too, which only finds more.
pub fn in_script(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("2>&1", "").replace(">&2", "");
    let split = |part: &str| {
        shell_words::split(part)
            .unwrap_or_else(|_| part.split_whitespace().map(str::to_owned).collect())
    };
    let parts = script.split([';', '|', '&', '(', ')', '`', '\n']);
    parts.flat_map(|part| invocations(&split(part))).collect()
}

pub fn is_an_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    })
}

pub fn file_name(word: &str) -> &str {
    Path::new(word)
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or(word)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_program_is_found_behind_wrappers_and_never_among_arguments() {
        for (line, programs) in [
            ("greet Ada", "greet"),
            ("echo greet", "echo"),
            ("env -i LANG=C timeout 5s greet", "greet"),
            (
                "/bin/sh -ec 'A=1 greet x 2>&1 | head -1; echo $(greet)'",
                "greet head echo greet",
            ),
            ("sh script", "sh"),
        ] {
            let found = super::invocations(&shell_words::split(line).unwrap());
            let names: Vec<&str> = found.iter().map(|words| words[0].as_str()).collect();
            assert_eq!(names.join(" "), programs, "{line}");
        }
    }
}
