//! What a league's front page starts with: the table, and the rejected entries.

use maud::{Markup, html};

use super::{RatingRow, caption};
use crate::meeting::league::{LeagueFolder, LeagueResults};
use crate::meeting::series::PAGES;
use crate::report::site::layout::{cell, entry_link, table, text};

pub fn front(results: &LeagueResults, rows: &[RatingRow]) -> Markup {
    let ends = || rows.iter().flat_map(|row| row.interval);
    let scale = [ends().fold(f64::INFINITY, f64::min), ends().fold(f64::NEG_INFINITY, f64::max)];
    let line = |(row, place): (&RatingRow, usize)| {
        let margin = format!("±{:.0}", row.interval[1] - row.rating);
        vec![
            cell(place),
            html! { (entry_link(row.name, Some(&format!("{PAGES}/")))) @if row.provisional { small.notice { "provisional" } } },
            html! { b { (format!("{:.0}", row.rating)) } " " span.dim { (margin) } },
            bar(row, scale),
            cell(row.races),
            cell(row.wins),
            cell(row.retirements),
        ]
    };
    let headings = ["#", "<Entry", "Rating", "95% interval", "?Races", "?Wins", "?Retired"];
    html! {
        p.dim { (caption(results)) }
        @if rows.iter().any(|row| row.provisional) {
            p.notice { "The league is not over. An entry is provisional until it has had its races." }
        }
        (table(&headings, rows.iter().zip(1..).map(line)))
        p.dim {
            "The average entry is rated 1500, and 400 points more are odds of 10 to 1 of finishing ahead. "
            "Each interval holds the entry's true rating 19 times in 20. Close rivals meet most, so wins say less than ratings. "
            "Places and wins count only today's entries: a car whose entry has changed or left is passed over. The table as "
            a href=(LeagueFolder::SUMMARIES[1]) { "CSV" } " or " a href=(LeagueFolder::SUMMARIES[0]) { "JSON" } "."
        }
        @if !results.rejected.is_empty() {
            h2 { "Rejected" }
            (table(&["<Entry", "<Reason"], results.rejected.iter().map(|entry| vec![text(&entry.name), text(&entry.reason)])))
            p.dim { code { "chicane driver check" } " gives an entry's author the reason in full." }
        }
    }
}

/// The interval and the rating, on a scale that all rows share.
fn bar(row: &RatingRow, [lowest, highest]: [f64; 2]) -> Markup {
    let percent = |rating: f64| 100.0 * (rating - lowest) / (highest - lowest).max(1.0);
    let [low, high] = row.interval;
    html! {
        div.scale role="img" aria-label=(format!("{low:.0} to {high:.0}")) title=(format!("{low:.0} to {high:.0}")) {
            span style=(format!("left:{:.1}%;width:{:.1}%", percent(low), percent(high) - percent(low))) {}
        }
    }
}
