//! An entry's page: where it is weak, why it retired, what to watch, its rivals and its races.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use maud::{Markup, html};

use super::SiteRace;
use super::layout::{cell, entry_link, table, text};
use crate::meeting::series::public;
use crate::report::or_dash;
use crate::text::clock;

/// The latest races that are listed, and the races that are linked for each cause of retirement.
const MAX_LISTED: usize = 100;
const MAX_EXAMPLES: usize = 8;

/// An entry's races, summed up in a space that does not grow with their number.
#[derive(Default)]
pub struct Career {
    tracks: BTreeMap<String, TrackForm>,
    /// For each cause of retirement, how often it struck, and links to the first races.
    causes: BTreeMap<String, (usize, Vec<Markup>)>,
    /// For each rival, the races that the entry ended ahead of it and behind it.
    rivals: BTreeMap<usize, [usize; 2]>,
    latest: VecDeque<Vec<Markup>>,
}

#[derive(Default)]
struct TrackForm {
    races: usize,
    places: usize,
    retirements: usize,
    best_lap_s: Option<f64>,
    /// The worst race that has a replay: whether the car retired, its place, and the race's row.
    to_watch: Option<((bool, usize), Vec<Markup>)>,
}

const RACE_HEADINGS: [&str; 6] = ["Race", "<Track", "?Start", "Place", "?Best lap", "Replay"];

/// Adds a race to the `careers` of its entries.
pub fn add(careers: &mut [Career], race: &SiteRace) {
    let (placings, track) = (race.placings(), &race.scored.result.track);
    let qualifying = race.scored.qualifying.iter().filter(|_| race.scored.race == 0);
    for car in qualifying.flat_map(|ranking| &ranking.0) {
        if let (Some(entry), Some(reason)) = (race.entries[car.entry], &car.reason) {
            let cause = format!("in qualifying, {}", public::cause(reason, car.failure.as_ref()));
            careers[entry].retire(cause, race);
        }
    }
    for (&(entry, car), place) in placings.iter().zip(1..) {
        let (career, is_out) = (&mut careers[entry], car.reason.is_some());
        if let Some(reason) = &car.reason {
            career.retire(public::cause(reason, car.failure.as_ref()), race);
        }
        for (&(rival, _), other) in placings.iter().zip(1..).filter(|&(_, other)| other != place) {
            career.rivals.entry(rival).or_default()[usize::from(other < place)] += 1;
        }
        let watch = race.watch("../", car);
        let tick = car.failure.as_ref().and_then(|failure| failure.tick);
        let row = vec![
            race.link(""),
            html! { (text(track)) @if is_out { small { "retired" @if let Some(tick) = tick { " on tick " (tick) } } } },
            cell(car.start),
            html! { (place) span.dim { " of " (placings.len()) } },
            cell(or_dash(car.best_lap_s.map(clock))),
            watch.clone().unwrap_or_default(),
        ];
        let form = career.tracks.entry(track.clone()).or_default();
        form.races += 1;
        form.places += place;
        form.retirements += usize::from(is_out);
        form.best_lap_s = form.best_lap_s.into_iter().chain(car.best_lap_s).reduce(f64::min);
        if watch.is_some() && form.to_watch.as_ref().is_none_or(|old| old.0 <= (is_out, place)) {
            form.to_watch = Some(((is_out, place), row.clone()));
        }
        career.latest.push_front(row);
        career.latest.truncate(MAX_LISTED);
    }
}

/// The quickest lap that any entry has driven on each track.
pub fn quickest_laps(careers: &[Career]) -> BTreeMap<&str, f64> {
    let mut quickest = BTreeMap::new();
    for (track, form) in careers.iter().flat_map(|career| &career.tracks) {
        let best = quickest.entry(&**track).or_insert(f64::INFINITY);
        *best = form.best_lap_s.map_or(*best, |lap| lap.min(*best));
    }
    quickest
}

impl Career {
    fn retire(&mut self, cause: String, race: &SiteRace) {
        let (times, links) = self.causes.entry(cause).or_default();
        *times += 1;
        links.extend((*times <= MAX_EXAMPLES).then(|| race.link("")));
    }

    /// The body of the page. `ranking` has every entry and its name, from the best down.
    pub fn page(&self, ranking: &[(usize, &str)], quickest: &BTreeMap<&str, f64>) -> Markup {
        // By how many percent the entry's best lap is slower than the quickest.
        let deficit = |track: &str, form: &TrackForm| {
            form.best_lap_s.map_or(f64::INFINITY, |lap| 100.0 * (lap / quickest[track] - 1.0))
        };
        let tracks = self.tracks.iter().map(|(track, form)| (track, form, deficit(track, form)));
        let mut tracks = Vec::from_iter(tracks);
        tracks.sort_by(|a, b| b.2.total_cmp(&a.2));
        let track_rows = tracks.iter().map(|(track, form, deficit)| {
            vec![
                text(track),
                cell(or_dash(deficit.is_finite().then(|| format!("{deficit:.1}%")))),
                cell(or_dash(form.best_lap_s.map(clock))),
                cell(format!("{:.1}", form.places as f64 / form.races as f64)),
                cell(form.races),
                cell(form.retirements),
            ]
        });
        let mut causes = Vec::from_iter(&self.causes);
        causes.sort_by_key(|(_, (times, _))| Reverse(times));
        let cause_rows = causes.iter().map(|(cause, (times, links))| {
            vec![html! { (cause) div.links { @for link in links { (link) } } }, cell(times)]
        });
        let to_watch = tracks.iter().filter_map(|(_, form, _)| Some(form.to_watch.clone()?.1));
        let to_watch = Vec::from_iter(to_watch);
        let rival_rows = ranking.iter().filter_map(|(rival, name)| {
            let [ahead, behind] = self.rivals.get(rival)?;
            Some(vec![entry_link(name, Some("")), cell(ahead), cell(behind)])
        });
        html! {
            @if let Some((track, _, deficit)) = tracks.first() {
                h2 { "Where it is weak" }
                @if deficit.is_infinite() { p { "It completed no lap of " b { (text(track)) } "." } }
                @else if *deficit > 0.0 {
                    p { "It loses most at " b { (text(track)) } (format!(", where its best lap is {deficit:.1}% slower than the quickest entry's.")) }
                } @else { p { "It has the quickest lap on every track." } }
                (table(&["<Track", "Slower by", "Best lap", "Mean place", "?Races", "?Retired"], track_rows))
            }
            h2 { "Why it retired" }
            @if causes.is_empty() { p.dim { "It never did." } } @else { (table(&["<Cause and races", "Times"], cause_rows)) }
            @if !to_watch.is_empty() {
                h2 { "Races to watch" }
                p.dim { "Its worst race with a replay, on each track." }
                (table(&RACE_HEADINGS, to_watch.into_iter()))
            }
            @if !self.rivals.is_empty() {
                h2 { "Head to head" }
                (table(&["<Rival", "Won", "Lost"], rival_rows))
            }
            @if !self.latest.is_empty() {
                h2 { "Latest races" }
                (table(&RACE_HEADINGS, self.latest.iter().cloned()))
            }
        }
    }
}
