//! Lends a turn a copy of the person's sign-in, and keeps the two in step.
//!
//! A keeper does that, in a process of its own, so that it outlives a worker that is killed.
//! The copy lies in the crew
//! home, so that if the keeper is killed too, the next worker carries a refreshed sign-in back.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crew_evidence::files::{self, Limit};
use crew_evidence::{Context, Secrets};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Preset;
use super::credentials::{learn_credentials, without_withheld};
use super::sign_in::{History, SignIn, Tokens, Transfer};

/// The hidden mode that a helper program must answer by calling [`keep_sign_in`].
pub const SIGN_IN_MODE: &str = "__keep-sign-in";

const COPIES_FOLDER: &str = "sign-ins";
const STATE_FILE: &str = "terms.json";
/// The agent's own folder, within the copy's.
const AGENT_FOLDER: &str = "agent";
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// An agent refreshes a few minutes before its token runs out.
const EARLY_REFRESH: u64 = 600;
/// One that has not refreshed so many seconds after it had to is not using its sign-in.
const LATE_REFRESH: u64 = 60;
/// The agent of a worker that was killed may write for a moment longer.
const LAST_WRITES: Duration = Duration::from_secs(1);
const SIGNAL: u8 = b'.';

/// The worker's side. Dropping it carries the sign-in back and removes the copy.
pub struct SignInCopy {
    folder: PathBuf,
    original: PathBuf,
    secrets: Secrets,
    keeper: Child,
    socket: UnixStream,
    _in_use: File,
}

/// What a keeper, or a later worker, needs to know.
#[derive(Serialize, Deserialize)]
struct KeeperState {
    preset: Preset,
    original: PathBuf,
    turn_seconds: u64,
    history: History,
}

impl SignInCopy {
    /// Returns once the copy is there.
    /// That waits for any other turn that may be about to refresh the same token.
    pub fn begin(
        preset: Preset,
        original: &Path,
        turn: Duration,
        context: &Context,
    ) -> io::Result<Self> {
        recover_sign_ins(context.home());
        let copies = context.home().join(COPIES_FOLDER);
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&copies)?;
        let folder = tempfile::Builder::new()
            .prefix("loan-")
            .tempdir_in(copies)?
            .keep();
        let in_use = mark_in_use(&folder)?;
        fs::create_dir(folder.join(AGENT_FOLDER))?;
        let original = original.to_owned();
        let state = KeeperState {
            preset,
            original: original.clone(),
            turn_seconds: turn.as_secs(),
            history: History::default(),
        };
        state.save(&folder)?;

        let (socket, theirs) = UnixStream::pair()?;
        let mut command = context.env().helper(SIGN_IN_MODE);
        command.arg(&folder).current_dir("/").process_group(0);
        let keeper = command
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        drop(command);
        let mut lent = Self {
            folder,
            original,
            secrets: context.secrets().clone(),
            keeper,
            socket,
            _in_use: in_use,
        };
        let _span = tracing::debug_span!("wait_for_sign_in").entered();
        lent.socket.set_read_timeout(Some(POLL_INTERVAL))?;
        loop {
            match poll_socket(&mut lent.socket) {
                SocketEvent::Signal => break,
                SocketEvent::End => return Err(io::Error::other("it could not be copied")),
                SocketEvent::Nothing if context.cancel().is_set() => {
                    return Err(ErrorKind::Interrupted.into());
                }
                SocketEvent::Nothing => {}
            }
        }
        tracing::debug!("the keeper has copied the sign-in");
        lent.learn_tokens();
        Ok(lent)
    }

    pub fn agent_folder(&self) -> PathBuf {
        self.folder.join(AGENT_FOLDER)
    }

    fn learn_tokens(&self) {
        if let Ok(file) = read_json(&self.original) {
            learn_credentials(&file, &self.secrets);
        }
    }
}

impl Drop for SignInCopy {
    fn drop(&mut self) {
        let _ = self.socket.write_all(&[SIGNAL]);
        if !self.keeper.wait().is_ok_and(|status| status.success()) {
            let _ = finish(&self.folder);
        }
        self.learn_tokens();
    }
}

/// Takes back the copies whose worker and keeper were both killed.
pub fn recover_sign_ins(home: &Path) {
    for entry in fs::read_dir(home.join(COPIES_FOLDER))
        .into_iter()
        .flatten()
        .flatten()
    {
        let folder = entry.path();
        if folder.join(STATE_FILE).exists()
            && let Ok(unused) = File::open(&folder)
            && unused.try_lock().is_ok()
        {
            let _ = finish(&folder);
        }
    }
}

/// The keeper's own main. Its worker is at the other end of stdin.
pub fn keep_sign_in(folder: &Path) -> io::Result<()> {
    let mut worker = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    worker.set_read_timeout(Some(POLL_INTERVAL))?;
    let _in_use = mark_in_use(folder)?;
    let mut state = KeeperState::load(folder)?;
    // Turns on every crew home of this machine lock the same folder, and so refresh one at a time.
    let refreshing = File::open(state.original.parent().unwrap_or(&state.original))?;
    while state.may_refresh_soon()
        && matches!(refreshing.try_lock(), Err(fs::TryLockError::WouldBlock))
    {
        if poll_socket(&mut worker) != SocketEvent::Nothing {
            return finish(folder);
        }
    }
    state.lend(folder)?;
    let _ = worker.write_all(&[SIGNAL]);

    let lent = state.history.newest().cloned();
    let refresh_due = lent
        .as_ref()
        .and_then(|tokens| tokens.expiry)
        .unwrap_or(0)
        .max(now());
    let mut stop_at = None;
    while stop_at.is_none_or(|last| Instant::now() < last) {
        // A file that is being written just now is read at the next poll.
        let _ = state.exchange(folder);
        let is_refreshed = state.history.newest() != lent.as_ref();
        if is_refreshed
            || !state.runs_out_in_the_turn(lent.as_ref())
            || now() > refresh_due + LATE_REFRESH
        {
            let _ = refreshing.unlock();
        }
        match poll_socket(&mut worker) {
            SocketEvent::Nothing => {}
            SocketEvent::Signal => break,
            SocketEvent::End => {
                stop_at.get_or_insert(Instant::now() + LAST_WRITES);
                std::thread::sleep(POLL_INTERVAL);
            }
        }
    }
    finish(folder)
}

/// Carries the sign-in back for the last time. The copy goes only once that has worked.
fn finish(folder: &Path) -> io::Result<()> {
    KeeperState::load(folder)?.exchange(folder)?;
    fs::remove_dir_all(folder)
}

impl KeeperState {
    fn load(folder: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(folder.join(STATE_FILE))?)?)
    }

    fn save(&self, folder: &Path) -> io::Result<()> {
        files::replace(&folder.join(STATE_FILE), serde_json::to_vec(self)?)
    }

    fn copy_in(&self, folder: &Path) -> PathBuf {
        folder
            .join(AGENT_FOLDER)
            .join(self.preset.spec().sign_in.file)
    }

    fn may_refresh_soon(&self) -> bool {
        match read_json(&self.original).map(|file| self.preset.spec().sign_in.read(&file)) {
            Ok(SignIn::Whole(tokens)) => self.runs_out_in_the_turn(Some(&tokens)),
            _ => false,
        }
    }

    fn runs_out_in_the_turn(&self, tokens: Option<&Tokens>) -> bool {
        let is_soon = |expiry: u64| expiry < now() + self.turn_seconds + EARLY_REFRESH;
        self.preset.spec().sign_in.rotates
            && tokens.is_some_and(|tokens| tokens.expiry.is_none_or(is_soon))
    }

    fn lend(&mut self, folder: &Path) -> io::Result<()> {
        let file = read_json(&self.original)?;
        if let SignIn::Whole(tokens) = self.preset.spec().sign_in.read(&file) {
            self.history.note(tokens, &Transfer::ToTheTurn);
            self.save(folder)?;
        }
        files::replace_privately(
            &self.copy_in(folder),
            without_withheld(file, self.preset).to_string(),
        )
    }

    /// Copies the newer sign-in over the older, whichever way that is.
    fn exchange(&mut self, folder: &Path) -> io::Result<()> {
        let format = &self.preset.spec().sign_in;
        let copy = self.copy_in(folder);
        // A role could have put a link or a pipe there.
        let is_a_file = fs::symlink_metadata(&copy).is_ok_and(|found| found.is_file());
        if !is_a_file || !self.original.exists() {
            return Ok(());
        }
        let Ok(mut turns) = read_json(&copy) else {
            return Ok(());
        };
        let mut persons = read_json(&self.original)?;
        let Some((tokens, transfer)) = self
            .history
            .next(&format.read(&persons), &format.read(&turns))
        else {
            return Ok(());
        };
        match transfer {
            Transfer::ToThePerson => {
                format.copy_tokens(&turns, &mut persons);
                files::replace_privately(&self.original, persons.to_string())?;
            }
            Transfer::ToTheTurn => {
                format.copy_tokens(&persons, &mut turns);
                files::replace_privately(&copy, turns.to_string())?;
            }
        }
        self.history.note(tokens, &transfer);
        self.save(folder)
    }
}

#[derive(PartialEq)]
enum SocketEvent {
    Nothing,
    Signal,
    End,
}

/// Waits for one poll interval at most.
fn poll_socket(socket: &mut UnixStream) -> SocketEvent {
    match socket.read(&mut [0]) {
        Ok(1..) => SocketEvent::Signal,
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            SocketEvent::Nothing
        }
        Ok(0) | Err(_) => SocketEvent::End,
    }
}

fn mark_in_use(folder: &Path) -> io::Result<File> {
    let mark = File::open(folder)?;
    mark.lock_shared()?;
    Ok(mark)
}

fn read_json(file: &Path) -> io::Result<Value> {
    Ok(serde_json::from_slice(
        &files::read_bytes(file, file, Limit::SETTINGS).map_err(io::Error::other)?,
    )?)
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs())
}
