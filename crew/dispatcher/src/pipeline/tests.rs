use crew_evidence::Surface;
use proptest::prelude::*;

use super::*;

fn snapshot(tree: u8) -> Snapshot {
    Snapshot {
        commit: format!("c{tree}"),
        tree: format!("t{tree}"),
    }
}

fn change(files: &[&str], lines: u64) -> Change {
    Change {
        files: files.iter().map(|file| (*file).to_owned()).collect(),
        added: lines,
        removed: lines,
        has_binary: false,
    }
}

fn edited(tree: u8, change: Change) -> Outcome {
    Outcome::Edited {
        snapshot: snapshot(tree),
        touched: Change::default(),
        change,
        not_done: String::new(),
    }
}

fn finding(id: u8) -> Vec<ReviewFinding> {
    vec![ReviewFinding::blocking(
        format!("f{id}"),
        "Wrong".to_owned(),
    )]
}

/// Code finds a new defect in these trees, whatever any model says of them.
fn has_a_defect(tree: &str) -> bool {
    ["t3", "t7", "t11"].contains(&tree)
}

/// Something that the phase might find, chosen by a roll of two dice.
fn outcome(progress: &Progress, (luck, pick): (u8, u8)) -> Outcome {
    let pass = Pass {
        tree: progress.candidate.tree.clone(),
        dir: "qa".into(),
        attempt: "1".parse().unwrap(),
        sha256: String::new(),
    };
    match (progress.phase, luck) {
        (_, 0) => Outcome::Error(PhaseError::Failed("it answered nonsense".to_owned())),
        (_, 1) if pick < 3 => Outcome::Error(PhaseError::Parked(
            [
                ParkCode::RoleBlocked,
                ParkCode::EvidenceTampered,
                ParkCode::QaExecutionImpossible,
            ][pick as usize]
                .because("So"),
        )),
        (Phase::Triage, _) => Outcome::Triaged {
            base: snapshot(0),
            is_experiential: pick > 1,
            layer: None,
            targets: Vec::new(),
            said: Handoff::default(),
        },
        (Phase::Capture, _) => Outcome::Captured {
            base: snapshot(0),
            baseline: Vec::new(),
        },
        (Phase::Map, _) => Outcome::Mapped {
            card: Box::new(Card::open("Greet")),
            targets: vec![format!("/{pick}")],
            spec: Handoff::default(),
        },
        (Phase::Build | Phase::Docs, _) => edited(
            pick,
            change(&["a", "b", "c"][..1 + pick as usize % 3], luck.into()),
        ),
        (Phase::Gates, _) if has_a_defect(&progress.candidate.tree) => {
            let id = format!("{CHECKS_PREFIX}exception-{pick}");
            Outcome::Examined(vec![ReviewFinding::blocking(id, "Thrown".to_owned())])
        }
        (Phase::Qa, 9) => Outcome::PassedWithJourney {
            pass,
            snapshot: snapshot(200 + pick),
        },
        // Cass calls code's finding harmless.
        (Phase::Review, 3) => {
            let waived = |finding: &ReviewFinding| ReviewFinding {
                blocking: false,
                ..finding.clone()
            };
            Outcome::Examined(progress.findings.iter().map(waived).collect())
        }
        (Phase::Reproduce, 2..=8) | (Phase::Qa, 2..=4) => Outcome::Faulted(finding(pick)),
        (Phase::Reproduce | Phase::Qa, _) => Outcome::Passed(pass),
        (Phase::Merge, 2) => Outcome::Conflicted {
            reason: "Both changed it".to_owned(),
            rebased: Rebased {
                base: snapshot(100),
                candidate: snapshot(101),
                conflicts: Vec::new(),
            },
        },
        (Phase::Merge, _) => Outcome::Landed(Landing {
            branch: "main".into(),
            commit: String::new(),
            candidate_tree: String::new(),
            merged_tree: String::new(),
        }),
        (Phase::Publish, _) => Outcome::Finished(String::new()),
        (_, 2) => Outcome::Examined(finding(pick)),
        _ => Outcome::Examined(Vec::new()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_task_ends_within_its_budgets_and_none_merges_without_its_pass_or_with_a_defect(
        rolls in prop::collection::vec((0..10u8, 0..12u8), 400),
        workflow in prop::sample::select(vec![Workflow::Change, Workflow::Bugfix, Workflow::Chore]),
        surfaces in any::<[bool; 4]>(),
        (is_a_move, publishes) in any::<(bool, bool)>(),
        ways in prop::collection::vec(prop::sample::select(vec![ResumeMode::Retry, ResumeMode::Rework, ResumeMode::Accept]), 4),
    ) {
        let moved_to = (is_a_move && workflow == Workflow::Chore).then(|| snapshot(50));
let brief = TaskRequest { workflow, moved_to, ..TaskRequest::default() };
let mut rolls = rolls.into_iter();
let mut progress = Progress::default();
        let mut passed_trees = Vec::new();
        // A person resumes it up to three times, and may change the project in between.
        for (has_surface, mode) in surfaces.into_iter().zip(ways) {
            let publish_dir = publishes.then(|| "site".into());
            let project = Settings { environment_type: has_surface.then_some(Surface::Terminal), publish_dir, ..Settings::default() };
            let task = TaskInfo { id: 1, request: &brief, project: &project };
            progress = resume(progress.clone(), mode, None, task).or_else(|_| resume(progress, ResumeMode::Retry, None, task)).unwrap();
let mut tries = 0;
let mut builds = 0;
            for turn in 0.. {
                tries += 1;
                prop_assert!(turn < 100 && tries <= MOST_TRIES && builds <= 3);
                if let Some(moved_to) = &brief.moved_to {
                    prop_assert!([Phase::Triage, Phase::Capture, Phase::Gates, Phase::Qa, Phase::Publish].contains(&progress.phase));
                    let is_vouched_for = !(progress.is_experiential && has_surface) || passed_trees.contains(&moved_to.tree);
                    prop_assert!(progress.phase != Phase::Publish || (progress.candidate == *moved_to && is_vouched_for));
                } else if progress.phase == Phase::Publish {
                    prop_assert!(progress.landing.is_some());
                } else if progress.phase == Phase::Merge {
                    prop_assert!(!(progress.is_experiential && has_surface) || passed_trees.contains(&progress.candidate.tree));
                    prop_assert!(progress.history().last().is_some_and(|round| round.blocking.is_empty() && round.diff_hash == progress.candidate.tree));
                }
                if progress.phase > Phase::Gates {
                    prop_assert!(!has_a_defect(&progress.candidate.tree), "{:?} was reached", progress.phase);
                }
                let mut found = outcome(&progress, rolls.next().unwrap());
                if let Outcome::PassedWithJourney { pass, snapshot } = &found {
                    // Only a bugfix has a reproduction.
                    if workflow == Workflow::Bugfix {
                        passed_trees.push(snapshot.tree.clone());
                    } else {
                        found = Outcome::Passed(pass.clone());
                    }
                }
                builds += usize::from(progress.phase == Phase::Build && matches!(found, Outcome::Edited { .. }));
                if let (Phase::Qa, Outcome::Passed(pass)) = (progress.phase, &found) {
                    passed_trees.push(pass.tree.clone());
                }
                let next;
                (progress, next) = step(progress, found, tries, task);
                match next {
                    Next::Advance => tries = 0,
                    Next::Again { tries: had, .. } => tries = had,
                    Next::Park => break,
                    Next::Done => return Ok(()),
                }
            }
            prop_assert!(progress.park.as_ref().is_some_and(|park| !park.reason.is_empty()));
        }
    }
}

/// The phases that a chore goes through, from its first build.
fn phases_after(project: &Settings, outcomes: Vec<Outcome>) -> (Vec<Phase>, Progress) {
    let brief = TaskRequest {
        workflow: Workflow::Chore,
        ..TaskRequest::default()
    };
    let mut progress = Progress {
        phase: Phase::Build,
        base: snapshot(0),
        card: Some(Card::open("Tidy")),
        ..Progress::default()
    };
    let take = |outcome| {
        progress = step(
            progress.clone(),
            outcome,
            1,
            TaskInfo {
                id: 1,
                request: &brief,
                project,
            },
        )
        .0;
        progress.phase
    };
    (outcomes.into_iter().map(take).collect(), progress)
}

fn clean() -> Outcome {
    Outcome::Examined(Vec::new())
}

#[test]
fn security_is_skipped_for_css_and_one_line_unless_they_are_of_release_grade() {
    let project = Settings {
        release_glob: vec!["api/**".to_owned()],
        ..Settings::default()
    };
    let cases = [
        (change(&["a.css", "b.CSS"], 40), Phase::Merge),
        (change(&["a.js"], 1), Phase::Merge),
        (change(&["a.js"], 2), Phase::Security),
        (
            Change {
                has_binary: true,
                ..change(&["tool"], 0)
            },
            Phase::Security,
        ),
        (change(&["api/a.css"], 1), Phase::Security),
    ];
    for (change, next) in cases {
        assert_eq!(
            phases_after(&project, vec![edited(1, change.clone()), clean(), clean()])
                .1
                .phase,
            next,
            "{change:?}"
        );
    }
}

#[test]
fn a_fix_that_reaches_a_new_file_is_reviewed_once_more_at_no_cost_in_rounds() {
    let outcomes = vec![
        edited(1, change(&["a"], 2)),
        clean(),
        Outcome::Examined(finding(1)),
        edited(2, change(&["a", "b"], 2)),
        clean(),
        clean(),
        clean(),
    ];
    let (phases, progress) = phases_after(&Settings::default(), outcomes);
    assert_eq!(
        (&phases[4..], progress.history().len()),
        (&[Phase::Review, Phase::Review, Phase::Security][..], 2)
    );
}

#[test]
fn a_stall_outranks_the_budget() {
    let round = |tree, id| {
        vec![
            edited(tree, change(&["a"], 2)),
            clean(),
            Outcome::Examined(finding(id)),
        ]
    };
    let code = |last| {
        phases_after(
            &Settings::default(),
            [round(1, 1), round(2, 2), round(3, last)].concat(),
        )
        .1
        .park
        .unwrap()
        .code
    };
    assert_eq!(
        (code(2), code(1)),
        (ParkCode::StallSameFinding, ParkCode::ReworkBudgetExhausted)
    );
}

#[test]
fn a_wait_gives_back_even_the_last_try() {
    let brief = TaskRequest::default();
    let project = Settings::default();
    let pause = Duration::from_secs(300);
    let wait = Outcome::Error(PhaseError::Postponed {
        pause,
        why: "a rate limit".to_owned(),
    });
    let (_, next) = step(
        Progress::default(),
        wait,
        MOST_TRIES,
        TaskInfo {
            id: 1,
            request: &brief,
            project: &project,
        },
    );
    assert_eq!(
        next,
        Next::Again {
            tries: MOST_TRIES - 1,
            pause
        }
    );
}

#[test]
fn a_cap_stops_the_next_agent_but_not_a_merge() {
    let brief = TaskRequest::default();
    let project = Settings {
        cost_cap: Some(1.0),
        ..Settings::default()
    };
    let at = |phase| {
        let progress = Progress {
            phase,
            spent: Spent {
                dollars: 1.0,
                tokens: 0,
            },
            ..Progress::default()
        };
        reason_to_park(
            &progress,
            1,
            TaskInfo {
                id: 1,
                request: &brief,
                project: &project,
            },
        )
        .map(|park| park.code)
    };
    assert_eq!(
        (at(Phase::Review), at(Phase::Merge)),
        (Some(ParkCode::SpendExhausted), None)
    );
}

#[test]
fn a_new_card_keeps_the_grade_and_the_hardware_and_must_cover_the_work_so_far() {
    let project = Settings {
        release_glob: vec!["api".to_owned()],
        ..Settings::default()
    };
    let outcomes = vec![
        edited(1, change(&["api/a"], 1)),
        clean(),
        clean(),
        Outcome::Examined(finding(1)),
    ];
    let parked = phases_after(&project, outcomes).1;
    let brief = TaskRequest {
        hardware: true,
        ..TaskRequest::default()
    };
    let with_files = |files: &str| {
        let card = Card {
            files: vec![files.to_owned()],
            ..Card::open("Tidy")
        };
        resume(
            parked.clone(),
            ResumeMode::Retry,
            Some(card),
            TaskInfo {
                id: 1,
                request: &brief,
                project: &project,
            },
        )
    };
    let resumed = with_files(".").unwrap();
    assert_eq!(
        (
            resumed.phase,
            resumed.grade(),
            resumed.card.unwrap().hardware
        ),
        (Phase::Gates, Grade::Release, true)
    );
    assert!(with_files("web").is_err());
}
