//! Telling passes from the flicker in the order of cars that run side by side.

use std::collections::BTreeMap;

use super::Incident;
use crate::replay::{CarState, Sample};

/// A car has passed once it has been ahead for this many ticks: two seconds.
const HOLD_TICKS: u64 = 36;

/// Changes of place that have yet to hold. The key is the car ahead and the car behind. The value is
/// the frame of the change, and the pass unless one of the cars was not racing.
#[derive(Default)]
pub(super) struct PendingPasses(BTreeMap<[usize; 2], (u64, Option<Incident>)>);

impl PendingPasses {
    /// Takes in a frame, and returns the passes that have now held. `pass` describes a new one.
    pub fn observe(
        &mut self,
        frame: u64,
        [before, now]: [&[Sample]; 2],
        pass: impl Fn([usize; 2]) -> Incident,
    ) -> Vec<Incident> {
        let is_racing =
            |entry: usize| now[entry].state == CarState::Running && !before[entry].has_finished;
        let moved: Vec<_> =
            (0..now.len()).filter(|&at| now[at].place != before[at].place).collect();
        for &mover in &moved {
            for other in (0..now.len()).filter(|&other| now[other].state != CarState::Absent) {
                let is_ahead = |cars: &[Sample]| cars[mover].place < cars[other].place;
                let was_seen = other < mover && moved.contains(&other);
                if was_seen || is_ahead(before) == is_ahead(now) {
                    continue;
                }
                let [ahead, behind] = if is_ahead(now) { [mover, other] } else { [other, mover] };
                if self.0.remove(&[behind, ahead]).is_none() {
                    let pass =
                        (is_racing(ahead) && is_racing(behind)).then(|| pass([ahead, behind]));
                    self.0.insert([ahead, behind], (frame, pass));
                }
            }
        }
        let held = self.0.extract_if(.., |_, (since, _)| frame >= *since + HOLD_TICKS);
        held.filter_map(|(_, (_, pass))| pass).collect()
    }
}
