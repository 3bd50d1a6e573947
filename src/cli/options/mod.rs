//! Groups of flags that several commands share.

mod confinement;
mod drivers;
mod params;
mod rars;
mod rules;
mod tracks;

pub use drivers::{Drivers, Entries, ExternalFlags, explain};
pub use params::Params;
pub use rars::RarsFolder;
pub use rules::{Distance, Road, Rules, fuel, positive};
pub use tracks::Tracks;
