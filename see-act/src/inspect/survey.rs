//! Runs `page/survey.js` in each frame of a page, and joins the answers into one scene.

use crew_evidence::Secrets;
use see_act_layout::scene::{DocumentId, ElementId, Scene, Survey};
use tracing::{debug, debug_span};

use crate::cdp::JsContext;
use crate::page::{IFRAME_TIMEOUT, Page, PageError, PageResult};

/// Elements past this many are not examined.
pub const MOST_ELEMENTS: usize = 30_000;

/// The documents that one inspection has surveyed.
/// It leads from a scene's element ids back to the page.
#[derive(Default)]
pub struct Documents {
    contexts: Vec<JsContext>,
}

impl Documents {
    /// Where scripts can reach the element. Its id must come from one of these surveys.
    pub fn context_of(&self, element: &ElementId) -> &JsContext {
        &self.contexts[element.document.0]
    }

    pub fn survey(&mut self, page: &Page, secrets: &Secrets) -> PageResult<Scene> {
        let _span = debug_span!("survey").entered();
        let context = page.main_context()?;
        let main: Survey = page.run_in(&context, "survey", (MOST_ELEMENTS,))?;
        if main.nodes.is_empty() {
            return Err(PageError::Protocol("the page draws nothing".to_owned()));
        }
        let document = self.id_of(context);
        let mut scene = Scene::default();
        scene.add(document, main, &mut |iframe, nodes_so_far| {
            let room = MOST_ELEMENTS.saturating_sub(nodes_so_far);
            match self.survey_iframe(&page.within(IFRAME_TIMEOUT), iframe, room) {
                Err(PageError::Protocol(_) | PageError::Unresponsive) => {
                    debug!("an iframe did not answer, and is left out");
                    Ok(None)
                }
                surveyed => surveyed,
            }
        })?;
        Ok(scene.finish(|words| secrets.mask_in_place(words)))
    }

    fn survey_iframe(
        &mut self,
        page: &Page,
        iframe: &ElementId,
        room: usize,
    ) -> PageResult<Option<(DocumentId, Survey)>> {
        let outer = self.context_of(iframe);
        let Some(inner) = page.context_inside(outer, "surveyedElement", iframe.number)? else {
            return Ok(None);
        };
        let survey = page.run_in(&inner, "survey", (room,))?;
        Ok(Some((self.id_of(inner), survey)))
    }

    fn id_of(&mut self, context: JsContext) -> DocumentId {
        if let Some(known) = self.contexts.iter().position(|known| *known == context) {
            return DocumentId(known);
        }
        self.contexts.push(context);
        DocumentId(self.contexts.len() - 1)
    }
}
