//! An entry's page: its results by track, head to head, its retirements and its races.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, html};

use super::layout::{cell, document, page_name, table, text};
use super::{Career, RatingRow, retirements, wins};
use crate::meeting::league::{HeatResult, LeagueFolder, LeagueResults, Placing};
use crate::report::{or_dash, replays};
use crate::text::{clock, counted};

/// Older races are listed only if they can be watched.
const MAX_LISTED: usize = 100;

/// The page of the entry at index `ahead` in the `rows`.
pub fn page(results: &LeagueResults, rows: &[RatingRow], ahead: usize, career: &Career) -> String {
    let (row, title) = (&rows[ahead], &results.league.title);
    let [low, high] = row.interval;
    let body = html! {
        nav { a href={ "../" (LeagueFolder::SITE[0]) } { "← " (text(title)) } }
        h1 { (text(row.name)) }
        p {
            "Place " b { (ahead + 1) } " of " (rows.len()) ", rated " b { (format!("{:.0}", row.rating)) }
            span.dim { (format!(" (95% interval {low:.0} to {high:.0})")) } ". "
            (counted(row.races, "race")) ", " (counted(row.wins, "win")) ", " (counted(row.retirements, "retirement")) "."
        }
        h2 { "By track" }
        (by_track(career))
        h2 { "Retirements" }
        @if row.retirements == 0 { p.dim { "None." } } @else { (reasons(career)) }
        h2 { "Head to head" }
        (head_to_head(rows, career))
        h2 { "Races" }
        (races(career))
    };
    document(&format!("{} – {title}", row.name), &body)
}

fn by_track(career: &Career) -> Markup {
    let mut tracks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    career.iter().for_each(|&(race, car)| tracks.entry(&race.track).or_default().push((race, car)));
    let line = |(track, races): (&String, Vec<(&HeatResult, &Placing)>)| {
        let places: usize = races.iter().map(|(_, car)| car.place).sum();
        let best = races.iter().filter_map(|(_, car)| car.best_lap_s).reduce(f64::min);
        vec![
            text(track),
            cell(races.len()),
            cell(wins(&races)),
            cell(format!("{:.1}", places as f64 / races.len() as f64)),
            cell(or_dash(best.map(clock))),
            cell(retirements(&races)),
        ]
    };
    table(
        &["<Track", "Races", "Wins", "Mean place", "Best lap", "?Retired"],
        tracks.into_iter().map(line),
    )
}

fn reasons(career: &Career) -> Markup {
    let mut reasons: BTreeMap<_, usize> = BTreeMap::new();
    for (race, car) in career {
        car.reason
            .iter()
            .for_each(|reason| *reasons.entry((&**reason, &race.track)).or_default() += 1);
    }
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|(_, times)| Reverse(*times));
    let line = |((reason, track), times): ((&str, &String), usize)| {
        vec![text(reason), text(track), cell(times)]
    };
    table(&["<Reason", "<Track", "Times"], reasons.into_iter().take(MAX_LISTED).map(line))
}

fn head_to_head(rows: &[RatingRow], career: &Career) -> Markup {
    let mut scores = vec![[0_usize; 2]; rows.len()];
    for (race, own) in career {
        for rival in race.cars.iter().filter(|rival| rival.entry != own.entry) {
            scores[rival.entry][usize::from(rival.place < own.place)] += 1;
        }
    }
    let line = |rival: &RatingRow| {
        let [ahead, behind] = scores[rival.entry];
        let name = html! { a href=(page_name(rival.name)) { (text(rival.name)) } };
        (ahead + behind > 0)
            .then(|| vec![name, cell(format!("{:.0}", rival.rating)), cell(ahead), cell(behind)])
    };
    table(&["<Rival", "Rating", "Ahead of it", "Behind it"], rows.iter().filter_map(line))
}

fn races(career: &Career) -> Markup {
    let line = |(later, (race, car)): (usize, &(&HeatResult, &Placing))| {
        let link = race.replay.as_deref().and_then(replays::link);
        (later < MAX_LISTED || link.is_some()).then(|| {
            vec![
                cell(format!("{}.{}", race.round + 1, race.heat + 1)),
                text(&race.track),
                cell(car.start),
                html! { (car.place) span.dim { " of " (race.field) @if car.reason.is_some() { ", retired" } } },
                cell(or_dash(car.best_lap_s.map(clock))),
                html! { @if let Some(link) = link { a href={ "../" (link) } { "Watch" } } },
            ]
        })
    };
    let headings = ["Heat", "<Track", "?Start", "Place", "?Best lap", "Replay"];
    table(&headings, career.iter().rev().enumerate().filter_map(line))
}
