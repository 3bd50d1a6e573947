//! Who a driver is, whatever it is called.

use serde::{Deserialize, Serialize};

use super::entrant::NamedEntrant;
use crate::digest;
use crate::driver::Entrant;

/// Says who a driver is. Drivers with equal ids drive alike, unless they read beyond a bundle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DriverId {
    /// Digest of its bundle, its parameters and the options that change how it runs.
    pub digest: String,
    /// Whether it can read files outside its bundle, and so change while the digest does not.
    pub reads_beyond_bundle: bool,
}

impl DriverId {
    /// The id of any entrant.
    pub fn of(entrant: &dyn Entrant) -> Self {
        let named = NamedEntrant::downcast(entrant);
        Self {
            digest: digest::of_parts([entrant.fingerprint()]),
            reads_beyond_bundle: named.is_some_and(|named| named.reads_beyond_bundle),
        }
    }
}
