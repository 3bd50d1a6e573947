//! A batch of environments, with NumPy's arrays for its buffers.

use std::sync::Mutex;

use chicane::env::{self, Autoreset, Buffers, EnvError, EpisodeOptions, MechanismEnv, RaceEnv};
use chicane::stop::StopToken;
use chicane::view::{Canvas, episode};
use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};

use crate::actions::read_actions;
use crate::calls::{env_error, guarded, interruptible, value_error};
use crate::settings::{Texts, parse, to_json};
use crate::setup::Setup;
use crate::track::Track;

/// A picture's width and height.
const PICTURE: [usize; 2] = [800, 600];

/// What a batch is made from: the task, the tracks, the arrays' leading axes, the settings, and
/// whether the batch is rendered.
type BatchArgs = (String, Option<Vec<Track>>, Vec<usize>, Texts, bool);

/// A lone environment's episode so far: its seed, its options and its actions.
type History = (u64, String, Vec<f64>);

/// The seeds of the next episodes, and the history.
type State = (Option<Vec<u64>>, Option<History>);

/// Environments of one task.
#[pyclass(module = "chicane._native")]
pub struct Batch {
    /// The mutex is never locked, and only makes the class `Sync`.
    setup: Mutex<Setup>,
    arguments: BatchArgs,
    shape: env::EnvShape,
    is_seeded: bool,
    /// Rivals cannot be copied, so a copy of an episode is made by running it again.
    history: Option<History>,
    actions: Vec<f64>,
    #[pyo3(get)]
    info_names: Vec<Py<PyString>>,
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
            history: None,
            actions: Vec::new(),
            info_names: shape.info.iter().map(|name| PyString::intern(py, name).unbind()).collect(),
            never_stopped: StopToken::default(),
        })
    }

    #[getter]
    fn observation_size(&self) -> usize {
        self.shape.observation
    }

    #[getter]
    fn action_size(&self) -> usize {
        self.shape.action
    }

    #[getter]
    fn observation_limit(&mut self) -> f32 {
        self.setup().observation_limit
    }

    #[getter]
    fn interface(&mut self) -> String {
        self.setup().interface.clone()
    }

    /// Starts episodes everywhere, or where `mask` is true. A `None` seed continues the sequence.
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
        let options: EpisodeOptions = parse("options", options)?;
        let has_options = options.start.is_some() || options.replay.is_some();
        if has_options && (self.setup().system.is_some() || options.replay.is_some() && count > 1) {
            return Err(value_error("only a race takes options, and only a lone one a replay"));
        }
        if !std::mem::replace(&mut self.is_seeded, true) {
            // Rust's generator would give each child of a fork the same number.
            let seed = py.import("secrets")?.call_method1("randbits", (48,))?.extract()?;
            self.setup().batch.seed(seed);
        }
        let is_lone = count == 1 && self.arguments.2.len() < 2;
        let batch = &mut self.setup().batch;
        for index in (0..count).filter(|&index| mask.as_ref().is_none_or(|mask| mask[index])) {
            seeds[index].into_iter().for_each(|seed| batch.seed_one(index, seed));
            if let Some(race) = batch.environment::<RaceEnv>(index) {
                race.set_next(options.clone());
            }
        }
        let history = is_lone.then(|| (batch.next_seeds()[0], to_json(&options), Vec::new()));
        self.history = None;
        let buffers = self.run(py, true, |batch, buffers, stop| {
            batch.reset(mask.as_deref(), buffers.outputs(), stop)
        })?;
        self.history = history;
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
        self.history = None;
        self.run(py, false, |batch, _, _| batch.close()).map(drop)
    }

    fn __reduce__<'py>(
        &mut self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (usize, BatchArgs), State) {
        let (count, seeds) = (self.setup().batch.count(), self.setup().batch.next_seeds());
        let state = (self.is_seeded.then_some(seeds), self.history.clone());
        (py.get_type::<Self>(), (count, self.arguments.clone()), state)
    }

    fn __setstate__(&mut self, py: Python, state: State) -> PyResult<()> {
        let (seeds, history) = state;
        if let Some((seed, options, actions)) = history {
            self.reset(py, vec![Some(seed)], None, &options)?;
            for step in actions.chunks_exact(self.shape.agents * self.shape.action) {
                py.check_signals()?;
                self.advance(py, step, false)?;
            }
        } else if let Some(seeds) = seeds {
            let batch = &mut self.setup().batch;
            (0..batch.count()).zip(seeds).for_each(|(index, seed)| batch.seed_one(index, seed));
            self.is_seeded = true;
        }
        Ok(())
    }
}

impl Batch {
    fn setup(&mut self) -> &mut Setup {
        self.setup.get_mut().expect("it is never_stopped locked")
    }

    fn axes(&self, last: Option<usize>) -> Vec<usize> {
        self.arguments.2.iter().copied().chain(last).collect()
    }

    fn advance(&mut self, py: Python, actions: &[f64], autoreset: bool) -> PyResult<Buffers> {
        let mode = if autoreset { Autoreset::NextStep } else { Autoreset::Disabled };
        let resets = self.setup().resets_slowly && self.setup().batch.has_ended_episode();
        let buffers = self.run(py, resets, |batch, buffers, stop| {
            batch.step(actions, mode, buffers.outputs(), stop)
        })?;
        self.history.take_if(|_| autoreset);
        self.history.iter_mut().for_each(|(.., history)| history.extend(actions));
        Ok(buffers)
    }

    /// Fills new buffers, since callers keep the arrays that they are given.
    fn run(
        &mut self,
        py: Python,
        resets: bool,
        work: impl FnOnce(&mut env::Batch, &mut Buffers, &StopToken) -> Result<(), EnvError> + Send,
    ) -> PyResult<Buffers> {
        let Setup { batch, steps_slowly, resets_slowly, .. } =
            self.setup.get_mut().expect("it is never_stopped locked");
        let fill = |stop: &StopToken| {
            let mut buffers = batch.buffers();
            work(batch, &mut buffers, stop).map(|()| buffers).map_err(env_error)
        };
        match *steps_slowly || resets && *resets_slowly {
            true => interruptible(py, 1, |caller| fill(&caller.stop)),
            false => py.detach(|| guarded(|| fill(&self.never_stopped))),
        }
    }

    /// The outputs as arrays with the leading axes; or, with no axes, as plain numbers and a dict.
    fn outputs<'py>(&self, py: Python<'py>, buffers: Buffers) -> PyResult<Bound<'py, PyTuple>> {
        let Buffers { observations, rewards, terminated, truncated, info } = buffers;
        if self.arguments.2.is_empty() {
            let named = PyDict::new(py);
            self.info_names
                .iter()
                .zip(info)
                .try_for_each(|(name, value)| named.set_item(name, value))?;
            let observation = PyArray1::from_slice(py, &observations);
            return (observation, rewards[0], terminated[0], truncated[0], named).into_pyobject(py);
        }
        let arrays = (
            observations.into_pyarray(py).reshape(self.axes(Some(self.shape.observation)))?,
            rewards.into_pyarray(py).reshape(self.axes(None))?,
            terminated.into_pyarray(py).reshape(self.axes(None))?,
            truncated.into_pyarray(py).reshape(self.axes(None))?,
            info.into_pyarray(py).reshape(self.axes(Some(self.shape.info.len())))?,
        );
        arrays.into_pyobject(py)
    }
}
