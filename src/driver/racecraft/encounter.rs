//! What the rivals mean for the car at one moment of its rollouts.
//!
//! Places are measured along the racing line and across it, as if the line were straight.

use glam::DVec2;

use super::following::CarAhead;
use super::forecast::{Forecast, MAX_RIVALS, RivalState};
use super::lanes::{LANES, PerLane, any, each, select};
use super::risk::Proximity;
use super::route::{Route, STEP, Stations};
use super::trajectory::Trajectories;
use crate::sim::math::{greater, lesser};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};

/// What all of one search's rollouts share.
pub struct SearchContext<'a> {
    pub route: &'a Route,
    pub window: &'a Stations,
    pub rivals: &'a [Forecast],
    /// The car's place between stations 1 and 2, and its speed.
    pub fraction: f64,
    pub speed: f64,
    pub grip: f64,
    /// The car's thrust, as a share of that with a full tank.
    pub thrust_scale: f64,
    /// Deceleration for each (ft/s)² in still air, and the share that braking can count on.
    pub drag: f64,
    pub braking_drag_share: f64,
    /// From 0 to 1, how much more a delay costs now than at the horizon.
    pub haste: f64,
    /// Feet to leave behind a rival, on top of a manoeuvre's own extra gap.
    pub headway: f64,
}

/// The car, at one station of each manoeuvre.
pub struct RolloutState {
    pub station: usize,
    /// Feet of line, as in a [`RivalState`].
    pub distance: f64,
    pub time: PerLane,
    pub speed: PerLane,
}

pub struct Encounter {
    /// The price of each second.
    pub risk: PerLane,
    pub max_acceleration: PerLane,
    /// The share of drag that remains in the slipstreams.
    pub drag_share: PerLane,
}

/// The rivals, as seen from each lane's manoeuvre.
pub struct Traffic<'a> {
    context: &'a SearchContext<'a>,
    paths: &'a Trajectories,
    extra_gap: PerLane,
    /// Feet that each rival has kept to the left of its forecast, to leave the car room.
    room_given: [PerLane; MAX_RIVALS],
}

/// One rival, relative to the car in a [`RolloutState`].
struct RivalView<'a> {
    state: &'a RolloutState,
    rival: &'a Forecast,
    seen: RivalState,
    /// Feet of line by which the rival is ahead, and feet to the left of the line.
    gap: PerLane,
    rival_offset: PerLane,
    rival_speed: PerLane,
}

impl<'a> Traffic<'a> {
    #[inline(always)]
    pub fn new(context: &'a SearchContext, paths: &'a Trajectories, extra_gap: PerLane) -> Self {
        Self { context, paths, extra_gap, room_given: [[0.0; LANES]; MAX_RIVALS] }
    }

    /// Call this at each station in turn.
    #[inline(always)]
    pub fn meet(&mut self, state: &RolloutState) -> Encounter {
        let (RolloutState { time, speed, .. }, per) = (state, &self.context.route.reciprocals);
        let (mut risk, mut drag_share) = ([0.0; LANES], [1.0; LANES]);
        let mut max_acceleration = [f64::INFINITY; LANES];
        for (index, rival) in self.context.rivals.iter().enumerate() {
            let (seen, given) = (*rival.before(time[0]), self.room_given[index]);
            let gap = each(|lane| seen.distance_at(time[lane]) - state.distance);
            let rival_speed = each(|lane| seen.speed_at(time[lane]));
            let reach = each(|lane| {
                let closing = speed[lane] - rival_speed[lane];
                let braking_room = greater(closing, 0.0).powi(2) * per.twice_heeding_braking;
                2.0 * (CAR_LENGTH + closing) + speed[lane] + braking_room
            });
            let rival_offset = each(|lane| seen.offset_at(time[lane]) + given[lane]);
            let relative = RivalView { state, rival, seen, gap, rival_offset, rival_speed };
            if any(|lane| gap[lane].abs() < 2.0 * CAR_LENGTH) {
                let own = self.risk(&relative);
                risk = each(|lane| risk[lane] + rival.wariness * own[lane]);
                self.room_given[index] = self.give_room(&relative, given);
            }
            let is_ahead = |lane: usize| (gap[lane] > 0.0) & (gap[lane] < reach[lane]);
            if any(is_ahead) {
                let (most, slipstream) =
                    (self.max_acceleration(&relative, given), self.slipstream(&relative));
                max_acceleration = each(|lane| {
                    lesser(max_acceleration[lane], select(is_ahead(lane), most[lane], f64::MAX))
                });
                drag_share = each(|lane| drag_share[lane] * (1.0 - slipstream[lane]));
            }
        }
        Encounter { risk, max_acceleration, drag_share }
    }

    #[inline(always)]
    fn risk(&self, relative: &RivalView) -> PerLane {
        let RivalView { state, rival, seen, gap, rival_offset, rival_speed } = relative;
        let (Route { params, reciprocals: per, .. }, paths) = (self.context.route, self.paths);
        let (station, per_grip) = (state.station, 1.0 / self.context.grip);
        let (road, offsets) = (&self.context.window[station], &paths.offsets[station]);
        let (left, right) = (paths.left_escapes[station], paths.right_escapes[station]);
        each(
            #[inline(always)]
            |lane| {
                let (offset, rival_offset) = (offsets[lane], rival_offset[lane]);
                let (speed, rival_speed) = (state.speed[lane], rival_speed[lane]);
                let slope =
                    (paths.offsets[station + 1][lane] - offset) / paths.lengths[station][lane];
                let slip = params.body_slip * paths.curvatures[station][lane] * speed * per_grip;
                let skew = (slope + slip).clamp(-0.8, 0.8);
                let body = DVec2::new(1.0 - 0.5 * skew * skew, skew);
                let stretch = greater(1.0 - road.curvature * 0.5 * (offset + rival_offset), 0.3);
                let apart = DVec2::new(gap[lane] * stretch, rival_offset - offset);
                let is_on_left = apart.y > 0.0;
                let proximity = Proximity {
                    apart: DVec2::new(body.dot(apart), body.perp_dot(apart)),
                    skew: lesser(
                        (seen.drift - slope * rival_speed).abs()
                            / greater(rival_speed, params.spun_speed),
                        1.0,
                    ) + params.spun_skew * greater(1.0 - rival_speed * per.spun_speed, 0.0),
                    impact_squared: (speed - rival_speed).powi(2)
                        + (speed * slope - seen.drift).powi(2),
                    exposure: select(is_on_left, rival_offset, -rival_offset).clamp(0.0, 30.0),
                    escape: select(is_on_left, right[lane], left[lane]),
                    rival_escape: select(is_on_left, left[lane], right[lane]) - CAR_WIDTH,
                };
                proximity.risk(rival, state.time[lane], params, per)
            },
        )
    }

    /// A rival does not steer across the road into a car that has drawn level with it.
    #[inline(always)]
    fn give_room(&self, relative: &RivalView, given: PerLane) -> PerLane {
        let RivalView { state, rival, seen, gap, rival_offset, .. } = relative;
        let (params, offsets) = (&self.context.route.params, &self.paths.offsets[state.station]);
        let crossing = rival.courtesy * seen.cross_speed * STEP;
        each(|lane| {
            let aside = rival_offset[lane] - offsets[lane];
            let is_level =
                (gap[lane] < params.level_gap) & (gap[lane] > -CAR_LENGTH - params.room_along);
            let is_close = (aside.abs() < params.courtesy_room) & (aside.abs() > 0.5 * CAR_WIDTH);
            let is_giving = is_level & is_close & (aside * crossing < 0.0);
            select(is_giving, given[lane] - crossing, given[lane] * params.courtesy_kept)
        })
    }

    #[inline(always)]
    fn max_acceleration(&self, relative: &RivalView, given: PerLane) -> PerLane {
        let RivalView { state, rival, seen, gap, rival_offset, rival_speed } = relative;
        let Route { params, reciprocals: per, .. } = self.context.route;
        let soon = rival.before(seen.time + params.foresight + 0.5 * STEP);
        let [path, path_soon] = [seen, soon].map(|at| &self.paths.offsets[at.station]);
        let curvature = self.context.window[state.station].curvature;
        each(
            #[inline(always)]
            |lane| {
                let aside = path[lane] - rival_offset[lane];
                let stretch = (1.0 - curvature * rival_offset[lane]).clamp(0.3, 1.0);
                let car_ahead = CarAhead {
                    gap: gap[lane] * stretch - self.extra_gap[lane],
                    is_alongside: gap[lane] <= 0.5 * CAR_LENGTH,
                    aside: aside.abs(),
                    aside_soon: (path_soon[lane] - soon.offset - given[lane])
                        * 1.0_f64.copysign(aside),
                    closing: state.speed[lane] - rival_speed[lane],
                    rival_acceleration: seen.acceleration,
                };
                car_ahead.max_acceleration(state.speed[lane], rival.doubt, params, per)
            },
        )
    }

    /// The share of drag that the rival's slipstream removes, by offsets across the road.
    #[inline(always)]
    fn slipstream(&self, relative: &RivalView) -> PerLane {
        let RivalView { state, seen, gap, rival_offset, .. } = relative;
        let (road, offsets) =
            (&self.context.window[state.station], &self.paths.offsets[state.station]);
        let per_reach = 1.0 / greater(seen.speed, 1.0);
        each(|lane| {
            let aside = (offsets[lane] - road.middle)
                - (rival_offset[lane] - seen.middle_at(state.time[lane]));
            let in_line = greater(1.0 - aside.abs() * (1.0 / CAR_WIDTH), 0.0);
            select(
                gap[lane] >= CAR_LENGTH,
                in_line * greater(1.0 - gap[lane] * per_reach, 0.0),
                0.0,
            )
        })
    }
}
