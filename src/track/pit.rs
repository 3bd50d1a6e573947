//! Where the pit lane lies.

use serde::{Deserialize, Serialize};

/// The pit lane. Places are distances from the finish line, and may be negative or past a lap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PitLane {
    /// 1 on the right, −1 on the left.
    pub side: f64,
    /// Where a request to stop is taken.
    pub entry: f64,
    /// The first box.
    pub start: f64,
    /// The end of the boxes.
    pub end: f64,
    /// Where cars turn back towards the road.
    pub exit: f64,
    /// The speed limit, in feet a second.
    pub speed: f64,
}

impl PitLane {
    /// How far past the entry a request is still taken.
    pub const WINDOW: f64 = 100.0;
    /// How far past the exit the driver gets the controls back.
    pub(crate) const MERGE: f64 = 200.0;
    /// How far beyond the wall the lane runs.
    pub(crate) const OFFSET: f64 = 30.0;

    /// Whether a car at `distance` can ask for a stop.
    #[inline]
    pub fn takes_requests_at(&self, distance: f64) -> bool {
        self.entry < distance && distance < self.entry + Self::WINDOW
    }

    /// The laps of fuel to allow for getting from a request to the box.
    pub(crate) fn laps_to_box(lap: f64) -> f64 {
        (3000.0 / lap).min(1.0)
    }

    /// Measures `distance` from the far side of the lap, so that the lane does not wrap round.
    pub(crate) fn unwrapped(distance: f64, lap: f64) -> f64 {
        let past_half = distance - lap / 2.0;
        if past_half < 0.0 { past_half + lap } else { past_half }
    }

    /// The [unwrapped](Self::unwrapped) place of the box that lies `fraction` along the lane.
    pub(crate) fn box_place(&self, fraction: f64, lap: f64) -> f64 {
        let start = self.start + lap * ((lap / 2.0 - self.start) / lap).ceil().max(0.0);
        Self::unwrapped(start + (lap + self.end - start) * fraction, lap)
    }

    /// The [unwrapped](Self::unwrapped) place of the exit.
    pub(crate) fn exit_place(&self, lap: f64) -> f64 {
        self.exit + lap / 2.0
    }

    /// Why stops cannot work as they should on a lap of this length, if they cannot.
    pub fn defect(&self, lap: f64) -> Option<&'static str> {
        let entry = Self::unwrapped(self.entry, lap);
        let (first_box, last_box) = (self.box_place(0.0, lap), self.box_place(1.0, lap));
        let exit = self.exit_place(lap);
        let defects = [
            (self.side.abs() != 1.0, "its side is neither 1 (right) nor -1 (left)"),
            (self.speed < 1.0, "its speed limit is under 1 ft/s"),
            (self.entry >= lap || self.entry + Self::WINDOW <= 0.0, "its entry is not on the lap"),
            (first_box >= lap, "it starts where no car can reach"),
            (
                first_box <= entry + Self::WINDOW,
                "it starts before its entry, or within 100 ft of it",
            ),
            (last_box < first_box, "it ends before it starts"),
            (exit < last_box, "its exit comes before its end"),
            (exit + Self::MERGE >= lap, "its exit is too far round the lap for cars to rejoin"),
        ];
        defects.into_iter().find_map(|(applies, defect)| applies.then_some(defect))
    }
}
