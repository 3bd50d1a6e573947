//! A season as one HTML page, with no script and nothing to fetch. The page is written a race at a
//! time, and `maud` escapes whatever users have named.

mod charts;
mod map;

use std::io::{self, Write};

use maud::{Markup, PreEscaped, html};

use super::sheet::{Sheet, caption, labels};
use crate::meeting::season::{ScoredRace, Season, SeasonResults, Totals};
use crate::report::race::length_and_seed;
use crate::report::records::announcement;
use crate::report::replays;
use crate::text::printable;
use crate::view::theme;

/// In a season of more races than this, each is folded up until it is clicked.
const MAX_UNFOLDED: usize = 60;

/// A page with the standings, charts and every race.
pub fn write_html(out: &mut dyn Write, results: &SeasonResults, totals: &Totals) -> io::Result<()> {
    let season = results.season;
    let labels: Vec<_> = labels(season).iter().map(|label| printable(label)).collect();
    writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">{}<body>", head(season, totals).0)?;
    writeln!(out, "{}", overview(season, totals, &labels).0)?;
    let mut meeting = None;
    for race in results.races() {
        let race = race.map_err(io::Error::other)?;
        if meeting.replace(race.meeting) != Some(race.meeting) {
            writeln!(out, "{}", meeting_heading(season, &race, &labels).0)?;
        }
        let replay = results.store.kept_replay(race.meeting * season.programme.races + race.race);
        let link = replay.as_deref().and_then(replays::link);
        writeln!(out, "{}", race_section(&race, &labels, link, totals.races <= MAX_UNFOLDED).0)?;
    }
    writeln!(out, "</body></html>")
}

fn head(season: &Season, totals: &Totals) -> Markup {
    let colours = (0..season.entrants.len()).map(|entry| {
        let [red, green, blue] = theme::series(entry).rgb;
        format!(".e{entry}{{--car:#{red:02x}{green:02x}{blue:02x}}}")
    });
    html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { "Chicane: " (caption(season, totals)) }
            style { (PreEscaped(include_str!("style.css"))) (colours.collect::<String>()) }
        }
    }
}

fn overview(season: &Season, totals: &Totals, labels: &[String]) -> Markup {
    html! {
        h1 { "Standings" }
        p.dim { (caption(season, totals)) }
        (table(&Sheet::standings(totals, labels)))
        @if totals.races > 1 {
            h2 { "Points through the season" }
            (charts::points(totals, labels))
        }
        @if season.tracks.len() > 1 {
            nav {
                @for (track, number) in season.tracks.iter().zip(1..) {
                    a href={ "#meeting-" (number) } { (number) ". " (printable(track.name())) }
                }
            }
        }
    }
}

fn meeting_heading(season: &Season, race: &ScoredRace, labels: &[String]) -> Markup {
    let (number, track) = (race.meeting + 1, &season.tracks[race.meeting]);
    html! {
        h2 #{ "meeting-" (number) } { (number) ". " (printable(track.name())) }
        (map::definition(track, number))
        @if let Some(qualifying) = &race.qualifying {
            details.qualifying open {
                summary { b { "Qualifying" } }
                (table(&Sheet::qualifying(qualifying, labels)))
            }
        }
    }
}

fn race_section(
    race: &ScoredRace,
    labels: &[String],
    link: Option<String>,
    is_unfolded: bool,
) -> Markup {
    html! {
        details.race open[is_unfolded] {
            summary {
                b { "Race " (race.race + 1) ": " (labels[race.result.cars[0].entry]) " wins" }
                span.dim { (length_and_seed(&race.result, race.laps)) }
                @if let Some(link) = link { a href=(link) { "Watch" } }
            }
            @if let Some(record) = &race.new_record {
                p.record { (printable(&announcement(record))) }
            }
            (table(&Sheet::race(race, labels)))
            div.figures { (map::picture(race.meeting + 1)) (charts::laps(race, labels)) }
        }
    }
}

/// A remark gets a line of its own, since it may be as long as all the other cells together.
fn table(sheet: &Sheet) -> Markup {
    let class = |heading: &str| heading.starts_with('<').then_some("text");
    html! {
        div.scroll {
            table {
                tr {
                    @for heading in sheet.headings {
                        th class=[class(heading)] { (heading.trim_start_matches('<')) }
                    }
                }
                @for row in &sheet.rows {
                    tr.{ "e" (row.entry) } {
                        @for (cell, heading) in row.cells.iter().zip(sheet.headings) {
                            td class=[class(heading)] { (printable(cell)) }
                        }
                    }
                    @if !row.remark.is_empty() {
                        tr.remark { td {} td colspan=(row.cells.len() - 1) { (printable(&row.remark)) } }
                    }
                }
            }
        }
    }
}
