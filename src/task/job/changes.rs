//! Refusing a setup that does not suit the file that a run resumes or starts from.

use std::path::Path;

use serde::Serialize;

use crate::diff::{Change, Difference, differences};
use crate::task::TaskError;

/// The parameters that decide a policy's inputs or its network.
const POLICY_SHAPE: [&str; 11] = [
    "features",
    "speed_gain",
    "derived_inputs",
    "segments",
    "approximator",
    "layers",
    "width",
    "neurons",
    "grid",
    "centres",
    "focus",
];

/// Refuses to start `from` a policy with other inputs or another network.
pub fn require_same_shape<S: Serialize>(
    from: &Path,
    original: &S,
    wanted: &S,
) -> Result<(), TaskError> {
    let in_words = |Difference { path, change }| match (path.last(), change) {
        (Some(name), Change::Value { before, now }) if POLICY_SHAPE.contains(&name.as_str()) => {
            Some(format!("it has {} {before}, and this run has {now}", name.replace('_', "-")))
        }
        _ => None,
    };
    let mut differences = differences(original, wanted);
    // Other differences often follow from the features.
    differences.sort_by_key(|difference| difference.path != ["features"]);
    let cause = differences.into_iter().find_map(in_words);
    cause.map_or(Ok(()), |cause| Err(TaskError::CannotStart { from: from.into(), cause }))
}

/// Refuses to resume `file` with another value of a parameter, and names the innermost one.
pub fn require_unchanged<V: Serialize>(
    file: &Path,
    stored: &V,
    wanted: &V,
) -> Result<(), TaskError> {
    let Some(Difference { path, change }) = differences(stored, wanted).into_iter().next() else {
        return Ok(());
    };
    // A schedule's first value goes by the schedule's name.
    let field = path.iter().rfind(|field| *field != "first").map_or("setup", String::as_str);
    let name = field.trim_end_matches("_s").replace('_', "-");
    let (before, now) = match change {
        _ if name == "profile" => ("another profile".into(), "this one".into()),
        Change::Item(name) => (format!("another {name}"), "this one".into()),
        Change::Value { before, now } => (format!("{name} {before}"), now),
    };
    Err(TaskError::Changed { path: file.into(), before, now })
}
