//! Keyword arguments, read through the library's own serde types.

use std::collections::BTreeMap;

use chicane::cockpit::Sensors;
use chicane::driver::learned::Interface;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::calls::value_error;

/// The JSON of each value, by its name.
pub type Texts = BTreeMap<String, String>;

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

    pub fn interface(&mut self, neighbours: usize) -> PyResult<Interface> {
        let usual = Interface::default();
        let interface = Interface {
            sensors: Sensors {
                view: self.take("observation", usual.sensors.view)?,
                neighbours: self.take("neighbours", neighbours)?,
            },
            action: self.take("action", usual.action)?,
            frame_skip: self.take("frame_skip", usual.frame_skip)?,
        };
        interface.check().map(|()| interface).map_err(value_error)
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
    let value: serde_json::Value = serde_json::from_str(text)
        .map_err(|_| value_error(format!("{name} has a number that is NaN or infinite")))?;
    T::deserialize(value).map_err(|cause| value_error(format!("{name}: {cause}")))
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}
