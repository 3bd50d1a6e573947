//! Where two pieces of data differ, in words that a message can use.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

/// One place at which two pieces of data differ.
#[derive(Debug, PartialEq)]
pub struct Difference {
    /// The names of the fields that lead to the difference, from the outermost in.
    pub path: Vec<String>,
    /// What is different.
    pub change: Change,
}

/// What became of a field.
#[derive(Debug, PartialEq)]
pub enum Change {
    /// The field has another value, or lists other items.
    Value {
        /// The first value, in words.
        before: String,
        /// The second value.
        now: String,
    },
    /// The field lists items of the same names, but the item of this name has changed.
    Item(String),
}

/// Compares two values by their JSON. In a list, an object is known by its `name`.
pub fn differences<T: Serialize>(before: &T, now: &T) -> Vec<Difference> {
    let json = |value| serde_json::to_value(value).expect("plain data can be written as JSON");
    compare(&[], &json(before), &json(now))
}

fn compare(path: &[String], before: &Value, now: &Value) -> Vec<Difference> {
    let here = |change| Difference { path: path.to_vec(), change };
    match (before, now) {
        _ if before == now => Vec::new(),
        (Value::Object(old), Value::Object(new)) => {
            let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
            let inner = |key: &String| {
                compare(&[path, std::slice::from_ref(key)].concat(), &before[key], &now[key])
            };
            keys.into_iter().flat_map(inner).collect()
        }
        (Value::Array(old), Value::Array(new))
            if old.iter().all(|item| name(item).is_some())
                && old.iter().map(name).eq(new.iter().map(name)) =>
        {
            let changed = old.iter().zip(new).filter(|(old, new)| old != new);
            let names: BTreeSet<_> = changed.map(|(old, _)| in_words(old)).collect();
            names.into_iter().map(Change::Item).map(here).collect()
        }
        _ => vec![here(Change::Value { before: in_words(before), now: in_words(now) })],
    }
}

fn name(item: &Value) -> Option<&str> {
    item["name"].as_str()
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => "off".into(),
        Value::Object(_) | Value::Bool(true) => name(value).unwrap_or("on").into(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join(", "),
    }
}
