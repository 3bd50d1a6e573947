//! Sending messages to a command, and matching its replies to them.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value};

use super::messages::{ExactTick, PROTOCOL, Reply, SessionMessage, TickMessage};
use super::packed::{self, PACKING, Packing};
use super::{channel, debug};
use crate::driver::DebugData;
use crate::driver::FailureKind::{BadReply, CannotStart, NotFinite};
use crate::external::deadline::{Deadline, ExchangeError, NEW_SESSION, excerpt};
use crate::external::entrant::{Connection, Profile, check_params};
use crate::external::log::LogWriter;
use crate::external::process::Process;
use crate::sim::{Controls, PitOrder, STATE_VERSION, Situation};

/// A driver that sends more lines than this without answering is taken to be in a loop.
const MAX_STRAY_LINES: usize = 100;

const ALWAYS_SERIALISES: &str = "messages are plain data";

/// A session's message, with the offer of packed ticks.
#[derive(Serialize)]
struct SessionOffer {
    #[serde(flatten)]
    session: SessionMessage,
    packing: Packing,
}

pub struct JsonLines {
    process: Process,
    log: LogWriter,
    line: Vec<u8>,
    params: Map<String, Value>,
    wants_cars: bool,
    is_packed: bool,
    is_exact: bool,
    has_had_session: bool,
    profile: Profile,
    debug: DebugData,
}

impl JsonLines {
    pub fn new(process: Process, log: LogWriter, params: Map<String, Value>) -> Self {
        let (line, wants_cars, is_packed, has_had_session, profile, debug) = Default::default();
        let is_exact = false;
        Self {
            process,
            log,
            line,
            params,
            wants_cars,
            is_packed,
            is_exact,
            has_had_session,
            profile,
            debug,
        }
    }

    fn send_line(&mut self, by: &mut Deadline) -> Result<(), ExchangeError> {
        self.process.send(&self.line, by).map(|()| self.line.clear())
    }

    /// The reply to a session. Only a driver that calls `chicane.serve` may print before that reply.
    fn receive_greeting(&mut self, by: &mut Deadline) -> Result<Reply, ExchangeError> {
        let mut complaint = None;
        match (self.receive(by, &mut complaint), complaint) {
            (reply @ Ok(Reply { exact: Some(_), .. }), _) | (reply, None) => reply,
            (_, Some(complaint)) => Err(complaint),
        }
    }

    /// Text that comes before a session's reply goes to the log, and leaves a `complaint`.
    fn receive(
        &mut self,
        by: &mut Deadline,
        complaint: &mut Option<ExchangeError>,
    ) -> Result<Reply, ExchangeError> {
        for _ in 0..=MAX_STRAY_LINES {
            let (is_packed, mut searched) = (self.is_packed, 0);
            let length = |bytes: &[u8]| {
                if is_packed && bytes.first() == Some(&packed::REPLY_MARK) {
                    return (bytes.len() >= packed::REPLY_BYTES).then_some(packed::REPLY_BYTES);
                }
                let start = std::mem::replace(&mut searched, bytes.len());
                Some(start + bytes[start..].iter().position(|&byte| byte == b'\n')? + 1)
            };
            let bytes = self.process.receive(by, length, debug::is_in)?;
            let line = bytes.trim_ascii();
            let (reply, json) = match packed::unpack_reply(bytes).filter(|_| is_packed) {
                Some((tick, controls)) => {
                    let [alpha_rad, vc_fps] =
                        controls.map(|value| value.is_finite().then_some(value));
                    (Reply { tick, alpha_rad, vc_fps, ..Reply::default() }, Cow::default())
                }
                None if line.is_empty() => continue,
                None => match parse_reply(line).map_err(|cause| garbled(line, &cause, by)) {
                    Err(error) if by.tick == NEW_SESSION && !line.starts_with(b"{\"") => {
                        self.log.write(bytes);
                        complaint.get_or_insert(error);
                        continue;
                    }
                    reply => reply?,
                },
            };
            if reply.tick == by.tick {
                self.debug = DebugData::default();
                if reply.debug.is_some() && !debug::read(&json, &mut self.debug) {
                    self.log.note_dropped(Some("not a finite number, a line or points"));
                }
                self.log.note_dropped(self.debug.dropped());
                return Ok(reply);
            } else if reply.tick > by.tick && by.tick != NEW_SESSION {
                return Err(by.failure(BadReply, format_args!("answered for tick {}", reply.tick)));
            }
            let remark = format!("chicane: ignored an extra reply for tick {}\n", reply.tick);
            self.log.write(remark.as_bytes());
        }
        Err(by
            .failure(BadReply, format_args!("sent over {MAX_STRAY_LINES} lines without answering")))
    }
}

impl Connection for JsonLines {
    fn open_session(
        &mut self,
        situation: &Situation,
        mut by: Deadline,
    ) -> Result<(), ExchangeError> {
        if std::mem::replace(&mut self.has_had_session, true) {
            self.process.renew_budget();
        }
        let session = SessionMessage::new(situation, &self.params);
        let json = serde_json::to_vec(&SessionOffer { session, packing: PACKING })
            .expect(ALWAYS_SERIALISES);
        match self.is_packed {
            true => packed::pack_session(NEW_SESSION, &json, &mut self.line),
            false => self.line = [&json, &b"\n"[..]].concat(),
        }
        self.send_line(&mut by)?;
        let reply = self.receive_greeting(&mut by)?;
        (self.wants_cars, self.is_packed) = (reply.wants_cars, reply.packed);
        self.is_exact = reply.exact.is_some();
        if reply.exact.is_some_and(|version| version != STATE_VERSION) {
            return Err(by.failure(CannotStart, "uses the Python package of another release"));
        }
        if let Some(params) = reply.params {
            let number =
                |(name, default): (String, Value)| (name, default.as_f64().unwrap_or(f64::NAN));
            let known = self.profile.params.insert(params.into_iter().map(number).collect());
            check_params(self.params.keys(), known)
                .map_err(|problem| by.failure(CannotStart, problem))?;
            let is_misquoted =
                |(name, value): &(&String, &Value)| value.is_string() && !known[*name].is_nan();
            if let Some((name, _)) = self.params.iter().find(is_misquoted) {
                return Err(by.failure(
                    CannotStart,
                    format_args!(
                        "takes a number for '{}', without quotes",
                        excerpt(name.as_bytes())
                    ),
                ));
            }
        }
        match reply.protocol {
            Some(PROTOCOL) => Ok(()),
            Some(other) => {
                Err(by.failure(BadReply, format_args!("spoke protocol {other}, not {PROTOCOL}")))
            }
            None => Err(by.failure(BadReply, format_args!("left out \"protocol\": {PROTOCOL}"))),
        }
    }

    fn sees_cars(&self) -> bool {
        self.wants_cars || self.is_exact
    }

    fn send_tick(&mut self, situation: &Situation, mut by: Deadline) -> Result<(), ExchangeError> {
        let message = || TickMessage::new(situation, self.wants_cars);
        if self.is_exact && !situation.is_starting() {
            channel::write_binary(&ExactTick::new(situation).into_bytes(), &mut self.line);
        } else if self.is_exact {
            serde_json::to_writer(&mut self.line, &ExactTick::new(situation))
                .expect(ALWAYS_SERIALISES);
            self.line.push(b'\n');
        } else if self.is_packed {
            packed::pack_tick(&message(), &mut self.line);
        } else {
            serde_json::to_writer(&mut self.line, &message()).expect(ALWAYS_SERIALISES);
            self.line.push(b'\n');
        }
        self.send_line(&mut by)
    }

    fn receive_controls(&mut self, mut by: Deadline) -> Result<Controls, ExchangeError> {
        let reply = self.receive(&mut by, &mut None)?;
        let (Some(alpha), Some(vc)) = (reply.alpha_rad, reply.vc_fps) else {
            return Err(
                by.failure(NotFinite, "gave no number for alpha_rad or vc_fps (null, or NaN?)")
            );
        };
        Ok(Controls {
            alpha,
            vc,
            fuel: reply.fuel_lb.unwrap_or_default(),
            pit: reply.pit.map(|stop| PitOrder { fuel: stop.fuel_lb, repair: stop.repair as u32 }),
            side_vision: reply.side_vision,
        })
    }

    fn debug(&self) -> &DebugData {
        &self.debug
    }

    fn introduce(mut self: Box<Self>) -> Profile {
        self.process.abandon();
        self.profile
    }
}

/// A reply, and the JSON that was read: the line itself, unless its debug data had to be mended.
fn parse_reply(line: &[u8]) -> serde_json::Result<(Reply, Cow<'_, [u8]>)> {
    match serde_json::from_slice(line) {
        Err(_) if debug::is_in(line) => {
            let json = debug::without_infinities(line).into_bytes();
            Ok((serde_json::from_slice(&json)?, json.into()))
        }
        reply => Ok((reply?, line.into())),
    }
}

/// The failure of a driver that has sent a `line` which is no reply.
fn garbled(line: &[u8], cause: &serde_json::Error, by: &Deadline) -> ExchangeError {
    let text = String::from_utf8_lossy(line).to_lowercase();
    let words = || text.split([':', ',', '}', ' ', '-']);
    let (deed, lead_in) = if !text.starts_with('{') {
        ("sent a line that is not a JSON object (messages belong on stderr)", ":".into())
    } else if words().any(|word| ["nan", "inf", "infinity"].contains(&word)) {
        return by.failure_quoting(NotFinite, "sent a number that is NaN or infinite", ":", line);
    } else {
        // Serde's list of expected fields and its position would bury the complaint.
        let cause = cause.to_string();
        let complaint =
            cause.split(", expected one").next().and_then(|text| text.split(" at line").next());
        ("sent a bad reply", format!(", '{}':", excerpt(complaint.unwrap_or_default().as_bytes())))
    };
    by.failure_quoting(BadReply, deed, &lead_in, line)
}
