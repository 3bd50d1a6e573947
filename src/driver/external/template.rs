//! First drivers to build on.
