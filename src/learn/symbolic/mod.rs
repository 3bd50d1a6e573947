//! Formulas that are written once, then differentiated and run on many trials at a time.
//!
//! Arithmetic on an [`Expr`] computes nothing: it records a formula. [`gradient`] derives new
//! formulas from it, and a [`Tape`] compiles formulas to run on `f64` or on
//! [`Lanes`](super::vector::Lanes).
//!
//! ```
//! use chicane::learn::symbolic::{Tape, gradient};
//!
//! let tape = Tape::record([2], |[x]| gradient(x[0] * x[0] * x[1].sin(), x));
//! let mut slopes = [0.0; 2];
//! tape.run(&[&[3.0, 0.0]], &mut slopes);
//! assert_eq!(slopes, [0.0, 9.0]);
//! ```

mod expr;
mod number;
mod tape;

pub use expr::{Expr, dot, gradient};
pub use number::Number;
pub use tape::Tape;
