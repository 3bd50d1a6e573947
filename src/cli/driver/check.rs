//! `chicane driver check`

use std::path::PathBuf;

use anyhow::ensure;

use crate::cli::claim::Claims;
use crate::cli::options::{ExternalFlags, Tracks};
use crate::cli::{interrupt, output};
use crate::meeting::check::{self, Finding, Grade};

/// Put a driver through some trials, and say what it should learn
///
/// Does it start, answer in time and in range, give the same laps twice, recover from the grass,
/// stop for fuel and cope with traffic? What does a tick cost? The exit status is 1 only if it
/// breaks the protocol, by a crash, a hang or a bad reply; the rest is advice.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane driver check 'exec:python3 ant.py'
  chicane driver check bee.cpp --track heath")]
pub struct Args {
    /// As for `race -d`
    driver: String,
    /// Where to try it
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
struct Document<'a> {
    driver: &'a str,
    track: &'a str,
    findings: &'a [Finding],
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let track = args.tracks.load(&args.track)?;
    let entrant = args.external.find(&args.driver)?;
    Claims::default().folder(&args.external.driver_logs).check()?;
    interrupt::catch()?;
    output::note(format_args!("trying {} on {}", entrant.name(), track.name()));
    let findings = &check::run(&*entrant, &track, &interrupt::token())?;
    if args.json {
        let (driver, track) = (entrant.name(), track.name());
        output::print_json(&Document { driver, track, findings })?;
    } else {
        output::print(output::table(&["<Check", "<Verdict", "<Detail"], findings.iter().map(row)))?;
    }
    let is_sound = findings.iter().all(|finding| finding.grade != Grade::Failed);
    ensure!(is_sound, "{} broke the protocol", entrant.name());
    Ok(())
}

fn row(finding: &Finding) -> Vec<String> {
    let verdict = match finding.grade {
        Grade::Ok => "ok",
        Grade::Advice => "advice",
        Grade::Failed => "FAILED",
    };
    vec![finding.check.into(), verdict.into(), finding.detail.clone()]
}
