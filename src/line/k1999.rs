//! K1999's path optimisation (Coulom 2002, Appendix C).

use super::{Envelope, Gates, Line, LineCache, Margins, Path, Planner};
use crate::stop::{Stopped, to_the_end};
use crate::track::Track;

/// Plans a line by smoothing its curvature.
pub fn plan(track: &Track, envelope: &Envelope, margins: Margins) -> Line {
    let cache = &LineCache::default();
    to_the_end(|stop| Planner { track, envelope, margins, cache, stop }.k1999())
}

impl Planner<'_> {
    /// The line of [`plan`], unless planning is stopped.
    pub fn k1999(&self) -> Result<Line, Stopped> {
        let gates = gates(self.track);
        let path = self.k1999_path(&gates)?;
        Ok(Line::new(gates, &path, self.envelope))
    }

    /// K1999's line, with its lap time improved by gradient descent.
    pub fn k1999_tuned(&self) -> Result<Line, Stopped> {
        self.cache.tuned.get_or_plan(self, || {
            let gates = gates(self.track);
            let path = self.descend(self.k1999_path(&gates)?)?;
            Ok(Line::new(gates, &path, self.envelope))
        })
    }

    fn k1999_path(&self, gates: &Gates) -> Result<Path, Stopped> {
        self.cache.smoothed.get_or_plan(self, || self.smooth_path(gates))
    }
}

fn gates(track: &Track) -> Gates {
    Gates::new(track, 12.0, 0.2)
}
