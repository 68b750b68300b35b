//! `inspect`: measures a page as a designer's eye would, and leaves it as it was.
//!
//! `Inspector` does all the talking to the page. What it learns is a `Scene`, and every rule is a pure function of that.

mod annotate;
mod causes;
mod live_checks;
mod pictures;
mod stylesheets;
mod survey;
mod sweep;

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use crew_evidence::Secrets;
use edit_image::Picture;

use see_act_layout::Inspection;
use see_act_layout::grouping::{self, Group, GroupKey};
use see_act_layout::icon_pixels::IconOffset;
use see_act_layout::rules::{RULES, Rule, RuleInput, off_centre};
use see_act_layout::scene::{Flag, Scene};

use self::annotate::AnnotatedFindings;
use self::pictures::View;
use self::survey::{Documents, MOST_ELEMENTS};
use crate::page::{Page, PageResult};
use crate::request::Widths;

/// Pictures of the window that one look may take to measure icons.
const MOST_VIEWS: usize = 24;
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
    /// Notes get crops too.
    pub pictures_notes: bool,
}

/// What earlier inspections of one document have learnt, and need not find out again.
#[derive(Default)]
pub struct InspectionCache {
    /// By the look of the holder.
    icon_offsets: HashMap<u64, Option<IconOffset>>,
    live_checks: HashMap<GroupKey, live_checks::CheckResult>,
    /// The findings that have been pictured and explained, by their keys.
    reported: HashMap<String, crew_evidence::Finding>,
}

impl InspectionCache {
    /// Keeps what has been reported, and forgets what was measured.
    pub fn forget_measurements(&mut self) {
        (self.icon_offsets, self.live_checks) = Default::default();
    }
}

pub struct Inspected {
    pub inspection: Inspection,
    /// The findings that `InspectionCache` had not been reported of.
    pub fresh: Vec<crew_evidence::Finding>,
    /// A PNG of their crops.
    pub sheet: Option<Vec<u8>>,
}

struct Inspector<'a> {
    page: Page<'a>,
    secrets: &'a Secrets,
    cache: &'a mut InspectionCache,
    options: InspectOptions<'a>,
    documents: Documents,
    /// Pictures of the page as the latest look found it.
    views: Vec<View>,
    /// The sessions in which style sheets are being followed.
    followed: BTreeSet<String>,
    unexamined: BTreeSet<String>,
    /// The window is not the tab's own, but one width of a sweep.
    is_swept: bool,
}

/// The page at one moment, and what the rules make of it.
struct Analysis {
    scene: Scene,
    groups: Vec<Group>,
}

pub fn inspect(
    page: &Page,
    secrets: &Secrets,
    options: InspectOptions,
    cache: &mut InspectionCache,
) -> PageResult<Inspected> {
    let (views, followed, unexamined) = Default::default();
    let mut inspector = Inspector {
        page: page.clone(),
        secrets,
        cache,
        options,
        documents: Documents::default(),
        views,
        followed,
        unexamined,
        is_swept: false,
    };
    page.run_everywhere("beginExamining");
    let inspected = inspector.examine();
    inspector.page = page.with_at_least(CLEANUP_TIMEOUT);
    inspector.stop_following_styles();
    inspector.page.run_everywhere("endExamining");
    inspected
}

/// How the page stands after `pause`, with no rule applied.
pub fn glance(page: &Page, secrets: &Secrets, pause: Duration) -> PageResult<Inspection> {
    page.within(pause).wait_for(|_| None::<()>)?;
    page.run_everywhere("holdStill");
    let scene = Documents::default().survey(page, secrets);
    page.run_everywhere("endExamining");
    scene.map(|scene| Inspection::new(scene, Vec::new(), Vec::new()))
}

impl Inspector<'_> {
    fn examine(&mut self) -> PageResult<Inspected> {
        let (mut annotated, here) = (
            AnnotatedFindings::default(),
            self.analyse(if self.options.here { &RULES } else { &[] })?,
        );
        self.annotate(
            &here,
            here.groups
                .iter()
                .map(|group| (group, Vec::new()))
                .collect(),
            &mut annotated,
        )?;
        if let Some(widths) = self.options.widths {
            self.sweep(widths, &mut annotated)?;
        }
        let (found, fresh, crops) = annotated.finish();
        let sheet = (!crops.is_empty())
            .then(|| Picture::sheet(&crops))
            .transpose()?;
        let unexamined = std::mem::take(&mut self.unexamined).into_iter().collect();
        Ok(Inspected {
            inspection: Inspection::new(here.scene, found, unexamined),
            fresh,
            sheet,
        })
    }

    fn analyse(&mut self, rules: &[&'static Rule]) -> PageResult<Analysis> {
        let scene = self.survey()?;
        let rules: Vec<&Rule> = rules
            .iter()
            .copied()
            .filter(|rule| !self.options.ignored.iter().any(|name| name == rule.name))
            .collect();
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
        let groups = rules
            .iter()
            .flat_map(|rule| grouping::group(&scene, rule, rule.hits(&input)))
            .collect();
        Ok(Analysis {
            groups: self.run_live_checks(&scene, groups)?,
            scene,
        })
    }

    fn survey(&mut self) -> PageResult<Scene> {
        self.scroll_home();
        self.views.clear();
        let scene = self.documents.survey(&self.page, self.secrets)?;
        let arriving = scene
            .all()
            .filter(|node| scene.node(*node).is(Flag::Animating))
            .count();
        let gaps = [
            (
                scene.left_out,
                format!("elements, as only the first {MOST_ELEMENTS} are examined"),
            ),
            (
                scene.silent_frames,
                "of the page's frames, which did not answer".to_owned(),
            ),
            (
                arriving,
                "of the page's elements, part way through an animation".to_owned(),
            ),
        ];
        self.unexamined.extend(
            gaps.into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!("{count} {what}")),
        );
        Ok(scene)
    }

    fn measure_icons(&mut self, scene: &Scene) -> PageResult<HashMap<usize, IconOffset>> {
        let (mut icon_offsets, mut missed) = (HashMap::new(), false);
        for holder in off_centre::holders(scene) {
            let appearance = off_centre::appearance_hash(scene, holder);
            if !self.cache.icon_offsets.contains_key(&appearance) {
                let may_take = self.views.len() < MOST_VIEWS && !self.is_out_of_time();
                match self.icon_pixels_of(scene, holder, may_take)? {
                    Some(patch) => drop(
                        self.cache
                            .icon_offsets
                            .insert(appearance, patch.icon_offset()),
                    ),
                    None => missed |= !may_take,
                }
            }
            icon_offsets.extend(
                self.cache
                    .icon_offsets
                    .get(&appearance)
                    .copied()
                    .flatten()
                    .map(|ink| (holder, ink)),
            );
        }
        self.unexamined.extend(missed.then(|| {
            format!("the centring of some icons, which lie beyond the {MOST_VIEWS} windows that are pictured")
        }));
        Ok(icon_offsets)
    }

    /// Work that can be left out stops here, to leave time for the answer.
    fn is_out_of_time(&self) -> bool {
        Instant::now() + Duration::from_secs(1) > self.page.deadline
    }
}
