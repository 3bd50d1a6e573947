//! Groups of flags that several commands share.

mod drivers;
mod rules;
mod tracks;

pub use drivers::{Drivers, ExternalFlags};
pub use rules::{Distance, Rules, fuel, surface};
pub use tracks::Tracks;
