//! The trials. In each, the driver is entry 0.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::finding::{Finding, Grade};
use crate::driver::{Abort, Conditions, Entrant, FailureKind, Novice, Plan, built_in};
use crate::meeting::{CarResult, Length, Outcome, Regulations};
use crate::session::{
    Flow, GO_ON, Observer, Session, SessionError, SessionSetup, Stopwatch, briefing_of,
};
use crate::sim::model::{TANK, TICK};
use crate::sim::{Car, Retirement, RoadPosition, Settings, SetupError, Simulator, Status};
use crate::stop::StopToken;
use crate::track::Track;

const STARTS: &str = "starts";
const IN_TIME: &str = "answers in time";
const PROTOCOL: &str = "keeps to the protocol";

/// The laps of most trials.
const LAPS: u32 = 3;
/// The fuel trial starts with this many laps' worth and this reserve, and needs half as much again.
const FUEL_LAPS: f64 = 3.0;
const FUEL_RESERVE: f64 = 12.0;
const MAX_FUEL_TRIAL_LAPS: u32 = 200;
/// More than a few light touches.
const TOLERATED_DAMAGE: u32 = 1000;
/// A car is back from the grass when it is on the road at this speed.
const RACING_SPEED: f64 = 25.0;
const HAS_ROOM: &str = "the track was found to have room for two cars";

/// What kept the trials from being held. The driver is not to blame.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    /// The track has no room for two cars.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The machine failed.
    #[error(transparent)]
    Abort(#[from] Abort),
}

/// Runs the trials, up to the first that the driver fails or until `stop` is stopped.
pub fn run(
    entrant: &dyn Entrant,
    track: &Arc<Track>,
    stop: &StopToken,
) -> Result<Vec<Finding>, CheckError> {
    Simulator::new(Arc::clone(track), Settings::race(2, LAPS))?;
    let mut findings = Vec::new();
    let Ok(plan) = entrant.plan_until(track, Conditions::default(), true, stop) else {
        return Ok(findings);
    };
    match (DriverTrials { entrant, plan, track, stop }).run_all(&mut findings) {
        Err(Halt::Breach(finding)) => findings.push(finding),
        Err(Halt::Abort(abort)) if abort != Abort::Stopped => return Err(abort.into()),
        _ => {}
    }
    Ok(findings)
}

/// What ends the trials early.
enum Halt {
    Breach(Finding),
    Abort(Abort),
}

struct DriverTrials<'a> {
    entrant: &'a dyn Entrant,
    plan: Arc<dyn Plan>,
    track: &'a Arc<Track>,
    stop: &'a StopToken,
}

impl DriverTrials<'_> {
    fn run_all(&self, findings: &mut Vec<Finding>) -> Result<(), Halt> {
        let (mut ticks, mut out_of_range, mut fuel_burnt) = (0, 0, 0.0);
        let mut count = |sim: &Simulator| {
            let car = &sim.cars()[0];
            let (alpha, vc) = (car.request.alpha, car.request.vc);
            out_of_range += u32::from(alpha.abs() > 1.0 || (vc < 0.0 && car.speed > 20.0));
            (ticks, fuel_burnt) = (sim.tick(), car.fuel_burnt);
            GO_ON
        };
        let mut stopwatch = Stopwatch::default();
        let baseline =
            self.run(PROTOCOL, &mut self.alone(LAPS, None), vec![&mut stopwatch, &mut count]);
        let time = stopwatch.time(0);
        if ticks > 1 {
            findings.push(Finding::ok(STARTS, format!("the first answer took {:.1?}", time.first)));
        }
        let baseline = baseline?;
        let slowest = format!("{ticks} ticks, the slowest in {:.1?}", time.slowest);
        findings.extend([
            Finding::ok(IN_TIME, slowest),
            range(out_of_range, ticks),
            laps(&baseline),
        ]);
        findings.push(self.repeat(&baseline)?);
        findings.push(self.grass()?);
        findings.push(self.fuel(&baseline, fuel_burnt)?);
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
        Err(Halt::Breach(breach(check, result, why, tick - 1, car)))
    }

    fn repeat(&self, baseline: &CarResult) -> Result<Finding, Halt> {
        let check = "gives the same laps twice";
        Ok(if self.run(check, &mut self.alone(LAPS, None), Vec::new())? == *baseline {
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

    fn fuel(&self, baseline: &CarResult, fuel_burnt: f64) -> Result<Finding, Halt> {
        let (check, fuel_per_lap) = ("stops for fuel", fuel_burnt / baseline.laps as f64);
        let fuel = FUEL_LAPS * fuel_per_lap + FUEL_RESERVE;
        let laps = (1.5 * fuel / fuel_per_lap).ceil() as u32;
        let is_possible = baseline.status == Outcome::Finished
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

/// The finding of a car that retired during `check`, filed under the failure's own check if it has one.
fn breach(
    check: &'static str,
    result: CarResult,
    why: Retirement,
    tick: u64,
    car: &Car,
) -> Finding {
    let RoadPosition { segment, distance, to_right, .. } = car.road;
    let place = format!(
        "the car was in segment {segment}, {distance:.0} ft past the line and {to_right:.0} ft \
         from the right wall, at {:.0} ft/s",
        car.speed
    );
    let reason = result.reason.unwrap_or_else(|| format!("{why}, after the finish"));
    // The reason of a failure that Chicane diagnosed gives its tick already.
    let detail = match result.failure.as_ref().map(|failure| failure.tick) {
        Some(None) => reason,
        Some(Some(_)) => format!("{reason}; {place}"),
        None => format!("on tick {tick}, {reason}; {place}"),
    };
    let check = match (why, result.failure.map(|failure| failure.kind)) {
        (Retirement::BadControls, _) | (_, Some(FailureKind::NotFinite)) => "sends finite numbers",
        _ if check != PROTOCOL => check,
        _ if tick == 0 => STARTS,
        (_, Some(FailureKind::TimedOut)) => IN_TIME,
        _ => check,
    };
    Finding { check, grade: Grade::Failed, detail }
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
