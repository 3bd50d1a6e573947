//! The trials. In each, the driver is entry 0.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Finding, Halt, LAPS};
use crate::driver::{Entrant, Novice, Plan, built_in};
use crate::meeting::{CarResult, Length, Outcome, Regulations};
use crate::session::{
    Flow, GO_ON, Observer, Session, SessionError, SessionSetup, Stopwatch, briefing_of,
};
use crate::sim::model::{TANK, TICK};
use crate::sim::{Retirement, Simulator, Status};
use crate::stop::StopToken;
use crate::track::Track;

pub const STARTS: &str = "starts";
pub const IN_TIME: &str = "answers in time";
pub const PROTOCOL: &str = "keeps to the protocol";

/// The fuel trial starts with this many laps' worth and this reserve, and needs half as much again.
const FUEL_LAPS: f64 = 3.0;
const FUEL_RESERVE: f64 = 12.0;
const MAX_FUEL_TRIAL_LAPS: u32 = 200;
/// More than a few light touches.
const TOLERATED_DAMAGE: u32 = 1000;
/// A car is back from the grass when it is on the road at this speed.
const RACING_SPEED: f64 = 25.0;
const HAS_ROOM: &str = "the track was found to have room for two cars";

pub struct Trials<'a> {
    pub entrant: &'a dyn Entrant,
    pub plan: Arc<dyn Plan>,
    pub track: &'a Arc<Track>,
    pub stop: &'a StopToken,
}

impl Trials<'_> {
    pub(super) fn run_all(&self, findings: &mut Vec<Finding>) -> Result<(), Halt> {
        let (mut ticks, mut out_of_range, mut fuel_burnt) = (0, 0, 0.0);
        let mut count = |sim: &Simulator| {
            let car = &sim.cars()[0];
            let (alpha, vc) = (car.request.alpha, car.request.vc);
            out_of_range += u32::from(alpha.abs() > 1.0 || (vc < 0.0 && car.speed > 20.0));
            (ticks, fuel_burnt) = (sim.tick(), car.fuel_burnt);
            GO_ON
        };
        let mut stopwatch = Stopwatch::default();
        let plain =
            self.run(PROTOCOL, &mut self.alone(LAPS, None), vec![&mut stopwatch, &mut count]);
        let time = stopwatch.time(0);
        if ticks > 1 {
            findings.push(Finding::ok(STARTS, format!("the first answer took {:.1?}", time.first)));
        }
        let plain = plain?;
        let slowest = format!("{ticks} ticks, the slowest in {:.1?}", time.slowest);
        findings.extend([Finding::ok(IN_TIME, slowest), range(out_of_range, ticks), laps(&plain)]);
        findings.push(self.repeat(&plain)?);
        findings.push(self.grass()?);
        findings.push(self.fuel(&plain, fuel_burnt)?);
        findings.push(self.traffic()?);
        let pace = TICK / time.mean().as_secs_f64().max(1e-9);
        let cost = format!("{:.1?}, which is {pace:.0} times real time", time.mean());
        findings.push(Finding::ok("cost of a tick", cost));
        Ok(())
    }

    /// A race with steady grip, alone or against novice.
    fn setup(&self, cars: usize, laps: u32, fuel_lb: Option<f64>) -> SessionSetup {
        let novice = built_in("novice").expect("it is built in");
        let briefing = briefing_of(&[self.entrant, &novice][..cars]);
        let length = Length::Laps(laps);
        let regulations = Regulations { length, fuel_lb, ..Regulations::time_trial() };
        SessionSetup::new(self.track, &regulations, briefing, 0)
    }

    /// A race for a new process, by itself.
    fn alone(&self, laps: u32, fuel: Option<f64>) -> Session<'static> {
        let SessionSetup { track, settings, .. } = self.setup(1, laps, fuel);
        Session::owning(track, settings, vec![Arc::clone(&self.plan).driver()]).expect(HAS_ROOM)
    }

    /// Runs a session until it is over, the car retires or an observer breaks off.
    fn run(
        &self,
        check: &'static str,
        session: &mut Session,
        observers: Vec<&mut dyn Observer>,
    ) -> Result<CarResult, Halt> {
        let mut retirement =
            |sim: &Simulator| until(matches!(sim.cars()[0].status, Status::Retired(_)));
        let mut observers: Vec<_> =
            observers.into_iter().map(|it| it as &mut dyn Observer).collect();
        observers.push(&mut retirement);
        if let Err(SessionError::Abort(abort)) = session.run_with(&mut observers, self.stop) {
            return Err(Halt::Abort(abort));
        }
        let (car, tick) = (&session.sim().cars()[0], session.sim().tick());
        let result =
            session.result(&session.sim().settings().briefing.names, 0).cars.swap_remove(car.place);
        let Status::Retired(why @ (Retirement::DriverFailed | Retirement::BadControls)) =
            car.status
        else {
            return Ok(result);
        };
        let reason = result.reason.unwrap_or_else(|| format!("{why}, after the finish"));
        Err(Halt::Breach(Finding::breach(check, &reason, tick - 1, car)))
    }

    fn repeat(&self, plain: &CarResult) -> Result<Finding, Halt> {
        let check = "gives the same laps twice";
        Ok(if self.run(check, &mut self.alone(LAPS, None), Vec::new())? == *plain {
            Finding::ok(check, "a second run was the same to the last digit")
        } else {
            Finding::advice(
                check,
                "a second run differed; use no clock, and seed any random numbers",
            )
        })
    }

    /// Sets the car down beside the start, on each side in turn.
    fn grass(&self) -> Result<Finding, Halt> {
        let (check, mut seconds) = ("recovers from the grass", 0_f64);
        for (side, to_right) in [("right", -15.0), ("left", self.track.width() + 15.0)] {
            let mut session = self.alone(LAPS, None);
            self.run(check, &mut session, vec![&mut |_: &Simulator| until(true)])?;
            let car = session.sim_mut().car_mut(0);
            car.place(self.track, car.road.distance, to_right, car.speed);
            let mut back_after = None;
            let mut watch = |sim: &Simulator| {
                let car = &sim.cars()[0];
                let is_back = !car.road.is_off_road() && car.speed > RACING_SPEED;
                back_after = is_back.then_some(sim.time());
                until(is_back)
            };
            self.run(check, &mut session, vec![&mut watch])?;
            let Some(time) = back_after else {
                let detail = format!(
                    "it did not come back from the {side}; see `recovery`, or `stuck` in C++"
                );
                return Ok(Finding::advice(check, detail));
            };
            seconds = seconds.max(time);
        }
        Ok(Finding::ok(check, format!("it was back from either side within {seconds:.1} s")))
    }

    fn fuel(&self, plain: &CarResult, fuel_burnt: f64) -> Result<Finding, Halt> {
        let (check, fuel_per_lap) = ("stops for fuel", fuel_burnt / plain.laps as f64);
        let fuel = FUEL_LAPS * fuel_per_lap + FUEL_RESERVE;
        let laps = (1.5 * fuel / fuel_per_lap).ceil() as u32;
        let is_possible = plain.status == Outcome::Finished
            && laps <= MAX_FUEL_TRIAL_LAPS
            && fuel <= TANK
            && self.track.pit().defect(self.track.length()).is_none();
        if !is_possible {
            let detail = "not tried: it takes laps at racing speed, and a working pit lane";
            return Ok(Finding::advice(check, detail));
        }
        let car = self.run(check, &mut self.alone(laps, Some(fuel)), Vec::new())?;
        let task = format!("{laps} laps from {fuel:.0} lb");
        Ok(match (car.reason, car.pit_stops) {
            (None, stops) => Finding::ok(check, format!("it finished {task}; stops: {stops}")),
            (Some(why), 0) => Finding::advice(check, format!("it never stopped in {task}: {why}")),
            (Some(why), _) => {
                Finding::advice(check, format!("it stopped, but did not do {task}: {why}"))
            }
        })
    }

    /// Two races for one process, the second from the back. As in RARS, the field stays the same.
    fn traffic(&self) -> Result<Finding, Halt> {
        let check = "races again, in traffic";
        let mut drivers = [Arc::clone(&self.plan).driver(), Box::new(Novice::default())];
        let mut race = |grid| {
            let mut setup = self.setup(2, LAPS, None);
            setup.settings.grid = grid;
            self.run(check, &mut setup.start(&mut drivers).expect(HAS_ROOM), Vec::new())
        };
        race(vec![0, 1])?;
        let car = race(vec![1, 0])?;
        let place = if car.place == 1 { "ahead of" } else { "behind" };
        let summary = format!("it ended {place} novice, with damage {}", car.damage);
        Ok(match car.reason {
            Some(reason) => Finding::advice(check, format!("it retired: {reason}")),
            None if car.damage > TOLERATED_DAMAGE => {
                Finding::advice(check, summary + "; see `nearby`")
            }
            None => Finding::ok(check, summary),
        })
    }
}

fn until(is_done: bool) -> Flow {
    if is_done { Ok(ControlFlow::Break(())) } else { GO_ON }
}

fn range(out_of_range: u32, ticks: u64) -> Finding {
    let check = "answers in range";
    if out_of_range == 0 {
        return Finding::ok(check, "alpha stayed within ±1, and vc was never negative at speed");
    }
    let excess = "alpha was beyond ±1 rad, or vc negative at speed, and was cut back";
    Finding::advice(check, format!("on {out_of_range} of {ticks} ticks {excess}"))
}

fn laps(CarResult { laps, best_mph, damage, reason, .. }: &CarResult) -> Finding {
    let best = best_mph.unwrap_or_default();
    let summary = format!("{laps} laps, the best at {best:.1} mph, with damage {damage}");
    match reason {
        Some(reason) => Finding::advice("laps", format!("it retired after {laps} laps: {reason}")),
        None if *damage > TOLERATED_DAMAGE => {
            Finding::advice("laps", summary + "; it leaves the road")
        }
        None => Finding::ok("laps", summary),
    }
}
