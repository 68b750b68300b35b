//! The judge is played a made-up site, and must leave nothing of it unaccounted for.

use crew_evidence::record::{Run, Verdict};
use crew_evidence::{AttemptId, Reply, StepId};
use proptest::prelude::*;
use see_act::{Link, LinkKind, Viewport};
use serde_json::{Value, json};

use super::*;

use crate::verdict::{Criteria, Decision, RunResults, decide};

const ORIGIN: &str = "http://h:1";

/// What opening a linked page comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Page {
    Sound,
    SlowToDraw,
    Status(u16),
    DropsTheConnection,
    SendsNothing,
    Freezes,
    CrashesTheTab,
    Blank,
    File,
    OtherSite,
    SignsOut,
    CallFails,
    CallFailsLater,
    CallHangs,
    LongPoll,
    EndlessDialogs,
}

impl Page {
    fn is_sound(self) -> bool {
        matches!(self, Self::Sound | Self::SlowToDraw)
    }

    fn is_broken(self) -> bool {
        use Page::*;
        match self {
            Status(status) => status != 403,
            DropsTheConnection | SendsNothing | Freezes | CrashesTheTab | Blank | CallFails
            | CallFailsLater | CallHangs => true,
            Sound | SlowToDraw | File | OtherSite | SignsOut | LongPoll | EndlessDialogs => false,
        }
    }

    /// The fields that differ from a sound page's, and the step's failure.
    fn reply(self, url: &str, is_follow_up: bool) -> (Value, Option<Failure>) {
        use Page::*;
        let failure = |code: Code, error: &str| Some(code.because(error, "Look."));
        let load = |status: Option<u16>, error: Option<&str>| json!({ "requests": [{ "method": "GET", "url": url, "kind": "document", "status": status, "error": error }] });
        let failed_call = json!({ "requests": [{ "method": "GET", "url": format!("{url}/api"), "kind": "fetch", "status": 500 }] });
        match (self, is_follow_up) {
            (Status(status), _) => (load(Some(status), None), failure(Code::HttpStatus, "no")),
            (DropsTheConnection, _) => (
                load(None, Some("net::ERR_EMPTY_RESPONSE")),
                failure(Code::Unreachable, "no"),
            ),
            (SendsNothing, _) => (json!({}), failure(Code::Unreachable, "no")),
            (Freezes, _) => (
                json!({}),
                failure(Code::Timeout, "the page does not respond"),
            ),
            (CrashesTheTab, _) => (json!({}), failure(Code::BrowserLost, "the page crashed")),
            (Blank, _) | (SlowToDraw, false) => (json!({ "state": "blank" }), None),
            (File, _) => (json!({ "downloads": [{ "name": "a.csv" }] }), None),
            (OtherSite, _) => (json!({ "url": "http://other/" }), None),
            (CallFails, false) | (CallFailsLater, true) => (failed_call, None),
            (CallHangs | LongPoll, false) => (json!({ "state": "busy" }), None),
            (CallHangs, true) => (
                json!({}),
                failure(Code::Timeout, "POST /api gets no answer"),
            ),
            (LongPoll, true) => (json!({ "unexamined": [format!("GET {url}/poll")] }), None),
            (EndlessDialogs, _) => (
                json!({ "dialog": { "type": "alert", "message": url }, "state": null }),
                None,
            ),
            (Sound | SlowToDraw | SignsOut | CallFails | CallFailsLater, _) => (json!({}), None),
        }
    }
}

fn any_page() -> impl Strategy<Value = Page> {
    use Page::*;
    let unsound = vec![
        Status(403),
        Status(404),
        Status(500),
        DropsTheConnection,
        SendsNothing,
        Freezes,
        CrashesTheTab,
        Blank,
        File,
        OtherSite,
        SignsOut,
        CallFails,
        CallFailsLater,
        CallHangs,
        LongPoll,
        EndlessDialogs,
    ];
    prop_oneof![2 => Just(Sound), 1 => Just(SlowToDraw), 2 => prop::sample::select(unsound)]
}

fn path_of(index: usize) -> String {
    format!("/page-{index}")
}

fn taken(step: Step, number: u32, url: &str, page: Page, links: &[Link]) -> TakenStep {
    let (differences, failure) = page.reply(url, matches!(step.position, StepPosition::After(_)));
    let mut fields = json!({ "url": url, "state": "ready", "screenshot": "frame.png" });
    for (name, value) in differences.as_object().unwrap() {
        fields[name] = value.clone();
    }
    let mut reply: BrowserReply = serde_json::from_value(fields).unwrap();
    reply.signs.links = links.to_vec();
    let id = StepId {
        attempt: "1".parse::<AttemptId>().unwrap(),
        step: number,
        action: "open".to_owned(),
        line: String::new(),
    };
    TakenStep {
        step,
        reply: Reply::new(
            Some(id),
            Some(CommandReply::Browser(Box::new(reply))),
            failure,
        ),
        numbers: number..number + 1,
    }
}

/// Returns the decision, and the indexes of the pages that were opened.
fn crawl(site: &[Page], most_pages: usize) -> (Decision, Vec<usize>) {
    let link = |(index, page): (usize, &Page)| Link {
        url: format!("{ORIGIN}{}", path_of(index)),
        words: if *page == Page::SignsOut {
            "Log out"
        } else {
            "More"
        }
        .to_owned(),
        kind: LinkKind::Page,
    };
    let links: Vec<Link> = site.iter().enumerate().map(link).collect();

    let mut result = RunResult::new(Run::new("crawl".to_owned(), None));
    result.origin = Some(ORIGIN.to_owned());
    let mut judge = RunJudge::new(result, false, &[]);

    let home = format!("{ORIGIN}/");
    let first = Step::open(StepPosition::Start, &home, Viewport::Desktop);
    judge.read(&taken(first, 1, &home, Page::Sound, &links));
    let mut number = 1;
    let mut opened = Vec::new();
    while let Some(path) = judge.next_page(most_pages) {
        let index = (0..site.len())
            .find(|index| path_of(*index) == path)
            .unwrap();
        opened.push(index);
        let url = format!("{ORIGIN}{path}");
        let mut next = Some(Step::open(
            StepPosition::Target(path),
            &url,
            Viewport::Desktop,
        ));
        while let Some(step) = next {
            number += 1;
            judge.read(&taken(step, number, &url, site[index], &links));
            next = judge.follow_up(|| site[index] == Page::CallFailsLater);
        }
    }
    let results = RunResults {
        runs: vec![judge.finish()],
        ..RunResults::default()
    };
    assert_eq!(results.runs[0].run.steps.len() as u32, number);
    let criteria = Criteria::default();
    (decide(&results, &criteria), opened)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn each_page_is_sound_or_a_finding_or_unexamined(
        site in prop::collection::vec(any_page(), 0..6),
        most_pages in 1..8_usize,
    ) {
        let (decision, opened) = crawl(&site, most_pages);
        let mut told: Vec<String> = decision.unexamined.iter().cloned().collect();
        told.extend(decision.findings.iter().map(|finding| finding.message.clone()));
        let told = told.join("\n");
        let mut unopened = 0;
        for (index, page) in site.iter().enumerate() {
            if opened.contains(&index) || *page == Page::SignsOut {
                prop_assert_eq!(told.contains(&path_of(index)), !page.is_sound(), "{:?} in {}", page, told);
            } else {
                unopened += 1;
            }
        }
        prop_assert_eq!(told.contains(&format!("{unopened} more page")), unopened > 0, "{}", told);
        let has_a_broken_page = opened.iter().any(|index| site[*index].is_broken());
        prop_assert_eq!(decision.verdict == Verdict::Pass, !has_a_broken_page, "{}", told);
    }
}
