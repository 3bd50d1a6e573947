//! Running the library's work for Python: errors as ordinary exceptions, and Ctrl-C.

use std::error::Error;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use chicane::driver::{Abort, Failure};
use chicane::env::EnvError;
use chicane::outputs::ClaimError;
use chicane::stop::StopToken;
use pyo3::exceptions::{
    PyException, PyFileExistsError, PyOSError, PyRuntimeError, PyUserWarning, PyValueError,
};
use pyo3::prelude::*;

use crate::notices;

/// How long a wait goes without a look for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(30);

pub fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn env_error(error: EnvError) -> PyErr {
    match error {
        EnvError::File(_) | EnvError::Threads(_) => PyOSError::new_err(error.to_string()),
        EnvError::NeedsReset(_) | EnvError::Coach(..) | EnvError::Abort(_) => runtime_error(error),
        _ => value_error(error),
    }
}

pub fn claim_error(error: ClaimError) -> PyErr {
    match error {
        ClaimError::Exists(..) => PyFileExistsError::new_err(error.to_string()),
        _ => PyOSError::new_err(error.to_string()),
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
#[derive(Clone, Default)]
pub struct Caller {
    /// There is no sender if the work runs on that thread.
    sender: Option<Sender<Message>>,
    /// The exception that ended the work.
    raised: Arc<Mutex<Option<PyErr>>>,
    /// If an exception is only to retire a car: those that have been printed, with the latest last.
    forgiven: Option<Arc<Mutex<Vec<String>>>>,
    pub stop: StopToken,
}

impl Caller {
    /// The caller of work on this thread, whose token looks for Ctrl-C.
    fn on_this_thread() -> Self {
        let (caller, last_look) = (Self::default(), Mutex::new(Instant::now()));
        let raised = Arc::clone(&caller.raised);
        let stop = StopToken::asking(move || {
            let is_due = last_look.try_lock().is_ok_and(|mut last| {
                (last.elapsed() > PATIENCE).then(|| *last = Instant::now()).is_some()
            });
            is_due && keep_error(&raised, Python::attach(look_up)).is_none()
        });
        Self { stop, ..caller }
    }

    /// Gives nothing if `call` raises an exception, which then ends the work.
    pub fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let Some(relay) = &self.sender else { return self.call_here(call) };
        let (sender, answer) = mpsc::channel();
        let call = move |py: Python| call(py).map(|value| drop(sender.send(value)));
        relay.send(Message::Call(Box::new(call))).ok()?;
        answer.recv().ok()
    }

    /// Like [`call`](Self::call), but on the present thread.
    pub fn call_here<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        if self.raised.lock().is_ok_and(|raised| raised.is_some()) {
            return None;
        }
        let outcome = Python::attach(call);
        if outcome.as_ref().is_err_and(|error| self.forgive(error)) {
            return None;
        }
        let value = keep_error(&self.raised, outcome);
        if value.is_none() {
            self.stop.stop();
        }
        value
    }

    /// A caller for drivers whose exceptions retire their cars, and do not end the work.
    pub fn forgiving(&self) -> Self {
        Self { forgiven: Some(Arc::default()), ..self.clone() }
    }

    /// Prints a new exception's traceback, if the work is to go on. Ctrl-C is never forgiven.
    fn forgive(&self, error: &PyErr) -> bool {
        let Some(Ok(mut forgiven)) = self.forgiven.as_deref().map(Mutex::lock) else {
            return false;
        };
        Python::attach(|py| {
            let (text, goes_on) = (error.to_string(), error.is_instance_of::<PyException>(py));
            if goes_on && !forgiven.contains(&text) {
                error.display(py);
            }
            forgiven.push(text);
            goes_on
        })
    }

    /// What becomes of a driver whose call has given nothing.
    pub fn failure(&self) -> Failure {
        let latest = self.forgiven.as_ref().and_then(|all| all.lock().ok()?.last().cloned());
        let forgiven = latest.filter(|_| !self.stop.is_stopped());
        forgiven.map_or(Abort::Stopped.into(), |text| Failure(format!("raised {text}")))
    }

    /// The exception that ended the work, or else the work's `outcome`.
    pub fn explain<T>(&self, outcome: PyResult<T>) -> PyResult<T> {
        Python::attach(notices::show);
        self.raised.lock().ok().and_then(|mut raised| raised.take()).map_or(outcome, Err)
    }

    pub fn warn(&self, message: &str) {
        let message = CString::new(chicane::text::printable(message)).unwrap_or_default();
        self.call(move |py| PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 2));
    }
}

/// What long work does now and then: shows the notices so far, and looks for Ctrl-C.
fn look_up(py: Python) -> PyResult<()> {
    notices::show(py);
    py.check_signals()
}

fn keep_error<T>(raised: &Mutex<Option<PyErr>>, outcome: PyResult<T>) -> Option<T> {
    outcome.map_err(|error| raised.lock().map(|mut first| _ = first.get_or_insert(error))).ok()
}

thread_local! {
    /// Makes its thread a pool of one, so that the library's parallel work stays on the thread.
    static OWN_POOL: Option<rayon::ThreadPool> =
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok();
}

/// Runs `work` on `threads` threads (0 is one a core, and 1 is this thread), and stops it on Ctrl-C.
///
/// The threads end with the call. Rayon's global pool would hang a child that is forked later.
pub fn interruptible<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Caller) -> PyResult<T> + Send,
) -> PyResult<T> {
    if threads == 1 {
        let caller = Caller::on_this_thread();
        return caller.explain(py.detach(|| OWN_POOL.with(|_| guarded(|| work(&caller)))));
    }
    let (sender, messages) = mpsc::channel();
    let caller = &Caller { sender: Some(sender.clone()), ..Caller::default() };
    caller.explain(py.detach(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let mut outcome = None;
        pool.map_err(runtime_error)?.in_place_scope(|scope| {
            scope.spawn(|_| {
                outcome = Some(guarded(|| work(caller)));
                let _ = sender.send(Message::Done);
            });
            attend(messages).inspect_err(|_| caller.stop.stop())
        })?;
        outcome.expect("the scope waits for the work")
    }))
}

fn attend(messages: Receiver<Message>) -> PyResult<()> {
    loop {
        match messages.recv_timeout(PATIENCE) {
            Ok(Message::Done) => return Ok(()),
            Ok(Message::Call(call)) => Python::attach(|py| py.check_signals().and(call(py)))?,
            Err(_) => Python::attach(look_up)?,
        }
    }
}
