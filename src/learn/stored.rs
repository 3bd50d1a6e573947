//! The stored forms of what a trained file holds.
//!
//! The encoding names no fields: a struct is its values in order, and a variant is its number. So
//! stored fields never change or move, and an enum's new variants go last.

/// Stores a struct as exactly these fields, in this order. Any other field must be named after
/// `fresh`, and starts from its default.
macro_rules! stored {
    ($live:ident $(<$task:ident: $bound:path>)? {
        $($field:ident: $type:ty),+ $(,)?
    } $(fresh $($fresh:ident),+)?) => {
        impl<$($task: $bound)?> serde::Serialize for $live<$($task)?> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(serde::Serialize)]
                #[serde(bound = "")]
                struct Borrowed<'a, $($task: $bound)?> { $($field: &'a $type),+ }
                let stored = Borrowed::<$($task)?> { $($field: &self.$field),+ };
                serde::Serialize::serialize(&stored, serializer)
            }
        }

        impl<'de, $($task: $bound)?> serde::Deserialize<'de> for $live<$($task)?> {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(bound = "")]
                struct Owned<$($task: $bound)?> { $($field: $type),+ }
                let Owned::<$($task)?> { $($field),+ } =
                    serde::Deserialize::deserialize(deserializer)?;
                Ok(Self { $($field,)+ $($($fresh: Default::default()),+)? })
            }
        }
    };
}
pub(crate) use stored;

/// For `#[serde(with)]`: a field that JSON has, and that a checkpoint leaves out.
pub(super) mod json_only {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &bool, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.serialize_bool(*value) } else { to.serialize_unit() }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
        if from.is_human_readable() { bool::deserialize(from) } else { Ok(false) }
    }
}
