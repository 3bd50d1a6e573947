//! Racing as the RARS program does: the robots of its folder, one session after another in one
//! window, and its result files and movies.

mod robots;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use robots::{fill_grid, find_robot};

use crate::files::{FileError, PendingFile};
use crate::meeting::records::{Records, RecordsFile};
use crate::meeting::season::{Season, SeasonResults, Totals};
use crate::meeting::series::{RunOptions, SeriesError, Spool, calendar};
use crate::outputs::{Claims, kind};
use crate::replay::Movie;
use crate::report::season::{write_html, write_text};
use crate::session::optional;
use crate::view::race::LiveWindow;

/// A result file's name has at most this many letters of the track's name, as on DOS.
const MAX_NAME_LETTERS: usize = 8;

/// All that `chicane classic` does. Its result files are written in the current folder.
pub struct ClassicJob<'a> {
    /// The races.
    pub season: Season,
    /// The names by which the tracks were asked for.
    pub track_names: &'a [PathBuf],
    /// The name of the first race's movie, if movies are wanted.
    pub movie: Option<&'a Path>,
    /// Where lap records are kept.
    pub records: Option<RecordsFile<'a>>,
    /// The inputs, and any other outputs.
    pub claims: Claims,
}

/// The races that a [`ClassicJob`] finished.
pub struct ClassicOutcome {
    season: Season,
    store: Spool,
    records: Option<Records>,
    /// The totals of the races that were written up, if any were.
    totals: Option<Totals>,
    /// What ended the run early, if anything did.
    pub ending: Result<(), SeriesError>,
    /// The last failure to save a movie. It costs no result.
    pub movies: Result<(), FileError>,
}

impl ClassicJob<'_> {
    /// Claims the outputs, runs the season in the `window` if there is one, and writes up the
    /// races that have finished, whatever ends the run.
    pub fn run(
        self,
        mut window: Option<&mut LiveWindow>,
        options: RunOptions,
    ) -> Result<ClassicOutcome, SeriesError> {
        self.season.check()?;
        let [plain, html] = self.result_files();
        let records = self.records.map(RecordsFile::read).transpose()?;
        (self.claims.clone().output([&plain], kind::RESULTS).output([&html], kind::PAGE))
            .movie((0..self.season.races()).map_while(|race| self.movie_name(race)))
            .output(self.records.map(|file| file.path), kind::RECORDS)
            .check()?;

        let (store, names, mut movies) = (Spool::new()?, self.season.names(), Ok(()));
        let ending = self.season.run_in_order(&store, options.clone(), |session, info| {
            let name = info.race.and_then(|race| self.movie_name(race));
            let mut movie = name.is_some().then(|| Movie::new(session.sim(), &names));
            let mut observers = Vec::from_iter(optional(&mut movie));
            if let Some(window) = &mut window {
                window.start(session.sim(), &names, info.seed);
                observers.push(*window);
            }
            session.run_with(&mut observers, &options.stop)?;
            if let Some(Err(error)) = movie.zip(name).map(|(movie, name)| movie.save(&name)) {
                movies = Err(error);
            }
            Ok(())
        });

        let results =
            SeasonResults { season: &self.season, store: &store, records: records.clone() };
        let totals = results.totals()?;
        let is_shown = totals.races > 0 && (ending.is_ok() || results.is_uniform()?);
        if is_shown {
            let keep = |file: PendingFile| file.keep(&options.stop, |text| options.note(text));
            keep(PendingFile::filled(&plain, |out| write_text(out, &results, &totals))?)?;
            keep(PendingFile::filled(&html, |out| write_html(out, &results))?)?;
            let laps = totals.new_records.iter().map(|new| new.record.clone());
            self.records.map(|file| file.submit(laps)).transpose()?;
            if !options.stop.is_stopped() {
                options.note(format_args!("wrote {} and {}", plain.display(), html.display()));
            }
        }
        let totals = is_shown.then_some(totals);
        Ok(ClassicOutcome { season: self.season, store, records, totals, ending, movies })
    }

    /// The text file, and the HTML page.
    fn result_files(&self) -> [PathBuf; 2] {
        let subject: String = match (&self.season.tracks[..], self.track_names) {
            ([_], [name]) if calendar::is_random(name) => "random".into(),
            ([track], _) => {
                let stem = Path::new(track.name()).with_extension("");
                stem.to_string_lossy().chars().take(MAX_NAME_LETTERS).collect()
            }
            _ => "season".into(),
        };
        ["txt", "html"].map(|extension| format!("result_{subject}.{extension}").into())
    }

    /// NAME for the first race, then NAME-2 and so on.
    fn movie_name(&self, race: usize) -> Option<PathBuf> {
        let [positions, _] = Movie::paths(self.movie?);
        let mut name = positions.with_extension("").into_os_string();
        if race > 0 {
            name.push(format!("-{}", race + 1));
        }
        Some(name.into())
    }
}

impl ClassicOutcome {
    /// Writes the same text as the result file has, if there is one.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (season, records) = (&self.season, self.records.clone());
        let results = SeasonResults { season, store: &self.store, records };
        self.totals.as_ref().map_or(Ok(()), |totals| write_text(out, &results, totals))
    }
}
