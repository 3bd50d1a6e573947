//! Text from files, and text for people: times, counts, and users' names made safe to show.

use std::borrow::Cow;

/// The text of a file: UTF-8, or UTF-16 after a byte-order mark. Bad bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines that are not blank, with their numbers from 1. Any system's line endings will do, and
/// DOS's closing Ctrl-Z is dropped.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let lines = text.trim_end_matches('\x1a').lines().flat_map(|line| line.split('\r'));
    lines.zip(1..).filter(|(line, _)| !line.trim().is_empty())
}

/// Spells out control characters, so that a name cannot steer the terminal or reverse the text
/// that follows it.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Guards a CSV cell that a spreadsheet would otherwise run as a formula.
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// A driver's name, followed by the entry's number if the name is among the `names` more than once.
pub fn entry_label<'a>(
    name: &str,
    entry: usize,
    names: impl IntoIterator<Item = &'a String>,
) -> String {
    let is_shared = names.into_iter().filter(|other| *other == name).count() > 1;
    if is_shared { format!("{name} #{entry}") } else { name.to_owned() }
}

/// The candidate that `typed` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// A count with its noun, such as "1 lap" and "2 laps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Seconds as a stopwatch shows them, to a thousandth.
pub fn clock(seconds: f64) -> String {
    clock_to(seconds, 3)
}

/// Seconds as a stopwatch shows them, to this many `decimals`.
pub fn clock_to(seconds: f64, decimals: usize) -> String {
    let steps = 10f64.powi(decimals as i32);
    let seconds = (seconds.max(0.0) * steps).round() / steps;
    let (minutes, seconds) = ((seconds / 60.0) as u64, seconds % 60.0);
    let width = if decimals > 0 { decimals + 3 } else { 2 };
    match minutes {
        0 => format!("{seconds:.decimals$}"),
        1..60 => format!("{minutes}:{seconds:0width$.decimals$}"),
        _ => format!("{}:{:02}:{seconds:0width$.decimals$}", minutes / 60, minutes % 60),
    }
}

/// A name as part of a file's name that is safe on any system.
pub fn safe_file_stem(name: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    name.chars().take(24).map(safe).collect()
}
