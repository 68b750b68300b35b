//! The page as lines such as `- button "Save" [ref=e7]`.

use std::fmt::{self, Display};
use std::ops::Range;

use crew_evidence::Secrets;
use crew_evidence::secrets::MASK;

use super::tree::{Flag, Tree};

#[derive(Clone, Default)]
pub struct Outline {
    pub(super) lines: Vec<Line>,
}

#[derive(Clone)]
pub(super) struct Line {
    depth: u16,
    /// The role, the name, the states and the text or value, without the ref.
    pub words: String,
    /// Where the role and the name end in `words`, and where the states do.
    name_end: u32,
    states_end: u32,
    number: Option<u32>,
    pub is_self_updating: bool,
}

impl Line {
    /// What stays the same when an element's state or value changes.
    pub fn identity(&self) -> &str {
        &self.words[..self.name_end as usize]
    }

    pub fn without_digits(&self) -> String {
        self.words.replace(|c: char| c.is_ascii_digit(), "")
    }

    fn is_plain_cell(&self) -> bool {
        self.number.is_none()
            && self.states_end == self.name_end
            && matches!(
                self.identity(),
                "cell" | "gridcell" | "columnheader" | "rowheader"
            )
    }

    /// Whether it says more than a role, as `list` does not.
    pub fn is_informative(&self) -> bool {
        self.number.is_some() || self.words.len() > self.name_end as usize
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (head, tail) = self.words.split_at(self.states_end as usize);
        match self.number {
            Some(number) => write!(f, "{head} [ref=e{number}]{tail}"),
            None => f.write_str(&self.words),
        }
    }
}

impl Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, line) in self.lines.iter().enumerate() {
            let depth = usize::from(line.depth.min(24));
            write!(
                f,
                "{}{:2$}- {line}",
                if index > 0 { "\n" } else { "" },
                "",
                depth * 2
            )?;
        }
        Ok(())
    }
}

impl Tree {
    /// The whole page; or, past the stated size, what is in the window.
    pub fn outline(&self, secrets: &Secrets) -> Outline {
        self.outline_of(self.all(), self.is_huge, secrets)
    }

    pub fn outline_of(&self, nodes: Range<usize>, window_only: bool, secrets: &Secrets) -> Outline {
        let mut writer = OutlineWriter {
            tree: self,
            secrets,
            window_only,
            lines: Vec::new(),
            run: TextRun::default(),
        };
        let mut next = nodes.start;
        while next < nodes.end {
            writer.node(next, 0, false);
            next = self.subtree(next).end;
        }
        writer.end_run(0);
        mask_across_lines(&mut writer.lines, secrets);
        Outline {
            lines: writer.lines,
        }
    }
}

/// A code that is spread over several boxes is in no one line.
fn mask_across_lines(lines: &mut [Line], secrets: &Secrets) {
    const LONGEST_PART: usize = 8;
    let mut joined = String::new();
    let mut parts = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(part) = line.words[line.states_end as usize..].strip_prefix(": ") else {
            continue;
        };
        let start = joined.len();
        joined.push_str(if part.len() <= LONGEST_PART {
            part
        } else {
            "\0"
        });
        parts.push((index, start..joined.len()));
        // The registry lets a return stand between a secret's letters.
        joined.push('\r');
    }
    for secret in secrets.find(&joined) {
        let first = parts.partition_point(|(_, part)| part.end <= secret.start);
        for (index, _) in parts[first..]
            .iter()
            .take_while(|(_, part)| part.start < secret.end)
        {
            let line = &mut lines[*index];
            line.words
                .replace_range(line.states_end as usize + ": ".len().., MASK);
        }
    }
}

/// Text that reads on without a break.
#[derive(Default)]
struct TextRun {
    text: String,
    is_unseen: bool,
    is_self_updating: bool,
}

struct OutlineWriter<'a> {
    tree: &'a Tree,
    secrets: &'a Secrets,
    window_only: bool,
    lines: Vec<Line>,
    run: TextRun,
}

impl OutlineWriter<'_> {
    /// `is_in_parent_line` means that an ancestor's name or value already gives the text here.
    fn node(&mut self, node: usize, depth: u16, is_in_parent_line: bool) {
        let row = self.tree.row(node);
        let is_left_out = self.window_only && row.has(Flag::OutsideWindow);
        if row.is_text() {
            if !is_in_parent_line && !is_left_out {
                self.text(node, depth);
            }
            return;
        }
        let is_decoration = is_in_parent_line && &*row.role == "img";
        if !row.role.is_empty() && !is_left_out && !is_decoration {
            return self.element(node, depth, is_in_parent_line);
        }
        if row.has(Flag::Block) {
            self.end_run(depth);
        }
        let tree = self.tree;
        for child in tree.children(node) {
            self.node(child, depth, is_in_parent_line);
        }
        if row.has(Flag::Block) {
            self.end_run(depth);
        }
    }

    fn text(&mut self, node: usize, depth: u16) {
        let row = self.tree.row(node);
        if !self.tree.text(node).is_empty() {
            if self.run.is_unseen != row.has(Flag::Unseen) {
                self.end_run(depth);
            }
            self.run.is_unseen = row.has(Flag::Unseen);
            self.run.is_self_updating |= row.has(Flag::SelfUpdating);
        }
        self.run.text.push_str(self.tree.raw_text(node));
    }

    fn end_run(&mut self, depth: u16) {
        let run = std::mem::take(&mut self.run);
        if !run.text.trim().is_empty() {
            let head = if run.is_unseen {
                "text [unseen]"
            } else {
                "text"
            };
            let words = format!("{head}: {}", self.secrets.mask(run.text.trim()));
            self.lines.push(Line {
                depth,
                words,
                name_end: 4,
                states_end: head.len() as u32,
                number: None,
                is_self_updating: run.is_self_updating,
            });
        }
    }

    fn element(&mut self, node: usize, depth: u16, is_in_parent_line: bool) {
        self.end_run(depth);
        let tree = self.tree;
        let row = self.tree.row(node);
        let mut words = row.role.to_string();
        if !row.name.is_empty() {
            words.extend([" \"", &self.secrets.mask(&row.name), "\""]);
        }
        let name_end = words.len() as u32;
        let marks = [(Flag::Clickable, "clickable"), (Flag::Unseen, "unseen")]
            .into_iter()
            .filter(|(flag, _)| row.has(*flag));
        for state in row
            .states
            .iter()
            .map(String::as_str)
            .chain(marks.map(|(_, mark)| mark))
        {
            words.extend([" [", &self.secrets.mask(state), "]"]);
        }
        let states_end = words.len() as u32;
        let value = row.value.as_deref().filter(|value| !value.is_empty());
        if let Some(value) = value {
            words.push_str(": ");
            words.push_str(&self.secrets.mask(value).replace('\n', "\\n"));
        }
        let has_ref = row.has(Flag::Control)
            || row.has(Flag::Clickable)
            || !row.name.is_empty()
            || matches!(&*row.role, "img" | "canvas" | "iframe");
        let is_in_parent_line = is_in_parent_line
            || value.is_some()
            || (!row.name.is_empty() && same_letters(&row.name, tree.text(node)));
        let is_self_updating = is_in_parent_line
            && tree
                .subtree(node)
                .any(|inner| tree.row(inner).has(Flag::SelfUpdating));
        let place = self.lines.len();
        self.lines.push(Line {
            depth,
            words,
            name_end,
            states_end,
            number: has_ref.then_some(row.number),
            is_self_updating,
        });

        for child in tree.children(node) {
            self.node(child, depth.saturating_add(1), is_in_parent_line);
        }
        self.end_run(depth.saturating_add(1));
        match &mut self.lines[place..] {
            [line, only] if only.words.starts_with("text: ") => {
                line.words.push_str(&only.words["text".len()..]);
                line.is_self_updating = only.is_self_updating;
                self.lines.pop();
            }
            // A row of plain cells reads best as one line.
            [line, cells @ ..]
                if &*row.role == "row"
                    && !cells.is_empty()
                    && cells.iter().all(Line::is_plain_cell) =>
            {
                let texts: Vec<&str> = cells
                    .iter()
                    .map(|cell| cell.words[cell.states_end as usize..].trim_start_matches(": "))
                    .collect();
                line.words.extend([": ", &texts.join(" | ")]);
                line.is_self_updating = cells.iter().any(|cell| cell.is_self_updating);
                self.lines.truncate(place + 1);
            }
            [line]
                if !line.is_informative()
                    && !matches!(&*row.role, "cell" | "separator" | "progressbar") =>
            {
                self.lines.pop();
            }
            _ => {}
        }
    }
}

/// A name and the text that it was made from may differ in spacing and in letter case.
fn same_letters(name: &str, text: &str) -> bool {
    let letters = |text: &str| {
        text.chars()
            .filter(|c| !c.is_whitespace())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    name == text || (text.len() < 1000 && letters(name).contains(&letters(text)))
}

#[cfg(test)]
mod tests {
    use crate::page_tree::sketch;

    #[test]
    fn text_is_said_once_and_empty_structure_is_left_out() {
        let tree = sketch(
            "list\n listitem\n  \"Apples\n  button Remove\n   \"Remove\n listitem\n  span\n   \"2\n  \" left\nparagraph",
        );
        let wanted = "- list\n  - listitem\n    - text: Apples\n    - button \"Remove\" [ref=e4]\n  - listitem: 2 left";
        assert_eq!(tree.outline(&Default::default()).to_string(), wanted);
    }
}
