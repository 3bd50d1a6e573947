//! A league's finished races, as they bear on today's entries.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use rayon::prelude::*;

use super::round::{Round, TrackId};
use super::{Draw, League, LeagueFolder, Ratings, Rejection};
use crate::meeting::series::archive::REPLAYS;
use crate::meeting::series::{FinishedRace, RaceLabel, SeriesError};
use crate::meeting::{CarResult, RaceResult};

/// The races that count, and the ratings that follow from them.
pub struct LeagueResults {
    /// The league's settings.
    pub league: League,
    /// By entry.
    pub names: Vec<String>,
    /// The entries that cannot race, with reasons that may be published.
    pub rejected: Vec<Rejection>,
    /// The heats that had two or more of today's entries, in the order in which they were drawn.
    pub races: Vec<HeatResult>,
    /// By entry.
    pub ratings: Ratings,
}

/// A finished heat.
pub struct HeatResult {
    /// The round, from 0.
    pub round: usize,
    /// The heat's number in its round, from 0.
    pub heat: usize,
    /// The track's name, with a number if it is a later layout under that name.
    pub track: String,
    /// Today's entries, in finishing order.
    pub cars: Vec<Placing>,
    /// The replay's file, if that has been kept.
    pub replay: Option<PathBuf>,
    /// Which of today's tracks the heat was on.
    pub visited: Option<usize>,
    /// The heat's file, its label, and how many cars started.
    file: (PathBuf, RaceLabel, usize),
}

/// How an entry did in a heat.
pub struct Placing {
    /// From 0.
    pub entry: usize,
    /// The grid slot, from 1.
    pub start: usize,
    /// The entry's car in the heat, from 0.
    pub car: usize,
    /// Whether the car retired.
    pub has_retired: bool,
}

impl HeatResult {
    /// The whole result as it may be published, with the cars of entries that have changed or left.
    pub fn read(&self) -> Result<RaceResult, SeriesError> {
        let (path, label, cars) = &self.file;
        let gone = || SeriesError::BadFile { path: path.clone(), cause: "it has gone".into() };
        let race =
            FinishedRace::read(path, std::slice::from_ref(label), *cars)?.ok_or_else(gone)?;
        Ok(RaceResult { track: self.track.clone(), ..race.published().result })
    }

    /// The heats of these `rounds` that count for today's members. Leaving a car out of a finishing
    /// order keeps the Plackett–Luce model true of the rest.
    pub(super) fn read_all(
        folder: &LeagueFolder,
        rounds: &[Round],
    ) -> Result<Vec<Self>, SeriesError> {
        let (archive, members) = (&folder.archive, &folder.settings.entries);
        let entry_of: BTreeMap<_, _> =
            members.iter().enumerate().map(|(entry, member)| (&member.key, entry)).collect();
        let mut layouts = Vec::new();
        for track in folder.rounds.iter().flat_map(|round| &round.file.tracks) {
            layouts.extend((!layouts.contains(&track)).then_some(track));
        }
        let replays: HashSet<_> = archive.list(REPLAYS).collect();
        let read = |(round, heat): (&Round, usize)| {
            let Some(finished) = round.result(archive, heat)? else { return Ok(None) };
            let (drawn, field) = (&round.file.heats[heat], finished.result.cars.len());
            let car = |CarResult { entry: car, start, reason, .. }| {
                let entry = *entry_of.get(&round.file.entries[drawn.grid[car]])?;
                Some(Placing { entry, start, car, has_retired: reason.is_some() })
            };
            let mut cars: Vec<_> = finished.result.cars.into_iter().filter_map(car).collect();
            cars.shrink_to_fit();
            let replay = archive.replay_path(&round.stem(heat));
            let is_kept =
                replay.file_name().is_some_and(|name| replays.contains(&*name.to_string_lossy()));
            let track = &round.file.tracks[drawn.track];
            Ok((cars.len() > 1).then(|| Self {
                round: round.number,
                heat,
                track: track_label(track, &layouts),
                file: (archive.race_path(&round.stem(heat)), round.label(heat), field),
                cars,
                replay: is_kept.then_some(replay),
                visited: folder.todays_tracks().iter().position(|(known, _)| known == track),
            }))
        };
        let heats: Vec<_> = rounds
            .iter()
            .flat_map(|round| (0..round.file.heats.len()).map(move |heat| (round, heat)))
            .collect();
        heats.into_par_iter().map(read).filter_map(Result::transpose).collect()
    }
}

/// Tells a track from the earlier `layouts` that had its name.
fn track_label(track: &TrackId, layouts: &[&TrackId]) -> String {
    let mut namesakes = layouts.iter().filter(|layout| layout.name == track.name);
    match namesakes.position(|&layout| layout == track) {
        Some(earlier @ 1..) => format!("{} (layout {})", track.name, earlier + 1),
        _ => track.name.clone(),
    }
}

impl LeagueResults {
    /// The results with their ratings fitted.
    pub(super) fn rated(self) -> Self {
        let ratings = Ratings::fit(self.names.len(), self.orders().iter().map(Vec::as_slice));
        Self { ratings, ..self }
    }

    /// Updates `ratings` that have seen so many races with each later round in turn. A run that is
    /// resumed takes the same steps, and so draws the same heats.
    pub(super) fn catch_up(&self, mut ratings: Ratings, mut seen: usize) -> Ratings {
        let orders = self.orders();
        for round in self.races[seen..].chunk_by(|a, b| a.round == b.round) {
            seen += round.len();
            ratings = ratings.update(orders[..seen].iter().map(Vec::as_slice));
        }
        ratings
    }

    fn orders(&self) -> Vec<Vec<usize>> {
        self.races.iter().map(|race| race.cars.iter().map(|car| car.entry).collect()).collect()
    }

    /// What is still owed to each entry.
    pub(super) fn draw(&self) -> Draw {
        let League { tracks, field, races, .. } = &self.league;
        let mut draw = Draw::new(self.names.len(), tracks.len(), *field, *races);
        for race in &self.races {
            race.cars
                .iter()
                .for_each(|car| draw.note(car.entry, race.visited, car.start.saturating_sub(1)));
        }
        draw
    }

    /// At least how many more heats it takes until each entry has had its races.
    pub fn heats_to_go(&self) -> usize {
        if self.league.check(self.names.len()).is_ok() { self.draw().heats_to_go() } else { 0 }
    }

    /// How many races each entry has still to run.
    pub fn owed(&self) -> Vec<usize> {
        self.draw().races_to_go().collect()
    }

    /// The entries, from the best down.
    pub fn ranking(&self) -> Vec<usize> {
        let mut entries: Vec<_> = (0..self.names.len()).collect();
        entries.sort_by(|&a, &b| self.ratings.rating(b).total_cmp(&self.ratings.rating(a)));
        entries
    }

    /// For each entry, its races and its part in them.
    pub fn careers(&self) -> Vec<Vec<(&HeatResult, &Placing)>> {
        let mut careers = vec![Vec::new(); self.names.len()];
        for race in &self.races {
            race.cars.iter().for_each(|car| careers[car.entry].push((race, car)));
        }
        careers
    }
}
