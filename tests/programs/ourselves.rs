//! Our own five programs, held to the probe and to each point of the terminal
//! rubric that needs no taste.

use crate::support::{PROGRAMS, World, in_project, programs};

/// A program's intended use and a word of its answer, and a mistake and the
/// word that must be blamed.
struct Use {
    right: (&'static str, &'static str),
    wrong: (&'static str, &'static str),
}

const USES: [Use; 5] = [
    Use {
        right: ("task list", "no tasks"),
        wrong: ("task show soon", "soon"),
    },
    Use {
        right: ("close", "browser"),
        wrong: ("open / --viewport huge", "huge"),
    },
    Use {
        right: ("run -- echo hello", "hello"),
        wrong: ("press Hyper+Q", "Hyper"),
    },
    Use {
        right: ("--version", "serve-artifact"),
        wrong: ("nowhere", "nowhere"),
    },
    Use {
        right: ("crop icon.png 0,0,8,8 -o small.png", "small.png"),
        wrong: ("crop icon.png 0,0,9999,8 -o big.png", "9999"),
    },
];

fn world() -> World {
    let world = World::new().with(
        "PATH",
        &format!("{}:{}", programs().display(), env!("PATH")),
    );
    std::fs::copy(
        in_project("docs/images/off-centre.png"),
        world.path("icon.png"),
    )
    .unwrap();
    world
}

#[test]
fn the_probe_finds_no_defect_in_them() {
    for program in PROGRAMS {
        world()
            .ok(&format!("crew qa -- {program}"))
            .says("verdict", "PASS");
    }
}

#[test]
fn they_meet_the_terminal_rubric() {
    for (program, Use { right, wrong }) in PROGRAMS.into_iter().zip(USES) {
        let world = world();
        let run = |words: &str| {
            world.ok(&format!(
                "term-act run --watch . --env CREW_DIR=../inner -- {program} {words}"
            ))
        };
        let [help, bare, used, again, refused] = ["--help", "", right.0, right.0, wrong.0].map(run);
        let text = help.text("stdout");
        let has_no_effect =
            |reply: &crate::support::Reply| !reply["files"].to_string().contains('.');
        let first_word = |words: &'static str| words.split(' ').next().unwrap();
        let steady =
            |reply: &crate::support::Reply| reply.text("stdout").replace(char::is_numeric, "");
        let points = [
            (
                "discoverability",
                "1",
                text.contains(first_word(right.0)) && text.contains("Example"),
            ),
            (
                "help-accuracy",
                "1,3",
                text.contains(&format!("Usage: {program}")) && used["exit_code"] == 0,
            ),
            (
                "defaults",
                "2",
                bare["exit_code"] == 2
                    && bare.text("stderr").contains(program)
                    && has_no_effect(&bare),
            ),
            ("happy-path", "3", used.text("stdout").contains(right.1)),
            ("malformed-input", "5", refused["exit_code"] == 2),
            (
                "error-quality",
                "5",
                ["error: ", wrong.1, "hint: "]
                    .iter()
                    .all(|part| refused.text("stderr").contains(part)),
            ),
            (
                "exit-behavior",
                "1",
                text.contains("Exit status") && help["exit_code"] == 0,
            ),
            (
                "output-clarity",
                "3,5",
                used["stderr"] == "" && refused["stdout"] == "",
            ),
            ("state-effects", "5", has_no_effect(&refused)),
            ("repeatability", "3,4", steady(&used) == steady(&again)),
        ];
        let failed: Vec<_> = points
            .iter()
            .filter(|(.., holds)| !holds)
            .map(|(point, ..)| point)
            .collect();
        assert!(
            failed.is_empty(),
            "{program} fails {failed:?}: {:#?}",
            [&help, &bare, &used, &again, &refused]
        );
        let points: String = points
            .iter()
            .map(|(point, steps, _)| format!(" --point {point}=pass:{steps}:Checked"))
            .collect();
        world.ok(&format!(
            "crew verdict PASS --summary Met {points} --point 'feel=na::A test has no taste'"
        ));
    }
}
