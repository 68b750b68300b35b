//! The rules of docs/architecture.md.

use std::fs;
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each crate's folder, and the crates of ours that it may use.
const ALLOWED: &[(&str, &str)] = &[
    ("common/process", ""),
    ("common/store", "crew-process"),
    ("common/evidence", "crew-process crew-store"),
    ("edit-image", "crew-process crew-evidence"),
    ("serve-artifact", "crew-process crew-evidence"),
    ("term-act", "crew-process crew-evidence"),
    ("see-act/layout", "crew-evidence"),
    (
        "see-act",
        "crew-process crew-evidence edit-image serve-artifact see-act-layout",
    ),
    ("crew/agents", "crew-process crew-evidence term-act"),
    ("crew/report", "crew-evidence edit-image term-act"),
    (
        "crew/session",
        "crew-process crew-evidence see-act term-act edit-image serve-artifact",
    ),
    (
        "crew/qa",
        "crew-process crew-evidence crew-agents crew-report crew-session see-act term-act serve-artifact",
    ),
    (
        "crew/dispatcher",
        "crew-process crew-store crew-evidence crew-agents crew-report crew-session crew-judge see-act term-act serve-artifact",
    ),
    (
        "crew/dashboard",
        "crew-evidence crew-report crew-dispatcher serve-artifact",
    ),
    (
        "crew/cli",
        "crew-process crew-evidence crew-agents crew-report crew-session crew-judge crew-dispatcher crew-dashboard see-act term-act edit-image serve-artifact",
    ),
];

fn manifest(folder: &str) -> toml::Table {
    fs::read_to_string(Path::new(ROOT).join(folder).join("Cargo.toml"))
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn dependencies_point_one_way() {
    let workspace = &manifest("")["workspace"];
    assert_eq!(
        workspace["members"].as_array().unwrap().len(),
        ALLOWED.len(),
        "every crate has its rule"
    );
    for (folder, allowed) in ALLOWED {
        let manifest = manifest(folder);
        for name in manifest["dependencies"]
            .as_table()
            .unwrap()
            .keys()
            .filter(|name| workspace["dependencies"][name].get("path").is_some())
        {
            assert!(
                allowed.split(' ').any(|allowed| allowed == name),
                "{folder} may not use {name}"
            );
        }
    }
}

#[test]
fn only_the_command_line_reads_the_environment_or_prints() {
    let libraries = ALLOWED
        .iter()
        .filter(|(folder, _)| *folder != "crew/cli")
        .map(|(folder, _)| format!("{folder}/src"));
    let forbidden = r"env::(var|args|current_)|e?println!|\bio::std(out|err)\b";
    let found = std::process::Command::new("grep")
        .current_dir(ROOT)
        .args(["-rnE", "--exclude=tests.rs", forbidden])
        .args(libraries)
        .output()
        .unwrap();
    assert_eq!(
        (
            found.status.code(),
            String::from_utf8_lossy(&found.stdout).as_ref()
        ),
        (Some(1), "")
    );
}
