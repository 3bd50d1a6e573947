//! Groups of flags that several commands share.

mod confinement;
mod drivers;
mod rules;
mod tracks;

pub use drivers::{Drivers, Entries, ExternalFlags, explain};
pub use rules::{Distance, Road, Rules, fuel, positive, surface};
pub use tracks::Tracks;
