//! A search that ends in an entry file, and keeps its checkpoint beside that file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Checkpoint, TuneError, TuneEvent, TuneSetupError, Tuned, Tuning, Values};
use crate::digest;
use crate::entry::DriverSpec;
use crate::files::{self, FileError};
use crate::meeting::compare::Verdict;
use crate::outputs::{Claims, kind};
use crate::stop::StopToken;

const MAX_ENTRY_BYTES: u64 = 1 << 20;

/// All that `chicane tune` does.
pub struct TuneJob<'a> {
    /// The search. The job sets its checkpoint.
    pub tuning: Tuning<'a>,
    /// The driver that the search starts from.
    pub start: &'a DriverSpec,
    /// The entry to write.
    pub output: &'a Path,
    /// The inputs and any other outputs. If forced, a checkpoint that does not fit is replaced.
    pub claims: Claims,
    /// Whether the seed of an unfinished search takes the place of the tuning's.
    pub adopts_seed: bool,
}

impl TuneJob<'_> {
    /// Where a search for the entry `output` is saved. The file is hidden, and so in no bundle.
    pub fn checkpoint_path(output: &Path) -> Option<PathBuf> {
        let mut name = OsString::from(".");
        name.push(output.with_extension("tune.json").file_name()?);
        (!files::is_stream(output)).then(|| output.with_file_name(name))
    }

    /// Claims the outputs, searches or goes on searching, and writes the entry. The checkpoint
    /// stays if the check is undecided, so that a longer check can follow.
    pub fn run(
        mut self,
        stop: &StopToken,
        on_event: impl Fn(TuneEvent) + Sync,
    ) -> Result<Tuned, TuneError> {
        let path = Self::checkpoint_path(self.output);
        let earlier = path.as_deref().map_or(Ok(None), Checkpoint::read);
        let is_own = matches!(&earlier, Ok(Some(earlier)) if self.is_left_by(earlier));
        let kind = if is_own { kind::UNDECIDED_ENTRY } else { kind::ORIGINAL };
        let _held = self.claims.clone().output([self.output], kind).reserve(&path).hold()?;
        if path.is_some() && !files::has_extension(self.output, &["toml"]) {
            return Err(TuneSetupError::NotAnEntry(self.output.to_owned()).into());
        }

        if let (Ok(Some(earlier)), true) = (&earlier, self.adopts_seed) {
            self.tuning.seed = earlier.seed();
        }
        self.tuning.checkpoint.clone_from(&path);
        let tuned = match earlier.and_then(|earlier| self.tuning.run(earlier, stop, &on_event)) {
            Err(error) if error.rejects_checkpoint() && self.claims.is_forced() => {
                on_event(TuneEvent::Restarted(&error));
                self.tuning.run(None, stop, &on_event)?
            }
            outcome => outcome?,
        };

        let text = self.entry_text(&tuned)?;
        files::write_atomically(self.output, text.as_bytes())?;
        let Some(path) = path else { return Ok(tuned) };
        if tuned.check.verdict != Verdict::Undecided {
            fs::remove_file(&path).map_err(|cause| FileError::writing(&path, cause))?;
        } else if let Some(mut checkpoint) = Checkpoint::read(&path)? {
            checkpoint.entry_digest = Some(digest::of_bytes(text.as_bytes()));
            checkpoint.write(&path)?;
        }
        Ok(tuned)
    }

    /// Whether the output is, unedited, the entry that an undecided check of this search wrote.
    fn is_left_by(&self, checkpoint: &Checkpoint) -> bool {
        files::read_limited(self.output, MAX_ENTRY_BYTES)
            .is_ok_and(|bytes| checkpoint.entry_digest == Some(digest::of_bytes(&bytes)))
    }

    fn entry_text(&self, tuned: &Tuned) -> Result<String, FileError> {
        // A value that the start's entry gave as a whole number or a switch stays one.
        let is_new =
            |(name, _): &(String, f64)| tuned.improved || !self.start.params.contains_key(name);
        let values: Values = tuned.params.clone().into_iter().filter(is_new).collect();
        let mut file = self.start.clone().with_params(values).to_file(self.output);
        // The entry goes by its file's name, so that it can race the start.
        file.name = None;
        let verdict = match tuned.check.verdict {
            Verdict::A => "surely better than the start",
            Verdict::Undecided => "the check was undecided, so these are the start's values",
            Verdict::B | Verdict::Equal => "no gain was found",
        };
        let (races, seed) = (tuned.races, tuned.seed);
        let unwritable = |cause| FileError::writing(self.output, io::Error::other(cause));
        let toml = file.to_toml().map_err(unwritable)?;
        Ok(format!("# Tuned in {races} races with seed {seed}: {verdict}.\n{toml}"))
    }
}
