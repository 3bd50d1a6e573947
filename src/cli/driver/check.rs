//! `chicane driver check`

use std::iter;
use std::path::PathBuf;

use anyhow::{bail, ensure};

use crate::cli::claim::Claims;
use crate::cli::options::{Entries, ExternalFlags, Tracks, explain};
use crate::cli::{interrupt, output};
use crate::entry;
use crate::meeting::check::{self, Finding, Grade};
use crate::text::printable;

/// Put drivers through some trials, and say what they should learn
///
/// Does it start, answer in time and in range, give the same laps twice, recover from the grass,
/// stop for fuel and cope with traffic? What does a tick cost? The exit status is 1 only if a
/// driver cannot be entered or breaks the protocol, by a crash, a hang or a bad reply; the rest is
/// advice.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane driver check ant.py
  chicane driver check --entries submissions
  chicane driver check bee.cpp --track heath")]
pub struct Args {
    /// As for `race -d`
    #[arg(value_name = "DRIVER", required_unless_present = "entries")]
    drivers: Vec<String>,
    #[command(flatten)]
    entries: Entries,
    /// Where to try them
    #[arg(long, default_value = "kidney")]
    track: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    external: ExternalFlags,
}

#[derive(serde::Serialize)]
struct DriverReport<'a> {
    driver: String,
    track: &'a str,
    bundle: Vec<String>,
    findings: Vec<Finding>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let track = args.tracks.load(&args.track)?;
    let is_single = args.drivers.len() == 1 && args.entries.folders.is_empty();
    let field = args.external.load_all(&args.entries.after(&args.drivers)?);
    Claims::default().folder(&args.external.driver_logs).check()?;
    interrupt::catch()?;
    let mut documents = Vec::new();
    for loaded in field.iter().take_while(|_| !interrupt::requested()) {
        let files = loaded.as_ref().map_or(&[][..], |entrant| entry::bundle_of(&**entrant));
        let bundle: Vec<_> = files.iter().map(|path| path.display().to_string()).collect();
        let (driver, findings) = match loaded {
            Ok(entrant) => {
                output::note(format_args!("trying {} on {}", entrant.name(), track.name()));
                (entrant.name(), check::run(&**entrant, &track, &interrupt::token())?)
            }
            Err(rejected) if is_single => bail!(explain(rejected)),
            Err(rejected) => {
                let (check, detail) = ("can be entered", explain(rejected));
                (&*rejected.name, vec![Finding { check, grade: Grade::Failed, detail }])
            }
        };
        if !args.json {
            let mut table =
                output::table(&["<Check", "<Verdict", "<Detail"], findings.iter().flat_map(rows));
            if !bundle.is_empty() {
                table = format!("{table}\nBundle: {}", printable(&bundle.join(", ")));
            }
            output::print(if is_single {
                table
            } else {
                format!("{}\n{table}\n", printable(driver))
            })?;
        }
        documents.push(DriverReport {
            driver: driver.to_owned(),
            track: track.name(),
            bundle,
            findings,
        });
    }
    match &documents[..] {
        _ if !args.json => {}
        [only] if is_single => output::print_json(only)?,
        all => output::print_json(&serde_json::json!({ "drivers": all }))?,
    }
    let has_failed = |document: &&DriverReport| {
        document.findings.iter().any(|finding| finding.grade == Grade::Failed)
    };
    let failed: Vec<_> =
        documents.iter().filter(has_failed).map(|document| &*document.driver).collect();
    let names = failed.join(", ");
    ensure!(failed.is_empty() || !is_single, "{names} broke the protocol");
    ensure!(failed.is_empty(), "{} of {} drivers failed: {names}", failed.len(), documents.len());
    Ok(())
}

/// A row for each line of the detail, as a compiler's messages have several.
fn rows(finding: &Finding) -> impl Iterator<Item = Vec<String>> {
    let verdict = match finding.grade {
        Grade::Ok => "ok",
        Grade::Advice => "advice",
        Grade::Failed => "FAILED",
    };
    let heads = iter::once([finding.check, verdict]).chain(iter::repeat([""; 2]));
    let row = |([check, verdict], line): ([&str; 2], &str)| {
        vec![check.into(), verdict.into(), line.into()]
    };
    heads.zip(finding.detail.split('\n')).map(row)
}
