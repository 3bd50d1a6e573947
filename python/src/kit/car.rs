//! What a driver sees: the session, its own car and the others.

use std::sync::Arc;

use chicane::driver::kit::{CarView, Command, KitSession, Rollout};
use chicane::driver::{Tyres, traffic};
use chicane::external::{CarFields, NeighbourFields};
use chicane::sim::{self, model};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::answer::Answer;
use crate::arrays::{elementwise, finite, floats};
use crate::calls::value_error;
use crate::settings::to_json;
use crate::track::Track;

/// The methods of a class, with a getter for each `name: type = value` of a `subject`.
macro_rules! with_getters {
    ($class:ident, |$this:ident| $subject:expr, |$it:ident| {$($name:ident: $type:ty = $value:expr,)*} $($rest:tt)*) => {
        #[pymethods]
        impl $class {
            $(
                #[getter]
                fn $name(&self) -> $type {
                    let $this = self;
                    let $it = $subject;
                    $value
                }
            )*
            $($rest)*
        }
    };
}

/// A variant's name in the protocol.
fn word(variant: impl serde::Serialize) -> String {
    to_json(&variant).replace('"', "")
}

#[pyclass(frozen, module = "chicane")]
pub struct Session(pub Arc<KitSession>);

with_getters! {
    Session, |this| &this.0, |it| {
        track: Track = Track::of(&it.circuit),
        entry: usize = it.entry,
        entries: usize = it.settings.entries,
        names: Vec<String> = it.settings.briefing.names.clone(),
        stage: String = word(it.settings.stage),
        laps: u32 = it.settings.laps,
        race_laps: u32 = it.settings.briefing.race_laps.unwrap_or(it.settings.laps),
        surface: usize = u8::from(it.settings.surface).into(),
        peak_friction: f64 = it.settings.surface.peak_friction(),
        grip_fps2: f64 = Tyres::new(it.settings.surface).grip(),
        noise: bool = it.settings.traction_seed.is_some(),
        seed: u32 = it.settings.own_seed(it.entry),
    }

    fn __repr__(&self) -> String {
        format!("<Session: {} of {} laps on {}>", self.stage(), self.laps(), self.0.circuit.track.name())
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }
}

#[pyclass(frozen, subclass, module = "chicane")]
pub struct CarState {
    pub view: Arc<CarView>,
    index: usize,
}

impl CarState {
    pub fn car(&self) -> &sim::Car {
        &self.view.situation().cars[self.index]
    }
}

with_getters! {
    CarState, |this| CarFields::new(this.car(), &this.view.session.circuit.track), |it| {
        state: String = word(it.state),
        place: usize = it.place,
        laps_done: i32 = it.laps_done,
        last_lap_s: f64 = it.last_lap_s,
        segment: usize = it.segment,
        to_end_ft: f64 = it.to_end_ft,
        distance_ft: f64 = it.distance_ft,
        to_left_ft: f64 = it.to_left_ft,
        to_right_ft: f64 = it.to_right_ft,
        speed_fps: f64 = it.speed_fps,
        cross_speed_fps: f64 = it.cross_speed_fps,
        backward: bool = it.backward,
        x_ft: f64 = it.x_ft,
        y_ft: f64 = it.y_ft,
        heading_rad: f64 = it.heading_rad,
        alpha_rad: f64 = it.alpha_rad,
        vc_fps: f64 = it.vc_fps,
        forward_accel_fps2: f64 = it.forward_accel_fps2,
        left_accel_fps2: f64 = it.left_accel_fps2,
        fuel_lb: f64 = it.fuel_lb,
        damage: u32 = it.damage,
    }

    #[classattr]
    #[pyo3(name = "length_ft")]
    const LENGTH: f64 = model::CAR_LENGTH;
    #[classattr]
    #[pyo3(name = "width_ft")]
    const WIDTH: f64 = model::CAR_WIDTH;
    #[classattr]
    #[pyo3(name = "tank_lb")]
    const TANK: f64 = model::TANK;
    #[classattr]
    #[pyo3(name = "max_damage")]
    const MAX_DAMAGE: u32 = model::MAX_DAMAGE;
    #[classattr]
    #[pyo3(name = "max_power_ftlbps")]
    const MAX_POWER: f64 = model::MAX_POWER;
    #[classattr]
    #[pyo3(name = "steering_step_rad")]
    const STEERING_STEP: f64 = model::STEERING_STEP;
    #[classattr]
    #[pyo3(name = "tick_s")]
    const TICK: f64 = model::TICK;

    #[getter]
    fn entry(&self) -> usize {
        self.index
    }

    #[getter]
    fn mass_slugs(&self) -> f64 {
        self.car().mass()
    }

    #[getter]
    fn grip_fps2(&self) -> f64 {
        Tyres::new(self.view.session.circuit.surface).grip()
    }

    #[getter]
    fn drag_fps2(&self) -> f64 {
        model::drag(self.car().speed, self.car().damage) / self.car().mass()
    }

    #[pyo3(signature = (ticks = 40))]
    fn forecast<'py>(&self, py: Python<'py>, ticks: usize) -> PyResult<Bound<'py, PyDict>> {
        let (cars, arrays) = (self.view.forecast(self.index, ticks).map_err(value_error)?, PyDict::new(py));
        let column = |of: fn(&sim::Car) -> f64| Vec::from_iter(cars[1..].iter().map(of)).into_pyarray(py);
        arrays.set_item("x_ft", column(|car| car.position.x))?;
        arrays.set_item("y_ft", column(|car| car.position.y))?;
        arrays.set_item("speed_fps", column(|car| car.speed))?;
        arrays.set_item("distance_ft", column(|car| car.road.distance))?;
        arrays.set_item("to_left_ft", column(|car| car.road.to_left))?;
        arrays.set_item("to_right_ft", column(|car| car.road.to_right))?;
        Ok(arrays)
    }

    fn __repr__(&self) -> String {
        let (index, sim::Car { road, speed, .. }) = (self.index, self.car());
        format!("<car {index}: {:.0} ft along, {:.1} ft from the right wall, {speed:.1} ft/s>", road.distance, road.to_right)
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }
}

#[pyclass(frozen, module = "chicane")]
pub struct Neighbour(NeighbourFields);

with_getters! {
    Neighbour, |this| &this.0, |it| {
        entry: usize = it.entry,
        ahead_ft: f64 = it.ahead_ft,
        right_ft: f64 = it.right_ft,
        ahead_fps: f64 = it.ahead_fps,
        right_fps: f64 = it.right_fps,
        to_right_ft: f64 = it.to_right_ft,
        speed_fps: f64 = it.speed_fps,
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __repr__(&self) -> String {
        format!("<Neighbour {}: {:.1} ft ahead, {:.1} ft right>", self.0.entry, self.0.ahead_ft, self.0.right_ft)
    }
}

#[pyclass(frozen, extends = CarState, module = "chicane")]
pub struct Car(pub Arc<CarView>);

impl Car {
    pub fn wrap(py: Python, view: CarView) -> PyResult<Bound<Self>> {
        let (index, view) = (view.session.entry, Arc::new(view));
        let state = CarState { view: Arc::clone(&view), index };
        Bound::new(py, PyClassInitializer::from(state).add_subclass(Self(view)))
    }

    fn states(&self, filter: impl Fn(&sim::Car) -> bool) -> Vec<CarState> {
        let cars = self.0.situation().cars.iter().filter(|car| filter(car));
        cars.map(|car| CarState { view: Arc::clone(&self.0), index: car.index }).collect()
    }

    /// A rollout's arrays by their names. `run` runs the rollout.
    pub fn roll_out<'py>(
        &self,
        py: Python<'py>,
        (shape, ticks): (&[usize], usize),
        (rivals, fields): (bool, Option<Vec<String>>),
        run: impl FnOnce(&Rollout) -> PyResult<Vec<f64>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let names = match &fields {
            Some(fields) => fields.iter().map(String::as_str).collect(),
            None => Rollout::usual_fields(rivals),
        };
        let rollout = Rollout::new(&self.0, [shape.iter().product(), ticks], &names, rivals);
        let (values, arrays) = (run(&rollout.map_err(value_error)?)?, PyDict::new(py));
        let values = values.into_pyarray(py).reshape([&[names.len()], shape, &[ticks]].concat())?;
        for (index, name) in names.iter().enumerate() {
            arrays.set_item(name, values.get_item(index)?)?;
        }
        Ok(arrays)
    }
}

with_getters! {
    Car, |this| this.0.situation(), |it| {
        tick: u64 = it.tick,
        time_s: f64 = it.time,
        laps_left: f64 = it.laps_left(),
        nearby: Vec<Neighbour> = it.nearby.iter().map(|car| Neighbour(NeighbourFields::new(car, it.cars))).collect(),
    }

    #[getter]
    fn session(&self) -> Session {
        Session(Arc::clone(&self.0.session))
    }

    #[getter]
    fn cars(&self) -> Vec<CarState> {
        self.states(|_| true)
    }

    #[getter]
    fn rivals(&self) -> Vec<CarState> {
        self.states(|car| car.index != self.0.session.entry && car.is_running())
    }

    #[getter]
    fn recovery(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        let wheel = |controls: sim::Controls| Command::Wheel([controls.alpha, controls.vc].into());
        sim::recover(self.0.situation().me).map(|it| Answer::wrap(py, wheel(it).into())).transpose()
    }

    fn controls_for<'py>(&self, forward_fps2: &Bound<'py, PyAny>, left_fps2: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        elementwise([("forward_fps2", forward_fps2), ("left_fps2", left_fps2)], |wanted| {
            let controls = self.0.controls_for(wanted.into());
            [controls.alpha, controls.vc]
        })
    }

    fn acceleration_of<'py>(&self, alpha_rad: &Bound<'py, PyAny>, vc_fps: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        elementwise([("alpha_rad", alpha_rad), ("vc_fps", vc_fps)], |[alpha, vc]| {
            self.0.acceleration_of(alpha, vc).to_array()
        })
    }

    #[pyo3(signature = (to_right_ft = None))]
    fn safe_speed<'py>(&self, py: Python<'py>, to_right_ft: Option<Bound<'py, PyAny>>) -> PyResult<Bound<'py, PyAny>> {
        let situation = self.0.situation();
        let own = || pyo3::types::PyFloat::new(py, situation.me.road.to_right).into_any();
        elementwise([("to_right_ft", &to_right_ft.unwrap_or_else(own))], |[to_right]| {
            [traffic::safe_speed(&situation, |_| to_right)]
        })
    }

    #[pyo3(signature = (accelerations, *, raw = false, rivals = false, fields = None))]
    fn rollout<'py>(
        &self,
        accelerations: &Bound<'py, PyAny>,
        raw: bool,
        rivals: bool,
        fields: Option<Vec<String>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let py = accelerations.py();
        let shape = py.import("numpy")?.call_method1("shape", (accelerations,))?;
        let [count, ticks, 2] = shape.extract::<Vec<usize>>()?[..] else {
            return Err(value_error(format!("accelerations must have shape (N, ticks, 2), not {shape}")));
        };
        self.roll_out(py, (&[count], ticks), (rivals, fields), |rollout| {
            let array = floats(accelerations)?;
            let numbers = array.as_slice()?;
            if let Some(&number) = numbers.iter().find(|number| !number.is_finite()) {
                finite("accelerations", number)?;
            }
            let pair = |number, tick| numbers.as_chunks::<2>().0[number * ticks + tick];
            let command = if raw { Command::Wheel } else { Command::Acceleration };
            Ok(py.detach(|| rollout.run(|number, tick, _| command(pair(number, tick).into()))))
        })
    }
}
