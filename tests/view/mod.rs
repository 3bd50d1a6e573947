//! Drawing, and text for people.

mod drawing;
mod text;
