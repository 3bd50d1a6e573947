//! A line that a driver can follow.

use std::sync::Arc;

use chicane::driver::kit::{Command, RacingLine};
use chicane::line::Node;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat};

use super::answer::Answer;
use super::car::{Car, CarState};
use crate::arrays::{broadcast, elementwise, finite};
use crate::calls::value_error;

#[pyclass(frozen, module = "chicane")]
pub struct Line(pub Arc<RacingLine>);

type Column<'py> = Bound<'py, PyArray1<f64>>;

pub fn column<'py>(
    py: Python<'py>,
    line: &chicane::line::Line,
    of: fn(&Node) -> f64,
) -> Column<'py> {
    Vec::from_iter(line.nodes_from_finish().map(of)).into_pyarray(py)
}

pub fn positions<'py>(
    py: Python<'py>,
    line: &chicane::line::Line,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let points = Vec::from_iter(line.nodes_from_finish().flat_map(|node| node.position.to_array()));
    points.into_pyarray(py).reshape([line.nodes().len(), 2])
}

fn one_offset(offset: &Bound<PyAny>) -> PyResult<f64> {
    let advice = "offset_ft is one number here; rollout and speed_limit_at take arrays of offsets";
    offset.extract().map_err(|_| PyTypeError::new_err(advice))
}

impl Line {
    fn check(&self, car: &CarState, offset: f64, max_speed: f64) -> PyResult<()> {
        self.0.check_track(&car.view.session.circuit.track).map_err(value_error)?;
        finite("offset_ft", offset)
            .and(finite("max_speed_fps", max_speed.clamp(f64::NEG_INFINITY, f64::MAX)))
            .map(drop)
    }

    fn at<'py>(
        &self,
        distance: &Bound<'py, PyAny>,
        of: fn(&Node) -> f64,
    ) -> PyResult<Bound<'py, PyAny>> {
        elementwise([("distance_ft", distance)], |[at]| {
            [self.0.line.value_at(&self.0.track, at, of)]
        })
    }
}

#[pymethods]
impl Line {
    #[getter]
    fn lap_time_s(&self) -> f64 {
        self.0.line.lap_time()
    }

    #[getter]
    fn position_ft<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        positions(py, &self.0.line)
    }

    #[getter]
    fn distance_ft<'py>(&self, py: Python<'py>) -> Column<'py> {
        column(py, &self.0.line, |node| node.distance)
    }

    #[getter]
    fn to_right_ft<'py>(&self, py: Python<'py>) -> Column<'py> {
        column(py, &self.0.line, |node| node.to_right)
    }

    #[getter]
    fn curvature_per_ft<'py>(&self, py: Python<'py>) -> Column<'py> {
        column(py, &self.0.line, |node| node.curvature)
    }

    #[getter]
    fn speed_fps<'py>(&self, py: Python<'py>) -> Column<'py> {
        column(py, &self.0.line, |node| node.speed)
    }

    fn to_right_at<'py>(&self, distance_ft: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.at(distance_ft, |node| node.to_right)
    }

    fn curvature_at<'py>(&self, distance_ft: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.at(distance_ft, |node| node.curvature)
    }

    fn speed_at<'py>(&self, distance_ft: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.at(distance_ft, |node| node.speed)
    }

    #[pyo3(signature = (distance_ft, offset_ft = None))]
    fn speed_limit_at<'py>(
        &self,
        distance_ft: &Bound<'py, PyAny>,
        offset_ft: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let offset = offset_ft.unwrap_or_else(|| PyFloat::new(distance_ft.py(), 0.0).into_any());
        elementwise([("distance_ft", distance_ft), ("offset_ft", &offset)], |[at, offset]| {
            [self.0.speed_limit_at(at, offset)]
        })
    }

    fn shifted(&self, #[pyo3(from_py_with = one_offset)] offset_ft: f64) -> PyResult<Self> {
        Ok(Self(self.0.shifted(finite("offset_ft", offset_ft)?)))
    }

    #[pyo3(signature = (car, offset_ft = 0.0, max_speed_fps = f64::INFINITY))]
    fn follow(
        &self,
        car: &Bound<CarState>,
        #[pyo3(from_py_with = one_offset)] offset_ft: f64,
        max_speed_fps: f64,
    ) -> PyResult<Py<PyAny>> {
        self.check(car.get(), offset_ft, max_speed_fps)?;
        Answer::wrap(car.py(), self.0.follow(car.get().car(), offset_ft, max_speed_fps))
    }

    #[pyo3(signature = (car, offset_ft, max_speed_fps = None, *, ticks = 40, rivals = false, fields = None))]
    fn rollout<'py>(
        &self,
        car: &Bound<'py, Car>,
        offset_ft: &Bound<'py, PyAny>,
        max_speed_fps: Option<Bound<'py, PyAny>>,
        ticks: usize,
        rivals: bool,
        fields: Option<Vec<String>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, line) = (car.py(), &self.0);
        let speeds = max_speed_fps.unwrap_or_else(|| PyFloat::new(py, f64::INFINITY).into_any());
        let both = py.import("numpy")?.call_method1("broadcast", (offset_ft, &speeds))?;
        let shape: Vec<usize> = both.getattr("shape")?.extract()?;
        car.get().roll_out(py, (&shape, ticks), (rivals, fields), |rollout| {
            let (_, numbers) = broadcast([offset_ft, &speeds])?;
            let (offsets, speeds) = (&numbers[0], &numbers[1]);
            let check = |(&offset, &speed)| self.check(car.as_super().get(), offset, speed);
            offsets.iter().zip(speeds).try_for_each(check)?;
            let follow = |at: usize, _, car: &_| {
                Command::Acceleration(line.acceleration(car, offsets[at], speeds[at]))
            };
            Ok(py.detach(|| rollout.run(follow)))
        })
    }

    fn __repr__(&self) -> String {
        format!("<Line on {}, {:.3} s a lap>", self.0.track.name(), self.lap_time_s())
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }
}
