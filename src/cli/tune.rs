//! `chicane tune`

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::builder::RangedU64ValueParser;

use super::claim::{Force, kind};
use super::compare::PAIRS;
use super::options::{Distance, Drivers, Rules, Tracks};
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::entry::Entry;
use crate::external::Options;
use crate::meeting::compare::{self, Company, Count, DEFAULT_LENGTH};
use crate::meeting::tune::{
    Checkpoint, DEFAULT_RACES, Event, ParamRange, RACES, TuneError, Tuned, Tuning, Values,
};
use crate::meeting::{Grid, seed};
use crate::view::{Canvas, sheet};
use crate::{files, report};

/// Search for the parameters with which a driver does best, and write them as an entry
///
/// Candidates run the same 5-lap races: alone with --solo, among the rivals entered with -d, or else
/// against the driver as it is. The best is then compared with the start on fresh seeds, and the
/// entry gets its values only if it is surely better. After Ctrl-C, the same command goes on.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane tune ant.py --solo --param bravery=0.5..1.2 -o fast.toml
  chicane tune champion kidney -d k1999 -d neural --param touch_cost=0..2 --param urge=0..1 -o bold.toml
  chicane race kidney -d fast.toml -d novice")]
pub struct Args {
    /// The driver to start from
    #[arg(value_name = "DRIVER")]
    start: String,
    /// Tracks, or folders of them [default: the built-in tracks]
    #[arg(value_name = "TRACK")]
    names: Vec<PathBuf>,
    /// A parameter to search, and its range; repeat it for each one
    #[arg(long = "param", value_name = "NAME=LOW..HIGH", required = true)]
    ranges: Vec<ParamRange>,
    /// The entry to write, which is then a DRIVER
    #[arg(short, long, value_name = "FILE.toml")]
    output: PathBuf,
    /// Where to draw the search [default: FILE.tune.png]
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
    /// The most races that the search may run; the closing comparison comes on top
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RACES, value_parser = races())]
    races: usize,
    /// Run each candidate alone against the clock
    #[arg(long, conflicts_with_all = ["driver", "entries"])]
    solo: bool,
    #[command(flatten)]
    rivals: Drivers,
    /// Close with this many pairs, and the rest of their last round
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(PAIRS))]
    pairs: Option<u64>,
    /// Give up the closing comparison after this many pairs [default: half the races, at least 200]
    #[arg(long, value_name = "N", conflicts_with = "pairs",
        value_parser = clap::value_parser!(u64).range(PAIRS))]
    max_pairs: Option<u64>,
    #[command(flatten)]
    distance: Distance,
    #[command(flatten)]
    rules: Rules,
    /// The starting order among rivals
    #[arg(long, value_enum, default_value_t = Grid::Random)]
    grid: Grid,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
}

fn races() -> RangedU64ValueParser<usize> {
    (*RACES.start() as u64..=*RACES.end() as u64).into()
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    if args.rivals.external.options().keep.is_some() {
        let why = "what a candidate had learned would pass for a gain from its parameters";
        bail!(UsageError(format!("tune does not take --driver-data: {why}")));
    }
    args.ranges.sort_by(|a, b| a.name().cmp(b.name()));
    let tracks = Tracks::all_or_none(args.tracks.load_each(&args.names))?;
    let names = [&args.start].into_iter().chain(&args.rivals.names).map(String::as_str);
    let entrants = args.rivals.find_all(&names.collect::<Vec<_>>())?;
    let beside =
        |ending| (!files::is_stream(&args.output)).then(|| args.output.with_extension(ending));
    let png = args.png.clone().or(beside("tune.png"));
    let checkpoint = beside("tune.json").map(hidden);
    let _held = (args.force.claims().json(args.json).tracks(&args.tracks.catalogue(), &args.names))
        .drivers(&entrants, &args.rivals.external.driver_logs)
        .output([&args.output], kind::ORIGINAL)
        .output(&png, kind::PICTURE)
        .reserve(&checkpoint)
        .hold()?;
    let is_toml = args.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    if checkpoint.is_some() && !is_toml {
        let path = args.output.display();
        bail!(UsageError(format!("{path} would not be a DRIVER: an entry's name ends in .toml")));
    }

    let entry = Entry::parse(&args.start)?;
    // Each candidate would announce its log.
    let options = Options { notify: |_| {}, ..args.rivals.external.options() };
    let enter = |values: &Values| entry.clone().with_params(values.clone()).load(&options);
    let numbers =
        entry.params.iter().filter_map(|(name, value)| Some((name.clone(), value.as_f64()?)));
    let tuning = Tuning {
        enter: &enter,
        start: numbers.collect(),
        ranges: args.ranges.clone(),
        company: if args.solo { Company::Solo } else { Company::Rivals(entrants[1..].to_vec()) },
        tracks,
        regulations: args.rules.regulations(args.distance.or(DEFAULT_LENGTH), args.grid),
        seed: args.rules.seed.unwrap_or_else(seed::choose),
        races: args.races,
        check: args.pairs.map(Count::Fixed).or(args.max_pairs.map(Count::UntilSure)),
        checkpoint: checkpoint.clone(),
    };
    interrupt::catch()?;
    let Some(tuned) = resume_or_start(tuning, &args)? else { return Ok(()) };

    if let Some(path) = &png {
        let mut canvas = Canvas::new(1280, 800);
        sheet::draw_search(&tuned, &mut canvas);
        files::write_atomically(path, &canvas.png())?;
    }
    write_entry(entry, &tuned, &args.output)?;
    checkpoint.map_or(Ok(()), fs::remove_file)?;
    let written = [&args.output].into_iter().chain(&png).map(|path| path.display().to_string());
    output::note(format_args!("wrote {}", written.collect::<Vec<_>>().join(" and ")));
    if args.json {
        return output::print_json(&tuned);
    }
    Ok(output::print(report::tune::render(&tuned))?)
}

/// In an entry's folder, any other file would count as a change to the driver.
fn hidden(path: PathBuf) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    path.with_file_name(name)
}

/// The result, unless Ctrl-C came first.
fn resume_or_start(mut tuning: Tuning, args: &Args) -> anyhow::Result<Option<Tuned>> {
    let path = tuning.checkpoint.clone();
    let mut outcome = path.as_deref().map_or(Ok(None), Checkpoint::read).and_then(|earlier| {
        let seed = args.rules.seed.or(earlier.as_ref().map(Checkpoint::seed));
        tuning.seed = seed.unwrap_or(tuning.seed);
        search(&tuning, earlier)
    });
    if let Err(error @ (TuneError::Changed(_) | TuneError::NotACheckpoint(_))) = &outcome {
        if !args.force.force {
            bail!(
                "{error}; --force starts again, and replaces {}",
                path.unwrap_or_default().display()
            );
        }
        outcome = search(&tuning, None);
    }
    match outcome {
        Err(TuneError::Setup(error)) => bail!(UsageError(error.to_string())),
        Err(_) if interrupt::requested() => {
            output::note(match path.filter(|path| path.exists()) {
                Some(path) => {
                    format!("interrupted: the same command goes on from {}", path.display())
                }
                None => "interrupted: nothing was written".into(),
            });
            Ok(None)
        }
        outcome => Ok(Some(outcome?)),
    }
}

fn search(tuning: &Tuning, earlier: Option<Checkpoint>) -> Result<Tuned, TuneError> {
    let (racing, checking) = (output::progress(0, "races"), output::progress(0, "pairs at most"));
    tuning.run(earlier, &interrupt::token(), |event| match event {
        Event::Started { races, done } => {
            let progress = if done > 0 { format!("resuming after {done} of ") } else { "".into() };
            output::note(format_args!(
                "searching with seed {}: {progress}{races} races",
                tuning.seed
            ));
            racing.set_length(races as u64);
            racing.set_position(done as u64);
            racing.reset_eta();
        }
        Event::Raced => racing.inc(1),
        Event::Generation(generation) => {
            let values = generation.centre.iter().map(|(name, value)| format!("{name}={value}"));
            let centre = values.collect::<Vec<_>>().join(" ");
            let line = format!("after {} races, near {centre}", generation.races);
            racing.suspend(|| output::note(line));
        }
        Event::Check(compare::Event::Started(pairs)) => {
            racing.finish_and_clear();
            output::note("comparing the best with the start, on fresh seeds");
            checking.set_length(pairs);
            checking.reset_eta();
        }
        Event::Check(compare::Event::Round(summary)) => {
            checking.set_position(summary.overall.pairs)
        }
        Event::Check(compare::Event::Caveat(caveat)) => racing.suspend(|| output::note(caveat)),
        Event::Check(_) => {}
    })
}

fn write_entry(start: Entry, tuned: &Tuned, path: &Path) -> anyhow::Result<()> {
    // A value that the start's entry gave as a whole number or a switch stays one.
    let is_new = |(name, _): &(String, f64)| tuned.improved || !start.params.contains_key(name);
    let values: Values = tuned.params.clone().into_iter().filter(is_new).collect();
    let mut file = start.with_params(values).to_file(path);
    // It goes by its file's name, so that it can race the start.
    file.name = None;
    let verdict = if tuned.improved { "surely better than the start" } else { "no gain was found" };
    let (races, seed) = (tuned.races, tuned.seed);
    let text =
        format!("# Tuned in {races} races with seed {seed}: {verdict}.\n{}", file.to_toml()?);
    Ok(files::write_atomically(path, text.as_bytes())?)
}
