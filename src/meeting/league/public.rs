//! What a league's folder may say of a failure. It is published, so it quotes no code and no path.

use crate::entry::DriverError;
use crate::external::ExternalError;

/// A driver's failure without its own words, but for the name of the exception that ended it.
pub fn failure(reason: &str) -> String {
    let line = reason.lines().next().unwrap_or_default();
    let cuts = [" after saying '", ": '", ", '"].map(|opening| line.split_once(opening));
    let (own, quoted) =
        cuts.into_iter().flatten().min_by_key(|(own, _)| own.len()).unwrap_or((line, ""));
    let own = without_paths(own);
    let word = quoted.split([':', '\'']).next().unwrap_or_default();
    let is_exception = word.ends_with("Error")
        && word.len() < 40
        && word.chars().all(|letter| letter.is_ascii_alphabetic());
    if is_exception { format!("{own} ({word})") } else { own }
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
        DriverError::External(ExternalError::Unusable(_, problem)) => failure(problem),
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
