//! The values that a parameter may take in a search.

use std::str::FromStr;

use serde::Serialize;

/// A parameter and its bounds, written `NAME=LOW..HIGH`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ParamRange {
    name: String,
    low: f64,
    high: f64,
}

/// Why there is nothing to search.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RangeError {
    /// The text has another form.
    #[error("write NAME=LOW..HIGH, such as bravery=0.5..1")]
    Malformed,
    /// This end is no number, or too large to work with.
    #[error("'{0}' is not a finite number such as 0.5")]
    NotANumber(String),
    /// There is no room between the ends.
    #[error("the range is empty: LOW must be below HIGH")]
    Empty,
}

impl ParamRange {
    /// The range from `low` to `high`, with both included.
    pub fn new(name: &str, low: f64, high: f64) -> Result<Self, RangeError> {
        if let Some(end) = [low, high].into_iter().find(|end| !(2.0 * end).is_finite()) {
            return Err(RangeError::NotANumber(format!("{end:e}")));
        } else if name.is_empty() {
            return Err(RangeError::Malformed);
        }
        (low < high).then(|| Self { name: name.into(), low, high }).ok_or(RangeError::Empty)
    }

    /// The parameter's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The lowest value and the highest.
    pub fn ends(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    /// The value a `share` of the way up, rounded to a thousandth of the range or finer.
    pub(super) fn at(&self, share: f64) -> f64 {
        let span = self.high - self.low;
        let decimals = (3.0 - libm::log10(span).floor()) as usize;
        let rounded = format!("{:.decimals$}", self.low + share * span);
        // Adding 0 turns -0 into 0.
        rounded.parse::<f64>().expect("a number was written").clamp(self.low, self.high) + 0.0
    }

    /// How far up the range `value` is, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

impl FromStr for ParamRange {
    type Err = RangeError;

    fn from_str(text: &str) -> Result<Self, RangeError> {
        let (name, ends) = text.split_once('=').ok_or(RangeError::Malformed)?;
        // `0...5` could end at 5 or at .5.
        let ends = ends.split_once("..").filter(|_| !ends.contains("..."));
        let (low, high) = ends.ok_or(RangeError::Malformed)?;
        let number = |end: &str| end.trim().parse().or(Err(RangeError::NotANumber(end.into())));
        Self::new(name.trim(), number(low)?, number(high)?)
    }
}
