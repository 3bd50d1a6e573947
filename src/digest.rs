//! Digests of content. Stored files hold digests, so no function here may change its result.

use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, as 64 hexadecimal digits.
pub fn of_bytes(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// 16 digits that change whenever `value` does.
pub fn of_json(value: &impl serde::Serialize) -> String {
    of_bytes(&serde_json::to_vec(value).expect("plain data can be written as JSON"))[..16].into()
}

/// 32 digits that change whenever a part does, or a boundary between two.
pub fn of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend((part.as_ref().len() as u64).to_le_bytes());
        bytes.extend(part.as_ref());
    }
    of_bytes(&bytes)[..32].into()
}
