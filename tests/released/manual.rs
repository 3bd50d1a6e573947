//! Every Rust name that the manual and the examples of ba59fa1 show, used as they use it.
//!
//! Programs were written from that manual, so these tests may gain lines, but must keep theirs.

use std::sync::Arc;

use chicane::cockpit::{Cockpit, Features, Observation};
use chicane::driver::{
    Champion, Conditions, Crew, DebugData, Driver, Entrant, Failure, Field, Novice, Params, Plan,
    Tyres, traffic,
};
use chicane::learn::mechanism::{Coordinate, Goal, Mechanism, Model, Simulation, Span, Test};
use chicane::learn::symbolic::Expr;
use chicane::learn::{
    self, Budget, Differentiable, Header, Learner, Policy, Task, Training, ValueLearner,
};
use chicane::line::{Envelope, Line, Margins, k1999, min_time};
use chicane::meeting::bench::Bench;
use chicane::meeting::compare::Comparison;
use chicane::meeting::{Length, Race, Regulations, Session};
use chicane::session::{GO_ON, Observer};
use chicane::sim::{self, Car, Controls, Settings, Simulator, Situation, Surface};
use chicane::stop::{StopToken, Stopped};
use chicane::track::{self, Catalogue, Track};
use glam::DVec2;

fn kidney() -> Arc<Track> {
    Arc::new(Catalogue::default().load("kidney").unwrap())
}

#[derive(Clone)]
struct Follower(Arc<Line>);

struct FollowerDriver {
    line: Arc<Line>,
    tyres: Tyres,
    crew: Crew,
}

impl Driver for FollowerDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let me = situation.me;
        let mut controls = sim::recover(me).unwrap_or_else(|| {
            let path = self.line.deviation(me);
            let safe =
                traffic::safe_speed(situation, |other| self.line.node_at(&other.road).to_right);
            let forward = 8.0 * (path.limit_squared.sqrt().min(safe) - me.speed);
            let left = me.speed.powi(2) * path.curvature
                - 6.0 * path.offset.clamp(-8.0, 8.0)
                - 5.0 * path.drift;
            self.tyres.controls(me, DVec2::new(forward.max(-30.0), left))
        });
        self.crew.attend(situation, self.line.lap_time(), &mut controls);
        Ok(controls)
    }

    fn debug(&self, situation: &Situation, data: &mut DebugData) {
        data.value("target_fps", 1.0);
        data.line("aim", [situation.me.position, DVec2::ZERO]);
        assert!(data.dropped().is_none());
    }
}

impl Plan for Follower {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        let (line, tyres) = (Arc::clone(&self.0), Tyres::new(Surface::Hard));
        Box::new(FollowerDriver { line, tyres, crew: Crew::default() })
    }
}

struct FollowerEntrant;

impl Entrant for FollowerEntrant {
    fn name(&self) -> &str {
        "follower"
    }

    fn fingerprint(&self) -> String {
        "follower 1".into()
    }

    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        let line = k1999::plan(track, &Envelope::new(conditions.surface, 0.8), Margins::even(6.0));
        Arc::new(Follower(Arc::new(line)))
    }

    fn plan_until(
        &self,
        track: &Arc<Track>,
        conditions: Conditions,
        _has_company: bool,
        stop: &StopToken,
    ) -> Result<Arc<dyn Plan>, Stopped> {
        stop.check().map(|()| self.plan(track, conditions))
    }
}

#[test]
fn a_driver_of_ones_own_races_in_a_session() {
    let (track, entrant) = (kidney(), Arc::new(FollowerEntrant) as Arc<dyn Entrant>);
    let field = Field::plan(&[entrant], &track, Conditions::default());
    let mut drivers = [field.drivers().remove(0), Box::new(Novice::default())];
    let mut session = Session::new(Arc::clone(&track), Settings::race(2, 1), &mut drivers).unwrap();
    session.run();
    session.check().unwrap();
    let winner = session.result(&["follower", "novice"], 0).cars.remove(0);
    assert_eq!((winner.place, &*winner.driver, winner.damage), (1, "follower", 0));
    assert_eq!(winner.lap_times_s.len(), 1);

    let (mut session, stop) = (
        Session::owning(track, Settings::race(1, 1), field.drivers()).unwrap(),
        StopToken::default(),
    );
    let mut stopper = |_: &Simulator| {
        stop.clone().stop();
        GO_ON
    };
    let observer: &mut dyn Observer = &mut stopper;
    assert!(session.run_with(&mut [observer], &stop).is_err());
}

#[test]
fn each_command_is_one_call() {
    let stop = StopToken::default();
    let drivers = [0, 1].map(|_| Arc::new(FollowerEntrant) as Arc<dyn Entrant>);
    let regulations = Regulations::new(Length::Laps(1));
    let race =
        Race { regulations: regulations.clone(), ..Race::new(kidney(), drivers.to_vec(), 1) };
    assert_eq!(race.run(&mut [], &stop, |_| {}).unwrap().cars.len(), 2);
    assert_eq!(Bench::new(vec![kidney()], drivers.to_vec()).run(&stop, || {}).results.len(), 2);
    let mut comparison = Comparison::new(drivers, vec![kidney()], regulations, 7);
    comparison.regulations.noise = false;
    let summary = comparison.run(&stop, |_| {}).unwrap();
    assert!(chicane::report::compare::render(&summary).contains("follower"));
}

#[test]
fn the_simulator_is_driven_by_hand() {
    let (track, settings) = (kidney(), Settings::race(1, 1));
    let mut sim = Simulator::new(Arc::clone(&track), settings.clone()).unwrap();
    let cockpit = Cockpit::new(Arc::clone(&track), Features::Ahead, Surface::Hard);
    let mut observation = Observation::default();
    sim.car_mut(0).place(&track, 100.0, 20.0, 30.0);
    sim.observe();
    let situation = sim.situation(0).unwrap();
    let Situation { me, nearby, cars, track: _, settings: _, tick, time, .. } = &situation;
    let Car { speed: _, fuel: _, damage, timing: _, pit: _, road, .. } = me;
    assert!(situation.is_starting() && nearby.is_empty() && situation.segment(1).length > 0.0);
    assert_eq!((cars.len(), *tick, *time, *damage, road.to_right.round()), (1, 0, 0.0, 0, 20.0));
    cockpit.observe(&situation, &mut observation);
    assert!(!observation.inputs.is_empty());
    let controls = Tyres::new(Surface::Hard).controls(situation.me, cockpit.acceleration(DVec2::X));
    assert!(controls.alpha.is_finite() && controls.vc > 0.0);
    sim.control(0, controls);
    sim.advance();

    let saved: Simulator =
        serde_json::from_str(&serde_json::to_string(&sim.clone()).unwrap()).unwrap();
    sim.restart();
    sim.reset(&track, &settings).unwrap();
    assert_eq!((saved.tick(), sim.tick()), (1, 0));
}

#[test]
fn the_champion_takes_parameters_and_tracks_are_generated() {
    let params = Params::default().with([("touch_cost", 2.0), ("room_across", 8.0)]).unwrap();
    assert_eq!(Champion::new(params).unwrap().name(), "champion");
    assert_ne!(track::generate(1).length(), track::generate_flowing(1).length());
    let _: fn(&Track, &Envelope, Margins) -> _ = min_time::plan;
}

struct Wheel;

impl Mechanism for Wheel {
    fn coordinates(&self) -> Vec<Coordinate> {
        vec![
            Coordinate::new("θ", Span::Angle, 8.0),
            Coordinate::new("wheel", Span::Irrelevant, 60.0),
        ]
    }

    fn control_count(&self) -> usize {
        1
    }

    fn accelerations(&self, positions: &[Expr], speeds: &[Expr], control: &[Expr]) -> Vec<Expr> {
        let torque = 4.0 * control[0] - 0.04 * (speeds[1] - speeds[0]);
        vec![9.81 * positions[0].sin() - torque, torque / 0.1]
    }

    fn reward(&self, positions: &[Expr], _speeds: &[Expr]) -> Expr {
        positions[0].cos()
    }

    fn test(&self) -> Test {
        Test { start: vec![3.0, 0.0, 0.0, 0.0], seconds: 1.0, goal: Goal::Balance }
    }
}

#[test]
fn a_mechanism_of_ones_own_is_trained() {
    let task = Simulation::new(Box::new(Wheel), Model::default());
    let settings = learn::Settings { anneal: 2, ..learn::Settings::default() };
    let header = Header::new("reaction-wheel", &settings, 1, settings.anneal);
    let learner = ValueLearner::new(&task, &settings, header.seed).unwrap();
    let budget = Budget { trials: header.planned_trials, time: None };
    let (file, _ending) = Training::start(&task, header, learner).run(budget, &mut ()).unwrap();
    let motion = task.motion(&mut file.policy::<Policy>().unwrap());
    assert!(motion.score.is_finite() && motion.upright_s <= 1.0);
}

/// The traits and methods that the manual only names. They need only compile.
#[expect(dead_code)]
fn named<M: Mechanism, T: Task, D: Differentiable<T::State>, L: Learner<T>>() {
    let _ = (M::tailored_start, M::tailored_features, M::settled_reward, M::mirrored);
    let _ = (M::penalty, M::terminal_reward, Expr::sqrt, Expr::sign, Expr::round, Expr::limited);
    let _ = (T::start, T::features, T::greedy, T::advance, T::assess, D::costate, L::learn);
}
