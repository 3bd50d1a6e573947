//! A season's site, and the same season as one page that is written a race at a time.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maud::{Markup, html};

use crate::meeting::season::{Season, SeasonResults, Totals};
use crate::meeting::series::{PAGES, SeriesError};
use crate::report::sheet::{Sheet, caption, labels};
use crate::report::site::layout::{entry_link, head, sheet, text};
use crate::report::site::{Site, SiteError, SiteRace, charts};
use crate::text::counted;

/// In a page of more races than this, each is folded up until it is clicked.
const MAX_UNFOLDED: usize = 60;

fn title(season: &Season) -> &str {
    season.title.as_deref().unwrap_or("Season standings")
}

pub fn save(folder: &Path, results: &SeasonResults, totals: &Totals) -> Result<PathBuf, SiteError> {
    let (season, labels) = (results.season, labels(results.season));
    let ranking = totals.standings.iter().map(|row| (row.entry, &*labels[row.entry])).collect();
    let standing = |ahead: usize| {
        let row = &totals.standings[ahead];
        let [races, wins, retirements] =
            [row.starts, row.wins, row.retirements].map(|n| n as usize);
        html! {
            ", with " b { (counted(row.points as usize, "point")) } ". "
            (counted(races, "race")) ", " (counted(wins, "win")) ", " (counted(retirements, "retirement")) "."
        }
    };
    let front = standings(season, totals, Some(&format!("{PAGES}/")));
    let site = Site { folder, title: title(season), group: "Meeting", ranking };
    site.save(&front, standing, races(results))
}

pub fn write(out: &mut dyn Write, results: &SeasonResults, totals: &Totals) -> io::Result<()> {
    let season = results.season;
    let top = html! {
        (head(&format!("Chicane: {}", title(season)))) h1 { (text(title(season))) }
        (standings(season, totals, None))
        nav.links {
            @for (track, meeting) in season.tracks.iter().zip(1..) {
                a href={ "#from-" (meeting) ".1" } { (meeting) ". " (text(track.name())) }
            }
        }
    };
    writeln!(out, "{}", top.0)?;
    let mut meeting = None;
    races(results).try_for_each(|race| {
        let race = race.map_err(io::Error::other)?;
        let is_first = meeting.replace(race.scored.meeting) != Some(race.scored.meeting);
        writeln!(out, "{}", race.section(is_first, totals.races <= MAX_UNFOLDED, None).0)
    })
}

fn standings(season: &Season, totals: &Totals, pages: Option<&str>) -> Markup {
    let labels = labels(season);
    html! {
        p.dim { (caption(season, totals)) }
        @if totals.races < season.races() { p.notice { "Provisional: the season is not over." } }
        (sheet(&Sheet::standings(totals, &labels), |entry| entry_link(&labels[entry], pages)))
        @if totals.races > 1 {
            h2 { "Points through the season" }
            (charts::points(totals, &labels))
        }
    }
}

fn races<'a>(
    results: &'a SeasonResults,
) -> impl Iterator<Item = Result<SiteRace<'a>, SeriesError>> {
    let (season, labels) = (results.season, labels(results.season));
    results.races().map(move |scored| {
        scored.map(|scored| SiteRace {
            track: Some(&season.tracks[scored.meeting]),
            labels: labels.clone(),
            entries: (0..labels.len()).map(Some).collect(),
            replay: results
                .store
                .kept_replay(scored.meeting * season.programme.races + scored.race),
            scored,
        })
    })
}
