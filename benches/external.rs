//! What external drivers cost: `taskset -c 0 cargo bench --bench external [-- TRACK ROBOT.cpp…]`.
//!
//! The robots are five copies of the C++ example on `parkland`, unless others are given. With
//! `CHICANE_BASELINE=PATH`, that build of the program is timed too, with its own Python example.
//!
//! A car's tick is the processor time, in all processes, that a long race takes beyond a short one.
//! The ways of running take turns, so that all meet the same machine, and each keeps its least time.

#[cfg(unix)]
fn main() -> anyhow::Result<()> {
    unix::main()
}

#[cfg(not(unix))]
fn main() {
    eprintln!("the processor time of a command is measured only on Unix");
}

#[cfg(unix)]
mod unix {
    use std::path::Path;
    use std::process::Command;
    use std::sync::Arc;
    use std::time::{Duration, Instant};
    use std::{env, fs};

    use anyhow::{Context, Result, ensure};
    use chicane::external::{Options, Trust};
    use chicane::sim::Settings;
    use chicane::track::Catalogue;
    use serde_json::Value;

    const PROGRAM: &str = env!("CARGO_BIN_EXE_chicane");
    const ROBOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers/examples/driver.cpp");
    const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers/examples/driver.py");
    const TRACK: &str = "parkland";
    const ROUNDS: usize = 5;
    const LAPS: [&str; 2] = ["1", "16"];
    const STARTS: usize = 41;

    /// One way to run a race: what it is called, the program, and its arguments.
    type Way<'a> = (&'a str, &'a str, Vec<&'a str>);

    pub fn main() -> Result<()> {
        let words: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
        let mut robots = vec![words.first().map_or(TRACK, String::as_str)];
        match words.len() {
            0 | 1 => robots.extend(["-d", ROBOT].repeat(5)),
            _ => robots.extend(words[1..].iter().flat_map(|robot| ["-d", robot])),
        }
        let with = |flags: &[&'static str]| [&robots[..], flags].concat();
        let baseline = env::var("CHICANE_BASELINE").ok();

        let mut ways = Vec::from_iter(baseline.iter().map(|old| ("baseline", &**old, with(&[]))));
        ways.extend([("trusted", PROGRAM, with(&["--trust"])), ("confined", PROGRAM, with(&[]))]);
        compare("A robot's tick", &ways)?;

        let scratch = tempfile::tempdir()?;
        let old_file = scratch.path().join("old.py");
        let old_driver =
            format!("exec:python3 {}", shell_words::quote(&old_file.to_string_lossy()));
        let mut ways = Vec::new();
        if let Some(old) = &baseline {
            Command::new(old).args(["driver", "new"]).arg(&old_file).output()?;
            ensure!(fs::exists(&old_file)?, "{old} wrote no driver");
            ways.push(("baseline", &**old, vec![TRACK, "-d", &old_driver]));
            ways.push(("the baseline's example", PROGRAM, vec![TRACK, "-d", &old_driver]));
        }
        ways.push(("trusted", PROGRAM, vec![TRACK, "-d", PYTHON, "--trust"]));
        ways.push(("confined", PROGRAM, vec![TRACK, "-d", PYTHON]));
        compare("The Python example's tick", &ways)?;

        [ROBOT, PYTHON].into_iter().try_for_each(time_starts)
    }

    fn compare(subject: &str, ways: &[Way]) -> Result<()> {
        let mut least = vec![[(f64::INFINITY, 0.0); 2]; ways.len()];
        for _ in 0..ROUNDS {
            for (way, least) in ways.iter().zip(&mut least) {
                for (laps, least) in LAPS.iter().zip(least) {
                    let (seconds, ticks) = race(way, laps)?;
                    *least = (seconds.min(least.0), ticks);
                }
            }
        }
        let tick_us =
            |[short, long]: [(f64, f64); 2]| 1e6 * (long.0 - short.0) / (long.1 - short.1);
        println!("{subject}");
        for ((name, ..), times) in ways.iter().zip(&least) {
            let (own, first) = (tick_us(*times), tick_us(least[0]));
            println!("  {name}: {own:.2} µs, {:.2} times as fast as the first", first / own);
        }
        Ok(())
    }

    /// Its processor seconds, and its ticks times its cars.
    fn race((_, program, arguments): &Way, laps: &str) -> Result<(f64, f64)> {
        let before = children_seconds();
        let flags = ["--laps", laps, "--seed", "1", "--json"];
        let output = Command::new(program).arg("race").args(arguments).args(flags).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let result: Value = serde_json::from_slice(&output.stdout)?;
        let cars = result["cars"].as_array().context("no cars")?;
        ensure!(cars.iter().all(|car| car["status"] != "retired"), "a driver retired");
        let ticks = result["ticks"].as_f64().context("no ticks")?;
        Ok((children_seconds() - before, ticks * cars.len() as f64))
    }

    /// The median time to start a driver, wait until it is ready, and end it.
    fn time_starts(file: &str) -> Result<()> {
        let track = Arc::new(Catalogue::default().load(TRACK)?);
        let enter =
            |trust| chicane::entry::find_with(file, &Options { trust, ..Options::default() });
        let entrants = [enter(Trust::Everything)?, enter(Trust::Nothing)?];
        let mut times: [Vec<Duration>; 2] = Default::default();
        for _ in 0..STARTS {
            for (entrant, times) in entrants.iter().zip(&mut times) {
                let started = Instant::now();
                chicane::entry::check_start(&**entrant, &track, &Settings::race(1, 1))?;
                times.push(started.elapsed());
            }
        }
        let [trusted, confined] = times.map(|mut times| *times.select_nth_unstable(STARTS / 2).1);
        let name = Path::new(file).file_name().unwrap_or_default().display();
        println!("A start of {name}: {trusted:.1?} trusted, {confined:.1?} confined");
        Ok(())
    }

    /// The processor time of all the children that have ended, and of theirs.
    fn children_seconds() -> f64 {
        // SAFETY: all zeros is a valid `rusage`, and it outlives the call.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
            usage
        };
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        seconds(usage.ru_utime) + seconds(usage.ru_stime)
    }
}
