//! Drivers: named ones, Python's callables, and saved networks.

use std::path::PathBuf;
use std::sync::{Arc, Once, OnceLock};

use chicane::driver::learned::{Agent, AgentPolicy, SavedNetwork};
use chicane::driver::{Entrant, Failure};
use chicane::entry::{self, EntrySource};
use chicane::external::{self, Options, Server};
use chicane::sim::Surface;
use numpy::IntoPyArray;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::actions::read_actions;
use crate::calls::{Caller, guarded, value_error};
use crate::settings::{Settings, Texts, parse};

/// A DRIVER, or a callable with its name and the settings of its interface.
#[derive(FromPyObject)]
pub enum DriverChoice {
    Named(String),
    Callable(Py<PyAny>, String, Texts),
}

impl DriverChoice {
    pub fn is_callable(&self) -> bool {
        matches!(self, Self::Callable(..))
    }
}

/// An entrant for each choice, under the name that the command line would give it.
pub fn entrants(choices: Vec<DriverChoice>, caller: &Caller) -> PyResult<Vec<Arc<dyn Entrant>>> {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(external::prepare_process);
    let source = |choice: &DriverChoice| match choice {
        DriverChoice::Named(name) => Some(EntrySource::Typed(name.clone())),
        DriverChoice::Callable(..) => None,
    };
    let sources: Vec<_> = choices.iter().filter_map(source).collect();
    let options = Options { stop: caller.stop.clone(), ..Options::default() };
    let named = entry::load_all(&sources, &options);
    entry::unconfined_notice(named.iter().flatten()).inspect(|notice| caller.warn(notice));
    let mut named = named.into_iter();
    let entrant = |choice| match choice {
        DriverChoice::Named(_) => named.next().expect("each was loaded").map_err(value_error),
        DriverChoice::Callable(function, name, texts) => {
            let callable = RelayedPolicy { function: Arc::new(function), caller: caller.clone() };
            Ok(Arc::new(agent(&name, texts, callable)?) as _)
        }
    };
    choices.into_iter().map(entrant).collect()
}

fn agent(name: &str, texts: Texts, callable: impl AgentPolicy + 'static) -> PyResult<Agent> {
    let mut settings = Settings::new(texts);
    let interface = settings.interface(0)?;
    settings.finish()?;
    Ok(Agent::new(name, interface, Arc::new(callable)))
}

/// A callable, which is called on the thread that started the race.
struct RelayedPolicy {
    function: Arc<Py<PyAny>>,
    caller: Caller,
}

impl AgentPolicy for RelayedPolicy {
    fn act(&self, observation: &[f32]) -> Result<[f64; 2], Failure> {
        let (function, observation) = (Arc::clone(&self.function), observation.to_vec());
        let action = self.caller.call(move |py| ask(function.bind(py), observation));
        action.ok_or_else(raised)
    }
}

/// A callable on this thread, with the exception that ended its work.
struct DirectPolicy {
    function: Py<PyAny>,
    error: Arc<OnceLock<PyErr>>,
}

impl AgentPolicy for DirectPolicy {
    fn act(&self, observation: &[f32]) -> Result<[f64; 2], Failure> {
        Python::attach(|py| ask(self.function.bind(py), observation.to_vec())).map_err(|error| {
            self.error.get_or_init(|| error);
            raised()
        })
    }
}

fn ask(function: &Bound<PyAny>, observation: Vec<f32>) -> PyResult<[f64; 2]> {
    let answer = function.call1((observation.into_pyarray(function.py()),))?;
    let mut action = Vec::new();
    read_actions(&answer, &[2], &mut action)?;
    match action[..] {
        [first, second] if first.is_finite() && second.is_finite() => Ok([first, second]),
        _ => Err(value_error(format!("the action {action:?} is not finite"))),
    }
}

fn raised() -> Failure {
    Failure("it raised an exception".into())
}

/// Answers the `exec:` protocol: `write` takes the reply to each of the `lines`.
#[pyfunction]
pub fn serve(
    policy: (Py<PyAny>, String, Texts),
    lines: &Bound<PyAny>,
    write: &Bound<PyAny>,
) -> PyResult<()> {
    let ((function, name, texts), error) = (policy, Arc::new(OnceLock::new()));
    let callable = DirectPolicy { function, error: Arc::clone(&error) };
    let mut server = Server::new(agent(&name, texts, callable)?);
    let explain =
        |failure| error.get().map_or(value_error(failure), |raised| raised.clone_ref(lines.py()));
    for line in lines.try_iter()? {
        let line: String = line?.extract()?;
        write.call1((guarded(|| server.answer(&line).map_err(explain))?,))?;
    }
    Ok(())
}

/// Writes a trained file. `network` is a saved network as JSON.
#[pyfunction]
pub fn save_network(path: PathBuf, network: &str, texts: Texts) -> PyResult<()> {
    let (network, mut settings) =
        (parse::<SavedNetwork>("the network", network)?, Settings::new(texts));
    let (interface, surface) = (settings.interface(0)?, settings.take("surface", Surface::Hard)?);
    settings.finish()?;
    let file = guarded(|| network.file(interface, surface).map_err(value_error))?;
    (SavedNetwork::KIND.claim(&path))
        .and_then(|()| chicane::files::write_atomically(&path, &file.to_bytes()))
        .map_err(|cause| PyOSError::new_err(cause.to_string()))
}
