//! A Chicane driver. It keeps to a lane, and brakes for the corners and cars ahead.
//!
//! Chicane's docs/reference/protocol.md lists all that it is told. Standard output is for replies; print
//! your own messages with `eprintln!`.

use serde_json::{Value, json};

/// The share of the tyres' grip that is used. An entry, or `chicane tune`, can set another.
const BRAVERY: f64 = 0.6;
/// Feet a second squared.
const GRAVITY: f64 = 32.2;
/// Pounds, on the safe side.
const FUEL_PER_FOOT: f64 = 0.0005;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = Value::Null;
    for line in std::io::stdin().lines() {
        let message: Value = serde_json::from_str(&line?)?;
        let tick = message["tick"].clone();
        let mut reply = if tick == -1 {
            session = message;
            json!({ "protocol": 1, "params": { "bravery": BRAVERY } })
        } else {
            drive(&session, &message)
        };
        reply["tick"] = tick;
        println!("{reply}");
    }
    Ok(())
}

fn drive(session: &Value, car: &Value) -> Value {
    // On the grass or facing backward, Chicane suggests controls that lead back.
    let recovery = &car["recovery"];
    let mut reply = if recovery.is_null() { race(session, car) } else { recovery.clone() };
    if needs_fuel(session, car) {
        reply["pit"] = json!({ "fuel_lb": 150, "repair": car["damage"] });
    }
    reply
}

fn race(session: &Value, car: &Value) -> Value {
    let track = &session["track"];
    let (speed, grip) = (get(car, "speed_fps"), GRAVITY * get(session, "peak_friction"));
    let bravery = session["params"]["bravery"].as_f64().unwrap_or(BRAVERY);
    let target = corner_speed(track, car, bravery * grip).min(traffic_speed(car));
    // Tyres push only by slipping: forwards when the wheel's surface speed, vc, is above the
    // car's, and sideways when the wheel is turned by alpha from the way that the car moves.
    let spin = (target - speed).clamp(-6.0, 4.0);
    let share = (sideways_acceleration(track, car) / grip).clamp(-0.95, 0.95);
    let side_slip = (2.0 * (1.0 - share.abs()).ln()).copysign(share);
    json!({ "alpha_rad": side_slip / speed, "vc_fps": speed + spin })
}

/// What it takes to follow the bend and drift towards the lane. Left is positive.
fn sideways_acceleration(track: &Value, car: &Value) -> f64 {
    let lane = get(track, "width_ft") / 2.0; // feet from the right wall
    let speed = get(car, "speed_fps");
    let radius = get(&track["segments"][get(car, "segment") as usize], "radius_ft");
    let bend = if radius == 0.0 { 0.0 } else { speed * speed / radius };
    let drift = (lane - get(car, "to_right_ft")).clamp(-0.1 * speed, 0.1 * speed);
    bend + 3.0 * (drift - get(car, "cross_speed_fps"))
}

/// The highest speed from which every corner within braking distance can be taken.
fn corner_speed(track: &Value, car: &Value, grip: f64) -> f64 {
    let segments = track["segments"].as_array().expect("a track has segments");
    let (speed, mut index) = (get(car, "speed_fps"), get(car, "segment") as usize);
    let (mut distance, mut squared) = (0.0, f64::INFINITY);
    let mut length = get(car, "to_end_ft") - 0.2 * speed; // brake a moment early
    while distance < speed * speed / grip {
        let radius = get(&segments[index], "radius_ft").abs();
        if radius > 0.0 {
            squared = squared.min(grip * (radius + 1.6 * distance.max(0.0)));
        }
        distance += length;
        index = (index + 1) % segments.len();
        length = get(&segments[index], "length_ft");
    }
    squared.sqrt()
}

/// The highest speed that keeps clear of the cars in this lane.
fn traffic_speed(car: &Value) -> f64 {
    (car["nearby"].as_array().into_iter().flatten())
        .filter(|other| (get(other, "to_right_ft") - get(car, "to_right_ft")).abs() < 14.0)
        .map(|other| get(other, "speed_fps") + 0.4 * (get(other, "ahead_ft") - 40.0))
        .fold(f64::INFINITY, f64::min)
        .max(18.0)
}

/// Whether the tank will last neither to the finish nor to the next chance to stop.
fn needs_fuel(session: &Value, car: &Value) -> bool {
    let lap = get(&session["track"], "length_ft");
    let to_finish = (get(session, "laps") - get(car, "laps_done")) * lap - get(car, "distance_ft");
    get(car, "fuel_lb") < FUEL_PER_FOOT * to_finish.min(1.3 * lap)
}

fn get(object: &Value, field: &str) -> f64 {
    object[field].as_f64().unwrap_or_else(|| panic!("there is no number called {field}"))
}
