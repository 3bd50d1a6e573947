//! Each task's subcommand, with a flag for each of the parameters that the library lists.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::cli::options::Drivers;
use crate::cli::tasks::{ProfileArgs, TaskTracks, flag};
use crate::cockpit::{Features, Scenario};
use crate::learn::actor_critic::ActorCriticSettings;
use crate::learn::mechanism::Model;
use crate::learn::parameters::{NamedChoice, Parameter};
use crate::learn::settings::Recipe;
use crate::learn::{Overrides, ParameterValue, Parameters, Preset, Settings};
use crate::task::TaskKind;
use crate::task::racecraft::RacecraftSetup;
use crate::task::racer::{self, RacerSetup};
use crate::task::thesis::{self, Swimmer};
use crate::task::tracking::TrackingSetup;

const LEARNER: &str = "Learner (defaults depend on the task and the preset)";

/// The task that was named after `train`, with its flags.
pub struct ChosenTask(pub TaskKind, pub ArgMatches);

/// A parameter's name, and a value that was typed for it.
#[derive(Clone)]
struct TypedValue(&'static str, String);

impl ChosenTask {
    /// The parameters that were typed. Other flags have values of other types, and are left out.
    pub fn overrides(&self) -> Overrides {
        let given = self.1.ids().filter_map(|id| {
            let values: Vec<&TypedValue> = self.1.try_get_many(id.as_str()).ok()??.collect();
            let texts: Vec<_> = values.iter().map(|TypedValue(_, text)| text.as_str()).collect();
            Some((values.first()?.0, texts.join(",")))
        });
        Overrides(given.collect())
    }
}

impl clap::Subcommand for ChosenTask {
    fn augment_subcommands(command: Command) -> Command {
        command.subcommands(TaskKind::ALL.map(|(task, about)| subcommand(task).about(about)))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        TaskKind::find(name).is_some()
    }
}

impl FromArgMatches for ChosenTask {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, flags) = matches.subcommand().expect("a task is required");
        Ok(Self(TaskKind::find(name).expect("only tasks are subcommands"), flags.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|chosen| *self = chosen)
    }
}

fn subcommand(task: TaskKind) -> Command {
    let name = task.name();
    let example = format!("Example:\n  chicane train {name} -o {name}.policy");
    let command = Command::new(name).before_help(example);
    let with_tracks = |command, default| {
        let help = format!("Tracks to train on, or folders of them [default: {default}]");
        TaskTracks::augment_args(command).mut_arg("track", |track| track.help(help))
    };
    match task {
        TaskKind::Thesis(system) => {
            let swims = matches!(system, thesis::System::Swimmer { .. });
            (command.args(flags_with_defaults(&Swimmer::DEFAULT).filter(|_| swims)))
                .next_help_heading(LEARNER)
                .args(flags::<Settings>(|_| None).chain(flags::<Model>(|_| None)))
        }
        TaskKind::Tracking(system) => {
            let practice = "scored with --profile, else the preset's choice";
            let usual = TrackingSetup::new(system, Preset::Fast).settings.conditioning;
            (ProfileArgs::augment_args(command))
                .args(flags::<TrackingSetup>(|_| Some(practice.into())))
                .next_help_heading(LEARNER)
                .args(flags::<ActorCriticSettings>(|of| {
                    (of.name == "conditioning").then(|| usual.text())
                }))
        }
        TaskKind::Racer => with_tracks(command, "generated ones")
            .args(flags(scenario_default))
            .next_help_heading("Reward (defaults depend on the features and the method)")
            .args(flags::<racer::RacerReward>(|_| None))
            .next_help_heading(LEARNER)
            .args(flags::<Settings>(|_| None)),
        TaskKind::Racecraft => {
            let usual = RacecraftSetup::default();
            let default = |parameter: &Parameter<_>| {
                let exception =
                    if parameter.name == "generated" { ", or none with --track" } else { "" };
                Some((parameter.text)(&usual) + exception)
            };
            let rivals = usual.rivals.join(", ");
            let help = format!("A fixed rival; repeat it for each one [default: {rivals}]");
            Drivers::augment_args(with_tracks(command, "the built-in ones").args(flags(default)))
                .mut_arg("driver", |driver| driver.help(help))
                .next_help_heading("Reward")
                .args(flags_with_defaults(&usual.reward))
                .next_help_heading("Learner")
                .args(flags_with_defaults(&usual.settings))
        }
    }
}

/// A racer's defaults depend on its preset and its features.
fn scenario_default(parameter: &Parameter<Scenario>) -> Option<String> {
    let default = |preset, features| {
        let recipe = Recipe { preset, ..Recipe::default() };
        (parameter.text)(&RacerSetup::new(recipe, features, Vec::new(), None).scenario)
    };
    let [fast, thesis] = [Preset::Fast, Preset::Thesis].map(|preset| default(preset, None));
    let ahead = default(Preset::Fast, Some(Features::Ahead));
    match parameter.name {
        "generated" => {
            Some(format!("{fast} for line, {ahead} for ahead, or else {thesis}; none with --track"))
        }
        "narrow" => Some(format!("{fast} for line, or else {thesis}")),
        "derived_inputs" => None,
        _ if fast == thesis => Some(fast),
        _ => Some(format!("{fast}, or {thesis} with --preset thesis")),
    }
}

fn flags_with_defaults<S: Parameters>(usual: &S) -> impl Iterator<Item = Arg> {
    flags(|parameter| Some((parameter.text)(usual)))
}

fn flags<S: Parameters>(
    default: impl Fn(&Parameter<S>) -> Option<String>,
) -> impl Iterator<Item = Arg> {
    S::parameters().into_iter().map(move |parameter| {
        let Parameter { name, alias, placeholder, separator, choices, validate, .. } = parameter;
        let default = default(&parameter).map(|value| format!(" [default: {value}]"));
        let typed = move |text: String| TypedValue(name, text);
        // Clap keeps the names of flags for the whole run.
        let long: &'static str = name.replace('_', "-").leak();
        let arg = (Arg::new(name).long(long).aliases(alias))
            .help(help(parameter.doc) + &default.unwrap_or_default())
            .value_name(placeholder)
            .value_delimiter(separator)
            .action(if separator.is_some() { ArgAction::Append } else { ArgAction::Set });
        match choices {
            [] => arg.value_parser(move |text: &str| validate(text).map(|()| typed(text.into()))),
            _ => arg.value_parser(one_of(choices).map(typed)),
        }
    })
}

pub fn one_of(choices: &[NamedChoice]) -> PossibleValuesParser {
    PossibleValuesParser::new(choices.iter().map(|&(names, doc)| {
        let value = PossibleValue::new(names[0]).aliases(&names[1..]);
        if doc.is_empty() { value } else { value.help(help(doc)) }
    }))
}

/// The first paragraph of a doc comment, with a flag for each parameter in backticks.
fn help(doc: &str) -> String {
    let paragraph = doc.split("\n\n").next().unwrap_or_default().replace('\n', "");
    let parts = paragraph.trim().trim_end_matches('.').split('`').enumerate();
    parts.map(|(index, part)| if index % 2 == 1 { flag(part) } else { part.into() }).collect()
}
