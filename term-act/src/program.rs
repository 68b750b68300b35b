//! A running program, and the terminals or pipes that it is wired to.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use crew_evidence::text::counted;
use crew_process::{Attention, ProcessEnv, Status, Supervised};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::pty;
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios, Winsize,
};

use crate::request::Size;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wiring {
    /// A terminal for stdout and another for the rest. It must be that way round:
    /// less hangs otherwise.
    TwoTerminals,
    OneTerminal,
    Pipes,
    /// Pipes, with nobody reading stdout, as after `| head`.
    ClosedPipe,
}

/// How the terminal treats input.
#[derive(Clone, Copy)]
pub struct LineDiscipline {
    /// It collects a whole line before the program sees any of it.
    pub by_line: bool,
    pub echoes: bool,
}

impl LineDiscipline {
    /// What a program that ends with these settings has not put back.
    pub fn unrestored(self) -> Option<&'static str> {
        (!self.echoes || !self.by_line).then_some("the terminal raw")
    }
}

/// We keep the program's end open too, so that its output is never lost to a hang-up.
struct Pty {
    ours: File,
    theirs: OwnedFd,
}

pub struct Program {
    pub supervised: Supervised,
    /// The controlling terminal first.
    ptys: Vec<Pty>,
    outputs: Vec<(Stream, File)>,
    /// Input that the terminal has had no room for yet.
    unsent: Vec<u8>,
    stdout_modes: Option<Termios>,
    buffer: Box<[u8]>,
}

impl Wiring {
    pub fn is_piped(self) -> bool {
        matches!(self, Self::Pipes | Self::ClosedPipe)
    }
}

impl Pty {
    fn open(size: Size) -> io::Result<Self> {
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let ours = rustix::fs::open("/dev/ptmx", flags, Mode::empty())?;
        pty::grantpt(&ours)?;
        pty::unlockpt(&ours)?;
        let theirs = rustix::fs::open(pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
        let mut modes = termios::tcgetattr(&theirs)?;
        modes.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
        let opened = Self {
            ours: ours.into(),
            theirs,
        };
        opened.resize(size)?;
        Ok(opened)
    }

    fn resize(&self, size: Size) -> io::Result<()> {
        Ok(termios::tcsetwinsize(
            &self.ours,
            Winsize {
                ws_row: size.rows,
                ws_col: size.columns,
                ws_xpixel: 0,
                ws_ypixel: 0,
            },
        )?)
    }
}

/// A pipe that gives the file's bytes and then ends.
/// A terminal would take some of them for signals and edits.
fn feed(mut file: File) -> io::Result<OwnedFd> {
    let (reader, mut writer) = io::pipe()?;
    std::thread::spawn(move || io::copy(&mut file, &mut writer));
    Ok(reader.into())
}

impl Program {
    pub fn start(
        env: &ProcessEnv,
        command: &[String],
        wiring: Wiring,
        size: Size,
        stdin: Option<File>,
    ) -> io::Result<Self> {
        let mut ptys = Vec::new();
        let mut outputs = Vec::new();
        let mut ends = Vec::new();
        let streams = if wiring == Wiring::OneTerminal {
            &[Stream::Out][..]
        } else {
            &[Stream::Err, Stream::Out]
        };
        for &stream in streams {
            let (ours, theirs) = if wiring.is_piped() {
                let (ours, theirs) = io::pipe()?;
                (File::from(OwnedFd::from(ours)), OwnedFd::from(theirs))
            } else {
                let pty = Pty::open(size)?;
                let copies = (pty.ours.try_clone()?, pty.theirs.try_clone()?);
                ptys.push(pty);
                copies
            };
            rustix::io::ioctl_fionbio(&ours, true)?;
            if wiring == Wiring::ClosedPipe && stream == Stream::Out {
                drop(ours);
            } else {
                outputs.push((stream, ours));
            }
            ends.push(theirs);
        }
        let stdin = match (stdin, ptys.first()) {
            (Some(file), _) => feed(file)?,
            (None, Some(pty)) => pty.theirs.try_clone()?,
            (None, None) => File::open("/dev/null")?.into(),
        };
        let stdout_modes = ptys
            .get(1)
            .map(|pty| termios::tcgetattr(&pty.theirs))
            .transpose()?;
        let supervised = Supervised::start(
            env,
            command,
            [stdin.as_fd(), ends[ends.len() - 1].as_fd(), ends[0].as_fd()],
        )?;
        Ok(Self {
            supervised,
            ptys,
            outputs,
            unsent: Vec::new(),
            stdout_modes,
            buffer: vec![0; 1 << 18].into(),
        })
    }

    pub fn status(&mut self) -> Option<Status> {
        self.supervised.status(Duration::ZERO)
    }

    /// Waits at most `max_wait` for output or the program's end, and hands over what there is.
    /// False if there was none.
    pub fn read(
        &mut self,
        max_wait: Duration,
        mut take: impl FnMut(Stream, &[u8]) -> String,
    ) -> bool {
        let mut sources: Vec<PollFd> = self
            .outputs
            .iter()
            .map(|(_, output)| PollFd::new(output, PollFlags::IN))
            .collect();
        sources.push(PollFd::new(&self.supervised, PollFlags::IN));
        if !self.unsent.is_empty()
            && let Some(pty) = self.ptys.first()
        {
            sources.push(PollFd::new(&pty.ours, PollFlags::OUT));
        }
        let _ = poll(&mut sources, Timespec::try_from(max_wait).ok().as_ref());
        let mut ready = sources
            .iter()
            .map(|source| !source.revents().is_empty())
            .collect::<Vec<_>>()
            .into_iter();
        let mut has_read = false;
        let mut answers = String::new();
        self.outputs.retain_mut(|(stream, output)| {
            let (length, is_open) = if ready.next() == Some(true) {
                fill(output, &mut self.buffer)
            } else {
                (0, true)
            };
            if length > 0 {
                has_read = true;
                answers += &take(*stream, &self.buffer[..length]);
            }
            is_open
        });
        self.share_modes();
        // A program that floods us with queries and reads no answer must not fill our memory.
        if self.unsent.len() >= 1 << 20 {
            answers.clear();
        }
        self.send(answers.as_bytes());
        has_read
    }

    /// Queues input, and writes what the terminal has room for.
    pub fn send(&mut self, bytes: &[u8]) {
        let Some(pty) = self.ptys.first_mut() else {
            return;
        };
        self.unsent.extend_from_slice(bytes);
        if !self.unsent.is_empty() {
            let written = pty.ours.write(&self.unsent).unwrap_or(0);
            self.unsent.drain(..written);
        }
    }

    /// Whether some input has yet to be read.
    /// Asking also makes the kernel deliver what is on its way.
    pub fn has_unread_input(&self) -> bool {
        let is_waiting = |pty: &Pty| {
            poll(
                &mut [PollFd::new(&pty.theirs, PollFlags::IN)],
                Some(&Timespec::default()),
            ) == Ok(1)
        };
        !self.unsent.is_empty() || self.ptys.first().is_some_and(is_waiting)
    }

    pub fn discipline(&self) -> Option<LineDiscipline> {
        let modes = termios::tcgetattr(&self.ptys.first()?.theirs)
            .ok()?
            .local_modes;
        Some(LineDiscipline {
            by_line: modes.contains(LocalModes::ICANON),
            echoes: modes.contains(LocalModes::ECHO),
        })
    }

    pub fn resize(&self, size: Size) -> io::Result<()> {
        for pty in &self.ptys {
            pty.resize(size)?;
        }
        Ok(())
    }

    pub fn signal_foreground(&self, signal: Signal) -> io::Result<()> {
        if let Some(pty) = self.ptys.first() {
            let group = termios::tcgetpgrp(&pty.ours)?;
            rustix::process::kill_process_group(group, signal)?;
        }
        Ok(())
    }

    /// What becomes readable when there is output or the program ends, for a thread that
    /// waits without holding it.
    pub fn wake_fds(&self) -> io::Result<Vec<OwnedFd>> {
        self.outputs
            .iter()
            .map(|(_, output)| output.as_fd())
            .chain([self.supervised.as_fd()])
            .map(|source| source.try_clone_to_owned())
            .collect()
    }

    /// Ends the whole tree and hands over its last output.
    /// Returns a note if the program had left others running.
    pub fn end(&mut self, mut take: impl FnMut(Stream, &[u8]) -> String) -> Option<String> {
        let left = if self.status().is_some() {
            self.supervised.processes().len()
        } else {
            0
        };
        self.supervised.end();
        while self.read(Duration::ZERO, &mut take) {}
        (left > 0).then(|| {
            format!(
                "it left {} running, now ended",
                counted(left, "background job")
            )
        })
    }

    pub fn attention(&self) -> Attention {
        self.ptys.first().map_or_else(Attention::default, |pty| {
            self.supervised.attention(pty.theirs.as_fd())
        })
    }

    /// Curses sets its modes on stdout and reads stdin, taking them for one terminal.
    fn share_modes(&mut self) {
        let [input, output] = &self.ptys[..] else {
            return;
        };
        let Some(known) = &mut self.stdout_modes else {
            return;
        };
        let Ok(modes) = termios::tcgetattr(&output.theirs) else {
            return;
        };
        let for_input = |modes: &Termios| {
            (
                modes.input_modes,
                modes.local_modes,
                [SpecialCodeIndex::VMIN, SpecialCodeIndex::VTIME]
                    .map(|code| modes.special_codes[code]),
            )
        };
        if for_input(&modes) != for_input(known) {
            let _ = termios::tcsetattr(&input.theirs, OptionalActions::Now, &modes);
            *known = modes;
        }
    }
}

/// Reads what is there, as a terminal gives only 4 KB at a time. Also says whether more may come.
fn fill(output: &mut File, buffer: &mut [u8]) -> (usize, bool) {
    let mut length = 0;
    while length < buffer.len() {
        match output.read(&mut buffer[length..]) {
            Ok(0) => return (length, false),
            Ok(count) => length += count,
            Err(error) => {
                let is_open = matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                );
                return (length, is_open);
            }
        }
    }
    (length, true)
}
