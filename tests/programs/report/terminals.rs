//! Terminal steps in the report: colours, the replay, long output and print.

use super::{RED_STEPS, judge_the_report, reader_of};
use crate::support::World;

#[test]
fn colours_can_be_read_and_a_live_program_plays_in_its_own_time_with_its_keys() {
    let world = World::new();
    world.write("site/index.html", "");
    world.ok(r"term-act run -- printf '\033[31mRed\033[0m \033[37;42mon green\033[0m \033[44mon blue\033[0m \033[33;47mon white'");
    world.ok(r#"term-act start --expect First -- sh -c 'echo First; read a; sleep 1; printf "\033[2J\033[HSecond"; read b'"#);
    world.ok("term-act type yes --enter --expect Second");
    world.ok("crew verdict PASS --summary Fine --point happy-path=pass:2:Asks");
    judge_the_report(
        &world,
        "see-act click 'link:step 2' --expect-url **#step-2\nsee-act click Transcript --in Play --expect folder:",
    );
    assert!(
        world
            .read("site/index.html")
            .contains(r#"<span style="color:#ff7b72;">Red</span>"#)
    );

    let reader = reader_of(&world, "");
    let state = "['.replay .terminal:not([hidden])', '.play', 'kbd.latest'].map((name) => document.querySelector(name)?.innerText.trim()).join()";
    reader.ok("see-act click slider:");
    reader.ok("see-act press Home --expect '0.0 /'");
    assert_eq!(reader.eval(state), "First,Play,");
    let plays = "new Promise((done) => { const button = document.querySelector('.play'), slider = button.nextElementSibling, began = performance.now();
        button.click(); button.click(); const paused = button.innerText; button.click(); const playing = button.innerText;
        const look = () => button.innerText == 'Play' ? done([paused, playing, performance.now() - began >= slider.max, slider.max >= 1000].join()) : requestAnimationFrame(look); look() })";
    assert_eq!(reader.eval(plays), "Play,Pause,true,true");
    assert_eq!(reader.eval(state), "Second,Play,Enter");
    assert_eq!(
        reader.eval("document.querySelector('.keys').textContent"),
        "Keys yesEnter"
    );
}

#[test]
fn a_crash_and_a_failed_live_command_are_red_and_output_opens_at_its_end_and_prints_whole() {
    let world = World::new();
    world.ok("term-act run -- sh -c 'seq 100; exit 2'");
    world.ok("term-act run -- sh -c 'kill -SEGV $$'");
    world.ok("term-act start -- cat");
    world.exits(1, "term-act wait Never --timeout 0.1");
    world.ok("term-act stop");
    let reader = reader_of(&world, "--color-scheme dark");
    assert_eq!(reader.eval(RED_STEPS), "2,3");
    let hidden_below = "(([box, text]) => text.height > box.height && text.bottom <= box.bottom)(\
        ['.terminal', '.terminal > span'].map((name) => document.querySelector(name).getBoundingClientRect()))";
    assert_eq!(reader.eval(hidden_below), true);

    let prints = "for (const rule of document.styleSheets[0].cssRules) if (rule.conditionText == 'print') rule.media.mediaText = 'all';
        dispatchEvent(new Event('beforeprint'));
        const boxes = [...document.querySelectorAll('details:not(.journey) .terminal, #step-1 .terminal')];
        [boxes.length, boxes.every((box) => box.checkVisibility() && box.scrollHeight <= box.clientHeight), getComputedStyle(document.body).backgroundColor].join()";
    assert_eq!(reader.eval(prints), "4,true,rgb(255, 255, 255)");
}
