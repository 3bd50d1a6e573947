//! Learning curves as rows of JSON or CSV.

use std::path::PathBuf;

use serde::Serialize;

use crate::learn::{Point, TrainedFile};
use crate::text::spreadsheet_cell;

#[derive(Serialize)]
pub struct Row {
    trials: u64,
    score: f64,
    merit: f64,
    mean_value: Option<f64>,
    mean_squared_hamiltonian: Option<f64>,
}

impl From<&Point> for Row {
    fn from(&Point { trials, score, merit, diagnostics }: &Point) -> Self {
        let mean_value = diagnostics.map(|of| of.mean_value);
        let mean_squared_hamiltonian = diagnostics.map(|of| of.mean_squared_hamiltonian);
        Self { trials, score, merit, mean_value, mean_squared_hamiltonian }
    }
}

pub fn csv(runs: &[(PathBuf, TrainedFile)]) -> anyhow::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Run<'a> {
        file: &'a str,
        seed: u64,
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (path, TrainedFile { header, curve, .. }) in runs {
        let name = path.to_string_lossy();
        let run = Run { file: &spreadsheet_cell(&name), seed: header.seed };
        curve.iter().try_for_each(|point| writer.serialize((&run, Row::from(point))))?;
    }
    Ok(writer.into_inner()?)
}
