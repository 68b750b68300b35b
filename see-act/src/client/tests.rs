//! Steps that are not recorded, on a real Chromium.

use std::fs;
use std::path::PathBuf;

use crew_process::ProcessEnv;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::request::Viewport;
use crate::{Passage, State};

/// Every click draws the list anew, so that its refs change.
const PAGE: &str = "<!doctype html><title>Fruit</title><main id=out></main><script>
    let isOpen = false;
    function draw() {
      const row = (name) => `<li>${name} <button>Remove</button></li>`;
      out.innerHTML = `<button onclick='isOpen = !isOpen; draw()'>Toggle</button>
        <label>Password <input type=password></label><button disabled>Off</button><button hidden>Hidden</button>
        ${isOpen ? `<ul>${row('Apples')}${row('Pears')}</ul>` : ''}
        <button onclick='alert(1)'>Ask</button>`;
    }
    draw()</script>";

struct Visit {
    browser: PrivateBrowser,
    context: Context,
    /// The working folder. It holds the page, and would hold the home and the record.
    folder: TempDir,
}

impl Visit {
    fn open(page: &str) -> (Self, StepResult) {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("page.html"), page).unwrap();
        let env = ProcessEnv::new(
            PathBuf::new(),
            folder.path().to_owned(),
            std::env::vars_os(),
        );
        let context = Context::new(env, "home".as_ref(), Some("record".as_ref()));
        let mut browser = PrivateBrowser::default();
        let open = Request::open("page.html", Viewport::Desktop);
        let opened = browser.step(open, Capture::OVERVIEW, &context);
        assert_eq!(opened.failure, None);
        (
            Self {
                browser,
                context,
                folder,
            },
            opened,
        )
    }

    fn step(&mut self, request: Value, capture: Capture) -> StepResult {
        let request = serde_json::from_value(request).unwrap();
        self.browser.step(request, capture, &self.context)
    }

    fn click(&mut self, target: &str, capture: Capture) -> StepResult {
        self.step(json!({ "verb": "click", "target": target }), capture)
    }

    /// The targets of the controls on offer after a step.
    fn targets(&self, result: &StepResult) -> Vec<String> {
        let controls = result.overview.as_ref().unwrap().controls.iter();
        let target = |control| match self.browser.target_of(control).unwrap() {
            (target, Some(near)) => format!("{target} in {near}"),
            (target, None) => target.to_string(),
        };
        controls.map(target).collect()
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }
}

#[test]
fn a_step_writes_nothing_and_gathers_only_what_is_asked() {
    let (mut visit, opened) = Visit::open(PAGE);
    assert_eq!(opened.reply.state, Some(State::Ready));
    assert!(opened.frames.is_empty());

    let clicked = visit.click("Toggle", Capture::FRAME);
    assert!(clicked.changes().concat().contains("Pears"));
    assert!(clicked.frames[0].png().unwrap().starts_with(b"\x89PNG"));
    assert_eq!(clicked.reply.screenshot, None);
    assert!(clicked.overview.is_none());

    let saved = visit.step(
        json!({ "verb": "state", "file": "state.json" }),
        Capture::default(),
    );
    assert_eq!(saved.failure.unwrap().code, Code::BadInput);
    assert_eq!(visit.files(), ["page.html"]);

    let shot = serde_json::from_value(json!({ "verb": "shot" })).unwrap();
    assert_eq!(visit.browser.execute(shot, &visit.context).failure(), None);
    assert!(visit.files().contains(&"record".to_owned()));
}

#[test]
fn the_controls_on_offer_have_targets_that_last() {
    let (mut visit, _) = Visit::open(PAGE);
    let toggled = visit.click("Toggle", Capture::OVERVIEW);
    assert_eq!(
        visit.targets(&toggled),
        [
            "button:Toggle",
            "textbox:Password",
            "button:Off",
            "button:Remove in Apples",
            "button:Remove in Pears",
            "button:Ask"
        ]
    );
    let controls = toggled.overview.unwrap().controls;
    assert!(controls[1].field.is_some() && controls[2].is_disabled);
    let rows = [3, 4].map(|index| controls[index].row.clone().unwrap());
    assert_eq!(rows[0].shape, rows[1].shape);
    assert_eq!(rows[1].texts, ["Pears"]);

    let asked = visit.click("Ask", Capture::OVERVIEW);
    assert!(asked.reply.dialog.is_some() && asked.overview.is_none());
}

#[test]
fn what_a_backdrop_covers_is_not_on_offer() {
    let (visit, opened) = Visit::open(
        "<h1>Shop</h1><button>Buy</button><div style='position: fixed; inset: 0; background: #0008'></div>
        <div style='position: fixed; top: 99px; background: white'><h2>Welcome</h2><button>Close</button></div>",
    );
    assert_eq!(visit.targets(&opened), ["button:Close"]);
    let overview = opened.overview.unwrap();
    assert!(overview.is_modal);
    assert_eq!(overview.heading, "Welcome");
}

#[test]
fn no_overview_and_no_replay_shows_a_secret() {
    let (mut visit, _) = Visit::open(
        "<input type=password aria-label=Key oninput='echo.textContent = localStorage.key = `Use ${value}`'><button id=echo>Use</button>",
    );
    let request = json!({ "verb": "type", "target": "Key", "text": "plum-tree-7" });
    let typed = visit.step(request, Capture::OVERVIEW);
    assert_eq!(visit.targets(&typed)[1], "css:#echo");
    let shown = format!("{:?} {:?} {:?}", typed.overview, typed.replay, typed.reply);
    assert!(!shown.contains("plum"), "{shown}");
}

#[test]
fn a_filter_holds_requests_back_in_every_later_context() {
    let (mut visit, _) = Visit::open(
        "<button onclick='fetch(``, { method: `POST` }).then(() => textContent = `Sent`, () => textContent = `Held`)'>Go</button>",
    );
    visit.browser.filter_requests(Arc::new(|request| {
        if request.method == "POST" && request.follows_input {
            Passage::HoldBack
        } else {
            Passage::Send
        }
    }));
    visit.browser.begin_afresh();
    visit.step(
        json!({ "verb": "open", "address": "page.html" }),
        Capture::default(),
    );
    let clicked = visit.click("Go", Capture::OVERVIEW);
    assert_eq!(visit.targets(&clicked), ["button:Held"]);
}

#[test]
fn a_step_with_no_frame_still_has_findings() {
    let (mut visit, _) = Visit::open(
        "<button onclick='wide.hidden = false'>Show</button><p id=wide hidden style='width: 3000px; background: silver'>Wide</p>",
    );
    visit.browser.inspect_each_state(None, &[], false, false);
    let clicked = visit.click("Show", Capture::default());
    assert!(clicked.frames.is_empty());
    let rules: Vec<&str> = clicked
        .findings()
        .iter()
        .map(|finding| &*finding.rule)
        .collect();
    assert!(
        rules.iter().any(|rule| rule.contains("overflow")),
        "{rules:?}"
    );
}
