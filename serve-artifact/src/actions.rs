//! Server actions and their blobs. A handler that throws, hangs or exits costs only its own call.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crew_evidence::record::sha256;
use crew_process::{ProcessEnv, Scratch};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::{Request, StatusCode, header};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, oneshot};
use tokio::time::timeout;
use walkdir::WalkDir;

use crate::files;
use crate::node::{ActionResult, NodeProcess};
use crate::response::{self, HttpResponse};

pub const FOLDER: &str = "server/dist";
const LARGEST_BODY: usize = 32 << 20;
/// A child that takes longer to say that it is free is stuck in some handler's loop.
const STUCK_AFTER: Duration = Duration::from_secs(2);

/// Each file's inode and time of change.
type CodeVersion = Vec<(u64, i64, i64)>;

pub struct Actions {
    dist: PathBuf,
    env: ProcessEnv,
    scratch: OnceLock<io::Result<Scratch>>,
    /// The child that takes new calls, and how its files stood when it began.
    current: Mutex<Option<(Arc<NodeProcess>, CodeVersion)>>,
}

#[derive(Deserialize)]
struct Call {
    action: String,
    #[serde(default)]
    args: Value,
}

/// Why a call got no answer from its handler.
struct ActionError {
    status: StatusCode,
    message: String,
}

impl ActionError {
    fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
        }
    }
}

fn not_possible(why: impl std::fmt::Display) -> ActionError {
    ActionError::new(StatusCode::NOT_IMPLEMENTED, format!("NOT POSSIBLE: {why}"))
}

fn ended() -> ActionError {
    ActionError::new(
        StatusCode::INTERNAL_SERVER_ERROR,
        "the action's process ended before it answered",
    )
}

async fn is_responsive(node: &NodeProcess) -> bool {
    let result = timeout(STUCK_AFTER, node.ask(None, &Value::Null)).await;
    matches!(result, Ok(Ok(_)))
}

impl Actions {
    pub fn new(folder: &Path, env: &ProcessEnv) -> Self {
        Self {
            dist: folder.join(FOLDER),
            env: env.clone(),
            scratch: OnceLock::new(),
            current: Mutex::default(),
        }
    }

    pub async fn respond(&self, request: Request<Incoming>, limit: Duration) -> HttpResponse {
        let (status, body) = match self.call(request, limit).await {
            Ok(result) => (
                StatusCode::from_u16(result.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
                result.body,
            ),
            Err(ActionError { status, message }) => {
                (status, json!({ "ok": false, "error": message }).to_string())
            }
        };
        response::new(
            status,
            &[(header::CONTENT_TYPE, "application/json; charset=utf-8")],
            response::full_body(body),
        )
    }

    pub fn blob<B>(&self, key: &str, request: &Request<B>) -> HttpResponse {
        let key = percent_decode_str(key).decode_utf8_lossy();
        let Some(Ok(scratch)) = self.scratch.get() else {
            return files::not_found();
        };
        files::send_as(
            &scratch.path().join(sha256(key.as_bytes())),
            &files::content_type(Path::new(&*key)),
            request,
        )
    }

    async fn call(
        &self,
        request: Request<Incoming>,
        limit: Duration,
    ) -> Result<ActionResult, ActionError> {
        let too_large = || {
            ActionError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is over {} MB", LARGEST_BODY >> 20),
            )
        };
        if response::header(request.headers(), header::CONTENT_LENGTH)
            .parse()
            .is_ok_and(|length: usize| length > LARGEST_BODY)
        {
            return Err(too_large());
        }
        let body = Limited::new(request.into_body(), LARGEST_BODY)
            .collect()
            .await
            .map_err(|_| too_large())?
            .to_bytes();
        let call = serde_json::from_slice::<Value>(&body)
            .ok()
            .filter(Value::is_object)
            .and_then(|call| serde_json::from_value::<Call>(call).ok());
        let call = call.ok_or(ActionError::new(
            StatusCode::BAD_REQUEST,
            r#"the body must be JSON such as {"action": "save", "args": {}}"#,
        ))?;
        let (_node, result) = self.dispatch(&call, limit).await?;
        if let Ok(result) = timeout(limit, result).await {
            return result.map_err(|_| ended());
        }
        self.retire_if_unfit(&mut *self.current.lock().await).await;
        let message = format!(
            "the action {} did not answer within {} s",
            call.action,
            limit.as_secs_f64()
        );
        Err(ActionError::new(StatusCode::GATEWAY_TIMEOUT, message))
    }

    /// Calls are handed over one at a time, each to a child that has just shown itself free.
    /// So none is sent twice.
    async fn dispatch(
        &self,
        call: &Call,
        limit: Duration,
    ) -> Result<(Arc<NodeProcess>, oneshot::Receiver<ActionResult>), ActionError> {
        let mut current = self.current.lock().await;
        self.retire_if_unfit(&mut current).await;
        let node = match &*current {
            Some((node, _)) => node.clone(),
            None => {
                let code_version = self.code_version();
                let node = Arc::new(self.start()?);
                let loaded =
                    timeout(limit.max(10 * STUCK_AFTER), node.ask(None, &Value::Null)).await;
                let Ok(loaded) = loaded else {
                    return Err(ActionError::new(
                        StatusCode::GATEWAY_TIMEOUT,
                        "actions.js never finished loading",
                    ));
                };
                loaded.map_err(|_| ended())?;
                *current = Some((node.clone(), code_version));
                node
            }
        };
        let result = node.ask(Some(&call.action), &call.args);
        Ok((node, result))
    }

    /// Forgets the child if its code has changed, it is stuck, or it has exited.
    /// The next call starts another.
    async fn retire_if_unfit(&self, current: &mut Option<(Arc<NodeProcess>, CodeVersion)>) {
        let Some((node, code_version)) = current else {
            return;
        };
        let is_usable =
            *code_version == self.code_version() && is_responsive(node).await && !node.is_retired();
        if !is_usable {
            *current = None;
        }
    }

    fn start(&self) -> Result<NodeProcess, ActionError> {
        if !self.dist.join("actions.js").is_file() {
            return Err(not_possible("there is no server/dist/actions.js"));
        }
        let node = self
            .env
            .find("node")
            .ok_or_else(|| not_possible("actions need Node.js, and there is no `node` on PATH"))?;
        let scratch = self.scratch.get_or_init(|| {
            let scratch = Scratch::new(&self.env)?;
            std::fs::write(
                scratch.path().join("actions.mjs"),
                include_str!("../runner/actions.mjs"),
            )?;
            Ok(scratch)
        });
        let scratch = scratch.as_ref().map_err(not_possible)?.path();
        NodeProcess::start(
            &self.env,
            &[&node, &scratch.join("actions.mjs"), &self.dist, scratch],
        )
        .map_err(not_possible)
    }

    fn code_version(&self) -> CodeVersion {
        let entries = WalkDir::new(&self.dist)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.file_name() != "node_modules");
        let is_code = |entry: &walkdir::DirEntry| {
            entry.path().extension().is_some_and(|kind| {
                ["js", "mjs", "cjs", "json", "wasm", "node"]
                    .iter()
                    .any(|code| kind == *code)
            })
        };
        entries
            .flatten()
            .filter(is_code)
            .filter_map(|entry| entry.metadata().ok())
            .map(|file| (file.ino(), file.ctime(), file.ctime_nsec()))
            .collect()
    }
}
