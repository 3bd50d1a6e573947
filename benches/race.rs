//! The cost of planning and of a tick: `cargo bench --bench race`.
//!
//! `benches/instructions.sh` counts instructions and memory, which do not depend on the machine's load.

use std::sync::Arc;

use chicane::driver::{Conditions, Field};
use chicane::meeting::Session;
use chicane::sim::Settings;
use chicane::track::{Catalogue, Track};
use divan::Bencher;

fn main() {
    divan::main();
}

fn track(name: &str) -> Arc<Track> {
    Catalogue::default().load(name).unwrap().into()
}

/// Planning the five miles of `highlands`.
#[divan::bench(args = ["k1999", "k1999-tuned", "champion"], sample_count = 5)]
fn plan(bencher: Bencher, name: &str) {
    let (entrant, track) = (chicane::entry::find(name).unwrap(), track("highlands"));
    bencher.bench(|| entrant.plan(&track, Conditions::default()));
}

/// Car-ticks a second in a race of `k1999`s with random traction.
#[divan::bench(args = [1, 12, 32], sample_count = 5)]
fn k1999_ticks(bencher: Bencher, cars: usize) {
    ticks(bencher, "k1999", cars);
}

/// The same for `champion`s, which are in each other's way all the time.
#[divan::bench(args = [1, 12], sample_count = 3)]
fn champion_ticks(bencher: Bencher, cars: usize) {
    ticks(bencher, "champion", cars);
}

/// The same for `ace`s.
#[divan::bench(args = [1, 12], sample_count = 5)]
fn ace_ticks(bencher: Bencher, cars: usize) {
    ticks(bencher, "ace", cars);
}

fn ticks(bencher: Bencher, name: &str, cars: usize) {
    const TICKS: usize = 5000;
    let track = track("parkland");
    let settings = Settings { traction_seed: Some(1), ..Settings::race(cars, 10) };
    let field =
        Field::plan(&vec![chicane::entry::find(name).unwrap(); cars], &track, (&settings).into());
    bencher.counter(cars * TICKS).bench(|| {
        let mut drivers = field.drivers();
        Session::new(Arc::clone(&track), settings.clone(), &mut drivers).unwrap().run_for(TICKS);
    });
}
