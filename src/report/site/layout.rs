//! What the site's pages share. They have no script, and `maud` escapes whatever users have named.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::digest;
use crate::report::sheet::{Sheet, SheetRow};
use crate::text::printable;
use crate::view::theme;

const NAME_DIGITS: usize = 16;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// The file of an entry's page. A digest keeps the address fixed, and safe for any name.
pub fn page_name(entry: &str) -> String {
    format!("{}.html", &digest::of_bytes(entry.as_bytes())[..NAME_DIGITS])
}

/// Whether a file has the name of an entry's page, or of a page of races.
pub fn is_page_name(file: &str) -> bool {
    let stem = file.strip_suffix(".html").unwrap_or_default();
    match stem.strip_prefix("races-") {
        Some(numbers) => numbers.split('-').all(|number| number.parse::<usize>().is_ok()),
        None => stem.len() == NAME_DIGITS && stem.chars().all(|digit| digit.is_ascii_hexdigit()),
    }
}

/// Users' text, which cannot turn what follows it from right to left.
pub fn text(text: &str) -> Markup {
    html! { bdi { (printable(text)) } }
}

/// An entry's name, with a link to its page if the way to the folder of `pages` is given.
pub fn entry_link(name: &str, pages: Option<&str>) -> Markup {
    let Some(pages) = pages else { return text(name) };
    html! { a href={ (pages) (page_name(name)) } { (text(name)) } }
}

/// The style that gives an element a car's colour.
pub fn colour(car: usize) -> String {
    format!("--car:{}", theme::series(car))
}

/// A page up to the start of its body. HTML needs no tags to close it.
pub fn head(title: &str) -> Markup {
    html! {
        (DOCTYPE) (PreEscaped("<html lang=\"en\">"))
        head {
            meta charset="utf-8";
            title { (printable(title)) }
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(POLICY);
            link rel="icon" href="data:,";
            style { (PreEscaped(include_str!("style.css"))) }
        }
    }
}

/// A heading that starts with `<` is of a column of text. One with `?` is left out on a phone, and
/// one with `??` on all but a wide screen.
pub fn table(headings: &[&str], rows: impl Iterator<Item = Vec<Markup>>) -> Markup {
    let class = |heading: &str| match heading.as_bytes() {
        [b'<', ..] => Some("text"),
        [b'?', b'?', ..] => Some("widest"),
        [b'?', ..] => Some("wide"),
        _ => None,
    };
    html! {
        table {
            tr { @for heading in headings { th class=[class(heading)] { (heading.trim_start_matches(['<', '?'])) } } }
            @for row in rows {
                tr { @for (cell, heading) in row.iter().zip(headings) { td class=[class(heading)] { (cell) } } }
            }
        }
    }
}

/// A sheet whose drivers are shown as `name` gives them, each with its colour and its remark.
pub fn sheet(sheet: &Sheet, name: impl Fn(usize) -> Markup) -> Markup {
    let line = |SheetRow { entry, cells, remark }: &SheetRow| {
        let mut cells: Vec<_> = cells.iter().map(cell).collect();
        cells[1] = html! {
            div.car style=(colour(*entry)) { (name(*entry)) @if !remark.is_empty() { small { (remark) } } }
        };
        cells
    };
    table(sheet.headings, sheet.rows.iter().map(line))
}

pub fn cell(value: impl ToString) -> Markup {
    html! { (value.to_string()) }
}
