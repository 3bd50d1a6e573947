//! The simulator, tracks and built-in drivers, tested through the library.

mod conformance;
mod trace;
