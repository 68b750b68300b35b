//! The examples in the README, the docs and the help.

use std::fs;

use crate::support::{PROGRAMS, Team, World, fixture, in_project};

/// Each page's path and text.
fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(in_project("docs"))
        .unwrap()
        .map(|page| format!("docs/{}", page.unwrap().file_name().display()));
    let pages = docs
        .filter(|page| page.ends_with(".md"))
        .chain(["README.md".to_owned(), "CONTRIBUTING.md".to_owned()]);
    pages
        .map(|page| (page.clone(), fs::read_to_string(in_project(&page)).unwrap()))
        .collect()
}

/// Each fenced block in one language, with its page.
fn blocks(language: &str) -> Vec<(String, String)> {
    let of_a_page = |(page, text): (String, String)| {
        let blocks = text
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
        blocks
            .map(|block| (page.clone(), block.replace("\\\n", "")))
            .collect::<Vec<_>>()
    };
    let found: Vec<_> = pages().into_iter().flat_map(of_a_page).collect();
    assert!(!found.is_empty(), "no {language} block");
    found
}

/// Ports and times differ from run to run.
fn steady(line: &str) -> String {
    let is_unsteady = |word: &&str| {
        word.starts_with("port=") || word.contains('.') && word.parse::<f64>().is_ok()
    };
    let words = line.split_whitespace().filter(|word| !is_unsteady(word));
    let without_origin = |word| {
        str::strip_prefix(word, "http://127.0.0.1:")
            .map_or(word, |rest| rest.trim_start_matches(char::is_numeric))
    };
    words.map(without_origin).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_console_block_prints_what_it_shows() {
    for (page, block) in blocks("console") {
        let world = World::new();
        std::os::unix::fs::symlink(fixture(""), world.path("fixtures")).unwrap();
        for session in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, shown) = session.split_once('\n').unwrap_or((session, ""));
            // A server runs until it is ended.
            let until_ready = format!("mkfifo out; {command} >out & head -n 1 out; kill $!");
            let (exit, said) = world.shell(if command.starts_with("serve-artifact") {
                &until_ready
            } else {
                command
            });
            assert_eq!(
                exit,
                Some(shown.contains("FAIL").into()),
                "{page}: {command}: {said}"
            );
            let said = said.lines().map(steady).collect::<Vec<_>>().join("\n");
            shown
                .lines()
                .flat_map(|line| line.split('…'))
                .map(steady)
                .fold(&said[..], |rest, piece| {
                    rest.split_once(&piece)
                        .unwrap_or_else(|| {
                            panic!("{page}: {command} does not print {piece:?}:\n{said}")
                        })
                        .1
                });
        }
    }
}

/// These need the reader's own app, agent or server, so they are parsed and not run.
#[test]
fn every_other_command_has_only_real_verbs_flags_and_values() {
    let world = World::new();
    let helps = PROGRAMS
        .map(|program| crate::interface::helps(&world, program))
        .concat();
    let in_helps = helps
        .split("\n\n")
        .filter(|section| section.contains("Example"))
        .map(|section| section.replace("\\\n", ""));
    let text: Vec<String> = blocks("sh")
        .into_iter()
        .chain(blocks("yaml"))
        .map(|(_, block)| block)
        .chain(in_helps)
        .collect();
    let mut count = 0;
    for line in text.iter().flat_map(|block| block.lines()) {
        let words =
            shell_words::split(&line.replace("$(git rev-parse HEAD)", "SHA")).unwrap_or_default();
        let words = words
            .iter()
            .skip_while(|word| ["-", "run:"].contains(&word.as_str()) || word.contains('='));
        let words: Vec<&String> = words
            .take_while(|word| !["--", ">", "|", "&&"].contains(&word.as_str()))
            .collect();
        if words
            .first()
            .is_some_and(|program| PROGRAMS.contains(&program.as_str()))
        {
            // The parser meets this last, so it has accepted all the rest.
            let said = world.plain(0, &format!("{} --json --help", shell_words::join(words)));
            assert!(said.contains("Usage:"), "{line}: {said}");
            count += 1;
        }
    }
    assert!(count > 60, "only {count} commands were found");
}

#[test]
fn each_file_that_is_shown_is_one_that_loads() {
    let team = Team::new("--live-gate smoke=true");
    team.world.write("card.json", &blocks("json")[0].1);
    team.world.ok("crew task add shop Mend --card card.json");
    for (page, block) in blocks("toml") {
        if page == "docs/agents.md" {
            for agent in ["claude", "codex"] {
                team.world.script(&format!("bin/{agent}"), "");
            }
            team.world.write("../home/crew.toml", &block);
            assert_eq!(
                team.world.shell("PATH=$PWD/bin:$PATH crew release check").0,
                Some(0)
            );
        } else {
            let world = World::new().with("PANTRY_PASSWORD", "plum-tree");
            world.shell(&format!(
                "cp -R {}/. . && cd journeys && rm [a-r]* server* wrong*",
                fixture("pantry")
            ));
            world.write("crew-qa.toml", &block);
            world.ok("crew qa --config crew-qa.toml --viewport desktop");
        }
    }
}

#[test]
fn each_link_leads_somewhere() {
    for (page, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() {
                in_project(&page)
            } else {
                in_project(&page).with_file_name(file)
            };
            let is_the_heading = |line: &str| {
                line.starts_with('#')
                    && line
                        .trim_start_matches(['#', ' '])
                        .to_lowercase()
                        .replace(' ', "-")
                        == anchor
            };
            let target = fs::read(&path).unwrap_or_else(|_| panic!("{page} links to {link}"));
            assert!(
                anchor.is_empty() || String::from_utf8_lossy(&target).lines().any(is_the_heading),
                "{page} links to {link}"
            );
        }
    }
}

#[test]
fn each_test_that_the_limits_name_exists() {
    let limits = fs::read_to_string(in_project("docs/limits.md")).unwrap();
    let is_a_test = |name: &&str| {
        name.matches('_').count() > 2
            && name
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
    };
    let names: Vec<&str> = limits
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(is_a_test)
        .collect();
    let search = format!(
        "cd {} && grep -rhoE 'fn [a-z0-9_]+' --include='*.rs' --exclude-dir=target --exclude-dir=node_modules .",
        in_project("").display()
    );
    let (_, functions) = World::new().shell(&search);
    assert!(names.len() > 30);
    assert_eq!(
        Vec::from_iter(
            names
                .iter()
                .filter(|name| !functions.contains(&format!("fn {name}\n")))
        ),
        [&""; 0]
    );
}
