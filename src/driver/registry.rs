//! Finding a driver from what the user typed.

use std::sync::Arc;

use super::{BUILT_IN, Entrant};
use crate::text;

/// A driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    #[error("no driver is called '{name}'; {}", match nearest {
        Some(nearest) => format!("did you mean '{nearest}'?"),
        None => "`chicane driver list` shows the drivers".into(),
    })]
    Unknown { name: String, nearest: Option<&'static str> },
}

/// The entrant that `name` means.
pub fn find(name: &str) -> Result<Arc<dyn Entrant>, DriverError> {
    if let Some(built_in) = BUILT_IN.iter().find(|driver| driver.name.eq_ignore_ascii_case(name)) {
        return Ok(Arc::new(*built_in));
    }
    let nearest = text::nearest(name, BUILT_IN.iter().map(|driver| driver.name));
    Err(DriverError::Unknown { name: name.to_owned(), nearest })
}
