//! The rules and the comparison with a baseline, on the surveys saved in `surveys/`.

use std::collections::HashMap;
use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::{expect, expect_file};
use see_act_layout::Inspection;
use see_act_layout::analysis::Analysis;
use see_act_layout::grouping::find_groups;
use see_act_layout::icon_pixels::{IconOffset, IconPixels};
use see_act_layout::inspection::GroupedFinding;
use see_act_layout::rules::{RULES, RuleInput, off_centre, rule_names};
use see_act_layout::scene::{DocumentId, Scene};
use see_act_layout::sweep::Sweep;
use see_act_layout::view::{Crop, View};

fn surveys() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("surveys")
}

/// The pages in a folder whose names begin so, each as `overflow/fires`.
fn pages(folder: &str, prefix: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(surveys().join(folder)).into_iter().flatten() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".html")
            && name.starts_with(prefix)
        {
            pages.push(format!("{folder}/{name}"));
        }
    }
    assert!(
        !pages.is_empty(),
        "add surveys/{folder}/{prefix}.html, as surveys/README.md says"
    );
    pages.sort();
    pages
}

fn scene(page: &str) -> Scene {
    let json = fs::read_to_string(surveys().join(format!("{page}.json")))
        .unwrap_or_else(|_| panic!("{page} has no survey: run scripts/record-surveys"));
    let survey = serde_json::from_str(&json).unwrap();
    let mut scene = Scene::default();
    let Ok(()) = scene.add::<Infallible>(DocumentId(0), survey, &mut |_, _| Ok(None));
    scene.finish(|_| {})
}

/// From the screenshot beside the survey, if there is one.
fn icon_offsets(page: &str, scene: &Scene) -> HashMap<usize, IconOffset> {
    let mut offsets = HashMap::new();
    let path = surveys().join(format!("{page}.png"));
    if !path.exists() {
        return offsets;
    }
    let screenshot = image::open(path).unwrap();
    for holder in off_centre::holders(scene) {
        let rect = scene.rect(holder).rounded();
        let width = rect.width() as u32;
        let height = rect.height() as u32;
        let part = screenshot.crop_imm(rect.left as u32, rect.top as u32, width, height);
        let rgba = part.to_rgba8().pixels().map(|pixel| pixel.0).collect();
        let pixels = IconPixels::new(scene.style(holder), width as usize, height as usize, rgba);
        offsets.insert(
            holder,
            pixels
                .unwrap()
                .icon_offset()
                .expect("the holder has an icon"),
        );
    }
    assert!(!offsets.is_empty(), "{page} has no icon to measure");
    offsets
}

/// With every rule on: as on a touch screen, at one width of a sweep.
fn analyse(page: &str) -> Analysis {
    let scene = scene(page);
    let input = RuleInput {
        scene: &scene,
        icon_offsets: &icon_offsets(page, &scene),
        is_touch: true,
        is_swept: true,
    };
    let groups = find_groups(RULES, &input);
    Analysis { scene, groups }
}

fn inspect(page: &str) -> Inspection {
    let Analysis { scene, groups } = analyse(page);
    let found = groups
        .iter()
        .map(|group| GroupedFinding::of(&scene, group))
        .collect();
    Inspection::new(scene, found, Vec::new())
}

fn rules_that_fire(page: &str) -> Vec<&'static str> {
    analyse(page)
        .groups
        .iter()
        .map(|group| group.rule.name)
        .collect()
}

#[test]
fn each_rule_fires_on_its_flawed_pages() {
    for rule in rule_names() {
        for page in pages(rule, "fires") {
            let fired = rules_that_fire(&page);
            assert!(fired.contains(&rule), "on {page}, only {fired:?} fired");
        }
    }
}

#[test]
fn each_rule_is_quiet_on_its_look_alikes() {
    for rule in rule_names() {
        for page in pages(rule, "quiet") {
            assert!(
                !rules_that_fire(&page).contains(&rule),
                "{rule} fired on {page}"
            );
        }
    }
}

/// Users' accepted lists hold these keys and messages.
/// It also shows a rule that fires on another's page.
#[test]
fn findings_keep_their_keys_and_messages() {
    let mut text = String::new();
    for page in rule_names().flat_map(|rule| pages(rule, "")) {
        text += &format!("{page}\n");
        for sighting in inspect(&page).sightings(None) {
            let finding = sighting.finding;
            text += &format!(
                "  {}: {}\n    key: {}\n",
                finding.severity, finding.message, sighting.key
            );
        }
    }
    expect_file![surveys().join("findings.txt")].assert_eq(&text);
}

#[test]
fn small_targets_count_only_on_touch_and_stray_wraps_only_in_a_sweep() {
    for page in ["small-target/fires", "stray-wrap/fires"] {
        let input = RuleInput {
            scene: &scene(page),
            icon_offsets: &HashMap::new(),
            is_touch: false,
            is_swept: false,
        };
        assert!(find_groups(RULES, &input).is_empty(), "{page}");
    }
}

#[test]
fn a_sweep_keeps_a_stray_wrap_only_if_a_wider_window_has_it_in_the_row() {
    let mut sweep = Sweep::default();
    let kept = |sweep: &Sweep| {
        let mut analysis = analyse("stray-wrap/fires");
        sweep.drop_wraps_by_design(&mut analysis, 480);
        analysis.groups.len()
    };
    assert_eq!(kept(&sweep), 0);
    sweep.note_rows(&scene("stray-wrap/quiet-in-one-row"), 1920);
    assert_eq!(kept(&sweep), 1);
}

#[test]
fn a_finding_is_cleared_by_a_page_that_still_draws_its_element_without_the_fault() {
    let cut = analyse("clipped-text/fires");
    let group = &cut.groups[0];
    assert!(!cut.is_cleared_in(group, &cut));
    let with_an_ellipsis = analyse("clipped-text/quiet");
    assert!(cut.is_cleared_in(group, &with_an_ellipsis));
    assert!(!with_an_ellipsis.has_a_defect_missing_from(&cut));
    let spilling = analyse("spill/fires");
    assert!(cut.is_cleared_in(group, &spilling));
    assert!(spilling.has_a_defect_missing_from(&cut));
}

#[test]
fn a_view_scrolls_to_show_a_finding_below_the_fold() {
    let Analysis { scene, groups } = analyse("out-of-reach/fires-under-a-bar");
    let hit = groups[0].lead();
    let subject = Crop::of(&scene, hit).subject;
    let mut view = View::default();
    assert!(!view.shows(&scene, hit.node, subject));
    let by = view.scroll_to_show(&scene, 0, hit.node, subject).unwrap();
    view.set_scroll(0, by);
    assert!(view.shows(&scene, hit.node, subject));
}

fn changes(page: &str, baseline: &str, later: Option<&str>) -> String {
    let later = later.map(inspect);
    let changes = inspect(page).changes_from(&inspect(baseline), later.as_ref());
    changes
        .iter()
        .map(|change| format!("{}\n", change.message))
        .collect()
}

#[test]
fn a_page_has_no_changes_from_itself() {
    assert_eq!(changes("baseline/before", "baseline/before", None), "");
}

#[test]
fn a_banner_is_one_change_with_all_that_it_pushes_and_a_clock_is_none() {
    expect![[r#"
        complementary "Sale ends soon" was added (440x24 px), and what follows moved 44 px down
        button "Save" changed background from #006644 to #aa0000
    "#]]
    .assert_eq(&changes("baseline/after", "baseline/before", None));
    expect![[r#"
        complementary "Sale ends soon" was removed (440x24 px), and what follows moved 44 px up
        button "Save" changed background from #aa0000 to #006644
    "#]]
    .assert_eq(&changes("baseline/before", "baseline/after", None));
}

#[test]
fn an_element_that_the_baseline_changes_by_itself_is_left_out() {
    let changes = changes("baseline/after", "baseline/before", Some("baseline/after"));
    assert!(
        changes.contains("was added") && !changes.contains("background"),
        "{changes}"
    );
}

#[test]
fn a_finding_is_old_only_on_the_elements_where_the_baseline_has_it() {
    let after = inspect("baseline/after");
    assert_eq!(after.sightings(None).len(), 1);
    let sightings = after.sightings(Some(&inspect("baseline/before")));
    let ages: Vec<_> = sightings
        .iter()
        .map(|sighting| {
            (
                sighting.finding.element.as_deref().unwrap(),
                sighting.is_old,
            )
        })
        .collect();
    assert_eq!(
        ages,
        [
            ("text \"Porto, for a week in June\"", Some(false)),
            ("text \"Lisbon, for a weekend in May\"", Some(true))
        ]
    );
}
