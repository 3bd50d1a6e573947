//! Drawing into pixel buffers.
