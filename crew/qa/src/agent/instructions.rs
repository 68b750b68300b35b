//! How to use the instruments, as a judge's prompt gives it.

use crew_evidence::Surface;

use super::requirements::Requirements;

const BROWSER: &str = r#"Run these in your shell, one at a time. Each is one whole step: it acts, waits, takes a frame and says what happened.

    see-act open /                       # the app is already served; give a path
    see-act open / --viewport mobile     # and go through it again on a phone
    see-act click "Add trip" --expect "1 trip"
    see-act type Destination Lisbon --enter
    see-act fill Name=Ada Size=Large Gift=checked   # a whole form is one step
    see-act aria                         # the page as an outline
    see-act inspect                      # measures cut text, overlaps and icons off centre
    edit-image zoom step:3 X,Y,W,H --guides

`see-act --help` has the rest. Each reply ends with the path of a PNG. Open it with your tool for reading or viewing an image
file, and look. Requests to other sites are blocked for you, and that is no defect of the app."#;

const TERMINAL: &str = r#"Run these in your shell, one at a time. Only what goes through `term-act` is evidence.

    term-act run -- PROGRAM --help       # one invocation: stdout, stderr and status
    term-act run --watch . -- PROGRAM x  # and the files that it touched
    term-act probe -- PROGRAM            # help, version and wrong-on-purpose arguments, all as one step
    term-act start -- PROGRAM            # a live program: then `type TEXT --enter`, `press KEY`, `screen`, `stop`

`term-act --help` has the rest. No shell is implied. You may make input files in your folder. Only the product can read its
own files, so run it by itself, or in a short `sh -c` line with plain filters such as `head`."#;

pub fn instructions(requirements: &Requirements) -> String {
    let Requirements {
        surface,
        is_full,
        steps,
        ..
    } = *requirements;
    let (tools, budget, impossible) = match surface {
        Surface::Artifact => (
            BROWSER,
            format!(
                "You have {steps} steps on each viewport. Opening, outlines, waits, `read`, `inspect` and image work are free, and `fill` is one step."
            ),
            "rendering",
        ),
        Surface::Terminal => (
            TERMINAL,
            format!("You have {steps} invocations. A live program or a whole probe counts as one."),
            "execution",
        ),
    };
    let points: String = surface
        .points()
        .iter()
        .filter(|_| is_full)
        .map(|(id, asks)| format!("      --point '{id}=pass:2,3:{asks}' \\\n"))
        .collect();
    let rule = match (is_full, surface) {
        (false, _) => "FAIL means that you saw the bug, and PASS that you tried and did not.",
        (true, Surface::Artifact) => {
            "Each point is pass, fail or na, then the steps that show it, then your answer in place of its question. A PASS needs frames on desktop and mobile past any sign-in form, every target reached, every point judged in your own words from a step that shows the app, and nothing --missing. Code checks your steps too, and a new error or layout defect in them fails the product whatever you say."
        }
        (true, Surface::Terminal) => {
            "Each point is pass, fail or na, then the steps that show it, then your answer in place of its question. A PASS needs every target run, every point judged in your own words from a step that ran the product, and nothing --missing. Code checks your steps too, and a new crash in them fails the product whatever you say."
        }
    };
    format!(
        "{tools}\n\n{budget} After each step, run `crew observe \"what is there\"`, or add `--saw \"…\"` to your next call. Until you do, \
         that call is refused.\n\nEnd by recording your verdict, once. Your reply's VERDICT line must agree with it.\n\n    \
         crew verdict PASS|FAIL|NOT_POSSIBLE --summary '…' --expected '…' --actual '…' \\\n{points}      --reason 'why, unless it is a PASS'\n\n\
         {rule} If the product will not run at all, the verdict is FAIL, with a reason that begins `{impossible} impossible:`. If your own \
         instruments fail (exit 3), it is NOT_POSSIBLE."
    )
}
