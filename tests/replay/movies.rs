//! The movies of RARS, against the one that it made of the `pack` trace.

use std::f64::consts::{PI, TAU};
use std::fs;

use chicane::replay::{Completeness, Movie, Replay};
use chicane::sim::{Controls, PitOrder, Settings, Simulator};
use chicane::track::Catalogue;
use glam::dvec2;

use crate::racing::trace::{self, Row};
use crate::replay::races::{eventful, sample};
use crate::scratch::Scratch;

const CARS: usize = 6;

fn played(name: &std::path::Path) -> Replay {
    let movie = Movie::open(name).unwrap();
    movie.to_replay(Catalogue::default().load(&movie.track).unwrap())
}

fn controls(row: &Row) -> Controls {
    let order = PitOrder { fuel: row.number("req_fuel"), repair: row.number("req_repair") as u32 };
    let pit = (row.number("req_pit") == 1.0).then_some(order);
    Controls {
        fuel: order.fuel,
        pit,
        ..Controls::new(row.number("req_alpha"), row.number("req_vc"))
    }
}

#[test]
fn the_same_race_gives_the_bytes_of_the_original() {
    let race = trace::read("results").into_iter().find(|row| row.text("trace") == "pack").unwrap();
    let settings = Settings {
        traction_seed: race.text("seed").parse().ok(),
        ..Settings::race(CARS, race.number("laps") as u32)
    };
    let mut sim = Simulator::new(race.track(), settings).unwrap();
    let mut movie = Movie::new(&sim, &[""; CARS]);
    movie.cars = Movie::open(&sample("pack")).unwrap().cars;
    for rows in trace::read("pack").chunks(CARS) {
        for (entry, row) in rows.iter().enumerate() {
            let car = sim.car_mut(entry);
            car.position = dvec2(row.number("x"), row.number("y"));
            car.velocity = dvec2(row.number("xdot"), row.number("ydot"));
        }
        sim.observe();
        rows.iter().enumerate().for_each(|(entry, row)| sim.control(entry, controls(row)));
        sim.advance();
        movie.record(&sim);
    }
    let here = Scratch::empty();
    movie.save(&here.path("ours")).unwrap();
    for (ours, theirs) in Movie::paths(&here.path("ours")).iter().zip(Movie::paths(&sample("pack")))
    {
        assert_eq!(fs::read(ours).unwrap(), fs::read(theirs).unwrap());
    }
}

#[test]
fn the_original_plays_where_its_cars_were() {
    let (replay, rows) = (played(&sample("pack.xy")), trace::read("pack"));
    assert_eq!(
        (replay.completeness(), &replay.header().names[5][..]),
        (Completeness::Whole, "K1999")
    );
    assert!((rows.len() / CARS) as u64 - replay.ticks() < 9);
    for frame in 2..replay.ticks() {
        for (entry, row) in rows[frame as usize * CARS..][..CARS].iter().enumerate() {
            let sample = replay.sample(frame, entry);
            let error = (sample.position - dvec2(row.number("x"), row.number("y"))).abs();
            let tolerance = if frame % 9 == 0 { 3.0 } else { 6.0 };
            assert!(error.max_element() <= tolerance, "{error} on frame {frame}");
            let course = row.number("ydot").atan2(row.number("xdot"));
            assert!(((sample.heading - course + PI).rem_euclid(TAU) - PI).abs() < 1.1);
        }
    }
    for car in trace::read("results").iter().filter(|row| row.text("trace") == "pack") {
        let lap = replay.best_lap(car.number("car") as usize, f64::MAX).map(|lap| lap.seconds());
        assert!((lap.unwrap_or(0.0) - car.number("best_lap_s")).abs() < 0.05, "{lap:?}");
    }
}

#[test]
fn an_exported_replay_plays_as_the_replay_does() {
    let (replay, here) = (eventful().replay(), Scratch::empty());
    Movie::from_replay(&replay).save(&here.path("out.xy")).unwrap();
    let movie = played(&here.path("out.xy"));
    assert_eq!(movie.header().names[2], "car_2");
    for frame in (9..=movie.ticks()).step_by(9) {
        let [ours, theirs] = [&replay, &movie].map(|replay| replay.sample(frame, 0));
        assert!(ours.position.abs_diff_eq(theirs.position, 8.0), "frame {frame}");
        let [ours, theirs] = [&replay, &movie].map(|replay| replay.sample(frame - 8, 0).heading);
        assert!(((ours - theirs + PI).rem_euclid(TAU) - PI).abs() < TAU / 512.0 + 0.003);
    }
}

#[test]
fn a_movie_that_is_cut_short_or_lacks_its_angles_still_plays() {
    let bytes = fs::read(sample("pack.xy")).unwrap();
    let here = Scratch::empty();
    here.write("cut.xy", &bytes[..601]);
    let replay = played(&here.path("cut.xy"));
    assert_eq!(replay.completeness(), Completeness::CutShort);
    assert!(replay.ticks() > 300 && replay.sample(20, 0).heading.abs() < 0.1);
}

#[test]
fn other_files_are_refused_with_their_line() {
    let cases: [(&[u8], _); 6] = [
        (b"1.5 2.5\n3.5 4.5\n", "line 1 should give the number of cars"),
        (b"4000000000 kidney.trk\n", "1 to 64 cars"),
        (b"2 kidney.trk\na 1 2\nb\n", "line 3 should give a car's name"),
        (b"1 kidney.trk\na 1 2\n7 \n\x03abcd", "line 3 should give the car in each grid slot"),
        (b"1 kidney.trk\na 1 2\n0 \n\x03ab", "cut short before its first frame"),
        (b"1 kidney.trk\na 1 2\n0 \n\x09abcd", "neither practice nor race"),
    ];
    let here = Scratch::empty();
    for (bytes, cause) in cases {
        here.write("bad.xy", bytes);
        let error = Movie::open(&here.path("bad.xy")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
