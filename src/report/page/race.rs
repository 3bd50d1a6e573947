//! The page that plays a race.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::frames::{self, BLOCK_TICKS, COLUMNS, SHAPE_STEPS};
use super::{controls, corner_labels, document, pack};
use crate::replay::{Incident, Replay};
use crate::sim::model::TICK;
use crate::stop::StopToken;
use crate::text::{clock, clock_to, printable};
use crate::view::map::TrackMap;
use crate::view::race::{
    Playback, ViewError, ViewOptions, board, cars, incidents, speed_scale, timeline,
};
use crate::view::theme;

/// The usual limit on the bytes that a page's frames take.
pub const MAX_BYTES: usize = 20_000_000;

/// Why there is no page.
#[derive(Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum PageError {
    #[error("the race is too long for a page, which holds {} MB; the part from {from} s to {to} s fits", max_bytes / 1_000_000)]
    TooLong { max_bytes: usize, from: f64, to: f64 },
    #[error(transparent)]
    View(#[from] ViewError),
    #[error("interrupted")]
    Stopped,
}

/// A page that plays a replay, whose frames take at most `max_bytes`. A link to the page may end in
/// `#t=SECONDS&car=ENTRY`. `on_progress` is told the share that is done.
pub fn race(
    replay: &Replay,
    view: &ViewOptions,
    max_bytes: usize,
    stop: &StopToken,
    mut on_progress: impl FnMut(f64),
) -> Result<String, PageError> {
    let (from, chosen) = view.start(replay, 0.0)?;
    let first = ((from / TICK) as u64).min(replay.ticks());
    let last =
        view.to.map_or(u64::MAX, |to| (to / TICK).ceil() as u64).clamp(first, replay.ticks());
    let (mut data, mut bytes) = (vec![String::new()], 0);
    for start in (first..last.max(first + 1)).step_by(BLOCK_TICKS as usize) {
        stop.check().or(Err(PageError::Stopped))?;
        let block = frames::block(replay, start..=last.min(start + BLOCK_TICKS));
        bytes += block.iter().map(String::len).sum::<usize>();
        if bytes > max_bytes && start > first {
            let to = (start as f64 * TICK - TICK).floor();
            return Err(PageError::TooLong { max_bytes, from, to });
        }
        data.extend(block);
        on_progress((start - first) as f64 / (last - first).max(1) as f64);
    }
    data[0] = pack(describe(replay, view, chosen, [first, last]).to_string().as_bytes());
    let script = concat!(
        include_str!("frames.js"),
        include_str!("scene.js"),
        include_str!("panels.js"),
        include_str!("incidents.js"),
        include_str!("link.js"),
        include_str!("input.js"),
        include_str!("player.js")
    );
    Ok(document(board::title(replay), &body(replay), &data, script))
}

/// The data that is not in the frames, of the type `Race` in `frames.js`.
fn describe(replay: &Replay, view: &ViewOptions, chosen: Option<usize>, frames: [u64; 2]) -> Value {
    let header = replay.header();
    let labels = Vec::from_iter(header.labels().iter().map(|label| printable(label)));
    let [from, to] = frames.map(|frame| frame as f64 * TICK);
    let all = replay.incidents();
    // An incident that began before the page's first moment may still be going on.
    let shown = |incident: &Incident| {
        incident.time_s <= to && from <= incident.time_s + incident.duration_s
    };
    let car = |entry: usize| {
        let spans = incidents::caption_spans(all, entry).into_iter();
        let captions = spans
            .filter(|(index, _)| shown(&all[*index]))
            .map(|(index, span)| (index, span.start, span.end));
        let mut best = f64::INFINITY;
        let laps = replay.laps(entry).map(|lap| {
            best = best.min(lap.seconds());
            (lap.end, format!("last {} · best {}", clock(lap.seconds()), clock(best)))
        });
        let colour = theme::series(entry);
        json!({
            "name": header.names[entry],
            "label": labels[entry],
            "colour": colour,
            "ink": colour.text_colour(),
            "paints": ([false, true].map(|is_retired| cars::paints(header, entry, is_retired))),
            "laps": Vec::from_iter(laps.take_while(|(end, _)| *end <= to)),
            "captions": Vec::from_iter(captions),
        })
    };
    let sized = all.iter().zip(incidents::mark_sizes(all)).enumerate();
    let incidents = sized.filter(|(_, (incident, _))| shown(incident)).map(|(index, (incident, size))| {
        let visit = incidents::visit(incident);
        json!({
            "index": index,
            "time": incident.time_s,
            "visit": [visit.start.max(from), visit.end.max(from + TICK)],
            "kind": incident.kind,
            "gravity": incident.kind as u8,
            "damage": incident.total_damage(),
            "size": (100.0 * size).round() / 100.0,
            "entries": incident.entries,
            "where": format!("{} · lap {} · {}", clock_to(incident.time_s, 1), incident.lap, incident.location()),
            "phrase": (incident.describe(&labels), incidents::colour(incident)),
        })
    });
    let scale = speed_scale();
    json!({
        "tick": TICK,
        "frames": frames,
        "blockTicks": BLOCK_TICKS,
        "columns": COLUMNS,
        "shapeSteps": SHAPE_STEPS,
        "map": TrackMap::new(&header.track).drawing(),
        "cornerLabels": corner_labels(&header.track),
        "hasDebug": replay.has_debug(),
        "cars": Vec::from_iter((0..replay.cars()).map(car)),
        "carPaths": cars::paths(),
        "incidents": Vec::from_iter(incidents),
        "speedColours": Vec::from_iter((0..=50).map(|step| scale.colour(3.0 * f64::from(step)))),
        "speedRange": [scale.low, scale.high],
        "speeds": [Playback::SLOWEST, Playback::FASTEST],
        "start": {"chosen": chosen, "follows": view.follows, "zoom": view.zoom, "speed": view.speed},
    })
}

fn body(replay: &Replay) -> Markup {
    let scale = speed_scale();
    let stops = (0..=4)
        .map(|stop| scale.colour(scale.low + (scale.high - scale.low) * f64::from(stop) / 4.0));
    let gradient = Vec::from_iter(stops.map(|colour| colour.to_string())).join(",");
    html! {
        main #player .movie[replay.is_movie()] {
            canvas #ground {}
            canvas #scene role="img" aria-label="The race" {}
            section #board .panel {
                h1 { (board::title(replay)) }
                p #progress {}
                div .row.captions {
                    span .gap { "GAP" } span .fuel { "FUEL" } span .damage { "DAMAGE" } span .stops { "PITS" }
                }
                div #rows .scrolls {}
                (controls::close("board", "the leaderboard"))
            }
            div #stage {
                div #captions {
                    @if let Some(notice) = timeline::notice(replay) { p #notice .panel { (notice) } }
                    div #caption {}
                }
                div #map .panel hidden { canvas #inset {} (controls::close("map", "the map")) }
            }
            div #side {
                (controls::incident_list(replay))
                section #numbers .panel hidden { div #debug .scrolls {} (controls::close("numbers", "the debug numbers")) }
            }
            section #instruments .panel {
                div #driver { h2 #name {} p #doing {} p #times {} }
                div .dial {
                    h3 { "SPEED" } b #mph {} " mph"
                    div .gauge style={ "background:linear-gradient(90deg," (gradient) ")" } { i #needle {} }
                }
                div .dial.recorded { h3 { "STEERING" } b #degrees {} span #turn {} div .gauge.centred { i #steering {} } }
                div .dial.recorded.grip { h3 { "GRIP" } b #grip {} "%" div #circle { i #force {} } }
                (controls::close("instruments", "the instruments"))
            }
            (controls::footer())
            (controls::dialogs())
        }
    }
}
