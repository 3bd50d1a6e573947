//! Tick messages and controls as fixed binary records, for drivers whose language reads JSON slowly.

use serde::Serialize;

use super::messages::{CarFields, RecoveryFields, StateField, TickMessage};

/// The layout of the records, in the notation of Python's `struct`.
#[derive(Serialize)]
pub struct Packing {
    car: &'static str,
    car_fields: &'static [&'static str],
    nearby: &'static str,
    nearby_fields: &'static [&'static str],
    reply: &'static str,
}

#[rustfmt::skip]
pub const PACKING: Packing = Packing {
    car: "<7q15d?7x",
    car_fields: &[
        "tick", "nearby_bytes", "json_bytes", "place", "laps_done", "segment", "damage",
        "last_lap_s", "to_end_ft", "distance_ft", "to_left_ft", "to_right_ft", "speed_fps",
        "cross_speed_fps", "x_ft", "y_ft", "heading_rad", "alpha_rad", "vc_fps",
        "forward_accel_fps2", "left_accel_fps2", "fuel_lb", "backward",
    ],
    nearby: "<q6d",
    nearby_fields: &["entry", "ahead_ft", "right_ft", "ahead_fps", "right_fps", "to_right_ft", "speed_fps"],
    reply: "<xqdd",
};
const CAR_BYTES: usize = 23 * 8;
const NEARBY_BYTES: usize = 7 * 8;
/// A packed reply starts with this byte, as no line of JSON does.
pub const REPLY_MARK: u8 = 0;
pub const REPLY_BYTES: usize = 1 + 3 * 8;

/// The fields that are not numbers.
#[derive(Serialize)]
struct JsonFields<'a> {
    state: StateField,
    recovery: &'a Option<RecoveryFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cars: &'a Option<Vec<CarFields>>,
}

/// The tick, `alpha_rad` and `vc_fps` of a packed reply.
pub fn unpack_reply(bytes: &[u8]) -> Option<(i64, [f64; 2])> {
    let &[tick, alpha, vc] = bytes.strip_prefix(&[REPLY_MARK])?.as_chunks().0 else { return None };
    Some((i64::from_le_bytes(tick), [alpha, vc].map(f64::from_le_bytes)))
}

/// A record with only a tick and some JSON.
pub fn pack_session(tick: i64, json: &[u8], out: &mut Vec<u8>) {
    out.extend([tick, 0, json.len() as i64].map(i64::to_le_bytes).as_flattened());
    out.resize(CAR_BYTES, 0);
    out.extend(json);
}

pub fn pack_tick(
    TickMessage { tick, me, recovery, nearby, cars }: &TickMessage,
    out: &mut Vec<u8>,
) {
    let is_usual = me.state == StateField::Running && recovery.is_none() && cars.is_none();
    let fields = JsonFields { state: me.state, recovery, cars };
    let json =
        if is_usual { Vec::new() } else { serde_json::to_vec(&fields).expect("it is plain data") };
    let sizes = [*tick as usize, nearby.len() * NEARBY_BYTES, json.len()].map(|size| size as i64);
    let counts = [me.place as i64, me.laps_done.into(), me.segment as i64, me.damage.into()];
    #[rustfmt::skip]
    let measures = [
        me.last_lap_s, me.to_end_ft, me.distance_ft, me.to_left_ft, me.to_right_ft, me.speed_fps,
        me.cross_speed_fps, me.x_ft, me.y_ft, me.heading_rad, me.alpha_rad, me.vc_fps,
        me.forward_accel_fps2, me.left_accel_fps2, me.fuel_lb,
    ];
    out.extend(sizes.map(i64::to_le_bytes).as_flattened());
    out.extend(counts.map(i64::to_le_bytes).as_flattened());
    out.extend(measures.map(f64::to_le_bytes).as_flattened());
    out.extend(i64::from(me.backward).to_le_bytes());
    for car in nearby {
        out.extend((car.entry as i64).to_le_bytes());
        let measures = [
            car.ahead_ft,
            car.right_ft,
            car.ahead_fps,
            car.right_fps,
            car.to_right_ft,
            car.speed_fps,
        ];
        out.extend(measures.map(f64::to_le_bytes).as_flattened());
    }
    out.extend(json);
}
