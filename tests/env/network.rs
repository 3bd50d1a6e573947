//! Networks that were trained elsewhere.

use std::path::Path;

use chicane::driver::learned::{AgentPolicy, Pits, SavedNetwork};
use chicane::env::{EpisodeRules, RaceSetup};
use chicane::learn::{Header, TrainedFile};
use chicane::meeting::{Length, Race, Regulations};

use super::{info, started, step, track};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/env/network-1.policy");

#[test]
fn a_stored_network_races_as_it_does_in_an_episode() {
    let network: SavedNetwork = TrainedFile::load(Path::new(SAMPLE)).unwrap().policy().unwrap();
    let mut setup = RaceSetup::new(track("bullring"));
    (setup.rules, setup.interface.frame_skip) = (EpisodeRules::new(1), 2);
    setup.interface.pits = Some(Pits::Crew);
    let (mut batch, mut buffers) = started(setup.batch(1, &Default::default()).unwrap(), 9);
    while !buffers.terminated[0] {
        let action = network.act(&buffers.observations).unwrap();
        step(&mut batch, &mut buffers, &action).unwrap();
    }

    let race = Race {
        regulations: Regulations::new(Length::Laps(1)),
        ..Race::new(track("bullring"), vec![chicane::entry::find(SAMPLE).unwrap()], 9)
    };
    let result = race.run(&mut [], &Default::default(), |caveat| panic!("{caveat}")).unwrap();
    assert_eq!(result.cars[0].best_lap_s, Some(info(&batch, &buffers, "best_lap_s")));
}

#[test]
fn a_file_whose_network_does_not_fit_is_refused() {
    let file = TrainedFile::load(Path::new(SAMPLE)).unwrap();
    let spoil = |change: fn(&mut SavedNetwork), setup: &str| {
        let mut network: SavedNetwork = file.policy().unwrap();
        change(&mut network);
        let header = Header { setup: setup.into(), ..file.header.clone() };
        let opened = SavedNetwork::open(Path::new("x"), &TrainedFile::of_policy(header, &network));
        opened.err().expect("it is refused").to_string()
    };
    let setup = &file.header.setup;
    assert!(spoil(|network| network.layers.clear(), setup).contains("2 outputs"));
    assert!(spoil(|network| network.layers[0].weights[3].clear(), setup).contains("biases"));
    assert!(spoil(|network| network.clip = f32::NAN, setup).contains("clip"));
    assert!(spoil(|network| network.limits[1] = [1.0, 0.0], setup).contains("limits"));
    assert!(spoil(|_| (), &setup.replace("skip\":2", "skip\":0")).contains("frame_skip"));
    assert!(spoil(|_| (), &setup.replace("version\":1", "version\":2")).contains("version 2"));
}
