//! A league as text, JSON and CSV, and as a static site.

mod entry;
mod index;
mod layout;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::replays::{self, ReplayPageError};
use super::{csv_cell, table, write_csv};
use crate::files::{self, FileError};
use crate::meeting::league::{HeatResult, LeagueFolder, LeagueResults, Placing, Rejection};
use crate::meeting::{Length, Regulations};
use crate::stop::StopToken;
use crate::text::{counted, printable};

/// An entry's races, and its part in each.
type Career<'a> = [(&'a HeatResult, &'a Placing)];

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
    let careers = results.careers();
    let row = |entry: usize| RatingRow {
        name: &results.names[entry],
        rating: results.ratings.rating(entry),
        interval: results.ratings.interval(entry),
        races: careers[entry].len(),
        wins: wins(&careers[entry]),
        retirements: retirements(&careers[entry]),
        entry,
    };
    results.ranking().into_iter().map(row).collect()
}

fn wins(career: &Career) -> usize {
    career.iter().filter(|(_, car)| car.place == 1).count()
}

fn retirements(career: &Career) -> usize {
    career.iter().filter(|(_, car)| car.reason.is_some()).count()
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
        [place.to_string(), row.name.into()].into_iter().chain(rating).chain(counts).collect()
    };
    let headings = ["Place", "<Entry", "Rating", "95% interval", "Races", "Wins", "Retired"];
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
) -> Result<PathBuf, ReplayPageError> {
    replays::save_pages(
        results.races.iter().filter_map(|race| race.replay.clone()).collect(),
        stop,
    )?;
    let (pages, rows, careers) =
        (folder.join(LeagueFolder::PAGES), rows(results), results.careers());
    fs::create_dir_all(&pages).map_err(|cause| FileError::writing(&pages, cause))?;
    files::remove_abandoned(&pages);
    rows.par_iter().enumerate().try_for_each(|(ahead, row)| {
        let page = entry::page(results, &rows, ahead, &careers[row.entry]);
        update(&pages.join(layout::page_name(row.name)), page.as_bytes())
    })?;

    let [index, json, csv] = LeagueFolder::SITE.map(|name| folder.join(name));
    let document = LeagueDocument::new(results, &results.rejected);
    update(&json, &serde_json::to_vec_pretty(&document).expect("it is plain data"))?;
    update(&csv, &ratings_csv(&rows))?;
    update(&index, index::page(results, &rows).as_bytes())?;

    let current: BTreeSet<_> = rows.iter().map(|row| layout::page_name(row.name)).collect();
    for file in fs::read_dir(&pages).into_iter().flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        if layout::is_page_name(&name) && !current.contains(&name) {
            fs::remove_file(file.path())
                .map_err(|cause| FileError::writing(&file.path(), cause))?;
        }
    }
    Ok(index)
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

/// A file that is unchanged keeps its date, and so need not be uploaded again.
fn update(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    match fs::read(path) {
        Ok(old) if old == bytes => Ok(()),
        _ => files::write_atomically(path, bytes),
    }
}
