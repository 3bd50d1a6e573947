//! Episodes and batches.

mod network;

use std::sync::Arc;

use chicane::cockpit::{Cockpit, Features, Observation, SensedCar, Sensors, View};
use chicane::driver::Field;
use chicane::driver::learned::ActionKind;
use chicane::driver::{Driver, Novice};
use chicane::env::{
    Autoreset, Batch, Buffers, EnvError, Episode, EpisodeCars, EpisodeRules, EpisodeTrack,
    RaceSetup, Start,
};
use chicane::meeting::{Length, Race, Regulations};
use chicane::session::GO_ON;
use chicane::sim::{Simulator, Surface};
use chicane::stop::StopToken;
use chicane::track::{Catalogue, Track};

fn track(name: &str) -> Arc<Track> {
    Catalogue::default().load(name).unwrap().into()
}

fn started(mut batch: Batch, seed: u64) -> (Batch, Buffers) {
    let mut buffers = batch.buffers();
    batch.seed(seed);
    batch.reset(None, buffers.outputs(), &StopToken::default()).unwrap();
    (batch, buffers)
}

fn step(batch: &mut Batch, buffers: &mut Buffers, actions: &[f64]) -> Result<(), EnvError> {
    batch.step(actions, Autoreset::NextStep, buffers.outputs(), &StopToken::default())
}

fn info(batch: &Batch, buffers: &Buffers, name: &str) -> f64 {
    buffers.info[batch.shape().info.iter().position(|known| *known == name).unwrap()]
}

fn pack_episode(agents: usize, seed: u64) -> Episode {
    let rules =
        EpisodeRules { start: Start::Pack, agents_start_last: true, ..EpisodeRules::new(3) };
    let rivals = [chicane::entry::find("novice").unwrap()];
    let (track, conditions) = (track("kidney"), rules.regulations.conditions());
    let field = Field::plan(&rivals, &track, conditions);
    Episode::new(&track, &field, &EpisodeCars { agents, rivals: vec![0, 0] }, &rules, seed).unwrap()
}

#[test]
fn the_controls_of_a_race_give_its_positions() {
    let entrants = ["k1999", "novice"].map(|name| chicane::entry::find(name).unwrap());
    let regulations = Regulations { fuel_lb: Some(60.0), ..Regulations::new(Length::Laps(1)) };
    let race = Race { regulations, ..Race::new(track("bullring"), entrants.to_vec(), 5) };
    let mut ticks = Vec::new();
    let mut log = |sim: &Simulator| {
        ticks.push(sim.cars()[0].clone());
        GO_ON
    };
    let result = race.run(&mut [&mut log], &Default::default(), |_| ()).unwrap();

    let mut setup = RaceSetup { rivals: entrants[1..].to_vec(), ..RaceSetup::new(race.track) };
    setup.rules.regulations = race.regulations;
    setup.interface.action = ActionKind::Raw;
    let (mut batch, mut buffers) = started(setup.batch(1, &Default::default()).unwrap(), 5);
    let mut progress = 0.0;
    for car in ticks {
        step(&mut batch, &mut buffers, &[car.request.alpha, car.request.vc]).unwrap();
        assert_eq!(
            ["x_ft", "y_ft"].map(|name| info(&batch, &buffers, name)),
            car.position.to_array()
        );
        progress += info(&batch, &buffers, "reward_progress");
        if buffers.terminated[0] {
            break;
        }
    }
    let own = result.cars.iter().find(|car| car.entry == 0).unwrap();
    assert_eq!(Some(info(&batch, &buffers, "last_lap_s")), own.best_lap_s);
    assert!((progress * 100.0 - result.length_ft - 30.0).abs() < 35.0, "{progress}");
}

#[test]
fn threads_change_nothing() {
    let run = |threads| {
        let tracks = ["kidney", "hook"].map(|name| EpisodeTrack::Given(track(name))).into();
        let mut setup = RaceSetup { tracks, agents: 2, ..RaceSetup::new(track("kidney")) };
        (setup.rules.start, setup.interface.sensors.neighbours) = (Start::Pack, 2);
        let batch = setup.batch(5, &Default::default()).unwrap().with_threads(threads).unwrap();
        let (mut batch, mut buffers) = started(batch.with_max_steps(40).unwrap(), 3);
        let mut next = |_| {
            step(&mut batch, &mut buffers, &[0.6, 0.5].repeat(10)).unwrap();
            buffers.clone()
        };
        (0..100).map(&mut next).collect::<Vec<_>>()
    };
    let steps = run(1);
    assert!(steps.iter().any(|step| step.terminated.contains(&true)));
    assert!(steps.iter().any(|step| step.truncated.contains(&true)));
    assert!(steps == run(3));
}

#[test]
fn a_refused_step_changes_nothing() {
    let make = || RaceSetup::new(track("kidney")).batch(2, &Default::default()).unwrap();
    let (mut batch, mut buffers) = started(make(), 1);
    let early = step(&mut make(), &mut buffers, &[0.0; 4]);
    assert!(matches!(early, Err(EnvError::NeedsReset(0))));
    let refused = step(&mut batch, &mut buffers, &[0.0, 1.0, f64::NAN, 1.0]);
    assert!(matches!(refused, Err(EnvError::Action { environment: 1, .. })));

    let (mut other, mut expected) = started(make(), 1);
    step(&mut other, &mut expected, &[0.5; 4]).unwrap();
    step(&mut batch, &mut buffers, &[0.5; 4]).unwrap();
    assert_eq!(buffers, expected);
}

#[test]
fn a_pack_starts_in_order_and_can_be_driven() {
    for seed in 0..8 {
        let mut episode = pack_episode(1, seed);
        let mut driver = Novice::default();
        for _ in 0..3 {
            episode.tick(|_, situation| driver.drive(situation).unwrap()).unwrap();
        }
        assert_eq!(episode.sim().order(), [1, 2, 0]);
        let terms = episode.take_terms(0);
        assert!(terms.progress > 5.0 && terms.passing == 0.0 && terms.contact == 0.0, "{terms:?}");
    }
}

#[test]
fn sensors_give_the_inputs_of_the_cockpit() {
    let mut episode = pack_episode(1, 4);
    let situation = episode.situation(0).unwrap();
    for (view, features) in [(View::Ahead, Features::Ahead), (View::Dac, Features::Dac)] {
        let cockpit = Cockpit::new(track("kidney"), features, Surface::Hard);
        let mut expected = Observation::default();
        cockpit.observe(&situation, &mut expected);
        let sensors = Sensors { views: vec![view], neighbours: 3, ..Sensors::default() };
        let mut values = vec![f32::NAN; sensors.size()];
        let (cockpits, me, cars) = (&[cockpit], situation.me, situation.cars);
        sensors.observe(&[SensedCar { cockpits, me, cars, laps: 3, fuel: me.fuel }], &mut values);

        let (road, traffic) = values.split_at(values.len() - 18);
        assert_eq!(road, &expected.inputs[..road.len()]);
        assert!(traffic[0] > traffic[6] && traffic[6] > 0.0 && traffic[2] > 0.0, "{traffic:?}");
        assert_eq!(traffic[12..], [0.0; 6]);
    }
}
