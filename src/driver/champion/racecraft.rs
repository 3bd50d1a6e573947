//! The choice of manoeuvre: each tick, the current one is priced again and meets a few challengers.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::controller::Target;
use super::course::{Course, Place, Station};
use super::forecast::{self, Forecast};
use super::habit::Habit;
use super::manoeuvre::{HORIZON, Manoeuvre, Window};
use super::rollout::{Scene, Verdict};
use crate::sim::model;
use crate::sim::{Car, Situation};

/// The lengths, in stations, of the ways back to a path that are tried when the car has left it.
const RESTART_LENGTHS: [usize; 6] = [4, 7, 11, 16, 24, 34];

/// The work: variations tried on each tick, and every so many ticks a pass, of so many drafts and
/// variations. More makes a slightly better passer, at a cost in proportion.
const VARIATIONS: usize = 4;
const PASS_PERIOD: u64 = 7;
const PASS_DRAFTS: usize = 10;
const PASS_VARIATIONS: usize = 22;
/// The seconds that a change of mind must gain.
const STEADINESS: f64 = 0.0043;
/// The seconds that a car on its own gives up to get back to its line, which is planned more
/// finely than any manoeuvre.
const HOMING: f64 = 0.05;
/// The share of the line's grip that manoeuvres leave to the controller. They leave more for a nudge
/// from a car alongside, which fades over so many feet of gap.
const GRIP_RESERVE: f64 = 0.0023;
const NUDGE_RESERVE: f64 = 0.0044;
const NUDGE_RANGE: f64 = 25.0;
/// A car this many feet from its manoeuvre starts a new one. One that is heading for a wall within
/// so many feet holds on for longer, since a new start would accept the drift.
const LOST: f64 = 2.2;
const WALL_NEAR: f64 = 12.0;
const LOST_BY_WALL: f64 = 6.0;

pub struct Racecraft {
    habits: Vec<Habit>,
    rivals: Vec<Forecast>,
    manoeuvre: Manoeuvre,
    /// The station behind the car, and the stretch of course that starts one before it.
    station: usize,
    window: Window,
    random: Xoshiro256PlusPlus,
}

impl Racecraft {
    pub fn new(course: &Course, situation: &Situation) -> Self {
        let station = course.locate(situation.me).station;
        Self {
            habits: vec![Habit::new(course); situation.cars.len()],
            rivals: Vec::new(),
            manoeuvre: Manoeuvre::RACING_LINE,
            station,
            window: window(course, station),
            random: Xoshiro256PlusPlus::seed_from_u64(situation.me.slot as u64),
        }
    }

    /// Watches the other cars. It must be called on every tick, even when the car is not racing.
    pub fn watch(&mut self, course: &Course, situation: &Situation) {
        for (car, habit) in situation.cars.iter().zip(&mut self.habits) {
            if car.is_running() && car.entry != situation.me.entry {
                habit.observe(course, car, situation);
            }
        }
    }

    /// What the car should follow now.
    pub fn choose(&mut self, course: &Course, situation: &Situation, grip: f64) -> Target {
        let me = situation.me;
        let place = course.locate(me);
        self.move_on(course, place.station);
        forecast::update(&mut self.rivals, course, situation, &self.habits, &place);
        let slope = place.drift * self.step_length(&place) / place.speed.max(0.3 * me.speed);
        let is_lost = self.is_lost(&place, slope);
        if self.rivals.is_empty() && !is_lost && self.manoeuvre.is_on_line() {
            self.manoeuvre = Manoeuvre::RACING_LINE;
            return Target::alone(course.line.deviation(me));
        }

        let scene = Scene {
            course,
            window: &self.window,
            rivals: &self.rivals,
            fraction: place.fraction,
            speed: me.speed,
            grip: (1.0 - grip_reserve(me, &self.rivals)) * grip,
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
        let preference = if situation.settings.grid.len() == 1 { HOMING } else { STEADINESS };
        contest.enter(contest.leader().merged(length), -preference);
        contest.polish(VARIATIONS, &mut self.random);
        if !self.rivals.is_empty() && (situation.tick + me.entry as u64).is_multiple_of(PASS_PERIOD)
        {
            let pass = try_pass(&scene, &contest.leader(), &mut self.random);
            contest.enter(pass, STEADINESS);
        }
        let Some((manoeuvre, verdict)) = contest.best else {
            return Target::alone(course.line.deviation(me));
        };
        self.manoeuvre = manoeuvre;
        Target {
            path: verdict.nodes[0].deviation(&verdict.nodes[1], me),
            max_acceleration: verdict.max_acceleration,
        }
    }

    fn move_on(&mut self, course: &Course, station: usize) {
        match course.lead(self.station, station) {
            0 => return,
            lead @ 1..=4 => {
                for ahead in 0..lead as usize {
                    self.manoeuvre
                        .advance(&course.stations[course.index(self.station, HORIZON - 1 + ahead)]);
                }
            }
            _ => self.manoeuvre = Manoeuvre::RACING_LINE,
        }
        (self.station, self.window) = (station, window(course, station));
    }

    /// The distance along the line that one station takes, at the car's offset.
    fn step_length(&self, place: &Place) -> f64 {
        self.window[1].point(place.offset).distance(self.window[2].point(place.offset))
    }

    /// Whether the car is too far from its manoeuvre for the controller to make up the difference.
    fn is_lost(&self, place: &Place, slope: f64) -> bool {
        let [before, from, to, after, ..] = self.manoeuvre.offsets;
        let planned_slope =
            0.5 * ((to - before) * (1.0 - place.fraction) + (after - from) * place.fraction);
        let (error, slope_error) =
            (place.offset - from - place.fraction * (to - from), slope - planned_slope);
        let is_going_left = error + 2.0 * slope_error > 0.0;
        let is_wall_near =
            self.window.iter().zip(self.manoeuvre.offsets).take(8).skip(1).any(|(road, offset)| {
                let room = if is_going_left { road.high - offset } else { offset - road.low };
                room < WALL_NEAR
            });
        error.abs() + 2.0 * slope_error.abs() > if is_wall_near { LOST_BY_WALL } else { LOST }
    }
}

/// The cheapest manoeuvre so far.
struct Contest<'a> {
    scene: &'a Scene<'a>,
    best: Option<(Manoeuvre, Verdict)>,
}

impl Contest<'_> {
    fn leader(&self) -> Manoeuvre {
        self.best.map_or(Manoeuvre::RACING_LINE, |(manoeuvre, _)| manoeuvre)
    }

    /// Tries so many variations of the leader.
    fn polish(&mut self, tries: usize, random: &mut Xoshiro256PlusPlus) {
        for _ in 0..tries {
            self.enter(self.leader().vary(self.scene.window, random), STEADINESS);
        }
    }

    /// Lets a manoeuvre take the lead if it is cheaper by `margin` seconds.
    fn enter(&mut self, manoeuvre: Manoeuvre, margin: f64) {
        let bound = self.best.as_ref().map_or(f64::INFINITY, |(_, verdict)| verdict.cost - margin);
        if let Some(verdict) = self.scene.judge(&manoeuvre, bound) {
            self.best = Some((manoeuvre, verdict));
        }
    }
}

/// The best way found round one side of a rival. It is polished before it meets the current
/// manoeuvre, which has had many ticks of that.
fn try_pass(scene: &Scene, current: &Manoeuvre, random: &mut Xoshiro256PlusPlus) -> Manoeuvre {
    // The nearer of two draws.
    let [first, second] = [(); 2].map(|()| random.random_range(0..scene.rivals.len()));
    let (rival, side) =
        (&scene.rivals[first.min(second)], if random.random() { 1.0 } else { -1.0 });
    let mut contest = Contest { scene, best: None };
    let meeting = Manoeuvre::meeting(rival, scene.window);
    for draft in 0..PASS_DRAFTS {
        let draft = match meeting {
            Some(station) if draft % 3 > 0 => {
                current.swerve(rival, station, side, scene.window, random)
            }
            _ => current.round(rival, side, scene.window, random),
        };
        contest.enter(draft, 0.0);
    }
    contest.polish(PASS_VARIATIONS, random);
    contest.leader()
}

fn window(course: &Course, station: usize) -> Window {
    let first = course.index(station, course.stations.len() - 1);
    std::array::from_fn(|ahead| course.stations[course.index(first, ahead)])
}

fn grip_reserve(me: &Car, rivals: &[Forecast]) -> f64 {
    let gap = |rival: &Forecast| rival.at(0.0).position.distance(me.position) - model::CAR_LENGTH;
    let nearest = rivals.iter().map(gap).fold(NUDGE_RANGE, f64::min).max(0.0);
    GRIP_RESERVE + NUDGE_RESERVE * (1.0 - nearest / NUDGE_RANGE)
}

/// The share of drag that is left in the deepest slipstream that the car may find itself in.
fn braking_drag_share(me: &Car, rivals: &[Forecast], place: &Place, station: &Station) -> f64 {
    let share = |rival: &Forecast| {
        let gap = (rival.at(0.0).lead - place.fraction) * station.length;
        if gap > 0.0 { (gap / me.speed).clamp(0.15, 1.0) } else { 1.0 }
    };
    rivals.iter().map(share).product()
}
