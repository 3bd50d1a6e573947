//! What the site's pages share. They have no script, and `maud` escapes whatever users have named.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::digest;
use crate::text::printable;

const NAME_DIGITS: usize = 16;

/// The file of an entry's page. A digest keeps the address fixed, and safe for any name.
pub fn page_name(entry: &str) -> String {
    format!("{}.html", &digest::of_bytes(entry.as_bytes())[..NAME_DIGITS])
}

pub fn is_page_name(file: &str) -> bool {
    let stem = file.strip_suffix(".html").unwrap_or_default();
    stem.len() == NAME_DIGITS && stem.chars().all(|digit| digit.is_ascii_hexdigit())
}

/// Users' text, which cannot turn what follows it from right to left.
pub fn text(text: &str) -> Markup {
    html! { bdi { (printable(text)) } }
}

pub fn document(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                link rel="icon" href="data:,";
                title { (printable(title)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

/// Headings that start with `<` are of columns of text, and headings with `?` are left out on a phone.
pub fn table(headings: &[&str], rows: impl Iterator<Item = Vec<Markup>>) -> Markup {
    let class = |heading: &str| match heading.chars().next() {
        Some('<') => Some("text"),
        Some('?') => Some("wide"),
        _ => None,
    };
    html! {
        table {
            thead { tr { @for heading in headings { th class=[class(heading)] { (heading.trim_start_matches(['<', '?'])) } } } }
            tbody {
                @for row in rows {
                    tr { @for (cell, heading) in row.iter().zip(headings) { td class=[class(heading)] { (cell) } } }
                }
            }
        }
    }
}

pub fn cell(value: impl ToString) -> Markup {
    html! { (value.to_string()) }
}
