//! Who takes part in a league today, and who cannot.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{League, public};
use crate::driver::{Entrant, StartError};
use crate::entry::{self, Rejected};
use crate::meeting::season::SeasonError;
use crate::session::SessionError;

/// The entrants that can race, in order of name, and the entries that cannot.
pub struct Lineup {
    /// Each has a name of its own.
    pub entrants: Vec<Arc<dyn Entrant>>,
    /// With reasons in full, which may quote code and paths.
    pub rejected: Vec<Rejection>,
    /// The same, with reasons that may be published.
    pub(super) published: Vec<Rejection>,
}

/// An entry that cannot race.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    /// The entry's name.
    pub name: String,
    /// What is wrong with it.
    pub reason: String,
}

impl Lineup {
    /// Starts each driver that was loaded, and rejects those that fail.
    pub fn admit(
        field: Vec<Result<Arc<dyn Entrant>, Rejected>>,
        league: &League,
    ) -> Result<Self, SeasonError> {
        let track = Arc::new(league.tracks.first().ok_or(SeasonError::Races(0))?.clone());
        let mut settings = league.programme.regulations.settings(&track, 1, league.seed);
        settings.briefing.names = vec![String::new()];
        let start = |loaded: &Result<Arc<dyn Entrant>, _>| {
            loaded.as_ref().map_or(Ok(()), |entrant| entrant.check_start(&track, &settings))
        };
        let starts: Vec<_> = field.par_iter().with_max_len(1).map(start).collect();
        let mut lineup = Self { entrants: Vec::new(), rejected: Vec::new(), published: Vec::new() };
        for (loaded, start) in field.into_iter().zip(starts) {
            match (loaded, start) {
                (_, Err(StartError::Abort(abort))) => return Err(SessionError::Abort(abort).into()),
                (Err(Rejected { name, error }), _) => {
                    lineup.reject(&name, error.to_string(), public::rejection(&error))
                }
                (Ok(entrant), Err(StartError::Failure(why))) => {
                    lineup.reject(entrant.name(), why.to_string(), public::failure(&why.0));
                }
                (Ok(entrant), Ok(())) => lineup.enter(entrant),
            }
        }
        lineup.entrants.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(lineup)
    }

    fn enter(&mut self, entrant: Arc<dyn Entrant>) {
        let own = public::without_paths(entrant.name());
        let mut names =
            [own.clone()].into_iter().chain((2..).map(|number| format!("{own} #{number}")));
        let is_free = |name: &String| self.entrants.iter().all(|other| other.name() != name);
        let name = names.find(is_free).unwrap_or_default();
        self.entrants.push(if name == entrant.name() {
            entrant
        } else {
            entry::rename(entrant, name)
        });
    }

    fn reject(&mut self, name: &str, reason: String, public: String) {
        let name = public::without_paths(name);
        self.rejected.push(Rejection { name: name.clone(), reason });
        self.published.push(Rejection { name, reason: public });
    }
}
