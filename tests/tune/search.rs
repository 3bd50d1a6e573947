//! Whole searches, with a driver whose best parameters are known.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chicane::driver::{Conditions, Driver, Entrant, Failure, Novice, Plan};
use chicane::entry::DriverError;
use chicane::meeting::compare::{Company, Count, Verdict};
use chicane::meeting::tune::{Checkpoint, TuneError, TuneEvent, Tuned, Tuning, Values};
use chicane::meeting::{Length, Regulations, seed};
use chicane::sim::{Controls, Situation};
use chicane::stop::StopToken;
use chicane::track::Track;

use crate::scratch::{Scratch, assert_has};
use crate::season::drivers::{Cruiser, oval};

/// Keeps to `speed`, and crashes if that is over 50. `luck` only changes its random errors.
#[derive(Clone)]
struct Dial {
    speed: f64,
    luck: f64,
    /// What stands for its files.
    code: Code,
    steering: Novice,
}

#[derive(Clone, Copy, Default)]
struct Code {
    name: Option<&'static str>,
    /// The version that its id tells.
    version: usize,
    /// It slows down if it is asked for more than this speed.
    limit: Option<f64>,
}

fn dial(values: &Values) -> Result<Arc<dyn Entrant>, DriverError> {
    dial_with(Code::default(), values)
}

fn dial_with(code: Code, values: &Values) -> Result<Arc<dyn Entrant>, DriverError> {
    let value = |name, default| values.get(name).copied().unwrap_or(default);
    let (speed, luck) = (value("speed", 40.0), value("luck", 0.0));
    Ok(Arc::new(Dial { speed, luck, code, steering: Novice::default() }))
}

impl Entrant for Dial {
    fn name(&self) -> &str {
        self.code.name.unwrap_or("dial")
    }

    fn fingerprint(&self) -> String {
        format!("{} {} {}", self.speed, self.luck, self.code.version)
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(self.clone())
    }
}

impl Driver for Dial {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if self.speed > 50.0 {
            return Err(Failure("it crashed".into()));
        }
        let race = situation.settings.traction_seed.unwrap_or(0);
        let error = seed::derive(self.luck.to_bits(), race.into()) as f64 / (1_u64 << 48) as f64;
        let controls = self.steering.drive(situation)?;
        let speed = self.speed.min(self.code.limit.unwrap_or(f64::MAX));
        Ok(Controls::new(controls.alpha, controls.vc.min(speed - 0.5 * error)))
    }
}

fn tuning(ranges: &[&str], races: usize) -> Tuning<'static> {
    let ranges = ranges.iter().map(|range| range.parse().unwrap()).collect();
    Tuning {
        races,
        regulations: Regulations::new(Length::Laps(1)),
        start: [("speed".into(), 40.0), ("luck".into(), 0.0)].into(),
        ..Tuning::new(&dial, ranges, vec![oval("a"), oval("b")], 1)
    }
}

fn run(tuning: &Tuning) -> Result<Tuned, TuneError> {
    tuning.run(None, &StopToken::default(), |_| {})
}

#[test]
fn it_goes_up_to_a_crash_and_tells_what_mattered() {
    let races = AtomicUsize::new(0);
    let count = |event: TuneEvent| {
        races.fetch_add(usize::from(matches!(event, TuneEvent::Raced)), Ordering::Relaxed);
    };
    let tuning = tuning(&["luck=0..1", "speed=30..60"], 150);
    let tuned = tuning.run(None, &StopToken::default(), count).unwrap();
    assert!(tuned.improved && (48.0..=50.0).contains(&tuned.params["speed"]), "{:?}", tuned.params);
    assert!(tuned.races == races.into_inner() && (130..=150).contains(&tuned.races));

    let candidates = tuned.generations.iter().flat_map(|generation| &generation.candidates);
    let crashed: Vec<_> = candidates.filter(|one| one.values["speed"] > 50.0).collect();
    assert!(!crashed.is_empty() && crashed.iter().all(|one| one.score < -100.0));
    let importance = tuned.importance.unwrap();
    assert!(importance["speed"] > 0.2 && importance["luck"] == 0.0, "{importance:?}");
}

#[test]
fn it_learns_to_beat_the_start_or_a_rival() {
    for rivals in [vec![], vec![Cruiser::at(44.0).enter()]] {
        let company = Company::Rivals(rivals);
        let tuned = run(&Tuning { company, ..tuning(&["speed=35..50"], 120) }).unwrap();
        assert!(tuned.improved && !tuned.check.solo && tuned.params["speed"] > 44.0);
    }
}

#[test]
fn among_rivals_each_seed_is_raced_from_both_places() {
    // The driver never passes, so only a race that it starts in front tells it anything.
    for seed in 0..6 {
        let company = Company::Rivals(vec![Cruiser::at(30.0).enter()]);
        let (check, tracks) = (Some(Count::Fixed(9)), vec![oval("a")]);
        let tuning = Tuning { company, seed, check, tracks, ..tuning(&["speed=45..50"], 8) };
        let tuned = run(&tuning).unwrap();
        let scores = Vec::from_iter(tuned.generations[0].candidates.iter().map(|one| one.score));
        assert!(tuned.races == 8 && scores.iter().all(|&score| score > 3.0), "{seed}: {scores:?}");
    }
}

#[test]
fn a_result_that_is_no_better_gives_the_start() {
    let tuned = run(&tuning(&["speed=30..35"], 4)).unwrap();
    assert_eq!((tuned.improved, tuned.check.verdict), (false, Verdict::B));
    assert_eq!((tuned.params["speed"], tuned.importance), (40.0, None));
    assert_has(&run(&tuning(&["speed=51..60"], 30)).unwrap_err().to_string(), &["it crashed"]);
}

#[test]
fn the_check_reaches_a_verdict_with_more_tracks_than_races() {
    let tracks: Vec<_> = (0..15).map(|index| oval(&index.to_string())).collect();
    let check = Some(Count::Fixed(1));
    let tuned = run(&Tuning { tracks, check, ..tuning(&["speed=45..50"], 7) }).unwrap();
    assert_eq!((tuned.improved, tuned.check.judged_pairs), (true, 15));
}

#[test]
fn threads_and_stops_change_nothing() {
    let scratch = Scratch::empty();
    let path = scratch.path("checkpoint");
    let plain = tuning(&["luck=0..1", "speed=30..60"], 40);
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let whole = pool(1).install(|| run(&plain)).unwrap();

    let tuning = Tuning { checkpoint: Some(path.clone()), ..plain };
    let races = AtomicUsize::new(0);
    let attempt = |tuning: &Tuning, stop_at: usize| {
        let stop = StopToken::default();
        let count = |event: TuneEvent| {
            if matches!(event, TuneEvent::Raced) && races.fetch_add(1, Ordering::Relaxed) == stop_at
            {
                stop.stop();
            }
        };
        pool(3).install(|| tuning.run(Checkpoint::read(&path).unwrap(), &stop, count))
    };
    for stop_at in [2, 17, whole.races - 1] {
        assert!(attempt(&tuning, stop_at).is_err());
    }
    assert_eq!(attempt(&tuning, usize::MAX).unwrap(), whole);
    assert_eq!(races.load(Ordering::Relaxed), whole.races);

    let other = attempt(&Tuning { races: 50, seed: 2, ..tuning }, usize::MAX).unwrap_err();
    assert_has(&other.to_string(), &["seed: was 1, now 2", "races: was 40, now 50"]);
}

#[test]
fn a_stored_race_counts_only_if_the_present_driver_drives_it() {
    let scratch = Scratch::empty();
    let path = scratch.path("checkpoint");
    // The result, and the races that were driven for it.
    let resume = |code: Code, stop_at: usize| {
        let (enter, races) = (move |values: &Values| dial_with(code, values), AtomicUsize::new(0));
        let checkpoint = Some(path.clone());
        let tuning = Tuning { enter: &enter, checkpoint, ..tuning(&["speed=35..50"], 30) };
        let stop = StopToken::default();
        let outcome = tuning.run(Checkpoint::read(&path).unwrap(), &stop, |event| {
            if matches!(event, TuneEvent::Raced) && races.fetch_add(1, Ordering::Relaxed) == stop_at
            {
                stop.stop();
            }
        });
        (outcome.map(|tuned| tuned.best), races.into_inner())
    };
    let (best, all) = resume(Code::default(), usize::MAX);
    let best = best.unwrap();
    let (renamed, races) = resume(Code { name: Some("knob"), ..Code::default() }, usize::MAX);
    assert_eq!((renamed.unwrap(), races), (best.clone(), 0));

    // The start drives as before, and only the fastest candidates do not. A stop proves nothing.
    let slower = Code { version: 1, limit: Some(best["speed"] - 0.1), ..Code::default() };
    assert!(resume(slower, 0).0.is_err());
    let error = resume(slower, usize::MAX).0.unwrap_err();
    assert!(matches!(&error, TuneError::Stale(names) if names == &["dial"]), "{error}");

    let commented = Code { version: 2, ..Code::default() };
    for expected in [all, 0] {
        let (same, races) = resume(commented, usize::MAX);
        assert_eq!((same.unwrap(), races), (best.clone(), expected));
    }
}

#[test]
fn an_edit_ends_a_search_only_if_the_driver_drives_differently() {
    for limit in [None, Some(39.0)] {
        let version = AtomicUsize::new(0);
        let enter = |values: &Values| {
            let version = version.load(Ordering::Relaxed);
            let limit = limit.filter(|_| version > 0);
            dial_with(Code { version, limit, name: None }, values)
        };
        let edit = |event: TuneEvent| {
            version.fetch_add(
                usize::from(matches!(event, TuneEvent::Generation(_))),
                Ordering::Relaxed,
            );
        };
        let tuning = Tuning { enter: &enter, ..tuning(&["speed=35..50"], 30) };
        let outcome = tuning.run(None, &StopToken::default(), edit);
        assert_eq!(matches!(outcome, Err(TuneError::Edited(_))), limit.is_some());
        assert_eq!(outcome.is_ok(), limit.is_none());
    }
}

#[test]
#[ignore = "slow"]
fn luck_is_seldom_taken_for_a_gain() {
    let run = |seed| {
        let check = Some(Count::UntilSure(50));
        run(&Tuning { seed, check, ..tuning(&["luck=0..1"], 14) }).unwrap()
    };
    let runs: Vec<_> = (0..100).map(run).collect();
    let seems_better = |tuned: &&Tuned| {
        tuned.generations.iter().flat_map(|all| &all.candidates).any(|one| one.score > 0.0)
    };
    let tempted = runs.iter().filter(seems_better).count();
    let gains = runs.iter().filter(|tuned| tuned.improved).count();
    println!("of 100 searches, {tempted} saw a lead and {gains} reported a gain");
    assert!(tempted > 80 && gains <= 5);
    assert!(runs.iter().all(|tuned| tuned.improved || tuned.params["luck"] == 0.0));
}
