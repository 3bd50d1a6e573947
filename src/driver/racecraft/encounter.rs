//! What the rivals mean for the car at one moment of a rollout.

use glam::DVec2;

use super::following::Pursuit;
use super::forecast::{Forecast, RivalState};
use super::manoeuvre::Manoeuvre;
use super::risk::{Approach, Reciprocals};
use super::route::Station;
use crate::driver::Params;
use crate::sim::math::{greater, lesser};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

/// The car, part of the way through a manoeuvre.
pub struct Moment<'a> {
    pub manoeuvre: &'a Manoeuvre,
    pub road: &'a Station,
    pub time: f64,
    /// As in a [`RivalState`].
    pub lead: f64,
    pub offset: f64,
    pub position: DVec2,
    pub direction: DVec2,
    pub speed: f64,
    /// The share of grip that turning left takes, for each ft/s.
    pub turning: f64,
    /// Feet by which it could be pushed left (x) and right (y), and stay on the road.
    pub escapes: DVec2,
}

pub struct Encounter {
    /// The price of each second.
    pub risk: f64,
    pub max_acceleration: f64,
    /// What the slipstreams leave of the drag.
    pub drag_share: f64,
}

impl Moment<'_> {
    #[inline(always)]
    pub fn encounter(&self, rivals: &[Forecast], params: &Params, per: &Reciprocals) -> Encounter {
        let mut encounter =
            Encounter { risk: 0.0, max_acceleration: f64::INFINITY, drag_share: 1.0 };
        for rival in rivals {
            let seen = rival.at(self.time);
            let gap = (seen.lead - self.lead) * self.road.length;
            let closing = self.speed - seen.speed;
            let braking_room = greater(closing, 0.0).powi(2) * per.twice_heeding_braking;
            let reach = 2.0 * (CAR_LENGTH + closing) + self.speed + braking_room;
            if gap < -2.0 * CAR_LENGTH || gap > reach {
                continue;
            }
            if gap < 3.0 * CAR_LENGTH {
                encounter.risk += rival.wariness
                    * self.approach(&seen, params, per).risk(rival.doubt, self.time, params, per);
            }
            if gap > 0.0 {
                let most = self.pursuit(rival, &seen, gap, params).max_acceleration(
                    self.speed,
                    rival.doubt,
                    params,
                    per,
                );
                encounter.max_acceleration = lesser(encounter.max_acceleration, most);
            }
            if gap >= CAR_LENGTH {
                let in_line = greater(1.0 - (self.offset - seen.offset).abs() / CAR_WIDTH, 0.0);
                encounter.drag_share *=
                    1.0 - in_line * greater(1.0 - gap / greater(seen.speed, 1.0), 0.0);
            }
        }
        encounter
    }

    #[inline(always)]
    fn approach(&self, seen: &RivalState, params: &Params, per: &Reciprocals) -> Approach {
        let (escape, its_escape, exposure) = if seen.offset > self.offset {
            (self.escapes.y, self.road.high - seen.offset, seen.offset)
        } else {
            (self.escapes.x, seen.offset - self.road.low, -seen.offset)
        };
        let body =
            DVec2::new(1.0, params.body_slip * self.turning).rotate(self.direction).normalize();
        let apart = seen.position - self.position;
        Approach {
            apart: DVec2::new(body.dot(apart), body.perp_dot(apart)),
            skew: self.direction.perp_dot(seen.velocity).abs()
                / greater(seen.speed, params.spun_speed)
                + params.spun_skew * greater(1.0 - seen.speed * per.spun_speed, 0.0),
            impact_squared: seen.velocity.distance_squared(self.direction * self.speed),
            exposure: exposure.clamp(0.0, 30.0),
            escape,
            its_escape,
        }
    }

    #[inline(always)]
    fn pursuit(&self, rival: &Forecast, seen: &RivalState, gap: f64, params: &Params) -> Pursuit {
        let beside = |seen: &RivalState| self.manoeuvre.offset_at(seen.lead) - seen.offset;
        let (now, soon) = (beside(seen), beside(&rival.at(self.time + params.foresight)));
        Pursuit {
            gap: lesser(gap, seen.position.distance(self.position)) - self.manoeuvre.patience,
            is_alongside: gap <= 0.5 * CAR_LENGTH,
            aside: now.abs(),
            aside_soon: soon * now.signum(),
            closing: self.speed - seen.speed,
            its_acceleration: (rival.at(self.time + 0.5).speed - seen.speed) * 2.0,
        }
    }
}
