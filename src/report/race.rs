//! A race's result, for people.

use super::{fixed, or_dash, retirement, table};
use crate::meeting::{CarResult, Outcome, RaceResult};
use crate::session::Stopwatch;
use crate::sim::{Simulator, Status};
use crate::text::{clock, counted, entry_label, printable};
use crate::track::FEET_PER_MILE;

/// A heading, and a row for each car.
pub fn render(result: &RaceResult, laps: u32) -> String {
    let headings = [
        "Place", "<Driver", "Start", "Laps", "Time", "Best lap", "Best mph", "Damage", "Taken",
        "Fuel lb", "Stops", "<",
    ];
    let row = |car: &CarResult| {
        vec![
            car.place.to_string(),
            entry_label(&car.driver, car.entry, result.cars.iter().map(|car| &car.driver)),
            car.start.to_string(),
            car.laps.to_string(),
            gap(car, &result.cars[0]),
            or_dash(car.best_lap_s.map(clock)),
            fixed(car.best_mph, 2),
            car.damage.to_string(),
            or_dash(car.damage_taken.map(|taken| taken.to_string())),
            format!("{:.1}", car.fuel_lb.max(0.0)),
            car.pit_stops.to_string(),
            remark(car),
        ]
    };
    format!(
        "{}: {}\n\n{}",
        printable(&result.track),
        length_and_seed(result, laps),
        table(&headings, result.cars.iter().map(row)),
    )
}

/// The order and times in a simulator, such as the one that verifying a replay ends with.
pub fn standings(sim: &Simulator, labels: &[String]) -> String {
    let row = |&entry: &usize| {
        let (car, timing) = (&sim.cars()[entry], &sim.cars()[entry].timing);
        let if_lapped = |time| or_dash((timing.laps_done > 0).then(|| clock(time)));
        let status = match car.status {
            _ if timing.has_finished => String::new(),
            Status::Retired(reason) => format!("retired: {reason}"),
            _ => "still running".into(),
        };
        let (time, best) = (if_lapped(timing.last_crossing), if_lapped(timing.best_lap));
        vec![(car.place + 1).to_string(), labels[entry].clone(), time, best, status]
    };
    table(&["Place", "<Driver", "Last at the line", "Best lap", "<"], sim.order().iter().map(row))
}

/// The race's length and seed.
pub(super) fn length_and_seed(result: &RaceResult, laps: u32) -> String {
    let miles = result.length_ft / FEET_PER_MILE;
    format!("{} of {miles:.2} miles, seed {}", counted(laps as usize, "lap"), result.seed)
}

/// The winner's time, and the others' distance from it.
pub(super) fn gap(car: &CarResult, winner: &CarResult) -> String {
    match (car.time_s, winner.time_s, winner.laps.saturating_sub(car.laps)) {
        _ if car.status != Outcome::Finished => or_dash(None),
        (Some(time), ..) if car.place == 1 => clock(time),
        (Some(time), Some(best), 0) => format!("{:+.3}", time - best),
        (.., laps) => format!("+{}", counted(laps, "lap")),
    }
}

/// Why a car did not finish, if it did not.
pub(super) fn remark(car: &CarResult) -> String {
    match car.status {
        Outcome::Finished => String::new(),
        Outcome::Running => "still running".into(),
        Outcome::Retired => retirement(car.reason.as_deref()),
    }
}

/// How long each driver thought. `names` has one name for each entry.
pub fn thinking_times(stopwatch: &Stopwatch, names: &[String]) -> String {
    let row = |(entry, name): (usize, &String)| {
        let time = stopwatch.time(entry);
        let durations = [time.first, time.mean(), time.slowest, time.total()];
        [name.clone()].into_iter().chain(durations.map(|time| format!("{time:.1?}"))).collect()
    };
    let headings = ["<Thinking time", "First tick", "Mean tick", "Slowest tick", "In all"];
    table(&headings, names.iter().enumerate().map(row))
}
