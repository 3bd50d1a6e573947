//! Every way to hold a race tells a driver the same things.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chicane::driver::{Conditions, Driver, Entrant, Failure, Plan};
use chicane::meeting::bench::Bench;
use chicane::meeting::compare::{Comparison, Count};
use chicane::meeting::season::Season;
use chicane::meeting::series::Spool;
use chicane::meeting::tune::{Tuning, Values};
use chicane::meeting::{Programme, Race, Regulations, check};
use chicane::sim::{Controls, Livery, Situation};
use chicane::stop::StopToken;
use chicane::track::Track;

use crate::season::drivers::{Cruiser, oval};

const LIVERY: Livery = [[1, 2, 3], [4, 5, 6]];

/// Retires at once, and counts the sessions in which its car had its name and its colours.
#[derive(Clone, Default)]
struct Witness(Arc<AtomicUsize>);

impl Entrant for Witness {
    fn name(&self) -> &str {
        "witness"
    }

    fn fingerprint(&self) -> String {
        "witness".into()
    }

    fn livery(&self) -> Option<Livery> {
        Some(LIVERY)
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(self.clone())
    }
}

impl Driver for Witness {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let (briefing, entry) = (&situation.settings.briefing, situation.me.index);
        if briefing.names[entry] == "witness" && briefing.liveries[entry] == Some(LIVERY) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
        panic!("it has seen enough")
    }
}

#[test]
fn every_command_gives_a_car_its_name_and_its_colours() {
    let (witness, stop, track) = (Witness::default(), StopToken::default(), oval("a"));
    let briefed = || witness.0.swap(0, Ordering::Relaxed);
    let field = [Cruiser::at(40.0).enter(), Arc::new(witness.clone())];
    let regulations = Regulations::new(chicane::meeting::Length::Laps(1));

    Race::new(track.clone(), field.to_vec(), 1).run(&mut [], &stop, |_| {}).unwrap();
    assert_eq!(briefed(), 1, "race");
    Bench::new(vec![track.clone()], field.to_vec()).run(&stop, || {});
    assert_eq!(briefed(), 1, "bench");
    let comparison = Comparison::new(field.clone(), vec![track.clone()], regulations.clone(), 1);
    Comparison { count: Count::Fixed(1), ..comparison }.run(&stop, |_| {}).unwrap();
    assert_eq!(briefed(), 2, "compare");
    let enter = |_: &Values| Ok(field[1].clone());
    let tuning = Tuning::new(&enter, vec!["x=0..1".parse().unwrap()], vec![track.clone()], 1);
    Tuning { races: 4, ..tuning }.run(None, &stop, |_| {}).unwrap_err();
    assert_eq!(briefed(), 4, "tune");
    check::run(&witness, &track, &stop).unwrap();
    assert_eq!(briefed(), 1, "check");
    let programme = Programme::new(regulations);
    let season =
        Season { programme, tracks: vec![track], entrants: field.to_vec(), seed: 1, title: None };
    season.run(&Spool::new().unwrap(), Default::default()).unwrap();
    assert_eq!(briefed(), 1, "season");
}
