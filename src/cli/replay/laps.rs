//! Choosing laps, and comparing them.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, ensure};

use super::shot::{Shot, Size, entries_of};
use crate::cli::claim::{Claims, kind};
use crate::cli::output;
use crate::replay::{Lap, LapAnalysis, Replay};
use crate::text::counted;
use crate::view::{Canvas, sheet};
use crate::{files, report};

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing laps")]
#[command(group(clap::ArgGroup::new("analysis").multiple(true)))]
pub struct Laps {
    /// Print the time that each lap loses in each corner
    #[arg(long, groups = ["analysis", "printed"])]
    pub corners: bool,
    /// Plot the laps: their lines, and speed, time lost, steering and grip against distance
    #[arg(long, value_name = "OUT", group = "analysis")]
    laps_png: Option<PathBuf>,
    /// The same as a page, in which the charts and the map share a cursor
    #[arg(long, value_name = "OUT", group = "analysis")]
    laps_html: Option<PathBuf>,
    /// A lap to compare: a car's best, or its lap N. The first is the reference [default: the
    /// best of each --car, or of every car]
    #[arg(long = "lap", value_name = "CAR[:N]", requires = "analysis")]
    laps: Vec<Choice>,
    /// Another replay of the same track, whose laps are measured against those of FILE
    #[arg(long, value_name = "FILE", requires = "analysis")]
    pub against: Option<PathBuf>,
    /// A lap of that replay [default: the best of each --car, or its quickest]
    #[arg(long = "against-lap", value_name = "CAR[:N]", requires = "against")]
    against_laps: Vec<Choice>,
}

#[derive(Clone)]
struct Choice {
    car: String,
    number: Option<usize>,
}

impl FromStr for Choice {
    type Err = std::convert::Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbered =
            text.rsplit_once(':').and_then(|(car, n)| Some((car, Some(n.parse().ok()?))));
        let (car, number) = numbered.unwrap_or((text, None));
        Ok(Self { car: car.into(), number })
    }
}

impl Laps {
    pub fn is_wanted(&self) -> bool {
        self.corners || self.laps_png.is_some() || self.laps_html.is_some()
    }

    pub fn claim(&self, claims: Claims) -> Claims {
        claims.output(&self.laps_png, kind::PICTURE).output(&self.laps_html, kind::PAGE)
    }

    /// `replays` are FILE and the one it is set against, each with its path.
    pub fn analyse(
        &self,
        replays: &[(&Path, &Replay)],
        shot: &Shot,
    ) -> anyhow::Result<LapAnalysis> {
        let mut analysis = LapAnalysis::new(replays[0].1.header().track.clone());
        let best = |car: &String| Choice { car: car.clone(), number: None };
        let of_cars: Vec<_> = shot.cars.iter().map(best).collect();
        for ((path, replay), choices) in replays.iter().zip([&self.laps, &self.against_laps]) {
            let name = path.display();
            let choices = if choices.is_empty() { &of_cars } else { choices };
            let mut laps = choose(replay, choices).with_context(|| name.to_string())?;
            if choices.is_empty() && replays.len() > 1 {
                laps.truncate(1);
            }
            for lap in laps {
                let label = replay.header().labels().swap_remove(lap.entry);
                let label = if replays.len() > 1 { format!("{label} in {name}") } else { label };
                analysis.add(label, replay, lap)?;
            }
        }
        Ok(analysis)
    }

    pub fn write(
        &self,
        analysis: &LapAnalysis,
        size: Option<Size>,
        json: bool,
    ) -> anyhow::Result<()> {
        if let Some(path) = &self.laps_png {
            let Size(width, height) = size.unwrap_or(Size(1400, 900));
            let mut canvas = Canvas::new(width, height);
            sheet::draw_laps(analysis, &mut canvas);
            files::write_atomically(path, &canvas.png())?;
        }
        if let Some(path) = &self.laps_html {
            files::write_atomically(path, report::page::laps(analysis).as_bytes())?;
        }
        match (self.corners, json) {
            (true, true) => output::print_json(&report::laps::json(analysis)),
            (true, false) => Ok(output::print(report::laps::render(analysis))?),
            (false, _) => Ok(()),
        }
    }
}

/// With no `choices`, every car's best lap, the quickest first.
fn choose(replay: &Replay, choices: &[Choice]) -> anyhow::Result<Vec<Lap>> {
    let best = |entry| replay.best_lap(entry, f64::INFINITY);
    let mut laps = Vec::new();
    if choices.is_empty() {
        laps.extend((0..replay.cars()).filter_map(best));
        laps.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
    }
    for Choice { car, number } in choices {
        for entry in entries_of(replay, car)? {
            let (label, done) = (&replay.header().labels()[entry], replay.laps(entry).count());
            let lap = match *number {
                None => best(entry).with_context(|| format!("{label} completed no lap"))?,
                Some(number) => {
                    replay.laps(entry).find(|lap| lap.number == number).with_context(|| {
                        format!(
                            "{label} has no lap {number}: it completed {}",
                            counted(done, "lap")
                        )
                    })?
                }
            };
            if !laps.contains(&lap) {
                laps.push(lap);
            }
        }
    }
    ensure!(!laps.is_empty(), "no car completed a lap, so there are no laps to compare");
    Ok(laps)
}
