//! What a league's folder may say of a failure. It is published, so it quotes no code and no path.

use crate::driver::Diagnosis;
use crate::entry::DriverError;
use crate::external::ExternalError;
use crate::meeting::CarResult;

/// Takes a driver's own words out of its car's result.
pub fn redact(car: &mut CarResult) {
    car.reason = car.reason.as_ref().map(|reason| failure(reason, car.failure.as_ref()));
    if let Some(diagnosis) = &mut car.failure {
        diagnosis.summary = without_paths(&diagnosis.summary);
        diagnosis.words = None;
    }
}

/// A failure without the driver's own words, but for the name of the exception that ended it.
pub fn failure(reason: &str, diagnosis: Option<&Diagnosis>) -> String {
    let Some(Diagnosis { summary, words, .. }) = diagnosis else { return without_paths(reason) };
    let summary = without_paths(summary);
    let is_exception = |word: &&str| {
        word.ends_with("Error")
            && word.len() < 40
            && word.chars().all(|letter| letter.is_ascii_alphabetic())
    };
    match words.as_ref().and_then(|words| words.split(':').next()).filter(is_exception) {
        Some(exception) => format!("{summary} ({exception})"),
        None => summary,
    }
}

/// Why a driver cannot be entered.
pub fn rejection(error: &DriverError) -> String {
    match error {
        DriverError::Entry(error) if error.path.is_dir() => error.problem.clone(),
        DriverError::Entry(error) => {
            let file = error.path.file_name().unwrap_or_default().to_string_lossy();
            format!("{file}: {}", error.problem)
        }
        DriverError::NoParams(_) | DriverError::NotANumber(_) | DriverError::Param(_) => {
            error.to_string()
        }
        DriverError::Unknown { .. } => "its driver was not found".into(),
        DriverError::External(ExternalError::Compile(..)) => "it does not compile".into(),
        DriverError::External(ExternalError::Unusable(_, problem)) => without_paths(problem),
        DriverError::External(ExternalError::File(error)) => {
            format!("one of its files cannot be read: {}", error.cause)
        }
        _ => "its driver cannot be read".into(),
    }
}

/// The text without the words that hold a path from the root or from a home folder.
pub fn without_paths(text: &str) -> String {
    let is_path = |word: &str| {
        word.split(['=', '(', '"', '\'', '`']).any(|part| {
            (part.starts_with('/') && part.len() > 1)
                || part.starts_with("~/")
                || part.contains(":\\")
        })
    };
    text.split(' ').map(|word| if is_path(word) { "…" } else { word }).collect::<Vec<_>>().join(" ")
}
