//! Steps that are not recorded, on a real Chromium.

use std::fs;
use std::path::PathBuf;

use crew_process::ProcessEnv;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::request::{Target, Viewport};
use crate::{Control, State};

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
        let opened = browser.step(open, Capture::CONTROLS, &context);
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

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }
}

fn described(controls: &[Control]) -> Vec<String> {
    let describe = |control: &Control| match &control.near {
        Some(near) => format!("{} in {near}", control.target),
        None => control.target.to_string(),
    };
    controls.iter().map(describe).collect()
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
    assert_eq!(clicked.controls, []);
    assert_eq!(clicked.fingerprint, None);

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
fn equal_states_have_equal_fingerprints_across_refs_and_browsers() {
    let (mut visit, closed) = Visit::open(PAGE);
    let open = visit.click("Toggle", Capture::CONTROLS);
    let closed_again = visit.click("Toggle", Capture::CONTROLS);
    let open_again = visit.click(
        "Toggle",
        Capture {
            frame: true,
            controls: true,
        },
    );
    assert!(closed.fingerprint.is_some());
    assert_ne!(open.fingerprint, closed.fingerprint);
    assert_eq!(closed_again.fingerprint, closed.fingerprint);
    assert_eq!(open_again.fingerprint, open.fingerprint);

    let (_other_visit, elsewhere) = Visit::open(PAGE);
    assert_ne!(elsewhere.reply.url, closed.reply.url);
    assert_eq!(elsewhere.fingerprint, closed.fingerprint);
}

#[test]
fn the_controls_on_offer_have_targets_that_last() {
    let (mut visit, _) = Visit::open(PAGE);
    let controls = visit.click("Toggle", Capture::CONTROLS).controls;
    assert_eq!(
        described(&controls),
        [
            "button:Toggle",
            "textbox:Password",
            "button:Remove in Apples",
            "button:Remove in Pears",
            "button:Ask"
        ]
    );
    assert!(controls[1].is_field);

    visit.click("Toggle", Capture::default());
    visit.click("Toggle", Capture::default());
    let pears = &controls[3];
    let request = json!({ "verb": "click", "target": pears.target, "in": pears.near });
    let clicked = visit.step(request, Capture::default());
    assert_eq!(clicked.reply.target.unwrap().r#in.as_deref(), Some("Pears"));

    let asked = visit.click("Ask", Capture::CONTROLS);
    assert!(asked.reply.dialog.is_some());
    assert_eq!(asked.fingerprint, None);
}

#[test]
fn no_control_and_no_replay_shows_a_secret() {
    let (mut visit, _) = Visit::open(
        "<input type=password aria-label=Key oninput='echo.textContent = `Use ${value}`'><button id=echo>Use</button>",
    );
    let request = json!({ "verb": "type", "target": "Key", "text": "plum-tree-7" });
    let typed = visit.step(request, Capture::CONTROLS);
    assert!(matches!(typed.controls[1].target, Target::Css(_)));
    let shown = format!("{:?} {:?} {:?}", typed.controls, typed.replay, typed.reply);
    assert!(!shown.contains("plum"), "{shown}");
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
