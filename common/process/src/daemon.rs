//! A daemon behind a private Unix socket: one JSON line each way for each call.
//!
//! The caller binds the socket and hands it to the daemon as stdin, so nobody waits
//! for a daemon to become ready.

use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracing::{debug, debug_span};

use crate::scratch::{lock_folder, runtime_folder};
use crate::{ProcessEnv, exec, logging, tree};

const BUILD: &str = env!("CARGO_PKG_VERSION");

/// Why a call got no answer.
#[derive(Debug, thiserror::Error)]
pub enum Unanswered {
    #[error("no daemon is running")]
    Absent,
    #[error("the daemon ended before it answered")]
    Died,
    #[error("the daemon does not answer")]
    Silent,
    #[error("the daemon was started by another version of this program")]
    OtherBuild,
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    build: String,
    body: T,
    /// In a call, the caller's log filter. In an answer, what was logged under it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    log: Option<String>,
}

/// Who receives what is logged while a call is answered.
#[derive(Clone, Copy)]
enum LogTo {
    Caller,
    OwnProcess,
}

/// Where one daemon listens, whether or not it runs.
pub struct Address {
    socket: PathBuf,
}

impl Address {
    /// The socket of this name, in the runtime folder that `env` names.
    pub fn in_env(env: &ProcessEnv, name: &str) -> io::Result<Self> {
        Ok(Self::at(
            runtime_folder(Some(env))?.join(format!("{name}.sock")),
        ))
    }

    pub fn at(socket: PathBuf) -> Self {
        Self { socket }
    }

    /// Answers calls here, in this process, for as long as `work` takes.
    ///
    /// The callers may be fenced, so they receive nothing of this process's log.
    pub fn answer_during<T>(
        &self,
        service: &impl Service,
        work: impl FnOnce() -> T,
    ) -> io::Result<T> {
        let listener = UnixListener::bind(&self.socket)?;
        let (stopped, stop) = UnixStream::pair()?;
        Ok(thread::scope(|scope| {
            scope.spawn(move || {
                loop {
                    let mut ready = [
                        PollFd::new(&listener, PollFlags::IN),
                        PollFd::new(&stopped, PollFlags::IN),
                    ];
                    let _ = poll(&mut ready, None);
                    let [called, is_over] = ready.map(|source| !source.revents().is_empty());
                    if is_over {
                        return;
                    } else if called && let Ok((stream, _)) = listener.accept() {
                        scope
                            .spawn(move || answer_and_hang_up(service, &stream, LogTo::OwnProcess));
                    }
                }
            });
            let _stop = stop;
            work()
        }))
    }

    pub fn is_listening(&self) -> bool {
        UnixStream::connect(&self.socket).is_ok()
    }

    /// Starts the helper program in `mode`, unless a daemon listens here already.
    pub fn start(&self, env: &ProcessEnv, mode: &str) -> io::Result<()> {
        let _starting = lock_folder(self.socket.parent().unwrap_or(&self.socket))?;
        if self.is_listening() {
            return Ok(());
        }
        let _span = debug_span!("start_daemon", mode).entered();
        let _ = fs::remove_file(&self.socket);
        let listener = OwnedFd::from(UnixListener::bind(&self.socket)?);
        let mut helper = env.helper(mode);
        exec::inherit_only_stdio(&mut helper);
        let mut daemon = helper
            .current_dir("/")
            .stdin(listener)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        // A caller that lives long must not collect zombies.
        thread::spawn(move || daemon.wait());
        Ok(())
    }

    pub fn call<A: DeserializeOwned>(
        &self,
        call: &impl Serialize,
        timeout: Duration,
    ) -> Result<A, Unanswered> {
        let stream = UnixStream::connect(&self.socket).map_err(|_| Unanswered::Absent)?;
        stream.set_read_timeout(Some(timeout))?;
        stream.set_write_timeout(Some(timeout))?;
        let _span = debug_span!("call_daemon").entered();
        let answer: Envelope<A> = send(&stream, call, logging::own_filter())
            .and_then(|()| receive(&stream))
            .map_err(|error| match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => Unanswered::Silent,
                ErrorKind::InvalidData => Unanswered::OtherBuild,
                _ => Unanswered::Died,
            })
            .inspect_err(|why| debug!("{why}"))?;
        if let Some(lines) = &answer.log {
            logging::relay(lines);
        }
        Ok(answer.body)
    }

    /// Calls the daemon, starting it if need be. One that does not answer is replaced, once.
    pub fn start_and_call<A: DeserializeOwned>(
        &self,
        env: &ProcessEnv,
        mode: &str,
        call: &impl Serialize,
        timeout: Duration,
    ) -> Result<A, Unanswered> {
        let attempt = || {
            self.start(env, mode)?;
            self.call(call, timeout)
        };
        attempt().or_else(|_| {
            self.evict(mode);
            attempt()
        })
    }

    /// Kills a daemon that cannot be asked to stop, and forgets its socket.
    pub fn evict(&self, mode: &str) {
        // For a moment the peer is the caller that bound the socket, and that must be spared.
        let daemon = UnixStream::connect(&self.socket)
            .ok()
            .and_then(|stream| crate::system::peer_in_mode(&stream, mode));
        if let Some(daemon) = daemon {
            tree::kill(daemon);
        }
        let _ = fs::remove_file(&self.socket);
    }
}

/// Set when nobody waits for a call's answer any more.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What a daemon does. Calls arrive on threads of their own.
pub trait Service: Send + Sync + 'static {
    type Call: DeserializeOwned;
    type Answer: Serialize;

    fn answer(&self, call: Self::Call, cancel: &Cancel) -> Self::Answer;

    /// Masks a call's log before it goes to the caller, who does not yet know the
    /// secrets that the call found.
    fn mask_log(_answer: &Self::Answer, lines: String) -> String {
        lines
    }

    /// Whether there is nothing left to keep alive. Asked after each call, and now and then.
    fn is_finished(&self) -> bool;

    /// Ends whatever is still alive.
    fn shut_down(&self);
}

/// A daemon's own main: serves the socket on stdin until the service is finished or
/// has had no call for `idle`.
pub fn serve(service: Arc<impl Service>, idle: Duration) -> io::Result<()> {
    const POLL_INTERVAL: Timespec = Timespec {
        tv_sec: 1,
        tv_nsec: 0,
    };
    rustix::process::setsid()?;
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    // Listening again makes this process, not the one that bound the socket, the
    // peer that callers see.
    rustix::net::listen(&listener, 128)?;
    let (mut answered, answering) = UnixStream::pair()?;
    let answering = Arc::new(answering);
    let calls = Arc::new(AtomicUsize::new(0));
    let mut last_call = Instant::now();
    loop {
        let mut ready = [
            PollFd::new(&listener, PollFlags::IN),
            PollFd::new(&answered, PollFlags::IN),
        ];
        let _ = poll(&mut ready, Some(&POLL_INTERVAL));
        let [called, finished] = ready.map(|source| !source.revents().is_empty());
        if called && let Ok((stream, _)) = listener.accept() {
            let service = service.clone();
            let answering = answering.clone();
            let calls = calls.clone();
            calls.fetch_add(1, Ordering::SeqCst);
            thread::spawn(move || {
                answer_and_hang_up(&*service, &stream, LogTo::Caller);
                calls.fetch_sub(1, Ordering::SeqCst);
                let _ = (&*answering).write(&[0]);
            });
            continue;
        }
        if finished {
            let _ = answered.read(&mut [0; 64]);
            last_call = Instant::now();
        }
        if calls.load(Ordering::SeqCst) == 0
            && (service.is_finished() || last_call.elapsed() > idle)
        {
            if let Some(socket) = listener.local_addr()?.as_pathname() {
                let _ = fs::remove_file(socket);
            }
            service.shut_down();
            return Ok(());
        }
    }
}

fn answer_and_hang_up(service: &impl Service, stream: &UnixStream, log_to: LogTo) {
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        answer(service, stream, log_to)
    }));
    let _ = stream.shutdown(std::net::Shutdown::Both);
}

fn answer<S: Service>(service: &S, stream: &UnixStream, log_to: LogTo) -> io::Result<()> {
    let call: Envelope<S::Call> = match receive(stream) {
        Ok(call) => call,
        // No caller can read this as an answer, so it learns that the builds differ.
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            return writeln!(&*stream, "{BUILD}");
        }
        Err(error) => return Err(error),
    };
    let cancel = Cancel::default();
    let mut caller = stream.try_clone()?;
    let hung_up = cancel.clone();
    thread::spawn(move || {
        let _ = caller.read(&mut [0]);
        hung_up.set();
    });
    let filter = match log_to {
        LogTo::Caller => call.log.and_then(|filter| filter.parse().ok()),
        LogTo::OwnProcess => None,
    };
    let Some(filter) = filter else {
        return send(stream, &service.answer(call.body, &cancel), None);
    };
    let (answer, lines) = logging::capture(&filter, || {
        debug_span!("daemon").in_scope(|| service.answer(call.body, &cancel))
    });
    send(stream, &answer, Some(S::mask_log(&answer, lines)))
}

fn send(mut stream: &UnixStream, body: &impl Serialize, log: Option<String>) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Envelope {
        build: BUILD.to_owned(),
        body,
        log,
    })?;
    line.push(b'\n');
    stream.write_all(&line)
}

fn receive<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<Envelope<T>> {
    let mut line = Vec::new();
    BufReader::with_capacity(1 << 16, stream).read_until(b'\n', &mut line)?;
    if !line.ends_with(b"\n") {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    match serde_json::from_slice::<Envelope<T>>(&line) {
        Ok(envelope) if envelope.build == BUILD => Ok(envelope),
        _ => Err(ErrorKind::InvalidData.into()),
    }
}
