//! Compressing a block of frames, or of controls.
//!
//! Both come in frame by frame, and are stored car by car and column by column, so that Deflate
//! finds similar values side by side.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::sample::{COLUMNS, SampleRow};

/// The frames in a block: 14 seconds, which unpack in well under a millisecond.
pub(super) const MAX_FRAMES: usize = 256;
/// The longest number, in groups of seven bits.
const MAX_NUMBER_BYTES: usize = 10;

/// A tick's alpha and vc, as the driver asked for them.
pub(super) type Request = [f64; 2];

pub(super) fn pack_rows(rows: &[SampleRow], cars: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(rows.len() * COLUMNS.len());
    for (at, column) in COLUMNS.iter().enumerate() {
        for car in 0..cars {
            let values = rows[car..].iter().step_by(cars).map(|row| row[at]);
            write_deltas(values, column.is_smooth, &mut bytes);
        }
    }
    deflate(&bytes, Compression::fast())
}

/// The numbers of `count` rows, still as bytes, if that is exactly what `packed` holds.
pub(super) fn inflate_rows(packed: &[u8], count: usize) -> Option<Vec<u8>> {
    let numbers = count * COLUMNS.len();
    let bytes = inflate(packed, numbers * MAX_NUMBER_BYTES)?;
    (bytes.iter().filter(|byte| **byte < 0x80).count() == numbers).then_some(bytes)
}

pub(super) fn unpack_rows(packed: &[u8], frames: usize, cars: usize) -> Option<Vec<SampleRow>> {
    let mut bytes = inflate_rows(packed, frames * cars)?.into_iter();
    let mut rows = vec![SampleRow::default(); frames * cars];
    for (at, column) in COLUMNS.iter().enumerate() {
        for car in 0..cars {
            let mut predictor = Predictor::new(column.is_smooth);
            for row in rows[car..].iter_mut().step_by(cars) {
                row[at] = predictor.predict().wrapping_add(read_number(&mut bytes));
                predictor.update(row[at]);
            }
        }
    }
    Some(rows)
}

/// Keeps every bit, since the least change of a control can change a race.
pub(super) fn pack_requests(requests: &[Request], cars: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_of_val(requests));
    for (at, car) in planes(cars) {
        let of_car = requests[car..].iter().step_by(cars);
        bytes.extend(of_car.map(|request| request[at % 2].to_le_bytes()[at / 2]));
    }
    deflate(&bytes, Compression::fast())
}

pub(super) fn unpack_requests(packed: &[u8], frames: usize, cars: usize) -> Option<Vec<Request>> {
    let length = frames * cars * size_of::<Request>();
    let bytes = inflate(packed, length).filter(|bytes| bytes.len() == length)?;
    let mut requests = vec![[[0; 8]; 2]; frames * cars];
    for ((at, car), plane) in planes(cars).zip(bytes.chunks(frames)) {
        for (request, byte) in requests[car..].iter_mut().step_by(cars).zip(plane) {
            request[at % 2][at / 2] = *byte;
        }
    }
    Some(requests.into_iter().map(|request| request.map(f64::from_le_bytes)).collect())
}

/// Each byte of a request, for each car.
fn planes(cars: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size_of::<Request>()).flat_map(move |at| (0..cars).map(move |car| (at, car)))
}

/// Writes each value as its difference from a prediction made from the values before.
pub(crate) fn write_deltas(
    values: impl Iterator<Item = i64>,
    is_smooth: bool,
    bytes: &mut Vec<u8>,
) {
    let mut predictor = Predictor::new(is_smooth);
    for value in values {
        write_number(value.wrapping_sub(predictor.predict()), bytes);
        predictor.update(value);
    }
}

/// Expects the last value again, plus the last step if the values change smoothly.
struct Predictor {
    is_smooth: bool,
    last: i64,
    step: i64,
}

impl Predictor {
    fn new(is_smooth: bool) -> Self {
        Self { is_smooth, last: 0, step: 0 }
    }

    fn predict(&self) -> i64 {
        if self.is_smooth { self.last.wrapping_add(self.step) } else { self.last }
    }

    fn update(&mut self, value: i64) {
        (self.step, self.last) = (value.wrapping_sub(self.last), value);
    }
}

/// Zigzag, then LEB128.
pub(crate) fn write_number(number: i64, bytes: &mut Vec<u8>) {
    let mut rest = ((number << 1) ^ (number >> 63)) as u64;
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    bytes.push(rest as u8);
}

fn read_number(bytes: &mut impl Iterator<Item = u8>) -> i64 {
    let mut zigzag = 0u64;
    for (byte, group) in bytes.zip(0..) {
        zigzag |= u64::from(byte & 0x7f).unbounded_shl(7 * group);
        if byte < 0x80 {
            break;
        }
    }
    (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)
}

pub(crate) fn deflate(bytes: &[u8], level: Compression) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), level);
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

pub(super) fn inflate(packed: &[u8], limit: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    DeflateDecoder::new(packed).take(limit as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= limit).then_some(bytes)
}
