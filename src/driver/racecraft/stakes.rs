//! What a pass is worth, by the running order and the time in hand.

use crate::driver::Params;
use crate::sim::{Car, Situation};
use crate::track::Track;

/// A lead is safe once it is this many feet, plus this share of the distance that is left.
const SAFE_LEAD: f64 = 2500.0;
const SAFE_LEAD_SHARE: f64 = 0.003;
/// Feet of lead that a pound of fuel is worth, as a full tank puts off a stop.
const FEET_PER_POUND: f64 = 20.0;

/// How little hangs on getting past a `rival` soon. The ease is 0 if the two race for a place. For
/// a rival on another lap it rises to 1 as the car's lead in the race grows safe.
pub fn ease(situation: &Situation, rival: &Car, params: &Params) -> f64 {
    let Situation { me, cars, track, .. } = *situation;
    if !is_on_another_lap(situation, rival) {
        return 0.0;
    }
    let standing = |car: &Car| covered(car, track) + FEET_PER_POUND * car.fuel;
    let others = cars.iter().filter(|car| car.index != me.index && !car.is_done());
    let lead = standing(me) - others.map(standing).fold(f64::MIN, f64::max);
    let safe_lead = SAFE_LEAD + SAFE_LEAD_SHARE * situation.laps_left() * track.length();
    params.lapping_ease + (1.0 - params.lapping_ease) * (lead / safe_lead).clamp(0.0, 1.0)
}

/// Whether a `rival` is on another lap than the car, by the time that the two meet.
#[inline]
pub fn is_on_another_lap(&Situation { me, track, .. }: &Situation, rival: &Car) -> bool {
    (covered(me, track) - covered(rival, track)).abs() > 0.5 * track.length()
}

#[inline]
fn covered(car: &Car, track: &Track) -> f64 {
    f64::from(car.timing.laps_done) * track.length() + car.road.distance
}
