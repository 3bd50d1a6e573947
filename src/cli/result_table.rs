//! A race's result, for people.

use super::output;
use crate::meeting::{CarResult, Outcome, RaceResult};
use crate::text::{entry_label, printable};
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
            output::or_dash(car.best_lap_s.map(clock)),
            output::or_dash(car.best_mph.map(|mph| format!("{mph:.2}"))),
            car.damage.to_string(),
            output::or_dash(car.damage_taken.map(|taken| taken.to_string())),
            format!("{:.1}", car.fuel_lb.max(0.0)),
            car.pit_stops.to_string(),
            remark(car),
        ]
    };
    format!(
        "{}: {}\n\n{}",
        printable(&result.track),
        particulars(result, laps),
        output::table(&headings, result.cars.iter().map(row)),
    )
}

/// The race's length and seed.
pub fn particulars(result: &RaceResult, laps: u32) -> String {
    let miles = result.length_ft / FEET_PER_MILE;
    format!("{} of {miles:.2} miles, seed {}", counted(laps as usize, "lap"), result.seed)
}

/// Such as "1 lap" and "2 laps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The winner's time, and the others' distance from it.
pub fn gap(car: &CarResult, winner: &CarResult) -> String {
    match (car.time_s, winner.time_s, winner.laps.saturating_sub(car.laps)) {
        _ if car.status != Outcome::Finished => output::or_dash(None),
        (Some(time), ..) if car.place == 1 => clock(time),
        (Some(time), Some(best), 0) => format!("{:+.3}", time - best),
        (.., laps) => format!("+{}", counted(laps, "lap")),
    }
}

/// Why a car did not finish, if it did not.
pub fn remark(car: &CarResult) -> String {
    match car.status {
        Outcome::Finished => String::new(),
        Outcome::Running => "still running".into(),
        Outcome::Retired => format!("retired: {}", car.reason.as_deref().unwrap_or_default()),
    }
}

/// Seconds as a stopwatch shows them.
pub fn clock(seconds: f64) -> String {
    let thousandths = (seconds * 1000.0).round() as u64;
    let (minutes, seconds) = (thousandths / 60_000, (thousandths % 60_000) as f64 / 1000.0);
    match minutes {
        0 => format!("{seconds:.3}"),
        1..60 => format!("{minutes}:{seconds:06.3}"),
        _ => format!("{}:{:02}:{seconds:06.3}", minutes / 60, minutes % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_minutes() {
        assert_eq!(
            [clock(9.5), clock(59.9996), clock(3725.25)],
            ["9.500", "1:00.000", "1:02:05.250"]
        );
    }
}
