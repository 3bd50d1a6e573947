//! Statistics over seeds. Files with the same setup and origin are the seeds of one experiment.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::report::ScoredFile;

/// The files of one experiment, and the spread of each of their figures.
#[derive(Serialize)]
pub struct ExperimentSummary {
    /// The files' indices among all that were scored.
    #[serde(skip)]
    pub members: Vec<usize>,
    /// The files' names.
    pub files: Vec<String>,
    /// By the figure's name.
    pub spread: BTreeMap<String, Spread>,
}

/// One figure's statistics over the seeds.
#[derive(Serialize)]
pub struct Spread {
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

/// Groups the `files` into experiments, in the order of their first files.
pub fn summarise(files: &[ScoredFile]) -> Vec<ExperimentSummary> {
    let key = |index: usize| (&files[index].file.header.setup, &files[index].file.header.origin);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in 0..files.len() {
        match groups.iter_mut().find(|group| key(group[0]) == key(index)) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    let summary = |members: Vec<usize>| ExperimentSummary {
        files: members.iter().map(|&index| files[index].name.clone()).collect(),
        spread: spreads(members.iter().map(|&index| &files[index])),
        members,
    };
    groups.into_iter().map(summary).collect()
}

fn spreads<'a>(files: impl Iterator<Item = &'a ScoredFile>) -> BTreeMap<String, Spread> {
    let mut figures = BTreeMap::<_, Vec<_>>::new();
    for report in files.map(|file| json!(file.report)) {
        for (name, value) in report.as_object().into_iter().flatten() {
            if let Some(number) = value.as_f64().filter(|_| name != "seed") {
                figures.entry(name.clone()).or_default().push(number);
            }
        }
    }
    figures.into_iter().map(|(name, values)| (name, Spread::of(values))).collect()
}
