//! Keyword arguments, read through the library's own serde types.

use std::collections::BTreeMap;

use chicane::cockpit::Sensors;
use chicane::driver::learned::Interface;
use chicane::one_or_many;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::calls::value_error;

/// The JSON of each value, by its name.
pub type Texts = BTreeMap<String, String>;

#[derive(Clone)]
pub struct Settings {
    unread: Texts,
    known: Vec<&'static str>,
}

impl Settings {
    pub fn new(unread: Texts) -> Self {
        Self { unread, known: Vec::new() }
    }

    /// The value of `name`, or `default` if it was not given.
    pub fn take<T: DeserializeOwned>(&mut self, name: &'static str, default: T) -> PyResult<T> {
        self.known.push(name);
        self.unread.remove(name).map_or(Ok(default), |text| parse(name, &text))
    }

    /// Like `take`, for a value that may also be a list of at least one.
    pub fn take_list<T: DeserializeOwned>(
        &mut self,
        name: &'static str,
        default: Vec<T>,
    ) -> PyResult<Vec<T>> {
        self.known.push(name);
        let list = self.unread.remove(name).map_or(Ok(default), |text| parse_list(name, &text))?;
        if list.is_empty() {
            Err(value_error(format!("{name} is an empty list")))
        } else {
            Ok(list)
        }
    }

    /// The interface, and the DRIVER that is the base of its residual.
    pub fn interface(&mut self, neighbours: usize) -> PyResult<(Interface, Option<String>)> {
        let usual = Interface::default();
        let interface = Interface {
            sensors: Sensors {
                views: self.take_list("observation", usual.sensors.views)?,
                neighbours: self.take("neighbours", neighbours)?,
                lidar: self.take("lidar", usual.sensors.lidar)?,
            },
            action: self.take("action", usual.action)?,
            frame_skip: self.take("frame_skip", usual.frame_skip)?,
            pits: self.take("pits", usual.pits)?,
        };
        let base: Option<String> = self.take("base", None)?;
        interface.check(base.is_some()).map(|()| (interface, base)).map_err(value_error)
    }

    /// Refuses a name that nothing has asked for.
    pub fn finish(self) -> PyResult<()> {
        self.unread.keys().next().map_or(Ok(()), |name| {
            let known = self.known.join(", ");
            Err(PyTypeError::new_err(format!("unknown setting '{name}'; there are: {known}")))
        })
    }
}

pub fn parse<T: DeserializeOwned>(name: &str, text: &str) -> PyResult<T> {
    T::deserialize(json(name, text)?).map_err(|cause| refusal(name, &cause))
}

/// Reads a list, or a lone value as a list of one.
pub fn parse_list<T: DeserializeOwned>(name: &str, text: &str) -> PyResult<Vec<T>> {
    one_or_many::deserialize(json(name, text)?).map_err(|cause| refusal(name, &cause))
}

fn json(name: &str, text: &str) -> PyResult<Value> {
    serde_json::from_str(text)
        .map_err(|_| value_error(format!("{name} has a number that is NaN or infinite")))
}

/// serde's message, with Python's words for Rust's.
fn refusal(name: &str, cause: &serde_json::Error) -> PyErr {
    const WORDS: &[(&str, &str)] = &[
        ("invalid type: sequence", "got a list"),
        ("invalid type: map", "got a dict"),
        ("invalid type: null", "got None"),
        ("invalid type: floating point", "got the float"),
        ("invalid type: boolean `true`", "got True"),
        ("invalid type: boolean `false`", "got False"),
        ("invalid type:", "got the"),
        ("invalid value:", "got the"),
        ("unknown variant", "unknown value"),
        ("unknown field", "unknown key"),
        ("expected u8", "expected a whole number from 0 to 255"),
        ("expected u32", "expected a whole number from 0 to 2**32 - 1"),
        ("expected u64", "expected a whole number from 0 to 2**64 - 1"),
        ("expected usize", "expected a whole number from 0"),
        ("expected f32", "expected a number"),
        ("expected f64", "expected a number"),
        ("expected a boolean", "expected True or False"),
        ("expected a sequence", "expected a list"),
        ("expected string or map", "expected a string"),
        ("expected struct RewardWeights", "expected a dict"),
    ];
    let translate = |text: String, (rust, python): &(&str, &str)| text.replace(rust, python);
    value_error(format!("{name}: {}", WORDS.iter().fold(cause.to_string(), translate)))
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}
