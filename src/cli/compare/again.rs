//! The commands that run a comparison's races again.

use std::path::Path;

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::Args;
use crate::cli::options::{Drivers, Rules};
use crate::meeting::compare::{DEFAULT_LENGTH, Summary};
use crate::meeting::{Grid, Length};
use crate::track::{Catalogue, Source};

/// A command for each of the summary's races.
pub fn commands(args: &Args, matches: &ArgMatches, summary: &Summary) -> Vec<String> {
    let (catalogue, shared) = (args.tracks.catalogue(), shared_flags(args, matches, summary));
    let mut sources: Vec<_> =
        args.names.iter().flat_map(|name| catalogue.find_all(name)).flatten().collect();
    sources.retain(|source| !source.is_placeholder());
    if args.names.is_empty() {
        sources.extend(Catalogue::built_in());
    }
    let commands = summary.races.iter().map(|race| {
        let source = sources.get(race.track_index);
        let track = match source {
            Some(Source::File(path)) if path.is_relative() => {
                Path::new(".").join(path.strip_prefix(".").unwrap_or(path))
            }
            Some(Source::File(path)) => path.clone(),
            _ => Path::new(&race.track).with_extension(""),
        };
        // A folder of the environment's may hold a namesake of a built-in track.
        let is_hidden =
            !args.tracks.folders().is_empty() && catalogue.find(&track).ok().as_ref() != source;
        let prefix = if is_hidden && track.parent() == Some(Path::new("")) {
            "env CHICANE_TRACKS= "
        } else {
            ""
        };
        let mut words = vec!["chicane".into(), "race".into(), track.display().to_string()];
        let seated = race.seats.iter().map(|&side| [&args.a, &args.b][side as usize]);
        words.extend(seated.chain(&args.rivals.names).flat_map(|name| flag("-d", name)));
        words.extend(shared.iter().cloned().chain(flag("--seed", race.seed)));
        format!("{prefix}{}", shell_words::join(words))
    });
    commands.collect()
}

fn shared_flags(args: &Args, matches: &ArgMatches, summary: &Summary) -> Vec<String> {
    let mut words = match args.distance.or(DEFAULT_LENGTH) {
        Length::Laps(laps) => flag("--laps", laps),
        Length::Miles(miles) => flag("--miles", miles),
    };
    if summary.rivals.is_empty() || args.grid == Grid::Entry {
        words.extend(flag("--grid", "entry"));
    }
    words.extend(as_typed::<Rules>(matches).chain(as_typed::<Drivers>(matches)));
    words
}

/// Those of a group's flags that `compare` was given, but for the seed and the rivals' names.
fn as_typed<Group: clap::Args>(matches: &ArgMatches) -> impl Iterator<Item = String> {
    let group = Group::augment_args(clap::Command::new(""));
    let mut words = Vec::new();
    for (argument, (_, given)) in
        group.get_arguments().zip(matches.subcommand().into_iter().cycle())
    {
        let (id, name) =
            (argument.get_id().as_str(), format!("--{}", argument.get_long().unwrap_or_default()));
        if ["seed", "driver"].contains(&id)
            || given.value_source(id) != Some(ValueSource::CommandLine)
        {
            continue;
        } else if argument.get_action().takes_values() {
            words.extend(
                given
                    .get_raw(id)
                    .into_iter()
                    .flatten()
                    .flat_map(|value| flag(&name, value.display())),
            );
        } else {
            words.push(name);
        }
    }
    words.into_iter()
}

/// A value that looks like a flag is joined to its own.
fn flag(name: &str, value: impl ToString) -> Vec<String> {
    match value.to_string() {
        value if value.starts_with('-') => vec![format!("{name}={value}")],
        value => vec![name.into(), value],
    }
}
