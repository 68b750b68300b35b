//! It does what a person could do, and refuses what a person could not.

use super::Visit;
use crate::support::World;

const GO: &str = "<button data-tell=hit>Go</button>";

#[test]
fn what_a_person_cannot_do_is_refused_with_its_culprit() {
    let visit = Visit::to(GO);
    for (page, code, culprit) in [
        (
            "GO<div id=veil style='position:fixed;inset:0'></div>",
            "covered",
            "div#veil",
        ),
        (
            "<h1 style=height:1500px></h1>GO<div id=bar style='position:fixed;inset:auto 0 0;height:99px;background:red'></div>",
            "covered",
            "div#bar",
        ),
        (
            "GO<dialog>Sure?</dialog><script>document.querySelector('dialog').showModal()</script>",
            "covered",
            "dialog",
        ),
        (
            "<div class=faded style=opacity:0>GO</div>",
            "invisible",
            "div.faded has opacity 0",
        ),
        ("<nav hidden>GO</nav>", "invisible", "nav has display: none"),
        (
            "<details><summary>More</summary>GO</details>",
            "invisible",
            "folded",
        ),
        (
            "<style>button{border:0;color:#fff;background:none}</style>GO",
            "invisible",
            "colour of its ground",
        ),
        (
            "<div id=card style='height:50px;overflow:hidden'><p style=height:99px></p>GO</div>",
            "cut_off",
            "div#card",
        ),
        (
            "<div style='position:fixed;left:100%'>GO</div>",
            "cut_off",
            "edge",
        ),
        (
            "<body style=overflow:hidden><p style=height:2000px></p>GO",
            "cut_off",
            "does not scroll",
        ),
        ("<fieldset disabled>GO</fieldset>", "disabled", "Go"),
        ("<div inert>GO</div>", "disabled", "inert"),
    ] {
        visit.show(&page.replace("GO", GO));
        visit
            .refused("click Go")
            .says("code", code)
            .says("error", culprit)
            .says("screenshot", ".png");
    }
    visit.heard(&[]);
}

fn clicks_all_that_a_person_could(visit: &Visit) {
    visit
        .site
        .page("/inner", &format!("<p style=height:900px></p>{GO}"));
    visit.site.page(
        "/outer",
        "<p style=height:500px></p><iframe src=/inner style='border:9px solid'></iframe>",
    );
    for page in [
        "<style>html{scroll-behavior:smooth}</style><p style=height:4000px></p>GO",
        "<div style='height:99px;overflow:auto'><p style='height:999px'></p><div style='width:99px;overflow:auto'><p style='margin-left:999px'>GO</div></div>",
        "<header style='position:sticky;top:0;height:160px;background:red'></header><main style='height:3000px;padding-top:900px'>GO</main><script>scrollTo(0,1000)</script>",
        "<style>button{width:300px}</style>GO<div style='position:absolute;inset:0;width:270px;background:red'></div>",
        "<style>@keyframes a{to{translate:60px}}button{width:200px;animation:a 2s infinite alternate}</style>GO",
        "<p style='width:20ch;font:16px/3 monospace'>Read these or <a href=# data-tell=hit>just go on</a> to the next page</p>",
        "<input id=a type=checkbox hidden onchange=tell('hit')><label for=a>Go</label>",
        "<div id=a></div><script>const b=a.attachShadow({mode:'closed'});b.innerHTML='<button>Go</button>';b.firstChild.onclick=()=>tell('hit')</script>",
        "<x-a><template shadowrootmode=open><button data-tell=hit><slot></slot></button></template><b>Go</b></x-a>",
        "<p style=height:1500px></p><iframe src=OTHER_SITE/outer style='scale:0.8;padding:9px'></iframe>",
    ] {
        visit.show(&page.replace("GO", GO));
        visit.ok("click Go");
        assert_eq!(visit.site.heard(), ["hit"], "{page}");
    }
}

#[test]
fn what_a_person_can_click_is_clicked() {
    clicks_all_that_a_person_could(&Visit::to(GO));
}

#[test]
fn what_a_person_can_tap_is_tapped() {
    let visit = Visit::with(World::new(), GO, "--viewport mobile");
    clicks_all_that_a_person_could(&visit);
    visit
        .site
        .page_for_desktops("/wide", &format!("<p style='margin:2500px 0 0 900px'>{GO}"));
    visit.site.page(
        "/overflowing",
        &format!("<p style='margin:2500px 0 0 900px'>{GO}"),
    );
    for path in ["/wide", "/overflowing"] {
        visit.ok(&format!("open {path}"));
        visit.ok("click Go");
        visit.heard(&["hit"]);
    }
    assert!(
        visit.ok("scroll left 200")["scrolled"]["x"]
            .as_i64()
            .unwrap()
            < -100
    );
    visit.show("<button onclick=tell(event.detail) ondblclick=tell('double')>Go</button>");
    visit.ok("click Go");
    visit.ok("click Go");
    visit.heard(&["1", "1"]);
    visit.refused("hover Go").says("error", "finger");
}

#[test]
fn full_chromium_clicks_the_same() {
    clicks_all_that_a_person_could(&Visit::with(
        World::new().with("CREW_BROWSER", "chromium"),
        GO,
        "",
    ));
}

#[test]
fn twins_are_told_apart_by_use_by_words_and_by_ref() {
    let visit = Visit::to("<ul id=a><li>Apples <button data-tell=apples>Remove</button><li>Pears <button data-tell=pears>Remove</button></ul>
        <button disabled>Redraw</button><button onclick='a.innerHTML=a.innerHTML'>Redraw</button>");
    visit
        .refused("click Remove")
        .says("error", "near \"Apples\"")
        .says("error", "near \"Pears\"");
    let pears = visit.ok("click Remove --in Pears")["target"].clone();
    assert_eq!(
        (&pears["target"], &pears["in"]),
        (&"button:Remove".into(), &"Pears".into())
    );
    let by_ref = format!("click @{}", pears["ref"].as_str().unwrap());
    visit.ok(&by_ref);
    assert_eq!(visit.ok("click Redraw")["changes"], serde_json::json!([]));
    visit.refused(&by_ref).says("error", "gone");
    visit
        .refused("click Remuve")
        .says("hint", "button \"Remove\"");
    visit.heard(&["pears", "pears"]);
}

#[test]
fn typing_uses_real_keys_and_says_when_the_value_differs() {
    let visit = Visit::to("<form onsubmit='tell(a.value);return false'><input id=a placeholder=Name value=old onkeydown='event.isTrusted||tell(0)'></form>
        <label>Code: <input maxlength=4></label><input type=date aria-label=Day><textarea aria-label=Notes></textarea>
        <div contenteditable aria-label=Letter><b>old</b></div><input aria-label=Id readonly><input type=email aria-label=Mail value=a@b><button>Go</button>");
    visit.ok("type Name 'Zoë 東京 🎉 <&>' --enter");
    visit.ok("type Name ! --append --enter");
    visit.ok("type Name '' --enter");
    visit.heard(&["Zoë 東京 🎉 <&>", "Zoë 東京 🎉 <&>!", ""]);
    assert_eq!(visit.ok("type Code ABCDEF")["value"], "ABCD");
    for (field, text) in [
        ("Day", "2031-04-09"),
        ("Notes", "one\ntwo"),
        ("Letter", "See you"),
        ("Notes", &"long ".repeat(200)),
    ] {
        assert!(
            visit.ok(&format!(
                "type {field} '{text}' --expect-value '{field}={text}'"
            ))["value"]
                .is_null()
        );
    }
    visit.ok("type Mail .c --append --expect-value Mail=a@b.c");
    visit
        .refused("type Day 09/04/2031")
        .says("hint", "YYYY-MM-DD");
    visit.refused("type Id 7").says("code", "read_only");
    visit.refused("type Go 7").says("error", "takes no text");
    visit.ok("type Name copied");
    visit
        .ok("press Ctrl+A Ctrl+C Tab")
        .says("notes", "textbox \"Code:\"");
    assert_eq!(visit.ok("clipboard")["result"], "copied");
    visit.ok("close");
    visit.show("<button onclick=navigator.clipboard.writeText('link')>Copy</button>");
    assert_eq!(visit.ok("click Copy")["console"], serde_json::json!([]));
    assert_eq!(visit.ok("clipboard")["result"], "link");
}

#[test]
fn lists_are_chosen_from_by_their_words() {
    let visit = Visit::to("<select aria-label=Size onchange='tell([value,event.isTrusted])'><option value=2>1<option disabled>X<option value=4>2</select>
        <select aria-label=Tags multiple onchange='tell([...selectedOptions].map(o=>o.text))'><option>a<option>b<option>c</select>
        <button role=combobox aria-label=City onclick=l.hidden=false>?</button><ul id=l role=listbox hidden><li role=option data-tell=oslo>Oslo</ul>");
    visit.ok("select Size 2");
    visit.ok("select Tags a c");
    visit.ok("select City Oslo");
    visit.refused("select Size X").says("code", "disabled");
    visit.refused("select Size 12").says("hint", "1, 2");
    visit.heard(&["4,true", "a,c", "oslo"]);
}

#[test]
fn the_pointer_hovers_drags_and_uses_both_buttons() {
    let visit = Visit::to("<style>nav a{display:none}nav:hover a{display:block}</style><nav><button>Account</button><a href=# data-tell=out>Sign out</a></nav>
        <p ondblclick=tell('double') oncontextmenu=tell('right')>Row</p><p draggable=true ondragstart=event.dataTransfer.setData('a','b')>Card</p>
        <p onpointerdown=tell('down')>Knob</p><p style=margin-top:1200px ondragover=event.preventDefault() ondrop=tell('dropped') onpointerup=tell('up')>Done</p>
        <button style=position:fixed;inset:0;width:9px;height:9px data-tell=corner aria-label=Corner></button>");
    visit.ok("hover Account").says("changes", "Sign out");
    for words in [
        "click 'Sign out'",
        "click Row --double",
        "click Row --right",
        "drag Card Done",
        "drag Knob Done",
    ] {
        visit.ok(words);
    }
    visit.ok("click --at 4,4").says("target", "Corner");
    visit.heard(&["out", "double", "right", "dropped", "down", "up", "corner"]);
}

#[test]
fn a_button_that_flickers_under_the_pointer_is_never_said_to_be_clicked() {
    // The clock makes the browser look again, in each frame, at what is under the pointer.
    let page = |on_hover: &str| {
        format!(
            "<style>button:hover{{{on_hover}}}</style><button data-tell=saved>Save</button><p id=clock>0</p>
            <script>setInterval(() => clock.textContent++, 5)</script>"
        )
    };
    let visit = Visit::to("");
    visit.site.page("/shy", &page("visibility:hidden"));
    visit.site.page("/lively", &page("padding:20px"));
    for frame in [
        "<iframe src=PAGE></iframe>",
        "<iframe src=OTHER_SITE/PAGE></iframe>",
    ] {
        visit.show(&frame.replace("PAGE", "shy"));
        visit.exits(1, "click Save --timeout 0.6");
        visit.show(&frame.replace("PAGE", "lively"));
        visit.ok("click Save");
        visit.heard(&["saved"]);
    }
    visit.show(&page("pointer-events:none"));
    visit.exits(1, "click Save --timeout 0.6");
    visit.heard(&[]);
}

#[test]
fn scrolling_finds_the_pane_and_says_how_far() {
    let visit = Visit::to("<body style='margin:0;overflow:hidden'><main style='height:100vh;overflow:auto'>
        <div id=wide style=overflow:auto><p style=width:3000px>First column</div><p style=height:1500px></p><h2>End</h2></main>");
    assert_eq!(
        visit.ok("scroll down 250")["scrolled"],
        serde_json::json!({ "pane": "main", "x": 0, "y": 250, "at_end": false })
    );
    assert_eq!(
        visit.ok("scroll right 400 --in 'First column'")["scrolled"]["x"],
        400
    );
    assert_eq!(visit.ok("scroll top")["scrolled"]["at_end"], true);
    assert!(
        visit
            .world
            .plain(0, "see-act scroll up")
            .contains("nothing changed")
    );
    assert!(
        visit.ok("scroll --to End")["scrolled"]["y"]
            .as_i64()
            .unwrap()
            > 700
    );
}

#[test]
fn dialogs_popups_files_and_history() {
    let visit = Visit::to("<button onclick=\"tell(prompt('Name?'))\">Ask</button><a href=/next target=_blank>Popup</a><a href=/next>Next</a>
        <a href=/file.csv>Export</a><label>Attach<input type=file hidden onchange=tell(files[0].name)></label>");
    visit.site.page(
        "/next",
        "<h1>Second</h1><button onclick=window.close()>Done</button>",
    );
    assert!(visit.ok("click Ask").says("dialog", "Name?")["screenshot"].is_null());
    visit.exits(1, "shot").says("code", "dialog_open");
    visit.ok("dialog accept Ada");
    visit
        .ok("click Popup")
        .says("url", "/next")
        .says("tabs", "\"tab\":2");
    visit.ok("tab 1").says("changes", "Ask");
    visit.ok("tab 2");
    visit.ok("click Done").lacks("url", "/next");
    let download = visit.ok("click Export")["downloads"][0].clone();
    assert_eq!(
        std::fs::read_to_string(download["path"].as_str().unwrap()).unwrap(),
        "a,b\n"
    );
    visit.world.write("receipt.txt", "tea");
    visit.ok("click Attach").says("notes", "--choose");
    visit.ok("click Attach --choose receipt.txt");
    visit.heard(&["Ada", "receipt.txt"]);
    visit.refused("back").says("error", "no earlier page");
    visit.ok("click Next").says("changes", "Second");
    visit.ok("back").says("changes", "Ask");
    visit.ok("forward").says("changes", "Second");
    visit.ok("reload").says("changes", "a new page");
    visit.world.ok("crew verify");
}
