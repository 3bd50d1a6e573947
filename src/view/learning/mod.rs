//! Pictures of learning.
