//! The flags that say what the window, a picture or a page shows.

use crate::cli::options::positive;
use crate::view::race::{Playback, ViewOptions};

#[derive(clap::Args)]
pub struct ViewArgs {
    /// The moment to show or start from, in seconds or as M:SS [default: the start; for --png, the end]
    #[arg(long, visible_alias = "from", value_name = "SECONDS", value_parser = seconds)]
    at: Option<f64>,
    /// Where --html or --gif ends [default: the end; for --gif, after 20 seconds of playing]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "span")]
    to: Option<f64>,
    /// The car to follow, by name or by entry from 0; repeat it to choose whose laps are compared
    #[arg(long = "car", value_name = "CAR")]
    cars: Vec<String>,
    /// What the camera shows [default: the car if one is given, or else the track]
    #[arg(long, value_enum)]
    camera: Option<CameraKind>,
    /// Magnify by this factor
    #[arg(long, value_name = "X", default_value = "1", value_parser = positive)]
    zoom: f64,
    /// Play at this many times the real speed, from 0.125 to 64
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed)]
    speed: f64,
    /// In pixels [default: 1280x720; 800x450 for --gif; 1400x900 for --laps-png]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<(u32, u32)>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CameraKind {
    /// The whole track
    Track,
    /// The chosen car, or the leader
    Follow,
}

impl ViewArgs {
    pub fn options(&self) -> ViewOptions {
        let Self { at, to, ref cars, camera, zoom, speed, .. } = *self;
        let follows = camera.map_or(!cars.is_empty(), |kind| matches!(kind, CameraKind::Follow));
        ViewOptions { from: at, to, cars: cars.clone(), follows, zoom, speed }
    }
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (64..=8000).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(x, y)| side(x).zip(side(y)));
    size.ok_or("give a width and a height from 64 to 8000, as in 1280x720")
}

/// Reads `95.5`, `1:35.5` or `1:02:03`.
fn seconds(text: &str) -> Result<f64, &'static str> {
    let add = |total: f64, part: &str| {
        let part =
            part.parse::<f64>().ok().filter(|part| part.is_finite() && part.is_sign_positive());
        Some(60.0 * total + part?)
    };
    text.splitn(3, ':').try_fold(0.0, add).ok_or("give seconds from 0, as in 95.5 or 1:35.5")
}

fn speed(text: &str) -> Result<f64, &'static str> {
    let speed =
        text.parse().ok().filter(|speed| (Playback::SLOWEST..=Playback::FASTEST).contains(speed));
    speed.ok_or("give a number from 0.125 to 64")
}
