//! How seasons scale with threads and with length, and how often `compare` errs.
//!
//! Run it on a quiet machine with two cores or more: `cargo bench --bench season`. A further word
//! (`threads`, `length` or `calibration`) picks one part. It fails if a target is missed.

#[path = "../tests/season/drivers.rs"]
mod drivers;

use std::process::ExitCode;

use chicane::meeting::compare::{Company, Comparison, Summary, Verdict};
use chicane::meeting::{Length, Regulations};
use drivers::{Cruiser, oval};

fn main() -> ExitCode {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let parts =
        [("threads", threads as fn() -> bool), ("length", length), ("calibration", calibration)];
    let chosen =
        parts.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name));
    ExitCode::from(chosen.filter(|(_, part)| !part()).count() as u8)
}

fn report(figure: String, target: &str, is_met: bool) -> bool {
    println!("{figure} (target: {target}){}", if is_met { "" } else { "  MISSED" });
    is_met
}

struct Cost {
    wall_s: f64,
    cpu_s: f64,
    peak_mb: f64,
}

#[cfg(not(unix))]
fn season(_: &str) -> Cost {
    panic!("only Linux and macOS can measure what a season costs")
}

/// The quickest of three runs of a season, each into a new folder.
#[cfg(unix)]
fn season(flags: &str) -> Cost {
    use std::process::{Command, Stdio};
    use std::time::Instant;

    #[expect(clippy::zombie_processes, reason = "wait4 reaps it, and gives its peak memory")]
    let once = |_| {
        let folder = tempfile::tempdir().unwrap();
        let started = Instant::now();
        let child = Command::new(env!("CARGO_BIN_EXE_chicane"))
            .args(format!("season -d k1999 -d novice -d novice --seed 1 --json {flags}").split(' '))
            .current_dir(folder.path())
            .env("CHICANE_STATE", folder.path().join("state"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut status = 0;
        // SAFETY: all zeros are a valid `rusage`, and both pointers outlive the call.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
            usage
        };
        assert_eq!(status, 0, "season {flags} failed");
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        Cost {
            wall_s: started.elapsed().as_secs_f64(),
            cpu_s: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            peak_mb: usage.ru_maxrss as f64 / 1024.0,
        }
    };
    (0..3).map(once).min_by(|a, b| a.wall_s.total_cmp(&b.wall_s)).unwrap()
}

fn threads() -> bool {
    let speed_up = |(name, flags): (&str, &str)| {
        let [one, two] = [1, 2].map(|n| season(&format!("{flags} --out out --threads {n}")).wall_s);
        let figure = format!("{name}: {one:.2} s on 1 thread, {two:.2} s on 2, {:.2}×", one / two);
        report(figure, "1.8×", one / two >= 1.8)
    };
    let seasons = [
        ("every built-in track", "--qualify --races 8 --laps 20"),
        ("one track", "kidney --races 300 --laps 20"),
    ];
    !seasons.map(speed_up).contains(&false)
}

fn length() -> bool {
    let growth = |(name, flags): (&str, &str)| {
        let [short, long] = [1000, 10_000]
            .map(|races| season(&format!("bullring --laps 1 --races {races} {flags}")));
        let (time, memory) = (long.cpu_s / short.cpu_s, long.peak_mb - short.peak_mb);
        let figure = format!(
            "1,000 and 10,000 races {name}: {:.2} and {:.2} CPU s, {time:.1}×; {:.1} and {:.1} MB",
            short.cpu_s, long.cpu_s, short.peak_mb, long.peak_mb
        );
        report(
            figure,
            "10× give or take a tenth, and under 1 MB more",
            time <= 11.0 && memory < 1.0,
        )
    };
    ![("in a folder", "--threads 1 --out out"), ("with none", "--threads 1")]
        .map(growth)
        .contains(&false)
}

/// Drivers that vary by themselves, since one that does not only ever ties with itself.
fn calibration() -> bool {
    let summaries = |gain: f64| -> Vec<Summary> {
        let compare = |seed: u64| {
            let b = Cruiser { whim: 0.005, ..Cruiser::at(45.0) };
            b.drivers.store(seed << 32, std::sync::atomic::Ordering::Relaxed);
            let a = Cruiser { speed: b.speed * (1.0 + gain), ..b.clone() };
            let (tracks, regulations) = (vec![oval("oval.trk")], Regulations::new(Length::Laps(1)));
            let comparison = Comparison::new([a.enter(), b.enter()], tracks, regulations, seed);
            // One thread for each comparison draws the drivers' whims in a fixed order.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
            let comparison = Comparison { company: Company::Solo, ..comparison };
            pool.install(|| comparison.run(&Default::default(), |_| {}).unwrap())
        };
        (0..200).map(compare).collect()
    };
    let tell = |name: &str, mut summaries: Vec<Summary>| {
        summaries.sort_by_key(|summary| summary.overall.pairs);
        let count = |verdict| summaries.iter().filter(|summary| summary.verdict == verdict).count();
        let counts @ [a, b, equal, undecided] =
            [Verdict::A, Verdict::B, Verdict::Equal, Verdict::Undecided].map(count);
        let pairs = summaries[100].overall.pairs;
        (
            format!(
                "{name}: a {a}, b {b}, equal {equal}, undecided {undecided}; median {pairs} pairs"
            ),
            counts,
        )
    };
    let (figure, [a, b, ..]) = tell("200 runs against itself", summaries(0.0));
    let is_calibrated = report(figure, "a winner in at most 10", a + b <= 10);
    let (figure, [a, ..]) = tell("200 runs with A 0.2% faster", summaries(0.002));
    report(figure, "a in at least 190", a >= 190) && is_calibrated
}
