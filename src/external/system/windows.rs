//! Windows: a job object for each driver, and a thread for each pipe, as pipes cannot be polled.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{ptr, thread};

use windows_sys::Win32::Foundation::{self as win, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
    WaitForSingleObject,
};

use crate::driver::FailureKind;
use crate::external::confine::Jail;

pub struct Child {
    process: process::Child,
    /// Windows kills every process in the job when this handle closes, however Chicane ends.
    job: OwnedHandle,
    input: Option<Sender<Vec<u8>>>,
    written: Receiver<io::Result<usize>>,
    is_writing: bool,
    output: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
}

impl Child {
    /// Starts `command`, whose standard error is the caller's to set.
    pub fn spawn(mut command: Command, jail: &Jail) -> io::Result<Self> {
        jail.apply(&mut command)?;
        let job = new_job()?;
        // A suspended driver can start nothing outside the job. Its own group spares it Ctrl-C.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // SAFETY: both handles are open.
        let joined = check(unsafe {
            AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle())
        });
        if let Err(cause) = joined.and_then(|()| resume(process.id())) {
            let _ = process.kill();
            return Err(cause);
        }

        let mut stdin = process.stdin.take().expect("it is piped");
        let ((input, messages), (done, written)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        thread::Builder::new().spawn(move || {
            messages
                .iter()
                .try_for_each(|bytes| done.send(stdin.write_all(&bytes).map(|()| bytes.len())))
        })?;
        let mut stdout = process.stdout.take().expect("it is piped");
        let (chunks, output) = mpsc::sync_channel(1);
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stdout.read(&mut buffer)
                && chunks.send(buffer[..length].to_vec()).is_ok()
            {}
        })?;
        let (input, unread) = (Some(input), VecDeque::new());
        Ok(Self { process, job, input, written, is_writing: false, output, unread })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// After `None`, this must be called again with the same bytes.
    /// Windows has no shared page.
    pub fn post(&mut self, _: &[u8]) -> bool {
        false
    }

    pub fn write(&mut self, bytes: &[u8], timeout: Duration) -> io::Result<Option<usize>> {
        let input = self.input.as_ref().ok_or(ErrorKind::BrokenPipe)?;
        if !self.is_writing {
            input.send(bytes.to_vec()).map_err(io::Error::other)?;
        }
        let written = self.written.recv_timeout(timeout).ok();
        self.is_writing = written.is_none();
        written.transpose()
    }

    pub fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<Option<usize>> {
        if self.unread.is_empty() {
            match self.output.recv_timeout(timeout) {
                Ok(chunk) => self.unread = chunk.into(),
                // A child of the driver's may hold the pipe open after the driver has gone.
                Err(RecvTimeoutError::Timeout) => return Ok(self.process.try_wait()?.map(|_| 0)),
                Err(RecvTimeoutError::Disconnected) => return Ok(Some(0)),
            }
        }
        self.unread.read(buffer).map(Some)
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// How the driver ended, if it does so by itself within `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.process.as_raw_handle(), timeout.as_millis() as u32) };
        self.process.try_wait()
    }

    pub fn kill(&mut self) {
        // SAFETY: the handle is open.
        if unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) } != 0 {
            let _ = self.process.wait();
        }
    }
}

/// A job whose processes end with it, and show no dialog when they crash.
fn new_job() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the handle is new, and the pointer is to `size` bytes of that class.
    unsafe {
        let job = own(CreateJobObjectW(ptr::null(), ptr::null()))?;
        check(SetInformationJobObject(
            job.as_raw_handle(),
            class,
            (&raw const limits).cast(),
            size,
        ))?;
        Ok(job)
    }
}

/// Lets a suspended process run. The standard library does not give out its thread's handle.
fn resume(process_id: u32) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the handles are new, and `entry` outlives the calls and knows its size.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        check(Thread32First(threads.as_raw_handle(), &mut entry))?;
        while entry.th32OwnerProcessID != process_id {
            check(Thread32Next(threads.as_raw_handle(), &mut entry))?;
        }
        let thread = own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        check((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

fn check(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// `handle` comes straight from a call that opens one.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// What happened to a process that did not exit of its own accord.
pub fn describe_crash(status: ExitStatus) -> Option<(FailureKind, String)> {
    let kind = match status.code()? {
        win::STATUS_ACCESS_VIOLATION => "access violation".into(),
        win::STATUS_STACK_OVERFLOW => "stack overflow".into(),
        win::STATUS_STACK_BUFFER_OVERRUN => "aborted".into(),
        code if code as u32 >> 28 == 0xC => format!("exception {code:#x}"),
        _ => return None,
    };
    Some((FailureKind::Crashed, format!("crashed ({kind})")))
}

/// Windows has no such limit.
pub fn raise_open_file_limit() {}

/// On Windows, a file's extension makes it executable.
pub fn make_executable(_: &std::path::Path) -> io::Result<()> {
    Ok(())
}
