//! The figures and the learning curve of one trained file, as JSON and CSV have them.

use serde::Serialize;
use serde_json::Value;

use crate::cockpit::Features;
use crate::learn::{Point, Preset, TrainedFile, TrainedFileError};
use crate::task::racecraft::RacecraftScores;
use crate::task::racer::TimeTrials;
use crate::task::thesis::MechanismScores;
use crate::task::tracking::TrackingScores;
use crate::text::spreadsheet_cell;

/// A trained file that has been scored.
pub struct ScoredFile {
    /// The path that it was named by.
    pub name: String,
    /// Its content, without the checkpoint.
    pub file: TrainedFile,
    /// Its figures.
    pub report: FileReport,
}

/// What a task measures of a policy. Each kind has a `score`.
#[derive(Serialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the variants are those of `LoadedPolicy`")]
pub enum TaskFigures {
    Mechanism(MechanismScores),
    Plant(TrackingScores),
    Racer {
        #[serde(flatten)]
        trials: TimeTrials,
        features: Features,
    },
    Racecraft(RacecraftScores),
}

/// A task's figures, and what every trained file says of its training.
#[derive(Serialize)]
pub struct FileReport {
    task: String,
    /// The task's own figures.
    #[serde(flatten)]
    pub figures: TaskFigures,
    preset: Preset,
    seed: u64,
    started_from: Option<String>,
    kept_after_trials: u64,
    /// The trials made by the end of the curve.
    pub trials: u64,
    last_score: f64,
    setup: Value,
    curve: Vec<CurveRow>,
}

impl FileReport {
    pub(super) fn new(file: &TrainedFile, figures: TaskFigures) -> Result<Self, TrainedFileError> {
        let TrainedFile { header, kept, curve, .. } = file;
        let last = curve.last().unwrap_or(kept);
        Ok(Self {
            task: header.task.clone(),
            figures,
            preset: header.preset,
            seed: header.seed,
            started_from: header.origin.clone(),
            kept_after_trials: kept.trials,
            trials: last.trials,
            last_score: last.score,
            setup: file.setup()?,
            curve: curve.iter().map(CurveRow::from).collect(),
        })
    }
}

#[derive(Serialize)]
struct CurveRow {
    trials: u64,
    score: f64,
    merit: f64,
    mean_value: Option<f64>,
    mean_squared_hamiltonian: Option<f64>,
}

impl From<&Point> for CurveRow {
    fn from(&Point { trials, score, merit, diagnostics }: &Point) -> Self {
        let mean_value = diagnostics.map(|means| means.mean_value);
        let mean_squared_hamiltonian = diagnostics.map(|means| means.mean_squared_hamiltonian);
        Self { trials, score, merit, mean_value, mean_squared_hamiltonian }
    }
}

/// A CSV table with a row for each point of each file's learning curve.
pub fn curves_csv(files: &[ScoredFile]) -> csv::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct FileColumns<'a> {
        file: &'a str,
        seed: u64,
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for ScoredFile { name, report, .. } in files {
        let columns = FileColumns { file: &spreadsheet_cell(name), seed: report.seed };
        report.curve.iter().try_for_each(|row| writer.serialize((&columns, row)))?;
    }
    Ok(writer.into_inner().expect("memory can be written"))
}
