//! `crew qa --explore`. Its web apps are small enough to be exhausted, so no result depends on the budget.

mod oracles;
mod programs;
mod reach;
mod safety;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::Reply;

const EXPLORE: &str = "--explore --budget 5m --seed 1 --viewport desktop";
const HEAD: &str = "<!doctype html><meta charset=utf-8><meta name=viewport content=width=device-width>
    <link rel=icon href=data:,><style>body { overflow-wrap: anywhere } button, a { margin: 8px; padding: 4px }</style>";

fn defects(reply: &Reply) -> Vec<&Value> {
    let findings = reply["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["severity"] == "defect")
        .collect()
}

/// In alphabetical order.
fn rules(reply: &Reply) -> Vec<&str> {
    let mut rules: Vec<&str> = defects(reply)
        .iter()
        .map(|defect| defect["rule"].as_str().unwrap())
        .collect();
    rules.sort_unstable();
    rules
}

fn journey_of(defect: &Value) -> PathBuf {
    let path = PathBuf::from(defect["journey"].as_str().unwrap());
    assert!(path.is_absolute());
    path
}

/// Without its comments.
fn lines_of(defect: &Value) -> Vec<String> {
    let text = std::fs::read_to_string(journey_of(defect)).unwrap();
    text.lines()
        .filter(|line| !line.starts_with('#'))
        .map(str::to_owned)
        .collect()
}

/// `--journey` flags for all that an exploration found.
fn journeys(reply: &Reply) -> String {
    let flag = |defect: &&Value| format!("--journey {}", journey_of(defect).display());
    defects(reply)
        .iter()
        .map(flag)
        .collect::<Vec<_>>()
        .join(" ")
}
