//! Points through the season, and places through a race, as SVG. Only the lines stretch with the
//! screen, so the labels keep their size on a phone.

use maud::{Markup, html};

use super::layout::{colour, text};
use crate::meeting::season::{ScoredRace, Totals};
use crate::meeting::{CarResult, Outcome};
use crate::view::Ticks;

/// Between two labels, one above the other.
const ROW: f64 = 22.0;

/// A plot whose x runs from 0 to `last`.
struct PlotArea {
    height: f64,
    last: usize,
}

/// An entry's line, with x in percent of the width and y in pixels.
struct EntryLine<'a> {
    entry: usize,
    points: Vec<(f64, f64)>,
    label: &'a str,
    label_y: f64,
    ends_in_retirement: bool,
}

pub fn points(totals: &Totals, labels: &[String]) -> Markup {
    let height = (ROW * labels.len() as f64).max(280.0);
    let frame = PlotArea { height, last: totals.races };
    let most = totals.standings[0].points.max(1) as usize;
    let y = |points: usize| height * (1.0 - points as f64 / most as f64);
    let mut traces: Vec<EntryLine> = Vec::new();
    for (place, standing) in totals.standings.iter().enumerate() {
        // A label sits at its line's end, or as near as those above and below it allow.
        let highest = traces.last().map_or(0.0, |above| above.label_y + ROW);
        let lowest = height - ROW * (labels.len() - 1 - place) as f64;
        let point = |(races, points): &(usize, Vec<u32>)| {
            (frame.x(*races), y(points[standing.entry] as usize))
        };
        traces.push(EntryLine {
            entry: standing.entry,
            points: totals.history.iter().map(point).collect(),
            label: &labels[standing.entry],
            label_y: y(standing.points as usize).max(highest).min(lowest),
            ends_in_retirement: false,
        });
    }
    frame.draw("Points", "Races", ticks(most).map(|points| (points, y(points))), &traces)
}

pub fn laps(race: &ScoredRace, labels: &[String]) -> Markup {
    let cars = &race.result.cars;
    let rise = (90.0 / cars.len() as f64).max(ROW);
    let frame = PlotArea { height: rise * cars.len() as f64, last: race.laps as usize };
    let y = |place: usize| rise * (place as f64 - 0.5);
    let traces: Vec<_> = (cars.iter().zip(places_by_lap(cars)))
        .map(|(car, places)| {
            let is_corner = |&lap: &usize| {
                lap == 0
                    || places.get(lap + 1) != Some(&places[lap])
                    || places[lap - 1] != places[lap]
            };
            let corners = (0..places.len()).filter(is_corner);
            EntryLine {
                entry: car.entry,
                points: corners.map(|lap| (frame.x(lap), y(places[lap]))).collect(),
                label: &labels[car.entry],
                label_y: y(car.place),
                ends_in_retirement: car.status == Outcome::Retired,
            }
        })
        .collect();
    frame.draw("Place", "Lap", (1..=cars.len()).map(|place| (place, y(place))), &traces)
}

/// Each car's grid slot, then its place at the end of each lap that it completed.
fn places_by_lap(cars: &[CarResult]) -> Vec<Vec<usize>> {
    let crossings = |car: &CarResult| -> Vec<f64> {
        let mut clock = car.time_s.unwrap_or(0.0) - car.lap_times_s.iter().sum::<f64>();
        let cross = |lap_time| {
            clock += lap_time;
            clock
        };
        car.lap_times_s.iter().map(cross).collect()
    };
    let all: Vec<_> = cars.iter().map(crossings).collect();
    let place = |(lap, time): (usize, &f64)| {
        1 + all.iter().filter(|other| other.get(lap).is_some_and(|other| other < time)).count()
    };
    let places = |(car, own): (&CarResult, &Vec<f64>)| {
        [car.start].into_iter().chain(own.iter().enumerate().map(place)).collect()
    };
    cars.iter().zip(&all).map(places).collect()
}

/// At most six round numbers from 0 to `last`.
fn ticks(last: usize) -> impl Iterator<Item = usize> {
    // A range of 5 or more has whole steps.
    let ticks = Ticks::between(0.0, last.max(5) as f64, 5.9).values();
    ticks.map(|tick| tick as usize).filter(move |&tick| tick <= last)
}

impl PlotArea {
    fn x(&self, value: usize) -> f64 {
        100.0 * value as f64 / self.last.max(1) as f64
    }

    fn draw(
        &self,
        y_name: &str,
        x_name: &str,
        levels: impl Iterator<Item = (usize, f64)>,
        traces: &[EntryLine],
    ) -> Markup {
        let (height, percent) = (self.height.round(), |x: f64| format!("{x:.1}%"));
        let points = |trace: &EntryLine| {
            Vec::from_iter(trace.points.iter().map(|(x, y)| format!("{x:.2},{y:.0}"))).join(" ")
        };
        html! {
            div.chart {
                svg width="100%" height=(height) role="img" aria-label={ (y_name) " by " (x_name.to_lowercase()) } {
                    @for (value, y) in levels {
                        line x2="100%" y1=(y.round()) y2=(y.round()) {}
                        text.level x="-8" y=(y.round()) { (value) }
                    }
                    @for value in ticks(self.last) { text x=(percent(self.x(value))) y=(height + 14.0) { (value) } }
                    text x="50%" y=(height + 32.0) { (x_name) }
                    svg viewBox={ "0 0 100 " (height) } preserveAspectRatio="none" {
                        @for trace in traces.iter().rev() { polyline style=(colour(trace.entry)) points=(points(trace)) {} }
                    }
                    @for trace in traces.iter().filter(|trace| trace.ends_in_retirement) {
                        @let (x, y) = trace.points[trace.points.len() - 1];
                        text.out style=(colour(trace.entry)) x=(percent(x)) y=(y.round()) { "×" }
                    }
                }
                @for trace in traces {
                    span style={ (colour(trace.entry)) ";top:" (trace.label_y.round()) "px" } { (text(trace.label)) }
                }
            }
        }
    }
}
