//! Tracks and lines as arrays.

use std::path::PathBuf;
use std::sync::Arc;

use chicane::driver::Conditions;
use chicane::env::check_range;
use chicane::line::Node;
use chicane::track::{self, Catalogue};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::calls::{env_error, interruptible, runtime_error, value_error};
use crate::policy::{DriverChoice, entrants};
use crate::settings::{parse, to_json};

/// A track. A pickle holds the whole track, so another machine needs no file.
#[pyclass(frozen, eq, from_py_object, module = "chicane._native")]
#[derive(Clone, PartialEq)]
pub struct Track(pub Arc<track::Track>);

/// The names of the tracks that come with Chicane.
#[pyfunction]
pub fn built_in_tracks() -> Vec<String> {
    Catalogue::built_in().map(|source| source.name()).collect()
}

#[pymethods]
impl Track {
    #[new]
    fn new(name: PathBuf) -> PyResult<Self> {
        Ok(Self(catalogue().load(name).map_err(value_error)?.into()))
    }

    /// The track that `name` means or, for a folder, every track in the folder.
    #[staticmethod]
    fn find_all(name: PathBuf) -> PyResult<Vec<Self>> {
        let mut sources = catalogue().find_all(&name).map_err(value_error)?;
        if sources.len() > 1 {
            sources.retain(|source| !source.is_placeholder());
        }
        sources.iter().map(|source| Ok(Self(source.load().map_err(value_error)?.into()))).collect()
    }

    /// A random circuit, the same for each seed.
    #[staticmethod]
    fn generate(seed: u64) -> Self {
        Self(track::generate(seed).into())
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn length_ft(&self) -> f64 {
        self.0.length()
    }

    #[getter]
    fn width_ft(&self) -> f64 {
        self.0.width()
    }

    /// The road at even steps from the finish line.
    #[pyo3(signature = (step_ft = 10.0))]
    fn points<'py>(&self, py: Python<'py>, step_ft: f64) -> PyResult<Bound<'py, PyDict>> {
        let (track, arrays) = (&self.0, PyDict::new(py));
        check_range("step_ft", step_ft, 0.1..=track.length()).map_err(env_error)?;
        let count = (track.length() / step_ft).ceil() as usize;
        let distances = || (0..count).map(|index| index as f64 * step_ft);
        arrays.set_item("distance_ft", distances().collect::<Vec<_>>().into_pyarray(py))?;
        for (name, share) in [("right_ft", 0.0), ("centre_ft", 0.5), ("left_ft", 1.0)] {
            let point = |distance| track.pose_at(distance, share * track.width()).position;
            let points: Vec<_> = distances().flat_map(|at| point(at).to_array()).collect();
            arrays.set_item(name, points.into_pyarray(py).reshape([count, 2])?)?;
        }
        let curvature =
            |at| track.segments()[track.segment_at(at).0].curvature(track.width() / 2.0);
        let curvatures: Vec<_> = distances().map(curvature).collect();
        arrays.set_item("curvature_per_ft", curvatures.into_pyarray(py))?;
        Ok(arrays)
    }

    /// The line that a driver plans.
    #[pyo3(signature = (driver = "k1999", surface = 1))]
    fn line<'py>(
        &self,
        py: Python<'py>,
        driver: &str,
        surface: i64,
    ) -> PyResult<Bound<'py, PyDict>> {
        let conditions =
            Conditions { surface: parse("surface", &surface.to_string())?, random_traction: false };
        let plan = interruptible(py, 1, |caller| {
            let entrant = entrants(vec![DriverChoice::Named(driver.into())], caller)?.remove(0);
            entrant.plan_until(&self.0, conditions, false, &caller.stop).map_err(runtime_error)
        })?;
        let line = plan.line().ok_or_else(|| value_error(format!("{driver} plans no line")))?;
        let (nodes, arrays) = (line.nodes(), PyDict::new(py));
        let column =
            |of: fn(&Node) -> f64| nodes.iter().map(of).collect::<Vec<_>>().into_pyarray(py);
        let points: Vec<_> = nodes.iter().flat_map(|node| node.position.to_array()).collect();
        arrays.set_item("position_ft", points.into_pyarray(py).reshape([nodes.len(), 2])?)?;
        arrays.set_item("distance_ft", column(|node| node.distance))?;
        arrays.set_item("to_right_ft", column(|node| node.to_right))?;
        arrays.set_item("curvature_per_ft", column(|node| node.curvature))?;
        arrays.set_item("speed_fps", column(|node| node.speed))?;
        Ok(arrays)
    }

    fn __repr__(&self) -> String {
        format!("<Track {}, {:.0} ft>", self.0.name(), self.0.length())
    }

    #[classmethod]
    fn _from_json(_: &Bound<PyType>, text: &str) -> PyResult<Self> {
        Ok(Self(Arc::new(parse("the track", text)?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("_from_json")?, (to_json(&*self.0),)))
    }
}

fn catalogue() -> Catalogue {
    Catalogue::new(Catalogue::folders_from_environment())
}
