//! `crew mcp`: the instruments and verdicts as an MCP server on stdio.

mod tools;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::*;
use crew_evidence::{Code, Context, IoContext, Reply, Result};
use crew_judge::Progress;
use crew_process::daemon::Cancel;
use crew_session::{Command, RenderedReply};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, Value};

use self::tools::Call;
use crate::edge;
use crate::output::Output;

/// Models' APIs refuse a picture that is much larger, in bytes or in pixels a side.
/// Its path is still given.
const LARGEST_FRAME: (usize, u32) = (3_500_000, 8000);
const INSTRUCTIONS: &str = "Use the software as its user would. Look at each frame or transcript, say what you saw with `saw`, and end with a verdict.";

#[derive(Clone)]
struct Server(Arc<Shared>);

struct Shared {
    context: Context,
    tools: [tools::Tool; 6],
    /// Whether it has started the browser, and a live program. It ends those when its client goes.
    has_started: [AtomicBool; 2],
}

pub fn serve(context: &Context) -> Result<()> {
    let server = Server(Arc::new(Shared {
        context: context.clone(),
        tools: tools::all(),
        has_started: Default::default(),
    }));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .or_cannot("start", "the MCP server".as_ref())?;
    let served = runtime.block_on(async {
        let running = server
            .clone()
            .serve((tokio::io::stdin(), tokio::io::stdout()))
            .await
            .map_err(|error| error.to_string())?;
        running
            .waiting()
            .await
            .map(drop)
            .map_err(|error| error.to_string())
    });
    runtime.shutdown_background();
    let endings = [
        Command::See(see_act::Request::Close),
        Command::Term(term_act::Request::Stop),
    ];
    for (ending, has_started) in endings.into_iter().zip(&server.0.has_started) {
        if has_started.load(Ordering::Relaxed) {
            edge::perform(ending, context);
        }
    }
    served.map_err(|why| {
        Code::BadInput.because(
            format!("no MCP client spoke: {why}"),
            "Have your agent start this, as in: claude mcp add crew -- crew mcp",
        )
    })
}

impl Shared {
    fn call(
        &self,
        tool: &tools::Tool,
        mut keys: Map<String, Value>,
        cancel: Cancel,
        progress: &mut dyn FnMut(Progress),
    ) -> Reply<RenderedReply> {
        let context = self.context.clone().with_cancel(cancel);
        let saw = match keys.shift_remove("saw") {
            None | Some(Value::Null) => None,
            Some(Value::String(saw)) => Some(saw),
            Some(_) => {
                return Code::BadInput
                    .because("`saw` is not a string", "Say what you saw in words.")
                    .into();
            }
        };
        let perform = |command: Command| {
            self.has_started[0].fetch_or(
                matches!(
                    command,
                    Command::See(see_act::Request::Open(_) | see_act::Request::Route(_))
                ),
                Ordering::Relaxed,
            );
            self.has_started[1].fetch_or(
                matches!(command, Command::Term(term_act::Request::Start(_))),
                Ordering::Relaxed,
            );
            // The agent may use the command line in between.
            self.context.recall_secrets();
            let reply = edge::perform(command, &context.clone().with_saw(saw));
            self.context.pass_secrets_on();
            reply
        };
        match tool.call(keys) {
            Ok(Call::Command(command)) => perform(*command),
            Ok(Call::Qa(request)) => judge(*request, &context, progress),
            Err(failure) => failure.into(),
        }
    }
}

/// A FAIL is the answer that was asked for, and no error of the tool.
fn judge(
    request: crew_judge::Request,
    context: &Context,
    progress: &mut dyn FnMut(Progress),
) -> Reply<RenderedReply> {
    let (_, judged, failure) = crew_judge::execute(request, context, progress).into_parts();
    let rendered = judged.map(|judged| RenderedReply {
        json: serde_json::to_value(&judged).unwrap_or_default(),
        words: judged.to_string(),
        pictures: Vec::new(),
        cast: None,
    });
    Reply::new(
        None,
        rendered,
        failure.filter(|failure| failure.code != Code::Fail),
    )
}

fn frames(said: &RenderedReply) -> impl Iterator<Item = ContentBlock> {
    let fits = |png: &Vec<u8>| {
        png.len() <= LARGEST_FRAME.0
            && png.get(16..24).is_some_and(|size| {
                size.chunks(4)
                    .all(|side| *side <= LARGEST_FRAME.1.to_be_bytes()[..])
            })
    };
    said.pictures
        .iter()
        .filter_map(|path| std::fs::read(path).ok())
        .filter(fits)
        .map(|png| ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"))
}

fn result(reply: &Reply<RenderedReply>, context: &Context) -> CallToolResult {
    let output = Output {
        json: false,
        secrets: context.secrets().clone(),
    };
    let words = [
        output.answer_in_words(reply, |said| said.words.clone()),
        reply
            .failure()
            .map(|failure| output.failure_in_words(failure))
            .unwrap_or_default(),
    ];
    let mut content = vec![ContentBlock::text(words.concat().trim_end())];
    // Gemini CLI gives an error to its model as one text, with any picture in base64.
    if reply.failure().is_some() {
        return CallToolResult::error(content);
    }
    content.extend(reply.body().into_iter().flat_map(frames));
    CallToolResult::success(content)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config
            .with_server_info(Implementation::new("crew-qa", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |tool: &tools::Tool| {
            Tool::new(
                tool.name,
                tool.description.clone(),
                tool.schema.as_object().cloned().unwrap_or_default(),
            )
        };
        Ok(ListToolsResult::with_all_items(
            self.0.tools.iter().map(tool).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        client: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let shared = self.0.clone();
        let cancel = Cancel::default();
        let cancelled = (client.ct.clone(), cancel.clone());
        let watcher = tokio::spawn(async move {
            cancelled.0.cancelled().await;
            cancelled.1.set();
        });
        let runtime = tokio::runtime::Handle::current();
        let call = move || {
            let tool = shared.tools.iter().find(|tool| tool.name == request.name);
            let tool = tool.ok_or_else(|| {
                ErrorData::invalid_params(format!("there is no tool {}", request.name), None)
            })?;
            let mut count = 0.0;
            let mut progress = |progress: Progress| {
                let Some(token) = client.meta.get_progress_token() else {
                    return;
                };
                count += 1.0;
                let words = shared
                    .context
                    .secrets()
                    .mask(&progress.to_string())
                    .into_owned();
                let notice = ProgressNotificationParam::new(token, count).with_message(words);
                // A client that has gone is met when the answer is sent.
                let _ = runtime.block_on(client.peer.notify_progress(notice));
            };
            let keys = request.arguments.unwrap_or_default();
            Ok(result(
                &shared.call(tool, keys, cancel, &mut progress),
                &shared.context,
            )
            .into())
        };
        let answer = tokio::task::spawn_blocking(call).await;
        watcher.abort();
        answer.map_err(|error| ErrorData::internal_error(error.to_string(), None))?
    }
}
