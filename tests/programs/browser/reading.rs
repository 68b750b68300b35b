//! Outlines, changes and expectations.

use serde_json::json;

use super::Visit;

#[test]
fn the_outline_gives_states_and_values_and_marks_what_cannot_be_seen() {
    let visit = Visit::to("<h2>Trip</h2><p><b>2</b> left <span style=opacity:0>faded</span><p style='position:absolute;left:-999px'>away<p hidden>gone</p>
        <input type=password aria-label=Pin value=1234><input type=checkbox aria-label=On checked disabled><button>\u{f015} Home</button>");
    let outline: String = visit
        .ok("aria")
        .text("outline")
        .split(" [ref=e")
        .map(|part| {
            part.trim_start_matches(char::is_numeric)
                .trim_start_matches(']')
        })
        .collect();
    let wanted = "- heading \"Trip\" [level=2]\n- paragraph\n  - text: 2 left\n  - text [unseen]: faded\n- paragraph [unseen]\n  - text [unseen]: away
- textbox \"Pin\": ********\n- checkbox \"On\" [checked] [disabled]\n- button \"Home\"";
    assert_eq!(outline, wanted);
    visit.refused("wait faded").says("error", "cannot be seen");
}

#[test]
fn a_dead_button_changes_nothing_whatever_hover_focus_and_clocks_do() {
    let visit = Visit::to("<style>#tip{display:none;position:fixed;bottom:0}#dead:hover+#tip{display:block}.dark{background:#333}</style><p id=clock>0</p>
        <button id=dead onfocus=classList.add('has-focus')>Dead</button><p id=tip>Tip</p><button onclick=document.body.classList.toggle('dark')>Theme</button>
        <button onclick=c.getContext('2d').fillRect(0,0,50,50)>Draw</button><canvas id=c></canvas><script>setInterval(()=>clock.textContent++,30)</script>");
    // It is known for a clock once it has ticked on for a second after a step began.
    visit.ok("eval 'new Promise(done => setInterval(from => clock.textContent - from > 45 && done(), 10, clock.textContent))'");
    let said = visit.world.plain(0, "see-act click Dead");
    assert!(said.contains("nothing changed"), "{said}");
    assert_eq!(
        visit.ok("click Theme")["changes"],
        json!(["~ the page looks different"])
    );
    assert_eq!(
        visit.ok("click Draw")["changes"],
        json!(["~ canvas#c looks different"])
    );
}

#[test]
fn what_hovering_shows_is_no_change_on_a_page_with_no_doctype() {
    let world = crate::support::World::new();
    world.write(
        "old.html",
        "<style>p{display:none}button:hover+p{display:block}</style><button>Dead</button><p>Tip",
    );
    world.ok("see-act open old.html");
    assert_eq!(world.ok("see-act click Dead")["changes"], json!([]));
}

#[test]
fn each_expectation_says_what_is_so_instead() {
    let visit = Visit::to(
        "<p role=status>12 books</p><input aria-label=Trip value=Coast><ul><li>a<li>b<li hidden>c</ul><button onclick=fetch('/status/500')>Send</button>",
    );
    for (met, missed, instead) in [
        (
            "--expect '12 books'",
            "--expect '2 books'",
            "only \"12 books\"",
        ),
        ("--expect-gone Coast", "--expect-gone books", "still there"),
        ("--expect-url /", "--expect-url '/trips/*'", "it is http"),
        (
            "--expect-count listitem:=2",
            "--expect-count listitem:=3",
            "there are 2",
        ),
        (
            "--expect-value Trip=Coast",
            "--expect-value Trip=Coa",
            "holds \"Coast\"",
        ),
        (
            "--expect-in status:=books",
            "--expect-in status:=Send",
            "shows \"12 books\"",
        ),
        (
            "--expect-request '/status/*=500'",
            "--expect-request '/status/*=201'",
            "got 500",
        ),
    ] {
        visit.ok(&format!("click Send {met}"));
        visit
            .refused(&format!("click Send {missed}"))
            .says("error", instead);
    }
    assert_eq!(
        visit.ok("click Send --expect books")["already_held"],
        json!(["books"])
    );
}

#[test]
fn faults_are_reported_once_folded_and_never_as_control_codes() {
    let visit = Visit::to(
        r#"<button onclick="for (let i = 0; i < 99; i++) console.error('\x1b[31m\x9b' + '🎉'[0]); fetch('/status/503'); boom()">Go</button>"#,
    );
    let said = visit.world.plain(0, "see-act click Go");
    assert!(
        [
            "exception: ReferenceError: boom",
            "×99",
            "/status/503 → 503"
        ]
        .iter()
        .all(|part| said.contains(part))
            && !said.contains(['\x1b', '\u{9b}']),
        "{said}"
    );
    assert_eq!(visit.ok("shot")["console"], json!([]));
    visit.ok("console").says("console", "boom");
    visit
        .ok("requests")
        .says("requests", "\"status\":200")
        .says("requests", "\"status\":503");
}

#[test]
fn a_large_page_gets_a_short_reply_and_a_huge_one_is_outlined_in_the_window() {
    let rows = |count| {
        format!(
            "<ul id=a></ul><script>a.innerHTML=Array.from({{length:{count}}},(_,n)=>`<li><button data-tell=${{n}}>Row ${{n}}</button>`).join('')</script>"
        )
    };
    let visit = Visit::to(&rows(2000));
    assert!(
        visit
            .ok("aria")
            .lacks("outline", "Row 1999")
            .file("whole")
            .contains("Row 1999")
    );
    visit.site.page("/", &rows(13_000));
    visit.ok("open / --timeout 60");
    visit
        .ok("aria --timeout 60")
        .says("notes", "only the window")
        .lacks("outline", "Row 100");
    visit.ok("click 'Row 12999' --timeout 60");
    visit.heard(&["12999"]);
}

#[test]
fn what_no_outline_shows_is_still_told() {
    let visit = Visit::to("<form><input required aria-label=Mail><button>Send</button></form><button onclick='setTimeout(() => {}, 4000)'>Later</button>
        <table><tr><td>a<td>b</table><iframe sandbox srcdoc=Hi></iframe><button onclick=\"document.body.append(document.createElement('hr'))\">Rule</button>");
    visit
        .ok("click Send")
        .says("changes", "turned back textbox \"Mail\": Please fill");
    assert_eq!(
        visit.ok("click Later").says("notes", "timer")["console"],
        json!([])
    );
    visit.ok("click Rule").says("changes", "hr appeared");
    visit.ok("aria").says("outline", "- row: a | b");
}
