//! Each verb, defined once.
//! The command line, the daemon's message, a journey's line and the JSON Schema follow.

mod expectations;
mod open_options;
mod patterns;
mod target;
mod values;
mod verbs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::expectations::*;
pub use self::open_options::*;
pub use self::patterns::*;
pub use self::target::*;
pub use self::values::*;
pub use self::verbs::*;

/// What `see-act` can be asked.
#[derive(Clone, Debug, clap::Subcommand, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "kebab-case")]
pub enum Request {
    /// Load a URL, or serve a folder or file and load that. Starts the browser
    #[command(
        after_help = "Examples:\n  see-act open http://localhost:5173\n  see-act open dist --viewport mobile\n  see-act open /settings"
    )]
    Open(Box<Open>),
    /// Print the page as an outline, with a ref for each control
    #[command(after_help = "Examples:\n  see-act aria\n  see-act aria dialog:")]
    Aria(Aria),
    /// Take a frame of the window, the whole page or one element
    #[command(
        after_help = "Examples:\n  see-act shot --viewport both\n  see-act shot \"button:Add trip\" --scale 4"
    )]
    Shot(Shot),
    /// Click, or on mobile tap
    #[command(
        after_help = "Examples:\n  see-act click Save --expect \"Saved\"\n  see-act click checkbox: --in \"Buy milk\""
    )]
    Click(Click),
    /// Replace a field's value, key by key
    #[command(
        after_help = "Examples:\n  see-act type Search \"red shoes\" --enter\n  see-act type Password --from-env APP_PASSWORD"
    )]
    Type(Type),
    /// Set the fields of a form in one step: text, lists, checkboxes and radio buttons
    #[command(
        after_help = "Examples:\n  see-act fill Name=Ada Size=Large \"Gift wrap=checked\"\n  see-act fill Email=ada@example.com --from-env Password=APP_PASSWORD --enter"
    )]
    Fill(Fill),
    /// Print a field's value or an element's text, and in a journey keep it for later lines
    #[command(
        after_help = "Examples:\n  see-act read Total\n  see-act read --match \"Order #(\\d+)\" --as order"
    )]
    Read(Read),
    /// Press keys, wherever the focus is
    #[command(after_help = "Example:\n  see-act press Tab Shift+Tab Enter")]
    Press(Press),
    /// Choose from a list, by the words that it shows
    #[command(after_help = "Example:\n  see-act select Country Portugal")]
    Select(Select),
    /// Move the pointer over something
    #[command(after_help = "Example:\n  see-act hover Account --expect \"Sign out\"")]
    Hover(Hover),
    /// Drag one thing onto another, or to a point
    #[command(
        after_help = "Examples:\n  see-act drag \"Paint fence\" Finished\n  see-act drag Volume --by 120,0"
    )]
    Drag(Drag),
    /// Scroll the page or a pane
    #[command(
        after_help = "Examples:\n  see-act scroll down\n  see-act scroll right 400 --in \"First column\"\n  see-act scroll --to Pricing"
    )]
    Scroll(Scroll),
    /// Answer an alert, confirm or prompt
    #[command(
        after_help = "Examples:\n  see-act dialog accept\n  see-act dialog accept \"New name\""
    )]
    Dialog(Dialog),
    /// List the tabs, switch to one or close one
    #[command(after_help = "Examples:\n  see-act tab 1\n  see-act tab 2 --close")]
    Tab(Tab),
    /// Go back in the tab's history
    #[command(after_help = "Example:\n  see-act back --expect-url \"**/trips\"")]
    Back(Expectations),
    /// Go forward in the tab's history
    #[command(after_help = "Example:\n  see-act forward")]
    Forward(Expectations),
    /// Load the page again
    #[command(after_help = "Example:\n  see-act reload --expect \"3 trips\"")]
    Reload(Expectations),
    /// Wait for text to appear or to go, or for the page to finish its work
    #[command(after_help = "Example:\n  see-act wait Loading --gone --timeout 30")]
    Wait(Wait),
    /// Change the viewport for this and later steps
    #[command(after_help = "Example:\n  see-act viewport 768x1024")]
    Viewport(SetViewport),
    /// Measure the whole page for what a person would see is wrong: cut text, overlaps, an icon off centre
    #[command(
        after_help = "Examples:\n  see-act inspect\n  see-act inspect --widths 320..1400 --explain"
    )]
    Inspect(Inspect),
    /// Fake a failing, slow or absent backend
    #[command(
        after_help = "Examples:\n  see-act route /api/trips --status 500\n  see-act route \"**/api/**\" --delay 3000\n  see-act route --clear"
    )]
    Route(Route),
    /// List the requests that pages have made
    #[command(after_help = "Example:\n  see-act requests")]
    Requests,
    /// List what pages have written to the console
    #[command(after_help = "Example:\n  see-act console")]
    Console,
    /// Print the clipboard's text
    #[command(after_help = "Example:\n  see-act clipboard")]
    Clipboard,
    /// Save cookies and storage for `open --state`, or clear them
    #[command(after_help = "Examples:\n  see-act state signed-in.json\n  see-act state --clear")]
    State(SaveState),
    /// Run a script in the page. It is no person's action, and never evidence
    #[command(after_help = "Example:\n  see-act eval \"localStorage.length\"")]
    Eval(Eval),
    /// Render an HTML page of exhibits as a derived frame
    #[command(after_help = "Example:\n  see-act compose exhibits.html")]
    Compose(Compose),
    /// Close the browser. It is no step
    #[command(after_help = "Example:\n  see-act close")]
    Close,
}

impl Request {
    /// `open`, with nothing but a viewport.
    pub fn open(address: &str, viewport: Viewport) -> Self {
        Self::open_with(address, viewport, OpenOptions::default())
    }

    /// It allows for a development server that builds the page when first asked.
    pub fn open_with(address: &str, viewport: Viewport, options: OpenOptions) -> Self {
        let mut open = Open {
            address: address.to_owned(),
            viewport: Some(viewport),
            options,
            ..Open::default()
        };
        open.then.limit.timeout = "30".parse().ok();
        Self::Open(Box::new(open))
    }

    /// Whether it gives up the page that is open, and so whatever that page is waiting for.
    pub fn leaves_the_page(&self) -> bool {
        matches!(
            self,
            Self::Open(_) | Self::Reload(_) | Self::Back(_) | Self::Forward(_) | Self::Close
        )
    }

    /// `wait --idle`, during which these requests may fail.
    pub fn wait_until_idle(allow_request: Vec<RequestPattern>) -> Self {
        Self::Wait(Wait {
            text: None,
            gone: false,
            idle: true,
            then: Expectations {
                allow_request,
                ..Expectations::default()
            },
        })
    }

    /// For the verbs that act on a page as a person does.
    pub fn expectations_mut(&mut self) -> Option<&mut Expectations> {
        match self {
            Self::Click(Click { then, .. })
            | Self::Type(Type { then, .. })
            | Self::Fill(Fill { then, .. })
            | Self::Select(Select { then, .. })
            | Self::Press(Press { then, .. })
            | Self::Hover(Hover { then, .. })
            | Self::Dialog(Dialog { then, .. })
            | Self::Wait(Wait { then, .. })
            | Self::Back(then)
            | Self::Reload(then) => Some(then),
            _ => None,
        }
    }

    pub fn dismiss_dialog() -> Self {
        Self::Dialog(Dialog {
            answer: DialogAnswer::Dismiss,
            text: None,
            then: Expectations::default(),
        })
    }

    /// The variables that `--from-env` names.
    pub fn secret_variables(&self) -> Vec<&str> {
        match self {
            Self::Type(typing) => Vec::from_iter(typing.from_env.as_deref()),
            Self::Fill(fill) => fill.from_env.iter().map(|field| field.1.as_str()).collect(),
            _ => Vec::new(),
        }
    }

    /// The viewports of a `shot` that names its own.
    pub fn viewports_of_shot(&self) -> Option<Vec<Viewport>> {
        let Self::Shot(Shot {
            viewport: Some(named),
            ..
        }) = self
        else {
            return None;
        };
        Some(named.list())
    }

    /// Whether it would drive a browser that someone else started.
    pub fn connects(&self) -> bool {
        matches!(self, Self::Open(open) if open.connect.is_some())
    }
}
