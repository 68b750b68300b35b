//! What was read from a page, and all that follows from it: outlines, changes and targets. Pure.

mod changes;
mod find;
mod labels;
mod naming;
mod outline;
mod plain;
mod seen_text;
mod tree;

pub use changes::NEW_PAGE;
pub use find::{Query, Wanted, holds_words};
pub use outline::Outline;
pub use plain::{collapse, fold};
pub use tree::{Flag, Row, Tree, TreeBuilder};

/// Builds a tree from lines such as `  button Save`, where indentation nests and `"` begins a text.
#[cfg(test)]
fn sketch(lines: &str) -> Tree {
    let mut tree = TreeBuilder::default();
    let frame = tree.enter_frame(Default::default(), false, 0);
    for (line, number) in lines
        .lines()
        .filter(|line| !line.trim().is_empty())
        .zip(1..)
    {
        let depth = line.len() - line.trim_start().len();
        let line = line.trim_start();
        let (role, name) = line.split_once(' ').unwrap_or((line, ""));
        let flags = match role {
            "span" => 0,
            "textbox" => Flag::Block as u32 | Flag::Control as u32 | Flag::Field as u32,
            "button" | "link" | "checkbox" => Flag::Block as u32 | Flag::Control as u32,
            _ => Flag::Block as u32,
        };
        let row = match line.strip_prefix('"') {
            Some(text) => serde_json::json!([depth, 0, 0, text]),
            None => {
                serde_json::json!([
                    depth,
                    number,
                    flags,
                    name,
                    if matches!(role, "div" | "span") {
                        ""
                    } else {
                        role
                    }
                ])
            }
        };
        tree.push(frame, serde_json::from_value(row).unwrap());
    }
    tree.finish()
}
