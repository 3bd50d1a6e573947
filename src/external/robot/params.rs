//! A robot's parameters.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::text::printable;

const MAX_PARAMS: usize = 1000;
const MAX_NAME_BYTES: usize = 100;

/// The parameters that these sources ask for, with their defaults, unless a source computes a name.
/// A default that is not a plain number is NaN.
pub fn declared(texts: &[&str]) -> Option<BTreeMap<String, f64>> {
    let calls = texts.iter().flat_map(|text| text.split("chicane_param").skip(1));
    let calls = calls.filter(|rest| rest.trim_start().starts_with('('));
    let read = |call: &str| {
        let (name, rest) =
            call.trim_start()[1..].trim_start().strip_prefix('"')?.split_once('"')?;
        let (default, _) = rest.trim_start().strip_prefix(',')?.split_once(')')?;
        Some((name.to_owned(), default.trim().parse().unwrap_or(f64::NAN)))
    };
    // A macro or a pointer can stand for the function.
    let is_hidden = |text: &&str| {
        text.lines().any(|line| {
            line.contains("chicane_param") && !line.contains('(') && !line.contains("//")
        })
    };
    calls.map(read).collect::<Option<_>>().filter(|_| !texts.iter().any(is_hidden))
}

/// The values that a robot is given.
pub fn numbers(params: &Map<String, Value>) -> Result<Vec<(String, f64)>, String> {
    if params.len() > MAX_PARAMS || params.keys().any(|name| name.len() > MAX_NAME_BYTES) {
        return Err(format!(
            "a robot takes {MAX_PARAMS} parameters, with names of up to {MAX_NAME_BYTES} bytes"
        ));
    }
    let number = |(name, value): (&String, &Value)| {
        let number = value.as_f64().or(value.as_bool().map(f64::from));
        let problem =
            || format!("a robot's parameters are numbers, and '{}' is not", printable(name));
        Ok((name.clone(), number.ok_or_else(problem)?))
    };
    params.iter().map(number).collect()
}
