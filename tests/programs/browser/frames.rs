//! Frames: their sizes, their sameness, and what they must not show.

use std::fs;

use super::Visit;
use crate::support::World;

const PAGE: &str = "<style>@keyframes a{to{rotate:1turn}}i{display:block;width:40px;animation:a 1s infinite}</style><body style='margin:0;height:3000px'>
    <i>spin</i><b style=cursor:pointer onclick=0>Link</b><input aria-label=Name><button style='position:absolute;top:2000px;left:0;width:100px;height:40px;border:0;background:red'>Far</button>
    <script>let resizes = 0; onresize = () => resizes++</script>";
const FACTS: &str = "eval '[document.documentElement.clientWidth, scrollY, ...[`hover: hover`, `pointer: coarse`].map(q => matchMedia(`(${q})`).matches)].join()'";

#[test]
fn frames_of_one_state_are_identical_and_taking_one_changes_nothing() {
    for viewport in ["desktop", "mobile"] {
        let visit = Visit::with(World::new(), PAGE, &format!("--viewport {viewport}"));
        let bytes = |words| fs::read(visit.ok(words).path("screenshot")).unwrap();
        let typed = bytes("type Name Ada");
        assert!((0..4).all(|_| bytes("shot") == typed), "{viewport}");
        let clicked = bytes("click Link");
        assert!((0..4).all(|_| bytes("shot") == clicked), "{viewport}");
        visit.ok("scroll down 300");
        let before = visit.ok(FACTS).text("result");
        let resizes = visit.ok("eval resizes").text("result");
        assert_eq!(visit.ok("shot --full").frame().height(), 3000);
        assert_eq!(visit.ok("eval resizes").text("result"), resizes);
        assert_eq!(visit.ok(FACTS).text("result"), before);
        assert_eq!(
            visit.ok("shot --viewport both")["screenshots"]
                .as_array()
                .unwrap()
                .len(),
            2
        );
        assert_eq!(visit.ok(FACTS).text("result"), before);
    }
}

#[test]
fn a_frame_has_the_size_that_was_asked_for() {
    let visit = Visit::to(PAGE);
    let far = visit.ok("shot Far --scale 3").frame();
    assert_eq!(
        (far.dimensions(), far[(0, 0)].0, far[(299, 119)].0),
        ((300, 120), [255, 0, 0, 255], [255, 0, 0, 255])
    );
    assert_eq!(
        visit
            .ok("shot --viewport 600x400 --scale 2")
            .frame()
            .dimensions(),
        (1200, 800)
    );
    assert_eq!(visit.ok("viewport mobile").frame().dimensions(), (390, 844));
    visit.ok("viewport desktop");
    visit.ok(FACTS).says("result", "true,false");
    visit.show("<p style=height:30000px>Tall");
    assert_eq!(
        visit
            .ok("shot --full --timeout 60")
            .says("notes", "stops at 16384")
            .frame()
            .height(),
        16_384
    );
    visit.world.write(
        "exhibit.html",
        "<body style='margin:0;background:lime'><p style='margin:0;height:120px'>",
    );
    assert_eq!(
        visit.ok("compose exhibit.html").frame().dimensions(),
        (1280, 120)
    );
    visit.ok("aria").says("outline", "Tall");
}

#[test]
fn a_secret_is_in_no_reply_file_or_frame() {
    let page = "<input aria-label=Code oninput=console.log(value) style='position:absolute;inset:0;width:300px;height:30px' onchange=\"tell(value); out.innerHTML=`<b>${value.slice(0,3)}</b>${value.slice(3)}`;
        history.pushState(0,'','?c='+encodeURIComponent(value)); console.error({ value }); fetch('/missing?'+new URLSearchParams({ value }))\">
        <p id=out style='position:absolute;top:99px;left:0;margin:0'></p><input type=password aria-label=Pin style='position:absolute;top:200px'>";
    let visit = Visit::with(
        World::new().with("CODE", "a&b quince-88"),
        page,
        "--header 'Authorization: Bearer medlar-41'",
    );
    let typed = visit.ok("type Code --from-env CODE --enter");
    visit.heard(&["a&b quince-88"]);
    let frame = typed.frame();
    assert!(
        [(150, 15), (5, 108), (80, 108)]
            .iter()
            .all(|&at| frame[at].0 == [60, 60, 67, 255])
    );
    let mut said: String = ["type Pin damson-73", "aria", "console", "requests"]
        .map(|words| visit.ok(words).0.to_string())
        .concat();
    said += &(typed.0.to_string() + &visit.refused("type Nowhere greengage-5").0.to_string());
    for secret in ["quince", "damson", "greengage", "medlar"] {
        assert!(!said.contains(secret), "{said}");
        assert_eq!(visit.world.files_holding(secret), "");
    }
    visit
        .exits(2, "type Code --from-env UNSET")
        .says("error", "UNSET");
}
