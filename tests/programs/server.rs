//! `serve-artifact`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Child;

use crate::support::{World, eventually, fixture};

struct Server(Child, u16);

impl Server {
    fn start(world: &World, flags: &str) -> Self {
        let mut child = world.spawn(&format!("serve-artifact app {flags}"));
        let ready = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self(
            child,
            ready.strip_prefix("READY port=").unwrap().parse().unwrap(),
        )
    }

    /// `head` is a method and a path, and then any headers, each after a `|`.
    fn send(&self, head: &str, body: &str) -> TcpStream {
        let (line, headers) = head.split_once('|').unwrap_or((head, "Accept: */*"));
        let usual = [
            ("Host", "localhost".to_owned()),
            ("Connection", "close".to_owned()),
            ("Content-Length", body.len().to_string()),
        ];
        let usual: String = usual
            .iter()
            .filter(|(name, _)| !headers.contains(name))
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let mut stream = TcpStream::connect(("127.0.0.1", self.1)).unwrap();
        write!(
            stream,
            "{line} HTTP/1.1\r\n{usual}{}\r\n\r\n{body}",
            headers.replace('|', "\r\n")
        )
        .unwrap();
        stream
    }

    fn call(&self, action: &str) -> TcpStream {
        self.send(
            "POST /x/actions",
            &format!(r#"{{"action":"{action}","args":7}}"#),
        )
    }

    #[track_caller]
    fn answers(&self, head: &str, status: u16, end: &str) -> String {
        answered(self.send(head, ""), status, end)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[track_caller]
fn answered(mut stream: TcpStream, status: u16, words: &str) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(
        answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.contains(words),
        "{answer:.400}"
    );
    answer
}

#[test]
fn files_the_shell_ranges_and_nothing_else() {
    let world = World::new();
    for (name, content) in [
        ("index.html", "shell"),
        ("a.js", "0123456789"),
        ("guide/index.html", "guide"),
        (".env", "key"),
        ("../out", "key"),
    ] {
        world.write(&format!("app/client/dist/{name}"), content);
    }
    world.write("app/client/dist/big", "x".repeat(600_000) + "end");
    std::os::unix::fs::symlink("../out", world.path("app/client/dist/link")).unwrap();
    let server = Server::start(&world, "");
    server.answers("GET /v1.2/notes|Sec-Fetch-Mode: navigate", 200, "shell");
    server.answers("GET /guide?a", 307, "location: /guide/?a");
    server.answers("GET /a.js|Range: bytes=-3", 206, "\r\n\r\n789");
    server.answers(
        "GET /a.js|Range: bytes=0-1|If-Range: \"old\"",
        200,
        "javascript; charset=utf-8",
    );
    server.answers("GET /big|Range: bytes=5-", 206, "xend");
    for path in ["/gone.js", "/.env", "/link", "/%2e%2e/out"] {
        server.answers(&format!("GET {path}"), 404, "");
    }
    for from in [
        "Host: other.test",
        "Sec-Fetch-Site: cross-site",
        "Origin: http://other.test",
    ] {
        server.answers(&format!("GET /a.js|{from}"), 403, "");
    }
    let tag = server
        .answers("HEAD /a.js", 200, "length: 10")
        .lines()
        .find_map(|line| line.strip_prefix("etag: ").map(str::to_owned))
        .unwrap();
    server.answers(&format!("GET /a.js|If-None-Match: {tag}"), 304, "");
    eventually("a rebuild is served", || {
        world.write("app/client/dist/a.js", "9876543210");
        std::io::read_to_string(server.send(&format!("GET /a.js|If-None-Match: {tag}"), ""))
            .unwrap()
            .contains("9876543210")
    });
    answered(server.call("any"), 501, "NOT POSSIBLE:");
    world.exits(3, &format!("serve-artifact app --port {}", server.1));
}

const ACTIONS: &str = r#"import fs from "node:fs";
export const echo = (ctx, n) => (console.log("noise"), ctx.privileged.twice(n));
export const patient = () => new Promise((done) => { fs.writeFileSync("waiting", ""); setInterval(() => fs.existsSync("go") && done("at last"), 5) });
export const late = () => new Promise(() => setTimeout(() => { throw new Error("thrown late") }));
export const quit = () => process.exit(3);
export const spin = () => { fs.writeFileSync("spinning", ""); for (;;); };
export const save = (ctx) => ctx.blobs.put("a/b c.txt", "kept");"#;

#[test]
fn a_handler_that_misbehaves_costs_only_its_own_call_and_nothing_outlives_the_server() {
    let world = World::new();
    world.write("app/package.json", r#"{"type":"module"}"#);
    world.write("app/server/dist/actions.js", ACTIONS);
    world.write(
        "app/server/dist/privileged.js",
        "export const twice = (n) => 2 * n",
    );
    let server = Server::start(&world, "");
    answered(server.call("save"), 200, r#"{"ok":true,"result":null}"#);
    let patient = server.call("patient");
    eventually("it waits", || world.path("waiting").exists());
    for (name, status, words) in [
        ("late", 500, "thrown late"),
        ("quit", 500, "status 3"),
        ("toString", 404, "no action"),
    ] {
        answered(server.call(name), status, words);
    }
    let _spinning = server.call("spin");
    eventually("it spins", || world.path("spinning").exists());
    answered(server.call("echo"), 200, r#""result":14"#);
    world.write("go", "");
    answered(patient, 200, "at last");
    world.write(
        "app/server/dist/privileged.js",
        "export const twice = () => 'rebuilt'",
    );
    answered(server.call("echo"), 200, "rebuilt");
    server.answers("GET /__blobs/a/b%20c.txt", 200, "kept");
    server.answers("GET /server/dist/actions.js", 404, "");
    server.answers("POST /actions|Content-Length: 99999999", 413, "32 MB");
    answered(
        server.send(
            "POST /actions|Origin: http://other.test",
            r#"{"action":"echo"}"#,
        ),
        403,
        "",
    );
    let blobs = world
        .processes()
        .into_iter()
        .find_map(|(_, line)| Some(line.split_once("__sweep ")?.1.trim().to_owned()))
        .unwrap();
    drop(server);
    world.assert_nothing_runs();
    assert!(!std::path::Path::new(&blobs).exists());
}

#[test]
fn the_proxy_carries_streams_and_websockets_and_a_dead_backend_is_502() {
    let world = World::new();
    let backend = TcpListener::bind("127.0.0.1:0").unwrap();
    world.write("app/index.html", "");
    let server = Server::start(
        &world,
        &format!("--proxy /api=http://{}", backend.local_addr().unwrap()),
    );
    let until = |stream: &mut TcpStream, end: &str| {
        let mut seen = String::new();
        let mut byte = [0];
        while !seen.ends_with(end) {
            stream.read_exact(&mut byte).unwrap();
            seen.push(byte[0].into());
        }
        seen
    };
    for (ask, answer) in [
        (
            "|Connection: Upgrade|Upgrade: websocket",
            "101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket",
        ),
        ("", "200 OK"),
    ] {
        let mut browser = server.send(&format!("GET /api/live?a=1{ask}"), "");
        let mut app = backend.accept().unwrap().0;
        assert!(until(&mut app, "\r\n\r\n").starts_with("GET /api/live?a=1 "));
        write!(app, "HTTP/1.1 {answer}\r\n\r\nfirst").unwrap();
        until(&mut browser, "first");
        if !ask.is_empty() {
            write!(browser, "back").unwrap();
            until(&mut app, "back");
        }
    }
    drop(backend);
    server.answers("GET /api", 502, "does not answer");
    server.answers("GET /apiary", 404, "");
}

#[test]
fn the_guestbook_passes_end_to_end() {
    World::new().ok(&format!(
        "crew qa {} --journey {}",
        fixture("guestbook"),
        fixture("guestbook.journey")
    ));
}

#[test]
fn pages_are_found_as_on_a_static_host_and_only_a_single_page_app_gets_its_shell() {
    let world = World::new();
    world.write(
        "app/index.html",
        "<a href=/trips>Trips</a><!-- <a href=about.html> -->Home",
    );
    world.write("app/about.html", "About");
    let server = Server::start(&world, "");
    let page = |path: &str| format!("GET {path}|Accept: text/html");
    server.answers(&page("/about"), 200, "About");
    assert!(
        server
            .answers(&page("/about/?a"), 307, "")
            .contains("location: /about?a")
    );
    server.answers(&page("/trips"), 200, "Home");

    world.write(
        "app/index.html",
        "<A class=x HREF='./about#team'>About</A>Home",
    );
    server.answers(&page("/trips"), 404, "Not found.\n");
    world.write("app/404.html", "Lost");
    server.answers(&page("/trips"), 404, "Lost");
    world.write("app/404.html", world.read("app/index.html"));
    server.answers(&page("/trips"), 200, "Home");
}

#[test]
fn a_request_with_no_origin_gets_assets_only_from_a_site_that_has_frames() {
    let world = World::new();
    world.write("app/demo.html", "Demo");
    world.write("app/demo.js", "code");
    let server = Server::start(&world, "");
    let script =
        "GET /demo.js|Sec-Fetch-Site: cross-site|Sec-Fetch-Mode: no-cors|Sec-Fetch-Dest: script";
    server.answers(script, 403, "");
    let frame = "GET /demo.html|Sec-Fetch-Site: same-origin|Sec-Fetch-Mode: navigate|Sec-Fetch-Dest: iframe";
    server.answers(frame, 200, "Demo");
    server.answers(script, 200, "code");
    server.answers(&format!("{script}|Referer: http://other.test/"), 403, "");
    server.answers(&script.replace("no-cors", "cors"), 403, "");
}
