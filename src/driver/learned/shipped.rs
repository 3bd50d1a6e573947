//! The trained files that are part of the program. `docs/learned-drivers.md` has their commands.

use std::sync::LazyLock;

use super::Learned;
use crate::learn::TrainedFile;

pub static TD: LazyLock<Learned> =
    LazyLock::new(|| open("td", include_bytes!("../../../drivers/td.policy")));
pub static NEURAL: LazyLock<Learned> =
    LazyLock::new(|| open("neural", include_bytes!("../../../drivers/neural.policy")));

fn open(name: &str, bytes: &[u8]) -> Learned {
    let learned = TrainedFile::from_bytes(bytes).and_then(|file| Learned::named(name, &file));
    learned.expect("a shipped driver is in the current format")
}
