//! The car's plan for the next few seconds, and the ways of varying a plan.

use rand::RngExt;

use super::encounter::SearchContext;
use super::following;
use super::forecast::Forecast;
use super::route::{HORIZON, STEP, Station, Stations};
use crate::sim::math::{greater, lesser};

pub type SearchRng = rand::rngs::Xoshiro256PlusPlus;

/// The last station that it is too late to change.
const COMMITTED: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Manoeuvre {
    /// Feet to the left of the racing line, at each station.
    pub offsets: [f64; HORIZON],
    /// Feet to leave behind a car in the way, on top of the safe gap.
    pub extra_gap: f64,
    /// The car holds back until this station, by this many ft/s².
    pub lift_until: usize,
    pub lift: f64,
}

impl Manoeuvre {
    pub const RACING_LINE: Self =
        Self { offsets: [0.0; HORIZON], extra_gap: 0.0, lift_until: 0, lift: 0.0 };

    pub fn is_on_line(&self) -> bool {
        self.offsets.iter().all(|offset| offset.abs() < 0.02)
    }

    /// Drops the first station, and adds a last one that eases towards the line.
    pub fn advance(&mut self, last: &Station) {
        let [.., before, end] = self.offsets;
        self.offsets.rotate_left(1);
        self.offsets[HORIZON - 1] = last.on_road(1.7 * end - 0.7225 * before);
        self.lift_until = self.lift_until.saturating_sub(1);
    }

    /// Starts from where the car really is: at this `offset` and `slope`, a `fraction` past station 1.
    pub fn restart(&mut self, offset: f64, slope: f64, fraction: f64, length: usize) {
        let start: [f64; COMMITTED + 1] =
            std::array::from_fn(|station| offset + slope * (station as f64 - 1.0 - fraction));
        self.offsets[..=COMMITTED].copy_from_slice(&start);
        let end = (COMMITTED + length).min(HORIZON - 2);
        self.connect(COMMITTED, end, self.offsets[end], self.offsets[end + 1] - self.offsets[end]);
    }

    /// The way straight back to the racing line, over `length` stations.
    pub fn merged(&self, length: usize) -> Self {
        let mut merged =
            Self { offsets: self.offsets, extra_gap: self.extra_gap, ..Self::RACING_LINE };
        merged.move_to(COMMITTED, length, 0.0);
        merged
    }

    /// A random way of getting to one `side` of a rival, 1 for its left, and back to the line.
    pub fn overtake(
        &self,
        rival: &Forecast,
        side: f64,
        context: &SearchContext,
        random: &mut SearchRng,
    ) -> Self {
        let (window, params) = (context.window, &context.route.params);
        let mut new = Self { offsets: self.offsets, ..Self::RACING_LINE };
        let from = if random.random_bool(0.6) {
            COMMITTED
        } else {
            random.random_range(COMMITTED..HORIZON / 2)
        };
        let length = random.random_range(6..20);
        let arrival = from + length;
        let target = rival.before(arrival as f64 * STEP).offset
            + side
                * random.random_range(
                    params.passing_room..params.passing_room + params.passing_room_spread,
                );
        new.move_to(from, length, window[arrival].on_road(target));
        new.move_to(arrival + random.random_range(0..20), random.random_range(8..28), 0.0);
        new.keep_on_road(window, random.random_range(6..16));
        new
    }

    /// A random swerve to one `side` of an obstacle, which is met at a `station`.
    pub fn swerve(
        &self,
        obstacle: &Forecast,
        station: usize,
        side: f64,
        context: &SearchContext,
        random: &mut SearchRng,
    ) -> Self {
        let (window, params) = (context.window, &context.route.params);
        let mut new = self.merged(random.random_range(6..HORIZON - 4));
        let seen = obstacle.before((station - 1) as f64 * STEP);
        let berth = following::berth(window[station].speed - seen.speed, obstacle.doubt, params);
        let room = params.passing_room
            ..(params.passing_room + params.passing_room_spread).max(1.2 * berth);
        let target = window[station].on_road(seen.offset + side * random.random_range(room));
        let reach = random.random_range(8..HORIZON).min(station - COMMITTED);
        new.add_bump(station as f64, reach as f64, target - new.offsets[station]);
        new.keep_on_road(window, random.random_range(6..16));
        new
    }

    /// The station at which the car would meet a rival that is so slow as to be an obstacle.
    pub fn meeting_station(rival: &Forecast, context: &SearchContext) -> Option<usize> {
        let (window, params) = (context.window, &context.route.params);
        (COMMITTED + 2..HORIZON).find(|&station| {
            let seen = rival.before((station - 1) as f64 * STEP);
            seen.station <= station
                && seen.distance > 0.0
                && seen.speed < params.crawling_pace * window[station].speed
        })
    }

    /// A random neighbour of this manoeuvre.
    #[inline(always)]
    pub fn vary(&self, context: &SearchContext, random: &mut SearchRng) -> Self {
        let (window, params) = (context.window, &context.route.params);
        let mut new = *self;
        let from = if random.random_bool(0.4) {
            COMMITTED
        } else {
            random.random_range(COMMITTED..HORIZON - 8)
        };
        let length = random.random_range(4..24);
        // Mostly small, against the offset that some 10 ft/s² would reach in that length.
        let size =
            3.0 * (length as f64 * STEP).powi(2) * random.random_range(-1.0..1.0_f64).powi(3);
        match random.random_range(0..20) {
            0..9 => new.add_bump(
                from as f64 + 0.7 * length as f64,
                0.7 * length as f64,
                params.bump_size * size,
            ),
            9..11 => new.add_step(from, length, size),
            11..13 => new.relax(from, length),
            13..15 => new.shrink(from, length, random.random_range(-0.2..0.5)),
            15 => new.move_to(from, length, 0.0),
            16 => new.move_to(from, length, self.offsets[(from + length).min(HORIZON - 1)] + size),
            17 => new.extra_gap = random.random_range(-20.0..30.0_f64).max(0.0),
            _ => {
                (new.lift_until, new.lift) = (
                    random.random_range(0..24_usize).saturating_sub(9),
                    random.random_range(0.0..params.max_lift),
                )
            }
        }
        new.keep_on_road(window, random.random_range(4..14));
        new
    }

    /// How far beyond the road an offset is, to the left.
    #[inline(always)]
    pub fn excess(offset: f64, road: &Station) -> f64 {
        offset - greater(lesser(offset, road.high), road.low)
    }

    /// Bends the path back at its worst excursions from the road.
    #[inline(always)]
    pub fn keep_on_road(&mut self, window: &Stations, reach: usize) {
        for _ in 0..3 {
            let (mut worst, mut place) = (0.0_f64, 0);
            let path = self.offsets.iter().zip(window).enumerate();
            for (station, (&offset, road)) in path.take(HORIZON).skip(COMMITTED + 2) {
                let excess = Self::excess(offset, road);
                if excess.abs() > worst.abs() {
                    (worst, place) = (excess, station);
                }
            }
            if worst.abs() < 0.05 {
                break;
            }
            self.add_bump(place as f64, reach.min(place - COMMITTED) as f64, -worst);
        }
    }

    /// Leaves the path at `from`, reaches the offset `target` in `length` stations, and holds it.
    fn move_to(&mut self, from: usize, length: usize, target: f64) {
        if from < HORIZON {
            self.connect(from, from + length, target, 0.0);
            self.offsets[(from + length).min(HORIZON)..].fill(target);
        }
    }

    /// Joins the path at `from` to an offset and slope at `to`, by a cubic.
    fn connect(&mut self, from: usize, to: usize, offset: f64, slope: f64) {
        let (start, length) = (self.offsets[from], (to - from) as f64);
        let (first, last) = ((start - self.offsets[from - 1]) * length, slope * length);
        let rise = offset - start;
        for station in from + 1..to.min(HORIZON) {
            let t = (station - from) as f64 / length;
            self.offsets[station] = start
                + t * (first
                    + t * (3.0 * rise - 2.0 * first - last + t * (first + last - 2.0 * rise)));
        }
    }

    /// Smooths the kinks that earlier changes have left in a stretch.
    fn relax(&mut self, from: usize, length: usize) {
        for _ in 0..4 {
            for station in from + 1..(from + length).min(HORIZON - 2) {
                let [a, b, _, d, e] = [0, 1, 2, 3, 4].map(|step| self.offsets[station + step - 2]);
                self.offsets[station] = (4.0 * (b + d) - a - e) / 6.0;
            }
        }
    }

    /// Brings the rest of the path nearer to the line by a `share`.
    fn shrink(&mut self, from: usize, length: usize, share: f64) {
        for (gone, offset) in self.offsets[from..].iter_mut().enumerate() {
            *offset *= 1.0 - share * smooth_step(lesser(gone as f64 * (1.0 / length as f64), 1.0));
        }
    }

    #[inline(always)]
    fn add_bump(&mut self, centre: f64, reach: f64, height: f64) {
        for (station, offset) in self.offsets.iter_mut().enumerate().skip(COMMITTED + 1) {
            let away = lesser(((station as f64 - centre) * (1.0 / reach)).abs(), 1.0);
            *offset += height * (1.0 - away * away).powi(3);
        }
    }

    fn add_step(&mut self, from: usize, length: usize, height: f64) {
        for (gone, offset) in self.offsets[from..].iter_mut().enumerate() {
            *offset += height * smooth_step(lesser(gone as f64 * (1.0 / length as f64), 1.0));
        }
    }
}

#[inline]
fn smooth_step(t: f64) -> f64 {
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}
