//! Keeping users' text as text, wherever it is shown.

use std::borrow::Cow;

/// Spells out control characters, so that a name cannot steer the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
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

/// An entry's driver, with the entry if that name is among the `names` more than once.
pub fn entry_label<'a>(
    name: &str,
    entry: usize,
    names: impl IntoIterator<Item = &'a String>,
) -> String {
    let is_shared = names.into_iter().filter(|other| *other == name).count() > 1;
    if is_shared { format!("{name} #{entry}") } else { name.to_owned() }
}

/// The candidate that `typed` is most likely a slip for, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(printable("é\x1b[2J"), "é\\u{1b}[2J");
        assert_eq!(spreadsheet_cell("=1+1"), "'=1+1");
        assert_eq!(spreadsheet_cell("spa"), "spa");
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(nearest("KIDNY", ["hook", "kidney"]), Some("kidney"));
        assert_eq!(nearest("zzz", ["hook", "kidney"]), None);
    }
}
