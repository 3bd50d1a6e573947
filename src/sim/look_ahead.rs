//! A simulator that a driver sets up from what it sees.

use std::sync::Arc;

use glam::DVec2;

use super::timing::FinishLine;
use super::{Briefing, Car, Edition, Settings, Simulator, Situation, observe};
use crate::track::Track;

impl Simulator {
    /// A session on steady grip whose tick has been observed. Car 0 is the driver's, and the
    /// `rivals` follow.
    pub(crate) fn look_ahead<'a>(
        track: &Arc<Track>,
        &Situation { me, cars, settings, tick, time, .. }: &Situation<'a>,
        rivals: impl Iterator<Item = &'a Car>,
    ) -> Self {
        let is_flag_out = cars.iter().any(|car| car.timing.has_finished);
        let renumbered = |(index, car): (usize, &Car)| Car { index, ..car.clone() };
        let cars: Vec<_> = [me].into_iter().chain(rivals).enumerate().map(renumbered).collect();
        let (grid, briefing) = (Vec::new(), Briefing::default());
        Self {
            track: Arc::clone(track),
            settings: Settings { traction_seed: None, grid, briefing, ..*settings },
            edition: Edition::Current,
            order: (0..cars.len()).collect(),
            cars,
            traction: None,
            nearby: Default::default(),
            finish_line: FinishLine { is_flag_out, ..FinishLine::default() },
            tick,
            time,
            ticks_run_out: 0,
        }
    }

    /// Goes back to the simulator that this one was cloned from, without allocating.
    pub(crate) fn rewind(&mut self, start: &Self) {
        self.cars.clone_from(&start.cars);
        self.order.clone_from(&start.order);
        (self.finish_line, self.tick, self.time) =
            (start.finish_line.clone(), start.tick, start.time);
    }

    /// Puts other cars in place of those after car 0.
    #[inline(always)]
    pub(crate) fn replace_rivals<'a>(&mut self, rivals: impl Iterator<Item = &'a Car>) {
        for (car, rival) in self.cars[1..].iter_mut().zip(rivals) {
            *car = Car { index: car.index, ..rival.clone() };
        }
    }
}

impl Car {
    /// Moves the car a short way on, leaves it coasting, and measures it.
    pub(crate) fn carry_to(&mut self, track: &Track, position: DVec2, velocity: DVec2) {
        (self.position, self.velocity, self.previous_velocity) = (position, velocity, velocity);
        (self.body_velocity, self.previous_acceleration) = (velocity, DVec2::ZERO);
        observe::measure(self, track);
        (self.alpha, self.vc) = (0.0, self.speed);
    }

    /// Feet along the centre line, which go on growing from lap to lap.
    #[inline]
    pub fn distance_covered(&self) -> f64 {
        self.progress.distance
    }
}
