//! What a robot's host answers: doubles, as `drivers/rars/host.cpp` writes them.

use crate::driver::DebugData;
use crate::external::entrant::Profile;
use crate::sim::{Controls, PitOrder};
use crate::text::printable;

/// The tick, the six numbers of the controls, and the bytes of the annotations that follow.
const HEAD_BYTES: usize = size_of::<[f64; 8]>();
const MAX_ANNOTATION_BYTES: usize = 32 << 10;
const MAX_NAME_LETTERS: usize = 32;

/// The kinds of annotation: debug data, and the robot's name and colours.
const VALUE: f64 = 0.0;
const LINE: f64 = 1.0;
const POINTS: f64 = 2.0;
const PROFILE: f64 = 3.0;

/// RARS's sixteen colours are those of the IBM PC's text mode.
const PALETTE: [u32; 16] = [
    0x000000, 0x0000aa, 0x00aa00, 0x00aaaa, 0xaa0000, 0xaa00aa, 0xaa5500, 0xaaaaaa, 0x555555,
    0x5555ff, 0x55ff55, 0x55ffff, 0xff5555, 0xff55ff, 0xffff55, 0xffffff,
];

pub struct HostReply<'a> {
    pub tick: f64,
    pub controls: Controls,
    annotations: &'a [u8],
}

impl<'a> HostReply<'a> {
    /// The length of the first reply in `bytes`, if they hold all of it.
    pub fn length(bytes: &[u8]) -> Option<usize> {
        let annotation_bytes: f64 =
            bytemuck::pod_read_unaligned(bytes.get(HEAD_BYTES - 8..HEAD_BYTES)?);
        let length = HEAD_BYTES + (annotation_bytes as usize).min(MAX_ANNOTATION_BYTES);
        (length <= bytes.len()).then_some(length)
    }

    /// Reads one whole reply.
    pub fn read(bytes: &'a [u8]) -> Self {
        let (head, annotations) = bytes.split_at(HEAD_BYTES);
        let [tick, alpha, vc, fuel, request_pit, repair, side_vision, _]: [f64; 8] =
            bytemuck::pod_read_unaligned(head);
        let pit = (request_pit == 1.0).then_some(PitOrder { fuel, repair: repair as u32 });
        Self {
            tick,
            controls: Controls { alpha, vc, fuel, pit, side_vision: side_vision != 0.0 },
            annotations,
        }
    }

    /// The kind, the name and the numbers of each annotation, as far as they make sense.
    fn annotations(&self) -> impl Iterator<Item = (f64, String, Vec<f64>)> {
        let mut rest = self.annotations;
        std::iter::from_fn(move || {
            let [kind, name_bytes, count]: [f64; 3] =
                bytemuck::pod_read_unaligned(rest.split_off(..24)?);
            let name = String::from_utf8_lossy(rest.split_off(..name_bytes as usize)?).into_owned();
            let numbers = rest.split_off(..(count as usize).checked_mul(8)?)?;
            Some((kind, name, numbers.chunks(8).map(bytemuck::pod_read_unaligned).collect()))
        })
    }

    pub fn debug(&self) -> DebugData {
        let mut data = DebugData::default();
        for (kind, name, numbers) in self.annotations() {
            match (kind, &numbers[..]) {
                (VALUE, &[value]) => data.value(&name, value),
                (LINE | POINTS, _) => {
                    data.shape(&name, kind == LINE, numbers.as_chunks::<2>().0.iter().copied())
                }
                _ => {}
            }
        }
        data
    }

    pub fn profile(&self) -> Profile {
        let Some((_, name, colours)) = self.annotations().find(|(kind, ..)| *kind == PROFILE)
        else {
            return Profile::default();
        };
        let name: String = printable(name.trim()).chars().take(MAX_NAME_LETTERS).collect();
        let colour = |index: f64| {
            let [_, rgb @ ..] = PALETTE.get(index as usize)?.to_be_bytes();
            Some(rgb)
        };
        let livery = match colours[..] {
            // A robot that chooses none leaves both black.
            [nose, tail] if nose + tail > 0.0 => colour(nose).zip(colour(tail)).map(Into::into),
            _ => None,
        };
        Profile { name: Some(name).filter(|name| !name.is_empty()), livery, params: None }
    }
}
