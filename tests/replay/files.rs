//! What replay files keep, and what becomes of broken ones.

use std::fs;
use std::io::Write;

use chicane::meeting::Session;
use chicane::replay::{self, CarState, Completeness, LiveRecorder, Recorder, Replay, Verification};
use chicane::sim::{Controls, Retirement, Settings, Situation};
use chicane::track::Catalogue;
use chicane::view::race::{Framing, Player};
use chicane::view::{Canvas, Scene};
use flate2::write::DeflateEncoder;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::racing::races::Script;
use crate::replay::races::*;
use crate::scratch::Scratch;

fn refusal(bytes: &[u8]) -> String {
    Replay::read(bytes).err().expect("a refusal").to_string()
}

#[test]
fn every_pose_is_kept_to_a_fraction_of_an_inch() {
    let mut truth = Vec::new();
    let race = record("lemniscate", Settings::race(2, 1), novices(2), |sim| {
        truth.push(sim.cars()[1].clone());
    });
    let replay = race.replay();
    assert_eq!((replay.ticks(), replay.completeness()), (truth.len() as u64, Completeness::Whole));
    // Backwards, as a viewer may go.
    for (tick, car) in truth.iter().enumerate().rev() {
        let sample = replay.sample(tick as u64 + 1, 1);
        assert!(sample.position.abs_diff_eq(car.position, 0.008));
        assert!(glam::DVec2::from_angle(sample.heading).abs_diff_eq(car.body_direction(), 0.001));
        assert!((sample.speed - car.velocity.length()).abs() < 0.04);
        assert!((sample.fuel - car.fuel).abs() < 0.051);
        assert_eq!((sample.damage, sample.place as usize), (car.damage, car.place));
        // The track crosses itself, and progress must not jump there.
        let step = sample.progress - replay.sample(tick as u64, 1).progress;
        assert!((0.0..15.0).contains(&step), "{step} ft on tick {tick}");
    }
}

#[test]
fn laps_gaps_stops_and_retirements_agree_with_the_result() {
    let (replay, result) = (eventful().replay(), &eventful().result);
    let last = replay.samples_at(replay.duration());
    for car in &result.cars {
        let laps: Vec<_> = replay.laps(car.entry).map(|lap| lap.seconds()).collect();
        assert_eq!((laps.len(), last[car.entry].laps as usize), (car.laps, car.laps));
        assert!(laps.iter().zip(&car.lap_times_s).all(|(a, b)| (a - b).abs() < 2e-6));
        assert_eq!(last[car.entry].stops, car.pit_stops);
    }
    assert_eq!(last[GARBLED].state, CarState::Retired(Retirement::BadControls));
    assert_eq!(last[QUITTER].state, CarState::Retired(Retirement::DriverFailed));

    let [winner, second] = [0, 1].map(|place| &result.cars[place]);
    let (finish, gap) = (second.time_s.unwrap(), second.time_s.unwrap() - winner.time_s.unwrap());
    assert!((last[second.entry].gap - gap).abs() < 0.01);
    assert!((replay.sample_at(finish - 0.1, second.entry).gap - gap).abs() < 0.1);
    assert!(
        (0..replay.ticks())
            .any(|frame| replay.sample(frame, winner.entry).state == CarState::InPitBox)
    );
}

#[test]
fn a_lap_is_traced_from_line_to_line() {
    let replay = eventful().replay();
    let lap = replay.laps(0).nth(2).unwrap();
    let trace = replay.traces(&[lap]).remove(0);
    let end = trace[trace.len() - 1];
    assert_eq!((end.distance, end.time), (replay.header().track.length(), lap.seconds()));
    let is_steady =
        |[a, b]: &[replay::LapPoint; 2]| b.time >= a.time && b.distance - a.distance < 15.0;
    assert!(trace.array_windows().all(is_steady));
}

#[test]
fn a_car_and_tick_take_at_most_24_bytes() {
    let settings = Settings { traction_seed: Some(1), ..Settings::race(1, 3) };
    let race = record("kidney", settings, novices(1), |_| {});
    assert!(race.bytes.len() as u64 <= 24 * race.result.ticks);
}

#[test]
fn the_sample_of_version_1_opens_and_verifies() {
    let replay = Replay::open(&sample("version-1.replay")).unwrap();
    assert_eq!(replay.header().names, ["k1999", "novice"]);
    assert_eq!((replay.header().track.name(), replay.header().seed), ("kidney.trk", Some(1)));
    assert_eq!(replay.laps(0).count(), 1);
    assert!(matches!(
        replay::verify(&sample("version-1.replay")).unwrap().1,
        Verification::Genuine(_)
    ));
}

#[test]
fn a_live_replay_has_the_frames_of_the_file() {
    let mut growing = None;
    let race = record("kidney", Settings::race(2, 1), novices(2), |sim| {
        let (live, replay) = growing.get_or_insert_with(|| {
            let on_grid = chicane::sim::Simulator::new(sim.track().clone(), sim.settings().clone());
            LiveRecorder::start(&on_grid.unwrap(), &["a", "b"], 0)
        });
        assert_eq!(replay.completeness(), Completeness::Growing);
        live.record(sim, replay);
    });
    let (stored, (_, live)) = (race.replay(), growing.unwrap());
    assert_eq!((live.ticks(), live.completeness()), (stored.ticks(), Completeness::Whole));
    assert!((0..=live.ticks()).all(|frame| live.sample(frame, 1) == stored.sample(frame, 1)));
}

#[test]
fn a_file_cut_anywhere_plays_as_far_as_it_goes() {
    let (bytes, whole) = (&eventful().bytes, eventful().replay());
    let starts = chunk_starts(bytes);
    let mut longest = 0;
    for length in starts[2..].iter().flat_map(|&start| [start - 1, start, start + 1, start + 12]) {
        if length < starts[2] || length >= bytes.len() {
            continue;
        }
        let replay = Replay::read(&bytes[..length]).unwrap();
        assert_eq!(replay.completeness(), Completeness::CutShort);
        assert_eq!(replay.sample(replay.ticks(), 0), whole.sample(replay.ticks(), 0));
        longest = longest.max(replay.ticks());
    }
    assert_eq!(longest, whole.ticks());
    for length in [1, 15, 16, 40, starts[1], starts[2] - 1] {
        assert!(refusal(&bytes[..length]).contains("cut short before its first frame"));
    }
}

#[test]
fn a_flipped_bit_is_refused_wherever_it_is() {
    let bytes = fs::read(sample("version-1.replay")).unwrap();
    let heads = chunk_starts(&bytes).into_iter().flat_map(|start| start..start + 14);
    for at in heads.chain((16..bytes.len()).step_by(499)).filter(|&at| at < bytes.len()) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(refusal(&damaged).contains("damaged near byte"), "{at}");
    }
}

#[test]
fn other_files_are_refused_with_the_cause() {
    let bytes = &eventful().bytes;
    let starts = chunk_starts(bytes);
    let cases = [
        (Vec::new(), "the file is empty"),
        (Canvas::new(8, 8).png(), "this is not a replay"),
        ([&bytes[..14], &[3, 0], &bytes[16..]].concat(), "format version 3"),
        ([&bytes[..16], &chunk_head(b'H', u32::MAX, 0)].concat(), "over the limit"),
        ([&bytes[..starts[2]], &bytes[starts[3]..]].concat(), "frames are missing"),
        ([bytes, &b"more"[..]].concat(), "goes on after its end"),
        (forge_header(bytes, r#""entries":5"#, r#""entries":4000000000"#), "do not agree"),
        (forge(bytes, 2, |block| block.truncate(100)), "cannot be unpacked"),
    ];
    for (bytes, cause) in cases {
        assert!(refusal(&bytes).contains(cause), "{}", refusal(&bytes));
    }
}

#[test]
fn threads_share_a_replay() {
    let replay = eventful().replay();
    let path = |entry| Vec::from_iter((0..replay.ticks()).map(|frame| replay.sample(frame, entry)));
    let at_once = std::thread::scope(|scope| {
        [0, 1, 2].map(|entry| scope.spawn(move || path(entry))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(at_once, [0, 1, 2].map(path));
}

#[test]
fn extreme_values_come_back_exactly() {
    let extremes = [0, i64::MAX, i64::MIN, -1, 64, 12_345].map(|steps| steps as f64 / 64.0);
    let race = record("kidney", Settings::race(1, 1), novices(1), |sim| {
        sim.withdraw(0);
        let x = extremes[sim.tick() as usize % 6];
        sim.car_mut(0).position.x = x;
    });
    let replay = race.replay();
    assert!((1..20).all(|at| replay.sample(at, 0).position.x == extremes[at as usize % 6]));

    let requests = [(0.1, 1e300), (f64::MIN_POSITIVE, -7.0), (0.3, 0.0), (-1.0, 1e-9)];
    let driver = Script(move |situation: &Situation| {
        let (alpha, vc) = requests[situation.tick as usize % 4];
        Controls::new(alpha, vc)
    });
    let race = record("kidney", Settings::race(1, 1), vec![Box::new(driver)], |_| {});
    let sim = replay::verify_from(&race.bytes[..]).unwrap().1.result().unwrap().clone();
    let request = sim.cars()[0].request;
    assert!(requests.contains(&(request.alpha, request.vc)));
}

#[test]
fn a_block_that_unpacks_to_too_much_or_too_little_is_refused() {
    let zeros = |count| {
        let mut encoder = DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&vec![0; count]).and_then(|()| encoder.finish()).unwrap()
    };
    // A frame of five cars has 80 numbers, and 80 bytes of requests.
    let verified = |rows, requests| {
        let block = (0_u64, 1_usize, Vec::<u8>::new(), zeros(rows), zeros(requests));
        let forge_block = |bytes: &mut Vec<u8>| *bytes = postcard::to_stdvec(&block).unwrap();
        replay::verify_from(&forge(&eventful().bytes, 1, forge_block)[..])
    };
    assert!(verified(80, 80).is_ok());
    for (rows, requests) in [(1 << 20, 80), (5, 80), (80, 1 << 20), (80, 5)] {
        assert!(verified(rows, requests).unwrap_err().to_string().contains("cannot be unpacked"));
    }
}

#[test]
fn forged_blocks_are_refused_or_drawn_without_a_panic() {
    let bytes = fs::read(sample("version-1.replay")).unwrap();
    let (mut random, mut canvas) = (Xoshiro256PlusPlus::seed_from_u64(1), Canvas::new(800, 450));
    let mut opened = 0;
    for _ in 0..300 {
        let forged = forge(&bytes, random.random_range(1..4), |block| {
            let at = random.random_range(0..block.len().min(1200));
            block[at] ^= 1 << random.random_range(0..8);
        });
        drop(replay::verify_from(&forged[..]));
        if let Ok(replay) = Replay::read(&forged[..]) {
            let mut player = Player::new(replay, random.random_range(0.0..25.0));
            player.framing = if random.random() { Framing::FOLLOW } else { Framing::WHOLE };
            player.draw(&mut canvas);
            opened += 1;
        }
    }
    assert!((1..300).contains(&opened), "{opened}");
}

#[test]
fn only_a_whole_race_replaces_an_older_file() {
    let here = Scratch::empty();
    here.write("race.replay", "older");
    let path = here.path("race.replay");
    let run = |ticks| {
        let (track, mut drivers) = (Catalogue::default().load("kidney").unwrap(), novices(1));
        let mut session = Session::new(track.into(), Settings::race(1, 1), &mut drivers).unwrap();
        let mut recorder = Recorder::create(&path, session.sim(), &["a"], 0).unwrap();
        while !session.is_over() && session.sim().tick() < ticks {
            session.step();
            recorder.record(session.sim()).unwrap();
        }
        assert_eq!(fs::read(&path).unwrap(), b"older");
        recorder.finish().unwrap()
    };
    let (first, second) = (run(100), run(300));
    assert!(first.ends_with("race.replay.partial") && second.ends_with("race.replay.2.partial"));
    assert_eq!([first, second].map(|path| Replay::open(&path).unwrap().ticks()), [100, 300]);
    run(u64::MAX);
    assert_eq!(Replay::open(&path).unwrap().completeness(), Completeness::Whole);
    assert_eq!(here.files("").len(), 3);
}
