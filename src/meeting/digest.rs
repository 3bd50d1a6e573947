//! Short names for content.

use sha2::{Digest, Sha256};

/// 16 hexadecimal digits that change whenever `value` does.
pub(super) fn digest(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("plain data can be written as JSON");
    Sha256::digest(json)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
