//! Files that are written whole or not at all.

use std::io::Write;

use chicane::files::{self, PendingFile};

use crate::scratch::Scratch;

#[test]
fn an_abandoned_write_leaves_the_old_file_and_no_litter() {
    let scratch = Scratch::empty();
    files::write_atomically(&scratch.path("result"), b"old").unwrap();
    PendingFile::create(&scratch.path("result")).unwrap().write_all(b"new").unwrap();
    assert_eq!((scratch.read("result").as_str(), scratch.files(".").len()), ("old", 1));
}

#[test]
fn the_next_run_removes_only_what_a_dead_one_left() {
    let scratch = Scratch::new();
    scratch.write("a.gif.chicane-AbC123.partial", "dead");
    scratch.write("mine.partial", "a recording");
    let living = PendingFile::create(&scratch.path("living")).unwrap();
    scratch.run("line oval --csv line.csv");
    living.commit().unwrap();
    let names: Vec<_> = scratch.files(".").into_keys().collect();
    assert_eq!(names, ["line.csv", "living", "mine.partial", "oval.trk"].map(String::from));
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through() {
    let scratch = Scratch::empty();
    scratch.write("real", "old");
    std::os::unix::fs::symlink("real", scratch.path("link")).unwrap();
    files::write_atomically(&scratch.path("link"), b"new").unwrap();
    assert_eq!(scratch.read("real"), "new");
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let scratch = Scratch::empty();
    scratch.write("big", [0; 2049]);
    let read = |limit| files::read_limited(&scratch.path("big"), limit);
    assert_eq!(read(2049).unwrap().len(), 2049);
    assert!(read(4).unwrap_err().to_string().ends_with("limit of 4 B"));
    assert!(read(2048).unwrap_err().to_string().ends_with("limit of 2 KiB"));
}
