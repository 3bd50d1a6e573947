//! What the window or a picture shows.

use std::str::FromStr;

use glam::DVec2;

use crate::cli::UsageError;
use crate::replay::{Replay, State};
use crate::sim::model::TICK;
use crate::text::clock;
use crate::view::race::{Framing, Playback, Player};

#[derive(clap::Args)]
pub struct Shot {
    /// The moment to show or start from, in seconds or as M:SS [default: the start; for --png, the end]
    #[arg(long, visible_alias = "from", value_name = "SECONDS", value_parser = seconds)]
    pub at: Option<f64>,
    /// Where --html or --gif ends [default: the end; for --gif, after 20 seconds of playing]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "span")]
    pub to: Option<f64>,
    /// The car to follow, by name or by entry from 0; repeat it to choose whose laps are compared
    #[arg(long = "car", value_name = "CAR")]
    pub cars: Vec<String>,
    /// What the camera shows [default: the car if one is given, or else the track]
    #[arg(long, value_enum)]
    camera: Option<CameraKind>,
    /// Magnify by this factor
    #[arg(long, value_name = "X", default_value = "1", value_parser = zoom)]
    pub zoom: f64,
    /// Play at this many times the real speed, from 0.125 to 64
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed)]
    pub speed: f64,
    /// In pixels [default: 1280x720; 800x450 for --gif; 1400x900 for --laps-png]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CameraKind {
    /// The whole track
    Track,
    /// The chosen car, or the leader
    Follow,
}

#[derive(Clone, Copy)]
pub struct Size(pub u32, pub u32);

impl Shot {
    /// Sets the replay up as asked, at `--at` or else at `default_time`.
    pub fn player(&self, replay: Replay, default_time: f64) -> Result<Player, UsageError> {
        let time = self.start(&replay, default_time)?;
        let chosen = self.entries(&replay)?.first().copied();
        let mut player = Player::new(replay, time);
        player.playback.speed = self.speed;
        player.chosen = chosen.unwrap_or(player.chosen);
        player.framing = match self.follows() {
            true => Framing::Follow { zoom: self.zoom },
            false => Framing::Track { zoom: self.zoom, offset: DVec2::ZERO },
        };
        Ok(player)
    }

    /// `--at`, or else `default_time`.
    pub fn start(&self, replay: &Replay, default_time: f64) -> Result<f64, UsageError> {
        let (time, end) = (self.at.unwrap_or(default_time), replay.duration());
        if time > end + TICK {
            Err(UsageError(format!("{time} s is after the replay's end, at {}", clock(end))))
        } else if self.to.is_some_and(|to| to <= self.at.unwrap_or(0.0)) {
            Err(UsageError("--to must be later than --from".into()))
        } else {
            Ok(time.min(end))
        }
    }

    pub fn follows(&self) -> bool {
        self.camera.map_or(!self.cars.is_empty(), |camera| matches!(camera, CameraKind::Follow))
    }

    /// The entries that `--car` names.
    pub fn entries(&self, replay: &Replay) -> Result<Vec<usize>, UsageError> {
        let each: Result<Vec<_>, _> = self.cars.iter().map(|car| entries_of(replay, car)).collect();
        Ok(each?.concat())
    }
}

/// The cars that are meant by an entry, a label or a driver's name.
pub fn entries_of(replay: &Replay, wanted: &str) -> Result<Vec<usize>, UsageError> {
    let (names, labels) = (&replay.header().names, replay.header().labels());
    let present =
        || (0..names.len()).filter(|&entry| replay.sample(0, entry).state != State::Absent);
    let is_meant = |&entry: &usize| {
        [&names[entry], &labels[entry]].iter().any(|name| name.eq_ignore_ascii_case(wanted))
            || wanted.trim_start_matches('#').parse() == Ok(entry)
    };
    if !present().any(|entry| is_meant(&entry)) {
        let cars: Vec<_> = present().map(|entry| format!("{entry} ({})", names[entry])).collect();
        return Err(UsageError(format!(
            "there is no car {wanted}; the cars are {}",
            cars.join(", ")
        )));
    }
    Ok(present().filter(is_meant).collect())
}

impl Size {
    pub const WINDOW: Self = Self(1280, 720);
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (64..=8000).contains(side));
        let size = || {
            let (width, height) = text.split_once(['x', 'X', '×'])?;
            Some(Self(side(width)?, side(height)?))
        };
        size().ok_or("give a width and a height from 64 to 8000, as in 1280x720")
    }
}

/// Reads `95.5`, `1:35.5` or `1:02:03`.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let add = |total: f64, part: &str| {
        let part =
            part.parse::<f64>().ok().filter(|part| part.is_finite() && part.is_sign_positive());
        Some(60.0 * total + part?)
    };
    text.splitn(3, ':').try_fold(0.0, add).ok_or("give seconds from 0, as in 95.5 or 1:35.5")
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|zoom: &f64| *zoom > 0.0 && zoom.is_finite())
        .ok_or("give a number above 0")
}

fn speed(text: &str) -> Result<f64, &'static str> {
    let speed =
        text.parse().ok().filter(|speed| (Playback::SLOWEST..=Playback::FASTEST).contains(speed));
    speed.ok_or("give a number from 0.125 to 64")
}
