//! The parts of a [`Scenario`] that a user may set.

use crate::cockpit::{Features, Losses, Scenario};
use crate::learn::parameters::{Parameter, parameter};
use crate::learn::{ParameterValue, Parameters, choices};
use crate::sim::Surface;

impl Parameters for Scenario {
    fn parameters() -> Vec<Parameter<Self>> {
        vec![
            parameter!("How many generated tracks to train on", generated: usize => "N"),
            parameter!(
                "The share of those that are narrow, from 30 to 52 ft",
                narrow: f64 => "SHARE" range(0.0..=1.0)
            ),
            parameter!("What the value function sees", features: Features => "FEATURES"),
            parameter!(
                "dac: whether it also sees the feet to each side, and functions of its inputs such as v²/D",
                derived_inputs: bool => "BOOL"
            ),
            parameter!("The road: 0 loose, 1 hard, 2 asphalt", surface: Surface => "0|1|2"),
            parameter!("What takes engine power in the model", losses: Losses => "LOSSES"),
        ]
    }
}

choices! {
    impl Features {
        /// z, l, v and θ, for one track (§6.2).
        Plain = "plain",
        /// Those, and the wall ahead: D, α and C (§6.3); z is left out unless there is one track.
        Dac = "dac",
        /// Both walls for the next 900 ft, with no planned line.
        Ahead = "ahead",
        /// The car relative to a planned line, and that line's next seconds.
        Line = "line",
    }
}

choices! {
    impl Losses {
        /// All of it speeds the car up, as in the thesis.
        None = "none",
        /// Slipping tyres take their part, as in a race.
        Slip = "slip",
    }
}

impl ParameterValue for Surface {
    fn parse(text: &str) -> Result<Self, String> {
        Self::try_from(text.parse().unwrap_or(u8::MAX)).map_err(String::from)
    }

    fn text(&self) -> String {
        u8::from(*self).to_string()
    }
}
