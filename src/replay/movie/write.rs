//! Making a movie.

use std::io;
use std::path::Path;

use glam::DVec2;

use super::{Movie, MovieCar, SAMPLES_PER_KEY, STEPS_PER_RADIAN, TICKS_PER_SAMPLE};
use crate::files::{FileError, PendingFile};
use crate::replay::{CarState, Replay, ReplayHeader};
use crate::sim::{Car, Simulator, Stage};

/// The EGA colours that show on a grey road, in about the order of the viewer's own.
const COLOURS: [u8; 12] = [12, 9, 14, 10, 13, 6, 11, 5, 15, 2, 1, 4];

struct CarPose {
    position: DVec2,
    heading: f64,
    is_out: bool,
}

impl Movie {
    /// Starts with the session on its grid. `names` has one for each entry.
    pub fn new(sim: &Simulator, names: &[impl AsRef<str>]) -> Self {
        Self::empty(&ReplayHeader::new(sim, names, 0))
    }

    /// Takes in the tick that has just been run. Call this after every tick.
    pub fn record(&mut self, sim: &Simulator) {
        let pose = |car: &Car| {
            let body = car.body_direction();
            let heading = libm::atan2(body.y, body.x);
            CarPose { position: car.movie_position, heading, is_out: !car.is_running() }
        };
        self.add(sim.tick(), sim.cars().iter().map(pose));
    }

    /// The movie of a recorded session.
    pub fn from_replay(replay: &Replay) -> Self {
        let mut movie = Self::empty(replay.header());
        for frame in 1..=replay.ticks() {
            let pose = |entry| {
                let sample = replay.sample(frame, entry);
                let is_out = !matches!(sample.state, CarState::Running | CarState::Pitting);
                CarPose { position: sample.position, heading: sample.heading, is_out }
            };
            movie.add(frame, (0..replay.cars()).map(pose));
        }
        movie
    }

    /// Writes both files of the movie called `name`. Neither is replaced until both are written.
    pub fn save(&self, name: &Path) -> Result<(), FileError> {
        let [xy, ang] = Self::paths(name);
        if !self.is_in_range {
            let cause =
                "a movie holds only places within 32767 ft of the origin, and this track is larger";
            return Err(FileError::writing(&xy, io::Error::other(cause)));
        }
        let write = |path, bytes: &[u8]| PendingFile::filled(path, |out| out.write_all(bytes));
        let positions = [self.text_header().as_bytes(), &self.positions].concat();
        let files = [write(&xy, &positions)?, write(&ang, &self.angles)?];
        files.into_iter().try_for_each(PendingFile::commit)
    }

    fn empty(header: &ReplayHeader) -> Self {
        let car = |(entry, name)| MovieCar {
            name,
            nose_colour: COLOURS[entry % COLOURS.len()],
            tail_colour: COLOURS[(entry + entry / COLOURS.len()) % COLOURS.len()],
        };
        // The format has a slot for every car.
        let mut grid = header.settings.grid.clone();
        grid.extend((0..header.names.len()).filter(|entry| !header.settings.grid.contains(entry)));
        Self {
            track: header.track.name().to_owned(),
            cars: header.names.iter().cloned().enumerate().map(car).collect(),
            grid,
            stage: header.settings.stage,
            positions: Vec::new(),
            angles: Vec::new(),
            last_sample: vec![DVec2::ZERO; header.names.len()],
            is_in_range: true,
        }
    }

    /// Samples the cars as they are after `ticks`, if a sample is due.
    fn add(&mut self, ticks: u64, poses: impl Iterator<Item = CarPose>) {
        let has_angles = ticks % TICKS_PER_SAMPLE == 1;
        let has_positions = ticks == 1 || ticks.is_multiple_of(TICKS_PER_SAMPLE);
        if !has_angles && !has_positions {
            return;
        }
        let is_key = ((ticks / TICKS_PER_SAMPLE) as usize).is_multiple_of(SAMPLES_PER_KEY);
        for (pose, last) in poses.zip(&mut self.last_sample) {
            if has_angles {
                self.angles.push((pose.heading * STEPS_PER_RADIAN).round() as i64 as u8);
            }
            if has_positions {
                let change = pose.position - std::mem::replace(last, pose.position);
                let change = if pose.is_out { DVec2::ZERO } else { change };
                let place = pose.position.round();
                self.is_in_range &= place.abs().max_element() <= i16::MAX.into();
                if is_key {
                    self.positions
                        .extend(place.to_array().map(|feet| (feet as i16).to_be_bytes()).concat());
                } else {
                    self.positions.extend(change.round().to_array().map(|feet| feet as i8 as u8));
                }
            }
        }
    }

    /// The text at the start of the `.xy` file, and the stage's byte.
    fn text_header(&self) -> String {
        let mut text =
            format!("{} {}\n", self.cars.len(), self.track.replace(char::is_control, "_"));
        for MovieCar { name, nose_colour, tail_colour } in &self.cars {
            // RARS reads a name as one word.
            let name =
                name.replace(|letter: char| letter.is_whitespace() || letter.is_control(), "_");
            text += &format!("{name} {nose_colour} {tail_colour}\n");
        }
        text.extend(self.grid.iter().map(|entry| format!("{entry} ")));
        text + if self.stage == Stage::Race { "\n\x03" } else { "\n\x02" }
    }
}
