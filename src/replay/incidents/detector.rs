//! Finding incidents, frame by frame.

use glam::DVec2;

use super::passes::PendingPasses;
use super::{Incident, IncidentKind};
use crate::replay::bends::{Bend, bends};
use crate::replay::{CarState, Replay, ReplayHeader, Rerun, Sample};
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH, MAX_DAMAGE, TICK};
use crate::sim::{Car, PitPhase, Simulator, Stage};
use crate::track::{PitLane, Track, mph};

/// A car that is off the road again within this many seconds is on the same trip.
const SAME_TRIP_S: f64 = 1.0;
/// A movie's cars must seem this many feet beyond the wall, as their paths are only estimates.
const MOVIE_MARGIN: f64 = 4.0;

/// Finds incidents by observing every frame of a session after the first, in order.
pub(in crate::replay) struct IncidentDetector {
    /// The incidents found so far, in order of time.
    pub incidents: Vec<Incident>,
    frame: u64,
    /// The previous frame, and each car's velocity on the way to that frame.
    before: Vec<Sample>,
    velocities: Vec<DVec2>,
    /// The simulator's cars on the previous frame.
    cars_before: Vec<Car>,
    passes: PendingPasses,
    track_length: f64,
    bends: Vec<Bend>,
}

/// What happened to a car on one tick. Sets of cars have a bit for each entry.
#[derive(Clone, Copy, Default)]
struct TickFacts {
    damage: u32,
    is_off_road: bool,
    /// The other cars in this car's ongoing contact, and the ones that are new to the contact.
    touched: u64,
    newly_touched: u64,
}

impl IncidentDetector {
    pub fn new(track: &Track, grid: Vec<Sample>) -> Self {
        Self {
            incidents: Vec::new(),
            frame: 0,
            velocities: vec![DVec2::ZERO; grid.len()],
            cars_before: vec![Car::default(); grid.len()],
            before: grid,
            passes: PendingPasses::default(),
            track_length: track.length(),
            bends: bends(track),
        }
    }

    /// Goes through a replay, running its session again for as long as that gives the same race.
    pub fn of(replay: &Replay) -> Self {
        let frame = |frame| (0..replay.cars()).map(|entry| replay.sample(frame, entry)).collect();
        let mut detector = Self::new(&replay.header().track, frame(0));
        let mut rerun = Rerun::new(replay).ok();
        for index in 1..=replay.ticks() {
            rerun.take_if(|rerun| rerun.step(|_| {}).is_err());
            detector.observe(replay.header(), frame(index), rerun.as_ref().map(Rerun::sim));
        }
        detector
    }

    /// Without the simulator, only a contact that does damage is seen.
    pub fn observe(&mut self, header: &ReplayHeader, now: Vec<Sample>, sim: Option<&Simulator>) {
        self.frame += 1;
        let facts: Vec<_> = (0..now.len())
            .map(|entry| match sim {
                Some(sim) => self.measure(sim, entry),
                None => self.estimate(header, &now, entry),
            })
            .collect();
        for (entry, facts) in facts.iter().enumerate() {
            entries_in(facts.newly_touched).for_each(|other| self.start_contact(entry, other));
        }
        for (entry, facts) in facts.iter().enumerate() {
            self.extend_incidents(entry, facts, &now);
            self.note_state(entry, &now[entry]);
        }
        if header.settings.stage == Stage::Race {
            let mut passes = std::mem::take(&mut self.passes);
            let pass = |cars: [usize; 2]| Incident {
                place: Some(now[cars[0]].place.saturating_add(1)),
                ..self.incident(IncidentKind::Pass, &cars)
            };
            for pass in passes.observe(self.frame, [&self.before, &now], pass) {
                self.add(pass);
            }
            self.passes = passes;
        }
        for (velocity, (from, to)) in self.velocities.iter_mut().zip(self.before.iter().zip(&now)) {
            *velocity = (to.position - from.position) / TICK;
        }
        self.before = now;
    }

    /// A car's facts, as the simulator knows them.
    fn measure(&mut self, sim: &Simulator, entry: usize) -> TickFacts {
        let car = &sim.cars()[entry];
        let before = std::mem::replace(&mut self.cars_before[entry], car.clone());
        let (touched, newly_touched) = car.touched_since(&before);
        TickFacts {
            damage: car.damage_taken().saturating_sub(before.damage_taken()),
            is_off_road: car.is_running()
                && car.road.is_off_road()
                && car.pit.phase == PitPhase::None,
            touched,
            newly_touched,
        }
    }

    /// A car's facts, guessed from the frames alone.
    fn estimate(&self, header: &ReplayHeader, now: &[Sample], entry: usize) -> TickFacts {
        let (before, car) = (&self.before[entry], &now[entry]);
        let damage = car.damage.saturating_sub(before.damage);
        let margin = if header.seed.is_none() { MOVIE_MARGIN } else { 0.0 };
        let is_off_road =
            car.state == CarState::Running && is_off_road(&header.track, before, margin);
        let reach = CAR_LENGTH.hypot(CAR_WIDTH) + 1.0;
        let is_near =
            |&other: &usize| other != entry && now[other].position.distance(car.position) < reach;
        let other = (damage > 0 && !is_off_road).then(|| (0..now.len()).find(is_near)).flatten();
        let touched = other.map_or(0, |other| 1 << other);
        TickFacts { damage, is_off_road, touched, newly_touched: touched }
    }

    fn start_contact(&mut self, entry: usize, other: usize) {
        let mut cars = [entry, other];
        cars.sort_by(|&a, &b| self.before[b].speed.total_cmp(&self.before[a].speed));
        let time = self.time();
        let mut of_this_tick = self.incidents.iter().rev().take_while(|known| known.time_s == time);
        if !of_this_tick
            .any(|known| known.entries.contains(&entry) && known.entries.contains(&other))
        {
            let closing = (self.velocities[entry] - self.velocities[other]).length();
            let contact = self.incident(IncidentKind::Contact, &cars);
            self.add(Incident { closing_mph: Some(mph(closing)), ..contact });
        }
    }

    /// Extends the car's contact and its trip off the road, and books its damage to one of the two.
    fn extend_incidents(&mut self, entry: usize, facts: &TickFacts, now: &[Sample]) {
        let (time, mut damage) = (self.time(), facts.damage);
        let distance = |other: &usize| now[*other].position.distance(now[entry].position);
        let nearest = entries_in(facts.touched).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(at) =
            nearest.and_then(|other| self.latest(IncidentKind::Contact, &[entry, other]))
        {
            self.incidents[at].extend_to(time, entry, std::mem::take(&mut damage));
        }
        if facts.is_off_road || damage > 0 {
            let goes_on = |&at: &usize| {
                let trip = &self.incidents[at];
                time <= trip.time_s + trip.duration_s + SAME_TRIP_S
            };
            let at = self.latest(IncidentKind::Off, &[entry]).filter(goes_on);
            let at = at.unwrap_or_else(|| self.add(self.incident(IncidentKind::Off, &[entry])));
            self.incidents[at].extend_to(time, entry, damage);
            if !facts.is_off_road && now[entry].damage == MAX_DAMAGE {
                self.incidents[at].reason = Some("it drove the wrong way".into());
            }
        }
    }

    fn note_state(&mut self, entry: usize, car: &Sample) {
        let time = self.time();
        match (self.before[entry].state, car.state) {
            (CarState::InPitBox, CarState::InPitBox) => {
                if let Some(at) = self.latest(IncidentKind::Stop, &[entry]) {
                    self.incidents[at].extend_to(time, entry, 0);
                }
            }
            (_, CarState::InPitBox) => _ = self.add(self.incident(IncidentKind::Stop, &[entry])),
            (before, CarState::Retired(reason)) if !before.is_retired() && !car.has_finished => {
                let retirement = self.incident(IncidentKind::Retirement, &[entry]);
                self.add(Incident { reason: Some(reason.to_string()), ..retirement });
            }
            _ => {}
        }
    }

    fn time(&self) -> f64 {
        self.frame as f64 * TICK
    }

    /// An incident that begins on this frame.
    fn incident(&self, kind: IncidentKind, entries: &[usize]) -> Incident {
        let distance_ft = self.before[entries[0]].progress.rem_euclid(self.track_length);
        let bend = self.bends.iter().position(|bend| (bend.from..bend.to).contains(&distance_ft));
        Incident {
            time_s: self.time(),
            kind,
            entries: entries.to_vec(),
            damage: vec![0; entries.len()],
            speeds_mph: entries.iter().map(|&entry| mph(self.before[entry].speed)).collect(),
            lap: self.before[entries[0]].laps.saturating_add(1),
            distance_ft,
            corner: bend.map(|index| index + 1),
            duration_s: 0.0,
            closing_mph: None,
            place: None,
            reason: None,
        }
    }

    /// Inserts an incident in order of time, and returns its index.
    fn add(&mut self, incident: Incident) -> usize {
        let at = self.incidents.partition_point(|known| known.time_s <= incident.time_s);
        self.incidents.insert(at, incident);
        at
    }

    fn latest(&self, kind: IncidentKind, entries: &[usize]) -> Option<usize> {
        self.incidents.iter().rposition(|known| {
            known.kind == kind && entries.iter().all(|entry| known.entries.contains(entry))
        })
    }
}

impl Incident {
    fn extend_to(&mut self, time: f64, entry: usize, damage: u32) {
        self.duration_s = time - self.time_s + TICK;
        let own = &mut self.damage[usize::from(self.entries[0] != entry)];
        *own = own.saturating_add(damage);
    }
}

fn entries_in(set: u64) -> impl Iterator<Item = usize> {
    (0..(u64::BITS - set.leading_zeros()) as usize).filter(move |entry| set >> entry & 1 == 1)
}

/// A movie does not say who is pitting, so the ground beside the pit lane counts as road in one.
fn is_off_road(track: &Track, car: &Sample, margin: f64) -> bool {
    let to_right =
        track.segments()[track.segment_at(car.progress).0].measure(car.position).to_right;
    let (lane, lap) = (track.pit(), track.length());
    let place = PitLane::unwrapped(car.progress.rem_euclid(lap), lap);
    let pits = PitLane::unwrapped(lane.entry, lap)..lane.exit_place(lap) + PitLane::MERGE;
    let is_in_pits = margin > 0.0 && pits.contains(&place) && (to_right < 0.0) == (lane.side > 0.0);
    !is_in_pits && !(-margin..=track.width() + margin).contains(&to_right)
}
