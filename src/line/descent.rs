//! Gradient descent on lap time (Coulom 2002, Algorithm C.6).

use super::k1999::Smoother;
use super::{Gates, Path};

pub(super) fn improve(gates: &Gates, smoother: &Smoother) -> Path {
    smoother.solve(gates, 1)
}
