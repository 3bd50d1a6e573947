//! The commands that run a comparison's races again, and the JSON that carries them.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::meeting::compare::{NotedRace, Summary};
use crate::meeting::{Grid, Length, Regulations};
use crate::sim::Surface;
use crate::track::{Catalogue, Source};

/// A comparison in the user's own words.
pub struct TypedComparison<'a> {
    /// The DRIVER of A, of B and of each rival.
    pub drivers: &'a [&'a str],
    /// The names of the tracks. None at all means the built-in tracks.
    pub tracks: &'a [PathBuf],
    /// The folders in which tracks were looked for.
    pub folders: Vec<PathBuf>,
    /// Each race's length and conditions.
    pub regulations: &'a Regulations,
    /// Further words that each command needs to enter the drivers in the same way.
    pub driver_words: Vec<String>,
}

impl TypedComparison<'_> {
    /// A shell command for each of the summary's races.
    pub fn commands(&self, summary: &Summary) -> Vec<String> {
        let (catalogue, shared) =
            (Catalogue::new(self.folders.clone()), self.shared_words(summary));
        let found = self.tracks.iter().flat_map(|name| catalogue.find_all(name)).flatten();
        let mut sources: Vec<_> = found.filter(|source| !source.is_placeholder()).collect();
        if self.tracks.is_empty() {
            sources.extend(Catalogue::built_in());
        }
        let command = |race: &NotedRace| {
            let source = sources.get(race.track_index);
            let track = match source {
                Some(Source::File(path)) => {
                    Path::new(".").join(path.strip_prefix(".").unwrap_or(path))
                }
                _ => Path::new(&race.track).with_extension(""),
            };
            // A folder of the environment's may hold a namesake of a built-in track.
            let is_shadowed = !self.folders.is_empty()
                && track.parent() == Some(Path::new(""))
                && catalogue.find(&track).ok().as_ref() != source;
            let prefix = if is_shadowed { "env CHICANE_TRACKS= " } else { "" };
            let mut words = vec!["chicane".into(), "race".into(), track.display().to_string()];
            let seated = race.seats.iter().map(|&side| &self.drivers[side as usize]);
            words.extend(seated.chain(&self.drivers[2..]).flat_map(|name| flag("-d", name)));
            words.extend(shared.iter().cloned().chain(flag("--seed", race.seed)));
            format!("{prefix}{}", shell_words::join(words))
        };
        summary.races.iter().map(command).collect()
    }

    fn shared_words(&self, summary: &Summary) -> Vec<String> {
        let Regulations { length, grid, surface, noise, fuel_lb, .. } = *self.regulations;
        let flags = [
            Some(match length {
                Length::Laps(laps) => flag("--laps", laps),
                Length::Miles(miles) => flag("--miles", miles),
            }),
            (summary.rivals.is_empty() || grid == Grid::Entry).then(|| flag("--grid", "entry")),
            (surface != Surface::default()).then(|| flag("--surface", u8::from(surface))),
            (!noise).then(|| vec!["--no-noise".into()]),
            fuel_lb.map(|fuel| flag("--fuel", fuel)),
        ];
        flags.into_iter().flatten().flatten().chain(self.driver_words.clone()).collect()
    }
}

/// The words of a flag with its value. A value that looks like a flag is joined to the name.
pub fn flag(name: &str, value: impl ToString) -> Vec<String> {
    match value.to_string() {
        value if value.starts_with('-') => vec![format!("{name}={value}")],
        value => vec![name.into(), value],
    }
}

/// A comparison's JSON. Each race has its line of `commands`, if there are any.
pub fn document<'a>(summary: &'a Summary, commands: &'a [String]) -> impl Serialize {
    #[derive(Serialize)]
    struct ComparisonJson<'a> {
        #[serde(flatten)]
        summary: &'a Summary,
        races: Vec<NotedRaceJson<'a>>,
    }
    #[derive(Serialize)]
    struct NotedRaceJson<'a> {
        #[serde(flatten)]
        race: &'a NotedRace,
        command: Option<&'a String>,
    }
    let mut commands = commands.iter();
    let races = summary.races.iter().map(|race| NotedRaceJson { race, command: commands.next() });
    ComparisonJson { summary, races: races.collect() }
}
