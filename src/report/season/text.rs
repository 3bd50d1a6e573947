//! A season as plain text.

use std::io::{self, Write};

use crate::meeting::season::{ScoredRace, SeasonResults, Totals};
use crate::meeting::series::SeriesError;
use crate::report::race::length_and_seed;
use crate::report::records::announcement;
use crate::report::sheet::{Sheet, caption, labels};
use crate::report::{or_dash, table};
use crate::text::{clock, printable};

/// More races than this would push the standings off the screen.
const MAX_LISTED: usize = 40;

/// The winners of a short season, the records that fell, and the standings.
pub fn overview(results: &SeasonResults, totals: &Totals) -> Result<String, SeriesError> {
    let labels = labels(results.season);
    let title = results.season.title.as_ref().map(|title| printable(title) + ": ");
    let mut parts = vec![title.unwrap_or_default() + &caption(results.season, totals)];
    if (1..=MAX_LISTED).contains(&totals.races) {
        let rows = results.races().map(|race| Ok(winner(&race?, &labels)));
        let rows = rows.collect::<Result<Vec<_>, SeriesError>>()?;
        let headings = ["<Track", "Race", "Laps", "<Winner", "Best lap", "<By", "<Did not qualify"];
        let columns = headings.len() - usize::from(rows.iter().all(|row| row[6].is_empty()));
        let rows = rows.into_iter().map(|row| row[..columns].to_vec());
        parts.push(table(&headings[..columns], rows));
    }
    let records: Vec<_> =
        totals.new_records.iter().map(|new| printable(&announcement(new))).collect();
    parts.extend((!records.is_empty()).then(|| records.join("\n")));
    parts.push(Sheet::standings(totals, &labels).into_text());
    Ok(parts.join("\n\n"))
}

fn winner(race: &ScoredRace, labels: &[String]) -> Vec<String> {
    let laps = race.result.cars.iter().filter_map(|car| Some((car.best_lap_s?, car.entry)));
    let best = laps.min_by(|a, b| a.0.total_cmp(&b.0));
    let cut = race.qualifying.iter().flat_map(|ranking| &ranking.0).filter(|car| !car.starts);
    vec![
        race.result.track.clone(),
        (race.race + 1).to_string(),
        race.laps.to_string(),
        labels[race.result.cars[0].entry].clone(),
        or_dash(best.map(|(time, _)| clock(time))),
        best.map(|(_, entry)| labels[entry].clone()).unwrap_or_default(),
        cut.map(|car| labels[car.entry].as_str()).collect::<Vec<_>>().join(", "),
    ]
}

/// Every qualifying and every race in full, then the standings.
pub fn write_text(out: &mut dyn Write, results: &SeasonResults, totals: &Totals) -> io::Result<()> {
    let labels = labels(results.season);
    for race in results.races() {
        let race = race.map_err(io::Error::other)?;
        let track = printable(&race.result.track);
        if let Some(qualifying) = race.qualifying.as_ref().filter(|_| race.race == 0) {
            let table = Sheet::qualifying(qualifying, &labels).into_text();
            writeln!(out, "{track}, qualifying\n\n{table}\n")?;
        }
        writeln!(
            out,
            "{track}, race {}: {}\n",
            race.race + 1,
            length_and_seed(&race.result, race.laps)
        )?;
        writeln!(out, "{}\n", Sheet::race(&race, &labels).into_text())?;
        if let Some(record) = &race.new_record {
            writeln!(out, "{}\n", printable(&announcement(record)))?;
        }
    }
    let standings = Sheet::standings(totals, &labels).into_text();
    writeln!(out, "Standings after {}\n\n{standings}", caption(results.season, totals))
}
