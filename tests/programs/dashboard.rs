//! `crew dashboard`, judged by `crew qa` itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use crate::support::{TERMINAL, Team};

struct Dashboard {
    process: Child,
    host: String,
    link: String,
    cookie: String,
}

impl Dashboard {
    fn of(team: &Team) -> Self {
        let mut process = team.world.spawn("crew dashboard");
        let mut lines = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let host = lines.next().unwrap().replace("READY port=", "127.0.0.1:");
        let mut dashboard = Self {
            process,
            host,
            link: lines.next().unwrap(),
            cookie: String::new(),
        };
        let answer = dashboard.ask(
            &format!(
                "GET {}",
                dashboard.link.split(&dashboard.host).nth(1).unwrap()
            ),
            "",
        );
        let cookie = answer
            .split("set-cookie: ")
            .nth(1)
            .unwrap()
            .split(';')
            .next()
            .unwrap();
        dashboard.cookie = format!("Cookie: {cookie}\r\n");
        dashboard
    }

    fn ask(&self, line: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut answer = String::new();
        let host = if headers.starts_with("Host") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.host)
        };
        let cookie = &self.cookie;
        write!(stream, "{line} HTTP/1.1\r\n{host}{cookie}{headers}Content-Type: application/x-www-form-urlencoded\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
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
    team.world.ok(&format!(
        "crew qa {} --journey dashboard.journey --fail-on low-contrast",
        dashboard.link
    ));
    assert_eq!(team.world.ok("crew task show 1")["state"], "queued");
}

#[test]
fn an_open_page_follows_the_work_and_keeps_what_was_typed() {
    let team = Team::new("");
    let dashboard = Dashboard::of(&team);
    team.world.ok(&format!("see-act open {}", dashboard.link));
    team.world
        .ok("see-act type 'What is wanted' 'Half a thought'");
    team.run_task("");
    team.world
        .ok("see-act wait 'Recently done' --expect-value 'What is wanted=Half a thought'");
}

#[test]
fn no_other_site_can_read_it_or_act_through_it_and_it_pages() {
    let team = Team::new("");
    for _ in 0..3 {
        team.world.ok("crew task add shop Mend");
    }
    let dashboard = Dashboard::of(&team);
    let trespasses = [
        ("GET /", "Host: rebound.test\r\n"),
        (
            "GET /tasks/1",
            "Sec-Fetch-Site: same-site\r\nSec-Fetch-Mode: cors\r\n",
        ),
        (
            "POST /tasks/1/cancel",
            "Origin: http://127.0.0.1:1\r\nSec-Fetch-Mode: navigate\r\n",
        ),
        ("POST /tasks/1/cancel", "Origin: null\r\n"),
    ];
    for (line, headers) in trespasses {
        assert!(
            dashboard.ask(line, headers).starts_with("HTTP/1.1 403"),
            "{line} {headers}"
        );
    }
    assert!(
        dashboard
            .ask("GET /tasks/1/reports/../../../crew.toml", "")
            .starts_with("HTTP/1.1 404")
    );
    let page = dashboard.ask("GET /tasks?state=queued&limit=2", "");
    assert!(
        page.contains("frame-ancestors 'none'")
            && page.contains("before=2")
            && !page.contains("/tasks/1\""),
        "{page}"
    );
    assert!(
        dashboard
            .ask("GET /tasks?state=queued&before=2", "")
            .contains("/tasks/1\"")
    );
}

#[test]
fn without_the_link_nothing_is_shown_or_done() {
    let team = Team::new("");
    team.world.ok("crew task add shop Mend");
    let mut dashboard = Dashboard::of(&team);
    assert_eq!(
        team.world
            .files_holding(dashboard.link.rsplit('=').next().unwrap()),
        ""
    );
    for cookie in [String::new(), dashboard.cookie.replace('=', "=x")] {
        dashboard.cookie = cookie;
        for line in [
            "GET /",
            "GET /?token=",
            "GET /tasks/1",
            "GET /changes",
            "POST /tasks/1/cancel",
            "POST /tasks",
        ] {
            let answer = dashboard.ask(line, "");
            assert!(
                answer.starts_with("HTTP/1.1 403")
                    && answer.contains("not signed in")
                    && !answer.contains("Mend"),
                "{answer}"
            );
        }
    }
    assert_eq!(team.task(1)["state"], "queued");
}

#[test]
fn landing_needs_a_confirmation_of_that_task_and_those_findings() {
    let team = Team::new("");
    let finds = |text: &str| {
        format!(
            r#"echo 'VERDICT: NEEDS_WORK'; echo 'finding: {{"id": "eval", "blocking": true, "text": "{text}"}}'"#
        )
    };
    team.script("security", &finds("It runs <its> argument"));
    team.run_task("").is_parked("security-findings", "argument");
    let dashboard = Dashboard::of(&team);
    assert!(
        dashboard
            .ask("POST /tasks/1/accept", "")
            .starts_with("HTTP/1.1 409")
    );
    team.world.ok(&format!("see-act open {}", dashboard.link));
    team.world.ok("see-act click 'Accept and land' --expect 'Land task 1 of shop?' --expect 'It runs <its> argument'");
    team.world.ok("see-act inspect");

    team.script("security", &finds("It also sends it away"));
    team.resume("").is_parked("security-findings", "away");
    team.world
        .ok("see-act click 'Land task 1 with' --expect 'Nothing has landed'");
    assert_eq!(team.task(1)["state"], "parked");
    team.world
        .ok("see-act open /tasks/1/accept --expect 'It also sends it away'");
    team.world
        .ok("see-act click 'Land task 1 with' --expect 'a person accepted'");
    team.run().is_done();
}

#[test]
fn a_button_that_a_live_update_moves_takes_no_click_at_once() {
    let team = Team::new("");
    team.script("build", "echo 'BLOCKED: Which one?'");
    team.run_task("");
    let dashboard = Dashboard::of(&team);
    team.world.ok(&format!("see-act open {}", dashboard.link));
    let watches = "window.held = new Set(); new MutationObserver(() => document.querySelectorAll(`button:disabled`).forEach((button) => \
        held.add(button.getAttribute(`formaction`)))).observe(document, { subtree: true, childList: true, attributes: true })";
    team.world.ok(&format!("see-act eval '{watches}'"));
    team.run_task("");
    team.world.ok("see-act wait 'Task 2 · shop · parked'");
    team.world
        .ok("see-act eval '[...held]'")
        .says("result", "/tasks/2/resume");
    team.world
        .ok("see-act click button:Resume --in 'Task 2' --expect 'a person resumed it'");
}
