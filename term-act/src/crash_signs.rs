//! Finds a stack trace or a bare errno in a program's output. Pure.

use std::sync::LazyLock;

use crew_evidence::text::clipped;
use regex::Regex;

/// The rest of a sentence about the program, if the text shows a crash.
pub fn crash_in(text: &str) -> Option<String> {
    static SIGNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let trace = r"Traceback \(most recent call last\)|panicked at |^goroutine \d+ \[|^Exception in thread |^Unhandled exception|^PHP Fatal error|^\s+at \S.*[:(]\S*:\d+\)?$|\.rb:\d+:in [`']|Segmentation fault";
        let errno = r"^([\w./-]+: )*((?i:error|fatal):? )?\[?(E(PERM|NOENT|IO|BADF|AGAIN|NOMEM|ACCES|BUSY|EXIST|NOTDIR|ISDIR|INVAL|MFILE|NOTTY|NOSPC|ROFS|PIPE|RANGE|NOSYS|NOTEMPTY|CONN[A-Z]+|ADDR[A-Z]+|TIMEDOUT)|(?i:errno|os error)[ :=]*-?\d+)\W*$|Os \{ code: \d+";
        [(trace, "a stack trace"), (errno, "a bare errno")]
            .into_iter()
            .filter_map(|(sign, kind)| Some((Regex::new(sign).ok()?, kind)))
            .collect()
    });
    SIGNS.iter().find_map(|(sign, kind)| {
        text.lines()
            .find(|line| sign.is_match(line))
            .map(|line| format!("prints {kind}: {}", clipped(line.trim(), 120)))
    })
}

/// The line that names what was thrown. Python prints it last, after any that it was raised from.
pub fn error_in(text: &str) -> Option<String> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([\w.]+\.)?[A-Z]\w*(Error|Exception)\b|^Error\b")
            .expect("the pattern is valid")
    });
    let line = text.lines().rfind(|line| ERROR.is_match(line))?;
    Some(clipped(line.trim(), 200).into_owned())
}

#[cfg(test)]
mod tests {
    use super::crash_in;

    #[test]
    fn a_crash_is_told_from_a_plain_error() {
        for crash in [
            "Error: EINVAL",
            "tool: errno 22",
            "thread 'main' panicked at src/main.rs:2:5:",
            "    at run (/app/cli.js:3:9)",
            "Error: Os { code: 2, kind: NotFound }",
        ] {
            assert!(crash_in(crash).is_some(), "{crash}");
        }
        for plain in [
            "rg: x: No such file or directory (os error 2)",
            "ERROR",
            "  at 10:30 the job runs",
            "tool: ENOENT means that it is missing",
        ] {
            assert_eq!(crash_in(plain), None);
        }
    }
}
