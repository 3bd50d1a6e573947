//! The driver's side of the `exec:` protocol, for an entrant in another process.
//!
//! The server asks for exact ticks, so its driver sees what it would in Chicane's own process.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::channel::{self, Channel};
use super::debug;
use super::messages::{ExactTick, PROTOCOL, PitFields, Reply, SessionMessage};
use crate::driver::{DebugData, Driver, Entrant, Failure};
use crate::external::deadline::NEW_SESSION;
use crate::sim::{Briefing, Controls, STATE_VERSION, Settings, Situation, TickState};
use crate::track::Track;

type MakeEntrant<'a> = dyn FnMut(&Map<String, Value>) -> Result<Arc<dyn Entrant>, Failure> + 'a;

/// Answers the messages for one car, on one track.
pub struct Server<'a> {
    make_entrant: Box<MakeEntrant<'a>>,
    session: Option<ServedSession>,
    /// The driver is made on the first tick, which has time for planning, and is kept from then on.
    driver: Option<Box<dyn Driver>>,
}

struct ServedSession {
    entrant: Arc<dyn Entrant>,
    track: Arc<Track>,
    entry: usize,
    seed: u32,
    settings: Option<Settings>,
}

#[derive(Deserialize)]
struct AnyMessage {
    tick: i64,
}

impl<'a> Server<'a> {
    /// A server that waits for a session. `make_entrant` is given the parameters of the entry.
    pub fn new(
        make_entrant: impl FnMut(&Map<String, Value>) -> Result<Arc<dyn Entrant>, Failure> + 'a,
    ) -> Self {
        Self { make_entrant: Box::new(make_entrant), session: None, driver: None }
    }

    /// Answers each message of the `channel`, until its input ends.
    pub fn run(&mut self, mut channel: Channel) -> Result<(), Failure> {
        let broken = |cause| Failure(format!("cannot talk to Chicane: {cause}"));
        while let Some(message) = channel.receive().map_err(broken)? {
            let reply = self.answer(message)? + "\n";
            channel.send(reply.as_bytes()).map_err(broken)?;
        }
        Ok(())
    }

    /// The reply to one message: a line, or a tick in binary.
    pub fn answer(&mut self, message: impl AsRef<[u8]>) -> Result<String, Failure> {
        let message = message.as_ref();
        let binary = channel::binary_body(message).and_then(ExactTick::from_bytes);
        let reply = match binary.map_or_else(|| serde_json::from_slice(message), Ok) {
            Ok(tick) => self.answer_tick(tick)?,
            Err(cause) => match serde_json::from_slice(message).map_err(bad_message)? {
                AnyMessage { tick: NEW_SESSION } => {
                    self.open(serde_json::from_slice(message).map_err(bad_message)?)?
                }
                _ => return Err(bad_message(cause)),
            },
        };
        Ok(serde_json::to_string(&reply).expect("a reply is plain data"))
    }

    fn open(&mut self, message: SessionMessage) -> Result<ServedReply, Failure> {
        let SessionMessage { entry, seed, params, track, .. } = message;
        let track = Arc::new(Track::new(track.name, track.layout).map_err(bad_message)?);
        let entrant = (self.make_entrant)(&params)?;
        let numbers = |(name, default): (String, f64)| (name, json!(default));
        let params = entrant.params().map(|known| known.into_iter().map(numbers).collect());
        self.session = Some(ServedSession { entrant, track, entry, seed, settings: None });
        let (protocol, exact) = (Some(PROTOCOL), Some(STATE_VERSION));
        let reply = Reply { tick: NEW_SESSION, protocol, exact, params, ..Reply::default() };
        Ok(ServedReply { reply, debug: Map::new() })
    }

    fn answer_tick(&mut self, message: ExactTick) -> Result<ServedReply, Failure> {
        let ExactTick { tick, settings: news, words } = message;
        let ServedSession { entrant, track, entry, seed, settings } =
            self.session.as_mut().ok_or_else(|| bad_message("no session is open"))?;
        if let Some((news, briefing)) = news {
            let briefing = Briefing { own_seed: Some(*seed), ..briefing };
            *settings = Some(Settings { briefing, ..news });
        }
        let settings = settings.as_ref().ok_or_else(|| bad_message("tick 0 is missing"))?;
        let TickState { time, cars, nearby } = &TickState::from_words(&words, settings.entries)
            .ok_or_else(|| bad_message("the cars are not whole"))?;
        let me = cars.get(*entry).ok_or_else(|| bad_message("its own car is missing"))?;
        let situation = Situation { me, nearby, cars, track, settings, tick, time: *time };

        let driver =
            self.driver.get_or_insert_with(|| entrant.plan(track, settings.into()).driver());
        let Controls { alpha, vc, fuel, pit, side_vision } = driver.drive(&situation)?;
        let mut data = DebugData::default();
        driver.debug(&situation, &mut data);
        let reply = Reply {
            tick: tick as i64,
            alpha_rad: Some(alpha),
            vc_fps: Some(vc),
            fuel_lb: (fuel != 0.0).then_some(fuel),
            pit: pit.map(|stop| PitFields { fuel_lb: stop.fuel, repair: stop.repair.into() }),
            side_vision,
            ..Reply::default()
        };
        Ok(ServedReply { reply, debug: debug::write(&data) })
    }
}

#[derive(serde::Serialize)]
struct ServedReply {
    #[serde(flatten)]
    reply: Reply,
    #[serde(skip_serializing_if = "Map::is_empty")]
    debug: Map<String, Value>,
}

fn bad_message(cause: impl std::fmt::Display) -> Failure {
    Failure(format!("not a message of the exec: protocol: {cause}"))
}
