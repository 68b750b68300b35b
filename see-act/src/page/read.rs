//! Reads every frame of a tab into one tree.

use std::time::Duration;

use crew_evidence::Code;
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::debug_span;

use super::{Page, PageError, PageResult};
use crate::cdp::JsContext;
use crate::cdp::commands::{CallFunctionOn, DescribeNode, Evaluate, Point, ResolveNode};
use crate::page_tree::{Flag, Query, Row, Tree, TreeBuilder};
use crate::request::Target;

/// An advert that hangs must not take the page with it.
pub const IFRAME_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DocumentRows {
    rows: Vec<Row>,
    next_number: u32,
    is_huge: bool,
    suspects: usize,
}

/// Where an `iframe`'s document begins in the document around it.
#[derive(Deserialize)]
struct FrameOffset {
    x: f64,
    y: f64,
    scale: f64,
}

impl Page<'_> {
    /// What is displayed.
    pub fn read(&self) -> PageResult<Tree> {
        self.read_frames(false)
    }

    /// What is not displayed too.
    pub fn read_with_hidden(&self) -> PageResult<Tree> {
        self.read_frames(true)
    }

    fn read_frames(&self, with_hidden: bool) -> PageResult<Tree> {
        let _span = debug_span!("read").entered();
        let mut tree = TreeBuilder::default();
        self.read_frame(self.main_context()?, with_hidden, &mut tree)?;
        Ok(tree.finish())
    }

    fn read_frame(
        &self,
        js_context: JsContext,
        with_hidden: bool,
        tree: &mut TreeBuilder,
    ) -> PageResult<()> {
        let document = loop {
            let document: DocumentRows = self.run_in(
                &js_context,
                "read",
                (
                    self.with_state(|state| state.next_element.max(1)),
                    with_hidden,
                ),
            )?;
            self.with_state(|state| state.next_element = document.next_number);
            if document.suspects == 0 || !self.adopt_closed_roots(&js_context)? {
                break document;
            }
        };
        let frame = tree.enter_frame(js_context.clone(), document.is_huge, document.rows.len());
        for row in document.rows {
            let inner = row.has(Flag::Frame).then_some(row.number);
            tree.push(frame, row);
            let Some(number) = inner else { continue };
            let read_inner = |inner| {
                self.within(IFRAME_TIMEOUT)
                    .read_frame(inner, with_hidden, tree)
            };
            match self
                .context_inside(&js_context, "elementOf", number)
                .and_then(|inner| inner.map_or(Ok(()), read_inner))
            {
                Ok(()) | Err(PageError::Protocol(_) | PageError::Unresponsive) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The context of the document in an `iframe`, which the page's function
    /// `finder` knows by this number.
    pub fn context_inside(
        &self,
        js_context: &JsContext,
        finder: &str,
        number: u32,
    ) -> PageResult<Option<JsContext>> {
        let object_id = self
            .handle(js_context, finder, (number,), Evaluate::default())?
            .object_id
            .unwrap_or_default();
        let frame = self
            .call_in(&js_context.session, &DescribeNode { object_id })?
            .node
            .frame_id;
        Ok(frame.and_then(|frame| self.with_state(|state| state.js_contexts.get(&frame).cloned())))
    }

    /// Where a point of a node's frame lies in the main frame.
    pub fn in_main_frame(&self, tree: &Tree, node: usize, mut point: Point) -> PageResult<Point> {
        for frame in tree.frames_around(node) {
            let number = tree.row(frame).number;
            let offset: FrameOffset =
                self.run_in(tree.context(frame), "insideOfFrame", (number,))?;
            point.x = offset.x + point.x * offset.scale;
            point.y = offset.y + point.y * offset.scale;
        }
        Ok(point)
    }

    /// No script can see a closed shadow root, but the protocol can. Returns whether it found any.
    fn adopt_closed_roots(&self, js_context: &JsContext) -> PageResult<bool> {
        let options = json!({ "serialization": "deep", "additionalParameters": { "maxNodeDepth": 0, "includeShadowTree": "all" } });
        let suspects = self.handle(
            js_context,
            "takeSuspects",
            (),
            Evaluate {
                serialization_options: Some(options),
                ..Default::default()
            },
        )?;
        let suspects = suspects.deep_serialized_value.unwrap_or_default();
        let closed = |suspect: &Value| {
            let root = &suspect["value"]["shadowRoot"]["value"];
            root["backendNodeId"]
                .as_i64()
                .filter(|_| root["mode"] == "closed")
        };
        let roots: Vec<i64> = suspects["value"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(closed)
            .collect();
        for &backend_node_id in &roots {
            let root = self.call_in(
                &js_context.session,
                &ResolveNode {
                    backend_node_id,
                    execution_context_id: js_context.context,
                },
            )?;
            let function_declaration = "function () { adoptClosedRoot(this) }";
            let object_id = root.object.object_id.unwrap_or_default();
            self.call_in(
                &js_context.session,
                &CallFunctionOn {
                    function_declaration,
                    object_id,
                    ..Default::default()
                },
            )?;
        }
        Ok(!roots.is_empty())
    }

    /// A target as something to look for in the tree. Only the page can match a selector.
    pub fn query<'t>(&self, tree: &Tree, target: &'t Target) -> PageResult<Query<'t>> {
        Ok(match target {
            Target::Words(words) => Query::Words(words),
            Target::Role { role, name } => Query::Role(role, name),
            Target::Ref(number) => Query::Numbers([*number].into()),
            Target::Css(selector) => {
                let invalid = || {
                    Code::BadInput.because(
                        format!("{selector} is not a CSS selector"),
                        "Fix it, or use visible words.",
                    )
                };
                let in_frame = |js_context| {
                    self.run_in::<Option<Vec<u32>>>(js_context, "matching", (selector,))?
                        .ok_or_else(|| invalid().into())
                };
                Query::Numbers(
                    tree.contexts()
                        .map(in_frame)
                        .collect::<PageResult<Vec<_>>>()?
                        .into_iter()
                        .flatten()
                        .collect(),
                )
            }
        })
    }
}
