//! Looking ahead in the real simulator.

use glam::DVec2;

use super::view::check_ticks;
use super::{CarView, Command, KitError};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH, TICK};
use crate::sim::{Car, Controls, Simulator};

/// The most numbers in a rollout's results: a gibibyte.
const MAX_VALUES: usize = 1 << 27;
/// The most rivals that take part, and the ft/s at which a rival may close on the car.
const MAX_RIVALS: usize = 5;
const MAX_CLOSING: f64 = 150.0;
/// Candidates that are stepped together, so that the processor works on one while another waits.
const BATCH: usize = 8;

/// Drives candidates from a car's present state, on steady grip.
pub struct Rollout<'a> {
    view: &'a CarView,
    count: usize,
    ticks: usize,
    /// Indices into [`Self::FIELDS`].
    fields: Vec<usize>,
    /// Each rival's forecast. The rivals keep to these paths, whatever the car does.
    rivals: Vec<Vec<Car>>,
}

impl<'a> Rollout<'a> {
    /// What a rollout can record after each tick.
    #[rustfmt::skip]
    pub const FIELDS: [&'static str; 14] = [
        "x_ft", "y_ft", "speed_fps", "distance_ft", "to_left_ft", "to_right_ft", "damage",
        "progress_ft", "cross_speed_fps", "fuel_lb", "alpha_rad", "vc_fps", "heading_rad", "gap_ft",
    ];

    /// The fields that are recorded unless others are chosen.
    pub fn usual_fields(among_rivals: bool) -> Vec<&'static str> {
        Self::FIELDS[..9].iter().copied().chain(among_rivals.then_some("gap_ft")).collect()
    }

    /// A rollout of `count` candidates that records some of the [`FIELDS`](Self::FIELDS).
    pub fn new(
        view: &'a CarView,
        [count, ticks]: [usize; 2],
        fields: &[&str],
        among_rivals: bool,
    ) -> Result<Self, KitError> {
        check_ticks(ticks)?;
        if count.saturating_mul(ticks * fields.len().max(2)) > MAX_VALUES {
            let size = format!("{count} candidates of {ticks} ticks");
            return Err(KitError(format!("a rollout of {size} would take over 1 GiB of memory")));
        }
        let index = |name: &&str| {
            let known = || Self::FIELDS.join(", ");
            let unknown = || KitError(format!("unknown field '{name}'; there are: {}", known()));
            Self::FIELDS.iter().position(|field| field == name).ok_or_else(unknown)
        };
        let fields = fields.iter().map(index).collect::<Result<_, _>>()?;

        let situation = view.situation();
        let apart = |car: &Car| car.position.distance(situation.me.position);
        let reach = situation.me.speed + MAX_CLOSING * TICK * ticks as f64 + 2.0 * CAR_LENGTH;
        let is_rival = |car: &&Car| car.index != situation.me.index && car.is_running();
        let mut near: Vec<_> = situation.cars.iter().filter(is_rival).collect();
        near.retain(|car| among_rivals && apart(car) < reach);
        near.sort_by(|a, b| apart(a).total_cmp(&apart(b)));
        let forecasts = near.iter().take(MAX_RIVALS).map(|car| view.forecast(car.index, ticks));
        Ok(Self { view, count, ticks, fields, rivals: forecasts.collect::<Result<_, _>>()? })
    }

    /// Runs each candidate by the `command` for its number, the tick and its car. The result's axes are
    /// the field, the candidate and the tick. It is one block, which the allocator can use again.
    pub fn run(&self, command: impl Fn(usize, usize, &Car) -> Command) -> Vec<f64> {
        let Self { view, count, ticks, .. } = *self;
        let rivals = self.rivals.iter().map(|forecast| &forecast[0]);
        let start = Simulator::look_ahead(&view.session.circuit.track, &view.situation(), rivals);
        let mut values = vec![0.0; self.fields.len() * count * ticks];
        let mut batch = vec![(start.clone(), view.servo.clone()); BATCH.min(count)];
        for first in (0..count).step_by(BATCH) {
            let batch = &mut batch[..BATCH.min(count - first)];
            for (sim, servo) in &mut *batch {
                sim.rewind(&start);
                servo.clone_from(&view.servo);
            }
            crate::simd::vectorised(
                #[inline(always)]
                || {
                    for tick in 0..ticks {
                        for (number, (sim, servo)) in (first..).zip(&mut *batch) {
                            let me = &sim.cars()[0];
                            let controls = servo.controls(me, command(number, tick, me));
                            sim.control(0, Controls { fuel: view.starting_fuel, ..controls });
                        }
                        for (sim, _) in &mut *batch {
                            sim.advance();
                        }
                        for (number, (sim, _)) in (first..).zip(&mut *batch) {
                            sim.observe();
                            sim.replace_rivals(self.rivals.iter().map(|path| &path[tick + 1]));
                            self.record(sim, &start, &mut values, number * ticks + tick);
                        }
                    }
                },
            );
        }
        values
    }

    #[inline(always)]
    fn record(&self, sim: &Simulator, start: &Simulator, values: &mut [f64], at: usize) {
        let (me, rivals) = (&sim.cars()[0], &sim.cars()[1..]);
        let progress = me.distance_covered() - start.cars()[0].distance_covered();
        #[rustfmt::skip]
        let plain = [
            me.position.x, me.position.y, me.speed, me.road.distance, me.road.to_left,
            me.road.to_right, me.damage.into(), progress, me.road.cross_speed, me.fuel_left(),
            me.alpha, me.vc,
        ];
        for (column, &field) in self.fields.iter().enumerate() {
            values[column * self.count * self.ticks + at] = match plain.get(field) {
                Some(&value) => value,
                None if field == plain.len() => libm::atan2(me.velocity.y, me.velocity.x),
                None => rivals.iter().map(|rival| gap(me, rival)).fold(f64::INFINITY, f64::min),
            };
        }
    }
}

/// The feet between two cars' bodies, if both point along the first one's heading.
fn gap(me: &Car, rival: &Car) -> f64 {
    let (heading, apart) = (me.heading(), rival.position - me.position);
    let offset = DVec2::new(heading.dot(apart), heading.perp_dot(apart));
    (offset.abs() - DVec2::new(CAR_LENGTH, CAR_WIDTH)).max_element()
}
