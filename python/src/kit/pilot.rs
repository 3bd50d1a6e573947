//! A `chicane.Driver` as an entrant, and the library's drivers as parts of one.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use chicane::driver::kit::{self, Assists, CarView, KitEntrant, KitSession, Pilot};
use chicane::driver::{BUILT_IN, Failure};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;

use super::answer::Answer;
use super::car::{Car, Session};
use crate::calls::{Caller, interruptible, runtime_error, value_error};

/// A `Recipe` of `chicane.driver`.
#[derive(FromPyObject)]
pub struct Recipe {
    name: String,
    defaults: BTreeMap<String, f64>,
    seat: Py<PyAny>,
}

impl Recipe {
    /// `params` is a JSON object, whose numbers replace the driver's own.
    pub fn entrant(&self, params: String, caller: &Caller) -> KitEntrant {
        let (seat, caller) = (Python::attach(|py| self.seat.clone_ref(py)), caller.clone());
        let make_pilot = move || {
            let seat = caller.call_here(|py| seat.call1(py, (&params,)));
            Box::new(PythonPilot { seat, drive: None, caller: caller.clone() }) as _
        };
        let (name, params) = (self.name.clone(), self.defaults.clone());
        KitEntrant { name, params, make_pilot: Arc::new(make_pilot) }
    }
}

struct PythonPilot {
    /// Holds the driver for this car, unless making the driver raised an exception.
    seat: Option<Py<PyAny>>,
    drive: Option<Py<PyAny>>,
    caller: Caller,
}

impl Pilot for PythonPilot {
    fn start(&mut self, session: &Arc<KitSession>) -> Result<Assists, Failure> {
        let seat = self.seat.as_ref().ok_or_else(|| self.caller.failure())?;
        let assists = self.caller.call_here(|py| {
            let driver = seat.bind(py).getattr(intern!(py, "driver"))?;
            driver.call_method1(intern!(py, "start"), (Session(Arc::clone(session)),))?;
            self.drive = Some(driver.getattr(intern!(py, "drive"))?.unbind());
            let wants = |name| driver.getattr(name)?.is_truthy();
            let (crew, recovery) = (wants("use_crew")?, wants("use_recovery")?);
            Ok(Assists { crew, recovery, side_vision: wants("side_vision")? })
        });
        assists.ok_or_else(|| self.caller.failure())
    }

    fn drive(&mut self, car: CarView) -> Result<kit::Answer, Failure> {
        let drive = self.drive.as_ref().ok_or_else(|| self.caller.failure())?;
        let answer = self.caller.call_here(|py| {
            let answer = drive.bind(py).call1((Car::wrap(py, car)?,))?;
            let wanted = "drive() must return a chicane.Acceleration or chicane.Controls";
            let refusal = |_| PyTypeError::new_err(format!("{wanted}, not {answer:?}"));
            answer.cast::<Answer>().map_err(refusal)?.try_borrow()?.read(py)
        });
        answer.ok_or_else(|| self.caller.failure())
    }
}

#[pyclass(module = "chicane._native")]
pub struct BuiltInPilot {
    #[pyo3(get)]
    name: &'static str,
    pilot: Mutex<kit::BuiltInPilot>,
}

#[pymethods]
impl BuiltInPilot {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        let entrant = chicane::driver::built_in(name).ok_or_else(|| {
            let known = Vec::from_iter(BUILT_IN.iter().map(|driver| driver.name)).join(", ");
            value_error(format!("no built-in driver is called '{name}'; there are: {known}"))
        })?;
        Ok(Self { name: entrant.name, pilot: kit::BuiltInPilot::new(entrant).into() })
    }

    fn start(&mut self, py: Python, session: &Session) -> PyResult<()> {
        let pilot = self.pilot();
        interruptible(py, 1, |caller| pilot.start(&session.0, &caller.stop).map_err(runtime_error))
    }

    fn drive(&mut self, py: Python, car: &Car) -> PyResult<Py<PyAny>> {
        if !self.pilot().is_in(&car.0.session) {
            self.start(py, &Session(Arc::clone(&car.0.session)))?;
        }
        Answer::wrap(py, self.pilot().drive(&car.0).map_err(runtime_error)?)
    }
}

impl BuiltInPilot {
    fn pilot(&mut self) -> &mut kit::BuiltInPilot {
        self.pilot.get_mut().expect("the mutex only makes the class `Sync`, and is never locked")
    }
}
