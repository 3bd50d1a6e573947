//! What a learned driver's decision costs, and what a step of its training does.

use std::sync::Arc;

use chicane::cockpit::Features;
use chicane::learn::{Learner, ValueLearner};
use chicane::meeting::{Regulations, Session};
use chicane::task::racer::{Racer, RacerSetup};
use chicane::track::Catalogue;
use divan::Bencher;
use divan::counter::ItemsCount;

fn main() {
    divan::main();
}

/// One decision, at places all round a lap.
#[divan::bench(args = ["neural", "td"], sample_count = 500, sample_size = 20)]
fn decide(bencher: Bencher, name: &str) {
    let track = Arc::new(Catalogue::default().load("parkland").unwrap());
    let settings = Regulations::time_trial().settings(&track, 1, 0);
    let plan = chicane::entry::find(name).unwrap().plan(&track, (&settings).into());
    let mut drivers = [Arc::clone(&plan).driver()];
    let mut session = Session::new(track, settings, &mut drivers).unwrap();
    let mut moments = Vec::new();
    for _ in 0..200 {
        session.run_for(10);
        moments.push(session.sim().clone());
    }
    let (mut driver, mut places) = (plan.driver(), (0..moments.len()).cycle());
    bencher.bench_local(|| driver.drive(&moments[places.next().unwrap()].situation(0).unwrap()));
}

/// A round of the fast learner, counted in steps.
#[divan::bench(args = [Features::Line, Features::Ahead, Features::Dac], sample_count = 30)]
fn learn(bencher: Bencher, features: Features) {
    let track = Catalogue::default().load("parkland").unwrap();
    let mut setup = RacerSetup::new(Default::default(), Some(features), vec![track], None);
    setup.settings.shards = 1;
    let racer = Racer::new(&setup);
    let mut learner = ValueLearner::new(&racer, &setup.settings, 1).unwrap();
    let steps = ItemsCount::new(setup.settings.lanes * setup.settings.horizon);
    bencher.counter(steps).bench_local(|| learner.learn(&racer).unwrap());
}
