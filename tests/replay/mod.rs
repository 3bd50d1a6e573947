mod commands;
mod files;
mod movies;
mod player;
pub mod races;
mod verify;
mod window;
