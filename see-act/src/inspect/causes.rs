//! `--explain`: switches off, one at a time, the declarations that could be to blame, until the finding goes.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crew_evidence::{Cause, Severity};

use super::{Analysis, CLEANUP_TIMEOUT, Inspector};
use crate::cdp::commands::*;
use crate::page::{PageError, PageResult};
use see_act_layout::grouping::Group;
use see_act_layout::rules::{RULES, Rule};
use see_act_layout::scene::ElementId;

const MOST_TRIALS: usize = 40;
const LONGEST_SEARCH: Duration = Duration::from_secs(6);
const ANCESTORS: usize = 8;
const DESCENDANTS: usize = 4;

/// One declaration, as it stands in its rule.
struct Declaration {
    /// None for a `style` attribute.
    selector: Option<String>,
    style: CssStyle,
    property: CssProperty,
    /// The rule's text without it.
    without: String,
    /// The element that it was found on, and how far that is from the fault.
    element: ElementId,
    distance: usize,
}

impl Inspector<'_> {
    pub(super) fn cause_of(
        &mut self,
        analysis: &Analysis,
        group: &Group,
    ) -> PageResult<Option<Cause>> {
        let began = Instant::now();
        let mut second_best = None;
        for candidate in self
            .candidates(analysis, group)?
            .into_iter()
            .take(MOST_TRIALS)
        {
            if began.elapsed() > LONGEST_SEARCH || self.is_out_of_time() {
                self.unexamined.insert(
                    "some of the declarations that could be to blame, for lack of time".to_owned(),
                );
                break;
            }
            let Some(without) = self.analyse_without(&candidate, group.rule)? else {
                continue;
            };
            if !is_cleared(analysis, group, &without) {
                continue;
            }
            // Letting cut text overflow only makes another defect, so something else may be more to blame.
            let is_new = |other: &Group| {
                other.severity() == Severity::Defect
                    && !analysis.groups.iter().any(|old| old.key == other.key)
            };
            if !without.groups.iter().any(is_new) {
                return self.to_cause(candidate).map(Some);
            }
            second_best.get_or_insert(candidate);
        }
        second_best
            .map(|candidate| self.to_cause(candidate))
            .transpose()
    }

    /// The likeliest first.
    fn candidates(&mut self, analysis: &Analysis, group: &Group) -> PageResult<Vec<Declaration>> {
        let (scene, hit) = (&analysis.scene, group.lead());
        let element = scene.element(hit.node);
        let parties = [element]
            .into_iter()
            .chain(hit.other.map(|other| scene.element(other)));
        let ancestors = parties.clone().flat_map(|party| {
            scene
                .self_and_ancestors(party)
                .enumerate()
                .take(ANCESTORS)
                .map(|(height, node)| (node, 0, height))
        });
        let descendants = (1..=DESCENDANTS).map(|nth| (element, nth, 1));
        let previous_siblings = scene
            .self_and_ancestors(element)
            .take(2)
            .filter_map(|node| {
                scene
                    .children(scene.node(node).parent?)
                    .take_while(|sibling| *sibling != node)
                    .last()
            });
        let (mut candidates, mut visited) = (Vec::new(), HashSet::new());
        for (node, nth, distance) in ancestors
            .chain(descendants)
            .chain(previous_siblings.map(|previous_sibling| (previous_sibling, 0, 3)))
            .filter(|(node, nth, _)| visited.insert((*node, *nth)))
        {
            let element_id = scene.element_id(node);
            let Some(node_id) = self.node_id(&element_id, nth)? else {
                continue;
            };
            let matched = self.page.call_in(
                &self.documents.context_of(&element_id).session,
                &GetMatchedStyles { node_id },
            )?;
            let own = matched
                .inline_style
                .map(|style| (None, style))
                .into_iter()
                .chain(styles_of(matched.matched_rules));
            candidates.extend(in_force(own, &element_id, distance));
            for pseudo in matched.pseudo_elements {
                candidates.extend(in_force(styles_of(pseudo.matches), &element_id, distance));
            }
        }
        let rank = |candidate: &Declaration| {
            group
                .rule
                .likely_causes
                .iter()
                .position(|start| candidate.property.name.starts_with(start))
        };
        let mut seen = HashSet::new();
        candidates.retain(|candidate| {
            rank(candidate).is_some()
                && seen.insert((
                    candidate.style.style_sheet_id.clone(),
                    format!("{:?}", candidate.property.range),
                ))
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
        let session = &self
            .documents
            .context_of(&candidate.element)
            .session
            .clone();
        let edit = |style: &CssStyle, text: &str| {
            let (style_sheet_id, range) = (
                style.style_sheet_id.clone(),
                style.range.clone().unwrap_or_default(),
            );
            SetStyleTexts {
                edits: vec![StyleEdit {
                    style_sheet_id,
                    range,
                    text: text.to_owned(),
                }],
            }
        };
        self.scroll_home();
        self.page.run_everywhere("noteScrollPlaces");
        let edited = match self
            .page
            .call_in(session, &edit(&candidate.style, &candidate.without))
        {
            Err(PageError::Protocol(_)) => Vec::new(),
            edited => edited?.styles,
        };
        // Only the rule that is in question is worth the pictures that measuring icons takes.
        let rules: Vec<&Rule> = RULES
            .into_iter()
            .filter(|other| {
                other.name == rule.name
                    || (other.severity == Severity::Defect && !other.needs_live_page())
            })
            .collect();
        let analysis = edited
            .first()
            .map(|_| {
                self.skip_transitions(&candidate.element)
                    .and_then(|()| self.analyse(&rules))
            })
            .transpose();
        self.scroll_home();
        self.views.clear();
        let page = self.page.with_at_least(CLEANUP_TIMEOUT);
        edited.iter().try_for_each(|edited| {
            page.call_in(session, &edit(edited, &candidate.style.css_text))
                .map(drop)
        })?;
        self.skip_transitions(&candidate.element)?;
        page.run_everywhere("putScrollPlacesBack");
        analysis
    }

    fn to_cause(
        &self,
        Declaration {
            selector,
            style,
            property,
            element,
            ..
        }: Declaration,
    ) -> PageResult<Cause> {
        let tab = self.page.tab()?;
        let page_url = tab.url.split('#').next().unwrap_or_default().to_owned();
        let sheet = self.page.with_state(|world| {
            world
                .sheets
                .iter()
                .rfind(|sheet| sheet.style_sheet_id == style.style_sheet_id)
                .cloned()
        });
        let line_in_sheet = property.range.unwrap_or_default().start_line as usize;
        let source = match sheet {
            Some(sheet) => {
                let url = Some(sheet.source_url)
                    .filter(|url| !url.is_empty())
                    .unwrap_or(page_url);
                format!("{url}:{}", sheet.start_line as usize + line_in_sheet + 1)
            }
            // An attribute has no line if a script wrote it.
            None => {
                let markup = self
                    .page
                    .call(&GetResourceContent {
                        frame_id: tab.target,
                        url: page_url.clone(),
                    })
                    .unwrap_or_default()
                    .content;
                let line = markup
                    .find(&style.css_text)
                    .map(|at| markup[..at].matches('\n').count() + line_in_sheet + 1);
                line.map_or(page_url.clone(), |line| format!("{page_url}:{line}"))
            }
        };
        let selector = match selector {
            Some(selector) => selector,
            None => {
                self.page
                    .run_in::<Vec<String>>(
                        self.documents.context_of(&element),
                        "selectorsOf",
                        ([element.number],),
                    )?
                    .concat()
                    + "[style]"
            }
        };
        let [selector, declaration, source] = [
            selector,
            format!("{}: {}", property.name, property.value),
            source,
        ]
        .map(|text| crew_evidence::text::clipped(&self.secrets.mask(&text), 300).into_owned());
        Ok(Cause::new(selector, declaration, source))
    }
}

/// Whether the element is still drawn, and neither it nor anything in or around it has the fault now.
fn is_cleared(with: &Analysis, group: &Group, without: &Analysis) -> bool {
    let Some(element) = without
        .scene
        .find(&with.scene.element_id(group.lead().node))
    else {
        return false;
    };
    let is_still_drawn = without
        .scene
        .subtree(element)
        .any(|node| without.scene.is_laid_out(node))
        || !with.scene.is_laid_out(group.lead().node);
    let mut remaining = without
        .groups
        .iter()
        .filter(|other| other.rule.name == group.rule.name)
        .flat_map(|other| &other.hits);
    is_still_drawn && !remaining.any(|hit| without.scene.are_related(hit.node, element))
}

/// The rule that wins first.
fn styles_of(matches: Vec<RuleMatch>) -> impl Iterator<Item = (Option<String>, CssStyle)> {
    matches.into_iter().rev().map(
        |RuleMatch {
             rule,
             matching_selectors,
         }| {
            let selector = matching_selectors
                .first()
                .and_then(|nth| rule.selector_list.selectors.get(*nth));
            (
                Some(selector.map_or(String::new(), |selector| selector.text.clone())),
                rule.style,
            )
        },
    )
}

/// The declarations that an author wrote and that no other of the same name overrides.
fn in_force(
    styles: impl Iterator<Item = (Option<String>, CssStyle)>,
    element: &ElementId,
    distance: usize,
) -> Vec<Declaration> {
    let mut candidates = Vec::new();
    for (selector, style) in styles.filter(|(_, style)| style.range.is_some()) {
        let (first, mut from) = (candidates.len(), 0);
        for property in style
            .css_properties
            .iter()
            .filter(|property| property.range.is_some())
        {
            let Some(start) = style.css_text[from..]
                .find(&property.text)
                .map(|at| from + at)
            else {
                continue;
            };
            from = start + property.text.len();
            if !property.disabled && property.parsed_ok != Some(false) {
                let without = [&style.css_text[..start], &style.css_text[from..]].concat();
                let (selector, style, property, element) =
                    (selector.clone(), style.clone(), property.clone(), *element);
                candidates.insert(
                    first,
                    Declaration {
                        selector,
                        style,
                        property,
                        without,
                        element,
                        distance,
                    },
                );
            }
        }
    }
    candidates.sort_by_key(|candidate| !candidate.property.important);
    let mut named = HashSet::new();
    candidates.retain(|candidate| named.insert(candidate.property.name.clone()));
    candidates
}
