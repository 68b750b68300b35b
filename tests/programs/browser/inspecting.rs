//! `inspect`. Each flawed page has a sound twin, which differs by one declaration.

use serde_json::{Value, json};

use super::Visit;
use crate::support::{Reply, World};

const BASE: &str = "<style>body { margin: 20px; font: 16px/1.5 sans-serif }
.halo { width: 48px; height: 48px; padding: 0; border: 0; border-radius: 50%; background: #064; display: grid; place-items: center }</style>";
const PLUS: &str =
    "<svg width=20 height=20 stroke=white stroke-width=2><path d='M10 2v16M2 10h16'/></svg>";
const WORDS: &str = "Everything that you need for a weekend away";

fn found(reply: &Reply, severity: &str) -> Vec<Value> {
    reply["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] == severity)
        .cloned()
        .collect()
}

fn rules(reply: &Reply, severity: &str) -> Vec<String> {
    found(reply, severity)
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

impl Visit {
    fn inspect(&self, page: &str, flags: &str) -> Reply {
        self.show(&format!(
            "{BASE}{}",
            page.replace("PLUS", PLUS).replace("WORDS", WORDS)
        ));
        self.ok(&format!("inspect {flags}"))
    }
}

#[test]
fn each_rule_finds_its_fault_sizes_it_and_spares_the_sound_twin() {
    let rows = "<p>One<p>Two<p id=it>Three<p>Four<p>Five";
    let cases = [
        ("overflow", "<p id=it>WORDS", "width: 1300px", "40 px"),
        (
            "clipped-text",
            "<p id=it style='overflow: hidden; white-space: nowrap'>WORDS",
            "width: 150px",
            "right",
        ),
        (
            "off-centre",
            "<button class=halo id=it aria-label=Add>PLUS</button>",
            "padding-top: 6px",
            "3 px low",
        ),
        (
            "overlap",
            "<h1>Trips</h1><p id=it>WORDS",
            "margin-top: -56px",
            "Trips",
        ),
        (
            "out-of-reach",
            "<button id=it>Save the trip</button>",
            "margin-left: -40px",
            "20 px",
        ),
        (
            "spill",
            "<p id=it style='border: 1px solid; white-space: nowrap'>WORDS",
            "width: 150px",
            "right",
        ),
        (
            "broken-image",
            "<p id=it>WORDS",
            "background: url(/status/404)",
            "/status/404",
        ),
        (
            "invisible-control",
            "<p>WORDS</p><button id=it>Save</button>",
            "opacity: 0",
            "transparent",
        ),
        ("misaligned", rows, "position: relative; left: 3px", "3 px"),
        ("uneven-spacing", rows, "margin-top: 22px", "22 px"),
        ("low-contrast", "<p id=it>WORDS", "color: #aaa", "2.3 to 1"),
    ];
    let visit = Visit::to("");
    for (rule, page, flaw, size) in cases {
        assert_eq!(visit.inspect(page, "")["findings"], json!([]), "{rule}");
        let page = if rule == "broken-image" {
            "<img src=/status/404 width=80 height=80 alt=Map>"
        } else {
            page
        };
        let flawed = visit.inspect(&format!("{page}<style>#it {{ {flaw} }}</style>"), "");
        assert_eq!(
            [rules(&flawed, "defect"), rules(&flawed, "note")].concat(),
            [rule],
            "{flawed:?}"
        );
        flawed.says("findings", size);
    }
}

#[test]
fn design_is_no_defect() {
    let designs = [
        "<p style='width: 150px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis'>WORDS",
        "<p style='width: 150px; overflow: auto; white-space: nowrap'>WORDS",
        "<p>Hi<span style='position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0)'>WORDS</span>",
        "<button class=halo aria-label=Play><svg width=28 height=20 fill=white><path d='M8 0l18 10L8 20z'/></svg></button>",
        "<button style='position: relative; padding: 12px'>Inbox<b style='position: absolute; top: -8px; right: -8px; background: #a00; color: white'>3</b></button>",
        "<p>WORDS<dialog id=d>Really delete it?</dialog><script>d.showModal()</script>",
        "<label><input type=checkbox style='opacity: 0; position: absolute'> Booked</label>",
        "<style>li button { opacity: 0 } li:hover button { opacity: 1 }</style><li>Lisbon <button>Remove</button>",
        "<p>WORDS<nav style='position: fixed; inset: 0 auto 0 0; width: 200px; translate: -190px; background: #eee'><a href=#>Home</a></nav>",
        "<p data-qa-ignore='overflow spill' style='width: 1400px'>WORDS",
    ];
    let visit = Visit::to("");
    for design in designs {
        assert_eq!(
            found(&visit.inspect(design, ""), "defect"),
            [] as [Value; 0],
            "{design}"
        );
    }
}

#[test]
fn it_looks_below_the_fold_and_into_panes_shadows_and_frames_and_the_page_never_knows() {
    let visit = Visit::to("");
    let low = |name: &str| {
        format!("<button class=halo aria-label={name} style=padding-top:8px>{PLUS}</button>")
    };
    visit
        .site
        .page("/inner", &format!("{BASE}{}", low("Framed")));
    let page = format!(
        "<iframe src=OTHER_SITE/inner></iframe><div><template shadowrootmode=open>{BASE}{}</template></div>
         <section style='height: 200px; overflow: auto'><p style='height: 900px'>Pane</p>{}</section>
         <p style='height: 3000px'>Long</p><footer>{}</footer>
         <script>for (const kind of ['scroll', 'resize']) addEventListener(kind, () => tell(kind), true)</script>",
        low("Shadowed"),
        low("Scrolled"),
        low("Deep")
    );
    let reply = visit.inspect(&page, "");
    for name in ["Framed", "Shadowed", "Scrolled", "Deep"] {
        reply.says("findings", name);
    }
    assert_eq!(
        visit.ok("eval 'scrollY + document.querySelector(`section`).scrollTop'")["result"],
        0
    );
    visit.heard(&[]);
}

#[test]
fn twenty_like_rows_are_one_finding_with_a_selector_that_works() {
    let visit = Visit::to("");
    let row = "<li><button class=halo aria-label=Add style='padding-top: 6px'>PLUS</button>";
    let reply = visit.inspect(&format!("<ul>{}</ul>", row.repeat(20)), "");
    let [finding] = &found(&reply, "defect")[..] else {
        panic!("{reply:?}")
    };
    assert_eq!(finding["count"], 20);
    let script = format!("document.querySelector({}).tagName", finding["selector"]);
    assert_eq!(
        visit.ok(&format!("eval {}", shell_words::quote(&script)))["result"],
        "svg"
    );
}

#[test]
fn text_that_a_fixed_bar_always_hides_is_out_of_reach_unless_there_is_room_to_scroll() {
    let visit = Visit::to("");
    let page = "<p style='height: 1200px'>Top<p>The last line</p><nav style='position: fixed; inset: auto 0 0; height: 64px; background: #ddd'></nav>";
    assert_eq!(rules(&visit.inspect(page, ""), "defect"), ["out-of-reach"]);
    assert!(
        rules(
            &visit.inspect(&format!("{page}<div style='height: 64px'></div>"), ""),
            "defect"
        )
        .is_empty()
    );
}

#[test]
fn a_sweep_finds_the_one_width_between_two_breakpoints_and_restores_the_window() {
    let visit = Visit::to("");
    let page = "<style>p { width: 2000px } @media (max-width: 767px) { p { width: auto } } @media (min-width: 769px) { p { width: auto } }</style>
        <p>WORDS</p><div style='height: 2000px'></div>";
    let reply = visit.inspect(page, "--widths 320..1400");
    assert_eq!(
        (
            &reply["findings"][0]["rule"],
            &reply["findings"][0]["widths"]
        ),
        (&json!("overflow"), &json!([[768, 768]]))
    );
    assert_eq!(
        visit.ok("eval '[innerWidth, innerWidth > document.documentElement.clientWidth]'")["result"],
        json!([1280, true])
    );
}

#[test]
fn a_cause_is_a_declaration_that_clears_the_finding_and_is_switched_on_again() {
    let visit = Visit::to("");
    let page = "<button class=halo aria-label=Add>PLUS</button><style>\nsvg { margin: 0;\nposition: relative; top: 3px }</style>
        <p style='color: #111; width: 1400px'>WORDS";
    let reply = visit.inspect(page, "--explain");
    let causes: Vec<_> = found(&reply, "defect")
        .iter()
        .map(|finding| finding["cause"]["declaration"].clone())
        .collect();
    assert_eq!(causes, ["width: 1400px", "top: 3px"]);
    assert_eq!(
        rules(&visit.ok("inspect"), "defect"),
        ["overflow", "off-centre"]
    );
}

#[test]
fn a_secret_stays_out_of_findings() {
    let page = "<input aria-label=Key oninput='it.textContent = `Your key is ${value}`'><p id=it style='color: #ccc'>";
    let visit = Visit::with(World::new().with("KEY", "plum-tree-7"), page, "");
    visit.ok("type Key --from-env KEY");
    visit.ok("inspect").says("findings", "Your key is ****");
    assert_eq!(visit.world.files_holding("plum-tree-7"), "");
}

#[test]
fn past_its_size_it_says_what_it_left_out() {
    let visit = Visit::to("");
    visit
        .inspect(
            &format!("<p>Many</p>{}", "<hr>".repeat(31_000)),
            "--timeout 120",
        )
        .says("unexamined", "only the first 30000");
}
