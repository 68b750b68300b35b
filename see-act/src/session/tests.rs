//! Tests that come between a session and a real Chromium.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};

use crew_process::ProcessEnv;
use serde_json::{Value, json};

use super::*;
use crate::inputs::{Destination, Inputs, Opening};

fn perform(session: &mut Session, request: Value, page: &str) -> StepResult {
    let env = ProcessEnv::new(PathBuf::new(), std::env::temp_dir(), std::env::vars_os());
    let opening = Opening {
        policy: None,
        destination: Destination::Url(format!("data:text/html;charset=utf-8,{page}")),
        state: None,
        env,
    };
    let request: Request = serde_json::from_value(request).unwrap();
    let opening = matches!(request, Request::Open(_)).then_some(opening);
    let call = Call {
        request,
        inputs: Inputs {
            opening,
            ..Inputs::default()
        },
        secrets: Secrets::default(),
    };
    session.perform(&call, Capture::FRAME, &Cancel::default())
}

fn open(session: &mut Session, page: &str) -> StepResult {
    perform(
        session,
        json!({ "verb": "open", "address": "", "timeout": 3 }),
        page,
    )
}

#[test]
fn whichever_call_fails_the_answer_is_true_and_the_next_open_works() {
    const PAGE: &str = "<button onclick=\"textContent = 'Done'\">Go</button>";
    let click = |session: &mut Session| {
        perform(
            session,
            json!({ "verb": "click", "target": "Go", "timeout": 3 }),
            "",
        )
    };
    let calls_left = Arc::new(AtomicIsize::new(-1));
    let countdown = calls_left.clone();
    let adapt = move |Transport { mut send, receive }| {
        let countdown = countdown.clone();
        let fail = move |message: String| {
            let is_due = countdown.fetch_sub(1, Ordering::SeqCst) == 0;
            send(if is_due {
                message.replacen("\"method\":\"", "\"method\":\"No", 1)
            } else {
                message
            })
        };
        Transport {
            send: Box::new(fail),
            receive,
        }
    };
    let mut session = Session {
        adapt: Some(Box::new(adapt)),
        ..Session::default()
    };
    for nth in 0.. {
        session.begin_afresh();
        calls_left.store(nth, Ordering::SeqCst);
        open(&mut session, PAGE);
        let clicked = click(&mut session);
        let has_failed_a_call = calls_left.swap(-1, Ordering::SeqCst) < 0;
        let told = clicked.reply.changes.concat();
        assert!(
            clicked.failure.is_some() || (told.contains("Done") && clicked.frames.len() == 1),
            "call {nth}: {told}"
        );
        assert_eq!(
            open(&mut session, PAGE).reply.state,
            Some(crate::State::Ready),
            "after call {nth}"
        );
        if !has_failed_a_call {
            return assert!(nth > 30);
        }
    }
}

#[derive(serde::Serialize)]
struct GetFullAxTree {}

impl crate::cdp::Command for GetFullAxTree {
    const METHOD: &str = "Accessibility.getFullAXTree";
    type Reply = Value;
}

#[test]
fn roles_and_names_are_the_ones_that_chromium_gives() {
    const PAGE: &str = "<style>.next::after { content: ' page' } .alt::before { content: '★' / 'Starred ' }</style>
        <button aria-label='Given'>Content</button><button aria-labelledby='a b'>Content</button><p id=a>First</p><p id=b hidden>second</p>
        <button title=Titled></button><button><img alt=Pictured src=data:,> and <b>bo</b>ld<span hidden>not</span></button>
        <button><span aria-hidden=true>×</span><span style='position:absolute;left:-999px'>Close</span></button>
        <button><div>One</div><div>Two</div></button><button><svg><title>Drawn</title></svg></button>
        <a href=x class=next>Next</a><a href=x class=alt>item</a><a>No link</a><div role=button>Role</div><h3>Head<br>line</h3>
        <label for=c>For</label><input id=c><label>Around <input value=held></label><input placeholder=Hint><input title=Title placeholder=Hint>
        <label><input type=checkbox> Every <input type=number value=3 aria-label=Count> days</label><input type=radio aria-label=Radio>
        <input type=submit><input type=button value=Valued><input type=image alt=Image><input type=search aria-label=Find><input type=range title=Range>
        <label>List <select><option>Only</select></label><textarea placeholder=Area></textarea><div role=switch aria-checked=true>Switch</div>
        <x-a><template shadowrootmode=open><button>In <slot></slot></button></template>slot</x-a>";
    const COMPARED: [&str; 11] = [
        "button",
        "link",
        "heading",
        "textbox",
        "checkbox",
        "radio",
        "spinbutton",
        "searchbox",
        "slider",
        "combobox",
        "switch",
    ];
    let mut session = Session::default();
    assert_eq!(open(&mut session, &PAGE.replace('\n', "")).failure, None);
    let cancel = Cancel::default();
    let page = Page::new(
        &session.browser.as_ref().unwrap().link,
        &cancel,
        Instant::now() + TIME_TO_START,
    );
    let tree = page.read().unwrap();
    let theirs = page.call(&GetFullAxTree {}).unwrap();
    let sorted = |pairs: Vec<(&str, &str)>| {
        let mut named: Vec<String> = pairs
            .iter()
            .filter(|(role, _)| COMPARED.contains(role))
            .map(|(role, name)| format!("{role} {}", name.trim()))
            .collect();
        named.sort();
        named
    };
    let theirs = theirs["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|node| {
            Some((
                node["role"]["value"].as_str()?,
                node["name"]["value"].as_str()?,
            ))
        });
    let ours = sorted(
        tree.all()
            .map(|node| (&*tree.row(node).role, &*tree.row(node).name))
            .collect(),
    );
    assert_eq!(ours, sorted(theirs.collect()));
    assert!(ours.len() > 25);
}
