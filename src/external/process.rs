//! A driver's process, with pipes that cannot hold the race up or fill its memory.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::confine::{Bounds, Jail, Supervisor};
use super::deadline::{Deadline, ExchangeError};
use super::log::LogWriter;
use super::sandbox_dir::WorkingFolder;
use super::system::{Child, describe_crash};
use crate::driver::FailureKind;

/// A longer reply retires the car. A usual reply has about 100 bytes.
const MAX_REPLY_BYTES: usize = 64 << 10;
/// The limit for a reply with debug data. Below it, surplus debug data is only dropped.
const MAX_DEBUG_REPLY_BYTES: usize = 16 << 20;
/// How long a driver has to end by itself, once its input has closed.
const GRACE: Duration = Duration::from_secs(1);

pub struct Process {
    child: Child,
    supervisor: Supervisor,
    pub folder: Option<WorkingFolder>,
    /// Bytes from the driver, of which `unread` have not yet been handed on.
    buffer: Vec<u8>,
    unread: Range<usize>,
    /// The last line of the driver's stderr, which is sent once all of it has been logged.
    last_line: Receiver<Option<String>>,
    /// Whether a message is unanswered. If so, the driver is ended without grace.
    owes_reply: bool,
}

impl Process {
    pub fn spawn(mut command: Command, bounds: Bounds, log: LogWriter) -> io::Result<Self> {
        let ((messages, stderr), (sender, last_line)) = (io::pipe()?, mpsc::channel());
        let (is_confined, recorder) = (bounds.access.is_some(), log.clone());
        thread::Builder::new()
            .spawn(move || sender.send(recorder.record(messages, is_confined)))?;
        command.stderr(stderr);
        let jail = Jail::new(bounds)?;
        let mut child = Child::spawn(command, &jail)?;
        let supervisor =
            jail.watch(child.id(), move |text| log.note(text)).inspect_err(|_| child.kill())?;
        let buffer = vec![0; MAX_REPLY_BYTES + 1];
        Ok(Self {
            child,
            supervisor,
            folder: None,
            buffer,
            unread: 0..0,
            last_line,
            owes_reply: false,
        })
    }

    /// Gives the driver a whole budget of processor time again.
    pub fn renew_budget(&self) {
        self.supervisor.renew_budget();
    }

    /// Has the process killed without grace when it is dropped.
    pub fn abandon(&mut self) {
        self.owes_reply = true;
    }

    pub fn send(&mut self, mut message: &[u8], by: &mut Deadline) -> Result<(), ExchangeError> {
        self.owes_reply = true;
        if self.child.post(message) {
            return Ok(());
        }
        while !message.is_empty() {
            match by.wait("read its input", |timeout| self.child.write(message, timeout)) {
                // The driver has stopped reading. Its output will show why, the same way each time.
                Err(ExchangeError::System(cause)) if cause.kind() == ErrorKind::BrokenPipe => break,
                length => message = &message[length?..],
            }
        }
        Ok(())
    }

    /// The next reply. `length` measures the first reply in some bytes, if they hold all of it.
    /// `may_be_long` says whether the start of a reply allows it the limit for debug data.
    pub fn receive(
        &mut self,
        by: &mut Deadline,
        mut length: impl FnMut(&[u8]) -> Option<usize>,
        may_be_long: fn(&[u8]) -> bool,
    ) -> Result<&[u8], ExchangeError> {
        loop {
            if let Some(length) = length(&self.buffer[self.unread.clone()]) {
                self.owes_reply = false;
                self.unread.start += length;
                return Ok(&self.buffer[self.unread.start - length..self.unread.start]);
            }
            if self.unread.len() == self.buffer.len() {
                let limit = self.buffer.len() - 1;
                if limit == MAX_DEBUG_REPLY_BYTES || !may_be_long(&self.buffer) {
                    return Err(by.failure(
                        FailureKind::BadReply,
                        format!("sent a reply of over {limit} bytes"),
                    ));
                }
                self.buffer.resize(MAX_DEBUG_REPLY_BYTES + 1, 0);
            }
            if self.unread.start > 0 {
                self.buffer.copy_within(self.unread.clone(), 0);
            }
            self.unread = 0..self.unread.len();
            let room = &mut self.buffer[self.unread.end..];
            let read = by.wait("answered", |timeout| self.child.read(room, timeout));
            // An answer, a crash or a hang does not count if the driver lacked one of its files.
            self.folder.as_mut().map_or(Ok(()), WorkingFolder::check)?;
            match read? {
                0 => return Err(self.diagnose_end(by)?),
                length => self.unread.end += length,
            }
        }
    }

    /// The failure of a driver whose output has ended.
    fn diagnose_end(&mut self, by: &Deadline) -> io::Result<ExchangeError> {
        if let Some(verdict) = self.supervisor.verdict() {
            return Ok(by.failure(FailureKind::OverLimit, verdict));
        }
        let (kind, deed) = match self.child.wait(GRACE)? {
            None => (FailureKind::Exited, "closed its output".into()),
            Some(status) => describe_crash(status).unwrap_or_else(|| {
                let code = status.code().unwrap_or_default();
                (FailureKind::Exited, format!("exited with status {code}"))
            }),
        };
        self.child.kill();
        Ok(match self.last_line.recv_timeout(GRACE) {
            Ok(Some(line)) if line.contains("No module named 'chicane'") => {
                let cure = "`pip install` Chicane's wheel or its folder, and then race with the \
                            `chicane` command which that installs, or name its Python in CHICANE_PYTHON";
                by.failure(kind, format_args!("needs the Python package chicane: {cure}"))
            }
            Ok(Some(line)) => by.failure_quoting(kind, deed, " after saying", line.as_bytes()),
            _ => by.failure(kind, deed),
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.close_input();
        let end = if self.owes_reply { Ok(None) } else { self.child.wait(GRACE) };
        self.child.kill();
        let _ = self.last_line.recv_timeout(GRACE);
        // A driver that was cut short may have left a file half written.
        if let (Some(folder), Ok(Some(status))) = (&self.folder, end)
            && status.success()
        {
            folder.keep();
        }
    }
}
