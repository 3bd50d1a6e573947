//! The tables of a season or a heat, which the text and the site each lay out in their own way.

use crate::meeting::season::{ScoredRace, Season, Standing, Totals};
use crate::meeting::{CarResult, Qualifier, Qualifying};
use crate::report::race::{gap, remark};
use crate::report::{fixed, or_dash, table};
use crate::text::{clock, counted, entry_label};

/// A row for each of some entries. The only column of text is the driver.
pub struct Sheet {
    /// As the site's tables take them.
    pub headings: &'static [&'static str],
    pub rows: Vec<SheetRow>,
}

pub struct SheetRow {
    pub entry: usize,
    pub cells: Vec<String>,
    /// What went wrong, or nothing.
    pub remark: String,
}

/// Each entry's driver, with the entry if it drives several cars.
pub fn labels(season: &Season) -> Vec<String> {
    let names = season.names();
    names.iter().enumerate().map(|(entry, name)| entry_label(name, entry, &names)).collect()
}

/// What was run, in a line.
pub fn caption(season: &Season, totals: &Totals) -> String {
    let so_far = match totals.races == season.races() {
        true => String::new(),
        false => format!("{} of ", totals.races),
    };
    format!(
        "{so_far}{} in {}, surface {}, {} scoring, seed {}",
        counted(season.races(), "race"),
        counted(season.tracks.len(), "meeting"),
        u8::from(season.programme.regulations.surface),
        season.programme.scoring,
        season.seed,
    )
}

impl Sheet {
    pub fn standings(totals: &Totals, labels: &[String]) -> Self {
        let headings = &[
            "Place",
            "<Driver",
            "Points",
            "Wins",
            "?Podiums",
            "??Poles",
            "?Starts",
            "?Retired",
            "?Mean place",
            "??Laps led",
        ];
        let row = |(standing, place): (&Standing, usize)| {
            let Standing { points, wins, podiums, poles, starts, retirements, .. } = standing;
            let mut cells = vec![place.to_string(), labels[standing.entry].clone()];
            cells.extend([points, wins, podiums, poles, starts, retirements].map(u32::to_string));
            cells.extend([fixed(standing.mean_place, 2), standing.laps_led.to_string()]);
            let remark =
                standing.first_retirement.as_ref().map(|why| format!("first retired: {why}"));
            SheetRow { entry: standing.entry, cells, remark: remark.unwrap_or_default() }
        };
        Self { headings, rows: totals.standings.iter().zip(1..).map(row).collect() }
    }

    pub fn qualifying(qualifying: &Qualifying, labels: &[String]) -> Self {
        let row = |(car, place): (&Qualifier, usize)| {
            let remarks = [
                (!car.starts).then(|| "did not qualify".to_owned()),
                car.reason.as_ref().map(|reason| format!("retired: {reason}")),
            ];
            let remark = remarks.into_iter().flatten().collect::<Vec<_>>().join("; ");
            let cells = vec![place.to_string(), labels[car.entry].clone(), fixed(car.mph, 3)];
            SheetRow { entry: car.entry, cells, remark }
        };
        let headings = &["Place", "<Driver", "mph"];
        Self { headings, rows: qualifying.0.iter().zip(1..).map(row).collect() }
    }

    pub fn race(race: &ScoredRace, labels: &[String]) -> Self {
        let headings = &[
            "Place",
            "<Driver",
            "?Start",
            "?Laps",
            "Time",
            "??Led",
            "??Mean mph",
            "??Best mph",
            "?Best lap",
            "?Damage",
            "??Fuel lb",
            "?Stops",
            "??Pit s",
            "??Last stop",
            "Points",
        ];
        let row = |car: &CarResult| SheetRow {
            entry: car.entry,
            cells: vec![
                car.place.to_string(),
                labels[car.entry].clone(),
                car.start.to_string(),
                car.laps.to_string(),
                gap(car, &race.result.cars[0]),
                car.laps_led.to_string(),
                fixed(car.average_mph, 2),
                fixed(car.best_mph, 2),
                or_dash(car.best_lap_s.map(clock)),
                car.damage.to_string(),
                format!("{:.1}", car.fuel_lb.max(0.0)),
                car.pit_stops.to_string(),
                format!("{:.1}", car.pit_time_s),
                or_dash(car.last_stop_lap.map(|lap| lap.to_string())),
                race.points.get(car.place - 1).map(u32::to_string).unwrap_or_default(),
            ],
            remark: remark(car),
        };
        // A league's heat has no points.
        let headings = &headings[..headings.len() - usize::from(race.points.is_empty())];
        Self { headings, rows: race.result.cars.iter().map(row).collect() }
    }

    pub fn into_text(self) -> String {
        let rows = self.rows.into_iter().map(|row| [row.cells, vec![row.remark]].concat());
        let headings = self.headings.iter().map(|heading| heading.trim_start_matches('?'));
        table(&Vec::from_iter(headings.chain(["<"])), rows)
    }
}
