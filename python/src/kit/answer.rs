//! What a driver answers.

use chicane::driver::kit::{self, Command};
use chicane::driver::{DebugData, WholeLine};
use chicane::env::check_range;
use chicane::sim;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{finite, points};
use crate::calls::{env_error, value_error};

#[pyclass(frozen, eq, get_all, from_py_object, module = "chicane")]
#[derive(Clone, PartialEq)]
pub struct PitOrder {
    fuel_lb: f64,
    repair: u32,
}

#[pymethods]
impl PitOrder {
    #[new]
    #[pyo3(signature = (fuel_lb = 0.0, repair = 0.0))]
    fn new(fuel_lb: f64, repair: f64) -> PyResult<Self> {
        Ok(Self { fuel_lb: finite("fuel_lb", fuel_lb)?, repair: finite("repair", repair)? as u32 })
    }

    fn __repr__(&self) -> String {
        format!("PitOrder(fuel_lb={:?}, repair={})", self.fuel_lb, self.repair)
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }
}

#[pyclass(subclass, module = "chicane")]
pub struct Answer {
    answer: kit::Answer,
    debug: Option<Py<PyDict>>,
}

#[pymethods]
impl Answer {
    #[getter]
    fn pit(&self) -> Option<PitOrder> {
        self.answer.pit.map(|order| PitOrder { fuel_lb: order.fuel, repair: order.repair })
    }

    #[setter]
    fn set_pit(&mut self, order: Option<PitOrder>) {
        self.answer.pit = order.map(|it| sim::PitOrder { fuel: it.fuel_lb, repair: it.repair });
    }

    #[getter]
    fn fuel_lb(&self) -> Option<f64> {
        self.answer.fuel
    }

    #[setter]
    fn set_fuel_lb(&mut self, fuel: Option<f64>) -> PyResult<()> {
        let check = |fuel| check_range("fuel_lb", fuel, 1.0..=sim::model::TANK);
        fuel.map_or(Ok(()), check).map(|()| self.answer.fuel = fuel).map_err(env_error)
    }

    #[getter]
    fn debug(&mut self, py: Python) -> Py<PyDict> {
        self.debug.get_or_insert_with(|| PyDict::new(py).unbind()).clone_ref(py)
    }

    #[setter]
    fn set_debug(&mut self, debug: Py<PyDict>) {
        self.debug = Some(debug);
    }

    fn __deepcopy__(&self, py: Python, _memo: &Bound<PyAny>) -> PyResult<Py<PyAny>> {
        let copy = Self::wrap(py, self.answer.clone())?;
        if let Some(debug) = &self.debug {
            copy.setattr(py, "debug", debug.bind(py).copy()?)?;
        }
        Ok(copy)
    }
}

impl Answer {
    /// An `Acceleration` or `Controls`, as the answer's command demands.
    pub fn wrap(py: Python, answer: kit::Answer) -> PyResult<Py<PyAny>> {
        let (command, base) =
            (answer.command, PyClassInitializer::from(Self { answer, debug: None }));
        Ok(match command {
            Command::Acceleration(_) => Py::new(py, base.add_subclass(Acceleration))?.into_any(),
            Command::Wheel(_) => Py::new(py, base.add_subclass(Controls))?.into_any(),
        })
    }

    pub fn read(&self, py: Python) -> PyResult<kit::Answer> {
        let mut answer = self.answer.clone();
        for (name, item) in self.debug.iter().flat_map(|debug| debug.bind(py)) {
            read_debug(name.extract()?, &item, &mut answer.debug)?;
        }
        if let Some(cause) = answer.debug.dropped() {
            let message = std::ffi::CString::new(format!("debug data was left out: {cause}"))?;
            PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 1)?;
        }
        Ok(answer)
    }

    fn numbers(&mut self) -> &mut [f64; 2] {
        let (Command::Acceleration(numbers) | Command::Wheel(numbers)) = &mut self.answer.command;
        numbers.as_mut()
    }
}

fn read_debug(name: &str, item: &Bound<PyAny>, data: &mut DebugData) -> PyResult<()> {
    let shape = |kind| item.cast::<PyDict>().ok()?.get_item(kind).ok()?;
    match (item.extract(), shape("line"), shape("points")) {
        (Ok(number), ..) => data.value(name, number),
        (_, Some(line), _) => data.line(name, points(name, &line)?),
        (_, _, Some(dots)) => data.points(name, points(name, &dots)?),
        _ if let Some(line) = shape("whole_line") => {
            let speeds = shape("speeds_fps").map_or(Ok(Vec::new()), |speeds| speeds.extract())?;
            let points = points(name, &line)?.into_iter().map(Into::into).collect();
            data.set_whole_line(WholeLine { points, speeds });
        }
        _ => {
            let forms = "a number, {'line': points}, {'points': points} or {'whole_line': points}";
            return Err(value_error(format!("the debug item '{name}' must be {forms}")));
        }
    }
    Ok(())
}

/// A kind of answer, with its command and the names of its two numbers.
macro_rules! answer {
    ($class:ident, $command:path, $first:ident, $set_first:ident, $second:ident, $set_second:ident) => {
        #[pyclass(extends = Answer, module = "chicane")]
        pub struct $class;

        #[pymethods]
        impl $class {
            #[new]
            #[pyo3(signature = ($first, $second, *, pit = None, fuel_lb = None, debug = None))]
            fn new(
                $first: f64,
                $second: f64,
                pit: Option<PitOrder>,
                fuel_lb: Option<f64>,
                debug: Option<Py<PyDict>>,
            ) -> PyResult<PyClassInitializer<Self>> {
                let numbers =
                    [finite(stringify!($first), $first)?, finite(stringify!($second), $second)?];
                let mut base = Answer { answer: $command(numbers.into()).into(), debug };
                base.set_pit(pit);
                base.set_fuel_lb(fuel_lb)?;
                Ok(PyClassInitializer::from(base).add_subclass(Self))
            }

            #[getter]
            fn $first(mut this: PyRefMut<Self>) -> f64 {
                this.as_super().numbers()[0]
            }

            #[getter]
            fn $second(mut this: PyRefMut<Self>) -> f64 {
                this.as_super().numbers()[1]
            }

            #[setter]
            fn $set_first(mut this: PyRefMut<Self>, value: f64) -> PyResult<()> {
                finite(stringify!($first), value).map(|value| this.as_super().numbers()[0] = value)
            }

            #[setter]
            fn $set_second(mut this: PyRefMut<Self>, value: f64) -> PyResult<()> {
                finite(stringify!($second), value).map(|value| this.as_super().numbers()[1] = value)
            }

            fn __repr__(mut this: PyRefMut<Self>) -> String {
                let [first, second] = this.as_super().numbers();
                format!("{}({first:?}, {second:?})", stringify!($class))
            }
        }
    };
}

answer!(
    Acceleration,
    Command::Acceleration,
    forward_fps2,
    set_forward_fps2,
    left_fps2,
    set_left_fps2
);
answer!(Controls, Command::Wheel, alpha_rad, set_alpha_rad, vc_fps, set_vc_fps);
