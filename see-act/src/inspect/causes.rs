//! `--explain`: switches off, one at a time, the declarations that could be to blame, until the
//! finding goes.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crew_evidence::{Cause, Severity, text};
use see_act_layout::analysis::Analysis;
use see_act_layout::grouping::Group;
use see_act_layout::rules::{Hit, RULES, Rule};
use see_act_layout::scene::Scene;
use tracing::{debug, debug_span};

use super::declarations::{Declaration, in_force};
use super::{CLEANUP_TIMEOUT, Inspector};
use crate::cdp::commands::{
    CssStyle, GetMatchedStyles, GetResourceContent, SetStyleTexts, StyleEdit,
};
use crate::page::{PageError, PageResult};

const MOST_TRIALS: usize = 40;
const LONGEST_SEARCH: Duration = Duration::from_secs(6);
const ANCESTORS: usize = 8;
const DESCENDANTS: usize = 4;

/// An element whose styles could cause a hit.
struct NearbyElement {
    node: usize,
    /// 0 for the node itself, or from 1 for one of its descendants.
    descendant: usize,
    distance: usize,
}

impl Inspector<'_> {
    pub(super) fn cause_of(
        &mut self,
        analysis: &Analysis,
        group: &Group,
    ) -> PageResult<Option<Cause>> {
        let _span = debug_span!("cause", rule = group.rule.name).entered();
        let began = Instant::now();
        let mut second_best = None;
        let candidates = self.candidates(&analysis.scene, group)?;
        for (trial, candidate) in candidates.into_iter().take(MOST_TRIALS).enumerate() {
            if began.elapsed() > LONGEST_SEARCH || self.is_out_of_time() {
                debug!(trials = trial, "the search for a cause ran out of time");
                self.unexamined.insert(
                    "some of the declarations that could be to blame, for lack of time".to_owned(),
                );
                break;
            }
            let Some(without) = self.analyse_without(&candidate, group.rule)? else {
                continue;
            };
            if !analysis.is_cleared_in(group, &without) {
                continue;
            }
            // Letting cut text overflow only makes another defect, so look on for a better cause.
            if without.has_a_defect_missing_from(analysis) {
                second_best.get_or_insert(candidate);
                continue;
            }
            debug!(trials = trial + 1, "found the cause");
            return self.to_cause(&candidate).map(Some);
        }
        second_best
            .map(|candidate| self.to_cause(&candidate))
            .transpose()
    }

    /// The likeliest first.
    fn candidates(&mut self, scene: &Scene, group: &Group) -> PageResult<Vec<Declaration>> {
        let mut candidates = Vec::new();
        for nearby in elements_near(scene, group.lead()) {
            let element = scene.element_id(nearby.node);
            let Some(node_id) = self.node_id(&element, nearby.descendant)? else {
                continue;
            };
            let session = &self.documents.context_of(&element).session;
            let matched = self.page.call_in(session, &GetMatchedStyles { node_id })?;
            candidates.extend(in_force(
                matched.inline_style,
                matched.matched_rules,
                element,
                nearby.distance,
            ));
            for pseudo in matched.pseudo_elements {
                candidates.extend(in_force(None, pseudo.matches, element, nearby.distance));
            }
        }
        let rank = |candidate: &Declaration| {
            let mut prefixes = group.rule.likely_causes.iter();
            prefixes.position(|prefix| candidate.property.name.starts_with(prefix))
        };
        let mut seen = HashSet::new();
        candidates.retain(|candidate| {
            let sheet = candidate.style.style_sheet_id.clone();
            let range = format!("{:?}", candidate.property.range);
            rank(candidate).is_some() && seen.insert((sheet, range))
        });
        candidates.sort_by_key(|candidate| rank(candidate).unwrap_or(0) + 3 * candidate.distance);
        Ok(candidates)
    }

    /// None if the browser will not edit that rule.
    fn analyse_without(
        &mut self,
        candidate: &Declaration,
        rule: &'static Rule,
    ) -> PageResult<Option<Analysis>> {
        let _span = debug_span!("trial").entered();
        let session = self
            .documents
            .context_of(&candidate.element)
            .session
            .clone();
        self.scroll_home();
        self.page.run_everywhere("noteScrollPlaces");
        let switch_off = set_text(&candidate.style, &candidate.text_without);
        let edited = match self.page.call_in(&session, &switch_off) {
            Err(PageError::Protocol(_)) => Vec::new(),
            edited => edited?.styles,
        };
        // Only the rule in question is worth screenshots or forced states.
        let mut rules = RULES.to_vec();
        rules.retain(|other| {
            other.name == rule.name
                || (other.severity == Severity::Defect && !other.needs_live_page())
        });
        // An error waits until the declaration is switched on again.
        let analysis = if edited.is_empty() {
            Ok(None)
        } else {
            self.skip_transitions(&candidate.element)
                .and_then(|()| self.analyse(&rules))
                .map(Some)
        };
        self.scroll_home();
        self.screenshots.clear();
        let page = self.page.with_at_least(CLEANUP_TIMEOUT);
        for style in &edited {
            page.call_in(&session, &set_text(style, &candidate.style.css_text))?;
        }
        self.skip_transitions(&candidate.element)?;
        page.run_everywhere("putScrollPlacesBack");
        analysis
    }

    fn to_cause(&self, declaration: &Declaration) -> PageResult<Cause> {
        let source = self.source_of(declaration)?;
        let selector = match &declaration.selector {
            Some(selector) => selector.clone(),
            None => self.selector_of(&declaration.element)? + "[style]",
        };
        let property = &declaration.property;
        let written = format!("{}: {}", property.name, property.value);
        let safe = |words: &str| text::clipped(&self.secrets.mask(words), 300).into_owned();
        Ok(Cause {
            selector: safe(&selector),
            declaration: safe(&written),
            source: safe(&source),
        })
    }

    /// The URL and, where there is one, the line.
    fn source_of(&self, declaration: &Declaration) -> PageResult<String> {
        let Declaration {
            style, property, ..
        } = declaration;
        let tab = self.page.tab()?;
        let page_url = tab.url.split('#').next().unwrap_or_default().to_owned();
        let line_in_sheet = property
            .range
            .as_ref()
            .map_or(0, |range| range.start_line as usize);
        let sheet = self.page.with_state(|state| {
            let mut sheets = state.sheets.iter();
            sheets
                .rfind(|sheet| sheet.style_sheet_id == style.style_sheet_id)
                .cloned()
        });
        if let Some(sheet) = sheet {
            let url = if sheet.source_url.is_empty() {
                page_url
            } else {
                sheet.source_url
            };
            let line = sheet.start_line as usize + line_in_sheet + 1;
            return Ok(format!("{url}:{line}"));
        }
        // It is in a `style` attribute, which has no line if a script wrote it.
        let get_markup = GetResourceContent {
            frame_id: tab.target,
            url: page_url.clone(),
        };
        let markup = self.page.call(&get_markup).unwrap_or_default().content;
        let Some(offset) = markup.find(&style.css_text) else {
            return Ok(page_url);
        };
        let line = markup[..offset].matches('\n').count() + line_in_sheet + 1;
        Ok(format!("{page_url}:{line}"))
    }
}

fn elements_near(scene: &Scene, hit: &Hit) -> Vec<NearbyElement> {
    let mut nearby = Vec::new();
    let mut seen = HashSet::new();
    let mut add = |node: usize, descendant: usize, distance: usize| {
        if seen.insert((node, descendant)) {
            nearby.push(NearbyElement {
                node,
                descendant,
                distance,
            });
        }
    };
    for involved in [Some(hit.node), hit.other].into_iter().flatten() {
        let ancestors = scene.self_and_ancestors(scene.element(involved));
        for (height, ancestor) in ancestors.take(ANCESTORS).enumerate() {
            add(ancestor, 0, height);
        }
    }
    let element = scene.element(hit.node);
    for descendant in 1..=DESCENDANTS {
        add(element, descendant, 1);
    }
    for node in scene.self_and_ancestors(element).take(2) {
        if let Some(sibling) = scene.previous_sibling(node) {
            add(sibling, 0, 3);
        }
    }
    nearby
}

fn set_text(style: &CssStyle, text: &str) -> SetStyleTexts {
    let edit = StyleEdit {
        style_sheet_id: style.style_sheet_id.clone(),
        range: style.range.clone().unwrap_or_default(),
        text: text.to_owned(),
    };
    SetStyleTexts { edits: vec![edit] }
}
