//! The stored form of a [`ValueLearner`], and the migration of older checkpoints.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::descent::Descent;
use super::fast::Fast;
use super::grid::GridSolver;
use super::td::Td;
use super::{Engine, ValueLearner};
use crate::learn::{Policy, Rng, Settings, Task};

#[derive(Deserialize)]
#[serde(bound = "")]
enum StoredEngine<T: Task> {
    Fast(Box<Fast<T>>),
    /// Format 1's TD(λ), whose function is s_γ·V: the policy, the trials, Vario-η's variances and
    /// the generator.
    ScaledTd(Policy, u64, Vec<f64>, Rng),
    Grid(GridSolver),
    Descent(Descent),
    Td(Td),
}

/// Each engine has the number of its variant in [`StoredEngine`].
impl<T: Task> Serialize for ValueLearner<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.engine {
            Engine::Fast(fast) => (&self.settings, 0_u32, fast).serialize(serializer),
            Engine::Grid(grid) => (&self.settings, 2_u32, grid).serialize(serializer),
            Engine::Descent(descent) => (&self.settings, 3_u32, descent).serialize(serializer),
            Engine::Td(td) => (&self.settings, 4_u32, td).serialize(serializer),
        }
    }
}

impl<'de, T: Task> Deserialize<'de> for ValueLearner<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (mut settings, stored): (Settings, _) = Deserialize::deserialize(deserializer)?;
        let engine = match stored {
            StoredEngine::Fast(fast) => Engine::Fast(fast),
            StoredEngine::Grid(grid) => Engine::Grid(grid),
            StoredEngine::Descent(descent) => Engine::Descent(descent),
            StoredEngine::Td(td) => Engine::Td(td),
            // The variances are of another scale, so they start again. Format 1's TD never annealed.
            StoredEngine::ScaledTd(Policy { mut function, .. }, trials, _variances, rng) => {
                settings.anneal = 0;
                function.scale(1.0 / settings.s_gamma);
                Engine::Td(Td::new(function, trials, &settings, rng))
            }
        };
        Ok(Self { settings, engine })
    }
}
