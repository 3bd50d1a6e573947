//! Sending messages to a command, and matching its replies to them.

use serde::{Deserialize, Serialize};

use super::messages::{PROTOCOL, SessionMessage, TickMessage};
use crate::driver::external::deadline::{Deadline, ExchangeError, NEW_SESSION};
use crate::driver::external::entrant::Connection;
use crate::driver::external::log::LogWriter;
use crate::driver::external::process::{Process, quote};
use crate::sim::{Controls, PitOrder, Situation};

/// A driver that sends more lines than this without answering is taken to be in a loop.
const MAX_STRAY_LINES: usize = 100;

/// The answer to either kind of message. A misspelt field is refused, or it would do nothing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
struct Reply {
    tick: i64,
    protocol: Option<u32>,
    #[serde(default)]
    wants_cars: bool,
    alpha_rad: Option<f64>,
    vc_fps: Option<f64>,
    fuel_lb: Option<f64>,
    pit: Option<PitStop>,
    #[serde(default)]
    side_vision: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with fuel_lb and repair")]
struct PitStop {
    fuel_lb: f64,
    repair: f64,
}

pub struct JsonLines {
    process: Process,
    log: LogWriter,
    line: Vec<u8>,
    wants_cars: bool,
}

impl JsonLines {
    pub fn new(process: Process, log: LogWriter) -> Self {
        Self { process, log, line: Vec::new(), wants_cars: false }
    }

    fn exchange(
        &mut self,
        message: &impl Serialize,
        by: &mut Deadline,
    ) -> Result<Reply, ExchangeError> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, message).expect("messages are plain data");
        self.line.push(b'\n');
        self.process.send(&self.line, by)?;

        let line_length = |bytes: &[u8]| Some(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        for _ in 0..=MAX_STRAY_LINES {
            let line = self.process.receive(by, line_length)?.trim_ascii();
            if line.is_empty() {
                continue;
            }
            let reply: Reply =
                serde_json::from_slice(line).map_err(|cause| by.failure(garbled(line, &cause)))?;
            if reply.tick == by.tick {
                return Ok(reply);
            } else if reply.tick > by.tick && by.tick != NEW_SESSION {
                return Err(by.failure(format_args!("answered for tick {}", reply.tick)));
            }
            let remark = format!("chicane: ignored an extra reply for tick {}\n", reply.tick);
            self.log.write(remark.as_bytes());
        }
        Err(by.failure(format_args!("sent over {MAX_STRAY_LINES} lines without answering")))
    }
}

impl Connection for JsonLines {
    fn open_session(
        &mut self,
        situation: &Situation,
        mut by: Deadline,
    ) -> Result<(), ExchangeError> {
        let reply = self.exchange(&SessionMessage::new(situation), &mut by)?;
        self.wants_cars = reply.wants_cars;
        match reply.protocol {
            Some(PROTOCOL) => Ok(()),
            Some(other) => Err(by.failure(format_args!("spoke protocol {other}, not {PROTOCOL}"))),
            None => Err(by.failure(format_args!("left out \"protocol\": {PROTOCOL}"))),
        }
    }

    fn ask(&mut self, situation: &Situation, mut by: Deadline) -> Result<Controls, ExchangeError> {
        let reply = self.exchange(&TickMessage::new(situation, self.wants_cars), &mut by)?;
        let (Some(alpha), Some(vc)) = (reply.alpha_rad, reply.vc_fps) else {
            return Err(by.failure("gave no number for alpha_rad or vc_fps (null, or NaN?)"));
        };
        Ok(Controls {
            alpha,
            vc,
            fuel: reply.fuel_lb.unwrap_or_default(),
            pit: reply.pit.map(|stop| PitOrder { fuel: stop.fuel_lb, repair: stop.repair as u32 }),
            side_vision: reply.side_vision,
        })
    }
}

fn garbled(line: &[u8], cause: &serde_json::Error) -> String {
    let text = String::from_utf8_lossy(line).to_lowercase();
    let words = || text.split([':', ',', '}', ' ', '-']);
    let problem = if !text.starts_with('{') {
        "a line that is not a JSON object (messages belong on stderr)".into()
    } else if words().any(|word| ["nan", "inf", "infinity"].contains(&word)) {
        "a number that is NaN or infinite".into()
    } else {
        // The list of expected fields and the position would bury the point.
        let cause = cause.to_string();
        let point =
            cause.split(", expected one").next().and_then(|text| text.split(" at line").next());
        format!("a bad reply, {}", quote(point.unwrap_or_default().as_bytes()))
    };
    format!("sent {problem}: {}", quote(line))
}
