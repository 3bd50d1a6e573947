//! A recorded race, as arrays, documents and pages.

use std::path::PathBuf;

use chicane::meeting::telemetry::TelemetryColumns;
use chicane::replay::{self, Completeness, LapAnalysis, LapChoice};
use chicane::report::{self, page};
use chicane::view::race::ViewOptions;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::calls::{interruptible, value_error};
use crate::settings::to_json;
use crate::track::{Track, catalogue};

#[pyclass(frozen, module = "chicane._native")]
pub struct Replay {
    replay: replay::Replay,
    path: PathBuf,
}

#[pymethods]
impl Replay {
    #[new]
    fn new(py: Python, path: PathBuf) -> PyResult<Self> {
        interruptible(py, 1, |caller| {
            let replay = replay::Replay::load(&path, None, &catalogue()).map_err(value_error)?;
            if replay.completeness() == Completeness::CutShort {
                let (path, end) = (path.display(), replay.duration());
                caller.warn(&format!("{path} is cut short: it ends at {end:.1} s"));
            }
            Ok(Self { replay, path })
        })
    }

    #[getter]
    fn track(&self) -> Track {
        self.replay.header().track.clone().into()
    }

    #[getter]
    fn drivers(&self) -> Vec<String> {
        self.replay.header().names.clone()
    }

    #[getter]
    fn duration_s(&self) -> f64 {
        self.replay.duration()
    }

    fn telemetry<'py>(&self, py: Python<'py>, car: Option<&str>) -> PyResult<Bound<'py, PyDict>> {
        let all = || Ok((0..self.replay.cars()).collect());
        let entries =
            car.map_or_else(all, |car| self.replay.find_cars(car)).map_err(value_error)?;
        let TelemetryColumns { whole, real } = interruptible(py, 1, |caller| {
            TelemetryColumns::of(&self.replay, &entries, &caller.stop)
                .map_err(|cause| value_error(format!("the replay gives no telemetry: {cause}")))
        })?;
        let arrays = PyDict::new(py);
        for (heading, column) in whole {
            arrays.set_item(heading, column.into_pyarray(py))?;
        }
        for (heading, column) in real {
            arrays.set_item(heading, column.into_pyarray(py))?;
        }
        Ok(arrays)
    }

    fn incidents(&self) -> String {
        to_json(&self.replay.incidents())
    }

    fn corners(&self, laps: Vec<String>) -> PyResult<String> {
        Ok(report::laps::json(&self.analyse(&laps)?).to_string())
    }

    fn laps_page(&self, laps: Vec<String>) -> PyResult<String> {
        Ok(page::laps(&self.analyse(&laps)?))
    }

    fn page(
        &self,
        py: Python,
        from_s: Option<f64>,
        to_s: Option<f64>,
        car: Option<String>,
    ) -> PyResult<String> {
        let cars = Vec::from_iter(car);
        let view = ViewOptions { from: from_s, to: to_s, cars, ..ViewOptions::default() };
        interruptible(py, 1, |caller| {
            page::race(&self.replay, &view, page::MAX_BYTES, &caller.stop, |_| {})
                .map_err(value_error)
        })
    }
}

impl Replay {
    fn analyse(&self, laps: &[String]) -> PyResult<LapAnalysis> {
        let choices = Vec::from_iter(laps.iter().map(|lap| LapChoice::from(lap.as_str())));
        LapAnalysis::of(&[(self.path.display().to_string(), &self.replay, &choices)])
            .map_err(value_error)
    }
}
