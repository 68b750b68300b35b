//! Frames in the report: before and after, where an action landed, and their size.

use super::reader_of;
use crate::support::World;

fn page(colour: &str, rest: &str) -> String {
    format!(
        "<meta name=viewport content=width=device-width><body style='background:{colour};margin:0;height:100vh'>{rest}"
    )
}

/// The colour that is drawn at these shares of the width and the height of the first element that matches.
fn colour_at(reader: &World, selector: &str, across: f64, down: f64) -> [u8; 3] {
    let frame = reader
        .ok(&format!(
            "see-act shot {}",
            shell_words::quote(&format!("css:{selector}"))
        ))
        .frame();
    let (width, height) = frame.dimensions();
    let [red, green, blue, _] = frame
        .get_pixel(
            (f64::from(width) * across) as u32,
            (f64::from(height) * down) as u32,
        )
        .0;
    [red, green, blue]
}

#[test]
fn each_end_of_the_slider_shows_what_it_names_enlarged_too_and_a_click_is_marked() {
    const OLD: [u8; 3] = [255, 255, 0];
    const NEW: [u8; 3] = [0, 255, 255];
    let world = World::new();
    let button = "<button style='position:absolute;left:150px;top:200px;width:100px;height:40px' onclick=append(1)>Go</button>";
    world.write(
        "old/index.html",
        page("yellow", &format!("<p>Gone</p>{button}")),
    );
    world.write(
        "new/index.html",
        page("aqua", button).replace("append(1)", "this.append(1)"),
    );
    world.write("go.journey", "see-act click Go");
    world.ok("crew qa new --baseline old --journey go.journey --viewport mobile");
    let reader = reader_of(&world, "");
    reader.ok("see-act wait 'on mobile' --expect Gone");
    let sides = |view: &str| [0.25, 0.75].map(|across| colour_at(&reader, view, across, 0.6));
    assert_eq!(sides("#step-1 .view"), [OLD, NEW]);
    reader
        .ok("see-act click 'css:#step-1 [value=\"0\"]' --expect-value 'slider:shows in step 1=0'");
    assert_eq!(sides("#step-1 .view"), [NEW, NEW]);
    assert_eq!(
        reader.eval("document.querySelector('.wipe [value=\"0\"]').innerText"),
        "Candidate only"
    );
    reader.ok("see-act click 'Enlarge the frame of step 1'");
    reader.ok("see-act click 'css:dialog [type=range]'");
    reader.ok("see-act press End");
    assert_eq!(
        reader.eval("getComputedStyle(document.querySelector('dialog .baseline')).clipPath"),
        "inset(0px 0% 0px 0px)"
    );
    let labels = "[...document.querySelectorAll('dialog .side')].map((side) => getComputedStyle(side, '::after').content).join()";
    assert_eq!(reader.eval(labels), r#""Candidate","Baseline""#);
    reader.ok("see-act press Escape");

    let mark = "(([view, mark]) => [mark.x + 11 - view.x, mark.y + 11 - view.y].map((at) => Math.round(at * 39 / view.width)).join())(\
        ['.view', '.mark'].map((name) => document.querySelector(`#step-2 ${name}`).getBoundingClientRect()))";
    assert_eq!(reader.eval(mark), "20,22");
}

#[test]
fn frames_of_two_heights_begin_level() {
    let world = World::new();
    world.write(
        "old/index.html",
        page("yellow", "<p style=height:1600px>Long</p>"),
    );
    world.write("new/index.html", page("aqua", "<p>Short</p>"));
    world.write("whole.journey", "see-act shot --full");
    world.ok("crew qa new --baseline old --journey whole.journey --viewport desktop");
    let reader = reader_of(&world, "");
    assert_eq!(
        colour_at(&reader, "#step-2 .view", 0.75, 0.1),
        [0, 255, 255]
    );
    assert_ne!(
        colour_at(&reader, "#step-2 .view", 0.75, 0.7),
        [0, 255, 255]
    );
    assert_eq!(
        colour_at(&reader, "#step-2 .view", 0.25, 0.7),
        [255, 255, 0]
    );
}

#[test]
fn a_photograph_is_whole_in_the_record_and_a_smaller_copy_in_the_report() {
    let world = World::new();
    let grain = "<canvas id=photo width=1200 height=600></canvas><script>const picture = new ImageData(1200, 600);
        picture.data.forEach((_, at) => picture.data[at] = at % 4 == 3 ? 255 : 100 + Math.random() * 9);
        photo.getContext('2d').putImageData(picture, 0, 0)</script>";
    world.write("app/index.html", grain);
    let frame = world.ok("see-act open app").path("screenshot");
    let reader = reader_of(&world, "");
    assert!((reader.read("sent/index.html").len() as u64) < frame.metadata().unwrap().len() / 4);
    assert!(
        colour_at(&reader, ".view", 0.3, 0.3)
            .iter()
            .all(|level| (98..110).contains(level))
    );
}
