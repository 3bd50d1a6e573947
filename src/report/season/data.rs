//! A season as JSON and CSV.

use std::io::{self, BufWriter, Write};

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::meeting::records::NewRecord;
use crate::meeting::season::{ScoredRace, SeasonResults, Standing, Totals};
use crate::meeting::{CarResult, Outcome, Qualifying, Scoring};
use crate::report::{csv_cell, write_csv};

/// The format of `standings.json`.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct SeasonDocument<'a> {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    seed: u64,
    scoring: &'a Scoring,
    races_planned: usize,
    races_finished: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    races: Option<StreamedRaces<'a>>,
    standings: &'a [Standing],
}

struct StreamedRaces<'a>(&'a SeasonResults<'a>);

/// What `race --json` prints, and the race's part in the season.
#[derive(Serialize)]
struct ScoredRaceJson<'a> {
    meeting: usize,
    race: usize,
    track: &'a str,
    length_ft: f64,
    seed: u64,
    ticks: u64,
    cars: Vec<ScoredCarJson<'a>>,
    qualifying: &'a Option<Qualifying>,
    new_record: &'a Option<NewRecord>,
}

#[derive(Serialize)]
struct ScoredCarJson<'a> {
    #[serde(flatten)]
    result: &'a CarResult,
    points: u32,
}

impl Serialize for StreamedRaces<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for race in self.0.races() {
            let ScoredRace { meeting, race, result, points, qualifying, new_record, .. } =
                &race.map_err(S::Error::custom)?;
            let cars = result
                .cars
                .iter()
                .zip(points)
                .map(|(result, &points)| ScoredCarJson { result, points });
            list.serialize_element(&ScoredRaceJson {
                meeting: meeting + 1,
                race: race + 1,
                track: &result.track,
                length_ft: result.length_ft,
                seed: result.seed,
                ticks: result.ticks,
                cars: cars.collect(),
                qualifying,
                new_record,
            })?;
        }
        list.end()
    }
}

impl<'a> SeasonDocument<'a> {
    fn without_races(SeasonResults { season, .. }: &'a SeasonResults, totals: &'a Totals) -> Self {
        Self {
            version: VERSION,
            title: season.title.as_deref(),
            seed: season.seed,
            scoring: &season.programme.scoring,
            races_planned: season.races(),
            races_finished: totals.races,
            races: None,
            standings: &totals.standings,
        }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)?;
        out.flush()
    }
}

/// Every race and the standings, as one JSON document.
pub fn write_json(out: &mut dyn Write, results: &SeasonResults, totals: &Totals) -> io::Result<()> {
    let document = SeasonDocument {
        races: Some(StreamedRaces(results)),
        ..SeasonDocument::without_races(results, totals)
    };
    document.write(&mut BufWriter::new(out))
}

pub fn standings_json(
    out: &mut dyn Write,
    results: &SeasonResults,
    totals: &Totals,
) -> io::Result<()> {
    SeasonDocument::without_races(results, totals).write(out)
}

pub fn standings_csv(out: &mut dyn Write, totals: &Totals) -> io::Result<()> {
    let row = |standing: &Standing| {
        let mut row = standing.clone();
        row.driver = csv_cell(&standing.driver);
        row.first_retirement = standing.first_retirement.as_deref().map(csv_cell);
        row
    };
    write_csv(out, totals.standings.iter().map(row))
}

#[derive(Serialize)]
struct ResultRow {
    meeting: usize,
    track: String,
    race: usize,
    place: usize,
    driver: String,
    entry: usize,
    start: usize,
    points: u32,
    status: Outcome,
    laps: usize,
    laps_led: u32,
    time_s: Option<f64>,
    best_lap_s: Option<f64>,
    best_mph: Option<f64>,
    damage: u32,
    fuel_lb: f64,
    pit_stops: u32,
    reason: Option<String>,
}

/// A row for each car in each race.
pub fn results_csv(out: &mut dyn Write, results: &SeasonResults) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for race in results.races() {
        let race = race.map_err(io::Error::other)?;
        for (car, &points) in race.result.cars.iter().zip(&race.points) {
            writer.serialize(ResultRow {
                meeting: race.meeting + 1,
                track: csv_cell(&race.result.track),
                race: race.race + 1,
                place: car.place,
                driver: csv_cell(&car.driver),
                entry: car.entry,
                start: car.start,
                points,
                status: car.status,
                laps: car.laps,
                laps_led: car.laps_led,
                time_s: car.time_s,
                best_lap_s: car.best_lap_s,
                best_mph: car.best_mph,
                damage: car.damage,
                fuel_lb: car.fuel_lb,
                pit_stops: car.pit_stops,
                reason: car.reason.as_deref().map(csv_cell),
            })?;
        }
    }
    writer.flush()
}
