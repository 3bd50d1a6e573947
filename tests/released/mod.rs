//! What released versions wrote and showed, which every later version must keep working.

mod folders;
mod manual;
mod race;
