//! What the rivals mean for the car at one moment of its rollouts.
//!
//! Places are measured along the racing line and across it, as if the line were straight.

use glam::DVec2;

use super::following::Pursuit;
use super::forecast::{Forecast, MAX_RIVALS, RivalState};
use super::lanes::{LANES, Lanes, any, each, select};
use super::risk::Approach;
use super::route::{Route, STEP, Window};
use super::trajectory::Trajectories;
use crate::sim::math::{greater, lesser};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

/// What all of one search's rollouts share.
pub struct Scene<'a> {
    pub route: &'a Route,
    pub window: &'a Window,
    pub rivals: &'a [Forecast],
    /// The car's place between stations 1 and 2, and its speed.
    pub fraction: f64,
    pub speed: f64,
    pub grip: f64,
    /// The car's thrust, as a share of that with a full tank.
    pub lightness: f64,
    /// Deceleration for each (ft/s)² in still air, and the share of that drag which braking can count
    /// on.
    pub drag: f64,
    pub braking_drag_share: f64,
    /// From 0 to 1, how much more a delay costs now than at the horizon.
    pub haste: f64,
    /// Feet to leave behind a rival, on top of a manoeuvre's own extra gap.
    pub headway: f64,
}

/// The car, at one station of each manoeuvre.
pub struct Moment {
    pub station: usize,
    /// Feet of line, as in a [`RivalState`].
    pub distance: f64,
    pub time: Lanes,
    pub speed: Lanes,
}

pub struct Encounter {
    /// The price of each second.
    pub risk: Lanes,
    pub max_acceleration: Lanes,
    /// The share of drag that remains in the slipstreams.
    pub drag_share: Lanes,
}

/// The rivals, as seen from each lane's manoeuvre.
pub struct Traffic<'a> {
    scene: &'a Scene<'a>,
    paths: &'a Trajectories,
    patience: Lanes,
    /// Feet that each rival has kept to the left of its forecast, to leave the car room.
    room_given: [Lanes; MAX_RIVALS],
}

/// One rival, relative to the car in a [`Moment`].
struct Meeting<'a> {
    moment: &'a Moment,
    rival: &'a Forecast,
    seen: RivalState,
    /// Feet of line by which the rival is ahead, and feet to the left of the line.
    gap: Lanes,
    its_offset: Lanes,
    its_speed: Lanes,
}

impl<'a> Traffic<'a> {
    #[inline(always)]
    pub fn new(scene: &'a Scene, paths: &'a Trajectories, patience: Lanes) -> Self {
        Self { scene, paths, patience, room_given: [[0.0; LANES]; MAX_RIVALS] }
    }

    /// Call this at each station in turn.
    #[inline(always)]
    pub fn meet(&mut self, moment: &Moment) -> Encounter {
        let (Moment { time, speed, .. }, per) = (moment, &self.scene.route.reciprocals);
        let (mut risk, mut drag_share) = ([0.0; LANES], [1.0; LANES]);
        let mut max_acceleration = [f64::INFINITY; LANES];
        for (index, rival) in self.scene.rivals.iter().enumerate() {
            let (seen, given) = (*rival.before(time[0]), self.room_given[index]);
            let gap = each(|lane| seen.distance_at(time[lane]) - moment.distance);
            let its_speed = each(|lane| seen.speed_at(time[lane]));
            let reach = each(|lane| {
                let closing = speed[lane] - its_speed[lane];
                let braking_room = greater(closing, 0.0).powi(2) * per.twice_heeding_braking;
                2.0 * (CAR_LENGTH + closing) + speed[lane] + braking_room
            });
            let its_offset = each(|lane| seen.offset_at(time[lane]) + given[lane]);
            let meeting = Meeting { moment, rival, seen, gap, its_offset, its_speed };
            if any(|lane| gap[lane].abs() < 2.0 * CAR_LENGTH) {
                let own = self.risk(&meeting);
                risk = each(|lane| risk[lane] + rival.wariness * own[lane]);
                self.room_given[index] = self.give_room(&meeting, given);
            }
            let is_ahead = |lane: usize| (gap[lane] > 0.0) & (gap[lane] < reach[lane]);
            if any(is_ahead) {
                let (most, tow) = (self.max_acceleration(&meeting, given), self.tow(&meeting));
                max_acceleration = each(|lane| {
                    lesser(max_acceleration[lane], select(is_ahead(lane), most[lane], f64::MAX))
                });
                drag_share = each(|lane| drag_share[lane] * (1.0 - tow[lane]));
            }
        }
        Encounter { risk, max_acceleration, drag_share }
    }

    #[inline(always)]
    fn risk(&self, Meeting { moment, rival, seen, gap, its_offset, its_speed }: &Meeting) -> Lanes {
        let (Route { params, reciprocals: per, .. }, paths) = (self.scene.route, self.paths);
        let (station, per_grip) = (moment.station, 1.0 / self.scene.grip);
        let (road, offsets) = (&self.scene.window[station], &paths.offsets[station]);
        let (left, right) = (paths.left_escapes[station], paths.right_escapes[station]);
        each(
            #[inline(always)]
            |lane| {
                let (offset, its_offset) = (offsets[lane], its_offset[lane]);
                let (speed, its_speed) = (moment.speed[lane], its_speed[lane]);
                let slope =
                    (paths.offsets[station + 1][lane] - offset) / paths.lengths[station][lane];
                let slip = params.body_slip * paths.curvatures[station][lane] * speed * per_grip;
                let skew = (slope + slip).clamp(-0.8, 0.8);
                let body = DVec2::new(1.0 - 0.5 * skew * skew, skew);
                let stretch = greater(1.0 - road.curvature * 0.5 * (offset + its_offset), 0.3);
                let apart = DVec2::new(gap[lane] * stretch, its_offset - offset);
                let is_on_left = apart.y > 0.0;
                let approach = Approach {
                    apart: DVec2::new(body.dot(apart), body.perp_dot(apart)),
                    skew: lesser(
                        (seen.drift - slope * its_speed).abs()
                            / greater(its_speed, params.spun_speed),
                        1.0,
                    ) + params.spun_skew * greater(1.0 - its_speed * per.spun_speed, 0.0),
                    impact_squared: (speed - its_speed).powi(2)
                        + (speed * slope - seen.drift).powi(2),
                    exposure: select(is_on_left, its_offset, -its_offset).clamp(0.0, 30.0),
                    escape: select(is_on_left, right[lane], left[lane]),
                    its_escape: select(is_on_left, left[lane], right[lane]) - CAR_WIDTH,
                };
                approach.risk(rival.doubt, moment.time[lane], params, per)
            },
        )
    }

    /// A rival does not steer across the road into a car that has drawn level with it.
    #[inline(always)]
    fn give_room(&self, meeting: &Meeting, given: Lanes) -> Lanes {
        let Meeting { moment, rival, seen, gap, its_offset, .. } = meeting;
        let (params, offsets) = (&self.scene.route.params, &self.paths.offsets[moment.station]);
        let crossing = rival.courtesy * seen.cross_speed * STEP;
        each(|lane| {
            let aside = its_offset[lane] - offsets[lane];
            let is_level =
                (gap[lane] < params.level_gap) & (gap[lane] > -CAR_LENGTH - params.room_along);
            let is_close = (aside.abs() < params.courtesy_room) & (aside.abs() > 0.5 * CAR_WIDTH);
            let is_giving = is_level & is_close & (aside * crossing < 0.0);
            select(is_giving, given[lane] - crossing, given[lane] * params.courtesy_kept)
        })
    }

    #[inline(always)]
    fn max_acceleration(&self, meeting: &Meeting, given: Lanes) -> Lanes {
        let Meeting { moment, rival, seen, gap, its_offset, its_speed } = meeting;
        let Route { params, reciprocals: per, .. } = self.scene.route;
        let soon = rival.before(seen.time + params.foresight + 0.5 * STEP);
        let [path, path_soon] = [seen, soon].map(|state| &self.paths.offsets[state.station]);
        let curvature = self.scene.window[moment.station].curvature;
        each(
            #[inline(always)]
            |lane| {
                let aside = path[lane] - its_offset[lane];
                let stretch = (1.0 - curvature * its_offset[lane]).clamp(0.3, 1.0);
                let pursuit = Pursuit {
                    gap: gap[lane] * stretch - self.patience[lane],
                    is_alongside: gap[lane] <= 0.5 * CAR_LENGTH,
                    aside: aside.abs(),
                    aside_soon: (path_soon[lane] - soon.offset - given[lane])
                        * 1.0_f64.copysign(aside),
                    closing: moment.speed[lane] - its_speed[lane],
                    its_acceleration: seen.acceleration,
                };
                pursuit.max_acceleration(moment.speed[lane], rival.doubt, params, per)
            },
        )
    }

    /// The share of drag that the rival's slipstream removes. As in the rules, offsets are across the
    /// road.
    #[inline(always)]
    fn tow(&self, Meeting { moment, seen, gap, its_offset, .. }: &Meeting) -> Lanes {
        let (road, offsets) =
            (&self.scene.window[moment.station], &self.paths.offsets[moment.station]);
        let per_reach = 1.0 / greater(seen.speed, 1.0);
        each(|lane| {
            let aside = (offsets[lane] - road.middle)
                - (its_offset[lane] - seen.middle_at(moment.time[lane]));
            let in_line = greater(1.0 - aside.abs() * (1.0 / CAR_WIDTH), 0.0);
            select(
                gap[lane] >= CAR_LENGTH,
                in_line * greater(1.0 - gap[lane] * per_reach, 0.0),
                0.0,
            )
        })
    }
}
