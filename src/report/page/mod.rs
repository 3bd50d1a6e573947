//! Pages that play a race or compare laps in a browser. Each is one file that needs no network.
//!
//! The scripts only draw. All that they show is worked out here, and reaches them as Deflate in
//! Base64, so no name is ever part of the page's markup or code.
//!
//! ```
//! use chicane::replay::LiveRecorder;
//! use chicane::report::page;
//! use chicane::sim::{Settings, Simulator};
//!
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! let (_, replay) = LiveRecorder::start(&Simulator::new(track.into(), Settings::race(1, 3))?, &["me"], 0);
//! let (view, stop) = Default::default();
//! let html = page::race(&replay, &view, page::MAX_BYTES, &stop, |_| {})?;
//! assert!(html.starts_with("<!DOCTYPE html>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod controls;
mod frames;
mod job;
mod laps;
mod race;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use flate2::Compression;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value, json};

pub use job::run_race;
pub use laps::laps;
pub use race::{MAX_BYTES, PageError, race};

use crate::replay::bends::{Bend, bends};
use crate::replay::packing::deflate;
use crate::track::Track;
use crate::view::theme;

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// Raw Deflate, in Base64. Browsers need no padding.
fn pack(bytes: &[u8]) -> String {
    BASE64_STANDARD_NO_PAD.encode(deflate(bytes, Compression::new(4)))
}

/// Where each corner's number goes, of the type `CornerLabel` in `common.js`.
fn corner_labels(track: &Track) -> Vec<Value> {
    let label = |bend: &Bend| {
        let pose = track.pose_at(bend.from.midpoint(bend.to), track.width() / 2.0);
        let outwards = pose.direction().perp() * -bend.angle.signum();
        json!({"at": pose.position + outwards * track.width() / 2.0, "outwards": outwards})
    };
    bends(track).iter().map(label).collect()
}

/// `data` are the [`pack`]ed lines that `script` reads.
fn document(title: &str, body: &Markup, data: &[String], script: &str) -> String {
    let colours = [
        ("background", theme::BACKGROUND),
        ("panel", theme::PANEL),
        ("grid", theme::GRID),
        ("text", theme::TEXT),
        ("dim", theme::DIM_TEXT),
        ("accent", theme::ACCENT),
        ("good", theme::GOOD),
        ("bad", theme::BAD),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { "Chicane: " (title) }
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                style {
                    ":root{" @for (name, colour) in colours { "--" (name) ":" (colour) ";" } "}"
                    (PreEscaped(include_str!("style.css")))
                }
            }
            body {
                noscript { "This page needs JavaScript." }
                (body)
                script #data type="text/plain" { @for line in data { (PreEscaped(line)) "\n" } }
                script { (PreEscaped(include_str!("common.js"))) (PreEscaped(script)) }
            }
        }
    };
    page.into_string()
}
