mod commands;
mod files;
mod movies;
mod player;
mod races;
#[path = "../core/trace.rs"]
mod trace;
mod verify;
mod window;
