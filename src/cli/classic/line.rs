//! The grammar of RARS's command line, where a flag and its value are one word.

use std::iter::from_fn;
use std::path::{Path, PathBuf};

use crate::classic::find_robot;
use crate::cli::options::positive;
use crate::driver::built_in;
use crate::meeting::season::MAX_RACES;
use crate::meeting::{Grid, Length, Programme, QualifyingMode, QualifyingRules, Regulations};
use crate::replay::Movie;
use crate::sim::{MAX_CARS, MAX_LAPS};

const DEFAULT_CARS: usize = 12;
const DEFAULT_PRACTICE_LAPS: u32 = 100;
/// The seed of `-nr` with no number, and of `-nR`.
const FIXED_SEED: u64 = 1;
/// How many times faster than life `-f` shows a race.
const FAST: u32 = 8;

pub struct CommandLine {
    pub cars: usize,
    /// The drivers to enter first.
    pub first: Vec<String>,
    pub left_out: Vec<String>,
    pub tracks: Vec<PathBuf>,
    pub programme: Programme,
    pub seed: Option<u64>,
    pub has_window: bool,
    pub waits_for_keys: bool,
    pub speed: Option<u32>,
    pub record_movie: Option<PathBuf>,
    pub other_action: Option<OtherAction>,
}

/// What is asked for in place of a race.
pub enum OtherAction {
    Help,
    Version,
    PlayMovie(PathBuf),
}

impl CommandLine {
    pub fn parse(words: &[String], robots: &Path) -> Result<Self, String> {
        let mut line = Self {
            cars: DEFAULT_CARS,
            first: Vec::new(),
            left_out: Vec::new(),
            tracks: Vec::new(),
            programme: Programme::new(Regulations::new(Length::default())),
            seed: None,
            has_window: true,
            waits_for_keys: true,
            speed: None,
            record_movie: None,
            other_action: None,
        };
        let mut numbers = Vec::new();
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            match flag(word) {
                Some("d") => line.first = words.by_ref().map(str::to_owned).collect(),
                Some("D") => {
                    let is_driver = |word: &&str| {
                        built_in(word).is_some() || find_robot(robots, word).is_some()
                    };
                    line.left_out.extend(from_fn(|| words.next_if(is_driver)).map(str::to_owned));
                }
                Some("r") => {
                    let value = words.next().unwrap_or_default();
                    line.apply(&format!("r{value}"))
                        .map_err(|cause| format!("{word} {value}: {cause}"))?;
                }
                Some(flag) => line.apply(flag).map_err(|cause| format!("{word}: {cause}"))?,
                None if word.parse::<i128>().is_ok() => numbers.push(word),
                None => line.tracks.push(word.into()),
            }
        }
        if let Some(flag) = line.first.iter().find(|name| flag(name).is_some()) {
            return Err(format!("-d takes the rest of the line as drivers; put {flag} before it"));
        }
        if let Some(extra) = numbers.get(2) {
            return Err(format!("{extra}: only two bare numbers are taken, the cars and the laps"));
        }
        if let Some(cars) = numbers.first() {
            let count =
                count(cars, MAX_CARS as u32).map_err(|cause| format!("{cars} cars: {cause}"))?;
            line.cars = count.map_or(DEFAULT_CARS, |count| count as usize);
        }
        if let Some(laps) = numbers.get(1) {
            let count = count(laps, MAX_LAPS).map_err(|cause| format!("{laps} laps: {cause}"))?;
            let length = &mut line.programme.regulations.length;
            *length = count.map_or(*length, Length::Laps);
        }
        Ok(line)
    }

    /// Takes in one flag, without its dash.
    fn apply(&mut self, flag: &str) -> Result<(), String> {
        let Programme { regulations, practice_laps, qualifying, races, .. } = &mut self.programme;
        let usual = QualifyingRules::default();
        match split(flag).unwrap_or_default() {
            ("l", value) if value.parse() == Ok(0.0) => regulations.length = Length::default(),
            ("l", value) => regulations.length = Length::Miles(positive(value)?),
            ("r", value) => *races = count(value, MAX_RACES as u32)?.unwrap_or(1) as usize,
            ("p", "") => *practice_laps = Some(DEFAULT_PRACTICE_LAPS),
            ("p", value) => *practice_laps = count(value, MAX_LAPS)?,
            ("q", "0") => *qualifying = None,
            ("q", "" | "1") => qualifying.get_or_insert(usual).mode = QualifyingMode::BestLap,
            ("q", "2") => qualifying.get_or_insert(usual).mode = QualifyingMode::Average,
            ("ql", value) => {
                qualifying.get_or_insert(usual).laps =
                    count(value, MAX_LAPS)?.unwrap_or(usual.laps);
            }
            ("qr", value) => {
                let sessions = count(value, QualifyingRules::MAX_SESSIONS)?;
                qualifying.get_or_insert(usual).sessions = sessions.unwrap_or(usual.sessions);
            }
            ("s", value) => regulations.surface = value.parse()?,
            ("sr", value) => {
                regulations.cars_per_row = count(value, MAX_CARS as u32)?.map(|cars| cars as usize);
            }
            ("o", "") => regulations.grid = Grid::Entry,
            ("nr", "") => self.seed = Some(FIXED_SEED),
            ("nr", value) => self.seed = Some(value.parse().or(Err("give a whole number"))?),
            ("nR", "") => (regulations.noise, self.seed) = (false, self.seed.or(Some(FIXED_SEED))),
            ("z", "") => regulations.side_vision = false,
            ("nd", "") => self.has_window = false,
            ("ni", "") => self.waits_for_keys = false,
            ("f", "") => self.speed = Some(FAST),
            ("f", value) => self.speed = count(value, u32::MAX)?.or(Some(1)),
            ("mr", name) => self.record_movie = Some(movie(name)),
            ("mp", name) => self.other_action = Some(OtherAction::PlayMovie(recorded_movie(name))),
            ("v", "") => self.other_action = Some(OtherAction::Version),
            ("h" | "H" | "?", "") => self.other_action = Some(OtherAction::Help),
            _ => return Err("no such flag; -h lists them".into()),
        }
        Ok(())
    }
}

/// A flag without its `-`, or its `/` as on DOS. A word that can be a path is one.
fn flag(word: &str) -> Option<&str> {
    let is_flag = |flag: &&str| {
        let is_value = |(name, value): (&str, &str)| {
            name.starts_with('m') || value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        };
        !flag.contains('/') && split(flag).is_some_and(is_value) && !Path::new(word).exists()
    };
    word.strip_prefix('-').or_else(|| word.strip_prefix('/').filter(is_flag))
}

/// A flag's name, and its value.
fn split(flag: &str) -> Option<(&'static str, &str)> {
    // Of two names that start alike, the longer comes first.
    const NAMES: &str = "ql qr q sr s l r p o nr nR nd ni z f mr mp d D v h H ?";
    NAMES.split(' ').find_map(|name| Some((name, flag.strip_prefix(name)?)))
}

/// RARS cuts a movie's name at its first dot.
fn movie(name: &str) -> PathBuf {
    let file = crate::files::file_name(name.as_ref());
    Path::new(name)
        .with_file_name(file.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or("movie"))
}

/// A movie that `chicane replay` wrote may have more dots in its name.
fn recorded_movie(name: &str) -> PathBuf {
    if Movie::paths(name.as_ref())[0].exists() { name.into() } else { movie(name) }
}

/// A number up to `max`. RARS takes 0, here `None`, for off or for the default.
fn count(text: &str, max: u32) -> Result<Option<u32>, String> {
    let number = text.parse().ok().filter(|number| *number <= max);
    let number: u32 = number.ok_or_else(|| format!("give a whole number from 0 to {max}"))?;
    Ok((number > 0).then_some(number))
}
