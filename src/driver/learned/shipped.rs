//! The trained files that are part of the program. `docs` has the commands that trained them.

use std::sync::LazyLock;

use super::Learned;
use crate::learn::TrainedFile;

const FILES: &[(&str, &[u8])] = &[
    ("td", include_bytes!("../../../drivers/td.policy")),
    ("neural", include_bytes!("../../../drivers/neural.policy")),
    ("ace", include_bytes!("../../../drivers/ace.policy")),
];

pub static TD: LazyLock<Learned> = LazyLock::new(|| open("td"));
pub static NEURAL: LazyLock<Learned> = LazyLock::new(|| open("neural"));

/// The trained file of the built-in driver with this name, if it has one.
pub fn built_in_file(name: &str) -> Option<TrainedFile> {
    let (_, bytes) = FILES.iter().find(|(known, _)| *known == name)?;
    Some(TrainedFile::from_bytes(bytes).expect("a shipped file is whole"))
}

fn open(name: &str) -> Learned {
    let file = built_in_file(name).expect("it is shipped");
    Learned::named(name, &file).expect("a shipped driver fits its setup")
}
