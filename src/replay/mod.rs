//! Records of what happened in a race.
