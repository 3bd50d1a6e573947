//! What external drivers cost: `cargo bench --bench external [-- TRACK ROBOT.cpp…]`.
//!
//! It needs Linux, two idle cores, `taskset`, `g++` and `python3`. The robots are five copies of the
//! C++ example on `parkland`, unless others are given.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `CHICANE_PROGRAM` | the program to time, in place of this build's |
//! | `CHICANE_BASELINE` | the program of release ba59fa1, to time in turn with it |
//! | `CHICANE_PACKAGE`, `CHICANE_BASELINE_PACKAGE` | a `PYTHONPATH` with each one's package, to time `chicane.serve` |
//!
//! A car's tick is the time that a long race takes beyond a short one. Processor time is that of all
//! the processes. The ways of running take turns, so that all meet the same machine, and each keeps
//! its least time.

#[cfg(target_os = "linux")]
fn main() -> anyhow::Result<()> {
    linux::main()
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("this benchmark needs Linux");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::path::Path;
    use std::process::{Child, Command};
    use std::sync::Arc;
    use std::time::{Duration, Instant};
    use std::{env, fs};

    use anyhow::{Context, Result, ensure};
    use chicane::external::{Options, Trust};
    use chicane::sim::Settings;
    use chicane::track::Catalogue;
    use serde_json::Value;

    const ROBOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers/examples/driver.cpp");
    const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers/examples/driver.py");
    const SERVED: &str =
        "import chicane; chicane.serve(lambda o: [o[10] - o[11], -1.5 - 2 * o[37]])";
    const THINK: &str = "for (clock_t end = clock() + CLOCKS_PER_SEC / 1000; clock() < end;) {}";
    const TRACK: &str = "parkland";
    const STARTS: usize = 21;

    /// One way to run a race.
    #[derive(Clone)]
    struct Way {
        name: &'static str,
        program: String,
        flag: Option<&'static str>,
        package: Option<String>,
    }

    /// A race to time in several ways.
    #[derive(Clone, Copy)]
    struct Trial<'a> {
        track: &'a str,
        drivers: &'a [&'a str],
        cores: &'a str,
        /// Of the short race and the long one. With no short race, the start counts too.
        laps: [u32; 2],
        rounds: usize,
    }

    /// Processor seconds, seconds by the clock, and ticks times cars.
    type Cost = [f64; 3];

    pub fn main() -> Result<()> {
        let words: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
        let track = words.first().map_or(TRACK, String::as_str);
        let given: Vec<_> = words.iter().skip(1).map(String::as_str).collect();
        let robots = if given.is_empty() { vec![ROBOT; 5] } else { given };

        let program = env::var("CHICANE_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_chicane").into());
        let package = env::var("CHICANE_PACKAGE").ok();
        let own = [Way { name: "confined", program, flag: None, package }];
        let trusted = [Way { name: "trusted", flag: Some("--trust"), ..own[0].clone() }];
        let baseline = |name, flag| {
            let package = env::var("CHICANE_BASELINE_PACKAGE").ok();
            Vec::from_iter(env::var("CHICANE_BASELINE").map(|program| Way {
                name,
                program,
                flag,
                package,
            }))
        };
        let apart =
            [&baseline("baseline, a process each", Some("--process-per-car"))[..], &own].concat();
        let together = [&baseline("baseline, all in one process", None)[..], &own].concat();

        let quiet = Trial { track, drivers: &robots, cores: "0", laps: [1, 12], rounds: 3 };
        quiet.compare("Robots on one core", &[&apart[..], &trusted].concat())?;
        Trial { cores: "0,1", ..quiet }.compare("Robots on two cores", &together)?;

        let busy =
            [(); 4].map(|()| BusyProcess::start()).into_iter().collect::<Result<Vec<_>>>()?;
        Trial { laps: [1, 5], rounds: 2, ..quiet }.compare("Beside four busy processes", &apart)?;
        drop(busy);

        let scratch = tempfile::tempdir()?;
        let thinker = scratch.path().join("thinker.cpp").to_string_lossy().into_owned();
        let thought = format!("{THINK}\nresult.alpha =");
        fs::write(&thinker, fs::read_to_string(ROBOT)?.replace("result.alpha =", &thought))?;
        let drivers = &[&robots[1..], &[&thinker]].concat();
        for cores in ["0", "0,1"] {
            let trial = Trial { drivers, cores, laps: [0, 1], rounds: 2, ..quiet };
            trial.compare(&format!("With one that thinks for 1 ms, on cores {cores}"), &apart)?;
        }

        let alone = Trial { track: TRACK, drivers: &[PYTHON], ..quiet };
        alone.compare("The Python example", &apart)?;
        if own[0].package.is_some() {
            let served = format!("exec:python3 -c '{SERVED}'");
            Trial { drivers: &[&served], ..alone }.compare("chicane.serve", &apart)?;
        }
        [ROBOT, PYTHON].into_iter().try_for_each(time_starts)
    }

    impl Trial<'_> {
        fn compare(&self, subject: &str, ways: &[Way]) -> Result<()> {
            let mut least = vec![[[f64::INFINITY; 3]; 2]; ways.len()];
            for _ in 0..self.rounds {
                for (way, least) in ways.iter().zip(&mut least) {
                    for (laps, least) in self.laps.into_iter().zip(least) {
                        let cost = if laps == 0 { [0.0; 3] } else { self.race(way, laps)? };
                        *least = std::array::from_fn(|part| cost[part].min(least[part]));
                    }
                }
            }
            let tick_us = |[short, long]: [Cost; 2]| {
                [0, 1].map(|part| 1e6 * (long[part] - short[part]) / (long[2] - short[2]))
            };
            println!("{subject}: a car's tick, and its speed against the first");
            for (way, costs) in ways.iter().zip(&least) {
                let ([processor, clock], first) = (tick_us(*costs), tick_us(least[0]));
                println!(
                    "  {:<29} processor {processor:6.2} µs, {:.2}×; clock {clock:6.2} µs, {:.2}×",
                    way.name,
                    first[0] / processor,
                    first[1] / clock
                );
            }
            Ok(())
        }

        fn race(&self, way: &Way, laps: u32) -> Result<Cost> {
            let mut command = Command::new("taskset");
            command.args(["-c", self.cores, &way.program, "race", self.track]).args(way.flag);
            command.args(self.drivers.iter().flat_map(|driver| ["-d", driver]));
            command.args(["--laps", &laps.to_string(), "--seed", "1", "--json"]);
            command.envs(way.package.iter().map(|folder| ("PYTHONPATH", folder)));
            let (before, started) = (children_seconds(), Instant::now());
            let output = command.output()?;
            let (processor, clock) = (children_seconds() - before, started.elapsed().as_secs_f64());
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let result: Value = serde_json::from_slice(&output.stdout)?;
            let cars = result["cars"].as_array().context("no cars")?;
            ensure!(
                cars.iter().all(|car| car["status"] != "retired"),
                "a driver retired: {result}"
            );
            Ok([
                processor,
                clock,
                result["ticks"].as_f64().context("no ticks")? * cars.len() as f64,
            ])
        }
    }

    /// Keeps the first core busy until it is dropped.
    struct BusyProcess(Child);

    impl BusyProcess {
        fn start() -> Result<Self> {
            let arguments = ["-c", "0", "sh", "-c", "while :; do :; done"];
            Ok(Self(Command::new("taskset").args(arguments).spawn()?))
        }
    }

    impl Drop for BusyProcess {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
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
