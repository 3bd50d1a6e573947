//! The static site of a season or a league: a front page, and pages for entries, races and replays.

pub mod charts;
mod entry;
pub mod layout;
mod map;
mod race;
pub mod replays;

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use maud::{Markup, html};
pub use race::SiteRace;
use rayon::prelude::*;

use crate::files::{self, FileError};
use crate::meeting::series::{FRONT_PAGE, PAGES, SeriesError};
use entry::Career;
use layout::{entry_link, head, page_name, table, text};

/// The races that the front page lists.
const MAX_LATEST: usize = 12;

/// Why a site could not be written.
#[derive(Debug, thiserror::Error)]
pub enum SiteError {
    /// A file cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A race cannot be read.
    #[error(transparent)]
    Series(#[from] SeriesError),
    /// This replay cannot be played, for this reason.
    #[error("cannot make a page of {}: {}; remove it, and that race will be run again", .0.display(), .1)]
    Replay(PathBuf, String),
}

/// The site in a folder.
pub struct Site<'a> {
    pub folder: &'a Path,
    pub title: &'a str,
    /// "Meeting" or "Round".
    pub group: &'a str,
    /// Every entry and its name, from the best down.
    pub ranking: Vec<(usize, &'a str)>,
}

impl Site<'_> {
    /// Writes every page but the replays', and gives the path of the front page, which starts with
    /// `front`. An entry's page starts with the `standing` of its index in the ranking.
    pub fn save<'r>(
        &self,
        front: &Markup,
        standing: impl Fn(usize) -> Markup + Sync,
        races: impl Iterator<Item = Result<SiteRace<'r>, SeriesError>>,
    ) -> Result<PathBuf, SiteError> {
        let pages = self.folder.join(PAGES);
        fs::create_dir_all(&pages).map_err(|cause| FileError::writing(&pages, cause))?;
        files::remove_abandoned(&pages);
        let mut careers = Vec::from_iter(self.ranking.iter().map(|_| Career::default()));
        let (mut race_pages, mut latest) = (Vec::new(), VecDeque::new());
        let (mut races, mut sheet) = (races.peekable(), Vec::new());
        while let Some(race) = races.next().transpose()? {
            entry::add(&mut careers, &race);
            latest.push_front(latest_row(&race));
            latest.truncate(MAX_LATEST);
            let page = race.page();
            sheet.push(race);
            if !matches!(races.peek(), Some(Ok(next)) if next.page() == page) {
                race_pages.push((self.save_races(std::mem::take(&mut sheet))?, page));
            }
        }
        let quickest = entry::quickest_laps(&careers);
        self.ranking.par_iter().enumerate().try_for_each(|(ahead, &(entry, name))| {
            let body = html! {
                p { "Place " b { (ahead + 1) } " of " (self.ranking.len()) (standing(ahead)) }
                (careers[entry].page(&self.ranking, &quickest))
            };
            self.save_page(&page_name(name), name, &body)
        })?;
        let index = html! {
            (head(self.title)) h1 { (text(self.title)) } (front)
            @if !latest.is_empty() {
                h2 { "Latest races" }
                (table(&["Race", "<Track", "<Winner", "Replay"], latest.into_iter()))
                h2 { "All races" }
                nav.links { @for (heading, page) in &race_pages { a href={ (PAGES) "/" (page) } { (text(heading)) } } }
            }
        };
        update(&self.folder.join(FRONT_PAGE), index.0.as_bytes())?;

        let entry_pages = self.ranking.iter().map(|(_, name)| page_name(name));
        let current = BTreeSet::from_iter(entry_pages.chain(race_pages.into_iter().map(|to| to.1)));
        for file in fs::read_dir(&pages).into_iter().flatten().flatten() {
            let (name, path) = (file.file_name().to_string_lossy().into_owned(), file.path());
            if layout::is_page_name(&name) && !current.contains(&name) {
                fs::remove_file(&path).map_err(|cause| FileError::writing(&path, cause))?;
            }
        }
        Ok(self.folder.join(FRONT_PAGE))
    }

    /// Writes the page of these `races`, and gives its heading.
    fn save_races(&self, mut races: Vec<SiteRace>) -> Result<String, FileError> {
        let (first, page) = (&races[0].scored, races[0].page());
        let mut heading = format!("{} {}", self.group, first.meeting + 1);
        if races.iter().all(|race| race.scored.result.track == first.result.track) {
            heading += &format!(" at {}", first.result.track);
        }
        if !page.ends_with("-1.html") {
            heading += &format!(", from race {}", first.race + 1);
        }
        races.sort_by(|a, b| a.scored.result.track.cmp(&b.scored.result.track));
        let by_track = races.chunk_by(|a, b| a.scored.result.track == b.scored.result.track);
        let body = html! {
            @for (index, race) in by_track.flat_map(|races| races.iter().enumerate()) {
                (race.section(index == 0, true, Some("")))
            }
        };
        self.save_page(&page, &heading, &body).map(|()| heading)
    }

    fn save_page(&self, file: &str, heading: &str, body: &Markup) -> Result<(), FileError> {
        let page = html! {
            (head(&format!("{heading} – {}", self.title)))
            nav { a href={ "../" (FRONT_PAGE) } { "← " (text(self.title)) } }
            h1 { (text(heading)) } (body)
        };
        update(&self.folder.join(PAGES).join(file), page.0.as_bytes())
    }
}

fn latest_row(race: &SiteRace) -> Vec<Markup> {
    let (winner, pages) = (race.placings()[0].1, format!("{PAGES}/"));
    let name = entry_link(&race.labels[winner.entry], Some(&pages));
    let watch = race.watch("", winner).unwrap_or_default();
    vec![race.link(&pages), text(&race.scored.result.track), name, watch]
}

/// A file that is unchanged keeps its date, and so need not be uploaded again.
pub fn update(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    match fs::read(path) {
        Ok(old) if old == bytes => Ok(()),
        _ => files::write_atomically(path, bytes),
    }
}
