//! Drivers that run as processes of their own.
