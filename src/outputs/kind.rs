//! The kinds of output, and which existing files each may replace without being forced.
//!
//! An output that is quickly made again replaces a file of its own kind. An output that may take
//! a person or a machine hours replaces nothing.

use crate::files::Kind;
use crate::replay::{Movie, Recorder};

/// A replay.
pub const REPLAY: Kind = Recorder::KIND;

/// A PNG or GIF picture.
pub const PICTURE: Kind = Kind {
    objection: "exists and is not a PNG or GIF picture",
    replaces: |_, head| {
        ["\u{fffd}PNG\r\n", "GIF87a", "GIF89a"].iter().any(|start| head.starts_with(start))
    },
};

/// Either file of a RARS movie. Headings have no signature, so the positions decide for both.
pub const MOVIE: Kind = Kind {
    objection: "exists and is not part of a RARS movie",
    replaces: |path, _| Movie::open(path).is_ok(),
};

/// The table of each car's state on each tick.
pub const TELEMETRY: Kind = Kind {
    objection: "exists and is not telemetry",
    replaces: |_, head| head.starts_with("tick,time_s,entry,"),
};

/// The table of a planned line.
pub const LINE: Kind = Kind {
    objection: "exists and is not a planned line",
    replaces: |_, head| head.starts_with("distance_ft,x_ft,y_ft,to_right_ft,"),
};

/// The table of an episode. A profile starts with `time_s` too.
pub const EPISODE: Kind = Kind {
    objection: "exists and is not the table of an episode",
    replaces: |_, head| head.starts_with("time_s,") && first_line(head).contains(",teacher_"),
};

/// The table of learning curves.
pub const CURVE: Kind = Kind {
    objection: "exists and is not a table of learning curves",
    replaces: |_, head| head.starts_with("file,seed,trials,score,"),
};

/// A policy's weights. Other programs write `.npz` files too, so the first array's name counts.
pub const WEIGHTS: Kind = Kind {
    objection: "exists and is not a file of a policy's weights",
    replaces: |_, head| {
        head.starts_with("PK\x03\x04\x14\0\0\0\0\0\0\0!\0")
            && ["\0weights.npy", "\0weights_0.npy", "\0centres.npy"]
                .iter()
                .any(|name| head.contains(&format!("{name}\u{fffd}NUMPY")))
    },
};

/// Lap records. A damaged file counts too, as the reader then says what is wrong.
pub const RECORDS: Kind = Kind {
    objection: "exists and is not a file of lap records",
    replaces: |_, head| head.trim_start().starts_with('{') && head.contains("\"records\""),
};

/// The plain results of a classic meeting.
pub const RESULTS: Kind = Kind {
    objection: "exists and is not a result that Chicane wrote",
    replaces: |_, head| {
        first_line(head).contains(", race 1: ") || first_line(head).ends_with(", qualifying")
    },
};

/// A page for a browser.
pub const PAGE: Kind = Kind {
    objection: "exists and is not a page that Chicane wrote",
    replaces: |_, head| head.starts_with("<!DOCTYPE html>") && head.contains("<title>Chicane"),
};

/// Tracks, drivers' sources and the like.
pub const ORIGINAL: Kind = Kind { objection: "already exists", replaces: |_, _| false };

/// The entry of a search whose check was undecided.
pub const UNDECIDED_ENTRY: Kind = Kind {
    objection: "exists and is not the entry of a search",
    replaces: |_, head| head.starts_with("# Tuned in "),
};

/// A trained file.
pub const TRAINED: Kind = Kind { objection: "exists", replaces: |_, _| false };

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
