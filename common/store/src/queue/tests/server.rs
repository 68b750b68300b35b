//! A private PostgreSQL server, which ends with the test process.
//! The programs' tests use this file too.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

pub struct Server {
    script: Mutex<Child>,
    pub root_certificate: String,
}

impl Server {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Server> = LazyLock::new(Server::start);
        &SHARED
    }

    pub fn start() -> Self {
        let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
        let script = folders
            .map(|folder| folder.join("scripts/postgres"))
            .find(|script| script.exists())
            .unwrap();
        let script = Command::new(script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut server = Self {
            script: Mutex::new(script),
            root_certificate: String::new(),
        };
        server.root_certificate = server.ask("certificate");
        server
    }

    /// The top of the script lists the requests.
    pub fn ask(&self, request: &str) -> String {
        let mut script = self.script.lock().unwrap();
        let mut answer = String::new();
        writeln!(script.stdin.as_ref().unwrap(), "{request}").unwrap();
        BufReader::new(script.stdout.as_mut().unwrap())
            .read_line(&mut answer)
            .unwrap();
        assert!(!answer.is_empty(), "scripts/postgres has ended");
        answer.trim_end().to_owned()
    }

    /// Its URL.
    pub fn new_database(&self) -> String {
        self.ask("database")
    }

    pub fn restart(&self) {
        self.ask("restart");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.script.get_mut().map(Child::wait);
    }
}
