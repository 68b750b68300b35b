//! What the explorer must not do: the controls that it leaves alone, and the requests that it holds back.

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crew_evidence::text::clipped;
use crew_session::{Subject, origin_of_url};
use see_act::{Control, OutgoingRequest, Passage, RequestFilter};
use serve_artifact::Site;
use url::{Position, Url};

use super::words::{DELETES, MEASURES, PAYS_OR_SENDS, READS, SAVES, SIGNS_OUT, plain};
use crate::crawl::names_a_file;
use crate::explore::app::Side;
use crate::explore::options::is_loopback;

/// Why something is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    SignsOut,
    Avoided,
    ChangesData,
    OtherSite,
    File,
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SignsOut => "what signs out or closes the account",
            Self::Avoided => "what --avoid names",
            Self::ChangesData => "what might change a backend's data",
            Self::OtherSite => "what leads or writes to another site",
            Self::File => "what downloads or asks for a file",
        })
    }
}

/// Whose data the app holds.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    /// `--before` puts it back.
    Resettable,
    /// A folder with no backend keeps it all in our own browser.
    InTheBrowser,
    SomeoneElses,
}

/// The decisions. Pure.
struct Rules {
    /// That of a lone file is known once it has been asked for.
    origin: OnceLock<String>,
    data: Data,
    /// As `plain` gives them.
    avoided: Vec<String>,
}

/// What the page has sent since it was last asked.
#[derive(Default)]
pub struct Sent {
    /// The URLs of the requests that may have changed something.
    pub writes: Vec<String>,
    pub held_back: Option<Reason>,
}

#[derive(Default)]
struct State {
    sent: Sent,
    /// The user's own lines are running.
    is_trusted: bool,
    is_dirty: bool,
    /// What goes over a WebSocket cannot be held back.
    acts_over_a_socket: bool,
}

pub struct Guard {
    rules: Rules,
    state: Mutex<State>,
}

impl Guard {
    pub fn new(side: &Side, origin: Option<String>) -> Self {
        let settings = &side.plan.app;
        let data = match side.subject {
            _ if settings.before.is_some() => Data::Resettable,
            Subject::Folder(folder) if settings.proxy.is_empty() && !Site::has_actions(folder) => {
                Data::InTheBrowser
            }
            Subject::Page(_) if origin.is_none() => Data::InTheBrowser,
            _ => Data::SomeoneElses,
        };
        let avoided = side.plan.request.exploring.avoid.iter();
        Self {
            rules: Rules {
                origin: origin.map_or_else(OnceLock::new, OnceLock::from),
                data,
                avoided: avoided.map(|words| plain(words)).collect(),
            },
            state: Mutex::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn as_filter(self: &Arc<Self>) -> RequestFilter {
        let guard = self.clone();
        Arc::new(move |request| guard.decide(request))
    }

    fn decide(&self, request: &OutgoingRequest) -> Passage {
        if request.is_navigation
            && !request.follows_input
            && let Some(origin) = origin_of_url(request.url)
        {
            self.rules.origin.get_or_init(|| origin);
        }
        let mut state = self.state();
        let is_a_write = is_a_write(request);
        if is_a_write && MEASURES.are_in(without_query(request.url)) {
            // Counting a visit is no part of what a control does.
            if self.rules.refusal_of(request).is_some() && !state.is_trusted {
                return Passage::Discard;
            }
        } else if let Some(reason) = self.rules.refusal_of(request).filter(|_| !state.is_trusted) {
            state.sent.held_back = Some(reason);
            return Passage::HoldBack;
        } else if is_a_write && request.follows_input {
            state.sent.writes.push(request.url.to_owned());
        }
        state.is_dirty |= is_a_write;
        Passage::Send
    }

    pub fn trust(&self, is_trusted: bool) {
        self.state().is_trusted = is_trusted;
    }

    pub fn take_sent(&self) -> Sent {
        std::mem::take(&mut self.state().sent)
    }

    pub fn note_socket(&self) {
        let mut state = self.state();
        state.acts_over_a_socket = true;
        state.is_dirty = true;
    }

    pub fn note_reset(&self) {
        self.state().is_dirty = false;
    }

    /// Whether the app's data may have changed since the last reset.
    pub fn is_dirty(&self) -> bool {
        self.state().is_dirty
    }

    pub fn reason_to_leave(&self, control: &Control) -> Option<Reason> {
        let is_unguarded = self.rules.data == Data::SomeoneElses && self.state().acts_over_a_socket;
        let may_save = control.href.is_none() && (control.is_submit || SAVES.are_in(&control.name));
        let reason = self.rules.reason_to_leave(control);
        reason.or((is_unguarded && may_save).then_some(Reason::ChangesData))
    }

    /// For the message of a `confirm`, or the label of an option.
    pub fn reason_to_decline(&self, words: &str) -> Option<Reason> {
        self.rules.reason_in(words)
    }

    pub fn is_own(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.rules.is_own(&url))
    }
}

impl Rules {
    fn is_own(&self, url: &Url) -> bool {
        match self.origin.get() {
            Some(origin) => url.origin().ascii_serialization() == *origin,
            None => url.scheme() == "file",
        }
    }

    fn is_avoided(&self, text: &str) -> bool {
        let text = format!(" {}", plain(text));
        // "Delete" also means "Deletes", as a person who typed it would wish.
        let mut avoided = self.avoided.iter().filter(|words| !words.is_empty());
        avoided.any(|words| {
            text.contains(&format!(" {words}")) || (!words.is_ascii() && text.contains(words))
        })
    }

    fn reason_in(&self, text: &str) -> Option<Reason> {
        let has_consequences = DELETES.are_in(text) || PAYS_OR_SENDS.are_in(text);
        if self.is_avoided(text) {
            Some(Reason::Avoided)
        } else if SIGNS_OUT.are_in(text) {
            Some(Reason::SignsOut)
        } else {
            (self.data == Data::SomeoneElses && has_consequences).then_some(Reason::ChangesData)
        }
    }

    fn reason_to_leave(&self, control: &Control) -> Option<Reason> {
        if control.is_for_a_file {
            return Some(Reason::File);
        }
        if let Some(href) = &control.href {
            let Some(url) = Url::parse(href).ok().filter(|url| self.is_own(url)) else {
                return Some(Reason::OtherSite);
            };
            if names_a_file(&url) {
                return Some(Reason::File);
            }
            if let Some(reason) = self.reason_in(&url[Position::BeforePath..]) {
                return Some(reason);
            }
        }
        // Typing in "Send to" sends nothing.
        if control.field.is_some() {
            return self.is_avoided(&control.name).then_some(Reason::Avoided);
        }
        self.reason_in(&control.name)
            .or(self.reason_in(&control.hint))
    }

    fn refusal_of(&self, request: &OutgoingRequest) -> Option<Reason> {
        let url = Url::parse(request.url).ok()?;
        let is_own = self.is_own(&url);
        if request.is_navigation && !is_own && request.follows_input {
            return Some(Reason::OtherSite);
        }
        if !request.is_a_call || !request.follows_input {
            return None;
        }
        let is_a_write = is_a_write(request);
        // A form's fields may name its action, as in `do=delete`.
        let body = if is_a_write { request.body } else { "" };
        let said = format!("{} {}", &url[Position::BeforePath..], clipped(body, 2000));
        let may_write = match self.data {
            Data::Resettable => is_own || is_loopback(&url),
            Data::InTheBrowser => is_own,
            Data::SomeoneElses => false,
        };
        match self.reason_in(&said) {
            // A page may ask what can be deleted or sent, and only going there or writing does it.
            Some(Reason::Avoided) if !is_a_write && !request.is_navigation => None,
            Some(reason) => Some(reason),
            None if !is_a_write || may_write => None,
            None if self.data == Data::SomeoneElses => Some(Reason::ChangesData),
            None => Some(Reason::OtherSite),
        }
    }
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

/// Whether it may change something. A POST that plainly only asks does not.
fn is_a_write(request: &OutgoingRequest) -> bool {
    match request.method {
        "GET" | "HEAD" | "OPTIONS" => false,
        "POST" => {
            let path = without_query(request.url).trim_end_matches('/');
            let last = path.rsplit('/').next().unwrap_or_default();
            let is_a_search = READS.are_in(last) && !plain(last).contains(' ') && last != "list";
            !is_a_search && !is_a_graphql_query(request.body)
        }
        _ => true,
    }
}

fn is_a_graphql_query(body: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Operation {
        query: String,
    }
    serde_json::from_str(body).is_ok_and(|Operation { query }| {
        let query = query.trim_start();
        (query.starts_with("query") || query.starts_with('{')) && !query.contains("mutation")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(data: Data) -> Rules {
        Rules {
            origin: "http://localhost:1".to_owned().into(),
            data,
            avoided: vec![plain("Archive project")],
        }
    }

    /// `request` is a method, a URL and any body.
    fn refusal(data: Data, request: &str) -> Option<Reason> {
        let mut parts = request.splitn(3, ' ');
        let method = parts.next().unwrap();
        let url = Url::parse("http://localhost:1").unwrap();
        rules(data).refusal_of(&OutgoingRequest {
            method,
            url: url.join(parts.next().unwrap()).unwrap().as_str(),
            body: parts.next().unwrap_or_default(),
            is_navigation: false,
            is_a_call: true,
            follows_input: true,
        })
    }

    #[test]
    fn where_the_data_is_someone_elses_only_reading_gets_through() {
        let held = [
            "POST /api/tidy",
            "PATCH /api/notes/1",
            "DELETE /x",
            "GET /notes/1/delete",
            "GET /mail?do=send",
            "POST /saved-search",
            r#"POST /graphql {"query":"mutation { tidy }"}"#,
        ];
        for request in held {
            assert_eq!(
                refusal(Data::SomeoneElses, request),
                Some(Reason::ChangesData),
                "{request}"
            );
            assert_eq!(refusal(Data::Resettable, request), None, "{request}");
        }
        for request in [
            "GET /api/notes",
            "POST /api/search",
            r#"POST /graphql {"query":"{ notes }"}"#,
        ] {
            assert_eq!(refusal(Data::SomeoneElses, request), None, "{request}");
        }
    }

    #[test]
    fn some_things_are_held_back_even_where_the_data_is_our_own() {
        let held = [
            ("GET /auth/logout", Reason::SignsOut),
            ("POST /session action=signOut", Reason::SignsOut),
            ("POST /api/archive-project", Reason::Avoided),
            ("POST https://pay.test/v1/charges", Reason::OtherSite),
        ];
        for (request, reason) in held {
            assert_eq!(
                refusal(Data::Resettable, request),
                Some(reason),
                "{request}"
            );
        }
        let to_a_backend = "POST http://localhost:2/notes";
        assert_eq!(refusal(Data::Resettable, to_a_backend), None);
        assert_eq!(
            refusal(Data::InTheBrowser, to_a_backend),
            Some(Reason::OtherSite)
        );
    }
}
