//! A web server apart from the product, whose pages are written in the tests.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

const HEAD: &str = r#"<!doctype html><meta charset=utf-8><link rel=icon href=data:,><script>
function tell(what) { const r = new XMLHttpRequest(); r.open("POST", "/tell", false); r.send(String(what)) }
addEventListener("click", (e) => { const word = e.composedPath().find((n) => n.dataset?.tell)?.dataset.tell; if (word) tell(e.isTrusted ? word : "scripted") }, true)
</script>"#;
const RESPONSIVE: &str = "<meta name=viewport content='width=device-width, initial-scale=1'>";

#[derive(Default)]
struct State {
    pages: HashMap<String, String>,
    heard: Vec<String>,
    requests: Vec<String>,
    is_released: bool,
}

/// Besides its pages it answers `/status/N`, `/redirect?URL`, `/file.csv` and `/export`, holds
/// `/held` until released, or only the rest of its body with `?body`, streams `/events`, hangs up on `/dropped` and midway through `/cut`,
/// and keeps what pages `tell`.
pub struct Site {
    pub origin: String,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Site {
    pub fn new(home_page: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            shared: Arc::default(),
        };
        let shared = site.shared.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || answer(stream, &shared));
            }
        });
        site.page("/", home_page);
        site
    }

    pub fn page(&self, path: &str, body: &str) {
        self.page_for_desktops(path, &format!("{RESPONSIVE}{body}"));
    }

    pub fn script(&self, path: &str, source: &str) {
        let mut state = self.shared.0.lock().unwrap();
        state.pages.insert(path.to_owned(), source.to_owned());
    }

    pub fn page_for_desktops(&self, path: &str, body: &str) {
        let other_site = self.origin.replace("127.0.0.1", "localhost");
        self.shared.0.lock().unwrap().pages.insert(
            path.to_owned(),
            format!("{HEAD}{}", body.replace("OTHER_SITE", &other_site)),
        );
    }

    /// What pages have told since this was last asked.
    pub fn heard(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.0.lock().unwrap().heard)
    }

    /// The heads of the requests for a path.
    pub fn requests(&self, path: &str) -> Vec<String> {
        self.shared
            .0
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|head| head.split(' ').nth(1) == Some(path))
            .cloned()
            .collect()
    }

    pub fn release(&self) {
        self.shared.0.lock().unwrap().is_released = true;
        self.shared.1.notify_all();
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.release();
    }
}

fn answer(mut stream: TcpStream, (state, released): &(Mutex<State>, Condvar)) -> Option<()> {
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let path = head.first()?.split([' ', '?']).nth(1)?.to_owned();
    let length = head.iter().find_map(|line| {
        line.to_lowercase()
            .strip_prefix("content-length: ")?
            .parse()
            .ok()
    });
    let mut sent = String::new();
    reader
        .take(length.unwrap_or(0))
        .read_to_string(&mut sent)
        .ok()?;
    let mut state = state.lock().unwrap();
    state.requests.push(head.join("\n"));
    let (status, kind, body) = match path.as_str() {
        "/tell" => {
            state.heard.push(sent);
            (200, "text/plain", String::new())
        }
        "/held" | "/events" => {
            if path == "/events" {
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: hello\n\n"
                )
                .ok()?;
            }
            if head.first()?.contains("?body") {
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n[1,"
                )
                .ok()?;
            }
            state = released
                .wait_while(state, |state| !state.is_released)
                .unwrap();
            (200, "text/plain", "released".to_owned())
        }
        "/redirect" => {
            let to = head.first()?.split([' ', '?']).nth(2)?;
            return write!(
                stream,
                "HTTP/1.1 302 X\r\nLocation: {to}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
            )
            .ok();
        }
        "/dropped" => return None,
        "/cut" => return write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n[1,").ok(),
        "/file.csv" | "/export" => (200, "application/octet-stream", "a,b\n".to_owned()),
        _ if path.starts_with("/status/") => (path[8..].parse().ok()?, "text/html", String::new()),
        _ => state.pages.get(&path).map_or(
            (404, "text/html", "<h1>Not here</h1>".to_owned()),
            |page| {
                let kind = if path.ends_with(".js") {
                    "text/javascript"
                } else {
                    "text/html"
                };
                (200, kind, page.clone())
            },
        ),
    };
    drop(state);
    write!(
        stream,
        "HTTP/1.1 {status} X\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    )
    .ok()
}
