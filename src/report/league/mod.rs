//! A league as text, JSON and CSV, and as a static site.

mod index;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use maud::html;
use serde::Serialize;

use super::site::{Site, SiteError, SiteRace, replays, update};
use super::{csv_cell, table, write_csv};
use crate::meeting::league::{HeatResult, LeagueFolder, LeagueResults, Rejection};
use crate::meeting::season::ScoredRace;
use crate::meeting::series::SeriesError;
use crate::meeting::{Length, Regulations};
use crate::stop::StopToken;
use crate::text::{counted, printable};

/// What `league --json` prints.
#[derive(Serialize)]
pub struct LeagueDocument<'a> {
    title: &'a str,
    seed: u64,
    races: usize,
    ratings: Vec<RatingRow<'a>>,
    rejected: &'a [Rejection],
}

/// An entry's line in the table.
#[derive(Serialize)]
struct RatingRow<'a> {
    name: &'a str,
    rating: f64,
    interval: [f64; 2],
    races: usize,
    wins: usize,
    retirements: usize,
    /// Whether the entry has races still to run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    provisional: bool,
    #[serde(skip)]
    entry: usize,
}

impl<'a> LeagueDocument<'a> {
    /// The table of these `results`, with these `rejected` entries.
    pub fn new(results: &'a LeagueResults, rejected: &'a [Rejection]) -> Self {
        let LeagueResults { league, races, .. } = results;
        Self {
            title: &league.title,
            seed: league.seed,
            races: races.len(),
            ratings: rows(results),
            rejected,
        }
    }
}

/// From the best down.
fn rows(results: &LeagueResults) -> Vec<RatingRow<'_>> {
    let (careers, owed) = (results.careers(), results.owed());
    let row = |entry: usize| RatingRow {
        name: &results.names[entry],
        rating: results.ratings.rating(entry),
        interval: results.ratings.interval(entry),
        races: careers[entry].len(),
        wins: careers[entry].iter().filter(|(race, _)| race.cars[0].entry == entry).count(),
        retirements: careers[entry].iter().filter(|(_, car)| car.has_retired).count(),
        provisional: owed[entry] > 0,
        entry,
    };
    results.ranking().into_iter().map(row).collect()
}

/// Such as "58 entries, 200 races of 10 laps on 8 tracks, seed 7".
fn caption(LeagueResults { league, names, races, .. }: &LeagueResults) -> String {
    let Regulations { length, .. } = league.programme.regulations;
    let length = match length {
        Length::Laps(laps) => counted(laps as usize, "lap"),
        Length::Miles(miles) => format!("{miles} miles"),
    };
    let tracks =
        counted(races.iter().map(|race| &race.track).collect::<BTreeSet<_>>().len(), "track");
    format!(
        "{} entries, {} of {length} on {tracks}, seed {}",
        names.len(),
        counted(races.len(), "race"),
        league.seed
    )
}

/// The table, and the entries that were rejected.
pub fn overview(results: &LeagueResults) -> String {
    let cells = |(row, place): (RatingRow, usize)| {
        let [low, high] = row.interval;
        let counts = [row.races, row.wins, row.retirements].map(|count| count.to_string());
        let rating = [format!("{:.0}", row.rating), format!("{low:.0} to {high:.0}")];
        let remark = if row.provisional { "provisional" } else { "" };
        [&[place.to_string(), row.name.into()][..], &rating, &counts, &[remark.into()]].concat()
    };
    let headings = ["Place", "<Entry", "Rating", "95% interval", "Races", "Wins", "Retired", "<"];
    let mut parts = vec![
        format!("{}: {}", printable(&results.league.title), caption(results)),
        table(&headings, rows(results).into_iter().zip(1..).map(cells)),
    ];
    let rejected = results
        .rejected
        .iter()
        .map(|Rejection { name, reason }| vec![name.clone(), reason.clone()]);
    parts
        .extend((!results.rejected.is_empty()).then(|| table(&["<Rejected", "<Reason"], rejected)));
    parts.join("\n\n")
}

/// Writes the site into the league's `folder`, and gives the path of its front page. After a
/// `stop`, replays that have no page yet are left without.
pub fn save_site(
    folder: &Path,
    results: &LeagueResults,
    stop: &StopToken,
) -> Result<PathBuf, SiteError> {
    replays::save_pages(
        results.races.iter().filter_map(|race| race.replay.clone()).collect(),
        stop,
    )?;
    let (rows, [json, csv]) =
        (rows(results), LeagueFolder::SUMMARIES.map(|name| folder.join(name)));
    let document = LeagueDocument::new(results, &results.rejected);
    update(&json, &serde_json::to_vec_pretty(&document).expect("it is plain data"))?;
    update(&csv, &ratings_csv(&rows))?;
    let standing = |ahead: usize| {
        let RatingRow { rating, interval: [low, high], races, wins, retirements, .. } = rows[ahead];
        html! {
            ", rated " b { (format!("{rating:.0}")) }
            span.dim { (format!(" (95% interval {low:.0} to {high:.0})")) } ". "
            (counted(races, "race")) ", " (counted(wins, "win")) ", " (counted(retirements, "retirement")) "."
            @if rows[ahead].provisional { span.notice { " Provisional: it has races still to run." } }
        }
    };
    let ranking = rows.iter().map(|row| (row.entry, row.name)).collect();
    let site = Site { folder, title: &results.league.title, group: "Round", ranking };
    let races = results.races.iter().map(|heat| site_race(results, heat));
    site.save(&index::front(results, &rows), standing, races)
}

fn site_race<'a>(
    LeagueResults { league, names, .. }: &'a LeagueResults,
    heat: &HeatResult,
) -> Result<SiteRace<'a>, SeriesError> {
    let (result, track) = (heat.read()?, heat.visited.map(|track| &league.tracks[track]));
    let mut entries = vec![None; result.cars.len()];
    heat.cars.iter().for_each(|placing| entries[placing.car] = Some(placing.entry));
    let mut labels = vec![String::new(); entries.len()];
    for car in &result.cars {
        labels[car.entry].clone_from(entries[car.entry].map_or(&car.driver, |entry| &names[entry]));
    }
    let planned = track.map(|track| league.programme.regulations.laps_on(track));
    let laps = planned.unwrap_or(result.cars[0].laps as u32);
    let (meeting, race, (points, qualifying, new_record)) =
        (heat.round, heat.heat, Default::default());
    let scored = ScoredRace { meeting, race, laps, result, points, qualifying, new_record };
    Ok(SiteRace { scored, track, labels, entries, replay: heat.replay.clone() })
}

fn ratings_csv(rows: &[RatingRow]) -> Vec<u8> {
    #[derive(Serialize)]
    struct RatingCsvRow {
        name: String,
        rating: f64,
        low: f64,
        high: f64,
        races: usize,
        wins: usize,
        retirements: usize,
    }

    let line = |&RatingRow {
                    name,
                    rating,
                    interval: [low, high],
                    races,
                    wins,
                    retirements,
                    ..
                }: &RatingRow| RatingCsvRow {
        name: csv_cell(name),
        rating,
        low,
        high,
        races,
        wins,
        retirements,
    };
    let mut bytes = Vec::new();
    write_csv(&mut bytes, rows.iter().map(line)).expect("writing to memory cannot fail");
    bytes
}
