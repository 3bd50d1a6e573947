//! Drivers: named ones, Python's callables, and saved networks.

use std::path::PathBuf;
use std::sync::{Arc, Once};

use chicane::driver::kit::{Circuit, KitSession};
use chicane::driver::learned::{Agent, AgentPolicy, SavedNetwork};
use chicane::driver::{Entrant, Failure};
use chicane::entry::{self, EntrySource};
use chicane::external::{self, Channel, Options, Server};
use chicane::sim::{Situation, Surface};
use numpy::IntoPyArray;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::actions::read_actions;
use crate::calls::{Caller, guarded, value_error};
use crate::kit::car::Session;
use crate::kit::pilot::Recipe;
use crate::settings::{Settings, Texts, parse, to_json};

/// A DRIVER, a callable with its name and the settings of its interface, or a `chicane.Driver`.
#[derive(FromPyObject)]
pub enum DriverChoice {
    Named(String),
    Callable(Py<PyAny>, String, Texts),
    Kit(Recipe),
}

impl DriverChoice {
    pub fn is_callable(&self) -> bool {
        !matches!(self, Self::Named(_))
    }

    /// The entrant of a driver in Python, with some `params` as a JSON object.
    pub fn own_entrant(&self, params: String, caller: &Caller) -> PyResult<Arc<dyn Entrant>> {
        match self {
            Self::Named(name) => Err(value_error(format!("{name} is not a driver in Python"))),
            Self::Kit(recipe) => Ok(Arc::new(recipe.entrant(params, caller))),
            Self::Callable(function, name, texts) => {
                let function = Arc::new(Python::attach(|py| function.clone_ref(py)));
                let callable = |size| RelayedPolicy { function, size, caller: caller.clone() };
                Ok(Arc::new(agent(name, texts.clone(), callable, caller)?))
            }
        }
    }
}

/// How external drivers are run: a `FILE.py` by this Python, unless the user has named another.
pub fn options(caller: &Caller) -> Options {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(external::prepare_process);
    let usual = Options::default();
    let own = || Python::attach(|py| py.import("sys")?.getattr("executable")?.extract()).ok();
    Options {
        python: usual.python.clone().or_else(own),
        notify: Python::attach(crate::notices::sink),
        stop: caller.stop.clone(),
        ..usual
    }
}

/// An entrant for each choice, under the name that the command line would give it.
pub fn entrants(choices: Vec<DriverChoice>, caller: &Caller) -> PyResult<Vec<Arc<dyn Entrant>>> {
    let source = |choice: &DriverChoice| match choice {
        DriverChoice::Named(name) => Some(EntrySource::Typed(name.clone())),
        _ => None,
    };
    let sources: Vec<_> = choices.iter().filter_map(source).collect();
    let named = entry::load_all(&sources, &options(caller));
    entry::unconfined_notice(named.iter().flatten()).inspect(|notice| caller.warn(notice));
    let mut named = named.into_iter();
    let entrant = |choice| match choice {
        DriverChoice::Named(_) => named.next().expect("each was loaded").map_err(value_error),
        own => own.own_entrant("{}".into(), caller),
    };
    choices.into_iter().map(entrant).collect()
}

/// `callable` makes the policy, given the size of an action.
fn agent<P: AgentPolicy + 'static>(
    name: &str,
    texts: Texts,
    callable: impl FnOnce(usize) -> P,
    caller: &Caller,
) -> PyResult<Agent> {
    let mut settings = Settings::new(texts);
    let (interface, base) = settings.interface(0)?;
    settings.finish()?;
    let base = base
        .map(|base| entry::find_with(&base, &options(caller)))
        .transpose()
        .map_err(value_error)?;
    let policy = Arc::new(callable(interface.action_size()));
    Ok(Agent { base, ..Agent::new(name, interface, policy) })
}

/// A callable, which is called on the thread that started the race.
struct RelayedPolicy {
    function: Arc<Py<PyAny>>,
    size: usize,
    caller: Caller,
}

impl AgentPolicy for RelayedPolicy {
    fn start(&self, situation: &Situation) -> Result<(), Failure> {
        let circuit = Circuit::new(situation.track.clone().into(), situation.settings.surface);
        let (function, session) = (Arc::clone(&self.function), KitSession::new(circuit, situation));
        let start = move |py: Python| match function.bind(py).getattr_opt("start")? {
            Some(start) if start.is_callable() => start.call1((Session(session),)).map(drop),
            _ => Ok(()),
        };
        self.caller.call(start).ok_or_else(raised)
    }

    fn act(&self, observation: &[f32]) -> Result<Vec<f64>, Failure> {
        let (function, observation) = (Arc::clone(&self.function), observation.to_vec());
        let size = self.size;
        let action = self.caller.call(move |py| ask(function.bind(py), observation, size));
        action.ok_or_else(raised)
    }
}

fn ask(function: &Bound<PyAny>, observation: Vec<f32>, size: usize) -> PyResult<Vec<f64>> {
    let answer = function.call1((observation.into_pyarray(function.py()),))?;
    let mut action = Vec::new();
    read_actions(&answer, &[size], &mut action)?;
    match action.iter().all(|value| value.is_finite()) {
        true => Ok(action),
        false => Err(value_error(format!("the action {action:?} is not finite"))),
    }
}

fn raised() -> Failure {
    Failure("it raised an exception".into())
}

/// Answers the `exec:` protocol on the standard streams. `divert` is called once they are in hand.
#[pyfunction]
pub fn serve(py: Python, driver: DriverChoice, divert: &Bound<PyAny>) -> PyResult<()> {
    let (channel, caller) = (Channel::of_standard_streams()?, Caller::default());
    divert.call0()?;
    let make_entrant = |params: &_| {
        caller.call_here(|_| driver.own_entrant(to_json(params), &caller)).ok_or_else(raised)
    };
    let run = || Server::new(make_entrant).run(channel).map_err(value_error);
    caller.explain(py.detach(|| guarded(run)))
}

/// Writes a trained file. `network` is a saved network as JSON.
#[pyfunction]
pub fn save_network(path: PathBuf, network: &str, texts: Texts) -> PyResult<()> {
    let (network, mut settings) =
        (parse::<SavedNetwork>("the network", network)?, Settings::new(texts));
    let (interface, base) = settings.interface(0)?;
    let surfaces = settings.take_list("surface", vec![Surface::Hard])?;
    settings.finish()?;
    let file = guarded(|| network.file(interface, surfaces, base.as_deref()).map_err(value_error))?;
    (SavedNetwork::KIND.claim(&path))
        .and_then(|()| chicane::files::write_atomically(&path, &file.to_bytes()))
        .map_err(|cause| PyOSError::new_err(cause.to_string()))
}
