//! One Node child, and the calls that are running in it.

use std::collections::HashMap;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crew_process::{ProcessEnv, Supervised};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::OwnedReadHalf;
use tokio::sync::{mpsc, oneshot};

/// It ends when the last call that holds it does.
pub struct NodeProcess {
    _process: Supervised,
    outgoing: mpsc::UnboundedSender<String>,
    calls: Arc<Calls>,
}

#[derive(Default)]
struct Calls {
    last_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<ActionResult>>>,
    is_retired: AtomicBool,
}

#[derive(Deserialize)]
pub struct ActionResult {
    id: u64,
    pub status: u16,
    /// JSON.
    pub body: String,
    retire: bool,
}

impl Calls {
    fn waiting(&self) -> std::sync::MutexGuard<'_, HashMap<u64, oneshot::Sender<ActionResult>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn read_results(self: Arc<Self>, answers: OwnedReadHalf) {
        let mut lines = BufReader::new(answers).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            let Ok(result) = serde_json::from_str::<ActionResult>(&line) else {
                continue;
            };
            self.is_retired.fetch_or(result.retire, Ordering::Relaxed);
            if let Some(caller) = self.waiting().remove(&result.id) {
                let _ = caller.send(result);
            }
        }
        self.is_retired.store(true, Ordering::Relaxed);
        self.waiting().clear();
    }
}

impl NodeProcess {
    /// What handlers print goes to our stderr.
    pub fn start(env: &ProcessEnv, command: &[&Path]) -> io::Result<Self> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let process = Supervised::start(
            env,
            command,
            [
                theirs.as_fd(),
                crew_process::own_stderr(),
                crew_process::own_stderr(),
            ],
        )?;
        ours.set_nonblocking(true)?;
        let (answers, mut writer) = UnixStream::from_std(ours)?.into_split();
        let calls = Arc::new(Calls::default());
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::spawn(calls.clone().read_results(answers));
        // A task of its own, so that a caller who hangs up never leaves half a line.
        tokio::spawn(async move {
            while let Some(line) = queue.recv().await {
                if writer.write_all(line.as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        Ok(Self {
            _process: process,
            outgoing,
            calls,
        })
    }

    /// It has exited, or a handler has asked it to.
    pub fn is_retired(&self) -> bool {
        self.calls.is_retired.load(Ordering::Relaxed)
    }

    /// Sends a call at once. With no action, it is answered as soon as the child is free.
    pub fn ask(&self, action: Option<&str>, args: &Value) -> oneshot::Receiver<ActionResult> {
        let id = self.calls.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (caller, answer) = oneshot::channel();
        self.calls.waiting().retain(|_, caller| !caller.is_closed());
        if !self.is_retired() {
            self.calls.waiting().insert(id, caller);
            let _ = self.outgoing.send(format!(
                "{}\n",
                json!({ "id": id, "action": action, "args": args })
            ));
        }
        answer
    }
}
