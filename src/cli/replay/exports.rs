//! A replay as a page, and as telemetry.

use std::path::Path;

use anyhow::{Context, bail};

use super::shot::Shot;
use crate::cli::{UsageError, interrupt, output};
use crate::files::{self, PendingFile};
use crate::meeting::telemetry::Telemetry;
use crate::replay::{Replay, Rerun};
use crate::report::page::{PageError, RacePage};
use crate::session::Observer;

pub fn write_page(replay: &Replay, shot: &Shot, path: &Path) -> anyhow::Result<()> {
    let chosen = shot.entries(replay)?.first().copied();
    let page = RacePage {
        from: shot.start(replay, 0.0)?,
        to: shot.to.unwrap_or(f64::INFINITY),
        chosen,
        follows: shot.follows(),
        zoom: shot.zoom,
        speed: shot.speed,
        ..RacePage::default()
    };
    let progress = output::progress(100, "% of the page");
    match page
        .render(replay, &interrupt::token(), |share| progress.set_position((100.0 * share) as u64))
    {
        Ok(html) => Ok(files::write_atomically(path, html.as_bytes())?),
        Err(PageError::Stopped) => Ok(()),
        Err(PageError::TooLong { max_bytes, from, to }) => bail!(UsageError(format!(
            "the race is too long for a page, which holds {} MB; --from {from} --to {to} would fit",
            max_bytes / 1_000_000
        ))),
    }
}

/// Writes what `race --telemetry` wrote, or would have.
pub fn write_telemetry(replay: &Replay, path: &Path) -> anyhow::Result<()> {
    const FAILURE: &str = "the replay gives no telemetry";
    let mut rerun = Rerun::new(replay).context(FAILURE)?;
    let mut telemetry = Telemetry::new(PendingFile::create(path)?, &replay.header().names);
    if replay.has_debug() {
        telemetry = telemetry.with_debug().context("cannot write the telemetry")?;
    }
    let progress = output::progress(replay.ticks(), "ticks");
    for tick in (0..replay.ticks()).take_while(|_| !interrupt::requested()) {
        for entry in 0..replay.cars() {
            replay.debug(tick, entry).inspect(|data| telemetry.on_debug(tick, entry, data));
        }
        rerun.step(|sim| telemetry.before_move(sim)).context(FAILURE)?;
        _ = telemetry.after_tick(rerun.sim()).map_err(anyhow::Error::from_boxed)?;
        progress.inc(1);
    }
    drop(progress);
    Ok(output::keep(telemetry.finish().context("cannot write the telemetry")?)?)
}
