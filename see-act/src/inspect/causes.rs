//! `--explain`: switches off, one at a time, the declarations that could be to blame, and sees
//! which findings go. One trial answers for all of a page's defects.

use std::time::{Duration, Instant};

use crew_evidence::{Cause, Severity, text};
use see_act_layout::analysis::Analysis;
use see_act_layout::grouping::Group;
use see_act_layout::rules::{RULES, Rule};
use tracing::{debug, debug_span};

use super::declarations::Declaration;
use super::{CLEANUP_TIMEOUT, Inspector};
use crate::cdp::commands::{CssStyle, GetResourceContent, SetStyleTexts, StyleEdit};
use crate::page::{PageError, PageResult};

/// How many trials may clear nothing: for each defect when `--explain` asks, and else in all.
const MISSES_FOR_EACH_DEFECT: usize = 40;
const MISSES_IN_PASSING: usize = 12;
const TIME_FOR_EACH_DEFECT: Duration = Duration::from_secs(6);

/// Which suspect each group is blamed on so far, by their indexes.
struct Blame {
    best: Vec<Option<usize>>,
    /// One that clears the group, but makes another defect. Letting cut text overflow does that.
    second_best: Vec<Option<usize>>,
}

impl Blame {
    /// A suspect also takes over from an earlier one, if it clears all that that one does.
    fn assign(&mut self, suspect: usize, cleared: &[usize]) {
        let earlier = self.best.clone();
        let is_outdone = |rival: usize| {
            (0..earlier.len())
                .all(|group| earlier[group] != Some(rival) || cleared.contains(&group))
        };
        for &group in cleared {
            if earlier[group].is_none_or(is_outdone) {
                self.best[group] = Some(suspect);
            }
        }
    }
}

impl Inspector<'_> {
    /// One answer for each group.
    pub(super) fn causes_of(
        &mut self,
        analysis: &Analysis,
        groups: &[&Group],
    ) -> PageResult<Vec<Option<Cause>>> {
        let _span = debug_span!("causes", defects = groups.len()).entered();
        let stop = Instant::now() + TIME_FOR_EACH_DEFECT * groups.len() as u32;
        let suspects = self.suspects(&analysis.scene, groups)?;
        let mut misses_left = if self.options.is_thorough {
            MISSES_FOR_EACH_DEFECT * groups.len()
        } else {
            MISSES_IN_PASSING
        };
        let mut blame = Blame {
            best: vec![None; groups.len()],
            second_best: vec![None; groups.len()],
        };
        for (index, suspect) in suspects.iter().enumerate() {
            let mut open = suspect.groups.clone();
            open.retain(|group| blame.best[*group].is_none());
            if open.is_empty() {
                continue;
            }
            if misses_left == 0 || Instant::now() > stop || self.is_out_of_time() {
                debug!(trials = index, "the search for causes reached its limit");
                let gap = "some of the CSS declarations that could be to blame, for lack of time";
                self.unexamined.insert(gap.to_owned());
                break;
            }
            let rules = rules_for(open.iter().map(|group| groups[*group].rule));
            let Some(without) = self.analyse_without(&suspect.declaration, &rules)? else {
                continue;
            };
            let is_cleared = |group: &usize| {
                rules
                    .iter()
                    .any(|rule| rule.name == groups[*group].rule.name)
                    && analysis.is_cleared_in(groups[*group], &without)
            };
            let cleared: Vec<usize> = (0..groups.len()).filter(is_cleared).collect();
            let has_helped = open.iter().any(|group| cleared.contains(group));
            if has_helped && !without.has_a_defect_missing_from(analysis) {
                debug!(defects = cleared.len(), "found a cause");
                blame.assign(index, &cleared);
                continue;
            }
            misses_left -= 1;
            for group in open.into_iter().filter(|group| cleared.contains(group)) {
                blame.second_best[group].get_or_insert(index);
            }
        }
        let mut causes = Vec::new();
        for (best, second_best) in blame.best.into_iter().zip(blame.second_best) {
            let guilty = best
                .or(second_best)
                .map(|index| &suspects[index].declaration);
            causes.push(
                guilty
                    .map(|declaration| self.to_cause(declaration))
                    .transpose()?,
            );
        }
        Ok(causes)
    }

    /// None if the browser will not edit that rule.
    fn analyse_without(
        &mut self,
        candidate: &Declaration,
        rules: &[&'static Rule],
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
        // An error waits until the declaration is switched on again.
        let analysis = if edited.is_empty() {
            Ok(None)
        } else {
            self.skip_transitions(&candidate.element)
                .and_then(|()| self.analyse(rules))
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
        let safe = |words: &str| text::clipped(&self.secrets.mask(words), 300).into_owned();
        Ok(Cause {
            selector: safe(&selector),
            declaration: safe(&declaration.as_written()),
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

/// Only the rules in question are worth screenshots or forced states.
fn rules_for(in_question: impl Iterator<Item = &'static Rule>) -> Vec<&'static Rule> {
    let names: Vec<&str> = in_question.map(|rule| rule.name).collect();
    let mut rules = RULES.to_vec();
    rules.retain(|rule| {
        names.contains(&rule.name) || (rule.severity == Severity::Defect && !rule.needs_live_page())
    });
    rules
}

fn set_text(style: &CssStyle, text: &str) -> SetStyleTexts {
    let edit = StyleEdit {
        style_sheet_id: style.style_sheet_id.clone(),
        range: style.range.clone().unwrap_or_default(),
        text: text.to_owned(),
    };
    SetStyleTexts { edits: vec![edit] }
}
