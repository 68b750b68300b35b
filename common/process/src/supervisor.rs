//! A program that may fork runs under a supervisor:
//! a subreaper that ends the whole tree when its owner's socket closes.
//!
//! The owner passes the program's three streams over that socket.
//! The supervisor answers with fixed-size notices.

use std::ffi::{OsStr, OsString};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, FdFlags};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use rustix::process::{Pid, Signal, WaitOptions};
use tracing::debug_span;

use crate::{Attention, FENCED_MODE, Fence, ProcessEnv, SUPERVISOR_MODE, exec, system, tree};

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Exited(i32),
    Signalled(i32),
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with status {code}"),
            Self::Signalled(signal) => write!(f, "was ended by signal {signal}"),
        }
    }
}

/// A program's stdin, stdout and stderr. If stderr is a terminal, it becomes the controlling one.
pub type Streams<'a> = [BorrowedFd<'a>; 3];

const STARTED: u8 = b'+';
const FAILED: u8 = b'!';
const EXITED: u8 = b'x';
const SIGNALLED: u8 = b's';

/// A running program. Dropping it ends the program and everything that the program started.
pub struct Supervised {
    supervisor: Child,
    socket: UnixStream,
    status: Option<Status>,
}

impl Supervised {
    /// Starts `command`, with no shell. The error is the one that `exec` gave.
    pub fn start(
        env: &ProcessEnv,
        command: &[impl AsRef<OsStr>],
        streams: Streams,
    ) -> io::Result<Self> {
        // Arguments may hold secrets that the registry does not know.
        let program = command.first().map(AsRef::as_ref).unwrap_or_default();
        let _span = debug_span!("start_process", program = %program.display()).entered();
        let (socket, theirs) = UnixStream::pair()?;
        let mut helper = env.helper(if env.fence().is_some() {
            FENCED_MODE
        } else {
            SUPERVISOR_MODE
        });
        helper.args(env.fence().map(serde_json::to_string).transpose()?);
        // Its own group keeps it alive through a Ctrl+C that ends its owner, so
        // that it can clean up.
        helper
            .args(command)
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut started = Self {
            supervisor: helper.spawn()?,
            socket,
            status: None,
        };
        drop(helper);
        send_streams(&started.socket, streams)?;
        match started.notice()? {
            (STARTED, _) => Ok(started),
            (_, errno) => Err(io::Error::from_raw_os_error(errno)),
        }
    }

    /// The program's status, waiting at most `timeout` for it to end.
    pub fn status(&mut self, timeout: Duration) -> Option<Status> {
        let timeout = Timespec::try_from(timeout).ok();
        if self.status.is_none()
            && poll(
                &mut [PollFd::new(&self.socket, PollFlags::IN)],
                timeout.as_ref(),
            ) == Ok(1)
        {
            self.status = Some(match self.notice() {
                Ok((EXITED, code)) => Status::Exited(code),
                Ok((_, signal)) => Status::Signalled(signal),
                Err(_) => Status::Signalled(Signal::KILL.as_raw()),
            });
        }
        self.status
    }

    /// The program, if it still runs, and all that it started.
    pub fn processes(&self) -> Vec<u32> {
        tree::descendants(self.supervisor.id())
    }

    /// What they are doing at this moment, and whether any waits for `terminal`.
    pub fn attention(&self, terminal: BorrowedFd) -> Attention {
        system::attention(self.supervisor.id(), terminal)
    }

    /// Asks the whole tree to end, and gives the program `timeout` to do so.
    pub fn terminate(&mut self, timeout: Duration) {
        for process in self
            .processes()
            .into_iter()
            .filter_map(|process| Pid::from_raw(process as i32))
        {
            let _ = rustix::process::kill_process(process, Signal::TERM);
        }
        self.status(timeout);
    }

    /// Kills the whole tree, and returns once it is gone.
    pub fn end(&mut self) {
        if matches!(self.supervisor.try_wait(), Ok(Some(_))) {
            return;
        }
        let _span = debug_span!("end_process").entered();
        let _ = self.socket.shutdown(Shutdown::Write);
        let _ = self.supervisor.wait();
    }

    fn notice(&mut self) -> io::Result<(u8, i32)> {
        let mut bytes = [0; 5];
        self.socket.read_exact(&mut bytes)?;
        let [kind, number @ ..] = bytes;
        Ok((kind, i32::from_le_bytes(number)))
    }
}

/// Becomes readable when the program ends.
impl AsFd for Supervised {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.end();
    }
}

/// As [`supervise`], inside the fence that is the first argument.
pub fn supervise_fenced(arguments: &[OsString]) -> io::Result<()> {
    let (fence, command) = arguments.split_first().ok_or(Errno::INVAL)?;
    system::enter(&serde_json::from_slice::<Fence>(fence.as_encoded_bytes())?)?;
    supervise(command)
}

/// The supervisor's own main: runs `command` for the owner at the other end of stdin.
pub fn supervise(command: &[OsString]) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    system::adopt_orphans()?;
    let program = match launch(command, receive_streams(&socket)?) {
        Ok(program) => program,
        Err(error) => {
            return notify(
                &socket,
                FAILED,
                error.raw_os_error().unwrap_or(Errno::INVAL.raw_os_error()),
            );
        }
    };
    let _ = notify(&socket, STARTED, 0);
    let mut owner = socket.try_clone()?;
    thread::spawn(move || {
        let _ = owner.read(&mut [0]);
        // Again and again, because a process may fork between the listing and the kill.
        loop {
            for process in tree::descendants(std::process::id()) {
                tree::kill(process);
            }
            thread::sleep(Duration::from_millis(2));
        }
    });
    loop {
        match rustix::process::wait(WaitOptions::empty()) {
            Ok(Some((ended, status))) if ended == program => {
                let _ = match status.terminating_signal() {
                    Some(signal) => notify(&socket, SIGNALLED, signal),
                    None => notify(&socket, EXITED, status.exit_status().unwrap_or_default()),
                };
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_no_child_is_left) => break,
        }
    }
    system::end_orphans(program, &socket);
    Ok(())
}

fn launch(command: &[OsString], [stdin, stdout, stderr]: [OwnedFd; 3]) -> io::Result<Pid> {
    let (program, arguments) = command.split_first().ok_or(Errno::NOENT)?;
    let mut command = Command::new(program);
    exec::lead_session(&mut command, rustix::termios::isatty(&stderr));
    Ok(Pid::from_child(
        &command
            .args(arguments)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr)
            .spawn()?,
    ))
}

fn notify(mut socket: &UnixStream, kind: u8, number: i32) -> io::Result<()> {
    socket.write_all(&[&[kind][..], &number.to_le_bytes()].concat())
}

fn send_streams(socket: &UnixStream, streams: Streams) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&streams));
    rustix::net::sendmsg(
        socket,
        &[IoSlice::new(&[0])],
        &mut attached,
        SendFlags::empty(),
    )?;
    Ok(())
}

fn receive_streams(socket: &UnixStream) -> io::Result<[OwnedFd; 3]> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    rustix::net::recvmsg(
        socket,
        &mut [IoSliceMut::new(&mut [0])],
        &mut attached,
        RecvFlags::empty(),
    )?;
    let streams: Vec<OwnedFd> = match attached.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(streams)) => streams.collect(),
        _ => Vec::new(),
    };
    for stream in &streams {
        rustix::io::fcntl_setfd(stream, FdFlags::CLOEXEC)?;
    }
    streams
        .try_into()
        .map_err(|_| io::Error::other("the owner sent no streams"))
}
