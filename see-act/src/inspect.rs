//! The part of `inspect` that talks to the page. It leaves the page as it found it.
//!
//! It surveys the page, hands the scene to the rules in `see_act_layout`, and then asks the page
//! for what a scene cannot hold: pixels, hover states, selectors and the CSS that is to blame.

mod annotate;
mod causes;
mod declarations;
mod live_checks;
mod pictures;
mod stylesheets;
mod survey;
mod suspects;
mod sweep;

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use crew_evidence::{Cause, Finding, Secrets};
use edit_image::Picture;
use see_act_layout::Inspection;
use see_act_layout::analysis::Analysis;
use see_act_layout::grouping::{GroupKey, find_groups};
use see_act_layout::icon_pixels::IconOffset;
use see_act_layout::rules::{RULES, Rule, RuleInput, off_centre};
use see_act_layout::scene::{Flag, Scene};
use tracing::{debug, debug_span};

use self::annotate::AnnotatedFindings;
use self::live_checks::CheckResult;
use self::pictures::Screenshot;
use self::survey::{Documents, MOST_ELEMENTS};
use crate::page::{Page, PageResult};
use crate::request::Widths;

/// For putting the page back, which must happen even after the deadline.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(10);

/// What one inspection is to do.
#[derive(Clone, Copy)]
pub struct InspectOptions<'a> {
    /// The rules to leave out.
    pub ignored: &'a [String],
    /// Examine the page in its own viewport.
    pub here: bool,
    pub widths: Option<Widths>,
    pub explains: bool,
    /// The search for causes may take its time, as somebody has asked for it.
    pub is_thorough: bool,
    /// Notes get crops too.
    pub pictures_notes: bool,
}

/// What earlier inspections of one document have learnt, and need not find out again.
#[derive(Default)]
pub struct InspectionCache {
    /// By the hash of the holder's appearance.
    icon_offsets: HashMap<u64, Option<IconOffset>>,
    live_checks: HashMap<GroupKey, CheckResult>,
    /// The findings that have been pictured and explained, by their keys.
    reported: HashMap<String, Finding>,
    /// What each search for a cause has found, by the finding's key.
    causes: HashMap<String, Option<Cause>>,
}

impl InspectionCache {
    /// For a new document or viewport. What has been reported is kept.
    pub fn forget_measurements(&mut self) {
        self.icon_offsets.clear();
        self.live_checks.clear();
    }

    /// For another run on the same app, which needs its own pictures but has the same causes.
    pub fn into_causes_only(self) -> Self {
        Self {
            causes: self.causes,
            ..Self::default()
        }
    }
}

pub struct Inspected {
    pub inspection: Inspection,
    /// The findings that no earlier inspection with this cache has reported.
    pub fresh: Vec<Finding>,
    /// A PNG of their crops.
    pub sheet: Option<Vec<u8>>,
}

struct Inspector<'a> {
    page: Page<'a>,
    secrets: &'a Secrets,
    cache: &'a mut InspectionCache,
    options: InspectOptions<'a>,
    documents: Documents,
    /// Of the page as the latest survey found it.
    screenshots: Vec<Screenshot>,
    /// The CDP sessions in which the CSS domain is on.
    css_sessions: BTreeSet<String>,
    unexamined: BTreeSet<String>,
    /// The window is not the tab's own, but one width of a sweep.
    is_swept: bool,
}

pub fn inspect(
    page: &Page,
    secrets: &Secrets,
    options: InspectOptions,
    cache: &mut InspectionCache,
) -> PageResult<Inspected> {
    let mut inspector = Inspector {
        page: page.clone(),
        secrets,
        cache,
        options,
        documents: Documents::default(),
        screenshots: Vec::new(),
        css_sessions: BTreeSet::new(),
        unexamined: BTreeSet::new(),
        is_swept: false,
    };
    page.run_everywhere("beginExamining");
    let inspected = inspector.run();
    inspector.page = page.with_at_least(CLEANUP_TIMEOUT);
    inspector.disable_css();
    inspector.page.run_everywhere("endExamining");
    inspected
}

/// How the page stands after `pause`, with no rule applied.
pub fn glance(page: &Page, secrets: &Secrets, pause: Duration) -> PageResult<Inspection> {
    page.sleep(pause)?;
    page.run_everywhere("holdStill");
    let scene = Documents::default().survey(page, secrets);
    page.run_everywhere("endExamining");
    scene.map(|scene| Inspection::new(scene, Vec::new(), Vec::new()))
}

impl Inspector<'_> {
    fn run(&mut self) -> PageResult<Inspected> {
        let rules = if self.options.here { RULES } else { &[] };
        let analysis = self.analyse(rules)?;
        let mut annotated = AnnotatedFindings::default();
        let groups = analysis.groups.iter().map(|group| (group, Vec::new()));
        self.annotate(&analysis, groups.collect(), &mut annotated)?;
        if let Some(widths) = self.options.widths {
            self.sweep(widths, &mut annotated)?;
        }
        let (found, fresh, crops) = annotated.finish();
        let sheet = if crops.is_empty() {
            None
        } else {
            let _span = debug_span!("crop_sheet", crops = crops.len()).entered();
            Some(Picture::sheet(&crops)?)
        };
        let unexamined = std::mem::take(&mut self.unexamined).into_iter().collect();
        Ok(Inspected {
            inspection: Inspection::new(analysis.scene, found, unexamined),
            fresh,
            sheet,
        })
    }

    /// Surveys the page as it stands, and applies those of the rules that are not ignored.
    fn analyse(&mut self, rules: &[&'static Rule]) -> PageResult<Analysis> {
        let scene = self.survey()?;
        let mut rules = rules.to_vec();
        rules.retain(|rule| !self.options.ignored.iter().any(|name| name == rule.name));
        let needs_pixels = rules.iter().any(|rule| rule.name == off_centre::RULE.name);
        let icon_offsets = if needs_pixels {
            self.measure_icons(&scene)?
        } else {
            HashMap::new()
        };
        let input = RuleInput {
            scene: &scene,
            icon_offsets: &icon_offsets,
            is_touch: self.page.tab()?.viewport.is_touch(),
            is_swept: self.is_swept,
        };
        let groups =
            debug_span!("rules", rules = rules.len()).in_scope(|| find_groups(&rules, &input));
        let groups = self.run_live_checks(&scene, groups)?;
        debug!(
            nodes = scene.all().len(),
            findings = groups.len(),
            "analysed the page"
        );
        Ok(Analysis { scene, groups })
    }

    fn survey(&mut self) -> PageResult<Scene> {
        self.scroll_home();
        self.screenshots.clear();
        let scene = self.documents.survey(&self.page, self.secrets)?;
        if scene.left_out > 0 {
            self.unexamined.insert(format!(
                "{} elements, as only the first {MOST_ELEMENTS} are examined",
                scene.left_out
            ));
        }
        if scene.silent_frames > 0 {
            self.unexamined.insert(format!(
                "{} of the page's frames, which did not answer",
                scene.silent_frames
            ));
        }
        let animating = scene
            .all()
            .filter(|node| scene.node(*node).is(Flag::Animating))
            .count();
        if animating > 0 {
            self.unexamined.insert(format!(
                "{animating} of the page's elements, part way through an animation"
            ));
        }
        Ok(scene)
    }

    /// Work that can be left out stops here, to leave time for the answer.
    fn is_out_of_time(&self) -> bool {
        Instant::now() + Duration::from_secs(1) > self.page.deadline
    }
}
