//! `crew dashboard`, judged by `crew qa` itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use crate::support::{TERMINAL, Team};

struct Dashboard(Child, String);

impl Dashboard {
    fn of(team: &Team) -> Self {
        let (mut child, mut ready) = (team.world.spawn("crew dashboard"), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut ready).unwrap();
        Self(child, ready.trim().replace("READY port=", "127.0.0.1:"))
    }

    fn ask(&self, line: &str, headers: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.1).unwrap(), String::new());
        let host = if headers.starts_with("Host") { String::new() } else { format!("Host: {}\r\n", self.1) };
        write!(stream, "{line} HTTP/1.1\r\n{host}{headers}Content-Type: application/x-www-form-urlencoded\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_person_files_resumes_and_cancels_there_and_no_screen_has_a_defect() {
    let team = Team::new(TERMINAL);
    team.script("security", "echo 'BLOCKED: is <b>this</b> allowed?'");
    team.run_task("");
    let dashboard = Dashboard::of(&team);
    let journey = r#"see-act wait "is <b>this</b> allowed?"
        see-act type "What is wanted" "Greet <i>two</i> people"
        see-act click "File it" --expect "Greet <i>two</i> people" --expect Nothing
        see-act click "Cancel this task"
        see-act click "Yes, cancel it" --expect cancelled
        see-act click "All tasks"
        see-act click link:parked
        see-act click "The greeting is misspelt" --expect "Spell it properly"
        see-act open /tasks/1 --color-scheme dark
        mobile: see-act type "A note" "It is allowed"
        mobile: see-act click "Add the note" --expect "a person says: It is allowed"
        mobile: see-act click button:Resume --expect "a person resumed it"
        see-act click "QA, attempt 1" --expect "The record verifies""#;
    team.world.write("dashboard.journey", journey);
    team.world.ok(&format!("crew qa http://{} --journey dashboard.journey --fail-on low-contrast", dashboard.1));
    assert_eq!(team.world.ok("crew task show 1")["state"], "queued");
}

#[test]
fn an_open_page_follows_the_work_and_keeps_what_was_typed() {
    let team = Team::new("");
    let dashboard = Dashboard::of(&team);
    team.world.ok(&format!("see-act open http://{}", dashboard.1));
    team.world.ok("see-act type 'What is wanted' 'Half a thought'");
    team.run_task("");
    team.world.ok("see-act wait 'Recently done' --expect-value 'What is wanted=Half a thought'");
}

#[test]
fn no_other_site_can_read_it_or_act_through_it_and_it_pages() {
    let team = Team::new("");
    (0..3).for_each(|_| drop(team.world.ok("crew task add shop Mend")));
    let dashboard = Dashboard::of(&team);
    let trespasses = [
        ("GET /", "Host: rebound.test\r\n"),
        ("GET /tasks/1", "Sec-Fetch-Site: same-site\r\nSec-Fetch-Mode: cors\r\n"),
        ("POST /tasks/1/cancel", "Origin: http://127.0.0.1:1\r\nSec-Fetch-Mode: navigate\r\n"),
        ("POST /tasks/1/cancel", "Origin: null\r\n"),
    ];
    trespasses.iter().for_each(|(line, headers)| {
        assert!(dashboard.ask(line, headers).starts_with("HTTP/1.1 403"), "{line} {headers}")
    });
    assert!(dashboard.ask("GET /tasks/1/reports/../../../crew.toml", "").starts_with("HTTP/1.1 404"));
    let page = dashboard.ask("GET /tasks?state=queued&limit=2", "");
    assert!(
        page.contains("frame-ancestors 'none'") && page.contains("before=2") && !page.contains("/tasks/1\""),
        "{page}"
    );
    assert!(dashboard.ask("GET /tasks?state=queued&before=2", "").contains("/tasks/1\""));
}
