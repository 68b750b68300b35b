use crew_evidence::{Code, Failure};

pub type PageResult<T> = Result<T, PageError>;

/// Why a call to the page came to nothing.
#[derive(Debug)]
pub enum PageError {
    /// It may work later. This is the failure if it never does.
    NotYet(Failure),
    No(Failure),
    /// The browser refused a call, most often because the document has just been replaced.
    Protocol(String),
    Dialog,
    TabClosed,
    Unresponsive,
    Crashed,
    BrowserGone,
    Cancelled,
}

impl PageError {
    /// For the log, which must not hold the page's words.
    pub fn label(&self) -> String {
        match self {
            Self::NotYet(failure) | Self::No(failure) => format!("{:?}", failure.code),
            Self::Protocol(_) => "Protocol".to_owned(),
            other => format!("{other:?}"),
        }
    }

    /// Whether the page can still be asked for a frame.
    pub fn page_is_usable(&self) -> bool {
        matches!(self, Self::NotYet(_) | Self::No(_))
    }
}

impl From<Failure> for PageError {
    fn from(failure: Failure) -> Self {
        Self::No(failure)
    }
}

impl From<PageError> for Failure {
    fn from(error: PageError) -> Self {
        let reopen = "Run `see-act open` to go on.";
        match error {
            PageError::NotYet(failure) | PageError::No(failure) => failure,
            PageError::Protocol(why) => Code::BrowserLost.because(
                format!("the browser refused a command: {why}"),
                "Try again, or run `see-act open`.",
            ),
            PageError::Dialog => Code::DialogOpen.because(
                "a dialog is open",
                "Answer it with `see-act dialog accept` or `see-act dialog dismiss`.",
            ),
            PageError::TabClosed => Code::BrowserLost.because("no tab is open", reopen),
            PageError::Unresponsive => {
                let hint = "Its script may be in an endless loop. Allow more time with --timeout, or run `see-act open` to replace it.";
                Code::Timeout.because("the page does not respond", hint)
            }
            PageError::Crashed => Code::BrowserLost.because("the page crashed", reopen),
            PageError::BrowserGone => Code::BrowserLost.because("the browser has ended", reopen),
            PageError::Cancelled => Code::Interrupted.because("the step was cut short", reopen),
        }
    }
}
