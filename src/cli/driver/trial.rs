//! The trials of `driver check`. Each runs a session or two and comes to a [`Finding`].

use std::sync::Arc;

use serde::Serialize;

use super::Stopwatch;
use crate::cli::interrupt;
use crate::driver::{Abort, Driver, Novice, Plan};
use crate::meeting::{CarResult, Outcome, Session};
use crate::sim::model::{TANK, TICK};
use crate::sim::{Car, Retirement, RoadPosition, Settings, SetupError, Status};
use crate::track::Track;

/// The fuel trial starts with this many laps' worth and this reserve, and needs half as much again.
const FUEL_LAPS: f64 = 3.0;
const FUEL_RESERVE: f64 = 12.0;
const MAX_FUEL_TRIAL_LAPS: u32 = 200;
/// More than a few light touches.
const TOLERATED_DAMAGE: u32 = 1000;
/// A car is back from the grass when it is on the road at this speed.
const RACING_SPEED: f64 = 25.0;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Advice,
    /// The protocol was broken.
    Failed,
}

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub verdict: Verdict,
    pub detail: String,
}

/// Praise or advice.
type Remark = (Verdict, String);

/// What ends the check early.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    /// The driver broke the protocol.
    #[error("{detail}")]
    Breach { kind: BreachKind, tick: u64, detail: String },
    #[error(transparent)]
    Abort(#[from] Abort),
    #[error(transparent)]
    Setup(#[from] SetupError),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BreachKind {
    Late,
    NotFinite,
    Other,
}

pub struct Examiner {
    pub track: Arc<Track>,
    pub plan: Arc<dyn Plan>,
    /// Of the plain run, with the driver as entry 0.
    pub settings: Settings,
    pub findings: Vec<Finding>,
}

impl Examiner {
    /// Runs the trials, up to the first that the driver fails.
    pub fn examine(&mut self) -> Result<(), Halt> {
        let mut drivers = self.fresh();
        let stopwatch = Stopwatch::attach(&mut drivers);
        let (mut ticks, mut out_of_range, mut fuel_burnt) = (0, 0, 0.0);
        let plain = self.run(&mut drivers, self.settings.clone(), |session| {
            let car = &session.sim().cars()[0];
            let (alpha, vc) = (car.request.alpha, car.request.vc);
            out_of_range += u32::from(alpha.abs() > 1.0 || (vc < 0.0 && car.speed > 20.0));
            (ticks, fuel_burnt) = (session.sim().tick(), car.fuel_burnt);
            true
        });
        drop(drivers);
        let times = stopwatch.times()[0];
        let started = ok(format!("the first answer took {:.1?}", times.first));
        let answered = ok(format!("{ticks} ticks, the slowest in {:.1?}", times.slowest));
        let plain = match plain {
            Ok(plain) => plain,
            Err(halt @ Halt::Breach { kind, tick, .. })
                if tick > 0 || kind == BreachKind::NotFinite =>
            {
                self.note("starts", Ok(started))?;
                let is_late = kind == BreachKind::Late;
                return self.note(
                    if is_late { "answers in time" } else { "keeps to the protocol" },
                    Err(halt),
                );
            }
            Err(halt) => return self.note("starts", Err(halt)),
        };
        self.note("starts", Ok(started))?;
        self.note("answers in time", Ok(answered))?;
        self.note("answers in range", Ok(judge_range(out_of_range, ticks)))?;
        self.note("laps", Ok(judge_laps(&plain)))?;
        self.note("gives the same laps twice", self.repeat(&plain))?;
        self.note("recovers from the grass", self.grass())?;
        self.note("stops for fuel", self.fuel(&plain, fuel_burnt))?;
        self.note("races again, in traffic", self.traffic())?;
        let pace = TICK / times.mean().as_secs_f64().max(1e-9);
        let cost = format!("{:.1?}, which is {pace:.0} times real time", times.mean());
        self.note("cost of a tick", Ok(ok(cost)))
    }

    fn note(&mut self, check: &'static str, outcome: Result<Remark, Halt>) -> Result<(), Halt> {
        let (check, (verdict, detail)) = match &outcome {
            Ok(remark) => (check, remark.clone()),
            Err(Halt::Breach { kind, detail, .. }) => {
                let check =
                    if *kind == BreachKind::NotFinite { "sends finite numbers" } else { check };
                (check, (Verdict::Failed, detail.clone()))
            }
            Err(_) => return outcome.map(drop),
        };
        self.findings.push(Finding { check, verdict, detail });
        outcome.map(drop)
    }

    fn fresh(&self) -> Vec<Box<dyn Driver>> {
        vec![Arc::clone(&self.plan).driver()]
    }

    /// Runs a session for as long as `watch`, which is called before each tick, says to go on.
    fn run(
        &self,
        drivers: &mut [Box<dyn Driver>],
        settings: Settings,
        mut watch: impl FnMut(&mut Session) -> bool,
    ) -> Result<CarResult, Halt> {
        let names = settings.briefing.names.clone();
        let mut session = Session::new(Arc::clone(&self.track), settings, drivers)?;
        let has_retired =
            |session: &Session| matches!(session.sim().cars()[0].status, Status::Retired(_));
        while !session.is_over() && !has_retired(&session) && watch(&mut session) {
            if interrupt::requested() {
                return Err(Abort::Stopped.into());
            }
            session.step();
        }
        session.check()?;
        let car = &session.sim().cars()[0];
        let result = session.result(&names, 0).cars.swap_remove(car.place);
        match car.status {
            Status::Retired(why @ (Retirement::DriverFailed | Retirement::BadControls)) => {
                let reason = result.reason.unwrap_or_else(|| format!("{why}, after the finish"));
                Err(breach(&reason, session.sim().tick() - 1, car))
            }
            _ => Ok(result),
        }
    }

    fn repeat(&self, plain: &CarResult) -> Result<Remark, Halt> {
        let again = self.run(&mut self.fresh(), self.settings.clone(), |_| true)?;
        Ok(if again == *plain {
            ok("a second run was the same to the last digit")
        } else {
            advice("a second run differed; use no clock, and seed any random numbers")
        })
    }

    /// Sets the car down beside the start, on each side in turn.
    fn grass(&self) -> Result<Remark, Halt> {
        let width = self.track.width();
        let mut seconds: f64 = 0.0;
        for (side, to_right) in [("right", -15.0), ("left", width + 15.0)] {
            let is_racing = |car: &Car| !car.road.is_off_road() && car.speed > RACING_SPEED;
            let mut back_after = None;
            self.run(&mut self.fresh(), self.settings.clone(), |session| {
                let (tick, time) = (session.sim().tick(), session.sim().time());
                let car = session.sim_mut().car_mut(0);
                if tick == 1 {
                    car.place(&self.track, car.road.distance, to_right, car.speed);
                }
                back_after = (tick > 1 && is_racing(car)).then_some(time);
                back_after.is_none()
            })?;
            let Some(time) = back_after else {
                return Ok(advice(format!(
                    "it did not come back from the {side}; see `recovery`, or `stuck` in C++"
                )));
            };
            seconds = seconds.max(time);
        }
        Ok(ok(format!("it was back from either side within {seconds:.1} s")))
    }

    fn fuel(&self, plain: &CarResult, fuel_burnt: f64) -> Result<Remark, Halt> {
        let appetite = fuel_burnt / plain.laps as f64;
        let fuel = FUEL_LAPS * appetite + FUEL_RESERVE;
        let laps = (1.5 * fuel / appetite).ceil() as u32;
        let settings = Settings { laps, fuel: Some(fuel), ..self.settings.clone() };
        let is_possible = plain.status == Outcome::Finished
            && laps <= MAX_FUEL_TRIAL_LAPS
            && fuel <= TANK
            && self.track.pit().defect(self.track.length()).is_none();
        if !is_possible {
            return Ok(advice("not tried: it takes laps at racing speed, and a working pit lane"));
        }
        let car = self.run(&mut self.fresh(), settings, |_| true)?;
        let task = format!("{laps} laps from {fuel:.0} lb");
        Ok(match (car.reason, car.pit_stops) {
            (None, stops) => ok(format!("it finished {task}; stops: {stops}")),
            (Some(reason), 0) => advice(format!("it never stopped in {task}: {reason}")),
            (Some(reason), _) => advice(format!("it stopped, but did not do {task}: {reason}")),
        })
    }

    /// Two races for one process, the second from the back. As in RARS, the field stays the same.
    fn traffic(&self) -> Result<Remark, Halt> {
        let mut drivers = self.fresh();
        drivers.push(Box::new(Novice::default()));
        let mut settings = Settings { entries: 2, grid: vec![0, 1], ..self.settings.clone() };
        settings.briefing.names.push("novice".into());
        self.run(&mut drivers, settings.clone(), |_| true)?;
        settings.grid.reverse();
        let car = self.run(&mut drivers, settings, |_| true)?;
        let place = if car.place == 1 { "ahead of" } else { "behind" };
        let summary = format!("it ended {place} novice, with damage {}", car.damage);
        Ok(match car.reason {
            Some(reason) => advice(format!("it retired: {reason}")),
            None if car.damage > TOLERATED_DAMAGE => advice(summary + "; see `nearby`"),
            None => ok(summary),
        })
    }
}

/// Sorts a retirement by its reason, and adds where the car was.
fn breach(reason: &str, tick: u64, car: &Car) -> Halt {
    // What follows a quotation mark is the driver's own text.
    let words = reason.split('\'').next().unwrap_or_default();
    let kinds = [("NaN", BreachKind::NotFinite), ("timed out", BreachKind::Late)];
    let kind = kinds.into_iter().find(|(sign, _)| words.contains(sign));
    let RoadPosition { segment, distance, to_right, .. } = car.road;
    let place = format!(
        "in segment {segment}, {distance:.0} ft past the line and {to_right:.0} ft from the right wall, at {:.0} ft/s",
        car.speed
    );
    let detail = match reason {
        _ if reason.starts_with("at start-up") => reason.to_owned(),
        _ if reason.starts_with("on tick") => format!("{reason}; the car was {place}"),
        _ => format!("on tick {tick}, {reason}; the car was {place}"),
    };
    Halt::Breach { kind: kind.map_or(BreachKind::Other, |(_, kind)| kind), tick, detail }
}

fn judge_range(out_of_range: u32, ticks: u64) -> Remark {
    if out_of_range == 0 {
        return ok("alpha stayed within ±1, and vc was never negative at speed");
    }
    advice(format!(
        "on {out_of_range} of {ticks} ticks alpha was beyond ±1 rad, or vc negative at speed, and \
         was cut back"
    ))
}

fn judge_laps(car: &CarResult) -> Remark {
    let summary = format!(
        "{} laps, the best at {:.1} mph, with damage {}",
        car.laps,
        car.best_mph.unwrap_or_default(),
        car.damage
    );
    match &car.reason {
        Some(reason) => advice(format!("it retired after {} laps: {reason}", car.laps)),
        None if car.damage > TOLERATED_DAMAGE => advice(summary + "; it leaves the road"),
        None => ok(summary),
    }
}

fn ok(detail: impl Into<String>) -> Remark {
    (Verdict::Ok, detail.into())
}

fn advice(detail: impl Into<String>) -> Remark {
    (Verdict::Advice, detail.into())
}
