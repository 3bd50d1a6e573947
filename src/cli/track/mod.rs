//! `chicane track`

mod close;
mod import;
mod show;

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::claim::{Force, kind};
use super::options::Tracks;
use super::{UsageError, output};
use crate::files;
use crate::meeting::seed;
use crate::text::printable;
use crate::track::{self, FEET_PER_MILE, Report, Source, Track, trk};

/// List, check, draw, import, mend and generate tracks
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    tracks: Tracks,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the tracks that can be raced by name
    List,
    /// Measure tracks, and say what is wrong with them
    ///
    /// A file that cannot be read fails the check. A track that does not close, crosses itself, has
    /// an inner radius of 0 or less, or has a pit lane that cannot work gets a warning. It can
    /// still be raced, unless its ends are more than the road's width apart.
    Check {
        /// Tracks, or folders of them
        #[arg(value_name = "TRACK", required = true)]
        names: Vec<PathBuf>,
        /// Fail on warnings too
        #[arg(long)]
        strict: bool,
        /// Print the reports as JSON
        #[arg(long)]
        json: bool,
    },
    Show(show::Args),
    Import(import::Args),
    Close(close::Args),
    /// Make a random track that closes, never crosses itself and has a working pit lane
    Generate {
        /// The same seed gives the same track [default: a new one, which is printed]
        #[arg(long, value_name = "S")]
        seed: Option<u64>,
        /// Make it narrow and flowing, as real circuits are
        #[arg(long)]
        flowing: bool,
        /// The .trk file to write [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        force: Force,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        Action::List => list(&args.tracks),
        Action::Check { names, strict, json } => check(&args.tracks, &names, strict, json),
        Action::Show(action) => show::run(&action, &args.tracks),
        Action::Import(action) => import::run(action),
        Action::Close(action) => close::run(&action, &args.tracks),
        Action::Generate { seed, flowing, output, force } => {
            force.claims().output(&output, kind::ORIGINAL).check()?;
            generate(seed.unwrap_or_else(seed::choose), flowing, output.as_deref())
        }
    }
}

fn list(tracks: &Tracks) -> anyhow::Result<()> {
    let row = |source: Source| {
        let track = source.load().map_err(output::note).ok()?;
        Some(vec![
            track.name().to_owned(),
            format!("{:.2}", track.length() / FEET_PER_MILE),
            format!("{:.0}", track.width()),
            track.segments().len().to_string(),
            match source {
                Source::BuiltIn { .. } => "built in".into(),
                Source::File(path) => path.display().to_string(),
            },
        ])
    };
    let rows = tracks.catalogue().sources()?.into_iter().filter_map(row);
    Ok(output::print(output::table(&["<Track", "Miles", "Width ft", "Segments", "<From"], rows))?)
}

fn check(tracks: &Tracks, names: &[PathBuf], strict: bool, json: bool) -> anyhow::Result<()> {
    #[derive(serde::Serialize)]
    struct Document<'a> {
        tracks: &'a [Report],
    }

    let (mut reports, mut failures) = (Vec::new(), Vec::new());
    for name in names {
        let sources = tracks.catalogue().find_all(name).map_err(Tracks::explain);
        for source in sources.map_err(|error| failures.push(error.to_string())).iter().flatten() {
            match source.load() {
                Ok(track) => reports.push(Report::of(&track)),
                Err(error) => failures.push(error.to_string()),
            }
        }
    }
    if json {
        output::print_json(&Document { tracks: &reports })?;
    } else {
        reports.iter().try_for_each(|report| output::print(describe(report)))?;
    }
    if reports
        .iter()
        .flat_map(|report| &report.warnings)
        .any(|text| text.starts_with("does not close"))
    {
        output::note(Tracks::TO_CLOSE);
    }
    let flawed = reports.iter().filter(|report| strict && !report.warnings.is_empty());
    failures.extend(flawed.map(|report| format!("{} has warnings", report.track)));
    ensure!(failures.is_empty(), failures.join("\nerror: "));
    Ok(())
}

fn describe(Report { track, segments, width_ft, length_ft, warnings, .. }: &Report) -> String {
    let verdict = if warnings.is_empty() { ": no warnings" } else { "" };
    let warnings: Vec<_> =
        warnings.iter().map(|warning| format!("\n  warning: {warning}")).collect();
    let name = printable(track);
    format!(
        "{name}: {segments} segments, {width_ft} ft wide, {length_ft:.1} ft long{verdict}{}",
        warnings.concat()
    )
}

fn generate(seed: u64, flowing: bool, path: Option<&Path>) -> anyhow::Result<()> {
    let (track, flag) = match flowing {
        true => (track::generate_flowing(seed), " --flowing"),
        false => (track::generate(seed), ""),
    };
    let command = format!("generate{flag} --seed {seed}");
    let Some(path) = path else { return Ok(output::print(text(&track, &command).trim_end())?) };
    save(&track, &command, path)?;
    let (miles, segments) = (track.length() / FEET_PER_MILE, track.segments().len());
    output::note(format_args!(
        "wrote {}: {miles:.2} miles, {segments} segments, seed {seed}",
        path.display()
    ));
    Ok(())
}

/// The content of a track's file, which ends with the `command` that made it.
fn text(track: &Track, command: &str) -> String {
    format!("{}\nMade by: chicane track {}\n", trk::write(track.layout()), printable(command))
}

fn save(track: &Track, command: &str, path: &Path) -> anyhow::Result<()> {
    let is_xml = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("trx"));
    ensure!(!is_xml, UsageError("tracks are written as .trk, not .trx".into()));
    Ok(files::write_atomically(path, text(track, command).as_bytes())?)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
