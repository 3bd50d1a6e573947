//! A driver's score in the standard suite.

use super::table;
use crate::meeting::score::{RaceScore, SuiteEvent, SuiteReport};
use crate::text::{counted, printable};

/// A row for each track, the events' scores, and the total.
pub fn render(report: &SuiteReport) -> String {
    let SuiteReport { suite, version, driver, score, interval: [low, high], races, .. } = report;
    let row = |name: &str, races: Vec<&RaceScore>| {
        let mean = |&event: &SuiteEvent| {
            let scores = races.iter().filter(|one| one.race.event == event).map(|one| one.score);
            format!("{:.1}", scores.clone().sum::<f64>() / scores.count() as f64)
        };
        let sum = |count: fn(&RaceScore) -> u32| {
            races.iter().map(|one| count(one)).sum::<u32>().to_string()
        };
        let faults = [
            sum(|one| one.damage),
            sum(|one| one.rivals_put_off),
            sum(|one| one.reason.is_some().into()),
        ];
        [name.into()].into_iter().chain(report.events.keys().map(mean)).chain(faults).collect()
    };
    let trials = races.iter().filter(|one| one.race.event == SuiteEvent::TimeTrial);
    let mut tracks = Vec::from_iter(trials.map(|one| &one.race.track));
    tracks.dedup();
    let on =
        |track: &String| row(track, races.iter().filter(|one| one.race.track == *track).collect());
    let rows = tracks.into_iter().map(on).chain([row("All", races.iter().collect())]);
    let headings =
        ["<Track", "Time trial", "Duels", "Endurance", "Damage", "Rivals put off", "Retired"];
    let reasons = Vec::from_iter(races.iter().filter_map(|one| one.reason.as_deref()));
    let retired = reasons.first().map_or(String::new(), |first| {
        format!(
            "Retired from {}; the first: {}\n",
            counted(reasons.len(), "race"),
            printable(first)
        )
    });
    format!(
        "{}\n\n{retired}{} scores {score:.1} of 100 (95% interval {low:.1} to {high:.1}) in {suite}, version {version}.",
        table(&headings, rows),
        printable(driver),
    )
}
