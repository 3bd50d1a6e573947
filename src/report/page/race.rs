//! The page that plays a race.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::frames::{self, BLOCK_TICKS, COLUMNS, SHAPE_STEPS};
use super::{document, pack};
use crate::replay::Replay;
use crate::sim::model::TICK;
use crate::stop::StopToken;
use crate::text::clock;
use crate::view::map::TrackMap;
use crate::view::race::{
    HELP, Playback, ViewError, ViewOptions, board, cars, incidents, speed_scale, timeline,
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
        include_str!("player.js")
    );
    Ok(document(board::title(replay), &body(replay), &data, script))
}

/// The data that is not in the frames, of the type `Race` in `frames.js`.
fn describe(replay: &Replay, view: &ViewOptions, chosen: Option<usize>, frames: [u64; 2]) -> Value {
    let (header, labels) = (replay.header(), replay.header().labels());
    let [from, to] = frames.map(|frame| frame as f64 * TICK);
    let car = |entry: usize| {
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
        })
    };
    let within =
        replay.incidents().iter().filter(|incident| (from..=to).contains(&incident.time_s));
    let incidents = within.map(|incident| {
        let [cue, end] = incidents::caption_span(incident);
        json!({
            "time": incident.time_s,
            "cue": if cue > from { cue } else { from.midpoint(incident.time_s) },
            "end": end,
            "gravity": incident.kind as u8,
            "entries": incident.entries,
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
        "cars": Vec::from_iter((0..replay.cars()).map(car)),
        "carPaths": cars::paths(),
        "incidents": Vec::from_iter(incidents),
        "speedColours": Vec::from_iter((0..=50).map(|step| scale.colour(3.0 * f64::from(step)))),
        "speedRange": [scale.low, scale.high],
        "speeds": [Playback::SLOWEST, Playback::FASTEST],
        "start": {"chosen": chosen, "follows": view.follows, "zoom": view.zoom, "speed": view.speed},
    })
}

/// Each button's key, name and label.
const BUTTONS: [(&str, &str, &str); 9] = [
    ("u", "Previous incident", "‹!"),
    ("i", "Next incident", "!›"),
    (",", "One tick back", "‹"),
    (".", "One tick on", "›"),
    ("[", "Slower", "÷2"),
    ("]", "Faster", "×2"),
    ("f", "Follow the chosen car", "Follow"),
    ("l", "Show or hide the panels", "Panels"),
    ("h", "Help", "?"),
];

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
                div #rows {}
            }
            div #stage {
                div #captions {
                    @if let Some(notice) = timeline::notice(replay) { p #notice .panel { (notice) } }
                    p #caption .panel hidden {}
                }
                div #side {
                    canvas #inset .panel hidden {}
                    div #debug .panel hidden {}
                }
            }
            section #instruments .panel {
                div #driver { h2 #name {} p #doing {} p #times {} }
                div .dial {
                    h3 { "SPEED" } b #mph {} " mph"
                    div .gauge style={ "background:linear-gradient(90deg," (gradient) ")" } { i #needle {} }
                }
                div .dial.recorded { h3 { "STEERING" } b #degrees {} span #turn {} div .gauge.centred { i #steering {} } }
                div .dial.recorded.grip { h3 { "GRIP" } b #grip {} "%" div #circle { i #force {} } }
            }
            footer {
                button #play data-key=" " aria-label="Pause or play" { i {} }
                span #speed {}
                div #timeline { i #done {} canvas #marks {} }
                span #time { span #clock {} span #duration {} }
                nav {
                    @for (key, name, face) in BUTTONS {
                        button data-key=(key) aria-label=(name) title={ (name) " (" (key.to_uppercase()) ")" } { (face) }
                    }
                }
            }
            div #help .panel hidden {
                h2 { "Keys" }
                // The last row is about closing the window.
                dl {
                    @for (keys, action) in &HELP[..HELP.len() - 1] { dt { (keys) } dd { (action) } }
                    dt { "touch" } dd { "tap, drag and pinch" }
                    dt { "address" } dd { "pause, and it links to this moment and car" }
                }
            }
        }
    }
}
