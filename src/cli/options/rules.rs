//! How long a race is, and under which conditions it is run.

use crate::meeting::{Grid, Length, Regulations};
use crate::sim::model::TANK;
use crate::sim::{MAX_LAPS, Surface};

#[derive(clap::Args)]
pub struct Distance {
    /// Laps to run
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_LAPS)))]
    pub laps: Option<u32>,

    /// Run the fewest laps that go further than this
    #[arg(long, value_name = "M", conflicts_with = "laps", value_parser = positive)]
    pub miles: Option<f64>,
}

impl Distance {
    pub fn or(&self, default: Length) -> Length {
        self.laps.map(Length::Laps).or(self.miles.map(Length::Miles)).unwrap_or(default)
    }
}

#[derive(clap::Args)]
pub struct Rules {
    #[command(flatten)]
    pub road: Road,

    /// The seed of everything random [default: a new one, which is printed]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,

    /// Keep grip steady, instead of varying it at random each tick
    #[arg(long)]
    pub no_noise: bool,

    /// Pounds of starting fuel for every car, in place of the drivers' own choice
    #[arg(long, value_name = "LB", value_parser = fuel)]
    pub fuel: Option<f64>,
}

impl Rules {
    pub fn regulations(&self, length: Length, grid: Grid) -> Regulations {
        Regulations {
            grid,
            surface: self.road.surface,
            noise: !self.no_noise,
            fuel_lb: self.fuel,
            ..Regulations::new(length)
        }
    }
}

#[derive(clap::Args)]
pub struct Road {
    /// The road: loose (0), hard (1) or asphalt (2)
    #[arg(long, default_value = "hard")]
    pub surface: Surface,
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_normal() && *number > 0.0);
    number.ok_or("give a number above 0")
}

pub fn fuel(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|fuel| (1.0..=TANK).contains(fuel))
        .ok_or(format!("the tank takes 1 to {TANK} lb"))
}
