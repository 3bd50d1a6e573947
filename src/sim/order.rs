//! The running order.

use super::Car;

/// Ranks cars by laps, then distance. Ties keep their order, and a finished car is never passed.
#[inline(always)]
pub(super) fn sort(order: &mut [usize], cars: &mut [Car]) {
    let progress = |car: &Car| (car.timing.laps_done, car.road.distance);
    for start in 1..order.len() {
        for place in (1..=start).rev() {
            let (ahead, behind) = (&cars[order[place - 1]], &cars[order[place]]);
            if ahead.timing.is_classified || progress(behind) <= progress(ahead) {
                break;
            }
            order.swap(place - 1, place);
        }
    }
    for (place, &index) in order.iter().enumerate() {
        let car = &mut cars[index];
        car.place = place;
        car.timing.is_classified = car.timing.has_finished;
    }
}
