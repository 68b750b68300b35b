//! `crew dashboard`, judged by `crew qa` itself.

mod live;
mod parks;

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

    /// With a browser that is signed in, at this path.
    fn opened(team: &Team, path: &str) -> Self {
        let dashboard = Self::of(team);
        team.world.ok(&format!("see-act open {}", dashboard.link));
        team.world.ok(&format!("see-act open {path}"));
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
        see-act click "Cancel the task"
        see-act click "Yes, cancel it" --expect cancelled
        see-act click "All tasks"
        see-act click link:parked
        see-act click "The greeting is misspelt" --expect "Spell it properly"
        see-act open /tasks/1 --color-scheme dark
        mobile: see-act type "A note" "It is allowed"
        mobile: see-act click "Add the note" --expect "a person says: It is allowed"
        mobile: see-act click button:Resume --expect "a person resumed it"
        see-act click "QA, attempt 1" --in "The latest report" --expect "The record verifies""#;
    team.world.write("dashboard.journey", journey);
    team.world.ok(&format!(
        "crew qa {} --journey dashboard.journey --fail-on low-contrast",
        dashboard.link
    ));
    assert_eq!(team.world.ok("crew task show 1")["state"], "queued");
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
fn a_form_that_is_sent_twice_acts_once_and_resume_keeps_the_answer() {
    let team = Team::new("");
    team.script("build", "echo 'BLOCKED: Which one?'");
    team.run_task("");
    let _dashboard = Dashboard::opened(&team, "/");
    // Chromium sends only the last of two quick submissions, unless the first has gone out already.
    let sends_twice = |button: &str| {
        team.world.eval(&format!(
            "const button = [...document.querySelectorAll('button')].find((button) => button.innerText == '{button}');
            const send = () => fetch(button.getAttribute('formaction') ?? button.form.action, {{ method: 'POST', body: new URLSearchParams(new FormData(button.form)) }});
            Promise.all([send(), send()]).then((answers) => answers.map((answer) => answer.status).join())"
        ))
    };
    team.world
        .ok("see-act type 'A note or an answer' 'The blue one'");
    assert_eq!(sends_twice("Resume"), "200,200");
    assert_eq!(
        team.task(1).text("notes").matches("The blue one").count(),
        1
    );
    team.world.ok("see-act type 'What is wanted' Paint");
    assert_eq!(sends_twice("File it"), "200,200");
    team.world.ok("see-act open /");
    team.world.ok("see-act type 'What is wanted' Paint");
    team.world
        .ok("see-act click 'File it' --double --expect 'Task 3'");
    team.world.exits(2, "crew task show 4");
}

#[test]
fn cancelling_says_what_waits_for_the_task_and_strands_none() {
    let team = Team::new("");
    for flags in ["", "--after 1", "--after 2", "--after 3"] {
        team.world.ok(&format!("crew task add shop Mend {flags}"));
    }
    let _dashboard = Dashboard::opened(&team, "/tasks/1/cancel");
    team.world
        .ok("see-act wait 'These tasks wait for it' --expect 'Task 4: Mend'");
    team.world
        .ok("see-act click 'let them start' --expect cancelled");
    assert_eq!(team.task(2)["after"], serde_json::Value::Null);
    team.world
        .ok("see-act open /tasks/3 --expect 'when task 2 is done'");
    team.world.ok("crew task cancel 2");
    team.world.ok("see-act wait 'it will never start'");
    team.world.ok("see-act click 'Cancel the task'");
    team.world.ok("see-act click 'them too' --expect cancelled");
    assert_eq!(team.task(4)["state"], "cancelled");
}

#[test]
fn tasks_are_found_by_words_number_and_project_and_a_bad_address_gets_a_page() {
    let team = Team::new("");
    team.world.ok("crew project add blog --repo shop.git");
    for task in [
        "shop 'Mend the ÉCLAIR list'",
        "shop '100% wrong'",
        "blog 'List each éclair'",
    ] {
        team.world.ok(&format!("crew task add {task}"));
    }
    let dashboard = Dashboard::opened(&team, "/");
    let listed = || {
        team.world
            .eval("[...document.querySelectorAll('li[id]')].map((task) => task.id.slice(5)).join()")
    };
    team.world
        .ok("see-act click 'css:#project-tabs [href$=blog]'");
    assert_eq!(listed(), "3");
    for (words, project, found) in [
        ("list éclair", "All projects", "3,1"),
        ("éclair", "shop", "1"),
        ("%", "shop", "2"),
        ("#3", "blog", "3"),
        ("workflow", "shop", ""),
    ] {
        team.world
            .ok(&format!("see-act select 'project to search' '{project}'"));
        team.world
            .ok(&format!("see-act type 'to search for' '{words}' --enter"));
        assert_eq!(listed(), found, "{words}");
    }
    for path in [
        "/nowhere",
        "/tasks/soon",
        "/tasks/99",
        "/tasks/1/melt",
        "/tasks?state=odd",
        "/tasks?before=x",
        "/?project=none",
        "/projects/shop/unpause",
    ] {
        let answer = dashboard.ask(&format!("GET {path}"), "");
        assert!(
            answer.starts_with("HTTP/1.1 404") && answer.contains("<h1>Not found"),
            "{path}: {answer}"
        );
    }
}

#[test]
fn a_finished_task_leads_with_its_result_and_the_last_to_finish_is_first() {
    let team = Team::new(TERMINAL);
    team.script("build", "if [ $CREW_TASK = 1 ] && ! told Hi; then echo 'BLOCKED: Which word?'; else greet_with Hi$CREW_TASK; fi");
    team.run_task("");
    team.world.ok("crew project update shop --land branch");
    team.run_task("");
    team.world.ok("crew project update shop --land merge");
    team.world.ok("crew task note 1 Hi");
    team.resume("").is_done();
    let dashboard = Dashboard::of(&team);
    team.world.ok(&format!(
        "see-act open {} --viewport mobile --timezone Asia/Tokyo --expect 'under a minute ago'",
        dashboard.link
    ));
    assert_eq!(
        team.world
            .eval("[...document.querySelectorAll('#done li')].map((task) => task.id).join()"),
        "task-1,task-2"
    );
    team.world
        .ok("see-act open /tasks/2 --viewport mobile --expect 'Pushed to the branch crew/2'");
    team.world.ok(&format!("see-act open /tasks/1 --viewport mobile --timezone Asia/Tokyo --expect 'Merged into main as {:.12}'", team.tip()));
    let leads =
        "document.querySelector('#report').getBoundingClientRect().bottom < innerHeight / 2";
    let is_local = "((time) => time.innerText.includes(`${(new Date(time.dateTime).getUTCHours() + 8) % 12 + 1}:`))(document.querySelector('time'))";
    assert_eq!(
        [leads, is_local].map(|holds| team.world.eval(holds)),
        [true, true]
    );
    team.world
        .ok("see-act click QA --in 'The passing report' --expect PASS");
}
