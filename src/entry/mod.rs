//! From what the user typed to a driver with a name, a bundle of files and an id.
//!
//! [`DriverSpec::parse`] reads any DRIVER, and [`DriverSpec::load`] makes its entrant. [`load_all`] does both
//! for a whole field, and tells namesakes apart. `docs/compete/entries.md` has the rules.
//!
//! ```
//! use chicane::entry::DriverSpec;
//!
//! let entry = DriverSpec::parse("Careful=champion")?.with_params([("touch_cost", 2.0)]);
//! assert_eq!(entry.load(&[], &Default::default())?.name(), "Careful");
//! let text = entry.to_file("careful.toml".as_ref()).to_toml()?;
//! assert!(text.contains("touch_cost = 2.0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "external")]
mod bundle;
mod entrant;
mod error;
mod field;
mod file;
mod folder;
mod id;
mod load;
mod names;
mod parse;
mod paths;
mod roster;
mod spec;

pub use entrant::{bundle_of, check_start, files_of, public_name, rename, unconfined_notice};
pub use error::{DriverError, EntryError};
pub use file::{EntryFile, ParamValues};
pub use id::DriverId;
pub use load::{find, find_with};
pub use roster::{EntrySource, Rejected, load_all, load_with_own_names};
pub use spec::DriverSpec;
