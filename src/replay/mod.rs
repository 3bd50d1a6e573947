//! Records of what happened in a session.
//!
//! A *frame* is one [`Sample`] for each car: frame 0 is the grid, and frame *n* follows *n* ticks. A
//! [`Recorder`] streams frames and controls into a file that starts with a [`ReplayHeader`]. A
//! [`Replay`] holds the frames, packed, for viewing in any order, and needs no physics. A replay can
//! also be fed by a [`LiveRecorder`], or come from a [`Movie`] of RARS. [`verify`] drives the
//! simulator with a file's controls and compares the outcome. A replay also gives its [`Incident`]s,
//! and laps for a [`LapAnalysis`]. `docs/developers/formats.md` describes the file.
//!
//! ```
//! use chicane::replay::{Recorder, Replay};
//! use chicane::sim::{Controls, Settings, Simulator};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("race.replay");
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let mut sim = Simulator::new(track.into(), Settings::race(1, 3))?;
//! let mut recorder = Recorder::create(&path, &sim, &["me"], 0)?;
//! for _ in 0..20 {
//!     sim.observe();
//!     sim.control(0, Controls::new(0.0, 100.0));
//!     sim.advance();
//!     recorder.record(&sim)?;
//! }
//! recorder.finish()?;
//! assert!(Replay::open(&path)?.sample(20, 0).speed > 40.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
pub(crate) mod bends;
mod debug;
mod format;
mod header;
mod incidents;
mod laps;
mod movie;
pub(crate) mod packing;
mod progress;
mod recorder;
mod rerun;
mod sample;
mod sampler;
mod selection;
mod store;
mod verify;

pub use analysis::{Corner, LapAnalysis, LapTrace};
pub use format::{ReadError, ReplayError};
pub use header::ReplayHeader;
pub use incidents::{Incident, IncidentKind};
pub use laps::{Lap, LapPoint};
pub use movie::{Movie, MovieCar};
pub use recorder::Recorder;
pub use rerun::{Rerun, RerunError};
pub use sample::{CarState, Sample};
pub use sampler::LiveRecorder;
pub use selection::{LapChoice, LapError, UnknownCar};
pub use store::{Completeness, Replay};
pub use verify::{ChangedRule, Verification, verify, verify_from};
