//! The trained files that are part of the program. `docs/learned-drivers.md` has their commands.

use std::sync::{Arc, LazyLock};

use super::Learned;
use crate::driver::built_in::Planned;
use crate::driver::{Conditions, Entrant};
use crate::learn::TrainedFile;
use crate::stop::StopToken;
use crate::track::Track;

static TD: LazyLock<Learned> =
    LazyLock::new(|| open("td", include_bytes!("../../../drivers/td.policy")));
static NEURAL: LazyLock<Learned> =
    LazyLock::new(|| open("neural", include_bytes!("../../../drivers/neural.policy")));

fn open(name: &str, bytes: &[u8]) -> Learned {
    let learned = TrainedFile::from_bytes(bytes).and_then(|file| Learned::named(name, &file));
    learned.expect("a shipped driver is in the current format")
}

pub fn plan_td(
    track: &Arc<Track>,
    conditions: Conditions,
    has_company: bool,
    stop: &StopToken,
) -> Planned {
    TD.plan_until(track, conditions, has_company, stop)
}

pub fn plan_neural(
    track: &Arc<Track>,
    conditions: Conditions,
    has_company: bool,
    stop: &StopToken,
) -> Planned {
    NEURAL.plan_until(track, conditions, has_company, stop)
}
