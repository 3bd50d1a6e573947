//! What an external driver costs, beside the least that it could: `cargo bench --bench external`.
//!
//! A figure for a driver covers a whole tick, with the simulator. Rounds of each pair alternate,
//! so that both meet the same machine. Ticks are timed one by one and the median is reported, so
//! that other processes disturb it little.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use chicane::driver::external::Options;
use chicane::driver::{self, Conditions, Driver};
use chicane::meeting::Session;
use chicane::sim::Settings;
use chicane::track::{Catalogue, Track};

const ROUNDS: usize = 100;
const TICKS: usize = 100;
const STARTS: usize = 21;
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers/examples");

/// A Python loop that only parses each line and answers.
const PARSE_AND_ANSWER: &str = r#"
import json, sys
for line in sys.stdin:
    reply = {"tick": json.loads(line)["tick"], "alpha_rad": 0.01, "vc_fps": 50.0}
    sys.stdout.write(json.dumps(reply) + "\n")
    sys.stdout.flush()
"#;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let options = Options { cache: scratch.path().into(), ..Options::default() };
    let track = Arc::new(Catalogue::default().load("parkland")?);
    let enter = |name: &str| -> Result<Box<dyn Driver>> {
        Ok(driver::find_with(name, &options)?.plan(&track, Conditions::default()).driver())
    };
    let robot = format!("{EXAMPLES}/driver.cpp");
    let python = shell_words::join(["python3", &format!("{EXAMPLES}/driver.py")]);

    let mut echo = spawn(&mut Command::new("cat"))?;
    let (mut input, mut output) = echo.stdin.take().zip(echo.stdout.take()).context("no pipes")?;
    let round_trip =
        || Ok(input.write_all(&[0; 8]).and_then(|()| output.read_exact(&mut [0; 8]))?);
    let times = race_against(enter(&robot)?, &track, round_trip)?;
    report("a C++ robot's tick", "a bare round trip through pipes", times, 1.5);

    let line = a_real_line(&python, &track, scratch.path(), enter)?;
    let mut parser = spawn(Command::new("python3").args(["-c", PARSE_AND_ANSWER]))?;
    let (mut input, output) = parser.stdin.take().zip(parser.stdout.take()).context("no pipes")?;
    let mut replies = BufReader::new(output);
    let round_trip = || {
        input.write_all(line.as_bytes())?;
        Ok(replies.skip_until(b'\n').map(drop)?)
    };
    let times = race_against(enter(&format!("exec:{python}"))?, &track, round_trip)?;
    report("the Python example's tick", "a loop that only parses and answers", times, 2.0);

    let start = |_| {
        let started = Instant::now();
        let mut drivers = [enter(&robot)?];
        Session::new(Arc::clone(&track), Settings::race(1, 1), &mut drivers)?.step();
        Ok(started.elapsed())
    };
    let start = median((0..STARTS).map(start).collect::<Result<_>>()?);
    println!("a compiled robot's start, to its first answer: {start:.1?} (target 100ms)");
    for mut child in [echo, parser] {
        child.kill().and_then(|()| child.wait())?;
    }
    Ok(())
}

fn spawn(command: &mut Command) -> Result<Child> {
    Ok(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?)
}

/// The time of a tick with `driver`, and of one `round_trip`.
fn race_against(
    driver: Box<dyn Driver>,
    track: &Arc<Track>,
    mut round_trip: impl FnMut() -> Result<()>,
) -> Result<[Duration; 2]> {
    let mut drivers = [driver];
    let mut session = Session::new(Arc::clone(track), Settings::race(1, 1000), &mut drivers)?;
    let (mut ticks, mut trips) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        for _ in 0..TICKS {
            let started = Instant::now();
            session.step();
            ticks.push(started.elapsed());
        }
        for _ in 0..TICKS {
            let started = Instant::now();
            round_trip()?;
            trips.push(started.elapsed());
        }
    }
    ensure!(!session.sim().cars()[0].is_done(), "the driver retired");
    Ok([median(ticks), median(trips)])
}

/// What the Python example is sent in the middle of a lap.
fn a_real_line(
    python: &str,
    track: &Arc<Track>,
    scratch: &Path,
    enter: impl Fn(&str) -> Result<Box<dyn Driver>>,
) -> Result<String> {
    let copy = scratch.join("lines");
    let script = format!("tee \"$0\" | {python}");
    let command = shell_words::join(["sh", "-c", &script, &copy.to_string_lossy()]);
    let mut drivers = [enter(&format!("exec:{command}"))?];
    Session::new(Arc::clone(track), Settings::race(1, 1), &mut drivers)?.run_for(1000);
    drop(drivers);
    Ok(format!("{}\n", fs::read_to_string(copy)?.lines().last().context("nothing was sent")?))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn report(subject: &str, floor: &str, [tick, trip]: [Duration; 2], target: f64) {
    let ratio = tick.div_duration_f64(trip);
    println!(
        "{subject}: {tick:.1?}, or {ratio:.2} times the {trip:.1?} of {floor} (target {target})"
    );
}
