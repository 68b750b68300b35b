//! What a command's help says about it. Pure.

pub enum ShortHelp {
    Listed,
    /// `-h` means something else.
    Taken,
    Absent,
}

const DESTRUCTIVE: &str = "clean clear delete deploy destroy down drop erase format halt install kill migrate prune publish \
    purge push reboot release remove reset restart restore rm rollback send shutdown stop sync uninstall update upgrade wipe";

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !(c.is_alphanumeric() || c == '-' || c == '_'))
        .filter(|word| !word.is_empty())
}

pub fn short_help(help: &str) -> ShortHelp {
    let mut lines = help
        .lines()
        .filter(|line| words(line).any(|word| word == "-h"))
        .peekable();
    if lines.peek().is_none() {
        ShortHelp::Absent
    } else if lines.any(|line| line.to_lowercase().contains("help")) {
        ShortHelp::Listed
    } else {
        ShortHelp::Taken
    }
}

pub fn takes_a_file(help: &str) -> bool {
    let help = help.to_lowercase();
    let usage = help
        .lines()
        .skip_while(|line| !line.contains("usage"))
        .take(2)
        .take_while(|line| !line.trim().is_empty());
    usage
        .flat_map(words)
        .any(|word| ["file", "files", "filename", "path", "paths"].contains(&word))
}

pub fn is_usage_of(name: &str, text: &str) -> bool {
    text.to_lowercase().contains("usage") && words(text).any(|word| word == name)
}

pub fn speaks_of_a_manual(text: &str) -> bool {
    words(text).any(|word| word == "man" || word == "manual")
}

pub fn sounds_destructive(name: &str) -> bool {
    name.split(['-', '_', ':'])
        .any(|part| DESTRUCTIVE.split(' ').any(|verb| verb == part))
}

/// The first word of an entry such as `add NAME  Add one`.
/// None if lower-case words follow it, as in prose.
fn listed_name(entry: &str) -> Option<&str> {
    let first_column = entry.split("  ").next()?;
    let usage = first_column.split(['\t', ',', '|', '<', '[']).next()?;
    let mut words = usage.trim().trim_end_matches(':').split(' ');
    let name = words.next()?;
    let is_prose = words.any(|word| word.contains(char::is_lowercase));
    (!is_prose).then_some(name)
}

/// Names listed under a heading about commands, or argparse's `{add,list} ...`.
pub fn subcommands(help: &str) -> Vec<&str> {
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_:".contains(c))
    };
    let mut names = Vec::new();
    let mut is_listing = false;
    let mut indent = None;
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim();
        let depth = line.len() - line.trim_start().len();
        if let Some((before, _)) = text.split_once("} ...")
            && let Some((_, choices)) = before.rsplit_once('{')
        {
            names.extend(choices.split(',').filter(is_name));
        } else if depth == 0 && (text.ends_with(':') || text.chars().all(|c| !c.is_lowercase())) {
            is_listing = text.to_lowercase().contains("commands");
            indent = None;
        } else if is_listing
            && depth > 0
            && *indent.get_or_insert(depth) == depth
            && let Some(name) = listed_name(text)
            && is_name(&name)
        {
            names.push(name);
        }
    }
    let mut seen = std::collections::HashSet::from(["help"]);
    names.retain(|name| seen.insert(name));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subcommands_are_read_from_the_usual_layouts_and_never_from_prose() {
        for (help, names) in [
            (
                "Usage: t <COMMAND>\n\nCommands:\n  build, b  Compile it\n            and more\n  add NAME  Add\n  help  Help\n\nOptions:\n  quiet  no",
                &["build", "add"][..],
            ),
            (
                "These are common commands:\n\nstart a working area\n   clone     Clone\n   init      Create\n",
                &["clone", "init"],
            ),
            (
                "usage: t [-h] [--sort {a,b}] {add,list} ...\n",
                &["add", "list"],
            ),
            (
                "Commands:\n  run this tool on a file\n\nExamples:\n  tar  -cf\n",
                &[],
            ),
        ] {
            assert_eq!(subcommands(help), names);
        }
    }
}
