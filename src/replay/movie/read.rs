//! Reading a movie's files.

use std::path::Path;

use super::{Movie, MovieCar};
use crate::files;
use crate::replay::{ReadError, Replay, ReplayError};
use crate::sim::{MAX_CARS, Stage};
use crate::track::Catalogue;

/// 32 cars over 500 miles take under 4 MiB.
const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_LINE_BYTES: usize = 1000;

impl Replay {
    /// Reads a replay or a RARS movie. A movie is played on `track`, or else on the track that it
    /// names, which is looked for beside the movie and then in the `catalogue`.
    pub fn load(
        path: &Path,
        track: Option<&Path>,
        catalogue: &Catalogue,
    ) -> Result<Self, ReplayError> {
        if !Movie::is_named(path) {
            return Self::open(path);
        }
        let movie = Movie::open(path)?;
        // The folder in the name, if any, was on the machine that made the movie.
        let named = movie.track.rsplit(['/', '\\']).next().unwrap_or_default();
        let source = match track {
            Some(track) => catalogue.find(track)?,
            None => (catalogue.find(&Path::new(".").join(path).with_file_name(named)))
                .or_else(|_| catalogue.find(Path::new(named)))
                .map_err(ReplayError::NoTrack)?,
        };
        let track = source.load()?;
        if !movie.fits(&track) {
            let (path, track, named) = (path.into(), track.name().into(), named.into());
            return Err(ReplayError::WrongTrack { path, track, named });
        }
        Ok(movie.to_replay(track))
    }
}

impl Movie {
    /// Reads the movie called `name`. Without its `.ang` file, cars point the way that they move.
    pub fn open(name: &Path) -> Result<Self, ReplayError> {
        let [xy, ang] = Self::paths(name);
        let bytes = files::read_limited(&xy, MAX_FILE_BYTES)?;
        let mut movie = parse(&bytes).map_err(|cause| ReadError::Movie(cause).at(&xy))?;
        movie.angles =
            files::if_exists(files::read_limited(&ang, MAX_FILE_BYTES))?.unwrap_or_default();
        Ok(movie)
    }
}

fn parse(bytes: &[u8]) -> Result<Movie, String> {
    let mut lines = TextLines { rest: bytes, number: 0 };
    let (count, track) = lines.next("the number of cars and the track's file", |line| {
        let (count, track) = line.split_once(char::is_whitespace)?;
        Some((count.parse::<u64>().ok()?, track.trim().to_owned()))
    })?;
    let count = usize::try_from(count).ok().filter(|count| (1..=MAX_CARS).contains(count));
    let count = count.ok_or(format!("line 1: a movie has 1 to {MAX_CARS} cars"))?;
    let cars = (0..count).map(|_| lines.next("a car's name and two colour numbers", car));
    let cars = cars.collect::<Result<_, _>>()?;
    let grid = lines.next("the car in each grid slot", |line| {
        let entry = |word: &str| word.parse().ok().filter(|entry| *entry < count);
        let grid: Vec<_> = line.split_whitespace().map(entry).collect::<Option<_>>()?;
        (grid.len() == count).then_some(grid)
    })?;
    let (stage, positions) = match lines.rest {
        short if short.len() <= 4 * count => {
            return Err("the movie is cut short before its first frame".into());
        }
        [2, positions @ ..] => (Stage::Practice, positions.to_vec()),
        [3, positions @ ..] => (Stage::Race, positions.to_vec()),
        _ => return Err("the movie is damaged: its stage is neither practice nor race".into()),
    };
    let (angles, last_sample) = Default::default();
    Ok(Movie { track, cars, grid, stage, positions, angles, last_sample, is_in_range: true })
}

fn car(line: &str) -> Option<MovieCar> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [name @ .., nose, tail] = &words[..] else { return None };
    let (nose_colour, tail_colour) = (nose.parse().ok()?, tail.parse().ok()?);
    Some(MovieCar { name: name.join(" "), nose_colour, tail_colour })
}

/// The lines of text that come before the binary part.
struct TextLines<'a> {
    rest: &'a [u8],
    number: usize,
}

impl TextLines<'_> {
    fn next<T>(&mut self, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        self.number += 1;
        let end = self.rest.iter().take(MAX_LINE_BYTES).position(|byte| *byte == b'\n');
        let parsed = end.and_then(|end| {
            let line = crate::text::decode(&self.rest[..end]);
            self.rest = &self.rest[end + 1..];
            parse(line.trim())
        });
        parsed.ok_or(format!("this is not a RARS movie: line {} should give {what}", self.number))
    }
}
