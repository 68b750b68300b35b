//! What a judge asks of a page besides its layout.

use serde::Deserialize;

#[derive(Clone, Debug, Default)]
pub struct PageSigns {
    pub links: Vec<Link>,
    /// It offers little but a way to sign in.
    pub is_sign_in_form: bool,
    /// It has a spinner, or words such as "Loading".
    pub shows_loading: bool,
    pub stack_trace: Option<StackTrace>,
    /// The step clicked a control, and nothing was seen to come of it.
    pub idle_click: Option<IdleClick>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Link {
    pub url: String,
    pub words: String,
    pub kind: LinkKind,
}

/// What a link's markup says of it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkKind {
    Page,
    File,
    /// A script turns it into a request that changes something.
    Action,
    Disabled,
}

#[derive(Clone, Debug)]
pub struct StackTrace {
    /// The words that gave it away.
    pub words: String,
    /// Otherwise it may be an example or a log.
    pub is_an_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IdleClick {
    Dead,
    /// It may have done something that cannot be measured, or have had nothing to do.
    Doubtful,
    /// The page drew the same words again.
    Redrew,
    /// It is an item of a menu, which closed.
    ClosedItsMenu,
}
