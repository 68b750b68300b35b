//! The CSS declarations in force on an element, read from the browser's list of matched rules.

use std::collections::HashSet;

use crew_evidence::Cause;
use see_act_layout::scene::ElementId;

use crate::cdp::commands::{CssProperty, CssStyle, RuleMatch};

/// One declaration, as it stands in its rule.
#[derive(Clone)]
pub struct Declaration {
    /// None for a `style` attribute.
    pub selector: Option<String>,
    pub style: CssStyle,
    pub property: CssProperty,
    /// The rule's text without it.
    pub text_without: String,
    /// The element that it was found on.
    pub element: ElementId,
}

impl Declaration {
    pub fn as_written(&self) -> String {
        format!("{}: {}", self.property.name, self.property.value)
    }

    pub fn is(&self, cause: &Cause) -> bool {
        let has_its_selector = match &self.selector {
            Some(selector) => *selector == cause.selector,
            None => cause.selector.ends_with("[style]"),
        };
        has_its_selector && self.as_written() == cause.declaration
    }

    /// Whether the two are one line of one style sheet, found on two elements.
    pub fn has_the_place_of(&self, other: &Self) -> bool {
        let start = |declaration: &Self| {
            let range = declaration.property.range.as_ref();
            range.map(|range| (range.start_line, range.start_column))
        };
        self.style.style_sheet_id == other.style.style_sheet_id && start(self) == start(other)
    }
}

/// The declarations that an author wrote and that no other of the same name overrides.
pub fn in_force(
    inline: Option<CssStyle>,
    matches: Vec<RuleMatch>,
    element: ElementId,
) -> Vec<Declaration> {
    // The style that wins comes first.
    let mut styles = Vec::new();
    if let Some(style) = inline {
        styles.push((None, style));
    }
    for RuleMatch {
        rule,
        matching_selectors,
    } in matches.into_iter().rev()
    {
        let selector = matching_selectors
            .first()
            .and_then(|nth| rule.selector_list.selectors.get(*nth))
            .map_or(String::new(), |selector| selector.text.clone());
        styles.push((Some(selector), rule.style));
    }
    let mut declarations = Vec::new();
    for (selector, style) in &styles {
        for (property, text_without) in authored_properties(style).into_iter().rev() {
            declarations.push(Declaration {
                selector: selector.clone(),
                style: style.clone(),
                property: property.clone(),
                text_without,
                element,
            });
        }
    }
    declarations.sort_by_key(|declaration| !declaration.property.important);
    let mut names = HashSet::new();
    declarations.retain(|declaration| names.insert(declaration.property.name.clone()));
    declarations
}

/// Each valid property in a style's text, with that text less the property.
fn authored_properties(style: &CssStyle) -> Vec<(&CssProperty, String)> {
    let mut properties = Vec::new();
    if style.range.is_none() {
        return properties;
    }
    let text = &style.css_text;
    let mut end = 0;
    for property in style
        .css_properties
        .iter()
        .filter(|property| property.range.is_some())
    {
        let Some(offset) = text[end..].find(&property.text) else {
            continue;
        };
        let start = end + offset;
        end = start + property.text.len();
        if !property.disabled && property.parsed_ok != Some(false) {
            properties.push((property, [&text[..start], &text[end..]].concat()));
        }
    }
    properties
}
