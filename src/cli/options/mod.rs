//! Groups of flags that several commands share.

mod confinement;
mod drivers;
mod profile;
mod rules;
mod tracks;

pub use drivers::{Drivers, Entries, ExternalFlags, explain};
pub use profile::ProfileArgs;
pub use rules::{Distance, Road, Rules, fuel, miles, surface};
pub use tracks::Tracks;
