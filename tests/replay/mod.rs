mod commands;
mod files;
mod movies;
mod player;
mod races;
mod verify;
mod window;
