//! Every integration test, in one program so that it is linked once.

mod conditioned;
mod env;
mod external;
mod league;
mod learn;
mod outputs;
mod racecraft;
mod racer;
mod racing;
mod released;
mod replay;
mod scratch;
mod season;
mod tune;
mod view;
mod windows;
