//! The control problems.
