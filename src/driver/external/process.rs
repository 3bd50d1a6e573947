//! A driver's process, with pipes that cannot hold the race up or fill its memory.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::deadline::{Deadline, ExchangeError};
use super::keeper::Keeper;
use super::log::Source;
use crate::text::printable;

/// A longer reply retires the car. A real one has about 100 bytes.
pub const MAX_REPLY_BYTES: usize = 64 << 10;
/// How long a driver has to end by itself, once its input has closed.
const GRACE: Duration = Duration::from_secs(1);

/// Lets this process open as many files as the system allows, up to what any field could need.
/// Each running driver takes four.
pub fn raise_open_file_limit() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a local that outlives the calls.
    unsafe {
        libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit);
        limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(1 << 16));
        libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
    }
}

fn poll(file: RawFd, event: libc::c_short, patience: Duration) -> io::Result<Option<()>> {
    let mut request = libc::pollfd { fd: file, events: event, revents: 0 };
    // SAFETY: the pointer is to one request, which outlives the call.
    Ok((unsafe { libc::poll(&mut request, 1, patience.as_micros().div_ceil(1000) as _) } > 0)
        .then_some(()))
}

pub struct Process {
    keeper: Keeper,
    input: Option<ChildStdin>,
    output: ChildStdout,
    /// Bytes from the driver, of which `unread` have not yet been handed on.
    buffer: Box<[u8]>,
    unread: std::ops::Range<usize>,
    last_words: Receiver<Option<String>>,
    /// Whether a message is unanswered. If so, the driver is ended without grace.
    owes_reply: bool,
}

impl Process {
    pub fn spawn(mut command: Command, log: Source) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut keeper = Keeper::spawn(command)?;
        let child = &mut keeper.child;
        let (Some(input), Some(output), Some(messages)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        // SAFETY: the file is open, and the call takes no pointer.
        unsafe { libc::fcntl(input.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
        let (sender, last_words) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(log.record(messages)))?;
        let (input, buffer) = (Some(input), vec![0; MAX_REPLY_BYTES + 1].into());
        Ok(Self { keeper, input, output, buffer, unread: 0..0, last_words, owes_reply: false })
    }

    pub fn send(&mut self, mut message: &[u8], by: &mut Deadline) -> Result<(), ExchangeError> {
        self.owes_reply = true;
        while let Some(input) = self.input.as_mut().filter(|_| !message.is_empty()) {
            match input.write(message) {
                Ok(length) => message = &message[length..],
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    by.wait("read its input", |time| poll(input.as_raw_fd(), libc::POLLOUT, time))?;
                }
                // It has stopped listening. Its output will show why, the same way each time.
                Err(cause) if cause.kind() == ErrorKind::BrokenPipe => self.input = None,
                Err(cause) => return Err(cause.into()),
            }
        }
        Ok(())
    }

    /// The next reply. `length` finds the end of the first in some bytes, if they hold all of it.
    pub fn receive(
        &mut self,
        by: &mut Deadline,
        length: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<&[u8], ExchangeError> {
        loop {
            if let Some(length) = length(&self.buffer[self.unread.clone()]) {
                self.owes_reply = false;
                self.unread.start += length;
                return Ok(&self.buffer[self.unread.start - length..self.unread.start]);
            }
            if self.unread.len() > MAX_REPLY_BYTES {
                return Err(
                    by.failure(format_args!("sent a reply of over {MAX_REPLY_BYTES} bytes"))
                );
            }
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
            by.wait("answered", |time| poll(self.output.as_raw_fd(), libc::POLLIN, time))?;
            match self.output.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => return Err(by.failure(self.post_mortem()?)),
                Err(cause) => return Err(cause.into()),
                Ok(length) => self.unread.end += length,
            }
        }
    }

    fn post_mortem(&mut self) -> io::Result<String> {
        let ending = self.keeper.wait(GRACE)?.map_or("closed its output".into(), describe);
        self.keeper.kill();
        Ok(match self.last_words.recv_timeout(GRACE) {
            Ok(Some(line)) => format!("{ending} after saying {}", quote(line.as_bytes())),
            _ => ending,
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.input = None;
        if !self.owes_reply {
            let _ = self.keeper.wait(GRACE);
        }
        self.keeper.kill();
        // The log is complete once this has come.
        let _ = self.last_words.recv_timeout(GRACE);
    }
}

fn describe(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return format!("exited with status {}", status.code().unwrap_or_default());
    };
    match signal {
        libc::SIGSEGV | libc::SIGBUS => "crashed (segmentation fault)".into(),
        libc::SIGABRT => "crashed (aborted)".into(),
        libc::SIGFPE => "crashed (arithmetic error)".into(),
        libc::SIGILL => "crashed (illegal instruction)".into(),
        _ => format!("was killed by signal {signal}"),
    }
}

/// The start of a driver's text, fit for a result.
pub fn quote(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let mut letters = text.trim().chars();
    let start: String = letters.by_ref().take(100).collect();
    format!("'{}{}'", printable(&start), if letters.next().is_some() { "…" } else { "" })
}
