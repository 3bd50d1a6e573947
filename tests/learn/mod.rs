//! The learning engine and the thesis's tasks, through the library and through `train` and `eval`.

mod commands;
mod experiments;
mod files;
mod gradients;
mod methods;
mod models;
mod pictures;
mod released;
mod targets;
mod td;
