//! Files that released versions wrote, which every later one must open whole.

mod folders;
mod race;
