//! The derivatives with which the fast learner carries the value's gradient back along a trial.
//!
//! A costate is laid out as the slope of a `Dual`. It is the gradient of the value *plus the
//! progress made so far*: that sum grows smoothly along the road, and its reward is the progress
//! itself instead of its rate.

use glam::{DVec2, Vec4, Vec4Swizzles};

use super::{Racer, RacerState};
use crate::learn::Differentiable;
use crate::learn::vector::{LANES, Lanes};

/// The rows of a point. The slopes of the inputs come last, four rows to each.
const SPEED: usize = 0;
const IS_ALIVE: usize = 1;
const REWARD_SLOPE: usize = 2;
const PROGRESS_SLOPE: usize = 4;
const SLOPES: usize = 6;

/// Scales each part of a costate to about the seconds a second that full grip gains by it.
const ERROR_SCALES: Vec4 = Vec4::new(12.0, 12.0, 30.0, 30.0);

/// A larger error pulls no harder than this one.
const MAX_ERROR: f32 = 0.3;

fn pair(rows: &[Lanes], first: usize, lane: usize) -> DVec2 {
    DVec2::new(rows[first].0[lane].into(), rows[first + 1].0[lane].into())
}

fn read(rows: &[Lanes], lane: usize) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|row| rows[row].0[lane]))
}

fn write(rows: &mut [Lanes], lane: usize, numbers: &[f32]) {
    rows.iter_mut().zip(numbers).for_each(|(row, number)| row.0[lane] = *number);
}

fn add_product(sum: &mut Lanes, a: &Lanes, b: &Lanes) {
    *sum = Lanes::from_fn(|lane| sum.0[lane] + a.0[lane] * b.0[lane]);
}

impl Differentiable<RacerState> for Racer {
    fn dimension(&self) -> usize {
        4
    }

    fn point_size(&self) -> usize {
        SLOPES + 4 * self.sample.slopes.len()
    }

    fn points(&self, states: &[RacerState], points: &mut [Lanes]) {
        for (lane, state) in states.iter().enumerate() {
            let progress = (self.reward.second * state.observation.steady_pace).as_vec2();
            let reward = state.reward_slope;
            let is_alive = f32::from(!state.is_lost);
            let head =
                [state.motion.speed as f32, is_alive, reward.x, reward.y, progress.x, progress.y];
            write(points, lane, &head);
            for (rows, slope) in
                points[SLOPES..].as_chunks_mut::<4>().0.iter_mut().zip(&state.observation.slopes)
            {
                write(rows, lane, &slope.to_array());
            }
        }
    }

    /// A lost car has nothing to gain. Bootstrapping from the network there would amplify its errors.
    fn costate(&self, points: &[Lanes], gradient: &[Lanes], costate: &mut [Lanes]) {
        let mut sums = [
            points[PROGRESS_SLOPE],
            points[PROGRESS_SLOPE + 1],
            Lanes::default(),
            Lanes::default(),
        ];
        for (slope, weight) in points[SLOPES..].as_chunks::<4>().0.iter().zip(gradient) {
            sums.iter_mut().zip(slope).for_each(|(sum, part)| add_product(sum, part, weight));
        }
        for (row, sum) in costate.iter_mut().zip(&sums) {
            *row = Lanes::from_fn(|lane| sum.0[lane] * points[IS_ALIVE].0[lane]);
        }
    }

    fn step_back(
        &self,
        points: &[Lanes],
        controls: &[Lanes],
        seconds: f64,
        reward_weight: f64,
        later: &[Lanes],
        costate: &mut [Lanes],
    ) {
        let model = &self.cockpits[0].model;
        for lane in 0..LANES {
            let speed = f64::from(points[SPEED].0[lane]);
            let control = (pair(controls, 0, lane) * model.grip()).clamp_length_max(model.grip());
            let turn = model.velocity_change(speed, control, seconds).1;
            let by_position = turn.rotate(pair(later, 0, lane));
            let by_velocity = turn.rotate(pair(later, 2, lane)) + seconds * by_position;
            let halfway = (turn + DVec2::X).normalize();
            let slope = DVec2::new(halfway.dot(by_velocity), halfway.perp_dot(by_velocity));
            let effect = model.velocity_effect(speed, control, slope, self.law);
            let [by_position, by_velocity] = [
                by_position + reward_weight * pair(points, REWARD_SLOPE, lane),
                by_velocity + seconds * effect,
            ];
            write(
                costate,
                lane,
                &[by_position.x, by_position.y, by_velocity.x, by_velocity.y].map(|x| x as f32),
            );
        }
    }

    /// The control needs the gradient's direction, so an error counts for less where the gradient
    /// is steep, as it is before a crash.
    fn costate_loss_gradient(
        &self,
        points: &[Lanes],
        gradient: &[Lanes],
        target: &[Lanes],
        slope: &mut [Lanes],
    ) {
        let mut own = [Lanes::default(); 4];
        self.costate(points, gradient, &mut own);
        let scales = ERROR_SCALES / self.reward.second as f32;
        let mut errors = [Lanes::default(); 4];
        for lane in 0..LANES {
            let steepness = (read(&own, lane) * scales).zw().length_squared();
            let error = (read(&own, lane) - read(target, lane)) * scales / (1.0 + steepness).sqrt();
            // `Vec4::length` sums in an order that depends on the processor.
            let size_squared = error.xz().length_squared() + error.yw().length_squared();
            let error = match size_squared > MAX_ERROR * MAX_ERROR {
                true => MAX_ERROR * (error / size_squared.sqrt()),
                false => error,
            };
            let error = error * scales * points[IS_ALIVE].0[lane];
            write(&mut errors, lane, &error.to_array());
        }
        slope.fill(Lanes::default());
        for (slope, parts) in slope.iter_mut().zip(points[SLOPES..].as_chunks::<4>().0) {
            parts.iter().zip(&errors).for_each(|(part, error)| add_product(slope, part, error));
        }
    }
}
