//! The processor time of each command, on a small and a large input, as one Markdown table.
//!
//! `cargo bench --bench commands [WORD]` times the commands whose line holds the word.
//! With `CHICANE_BASELINE=PATH`, that build of the program is timed too, in turn with this one.
//! A time includes the drivers' processes, and is the least of up to five runs. The two tracks are
//! made here, and robots are compiled before the timing. It needs Unix, `python3` and `g++`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const PROGRAM: &str = env!("CARGO_BIN_EXE_chicane");
const MAX_RUNS: usize = 5;
/// A command is not run again once it has used this many seconds.
const ENOUGH_SECONDS: f64 = 2.0;

/// What makes the inputs. Each build makes its own, since an older one cannot read newer formats.
const PREPARATIONS: &[&str] = &[
    "driver new ant",
    "driver new bee --lang cpp",
    "race small.trk -d bee.cpp --laps 1",
    "race small.trk -d k1999 -d novice --laps 2 --seed 1 --record small.replay",
    "race large.trk SIX --laps 30 --seed 1 --record large.replay",
    "train pendulum --trials 20 -o small.policy",
    "train swimmer --trials 5 -o large.policy",
];

/// The words in capitals that stand for several.
const SHORTHANDS: &[(&str, &str)] = &[
    ("SIX", "-d novice -d k1999 -d k1999-tuned -d td -d neural -d champion"),
    ("ROBOTS", "-d bee.cpp -d bee.cpp -d bee.cpp -d bee.cpp -d bee.cpp"),
    ("PYTHON", "'exec:python3 ant.py'"),
];

/// Each command, small and then large. Outputs go to `out`, which is emptied before each run.
#[rustfmt::skip]
const COMMANDS: &[&[&str]] = &[
    &["race small.trk -d k1999 -d novice --laps 3 --seed 1", "race large.trk SIX --laps 50 --seed 1"],
    &["race small.trk -d bee.cpp --laps 3 --seed 1", "race large.trk ROBOTS --laps 20 --seed 1"],
    &["race small.trk -d PYTHON --laps 3 --seed 1", "race large.trk -d PYTHON --laps 30 --seed 1"],
    &["race small.trk -d k1999 -d novice --laps 3 --seed 1 --html out/a.html", "race large.trk SIX --laps 30 --seed 1 --html out/a.html"],
    &["classic 1 3 small.trk -nd -nr1 -d novice", "classic 6 20 large.trk -nd -nr1"],
    &["bench small.trk -d k1999", "bench SIX"],
    &["line small.trk -d k1999", "line large.trk -d champion --png out/line.png"],
    &["season small.trk -d k1999 -d novice --laps 3 --seed 1", "season SIX --laps 10 --seed 1 --out out/season"],
    &["league out/league small.trk --entries entries --races 2 --laps 2 --seed 1", "league out/league --entries entries SIX --races 12 --laps 3 --seed 1"],
    &["compare k1999 novice small.trk --seed 1", "compare k1999 neural --pairs 200 --seed 1"],
    &["score novice", "score champion"],
    &["tune bee.cpp small.trk --solo --param bravery=0.5..1 --races 30 --seed 1 -o out/a.toml", "tune champion large.trk -d k1999 --param urge=0..1 --races 40 --pairs 10 --seed 1 -o out/a.toml"],
    &["records out/laps.json --import small.dat --surface 1", "records out/laps.json --import large.dat --surface 1"],
    &["driver check novice", "driver check bee.cpp"],
    &["track show small.trk --png out/a.png", "track show large.trk --png out/a.png"],
    &["track check small.trk", "track check large.trk"],
    &["track generate --seed 3 -o out/a.trk"],
    &["track close small.trk -o out/a.trk", "track close large.trk -o out/a.trk"],
    &["track import small.csv -o out/a.trk", "track import large.csv -o out/a.trk"],
    &["replay small.replay --verify", "replay large.replay --verify"],
    &["replay small.replay --incidents --json", "replay large.replay --incidents --json"],
    &["replay small.replay --png out/a.png", "replay large.replay --to 20 --gif out/a.gif"],
    &["replay small.replay --html out/a.html", "replay large.replay --html out/a.html"],
    &["train pendulum --trials 20 -o out/a.policy", "train swimmer --trials 20 -o out/a.policy"],
    &["eval small.policy", "eval large.policy --png out/a.png"],
];

/// A build of the program, and the folder that it runs in.
struct Build {
    program: PathBuf,
    folder: tempfile::TempDir,
}

fn main() -> Result<()> {
    let word = env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let this = Build::new(PROGRAM.as_ref())?;
    let baseline =
        env::var_os("CHICANE_BASELINE").map(|path| Build::new(path.as_ref())).transpose()?;
    let (heading, rule) =
        if baseline.is_some() { (" Baseline, s | Times faster |", "--:|--:|") } else { ("", "") };
    println!("| Command | Input | Processor time, s |{heading}\n|---|---|--:|{rule}");
    let lines = COMMANDS.iter().flat_map(|lines| lines.iter().zip(["small", "large"]));
    let mut failures = 0;
    for (line, size) in lines.filter(|(line, _)| line.contains(&word)) {
        let (mut now, mut before) = (Vec::new(), Vec::new());
        while now.len() < MAX_RUNS && now.iter().sum::<f64>() < ENOUGH_SECONDS {
            let Ok(seconds) = this.time(line).inspect_err(|error| eprintln!("{error:#}")) else {
                failures += 1;
                break;
            };
            now.push(seconds);
            // An older build lacks some commands.
            before.extend(baseline.as_ref().and_then(|baseline| baseline.time(line).ok()));
        }
        let [now, before] = [now, before].map(|times| times.into_iter().reduce(f64::min));
        let cell = |value: Option<f64>, decimals: usize| {
            value.map_or(" - |".into(), |value| format!(" {value:.decimals$} |"))
        };
        let ratio = now.zip(before).map(|(now, before)| before / now);
        let comparison = baseline.as_ref().map(|_| cell(before, 3) + &cell(ratio, 1));
        println!("| `{line}` | {size} |{}{}", cell(now, 3), comparison.unwrap_or_default());
    }
    println!();
    SHORTHANDS.iter().for_each(|(word, meaning)| println!("- `{word}` is `{meaning}`"));
    ensure!(failures == 0, "{failures} commands failed");
    Ok(())
}

impl Build {
    fn new(program: &Path) -> Result<Self> {
        let program = program.canonicalize().with_context(|| program.display().to_string())?;
        let build = Self { program, folder: tempfile::tempdir()? };
        let write = |name: &str, text: String| fs::write(build.folder.path().join(name), text);
        for (size, feet) in [("small", 4000), ("large", 15000)] {
            write(&format!("{size}.csv"), centre_line(feet))?;
            build.run(PROGRAM.as_ref(), &format!("track import {size}.csv -o {size}.trk"))?;
            let records = (0..feet / 30).map(|track| format!("track{track}.trk 55.5\tOld\n"));
            write(
                &format!("{size}.dat"),
                format!("{}\n{}", feet / 30, String::from_iter(records)),
            )?;
        }
        fs::create_dir(build.folder.path().join("entries"))?;
        for driver in ["novice", "k1999", "td", "neural"] {
            write(&format!("entries/my-{driver}.toml"), format!("driver = '{driver}'"))?;
        }
        PREPARATIONS.iter().try_for_each(|line| build.run(&build.program, line))?;
        Ok(build)
    }

    /// The processor seconds that a command takes.
    fn time(&self, line: &str) -> Result<f64> {
        let out = self.folder.path().join("out");
        fs::create_dir(&out)?;
        let before = children_seconds()?;
        let ended = self.run(&self.program, line);
        fs::remove_dir_all(out)?;
        ended.and(Ok(children_seconds()? - before))
    }

    fn run(&self, program: &Path, line: &str) -> Result<()> {
        let expand = |line: String, (word, meaning): &(&str, &str)| line.replace(word, meaning);
        let output = Command::new(program)
            .args(shell_words::split(&SHORTHANDS.iter().fold(line.into(), expand))?)
            .current_dir(self.folder.path())
            .env("CHICANE_CACHE", self.folder.path().join("cache"))
            .env("CHICANE_STATE", self.folder.path().join("state"))
            .output()?;
        ensure!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }
}

/// A wavy loop about this many feet long, as a survey in metres.
fn centre_line(feet: u32) -> String {
    let (points, metres) = (feet / 15, 0.3048 * f64::from(feet));
    let point = |index| {
        let angle = std::f64::consts::TAU * f64::from(index) / f64::from(points);
        let radius = metres / 7.0 * (1.0 + 0.2 * (3.0 * angle).sin() + 0.06 * (7.0 * angle).cos());
        format!("{:.2},{:.2},7,7\n", radius * angle.cos(), radius * angle.sin())
    };
    format!("# x_m,y_m,w_tr_right_m,w_tr_left_m\n{}", String::from_iter((0..points).map(point)))
}

/// The processor time of all the children that have ended, and of theirs.
#[cfg(unix)]
fn children_seconds() -> Result<f64> {
    // SAFETY: all zeros is a valid `rusage`.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a `rusage` that outlives the call.
    ensure!(unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage) } == 0);
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Ok(seconds(usage.ru_utime) + seconds(usage.ru_stime))
}

#[cfg(not(unix))]
fn children_seconds() -> Result<f64> {
    anyhow::bail!("the processor time of a command is measured only on Unix")
}
