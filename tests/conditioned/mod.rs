//! Conditioned actor-critic learning: the tasks, the learning rules, profiles and the commands.

mod commands;
mod critic;
mod grid;
mod learning;
mod profiles;
mod tasks;
