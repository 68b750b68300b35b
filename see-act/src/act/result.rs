//! What a verb returns.

use crew_evidence::Secrets;

use crate::page::{Page, PageResult};
use crate::page_tree::{Outline, Tree};
use crate::reply::{Scrolled, TargetElement};
use crate::request::Target;
use crate::storage_state::StorageState;

/// A verb that fails before it touches the page returns an error instead of this.
pub struct ActionResult {
    /// How the action ended. A click that opens a dialog ends in an error here, and
    /// has still hit its target.
    pub outcome: PageResult<()>,
    pub before_action: Option<BeforeAction>,
    /// The request's targets, in the order in which it names them.
    pub targets: Vec<FoundTarget>,
    pub output: Output,
    pub notes: Vec<String>,
    /// What it never saw to its end.
    pub unexamined: Vec<String>,
    /// A person's input was given, so it is worth saying if nothing changed.
    pub gave_input: bool,
}

/// What only some verbs produce.
pub enum Output {
    Nothing,
    HttpStatus(u16),
    /// The number of the control that a plain click hit.
    Clicked(u32),
    Typed {
        /// One for each field that was reached: whether it hides its text.
        are_passwords: Vec<bool>,
        /// What the field holds, when that is not what was typed.
        other_value: Option<String>,
    },
    Scrolled(Scrolled),
    Value(serde_json::Value),
    Storage(StorageState),
}

impl ActionResult {
    /// An action that gave no input to the page.
    pub fn new(outcome: PageResult<()>) -> Self {
        Self {
            outcome,
            before_action: None,
            targets: Vec::new(),
            output: Output::Nothing,
            notes: Vec::new(),
            unexamined: Vec::new(),
            gave_input: false,
        }
    }

    /// Input that was given to the page as it stood at `before_action`.
    pub fn input(before_action: BeforeAction, outcome: PageResult<()>) -> Self {
        Self {
            before_action: Some(before_action),
            gave_input: true,
            ..Self::new(outcome)
        }
    }

    pub fn with_target(mut self, target: FoundTarget) -> Self {
        self.targets.push(target);
        self
    }

    pub fn with_output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Takes the output, or else the error that came in its place.
    pub fn with_result(self, result: PageResult<Output>) -> Self {
        match result {
            Ok(output) => self.with_output(output),
            Err(error) => Self {
                outcome: Err(error),
                ..self
            },
        }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

impl Output {
    /// Whether each field that was reached hides its text.
    pub fn are_passwords(&self) -> &[bool] {
        if let Self::Typed { are_passwords, .. } = self {
            are_passwords
        } else {
            &[]
        }
    }
}

/// The page just before the action.
pub struct BeforeAction {
    pub snapshot: PageSnapshot,
    /// Each `--expect` that held already.
    pub already_held: Vec<String>,
}

/// The element that a target led to.
#[derive(Clone)]
pub struct FoundTarget {
    pub element: TargetElement,
    /// A target that means the same element in another run.
    pub lasting: Target,
    /// The words that narrow `lasting`, if it needs any.
    pub near: Option<String>,
}

/// A tab's document and outline at one moment.
pub struct PageSnapshot {
    session: String,
    loader: String,
    pub url: String,
    pub outline: Outline,
}

impl PageSnapshot {
    pub fn of(page: &Page, tree: &Tree, secrets: &Secrets) -> PageResult<Self> {
        let tab = page.tab()?;
        Ok(Self {
            session: tab.session,
            loader: tab.loader,
            url: tab.url,
            outline: tree.outline(secrets),
        })
    }

    pub fn has_a_new_fragment_since(&self, before: &Self) -> bool {
        self.url != before.url && self.url.split('#').next() == before.url.split('#').next()
    }

    pub fn changes_since(&self, before: &Self) -> Vec<String> {
        if self.session != before.session || self.loader != before.loader {
            return self.outline.as_a_new_page();
        }
        let mut changes = self.outline.changes_since(&before.outline);
        if self.url != before.url {
            changes.insert(0, format!("~ url: {}", self.url));
        }
        changes
    }
}
