//! Resetting the simulator in place, and saving and restoring it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use chicane::sim::{Briefing, Controls, PitOrder, Settings, SetupError, Simulator, Situation};
use serde_json::{Value, json};

use crate::racing::races::{noisy, track};
use crate::racing::rules::{run_out, steady, tick};
use crate::scratch::in_repository;

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn saved(sim: &Simulator) -> Value {
    serde_json::to_value(sim).unwrap()
}

/// Car 0 stops on every lap, car 1 asks for NaN pounds of fuel, and car 2 retires.
fn eventful(situation: &Situation) -> Controls {
    let controls = steady(situation);
    match situation.me.index {
        0 => Controls { pit: Some(PitOrder { fuel: 9.0, repair: 900 }), ..controls },
        1 => Controls { fuel: f64::NAN, ..controls },
        2 if situation.tick > 200 => Controls::new(f64::INFINITY, 0.0),
        _ => controls,
    }
}

fn after(ticks: u32) -> Simulator {
    let briefing = Briefing { miles: Some(1.0), ..Briefing::default() };
    let mut sim = Simulator::new(track("hook"), Settings { briefing, ..noisy(4, 2) }).unwrap();
    (0..ticks).for_each(|_| tick(&mut sim, eventful));
    sim
}

#[test]
fn a_reset_gives_a_new_simulator_without_allocating() {
    let (kidney, settings) = (track("kidney"), Settings { grid: vec![2, 0], ..noisy(3, 1) });
    let mut sim = after(900);
    sim.restart();
    assert_eq!(saved(&sim), saved(&after(0)));

    let allocations = ALLOCATIONS.get();
    run_out(&mut sim, eventful);
    sim.restart();
    run_out(&mut sim, eventful);
    sim.reset(&kidney, &settings).unwrap();
    assert_eq!(ALLOCATIONS.get(), allocations);

    assert_eq!(sim.reset(&track("hook"), &Settings::race(1, 0)), Err(SetupError::Laps(0)));
    assert_eq!(saved(&sim), saved(&Simulator::new(kidney, settings).unwrap()));
    assert!(ALLOCATIONS.get() > allocations);
}

#[test]
fn a_simulator_that_is_restored_again_and_again_goes_on_bit_for_bit() {
    let (mut sim, mut copy) = (after(0), after(0));
    while !sim.is_over() {
        match sim.tick() % 50 {
            0 => copy = serde_json::from_str(&serde_json::to_string(&copy).unwrap()).unwrap(),
            25 => copy = postcard::from_bytes(&postcard::to_stdvec(&copy).unwrap()).unwrap(),
            _ => {}
        }
        tick(&mut sim, eventful);
        tick(&mut copy, eventful);
    }
    assert!(sim.cars()[0].pit.stops > 0);
    assert_eq!(format!("{:?}", sim.cars()), format!("{:?}", copy.cars()));
    assert_eq!((saved(&sim), sim.settings()), (saved(&copy), copy.settings()));
}

#[test]
fn the_sample_of_version_1_is_restored() {
    let text =
        &std::fs::read_to_string(in_repository("tests/racing/samples/simulator-1.json")).unwrap();
    let mut sim: Simulator = serde_json::from_str(text).unwrap();
    assert_eq!(saved(&sim), serde_json::from_str::<Value>(text).unwrap());
    let (car, track) = (&sim.cars()[0], sim.track());
    assert_eq!((sim.tick(), car.pit.stops, car.request.pit.unwrap().repair), (900, 1, 900));
    assert!(
        track.pose_at(car.road.distance, car.road.to_right).position.distance(car.position) < 9.0
    );
    run_out(&mut sim, eventful);
    assert_eq!(sim.cars().iter().filter(|car| car.timing.has_finished).count(), 3);
}

#[test]
fn a_newer_or_damaged_state_is_refused_or_runs_without_a_panic() {
    let good = saved(&after(300));
    let restore = |pointer: &str, value: Value| {
        let mut changed = good.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        serde_json::from_str::<Simulator>(&changed.to_string()).map_err(|error| error.to_string())
    };
    assert!(restore("/version", json!(2)).unwrap_err().contains("format version 2"));
    assert!(restore("/state", json!([0, 0])).unwrap_err().contains("damaged"));
    assert!(restore("/settings/entries", json!(1_u64 << 40)).unwrap_err().contains("cars"));
    for word in 0..good["state"].as_array().unwrap().len() {
        for value in [70, f64::NAN.to_bits()] {
            if let Ok(mut sim) = restore(&format!("/state/{word}"), json!(value)) {
                (0..2).for_each(|_| tick(&mut sim, |_| Controls::new(0.0, 50.0)));
            }
        }
    }
}
