//! A race on the site: where it is found, its result and its lap chart.

use std::path::PathBuf;

use maud::{Markup, html};

use super::layout::{entry_link, sheet, text};
use super::{charts, map, replays};
use crate::meeting::CarResult;
use crate::meeting::season::ScoredRace;
use crate::report::race::length_and_seed;
use crate::report::records::announcement;
use crate::report::sheet::Sheet;
use crate::track::Track;

const RACES_PER_PAGE: usize = 50;

/// A race as it may be published. A league's round counts as a meeting, and gives no points.
pub struct SiteRace<'a> {
    pub scored: ScoredRace,
    /// The layout, unless a league no longer goes there.
    pub track: Option<&'a Track>,
    /// The name of each of the race's cars.
    pub labels: Vec<String>,
    /// For each of the race's cars, the site's entry, unless that has since changed or left.
    pub entries: Vec<Option<usize>>,
    pub replay: Option<PathBuf>,
}

impl SiteRace<'_> {
    /// Such as `3.12`.
    pub fn number(&self) -> String {
        format!("{}.{}", self.scored.meeting + 1, self.scored.race + 1)
    }

    /// The file that shows the race.
    pub fn page(&self) -> String {
        format!("races-{}-{}.html", self.scored.meeting + 1, self.scored.race / RACES_PER_PAGE + 1)
    }

    /// A link to the race, given the way to the folder of `pages`.
    pub fn link(&self, pages: &str) -> Markup {
        html! { a href={ (pages) (self.page()) "#race-" (self.number()) } { (self.number()) } }
    }

    /// A link to the replay that follows a `car`, given the way to the `top` of the site.
    pub fn watch(&self, top: &str, car: &CarResult) -> Option<Markup> {
        let page = replays::link(self.replay.as_ref()?)?;
        Some(html! { a href={ (top) (page) "#car=" (car.entry) } { "Watch" } })
    }

    /// The site's entries and their cars, in the order that gives their places.
    pub fn placings(&self) -> Vec<(usize, &CarResult)> {
        let cars = self.scored.result.cars.iter();
        cars.filter_map(|car| Some((self.entries[car.entry]?, car))).collect()
    }

    /// The result, under the track and its qualifying if the race `is_first` there. A race in the
    /// folder of `pages` links to its entries.
    pub fn section(&self, is_first: bool, is_open: bool, pages: Option<&str>) -> Markup {
        let (Self { scored, labels, .. }, winner) = (self, self.placings()[0].1);
        let name = |car: usize| entry_link(&labels[car], self.entries[car].and(pages));
        let (mut result, mut places) = (Sheet::race(scored, labels), 1..);
        for row in &mut result.rows {
            match self.entries[row.entry].and_then(|_| places.next()) {
                Some(place) => row.cells[0] = place.to_string(),
                None => (row.cells[0], row.remark) = ("-".into(), "has changed or left".into()),
            }
        }
        html! {
            @if is_first {
                h2 #{ "from-" (self.number()) } { (text(&scored.result.track)) }
                @if let Some(track) = self.track { (map::picture(track)) }
                @if let Some(qualifying) = &scored.qualifying {
                    details open { summary { b { "Qualifying" } } (sheet(&Sheet::qualifying(qualifying, labels), name)) }
                }
            }
            details #{ "race-" (self.number()) } open[is_open] {
                summary {
                    b { "Race " (self.number()) ": " (text(&labels[winner.entry])) " wins" } " "
                    span.dim { (length_and_seed(&scored.result, scored.laps)) } " "
                    (self.watch(pages.map_or("", |_| "../"), winner).unwrap_or_default())
                }
                @if let Some(record) = &scored.new_record { p.notice { (text(&announcement(record))) } }
                (sheet(&result, name))
                (charts::laps(scored, labels))
            }
        }
    }
}
