//! The choice of manoeuvre: each tick, the current one is priced again and meets a few challengers.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::controller::Target;
use super::forecast::{self, Forecast};
use super::habit::Habit;
use super::manoeuvre::Manoeuvre;
use super::rollout::{Rollout, Scene};
use super::route::{HORIZON, Place, Route, STEP, Station, Window};
use crate::driver::{DebugData, Params};
use crate::sim::model;
use crate::sim::{Car, Situation};

/// The lengths, in stations, of the ways back to a path that are tried when the car has left it.
const RESTART_LENGTHS: [usize; 6] = [4, 7, 11, 16, 24, 34];

pub struct Search {
    habits: Vec<Habit>,
    rivals: Vec<Forecast>,
    manoeuvre: Manoeuvre,
    /// The station behind the car, and the stretch of route that starts one before it.
    station: usize,
    window: Window,
    random: Xoshiro256PlusPlus,
    /// The tick of the last choice.
    chosen_on: Option<u64>,
}

impl Search {
    pub fn new(route: &Route, situation: &Situation) -> Self {
        let station = route.locate(situation.me).station;
        Self {
            habits: vec![Habit::new(route); situation.cars.len()],
            rivals: Vec::new(),
            manoeuvre: Manoeuvre::RACING_LINE,
            station,
            window: window(route, station),
            random: Xoshiro256PlusPlus::seed_from_u64(situation.me.slot as u64),
            chosen_on: None,
        }
    }

    /// Watches the other cars that it is told to. [`choose`](Self::choose) needs all of them watched.
    pub fn watch(&mut self, route: &Route, situation: &Situation, matters: impl Fn(&Car) -> bool) {
        for (car, habit) in situation.cars.iter().zip(&mut self.habits) {
            if matters(car) && car.is_running() && car.entry != situation.me.entry {
                habit.observe(route, car, situation);
            }
        }
    }

    /// What the car should follow now. One that `is_homing` has nobody to pass.
    pub fn choose(&mut self, route: &Route, situation: &Situation, is_homing: bool) -> Target {
        let (me, params) = (situation.me, &route.params);
        let place = route.locate(me);
        self.move_on(route, place.station);
        self.chosen_on = Some(situation.tick);
        forecast::update(&mut self.rivals, route, situation, &self.habits, &place);
        if is_homing {
            self.rivals.iter_mut().for_each(|rival| rival.urge = 0.0);
        }
        let slope = place.drift * self.step_length(&place) / place.speed.max(0.3 * me.speed);
        let is_lost = self.is_lost(&place, slope, params);
        if self.rivals.is_empty() && !is_lost && self.manoeuvre.is_on_line() {
            self.manoeuvre = Manoeuvre::RACING_LINE;
            return Target::alone(route.line.deviation(me));
        }

        let scene = Scene {
            route,
            window: &self.window,
            rivals: &self.rivals,
            fraction: place.fraction,
            speed: me.speed,
            grip: (1.0 - grip_reserve(me, &self.rivals, params)) * route.grip,
            drag: model::drag(1.0, me.damage) / me.mass(),
            braking_drag_share: braking_drag_share(me, &self.rivals, &place, &self.window[1]),
        };
        let mut contest = Contest { scene: &scene, best: None };
        if is_lost {
            for (length, goal) in RESTART_LENGTHS
                .into_iter()
                .flat_map(|length| [(length, self.manoeuvre), (length, Manoeuvre::RACING_LINE)])
            {
                let mut restarted = goal;
                restarted.restart(place.offset, slope, place.fraction, length);
                restarted.keep_on_road(&self.window, 12);
                contest.enter(restarted, 0.0);
            }
        } else {
            contest.enter(self.manoeuvre, 0.0);
        }
        // The racing line wins ties, so that the car does not wander off it for nothing.
        let length = RESTART_LENGTHS[situation.tick as usize % RESTART_LENGTHS.len()];
        let preference = if is_homing { params.homing } else { params.steadiness };
        contest.enter(contest.leader().merged(length), -preference);
        contest.polish(params.variations as usize, &mut self.random);
        if !is_homing
            && !self.rivals.is_empty()
            && (situation.tick + me.entry as u64).is_multiple_of(params.pass_period as u64)
        {
            let pass = try_pass(&scene, &contest.leader(), &mut self.random);
            contest.enter(pass, params.steadiness);
        }
        let Some((manoeuvre, rollout)) = contest.best else {
            return Target::alone(route.line.deviation(me));
        };
        self.manoeuvre = manoeuvre;
        Target {
            path: rollout.nodes[0].deviation(&rollout.nodes[1], me),
            max_acceleration: rollout.max_acceleration,
        }
    }

    /// Shows the choice of this tick, if one was made. Every third station is enough to draw.
    pub fn debug(&self, situation: &Situation, data: &mut DebugData) {
        if self.chosen_on != Some(situation.tick) {
            return;
        }
        let (stations, offsets) = ((1..HORIZON).step_by(3), &self.manoeuvre.offsets);
        data.value("line_speed_fps", self.window[1].speed);
        data.value("offset_ft", offsets[1]);
        data.value("rivals", self.rivals.len() as f64);
        data.line("plan", stations.clone().map(|at| self.window[at].point(offsets[at])));
        for rival in &self.rivals {
            let path = stations.clone().map(|at| rival.at((at - 1) as f64 * STEP).position);
            data.points("forecast", path);
        }
    }

    fn move_on(&mut self, route: &Route, station: usize) {
        match route.lead(self.station, station) {
            0 => return,
            lead @ 1..=4 => {
                for ahead in 0..lead as usize {
                    self.manoeuvre
                        .advance(&route.stations[route.index(self.station, HORIZON - 1 + ahead)]);
                }
            }
            _ => self.manoeuvre = Manoeuvre::RACING_LINE,
        }
        (self.station, self.window) = (station, window(route, station));
    }

    /// The distance along the line that one station takes, at the car's offset.
    fn step_length(&self, place: &Place) -> f64 {
        self.window[1].point(place.offset).distance(self.window[2].point(place.offset))
    }

    /// Whether the car is too far from its manoeuvre for the controller to make up the difference.
    fn is_lost(&self, place: &Place, slope: f64, params: &Params) -> bool {
        let [before, from, to, after, ..] = self.manoeuvre.offsets;
        let planned_slope =
            0.5 * ((to - before) * (1.0 - place.fraction) + (after - from) * place.fraction);
        let (error, slope_error) =
            (place.offset - from - place.fraction * (to - from), slope - planned_slope);
        let is_going_left = error + 2.0 * slope_error > 0.0;
        let is_wall_near =
            self.window.iter().zip(self.manoeuvre.offsets).take(8).skip(1).any(|(road, offset)| {
                let room = if is_going_left { road.high - offset } else { offset - road.low };
                room < params.wall_range
            });
        error.abs() + 2.0 * slope_error.abs()
            > if is_wall_near { params.lost_distance_by_wall } else { params.lost_distance }
    }
}

/// The cheapest manoeuvre so far.
struct Contest<'a> {
    scene: &'a Scene<'a>,
    best: Option<(Manoeuvre, Rollout)>,
}

impl Contest<'_> {
    fn leader(&self) -> Manoeuvre {
        self.best.map_or(Manoeuvre::RACING_LINE, |(manoeuvre, _)| manoeuvre)
    }

    /// Tries so many variations of the leader.
    fn polish(&mut self, tries: usize, random: &mut Xoshiro256PlusPlus) {
        let params = &self.scene.route.params;
        for _ in 0..tries {
            self.enter(self.leader().vary(self.scene.window, params, random), params.steadiness);
        }
    }

    /// Lets a manoeuvre take the lead if it is cheaper by `margin` seconds.
    fn enter(&mut self, manoeuvre: Manoeuvre, margin: f64) {
        let bound = self.best.as_ref().map_or(f64::INFINITY, |(_, rollout)| rollout.cost - margin);
        if let Some(rollout) = self.scene.roll_out(&manoeuvre, bound) {
            self.best = Some((manoeuvre, rollout));
        }
    }
}

/// The best way found round one side of a rival. It is polished before it meets the current
/// manoeuvre, which has had many ticks of that.
fn try_pass(scene: &Scene, current: &Manoeuvre, random: &mut Xoshiro256PlusPlus) -> Manoeuvre {
    let params = &scene.route.params;
    // The nearer of two draws.
    let [first, second] = [(); 2].map(|()| random.random_range(0..scene.rivals.len()));
    let (rival, side) =
        (&scene.rivals[first.min(second)], if random.random() { 1.0 } else { -1.0 });
    let mut contest = Contest { scene, best: None };
    let meeting = Manoeuvre::meeting(rival, scene.window, params);
    for draft in 0..params.pass_drafts as usize {
        let draft = match meeting {
            Some(station) if draft % 3 > 0 => {
                current.swerve(rival, station, side, scene.window, params, random)
            }
            _ => current.round(rival, side, scene.window, params, random),
        };
        contest.enter(draft, 0.0);
    }
    contest.polish(params.pass_variations as usize, random);
    contest.leader()
}

fn window(route: &Route, station: usize) -> Window {
    let first = route.index(station, route.stations.len() - 1);
    std::array::from_fn(|ahead| route.stations[route.index(first, ahead)])
}

fn grip_reserve(me: &Car, rivals: &[Forecast], params: &Params) -> f64 {
    let gap = |rival: &Forecast| rival.at(0.0).position.distance(me.position) - model::CAR_LENGTH;
    let nearest = rivals.iter().map(gap).fold(params.nudge_range, f64::min).max(0.0);
    params.grip_reserve + params.nudge_reserve * (1.0 - nearest / params.nudge_range)
}

/// The share of drag that is left in the deepest slipstream that the car may find itself in.
fn braking_drag_share(me: &Car, rivals: &[Forecast], place: &Place, station: &Station) -> f64 {
    let share = |rival: &Forecast| {
        let gap = (rival.at(0.0).lead - place.fraction) * station.length;
        if gap > 0.0 { (gap / me.speed).clamp(0.15, 1.0) } else { 1.0 }
    };
    rivals.iter().map(share).product()
}
