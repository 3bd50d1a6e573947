//! Tracks and lines as arrays.

use std::path::PathBuf;
use std::sync::Arc;

use chicane::driver::Conditions;
use chicane::driver::kit::Circuit;
use chicane::env::check_range;
use chicane::external::TrackFields;
use chicane::meeting::planned_line;
use chicane::meeting::score::SuiteTrack;
use chicane::sim::Surface;
use chicane::track::{self, Catalogue};
use chicane::view::Canvas;
use chicane::view::sheet::TrackSheet;
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyType};

use crate::arrays::{self, elementwise};
use crate::calls::{env_error, interruptible, value_error};
use crate::kit::line::{Line, column, positions};
use crate::policy::{DriverChoice, entrants};
use crate::settings::{parse, to_json};

/// A track. A pickle holds the whole track, so another machine needs no file.
#[pyclass(frozen, eq, from_py_object, module = "chicane._native")]
#[derive(Clone)]
pub struct Track(pub Arc<track::Track>, Arc<Circuit>);

impl Track {
    pub fn of(circuit: &Arc<Circuit>) -> Self {
        Self(Arc::clone(&circuit.track), Arc::clone(circuit))
    }

    fn on(&self, surface: Option<Bound<PyAny>>) -> PyResult<Arc<Circuit>> {
        let Some(surface) = surface else { return Ok(Arc::clone(&self.1)) };
        Ok(Circuit::new(Arc::clone(&self.0), parse("surface", &to_json(&surface.to_string()))?))
    }

    /// Applies `function` to places on the road, which are in its middle unless `to_right` is given.
    fn at_places<'py, const M: usize>(
        &self,
        distance: &Bound<'py, PyAny>,
        to_right: Option<Bound<'py, PyAny>>,
        function: impl Fn(f64, f64) -> [f64; M],
    ) -> PyResult<Bound<'py, PyAny>> {
        let middle = || PyFloat::new(distance.py(), self.0.width() / 2.0).into_any();
        let arguments =
            [("distance_ft", distance), ("to_right_ft", &to_right.unwrap_or_else(middle))];
        elementwise(arguments, |[distance, to_right]| function(distance, to_right))
    }
}

impl From<track::Track> for Track {
    fn from(track: track::Track) -> Self {
        Self::of(&Circuit::new(track.into(), Surface::default()))
    }
}

impl PartialEq for Track {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// The names of the tracks that come with Chicane.
#[pyfunction]
pub fn built_in_tracks() -> Vec<String> {
    Catalogue::built_in().map(|source| source.name()).collect()
}

/// The tracks of `score`. Time a driver on them, and train it elsewhere.
#[pyfunction]
pub fn suite_tracks() -> Vec<Track> {
    SuiteTrack::all().iter().map(|known| track::Track::clone(&known.track).into()).collect()
}

#[pymethods]
impl Track {
    #[new]
    fn new(name: PathBuf) -> PyResult<Self> {
        Ok(catalogue().load(name).map_err(value_error)?.into())
    }

    /// The track that `name` means or, for a folder, every track in the folder.
    #[staticmethod]
    fn find_all(name: PathBuf) -> PyResult<Vec<Self>> {
        let mut sources = catalogue().find_all(&name).map_err(value_error)?;
        if sources.len() > 1 {
            sources.retain(|source| !source.is_placeholder());
        }
        sources.iter().map(|source| Ok(source.load().map_err(value_error)?.into())).collect()
    }

    /// A random circuit, the same for each seed.
    #[staticmethod]
    #[pyo3(signature = (seed, kind = "random"))]
    fn generate(seed: u64, kind: &str) -> PyResult<Self> {
        Ok(parse::<track::Generator>("kind", &to_json(&kind))?.track(seed).into())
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
    #[pyo3(signature = (driver = "k1999", surface = None))]
    fn line<'py>(
        &self,
        py: Python<'py>,
        driver: &str,
        surface: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let conditions = Conditions { surface: self.on(surface)?.surface, random_traction: false };
        let line = &interruptible(py, 1, |caller| {
            let entrant = entrants(vec![DriverChoice::Named(driver.into())], caller)?.remove(0);
            planned_line(&entrant, &self.0, conditions, &caller.stop, |caveat| caller.warn(caveat))
                .map_err(value_error)
        })?;
        let arrays = PyDict::new(py);
        arrays.set_item("position_ft", positions(py, line)?)?;
        arrays.set_item("distance_ft", column(py, line, |node| node.distance))?;
        arrays.set_item("to_right_ft", column(py, line, |node| node.to_right))?;
        arrays.set_item("curvature_per_ft", column(py, line, |node| node.curvature))?;
        arrays.set_item("speed_fps", column(py, line, |node| node.speed))?;
        Ok(arrays)
    }

    #[pyo3(signature = (grip = 0.995, margin_ft = 1.0, *, method = "min_time", surface = None))]
    fn racing_line(
        &self,
        py: Python,
        grip: f64,
        margin_ft: f64,
        method: &str,
        surface: Option<Bound<PyAny>>,
    ) -> PyResult<Line> {
        let (circuit, method) = (self.on(surface)?, parse("method", &to_json(&method))?);
        interruptible(py, 1, |caller| {
            circuit
                .racing_line(method, grip, margin_ft, &caller.stop)
                .map(Line)
                .map_err(value_error)
        })
    }

    #[pyo3(signature = (points, grip = 0.995, *, surface = None))]
    fn line_through(
        &self,
        points: &Bound<PyAny>,
        grip: f64,
        surface: Option<Bound<PyAny>>,
    ) -> PyResult<Line> {
        let circuit = self.on(surface)?;
        let line = match points.extract::<PathBuf>() {
            Ok(path) => circuit.read_line(&path, grip),
            Err(_) => {
                let points = arrays::points("points", points)?.into_iter().map(Into::into);
                circuit.line_through(&Vec::from_iter(points), grip)
            }
        };
        line.map(Line).map_err(value_error)
    }

    #[pyo3(signature = (distance_ft, to_right_ft = None))]
    fn to_xy<'py>(
        &self,
        distance_ft: &Bound<'py, PyAny>,
        to_right_ft: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.at_places(distance_ft, to_right_ft, |at, across| {
            self.0.pose_at(at, across).position.to_array()
        })
    }

    #[pyo3(signature = (x_ft, y_ft, near_ft = None))]
    fn to_road<'py>(
        &self,
        x_ft: &Bound<'py, PyAny>,
        y_ft: &Bound<'py, PyAny>,
        near_ft: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (x, y) = (("x_ft", x_ft), ("y_ft", y_ft));
        let locate = |x, y, near| <[f64; 2]>::from(self.0.locate([x, y].into(), near));
        match near_ft {
            Some(near) => {
                elementwise([x, y, ("near_ft", &near)], |[x, y, at]| locate(x, y, Some(at)))
            }
            None => elementwise([x, y], |[x, y]| locate(x, y, None)),
        }
    }

    #[pyo3(signature = (distance_ft, to_right_ft = None))]
    fn curvature_at<'py>(
        &self,
        distance_ft: &Bound<'py, PyAny>,
        to_right_ft: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.at_places(distance_ft, to_right_ft, |at, across| {
            [self.0.segments()[self.0.segment_at(at).0].curvature(across)]
        })
    }

    fn heading_at<'py>(&self, distance_ft: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.at_places(distance_ft, None, |at, across| {
            [self.0.pose_at(at, across).direction().to_angle()]
        })
    }

    #[getter]
    fn pit_side(&self) -> f64 {
        self.0.pit().side
    }

    #[getter]
    fn pit_entry_ft(&self) -> f64 {
        self.0.pit().entry
    }

    #[getter]
    fn pit_exit_ft(&self) -> f64 {
        self.0.pit().exit
    }

    #[getter]
    fn pit_speed_fps(&self) -> f64 {
        self.0.pit().speed
    }

    #[getter]
    fn segments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let segments = to_json(&TrackFields::from(&*self.0).segments);
        py.import("json")?.call_method1("loads", (segments,))
    }

    /// The map that a notebook shows.
    fn _repr_png_(&self) -> Vec<u8> {
        let mut canvas = Canvas::new(900, 700);
        TrackSheet::new(&self.0).draw(&mut canvas);
        canvas.png()
    }

    fn __repr__(&self) -> String {
        format!("<Track {}, {:.0} ft>", self.0.name(), self.0.length())
    }

    #[classmethod]
    #[pyo3(signature = (text, surface = None))]
    fn _from_json(_: &Bound<PyType>, text: &str, surface: Option<Bound<PyAny>>) -> PyResult<Self> {
        Ok(Self::of(&Self::from(parse::<track::Track>("the track", text)?).on(surface)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String, u8))> {
        Ok((
            py.get_type::<Self>().getattr("_from_json")?,
            (to_json(&*self.0), self.1.surface.into()),
        ))
    }
}

pub fn catalogue() -> Catalogue {
    Catalogue::new(Catalogue::folders_from_environment())
}
