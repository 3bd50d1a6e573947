//! The time to import a centre line, as the number of its points grows.
//!
//! `cargo bench --bench import [-- FILE…]` fails if one takes over a second of the CPU's time.

use chicane::track::Catalogue;
use chicane::track::import::{ImportOptions, import};
use cpu_time::ProcessTime;

fn main() -> anyhow::Result<()> {
    let mut files = Vec::new();
    for path in std::env::args().skip(1).filter(|word| !word.starts_with('-')) {
        files.push((std::fs::read(&path)?, path));
    }
    let track = Catalogue::default().load("highlands")?;
    for count in [1000, 10_000, 100_000] {
        let row = |index| {
            let distance = track.length() * f64::from(index) / f64::from(count);
            let point = track.pose_at(distance, 0.0).position;
            format!("{:.3},{:.3}\n", point.x, point.y)
        };
        let text = "x_ft,y_ft\n".to_owned() + &(0..count).map(row).collect::<String>();
        files.push((text.into(), format!("highlands, {count} points")));
    }
    let mut slowest = 0.0_f64;
    for (bytes, name) in files {
        let start = ProcessTime::now();
        let import = import(&name, &bytes, &ImportOptions::default())?;
        let seconds = start.elapsed().as_secs_f64();
        println!("{seconds:6.3} s  {:4} segments  {name}", import.track.segments().len());
        slowest = slowest.max(seconds);
    }
    // Streets in a grid have more loops than any search could try.
    let street = |index: u32| {
        let corner = |east, north| {
            [index / 100 + east, index / 2 % 50 + north].map(|at| f64::from(at) / 1e3)
        };
        [corner(0, 0), corner(index % 2, 1 - index % 2)]
    };
    let streets: Vec<_> = (0..5000).map(street).collect();
    let map = serde_json::json!({"type": "MultiLineString", "coordinates": streets}).to_string();
    let start = ProcessTime::now();
    let is_refused = import("", map.as_bytes(), &ImportOptions::default()).is_err();
    let seconds = start.elapsed().as_secs_f64();
    println!("{seconds:6.3} s  a map of 5,000 ways, refused: {is_refused}");
    slowest = slowest.max(seconds);
    anyhow::ensure!(slowest <= 1.0, "the slowest took {slowest:.2} s");
    Ok(())
}
