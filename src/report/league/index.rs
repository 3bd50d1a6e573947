//! The front page: the table, the rejected entries, and the latest replays.

use maud::{Markup, html};

use super::layout::{cell, document, page_name, table, text};
use super::{RatingRow, caption};
use crate::meeting::league::{HeatResult, LeagueFolder, LeagueResults};
use crate::report::replays;

const MAX_REPLAYS: usize = 12;

pub fn page(results: &LeagueResults, rows: &[RatingRow]) -> String {
    let ends = || rows.iter().flat_map(|row| row.interval);
    let scale = [ends().fold(f64::INFINITY, f64::min), ends().fold(f64::NEG_INFINITY, f64::max)];
    let line = |(row, place): (&RatingRow, usize)| {
        let margin = format!("±{:.0}", row.interval[1] - row.rating);
        vec![
            cell(place),
            html! { a href={ (LeagueFolder::PAGES) "/" (page_name(row.name)) } { (text(row.name)) } },
            html! { b { (format!("{:.0}", row.rating)) } " " span.margin { (margin) } },
            bar(row, scale),
            cell(row.races),
            cell(row.wins),
            cell(row.retirements),
        ]
    };
    let headings = ["#", "<Entry", "Rating", "95% interval", "?Races", "?Wins", "?Retired"];
    let watchable = results
        .races
        .iter()
        .rev()
        .filter_map(|race| Some((race, replays::link(race.replay.as_ref()?)?)));
    let watchable: Vec<_> = watchable.take(MAX_REPLAYS).collect();
    let replay = |(race, link): &(&HeatResult, String)| {
        vec![
            cell(format!("{}.{}", race.round + 1, race.heat + 1)),
            text(&race.track),
            text(&results.names[race.cars[0].entry]),
            html! { a href=(link) { "Watch" } },
        ]
    };
    let body = html! {
        h1 { (text(&results.league.title)) }
        p.dim { (caption(results)) }
        (table(&headings, rows.iter().zip(1..).map(line)))
        p.dim {
            "The average entry is rated 1500, and 400 points more are odds of 10 to 1 of finishing ahead. "
            "Each interval holds the entry's true rating 19 times in 20. Close rivals meet most, so wins say less than ratings. The table as "
            a href=(LeagueFolder::SITE[2]) { "CSV" } " or " a href=(LeagueFolder::SITE[1]) { "JSON" } "."
        }
        @if !results.rejected.is_empty() {
            h2 { "Rejected" }
            (table(&["<Entry", "<Reason"], results.rejected.iter().map(|entry| vec![text(&entry.name), text(&entry.reason)])))
        }
        @if !watchable.is_empty() {
            h2 { "Latest replays" }
            (table(&["Heat", "<Track", "<Best placed", "Replay"], watchable.iter().map(replay)))
        }
    };
    document(&results.league.title, &body)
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
