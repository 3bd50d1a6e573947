//! The choice of manoeuvre: a local search that compares the current one with a few candidates.

use rand::{RngExt, SeedableRng};

use super::coasting::Coasting;
use super::controller::{self, PathTarget};
use super::encounter::SearchContext;
use super::forecast::{self, Forecast};
use super::guard;
use super::history::DrivingHistory;
use super::lanes::LANES;
use super::manoeuvre::{Manoeuvre, SearchRng};
use super::rejoin::Rejoin;
use super::rival_model::thrust_scale;
use super::rollout::ChosenPath;
use super::route::{HORIZON, Place, Route, STEP, Station, Stations};
use super::trajectory::Trajectories;
use crate::driver::{DebugData, Params, Tyres};
use crate::sim::{Car, Controls, Situation, model};

/// The lengths, in stations, of the ways back that are tried when the car has left its path.
const RESTART_LENGTHS: [usize; 6] = [4, 7, 11, 16, 24, 34];

/// Drives one car through traffic, for one session.
#[derive(Clone)]
pub struct TrafficPlanner {
    /// How the car saves fuel in clear air.
    pub coasting: Coasting,
    rejoin: Rejoin,
    histories: Vec<DrivingHistory>,
    rivals: Vec<Forecast>,
    manoeuvre: Manoeuvre,
    /// The station behind the car, and the stretch of route that starts one station earlier.
    station: usize,
    window: Stations,
    random: SearchRng,
    /// The path to follow, or `None` for the racing line in clear air.
    chosen: Option<ChosenPath>,
    /// The tick of the last choice.
    chosen_on: Option<u64>,
    /// The ticks by which the next search, and the next for a pass, are due.
    search_due: u64,
    pass_due: u64,
}

impl TrafficPlanner {
    pub fn new(route: &Route, situation: &Situation) -> Self {
        let station = route.locate(situation.me).station;
        Self {
            coasting: Coasting::default(),
            rejoin: Rejoin::default(),
            histories: vec![DrivingHistory::new(route); situation.cars.len()],
            rivals: Vec::new(),
            manoeuvre: Manoeuvre::RACING_LINE,
            station,
            window: window(route, station),
            random: SearchRng::seed_from_u64(situation.me.slot as u64),
            chosen: None,
            chosen_on: None,
            search_due: 0,
            pass_due: 0,
        }
    }

    /// Updates the histories of the cars that `filter` picks. Call this on ticks without driving.
    pub fn observe(&mut self, route: &Route, situation: &Situation, filter: impl Fn(&Car) -> bool) {
        for (car, history) in situation.cars.iter().zip(&mut self.histories) {
            if filter(car) && car.is_running() && car.index != situation.me.index {
                history.observe(route, car, situation);
            }
        }
    }

    /// Drives for a tick. A car that `is_homing` tries no pass, and returns to its line.
    pub fn controls(
        &mut self,
        route: &Route,
        situation: &Situation,
        is_homing: bool,
        tyres: &mut Tyres,
    ) -> Controls {
        self.observe(route, situation, |_| true);
        self.rejoin.controls(route, situation, tyres).unwrap_or_else(|| {
            let (me, mut target) = (situation.me, self.choose(route, situation, is_homing));
            if self.chosen.is_none() {
                target.coast(route, me, self.station, &self.coasting);
            }
            let is_guarded = self.chosen.is_some() && situation.settings.grid.len() > 1;
            controller::controls(route, me, &target, is_guarded, tyres)
        })
    }

    /// The path that the car should follow now.
    fn choose(&mut self, route: &Route, situation: &Situation, is_homing: bool) -> PathTarget {
        let (me, params, tick) = (situation.me, &route.params, situation.tick);
        let place = route.locate(me);
        let is_stale = place.station != self.station
            || tick >= self.search_due
            || self.chosen_on.is_none_or(|last| last + 1 != tick);
        self.advance_to(route, place.station);
        self.chosen_on = Some(tick);
        let is_off_plan = self.is_off_plan(&place, me, params);
        if is_stale || is_off_plan {
            self.search_due = tick + params.search_period as u64;
            forecast::update(&mut self.rivals, route, situation, &self.histories, &place);
            if is_homing {
                self.rivals.iter_mut().for_each(|rival| rival.urge = 0.0);
            }
            let is_clear = self.rivals.is_empty() && !is_off_plan && self.manoeuvre.is_on_line();
            if is_clear {
                (self.manoeuvre, self.chosen) = (Manoeuvre::RACING_LINE, None);
            } else {
                self.search(route, situation, &place, is_off_plan, is_homing);
            }
        }
        match &self.chosen {
            Some(ChosenPath { nodes: [from, to], max_acceleration, .. }) => {
                PathTarget { path: from.deviation(to, me), max_acceleration: *max_acceleration }
            }
            None => PathTarget { path: route.line.deviation(me), max_acceleration: f64::INFINITY },
        }
    }

    /// Replaces the manoeuvre by the cheapest that one search finds.
    fn search(
        &mut self,
        route: &Route,
        situation: &Situation,
        place: &Place,
        is_off_plan: bool,
        is_homing: bool,
    ) {
        let (&Situation { me, cars, tick, .. }, params) = (situation, &route.params);
        let gaps = self.rivals.iter().map(|rival| rival.before(0.0).distance);
        let gap = gaps.filter(|&gap| gap > -params.attack_range).reduce(f64::min);
        let context = SearchContext {
            route,
            window: &self.window,
            rivals: &self.rivals,
            fraction: place.fraction,
            speed: me.speed,
            grip: (1.0 - grip_reserve(me, &self.rivals, params)) * route.grip,
            haste: gap.map_or(0.0, |gap| (2.0 - gap / params.haste_range).clamp(0.0, 1.0)),
            headway: headway(me, cars, params),
            thrust_scale: thrust_scale(me),
            drag: model::drag(1.0, me.damage) / me.mass(),
            braking_drag_share: braking_drag_share(me, &self.rivals, place, &self.window[1]),
        };
        let slope = self.slope(place, me);
        let (mut current, random) = (self.manoeuvre, &mut self.random);
        let mut selection = Selection::new(&context);
        if is_off_plan {
            let restart = |index: usize| {
                let mut restarted = [self.manoeuvre, Manoeuvre::RACING_LINE][index % 2];
                let length = RESTART_LENGTHS[index / 2 % RESTART_LENGTHS.len()];
                restarted.restart(place.offset, slope, place.fraction, length);
                restarted.keep_on_road(context.window, 12);
                restarted
            };
            current = selection.best_of(restart(0), 2 * RESTART_LENGTHS.len() - 1, |_, index| {
                (restart(index + 1), 0.0)
            });
        }
        let is_attacking = !is_homing && gap.is_some();
        let pass = (is_attacking && tick >= self.pass_due).then(|| {
            self.pass_due = tick + params.pass_period as u64;
            try_pass(&mut selection, &current, random)
        });
        // The racing line wins ties, so that the car does not leave the line for no gain.
        let preference = if is_homing { params.homing } else { params.steadiness };
        let variations = if is_attacking { params.variations as usize } else { 0 };
        self.manoeuvre = selection.best_of(
            current,
            2 + variations,
            #[inline(always)]
            |leader, index| match (index, pass) {
                (0, _) => (
                    leader.merged(RESTART_LENGTHS[random.random_range(0..RESTART_LENGTHS.len())]),
                    -preference,
                ),
                (1, Some(pass)) => (pass, params.steadiness),
                _ => (leader.vary(&context, random), params.steadiness),
            },
        );
        let offsets = &self.manoeuvre.offsets;
        let offset_at =
            |ahead: f64| offsets[((1.5 + place.fraction + ahead) as usize).min(HORIZON - 1)];
        let most = guard::max_acceleration(route, situation, place, offset_at);
        let max_acceleration = selection.chosen.max_acceleration.min(most);
        self.chosen = Some(ChosenPath { max_acceleration, ..selection.chosen });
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
            let path = stations.clone().map(|at| rival.before((at - 1) as f64 * STEP).position);
            data.points("forecast", path);
        }
    }

    fn advance_to(&mut self, route: &Route, station: usize) {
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

    /// The feet to the left that the car would go in one station, on its present heading.
    fn slope(&self, place: &Place, me: &Car) -> f64 {
        let length =
            self.window[1].point(place.offset).distance(self.window[2].point(place.offset));
        place.drift * length / place.speed.max(0.3 * me.speed)
    }

    /// Whether the car is too far from its manoeuvre for the controller to make up the difference.
    fn is_off_plan(&self, place: &Place, me: &Car, params: &Params) -> bool {
        let slope = self.slope(place, me);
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

/// Finds the cheapest of some manoeuvres, in batches that fill the lanes.
struct Selection<'a> {
    context: &'a SearchContext<'a>,
    paths: Trajectories,
    /// The path of the last winner.
    chosen: ChosenPath,
}

impl<'a> Selection<'a> {
    fn new(context: &'a SearchContext) -> Self {
        Self { context, paths: Trajectories::EMPTY, chosen: ChosenPath::default() }
    }

    /// The best of `leader` and at least `count` candidates. `candidate` makes each one from
    /// the best so far and a running number, and gives the seconds by which the candidate must win.
    fn best_of(
        &mut self,
        mut leader: Manoeuvre,
        count: usize,
        mut candidate: impl FnMut(&Manoeuvre, usize) -> (Manoeuvre, f64),
    ) -> Manoeuvre {
        for first in (0..count).step_by(LANES - 1) {
            let (mut batch, mut handicaps) = ([leader; LANES], [0.0; LANES]);
            crate::simd::vectorised(
                #[inline(always)]
                || {
                    for lane in 1..LANES {
                        (batch[lane], handicaps[lane]) = candidate(&leader, first + lane - 1);
                    }
                },
            );
            let (winner, chosen) = self.context.cheapest(&batch, &handicaps, &mut self.paths);
            (leader, self.chosen) = (batch[winner], chosen);
        }
        leader
    }
}

/// The best pass found on one side of a rival. The pass is refined before it is compared with the
/// current manoeuvre, which many searches have refined.
fn try_pass(selection: &mut Selection, current: &Manoeuvre, random: &mut SearchRng) -> Manoeuvre {
    let context = selection.context;
    let params = &context.route.params;
    // Favour near rivals, by taking the lower of two random indices.
    let [first, second] = [(); 2].map(|()| random.random_range(0..context.rivals.len()));
    let (rival, side) =
        (&context.rivals[first.min(second)], if random.random() { 1.0 } else { -1.0 });
    let meeting = Manoeuvre::meeting_station(rival, context);
    let mut draft = |index: usize| match meeting {
        Some(station) if !index.is_multiple_of(3) => {
            current.swerve(rival, station, side, context, random)
        }
        _ => current.overtake(rival, side, context, random),
    };
    let best = selection
        .best_of(draft(0), params.pass_drafts as usize - 1, |_, index| (draft(index + 1), 0.0));
    selection.best_of(
        best,
        params.pass_variations as usize,
        #[inline(always)]
        |leader, _| (leader.vary(context, random), params.steadiness),
    )
}

fn window(route: &Route, station: usize) -> Stations {
    let first = route.index(station, route.stations.len() - 1);
    std::array::from_fn(|ahead| route.stations[route.index(first, ahead)])
}

fn grip_reserve(me: &Car, rivals: &[Forecast], params: &Params) -> f64 {
    let gap =
        |rival: &Forecast| rival.before(0.0).position.distance(me.position) - model::CAR_LENGTH;
    let nearest = rivals.iter().map(gap).fold(params.nudge_range, f64::min).max(0.0);
    params.grip_reserve + params.nudge_reserve * (1.0 - nearest / params.nudge_range)
}

/// The extra feet to leave behind a rival, which grow with the size of the pack.
fn headway(me: &Car, cars: &[Car], params: &Params) -> f64 {
    let is_near = |car: &&Car| {
        car.is_running() && car.position.distance_squared(me.position) < params.pack_range.powi(2)
    };
    let excess = cars.iter().filter(is_near).count() as f64 - params.pack_size;
    params.pack_headway * me.speed * (excess / 4.0).clamp(0.0, 1.0)
}

/// The share of drag that is left in the deepest slipstream that the car may enter.
fn braking_drag_share(me: &Car, rivals: &[Forecast], place: &Place, station: &Station) -> f64 {
    let share = |rival: &Forecast| {
        let gap = rival.before(0.0).distance - place.fraction * station.length;
        if gap > 0.0 { (gap / me.speed).clamp(0.15, 1.0) } else { 1.0 }
    };
    rivals.iter().map(share).product()
}
