//! The tables that `eval` prints.

use serde_json::{Value, json};

use crate::cli::output::{or_dash, table};
use crate::task::eval::{ExperimentSummary, ScoredFile, TaskFigures};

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

/// With `by_track`, a racer's table of tracks comes first.
pub fn one_file(ScoredFile { file, report, .. }: &ScoredFile, by_track: bool) -> String {
    let mut text = String::new();
    if by_track && let TaskFigures::Racer { trials, .. } = &report.figures {
        let rows = trials.results.iter().map(|trial| {
            let mph = or_dash(trial.best_mph.map(|mph| format!("{mph:.3}")));
            vec![trial.track.clone(), mph, trial.excursions.to_string()]
        });
        text = table(&["<Track", "Best mph", "Excursions"], rows) + "\n\n";
    }
    let figures = json!(report.figures);
    let figures = figures.as_object().into_iter().flatten();
    let mut rows: Vec<_> =
        figures.filter_map(|(name, value)| Some(vec![name.clone(), cell(value)?])).collect();
    rows.sort_by_key(|row| row[0] != "score");
    rows.push(vec![
        "kept after".into(),
        format!("{} of {} trials", file.kept.trials, report.trials),
    ]);
    rows.extend(file.header.origin.clone().map(|origin| vec!["started from".into(), origin]));
    text + &table(&["<task", &format!("<{}", file.header.task)], rows)
}

pub fn several_files(reports: &[Value], experiments: &[ExperimentSummary]) -> String {
    let is_given = |name: &&str| reports.iter().any(|report| report[*name].is_number());
    let columns: Vec<_> = ["seed"].into_iter().chain(COLUMNS).filter(is_given).collect();
    let mut rows = Vec::new();
    let mut add_row = |label: &str, figures: &dyn Fn(&str) -> Option<String>| {
        let cells = columns.iter().map(|name| figures(name).unwrap_or_default());
        rows.push([label.to_owned()].into_iter().chain(cells).collect());
    };
    for ExperimentSummary { members, files, spread } in experiments {
        for (&index, file) in members.iter().zip(files) {
            add_row(file, &|name| cell(&reports[index][name]));
        }
        if members.len() > 1 {
            let spread = json!(spread);
            for statistic in ["mean", "deviation", "least", "median", "most"] {
                let figure =
                    |name: &str| cell(&spread[name][statistic]).filter(|_| name != "trials");
                add_row(&format!("  {statistic}"), &figure);
            }
        }
    }
    table(&[&["<file"], &columns[..]].concat(), rows)
}

/// A figure as a table's cell, if it fits in one.
fn cell(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) if number.is_f64() => Some(format!("{:.3}", number.as_f64()?)),
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Object(_) | Value::Null => None,
        other => Some(other.to_string()),
    }
}
