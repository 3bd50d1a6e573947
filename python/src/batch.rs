//! A batch of environments, with NumPy's arrays for its buffers.

use std::sync::Mutex;

use chicane::cockpit::{SensedCar, Sensors};
use chicane::env::{self, Autoreset, Buffers, EnvError, EpisodeOptions, MechanismEnv, RaceEnv};
use chicane::stop::StopToken;
use chicane::view::{Canvas, episode};
use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};

use crate::actions::read_actions;
use crate::calls::{env_error, guarded, interruptible, value_error};
use crate::policy::{DriverChoice, entrants};
use crate::settings::{Texts, parse, parse_list, to_json};
use crate::setup::{Setup, TrackChoice, steps_slowly};

/// A picture's width and height.
const PICTURE: [usize; 2] = [800, 600];

/// What a batch is made from: the task, the tracks, the arrays' leading axes, the settings, and
/// whether the batch is rendered.
type BatchArgs = (String, Vec<TrackChoice>, Vec<usize>, Texts, bool);

/// Whether the batch has been seeded, and the JSON of its episodes.
type State = (bool, String);

/// A batch at one step. The mutex only makes the class `Sync`.
#[pyclass(module = "chicane._native", frozen)]
pub struct BatchSnapshot(Mutex<env::BatchSnapshot>);

/// Environments of one task.
#[pyclass(module = "chicane._native", weakref)]
pub struct Batch {
    /// The mutex is never locked, and only makes the class `Sync`.
    setup: Mutex<Setup>,
    arguments: BatchArgs,
    shape: env::EnvShape,
    is_seeded: bool,
    actions: Vec<f64>,
    #[pyo3(get)]
    info_names: Vec<Py<PyString>>,
    /// A lone agent's last `info`, and its numbers. Most stay the same from step to step, so a copy
    /// of the dict is quicker than a new one.
    last_info: (Py<PyDict>, Vec<f64>),
    never_stopped: StopToken,
}

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python, count: i64, arguments: BatchArgs) -> PyResult<Self> {
        env::check_range("num_envs", count, 1..=env::MAX_AGENTS as i64).map_err(env_error)?;
        let (task, tracks, _, texts, is_drawn) = arguments.clone();
        let mut setup = interruptible(py, 1, |caller| {
            Setup::new(&task, tracks, count as usize, texts, caller)
        })?;
        for index in (0..setup.batch.count()).filter(|_| is_drawn) {
            setup.batch.environment(index).map(RaceEnv::keep_frames);
        }
        let shape = setup.batch.shape();
        Ok(Self {
            setup: Mutex::new(setup),
            arguments,
            shape,
            is_seeded: false,
            last_info: (PyDict::new(py).unbind(), vec![f64::NAN; shape.info.len()]),
            actions: Vec::new(),
            info_names: shape.info.iter().map(|name| PyString::intern(py, name).unbind()).collect(),
            never_stopped: StopToken::default(),
        })
    }

    #[getter]
    fn action_size(&self) -> usize {
        self.shape.action
    }

    #[getter]
    fn observation_limits(&mut self) -> Vec<f32> {
        self.setup().observation_limits.clone()
    }

    /// The name and the length of each list that follows the numbers of `info_names`.
    #[getter]
    fn info_lists(&self) -> Vec<(&'static str, usize)> {
        self.shape.info_lists.into_iter().filter(|&(_, length)| length > 0).collect()
    }

    /// How far from 0 each value of one race's `state` can be.
    #[getter]
    fn state_limits(&mut self) -> Vec<f32> {
        let race = self.setup().batch.environment::<RaceEnv>(0);
        let cars = race.map_or(0, |race| race.setup().agents + race.setup().rival_cars());
        vec![Sensors::RAW_LIMIT; cars * SensedCar::STATE_SIZE]
    }

    #[getter]
    fn interface(&mut self) -> String {
        self.setup().interface.clone()
    }

    /// Starts episodes everywhere, or where `mask` is true. A `None` seed continues the sequence.
    /// The `options` are for all the environments, or are a list.
    #[pyo3(signature = (seeds, mask = None, options = "{}"))]
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u64>>,
        mask: Option<Vec<bool>>,
        options: &str,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let count = self.setup().batch.count();
        if seeds.len() != count || mask.as_ref().is_some_and(|mask| mask.len() != count) {
            return Err(value_error(format!("seeds and reset_mask need {count} values each")));
        }
        let options: Vec<EpisodeOptions> = parse_list("options", options)?;
        let has_options = options.iter().any(|each| *each != EpisodeOptions::default());
        if ![1, count].contains(&options.len()) {
            return Err(value_error(format!("a list of options needs {count} values")));
        } else if has_options && self.setup().system.is_some() {
            return Err(value_error("only a race takes options"));
        } else if count > 1 && shares_a_replay(&options) {
            return Err(value_error("several environments cannot record one replay"));
        }
        if !std::mem::replace(&mut self.is_seeded, true) {
            // Rust's generator would give each child of a fork the same number.
            let seed = py.import("secrets")?.call_method1("randbits", (48,))?.extract()?;
            self.setup().batch.seed(seed);
        }
        let batch = &mut self.setup().batch;
        for index in (0..count).filter(|&index| mask.as_ref().is_none_or(|mask| mask[index])) {
            seeds[index].into_iter().for_each(|seed| batch.seed_one(index, seed));
            if let Some(race) = batch.environment::<RaceEnv>(index) {
                race.set_next(options[index % options.len()].clone());
            }
        }
        let buffers = self.run(py, true, |batch, buffers, stop| {
            batch.reset(mask.as_deref(), buffers.outputs(), stop)
        })?;
        self.outputs(py, buffers)
    }

    /// Gives observations, rewards, terminations, truncations and info.
    #[pyo3(signature = (actions, autoreset = false))]
    fn step<'py>(
        &mut self,
        actions: &Bound<'py, PyAny>,
        autoreset: bool,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let mut values = std::mem::take(&mut self.actions);
        read_actions(actions, &self.axes(Some(self.shape.action)), &mut values)?;
        let buffers = self.advance(actions.py(), &values, autoreset)?;
        self.actions = values;
        self.outputs(actions.py(), buffers)
    }

    /// A picture of one environment: rows of red, green and blue.
    fn render<'py>(&mut self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let ([width, height], Setup { batch, system, .. }) = (PICTURE, self.setup());
        let mut canvas = Canvas::new(width as u32, height as u32);
        guarded(|| {
            let drawn = match *system {
                Some(system) => (batch.environment::<MechanismEnv>(index))
                    .filter(|mechanism| !mechanism.state().is_empty())
                    .map(|mechanism| episode::draw_mechanism(system, mechanism, &mut canvas)),
                None => (batch.environment(index).and_then(RaceEnv::episode))
                    .map(|race| episode::draw_race(race, &mut canvas)),
            };
            drawn.ok_or_else(|| {
                pyo3::exceptions::PyRuntimeError::new_err("call reset before render")
            })
        })?;
        let pixels: Vec<_> = canvas.pixels().iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
        pixels.into_pyarray(py).reshape([height, width, 3])
    }

    fn close(&mut self, py: Python) -> PyResult<()> {
        self.run(py, false, |batch, _, _| batch.close()).map(drop)
    }

    /// The raw state of every car, race after race.
    fn state<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (batch, mut values) = (&mut self.setup().batch, Vec::new());
        for index in 0..batch.count() {
            let state = batch.environment::<RaceEnv>(index).and_then(|race| race.state());
            values.extend(state.ok_or_else(|| env_error(EnvError::NeedsReset(index)))?);
        }
        Ok(values.into_pyarray(py))
    }

    /// Changes the pool. Only the drivers at the indices `reread` are loaded, and new ones must be.
    fn set_pool(
        &mut self,
        py: Python,
        names: Vec<String>,
        weights: Vec<f64>,
        reread: Vec<usize>,
    ) -> PyResult<()> {
        let Setup { batch, steps_slowly: is_slow, .. } = self.setup();
        let cars = interruptible(py, 1, |caller| {
            let race =
                batch.environment::<RaceEnv>(0).ok_or_else(|| value_error("it is no race"))?;
            let mut rivals = race.setup().rivals.clone();
            rivals.truncate(names.len());
            let choices = reread.iter().map(|&index| DriverChoice::Named(names[index].clone()));
            for (&index, rival) in reread.iter().zip(entrants(choices.collect(), caller)?) {
                rivals.splice(index..rivals.len().min(index + 1), [rival]);
            }
            RaceEnv::set_pool(batch, rivals, weights.clone(), &caller.stop).map_err(env_error)?;
            let count = batch.count();
            let setup = batch.environment::<RaceEnv>(0).expect("it is a race").setup();
            *is_slow = steps_slowly(setup, count);
            Ok(setup.rival_cars())
        })?;
        let pool = serde_json::json!({ "weights": weights, "cars": cars });
        self.arguments
            .3
            .extend([("rivals".into(), to_json(&names)), ("pool".into(), to_json(&pool))]);
        Ok(())
    }

    fn snapshot(&mut self) -> PyResult<BatchSnapshot> {
        Ok(BatchSnapshot(Mutex::new(self.setup().batch.snapshot().map_err(env_error)?)))
    }

    /// Goes back to a snapshot, and gives what a reset gives.
    fn restore<'py>(
        &mut self,
        snapshot: &Bound<'py, BatchSnapshot>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, BatchSnapshot(snapshot)) = (snapshot.py(), snapshot.get());
        let buffers = self.run(py, false, |batch, buffers, stop| {
            batch.restore(&snapshot.lock().expect("restoring does not panic"))?;
            batch.reset(Some(&vec![false; batch.count()]), buffers.outputs(), stop)
        })?;
        self.is_seeded = true;
        self.outputs(py, buffers)
    }

    fn __reduce__<'py>(
        &mut self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (usize, BatchArgs), State) {
        let state = (self.is_seeded, to_json(&self.setup().batch.save()));
        (py.get_type::<Self>(), (self.setup().batch.count(), self.arguments.clone()), state)
    }

    fn __setstate__(&mut self, py: Python, state: State) -> PyResult<()> {
        let (is_seeded, episodes) = state;
        self.is_seeded = is_seeded;
        let (batch, episodes) = (&mut self.setup().batch, parse("the pickle", &episodes)?);
        interruptible(py, 1, |caller| batch.load(episodes, &caller.stop).map_err(env_error))
    }
}

/// Whether two of several environments would record into one file.
fn shares_a_replay(options: &[EpisodeOptions]) -> bool {
    let mut seen = std::collections::HashSet::new();
    let mut replays = options.iter().filter_map(|each| each.replay.as_ref());
    replays.any(|replay| options.len() == 1 || !seen.insert(replay))
}

impl Batch {
    fn setup(&mut self) -> &mut Setup {
        self.setup.get_mut().expect("it is never locked")
    }

    fn axes(&self, last: Option<usize>) -> Vec<usize> {
        self.arguments.2.iter().copied().chain(last).collect()
    }

    fn advance(&mut self, py: Python, actions: &[f64], autoreset: bool) -> PyResult<Buffers> {
        let mode = if autoreset { Autoreset::NextStep } else { Autoreset::Disabled };
        let resets = self.setup().resets_slowly && self.setup().batch.has_ended_episode();
        self.run(py, resets, |batch, buffers, stop| {
            batch.step(actions, mode, buffers.outputs(), stop)
        })
    }

    /// Fills new buffers, since callers keep the arrays that they are given.
    fn run(
        &mut self,
        py: Python,
        resets: bool,
        work: impl FnOnce(&mut env::Batch, &mut Buffers, &StopToken) -> Result<(), EnvError> + Send,
    ) -> PyResult<Buffers> {
        let Setup { batch, steps_slowly, resets_slowly, .. } =
            self.setup.get_mut().expect("it is never locked");
        let fill = |stop: &StopToken| {
            let mut buffers = batch.buffers();
            work(batch, &mut buffers, stop).map(|()| buffers).map_err(env_error)
        };
        match *steps_slowly || resets && *resets_slowly {
            true => interruptible(py, 1, |caller| fill(&caller.stop)),
            false => {
                let outcome = py.detach(|| guarded(|| fill(&self.never_stopped)));
                crate::notices::show(py);
                outcome
            }
        }
    }

    /// The outputs as arrays with the leading axes; or, with no axes, as plain numbers and a dict.
    fn outputs<'py>(&mut self, py: Python<'py>, buffers: Buffers) -> PyResult<Bound<'py, PyTuple>> {
        let Buffers { observations, rewards, terminated, truncated, info } = buffers;
        if self.arguments.2.is_empty() {
            let (last, numbers) = (self.last_info.0.bind(py), &mut self.last_info.1);
            for ((name, number), &value) in self.info_names.iter().zip(numbers).zip(&info) {
                if std::mem::replace(number, value).to_bits() != value.to_bits() {
                    last.set_item(name, value)?;
                }
            }
            let (named, lists) = (last.copy()?, &info[self.info_names.len()..]);
            let [(action_name, length), (rivals_name, _)] = self.shape.info_lists;
            let (action, rivals) = lists.split_at(length);
            for (name, list) in [(action_name, action), (rivals_name, rivals)] {
                if !list.is_empty() {
                    named.set_item(name, PyArray1::from_slice(py, list))?;
                }
            }
            let observation = PyArray1::from_slice(py, &observations);
            return (observation, rewards[0], terminated[0], truncated[0], named).into_pyobject(py);
        }
        let arrays = (
            observations.into_pyarray(py).reshape(self.axes(Some(self.shape.observation)))?,
            rewards.into_pyarray(py).reshape(self.axes(None))?,
            terminated.into_pyarray(py).reshape(self.axes(None))?,
            truncated.into_pyarray(py).reshape(self.axes(None))?,
            info.into_pyarray(py).reshape(self.axes(Some(self.shape.info_size())))?,
        );
        arrays.into_pyobject(py)
    }
}
