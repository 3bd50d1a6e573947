//! `chicane tune`

use std::path::PathBuf;

use anyhow::bail;
use clap::builder::RangedU64ValueParser;

use super::claim::{Force, kind};
use super::compare::show_progress;
use super::options::{Distance, Drivers, Rules, Tracks};
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::entry::DriverSpec;
use crate::external::Options;
use crate::meeting::compare::{Company, Count, DEFAULT_LENGTH, PAIRS};
use crate::meeting::tune::{
    DEFAULT_RACES, ParamRange, RACES, TuneError, TuneEvent, TuneJob, Tuned, Tuning, Values,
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
#[command(before_help = "Examples:
  chicane tune ant.py --solo --param bravery=0.5..1.2 -o fast.toml
  chicane tune champion kidney -d k1999 --param touch_cost=0..2 --param urge=0..1 -o bold.toml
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
    let is_file = !files::is_stream(&args.output);
    let png = args.png.clone().or(is_file.then(|| args.output.with_extension("tune.png")));
    let claims = (args.force.claims().json(args.json))
        .tracks(&args.tracks.catalogue(), &args.names)
        .drivers(&entrants, &args.rivals.external.driver_logs)
        .output(&png, kind::PICTURE);

    let entry = DriverSpec::parse(&args.start)?;
    // Each candidate would announce its log.
    let options = Options { notify: |_| {}, ..args.rivals.external.options() };
    let enter =
        |values: &Values| entry.clone().with_params(values.clone()).load(&entrants[1..], &options);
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
        checkpoint: None,
        replays: None,
    };
    let adopts_seed = args.rules.seed.is_none();
    interrupt::catch()?;
    let job = TuneJob { tuning, start: &entry, output: &args.output, claims, adopts_seed };
    let outcome = search(job);
    let checkpoint = TuneJob::checkpoint_path(&args.output).filter(|path| path.exists());
    let checkpoint = checkpoint.map(|path| path.display().to_string());
    let tuned = match outcome {
        Err(TuneError::Claim(error)) => return Err(error.into()),
        Err(TuneError::Setup(error)) => bail!(UsageError::of(error)),
        Err(error) if error.rejects_checkpoint() => {
            bail!("{error}; --force starts again, and replaces {}", checkpoint.unwrap_or_default())
        }
        Err(_) if interrupt::requested() => {
            output::note(match checkpoint {
                Some(path) => format!("interrupted: the same command goes on from {path}"),
                None => "interrupted: nothing was written".into(),
            });
            return Ok(());
        }
        outcome => outcome?,
    };

    if let Some(path) = &png {
        let mut canvas = Canvas::new(1280, 800);
        sheet::draw_search(&tuned, &mut canvas);
        files::write_atomically(path, &canvas.png())?;
    }
    let written = [&args.output].into_iter().chain(&png).map(|path| path.display().to_string());
    output::note(format_args!("wrote {}", written.collect::<Vec<_>>().join(" and ")));
    if let Some(path) = checkpoint {
        output::note(format_args!(
            "the search is kept in {path}: give the same command more --pairs or --max-pairs for a \
             longer check"
        ));
    }
    output::print_result(args.json, &tuned, report::tune::render(&tuned))
}

fn search(job: TuneJob) -> Result<Tuned, TuneError> {
    let (racing, show_check) =
        (output::progress(0, "races"), show_progress(job.tuning.tracks.len()));
    job.run(&interrupt::token(), |event| match event {
        TuneEvent::Rechecking(drivers) => output::note(format_args!(
            "{} may have changed: driving the stored races again",
            drivers.join(" and ")
        )),
        TuneEvent::Restarted(cause) => {
            racing.suspend(|| output::note(format_args!("starting again: {cause}")));
        }
        TuneEvent::Started { seed, races, done } => {
            let progress = if done > 0 { format!("resuming after {done} of ") } else { "".into() };
            output::note(format_args!("searching with seed {seed}: {progress}{races} races"));
            racing.set_length(races as u64);
            racing.set_position(done as u64);
            racing.reset_eta();
        }
        TuneEvent::Raced => racing.inc(1),
        TuneEvent::Generation(generation) => {
            let values = generation.centre.iter().map(|(name, value)| format!("{name}={value}"));
            let centre = values.collect::<Vec<_>>().join(" ");
            let line = format!("after {} races, near {centre}", generation.races);
            racing.suspend(|| output::note(line));
        }
        TuneEvent::Searched => {
            racing.finish_and_clear();
            output::note("comparing the best with the start, on fresh seeds");
        }
        TuneEvent::Check(event) => show_check(event),
    })
}
