//! Several files at once. Those with the same setup are the seeds of one experiment, and each
//! experiment's figures are given with their spread.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::ensure;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Args, shown};
use crate::cli::{UsageError, output};
use crate::learn::TrainedFile;
use crate::view::learning::{Experiment, curves_sheet};

/// The figures that get a column, where the task has them. JSON has all.
const COLUMNS: [&str; 10] = [
    "score",
    "last_score",
    "upright_s",
    "slow_approach_rad",
    "return_m",
    "mean_squared_hamiltonian",
    "tracks_lapped",
    "excursions",
    "unseen_score",
    "trials",
];

#[derive(Serialize)]
struct Summary {
    files: Vec<String>,
    spread: BTreeMap<String, Spread>,
}

#[derive(Serialize)]
struct Spread {
    mean: f64,
    /// The sample's standard deviation, which one file does not have.
    deviation: Option<f64>,
    least: f64,
    median: f64,
    most: f64,
}

impl Spread {
    fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let (count, last) = (values.len(), values.len() - 1);
        let mean = values.iter().sum::<f64>() / count as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self {
            mean,
            deviation: (last > 0).then(|| (squares / last as f64).sqrt()),
            least: values[0],
            median: values[last / 2].midpoint(values[count / 2]),
            most: values[last],
        }
    }
}

pub fn run(args: &mut Args, runs: &[(PathBuf, TrainedFile)]) -> anyhow::Result<()> {
    ensure!(
        args.gif.is_none() && !args.watch && args.weights.is_none() && args.tracking.csv.is_none(),
        UsageError("--gif, --watch, --weights and --csv take one trained file".into())
    );
    let task = &runs[0].1.header.task;
    for (path, file) in runs {
        file.expect_task(task).map_err(|cause| cause.at(path))?;
    }
    let png = args.png.take();
    let bar = output::progress(runs.len() as u64, "files");
    bar.wrap_iter(runs.iter()).try_for_each(|(path, file)| args.score(path.clone(), file))?;
    drop(bar);
    args.png = png;

    let names: Vec<_> = runs.iter().map(|(path, _)| path.display().to_string()).collect();
    let mut reports = args.gathered.take();
    reports.iter_mut().zip(&names).for_each(|(report, name)| report["file"] = name[..].into());
    let groups = experiments(runs);
    let experiment = |group: &Vec<usize>| Experiment {
        name: match group.len() {
            1 => names[group[0]].clone(),
            count => format!("{} and {} more", names[group[0]], count - 1),
        },
        files: group.iter().map(|&run| &runs[run].1).collect(),
    };
    args.save_png(|| curves_sheet(&Vec::from_iter(groups.iter().map(experiment))))?;
    let summary = |group: &Vec<usize>| Summary {
        files: group.iter().map(|&run| names[run].clone()).collect(),
        spread: spreads(group.iter().map(|&run| &reports[run])),
    };
    let summaries: Vec<_> = groups.iter().map(summary).collect();
    if args.json {
        return output::print_json(&json!({ "results": reports, "experiments": summaries }));
    }
    Ok(output::print(table(&reports, &groups, &summaries))?)
}

/// The runs' numbers, grouped by their setup and origin.
fn experiments(runs: &[(PathBuf, TrainedFile)]) -> Vec<Vec<usize>> {
    let key = |run: usize| (&runs[run].1.header.setup, &runs[run].1.header.origin);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for run in 0..runs.len() {
        match groups.iter_mut().find(|group| key(group[0]) == key(run)) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    groups
}

fn spreads<'a>(reports: impl Iterator<Item = &'a Value>) -> BTreeMap<String, Spread> {
    let mut figures = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in reports.filter_map(Value::as_object).flatten() {
        if let Some(number) = value.as_f64().filter(|_| name != "seed") {
            figures.entry(name.clone()).or_default().push(number);
        }
    }
    figures.into_iter().map(|(name, values)| (name, Spread::of(values))).collect()
}

fn table(reports: &[Value], groups: &[Vec<usize>], summaries: &[Summary]) -> String {
    let has = |name: &&str| reports.iter().any(|report| report[*name].is_number());
    let columns: Vec<_> = ["seed"].into_iter().chain(COLUMNS).filter(has).collect();
    let mut rows = Vec::new();
    let mut add_row = |label: &str, figures: &dyn Fn(&str) -> Option<String>| {
        let cells = columns.iter().map(|name| figures(name).unwrap_or_default());
        rows.push([label.to_owned()].into_iter().chain(cells).collect());
    };
    for (group, Summary { files, spread }) in groups.iter().zip(summaries) {
        for (&run, file) in group.iter().zip(files) {
            add_row(file, &|name| shown(&reports[run][name]));
        }
        if group.len() > 1 {
            let spread = json!(spread);
            for statistic in ["mean", "deviation", "least", "median", "most"] {
                let figure =
                    |name: &str| shown(&spread[name][statistic]).filter(|_| name != "trials");
                add_row(&format!("  {statistic}"), &figure);
            }
        }
    }
    output::table(&[&["<file"], &columns[..]].concat(), rows)
}
