//! A track on one surface, with the lines and plans that have been made for it.

use std::path::Path;
use std::sync::{Arc, Mutex};

use glam::DVec2;

use super::{KitError, RacingLine, within};
use crate::driver::{BuiltIn, Conditions, Entrant, Plan, PlanResult};
use crate::files;
use crate::line::{Envelope, Line, Margins, Planner, points_from_csv};
use crate::sim::{Settings, Surface};
use crate::stop::StopToken;
use crate::track::Track;

const MAX_CSV_BYTES: u64 = 16 << 20;

/// How a line is found.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineMethod {
    /// The champion's.
    MinTime,
    /// K1999's, which is found sooner, and is a little slower.
    K1999,
}

/// A track on one surface. It remembers its latest lines, so that each race need not plan again.
pub struct Circuit {
    /// The road.
    pub track: Arc<Track>,
    /// What the road is made of.
    pub surface: Surface,
    lines: Recent<(LineMethod, f64, f64), Arc<RacingLine>>,
    plans: Recent<(&'static str, Conditions, bool), Arc<dyn Plan>>,
}

impl Circuit {
    /// A circuit with nothing planned.
    pub fn new(track: Arc<Track>, surface: Surface) -> Arc<Self> {
        let (lines, plans) = (Recent(Mutex::default()), Recent(Mutex::default()));
        Arc::new(Self { track, surface, lines, plans })
    }

    /// The line for a share of the tyres' `grip` that keeps a `margin` in feet from the walls.
    pub fn racing_line(
        &self,
        method: LineMethod,
        grip: f64,
        margin: f64,
        stop: &StopToken,
    ) -> Result<Arc<RacingLine>, KitError> {
        let (track, envelope) = (&*self.track, &self.envelope(grip)?);
        let margins = Margins::even(within("margin_ft", margin, 0.0..=track.width() / 2.0)?);
        self.lines.get_or_make((method, grip, margin), || {
            let planner = Planner { track, envelope, margins, cache: &Default::default(), stop };
            let line = match method {
                LineMethod::MinTime => planner.min_time().map(|solution| solution.line),
                LineMethod::K1999 => planner.k1999(),
            };
            let line = line.map_err(|stopped| KitError(stopped.to_string()))?;
            Ok(RacingLine::new(&self.track, line, envelope, margin))
        })
    }

    /// The smooth closed line through some `points` of the map, with its speeds for a share of `grip`.
    pub fn line_through(&self, points: &[DVec2], grip: f64) -> Result<Arc<RacingLine>, KitError> {
        let (track, envelope) = (&self.track, &self.envelope(grip)?);
        let line = Line::through(track, points, envelope).map_err(KitError)?;
        Ok(RacingLine::new(track, line, envelope, 0.0))
    }

    /// The [line through](Self::line_through) the points of a CSV file.
    pub fn read_line(&self, path: &Path, grip: f64) -> Result<Arc<RacingLine>, KitError> {
        let text =
            files::read_text(path, MAX_CSV_BYTES).map_err(|cause| KitError(cause.to_string()))?;
        let line =
            points_from_csv(&text).map_err(KitError).and_then(|it| self.line_through(&it, grip));
        line.map_err(|cause| KitError(format!("{}: {cause}", path.display())))
    }

    fn envelope(&self, grip: f64) -> Result<Envelope, KitError> {
        Ok(Envelope::new(self.surface, within("grip", grip, 0.05..=1.0)?))
    }

    pub(super) fn plan_of(
        &self,
        driver: BuiltIn,
        settings: &Settings,
        stop: &StopToken,
    ) -> PlanResult {
        let (conditions, has_company) = (settings.into(), settings.entries > 1);
        self.plans.get_or_make((driver.name, conditions, has_company), || {
            driver.plan_until(&self.track, conditions, has_company, stop)
        })
    }
}

/// The last few values that were made, by their keys.
struct Recent<K, V>(Mutex<Vec<(K, V)>>);

impl<K: PartialEq, V: Clone> Recent<K, V> {
    const KEPT: usize = 16;

    fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let list = || self.0.lock().expect("nothing is made while it is locked");
        if let Some((_, value)) = list().iter().find(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let (value, mut list) = (make()?, list());
        list.insert(0, (key, value.clone()));
        list.truncate(Self::KEPT);
        Ok(value)
    }
}
