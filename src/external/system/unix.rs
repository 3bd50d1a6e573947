//! Linux and macOS: pipes that are polled, a [`Page`] to spare them, and a [`Reaper`] for each driver.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::reaper::Reaper;
use crate::driver::FailureKind;
use crate::external::confine::Jail;
use crate::external::page::{Arrival, Page};

/// Each running driver takes up to ten open files. macOS refuses a higher limit.
const OPEN_FILES: u64 = if cfg!(target_os = "macos") { 10_240 } else { 65_536 };

pub struct Child {
    reaper: Reaper,
    input: Option<ChildStdin>,
    output: ChildStdout,
    page: Option<Page>,
}

impl Child {
    /// Starts `command`, whose standard error is the caller's to set.
    pub fn spawn(mut command: Command, jail: &Jail) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        // Yielding would use up a driver's budget while its rivals think.
        let (page, file) = Page::offer(&mut command, !jail.has_cpu_budget())?.unzip();
        let mut reaper = Reaper::spawn(command, jail, file)?;
        let input = reaper.child.stdin.take().expect("it is piped");
        let output = reaper.child.stdout.take().expect("it is piped");
        rustix::io::ioctl_fionbio(&input, true)?;
        rustix::io::ioctl_fionbio(&output, true)?;
        page.iter().try_for_each(|page| page.name_pipes(&input, &output))?;
        Ok(Self { reaper, input: Some(input), output, page })
    }

    /// The id of the reaper, from which all the driver's processes descend.
    pub fn id(&self) -> u32 {
        self.reaper.child.id()
    }

    /// Whether the page has taken a whole message. If not, it must be [written](Self::write).
    pub fn post(&mut self, message: &[u8]) -> bool {
        self.page.as_mut().is_some_and(|page| page.send(message))
    }

    pub fn write(&mut self, bytes: &[u8], timeout: Duration) -> io::Result<Option<usize>> {
        let input = self.input.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        match input.write(bytes) {
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                is_ready(input, PollFlags::OUT, timeout).map(|_| None)
            }
            written => written.map(Some),
        }
    }

    pub fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        if let Some(page) = &mut self.page {
            match page.receive(buffer, timeout) {
                Arrival::Copied(length) => return Ok(Some(length)),
                Arrival::NotYet => {
                    let has_ended = is_ready(&self.reaper.socket, PollFlags::IN, Duration::ZERO)?;
                    // The driver may have replied just before it ended.
                    return Ok((has_ended && !page.has_reply()).then_some(0));
                }
                Arrival::ByPipe => {}
            }
        }
        match self.output.read(buffer) {
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                let is_ready = is_ready(&self.output, PollFlags::IN, timeout)?;
                is_ready.then(|| self.output.read(buffer)).transpose()
            }
            length => length.map(Some),
        }
    }

    pub fn close_input(&mut self) {
        (self.input, self.page) = (None, None);
    }

    /// How the driver ended, if it does so by itself within `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        self.reaper.wait(timeout)
    }

    pub fn kill(&mut self) {
        self.reaper.kill();
    }
}

fn is_ready(file: &impl AsFd, event: PollFlags, timeout: Duration) -> io::Result<bool> {
    let timeout = timeout.try_into().map_err(io::Error::other)?;
    match poll(&mut [PollFd::new(file, event)], Some(&timeout)) {
        Err(Errno::INTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

/// What happened to a process that did not exit of its own accord.
pub fn describe_crash(status: ExitStatus) -> Option<(FailureKind, String)> {
    use FailureKind::{Crashed, OverLimit};
    Some(match status.signal()? {
        libc::SIGSEGV | libc::SIGBUS => (Crashed, "crashed (segmentation fault)".into()),
        libc::SIGABRT => (Crashed, "crashed (aborted)".into()),
        libc::SIGFPE => (Crashed, "crashed (arithmetic error)".into()),
        libc::SIGILL => (Crashed, "crashed (illegal instruction)".into()),
        libc::SIGXFSZ => (OverLimit, "wrote a file that is over the limit on its size".into()),
        signal => (Crashed, format!("was killed by signal {signal}")),
    })
}

pub fn raise_open_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.unwrap_or(OPEN_FILES).min(OPEN_FILES);
    // If this fails, so may a driver's start, and that is reported.
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit { current: current.map(|now| now.max(wanted)), maximum },
    );
}

pub fn make_executable(path: &std::path::Path) -> io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}
