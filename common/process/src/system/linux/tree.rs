//! The process tree, as Linux shows it in `/proc`.

use std::collections::HashMap;
use std::fs;

/// Every live descendant of a process, parents first.
pub fn descendants(root: u32) -> Vec<u32> {
    // `children` files are far quicker than a scan of every process, but are a kernel option.
    let scanned =
        (!fs::exists("/proc/thread-self/children").unwrap_or(false)).then(children_by_scan);
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(match &scanned {
            Some(children) => children.get(&parent).cloned().unwrap_or_default(),
            None => children_of(parent),
        });
        next += 1;
    }
    found.split_off(1)
}

/// The ids of a process's threads.
pub fn threads(process: u32) -> Vec<u32> {
    numbered_entries(&format!("/proc/{process}/task"))
}

/// The state letter of a process or thread: `R` running, `S` asleep, `Z` ended and so on.
pub fn state(thread: u32) -> Option<char> {
    stat_field(thread, 0)?.chars().next()
}

fn children_of(parent: u32) -> Vec<u32> {
    let of_thread = |thread| {
        fs::read_to_string(format!("/proc/{parent}/task/{thread}/children")).unwrap_or_default()
    };
    let listed: String = threads(parent).into_iter().map(of_thread).collect();
    listed
        .split_whitespace()
        .filter_map(|child| child.parse().ok())
        .collect()
}

fn children_by_scan() -> HashMap<u32, Vec<u32>> {
    let mut children: HashMap<u32, Vec<u32>> = HashMap::new();
    for process in numbered_entries("/proc") {
        if let Some(parent) = stat_field(process, 1).and_then(|parent| parent.parse().ok()) {
            children.entry(parent).or_default().push(process);
        }
    }
    children
}

fn numbered_entries(folder: &str) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect()
}

/// A field of `stat`, counted from the one after the program's name, which may itself
/// hold spaces and brackets.
fn stat_field(thread: u32, index: usize) -> Option<String> {
    let stat = fs::read(format!("/proc/{thread}/task/{thread}/stat")).ok()?;
    Some(
        String::from_utf8_lossy(&stat)
            .rsplit_once(')')?
            .1
            .split_whitespace()
            .nth(index)?
            .to_owned(),
    )
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn both_ways_of_listing_children_find_a_child() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let own = std::process::id();
        assert!(descendants(own).contains(&child.id()));
        assert!(children_by_scan()[&own].contains(&child.id()));
        child.wait().unwrap();
        assert!(!descendants(own).contains(&child.id()));
    }
}
