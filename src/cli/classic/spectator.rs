//! Showing sessions in the window, and filming races.

use std::path::PathBuf;

use super::line::CommandLine;
use crate::cli::{interrupt, output};
use crate::files::FileError;
use crate::meeting::Session;
use crate::meeting::series::{SeriesError, SessionInfo};
use crate::replay::Movie;
use crate::session::optional;
use crate::view::race::LiveWindow;

pub struct Spectator {
    names: Vec<String>,
    window: Option<LiveWindow>,
    lingers: bool,
    movie_name: Option<PathBuf>,
    /// Held back until the end, so that it costs no result.
    unsaved_movie: Option<FileError>,
}

impl Spectator {
    /// Opens the window if it is wanted and can be had.
    pub fn new(line: &CommandLine, names: Vec<String>) -> Self {
        let mut window =
            line.has_window.then(|| LiveWindow::open(interrupt::token())).and_then(|opened| {
                let note = |error: &_| output::note(format_args!("racing as with -nd: {error}"));
                opened.inspect_err(note).ok()
            });
        if let (Some(window), Some(speed)) = (&mut window, line.speed) {
            window.set_speed(speed.into());
        }
        Self {
            names,
            window,
            lingers: line.waits_for_keys,
            movie_name: line.record_movie.clone(),
            unsaved_movie: None,
        }
    }

    /// Takes a session to its end.
    pub fn attend(&mut self, session: &mut Session, info: SessionInfo) -> Result<(), SeriesError> {
        let name = info.race.and_then(|race| self.movie_of(race));
        let mut movie = name.is_some().then(|| Movie::new(session.sim(), &self.names));
        if let Some(window) = &mut self.window {
            window.start(session.sim(), &self.names, info.seed);
        }
        let mut observers: Vec<_> =
            optional(&mut movie).into_iter().chain(optional(&mut self.window)).collect();
        session.run_with(&mut observers, &interrupt::token())?;
        if let Some(Err(error)) = movie.zip(name).map(|(movie, name)| movie.save(&name)) {
            self.unsaved_movie = Some(error);
        }
        Ok(())
    }

    /// Leaves the last race on show until the window is closed, unless told not to wait.
    pub fn leave(self) -> anyhow::Result<()> {
        if let Some(mut window) = self.window.filter(|_| self.lingers) {
            window.wait_for_close()?;
        }
        self.unsaved_movie.map_or(Ok(()), |error| Err(error.into()))
    }

    /// NAME for the first race, then NAME-2 and so on.
    pub fn movie_of(&self, race: usize) -> Option<PathBuf> {
        let [positions, _] = Movie::paths(self.movie_name.as_ref()?);
        let mut name = positions.with_extension("").into_os_string();
        if race > 0 {
            name.push(format!("-{}", race + 1));
        }
        Some(name.into())
    }
}
