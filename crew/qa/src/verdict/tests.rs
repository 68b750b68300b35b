use super::*;
use crate::checks::failed_request;
use crate::request::Request;

fn finished(step: u32, findings: &[(&str, Severity, &str)]) -> RunResult {
    let mut result = RunResult::new(Run::new("j".to_owned(), None));
    result.run.steps.push(step);
    for (rule, severity, message) in findings {
        result
            .findings
            .push(KeyedFinding::new(rule, *severity, step, message));
    }
    result
}

fn on_baseline(mut result: RunResult) -> RunResult {
    result.run.baseline = true;
    result
}

fn ended(mut result: RunResult, ending: Ending) -> RunResult {
    result.ending = ending;
    result
}

fn failure(error: &str) -> Failure {
    Code::NotPossible.because(error, "Try again.")
}

fn failed_at(step: u32) -> RunResult {
    let result = finished(step, &[(Finding::FAILED_STEP, Severity::Defect, "no Save")]);
    ended(
        result,
        Ending::FailedStep {
            step,
            failure: failure("no Save"),
        },
    )
}

/// The results go through JSON first, as those of another process would.
fn decided_with(runs: Vec<RunResult>, request: &Request, accepted: &str) -> Decision {
    let has_baseline = runs.iter().any(|result| result.run.baseline);
    let saved = serde_json::to_string(&RunResults {
        runs,
        ..RunResults::default()
    })
    .unwrap();

    let criteria = Criteria {
        ignore: request.ignore.clone(),
        fail_on: request.fail_on.clone(),
        accepted: Accepted::from_text(accepted),
        baseline_names: has_baseline.then(CommandNames::default),
        subject_name: "app".to_owned(),
        lacks_backend: true,
        ..Criteria::default()
    };
    decide(&serde_json::from_str(&saved).unwrap(), &criteria)
}

fn decided(runs: Vec<RunResult>) -> Decision {
    decided_with(runs, &Request::default(), "")
}

const BOOM: (&str, Severity, &str) = ("exception", Severity::Defect, "Boom");
const WARNING: (&str, Severity, &str) = ("console-error", Severity::Note, "Hm");

#[test]
fn a_note_passes_and_a_defect_fails_only_its_own_runs() {
    let passed = decided(vec![finished(1, &[WARNING])]);
    assert_eq!(passed.verdict, Verdict::Pass);
    assert_eq!(passed.summary, "1 step in 1 run showed no defect");

    let failed = decided(vec![
        finished(1, &[BOOM]),
        finished(2, &[]),
        finished(3, &[BOOM]),
    ]);
    let verdicts: Vec<Verdict> = failed.runs.iter().map(|run| run.verdict).collect();
    assert_eq!(verdicts, [Verdict::Fail, Verdict::Pass, Verdict::Fail]);
    assert_eq!(failed.failure.unwrap().error, "exception: Boom (step 1)");
}

#[test]
fn flags_raise_drop_and_accept_findings() {
    let request = Request {
        fail_on: vec!["console-error".to_owned()],
        ignore: vec!["exception".to_owned()],
        ..Request::default()
    };
    let runs = || vec![finished(1, &[BOOM, WARNING])];
    let raised = decided_with(runs(), &request, "");
    assert_eq!(raised.failure.unwrap().error, "console-error: Hm (step 1)");

    let accepted = decided_with(runs(), &request, "Console-Error  hm\nblank Old\n");
    let messages: Vec<&str> = accepted
        .findings
        .iter()
        .map(|finding| finding.message.as_str())
        .collect();
    assert_eq!(accepted.verdict, Verdict::Pass);
    assert_eq!(
        messages,
        [
            "Hm (accepted)",
            "gone, and need not be listed any more: blank Old"
        ]
    );
}

#[test]
fn only_what_the_baseline_lacks_fails() {
    let old = decided(vec![
        finished(1, &[BOOM]),
        on_baseline(finished(2, &[BOOM])),
    ]);
    assert_eq!(old.verdict, Verdict::Pass);
    assert_eq!(old.findings[0].message, "Boom (as in the baseline)");

    let new = decided(vec![finished(1, &[BOOM]), on_baseline(finished(2, &[]))]);
    assert_eq!(
        new.summary,
        "2 steps in 2 runs showed 1 new defect, and 0 changes from the baseline"
    );

    let mended = decided(vec![finished(1, &[]), on_baseline(finished(2, &[BOOM]))]);
    assert_eq!(mended.findings, []);
}

#[test]
fn a_failed_step_fails_whatever_the_baseline_or_the_list_says() {
    let runs = vec![failed_at(1), on_baseline(failed_at(2))];
    let decision = decided_with(runs, &Request::default(), "failed-step no Save");
    assert_eq!(decision.verdict, Verdict::Fail);

    let broken = on_baseline(ended(
        finished(2, &[]),
        Ending::NotPossible(failure("down")),
    ));
    assert_eq!(decided(vec![failed_at(1), broken]).verdict, Verdict::Fail);
}

#[test]
fn a_run_that_was_not_possible_is_no_pass_and_hides_no_defect() {
    let impossible = || ended(finished(2, &[]), Ending::NotPossible(failure("lost")));
    assert_eq!(
        decided(vec![finished(1, &[]), impossible()]).verdict,
        Verdict::NotPossible
    );
    assert_eq!(
        decided(vec![finished(1, &[BOOM]), impossible()]).verdict,
        Verdict::Fail
    );
}

#[test]
fn findings_prove_nothing_if_the_app_ended_or_the_baseline_did_not_run() {
    let exited = ended(finished(2, &[]), Ending::AppExited(failure("it exited")));
    let broken = on_baseline(ended(
        finished(2, &[]),
        Ending::NotPossible(failure("down")),
    ));
    for (last, error) in [
        (exited, "it exited"),
        (broken, "the baseline could not be run: down"),
    ] {
        let decision = decided(vec![finished(1, &[BOOM]), last]);
        assert_eq!(decision.verdict, Verdict::NotPossible);
        assert_eq!(decision.failure.unwrap().error, error);
        assert!(decision.examination.is_none());
    }
}

#[test]
fn a_request_for_a_backend_says_that_the_folder_has_none() {
    let gaps = |path, status: u16| {
        let mut result = finished(1, &[]);
        let request = see_act::RequestEntry {
            method: "POST".to_owned(),
            url: String::from(path),
            status: Some(status),
            ..Default::default()
        };
        result.findings.push(failed_request(&request, 1, None));
        decided(vec![result]).unexamined.len()
    };
    assert_eq!(
        [
            gaps("/save", 405),
            gaps("/api/trips", 404),
            gaps("/logo.png", 404)
        ],
        [1, 1, 0]
    );
}

fn retried(mut result: RunResult) -> RunResult {
    result.run.retried = true;
    result
}

#[test]
fn only_a_later_pass_excuses_a_try_that_failed() {
    let runs = || vec![retried(finished(1, &[BOOM])), finished(2, &[])];
    let flaky = decided(runs());
    assert_eq!(flaky.verdict, Verdict::Pass);
    let notes: Vec<String> = flaky.findings.iter().map(ToString::to_string).collect();
    assert_eq!(
        notes,
        ["note flaky: j passed only when it was tried again. At first: exception: Boom (step 1)"]
    );

    let strict = Request {
        fail_on: vec!["flaky".to_owned()],
        ..Request::default()
    };
    assert_eq!(decided_with(runs(), &strict, "").verdict, Verdict::Fail);

    let mut lost = finished(2, &[]);
    lost.end_with(Ending::NotPossible(failure("lost")));
    assert_eq!(
        decided(vec![retried(finished(1, &[BOOM])), lost]).verdict,
        Verdict::Fail
    );

    let mut another = finished(3, &[]);
    another.place = 1;
    let runs = vec![retried(finished(1, &[BOOM])), finished(2, &[BOOM]), another];
    assert_eq!(decided(runs).verdict, Verdict::Fail);
}

#[test]
fn a_run_that_never_began_is_named_and_is_no_pass() {
    let left = RunResult::never_began(1, Run::new("checkout".to_owned(), None));
    let decision = decided(vec![finished(1, &[]), left]);
    assert_eq!(decision.verdict, Verdict::NotPossible);
    assert!(
        decision
            .unexamined
            .contains("1 run that never began: checkout")
    );
}
