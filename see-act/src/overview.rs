//! What a page offers and shows, for a caller that chooses its own steps. Secrets are masked.

use serde::Deserialize;

use crate::reply::RequestEntry;

#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// In page order. Those that a dialog or a menu blocks are left out.
    pub controls: Vec<Control>,
    /// Rows that may show more controls when the pointer is over them.
    pub hover_rows: Vec<Control>,
    /// The text that can be seen, a block at a time.
    pub lines: Vec<TextLine>,
    /// A dialog or a menu blocks the rest of the page.
    pub is_modal: bool,
    /// How many elements have the role `dialog`.
    pub dialogs: usize,
    /// Of the dialog if one is open, or else the page's main heading.
    pub heading: String,
    /// It shows a spinner, or says that it is loading.
    pub is_loading: bool,
    /// It has nothing but its header, navigation and footer.
    pub is_empty: bool,
    /// The text in each element whose tag is not one of HTML's.
    pub in_unknown_tags: Vec<String>,
    /// Local storage, session storage and the cookies that scripts can read.
    pub storage: String,
    /// Every request that was answered during the step.
    pub requests: Vec<RequestEntry>,
    /// The step's input was followed by a message on a WebSocket.
    pub has_used_a_socket: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextLine {
    pub text: String,
    pub is_heading: bool,
    /// It is in a toast, a banner or a live region.
    pub is_notice: bool,
    /// It is styled as an error.
    pub is_complaint: bool,
    /// It is a sample of code, or is in an editor.
    pub is_code: bool,
    pub is_in_a_table: bool,
}

/// An element that can be seen and is meant to be used.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Control {
    /// Its ref.
    pub number: u32,
    pub role: String,
    pub name: String,
    /// What its markup calls it: its id, its name and the like.
    pub hint: String,
    /// What a field holds, as `fill` takes it.
    pub value: String,
    /// The refs of the elements around it, innermost first.
    pub ancestors: Vec<u32>,
    pub is_disabled: bool,
    pub is_selected: bool,
    pub is_in_navigation: bool,
    /// It is the submit button of a `form` element.
    pub is_submit: bool,
    /// It downloads a file, or asks for one.
    pub is_for_a_file: bool,
    /// Where a link leads, unless a script gives it its meaning.
    pub href: Option<String>,
    /// The ref of its `form` element.
    pub form: Option<u32>,
    pub row: Option<ControlRow>,
    pub field: Option<Field>,
    /// A dialog or a menu keeps the pointer from it. An overview lists none of these.
    pub is_blocked: bool,
}

impl Control {
    pub fn is_a_native_list(&self) -> bool {
        self.field
            .as_ref()
            .is_some_and(|field| field.input_type == "select")
    }
}

/// The row or the card of a list that a control is, or belongs to.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ControlRow {
    pub number: u32,
    /// The same for the controls that have one place in their rows.
    pub shape: String,
    /// Its first few texts, other than the control's own.
    pub texts: Vec<String>,
}

/// What a field takes, as its markup says.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    pub kind: FieldKind,
    /// An input's `type`, or else the element's tag.
    pub input_type: String,
    pub placeholder: String,
    pub is_required: bool,
    /// It is a list that shows its placeholder.
    pub is_unset: bool,
    pub min: Option<String>,
    pub max: Option<String>,
    pub step: Option<String>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<String>,
    /// Of a native list. A drawn one shows its options only when it is open.
    pub options: Vec<String>,
}

/// How `fill` sets an element. It is what `kindOfField` in fields.js says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    #[default]
    Text,
    List,
    Checkbox,
    Radio,
    /// Something that holds radio buttons, such as a fieldset.
    Radios,
}
