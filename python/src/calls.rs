//! Running the library's work for Python: errors as ordinary exceptions, and Ctrl-C.

use std::error::Error;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use chicane::env::EnvError;
use chicane::stop::StopToken;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

/// How long a wait goes without a look for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(30);

pub fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn env_error(error: EnvError) -> PyErr {
    match error {
        EnvError::File(_) | EnvError::Threads(_) => PyOSError::new_err(error.to_string()),
        EnvError::NeedsReset(_) | EnvError::Abort(_) => runtime_error(error),
        _ => value_error(error),
    }
}

pub fn runtime_error(cause: impl Error) -> PyErr {
    PyRuntimeError::new_err(cause.to_string())
}

/// Runs `work`. PyO3's own exception for a panic would pass through `except Exception`.
pub fn guarded<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(PyRuntimeError::new_err("a bug in Chicane: see the panic message on stderr"))
    })
}

enum Message {
    Call(Box<dyn FnOnce(Python) -> PyResult<()> + Send>),
    Done,
}

/// Long work's way back to the thread that called it, where all of the user's code runs.
#[derive(Clone)]
pub struct Caller {
    sender: Sender<Message>,
    pub stop: StopToken,
}

impl Caller {
    /// Gives nothing if `call` raises an exception, which then ends the work.
    pub fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (sender, answer) = mpsc::channel();
        let call = move |py: Python| call(py).map(|value| drop(sender.send(value)));
        self.sender.send(Message::Call(Box::new(call))).ok()?;
        answer.recv().ok()
    }

    pub fn warn(&self, message: &str) {
        let message = CString::new(chicane::text::printable(message)).unwrap_or_default();
        self.call(move |py| PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 2));
    }
}

/// Runs `work` on `threads` threads (0 is one a core), and stops it on Ctrl-C.
///
/// The threads end with the call. Rayon's global pool would hang a child that is forked later.
pub fn interruptible<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Caller) -> PyResult<T> + Send,
) -> PyResult<T> {
    let (sender, messages) = mpsc::channel();
    let caller = &Caller { sender, stop: StopToken::default() };
    py.detach(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let mut outcome = None;
        pool.map_err(runtime_error)?.in_place_scope(|scope| {
            scope.spawn(|_| {
                outcome = Some(guarded(|| work(caller)));
                let _ = caller.sender.send(Message::Done);
            });
            attend(messages).inspect_err(|_| caller.stop.stop())
        })?;
        outcome.expect("the scope waits for the work")
    })
}

fn attend(messages: Receiver<Message>) -> PyResult<()> {
    loop {
        match messages.recv_timeout(PATIENCE) {
            Ok(Message::Done) => return Ok(()),
            Ok(Message::Call(call)) => Python::attach(|py| py.check_signals().and(call(py)))?,
            Err(_) => Python::attach(|py| py.check_signals())?,
        }
    }
}
