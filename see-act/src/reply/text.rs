//! A reply as text for a person or a model.

use std::fmt::{self, Display};

use crew_evidence::text::{clipped, counted};

use super::{
    BrowserReply, ConsoleEntry, Download, RequestEntry, Scrolled, State, TabEntry, TargetElement,
};

impl BrowserReply {
    /// What happened, for a log.
    pub fn in_a_sentence(&self) -> String {
        let state = self
            .state
            .map_or(String::new(), |state| format!("The page is {state}. "));
        let effect = match (&self.dialog, &self.scrolled, &self.changes[..]) {
            (Some(dialog), ..) => format!("A dialog asks: {}", dialog.message),
            (_, Some(scrolled), _) => scrolled.to_string(),
            (.., []) if self.acted => "Nothing changed.".to_owned(),
            (.., []) => self.notes.join("; "),
            (.., [first, ..]) if first == crate::page_tree::NEW_PAGE => {
                format!("It shows {}", self.url.as_deref().unwrap_or_default())
            }
            (.., changes) => format!("It changed: {}", changes[..changes.len().min(4)].join("; ")),
        };
        state + &effect
    }

    fn write_page(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(url) = &self.url else { return Ok(()) };
        let mut facts = Vec::new();
        if let Some(status) = self.status {
            facts.push(status.to_string());
        }
        if let Some(state) = self.state {
            facts.push(state.to_string());
        }
        if let Some(viewport) = self.viewport {
            facts.push(viewport.to_string());
        }
        if self.simulated {
            facts.push("simulated".to_owned());
        }
        writeln!(f, "page: {} ({})", clipped(url, 300), facts.join(", "))
    }

    fn write_findings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(findings) = &self.findings {
            let defects = findings
                .iter()
                .filter(|finding| finding.is_defect())
                .count();
            let notes = findings.len() - defects;
            writeln!(
                f,
                "{}, {}",
                counted(defects, "defect"),
                counted(notes, "note")
            )?;
            for (finding, number) in findings.iter().zip(1..) {
                writeln!(
                    f,
                    "{number}. {} {}: {}",
                    finding.severity, finding.rule, finding.message
                )?;
                for fact in finding.particulars() {
                    writeln!(f, "   {fact}")?;
                }
            }
        }
        for gap in &self.unexamined {
            writeln!(f, "not examined: {gap}")?;
        }
        if let Some(path) = &self.findings_file {
            writeln!(f, "findings: {}", path.display())?;
        }
        Ok(())
    }

    fn write_effects(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changed_nothing() {
            writeln!(f, "nothing changed")?;
        }
        for (title, lines) in [
            ("before the action", &self.meanwhile),
            ("changes", &self.changes),
        ] {
            if !lines.is_empty() && self.outline.is_none() {
                writeln!(f, "{title}:\n  {}", lines.join("\n  "))?;
            }
        }
        if let Some(value) = &self.value {
            let value = clipped(value, 300);
            writeln!(f, "value: {value:?}, which is not what was typed")?;
        }
        if let Some(scrolled) = &self.scrolled {
            writeln!(f, "{scrolled}")?;
        }
        for entry in &self.console {
            writeln!(f, "{entry}")?;
        }
        for entry in &self.requests {
            writeln!(f, "{entry}")?;
        }
        if let Some(dialog) = &self.dialog {
            writeln!(
                f,
                "dialog: {} {:?}. Answer it with `see-act dialog accept` or `dismiss`",
                dialog.r#type,
                clipped(&dialog.message, 1000)
            )?;
        }
        for TabEntry { tab, url, current } in &self.tabs {
            let mark = if *current { " (current)" } else { "" };
            writeln!(f, "tab {tab}: {}{mark}", clipped(url, 200))?;
        }
        for Download { name, path } in &self.downloads {
            match path {
                Some(path) => writeln!(f, "download: {name} {}", path.display())?,
                None => writeln!(f, "download: {name} (did not finish)")?,
            }
        }
        Ok(())
    }
}

impl Display for BrowserReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(target) = &self.target {
            writeln!(f, "target: {target} [ref={}]", target.r#ref)?;
        }
        self.write_page(f)?;
        if let Some(outline) = &self.outline
            && !outline.is_empty()
        {
            writeln!(f, "{outline}")?;
        }
        match &self.result {
            Some(serde_json::Value::String(text)) => writeln!(f, "result: {text}")?,
            Some(value) => writeln!(f, "result: {value}")?,
            None => {}
        }
        self.write_effects(f)?;
        self.write_findings(f)?;
        for text in &self.already_held {
            writeln!(
                f,
                "note: \"{text}\" already held before the action, so it proves nothing"
            )?;
        }
        for note in &self.notes {
            writeln!(f, "note: {note}")?;
        }
        if let Some(path) = &self.whole {
            writeln!(f, "whole: {}", path.display())?;
        }
        let frames = if self.screenshots.is_empty() {
            self.screenshot.as_slice()
        } else {
            &self.screenshots
        };
        for path in frames {
            writeln!(f, "frame: {}", path.display())?;
        }
        Ok(())
    }
}

impl Display for TargetElement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() {
            f.write_str(&self.role)
        } else {
            write!(f, "{} \"{}\"", self.role, self.name)
        }
    }
}

impl Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ready => "ready",
            Self::Busy => "busy",
            Self::Blank => "blank",
        })
    }
}

fn times(count: u32) -> String {
    if count > 1 {
        format!(" ×{count}")
    } else {
        String::new()
    }
}

impl Display for ConsoleEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.is_exception() { "" } else { "console " };
        let source = self
            .source
            .as_ref()
            .map_or(String::new(), |source| format!(" ({source})"));
        write!(
            f,
            "{label}{}: {}{source}{}",
            self.level,
            self.text.replace('\n', "\n  "),
            times(self.count)
        )
    }
}

impl Display for RequestEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.has_failed() {
            "failed request"
        } else {
            "request"
        };
        let mark = if self.simulated { " (simulated)" } else { "" };
        write!(
            f,
            "{label}: {} {} → {}{mark}{}",
            self.method,
            self.url,
            self.outcome(),
            times(self.count)
        )
    }
}

impl Display for Scrolled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let leg = |by: i64, back, forth| {
            (by != 0).then(|| format!("{} px {}", by.abs(), if by < 0 { back } else { forth }))
        };
        let legs: Vec<String> = [leg(self.y, "up", "down"), leg(self.x, "left", "right")]
            .into_iter()
            .flatten()
            .collect();
        let distance = if legs.is_empty() {
            "0 px".to_owned()
        } else {
            legs.join(" and ")
        };
        write!(
            f,
            "scrolled: {} {distance}{}",
            self.pane,
            if self.at_end {
                ", and it goes no further"
            } else {
                ""
            }
        )
    }
}
