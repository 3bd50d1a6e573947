//! Colours, and scales that turn numbers into them.

use std::fmt;

use glam::{DVec2, dvec2};

use super::chart::Ticks;
use super::{Area, Canvas, TextStyle, theme};

/// An sRGB colour with its opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Colour {
    /// Red, green and blue.
    pub rgb: [u8; 3],
    /// From 0, which is clear, to 255, which is opaque.
    pub alpha: u8,
}

impl Colour {
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0);
    /// Opaque white.
    pub const WHITE: Self = Self::hex(0xffffff);

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(code: u32) -> Self {
        let [_, red, green, blue] = code.to_be_bytes();
        Self { rgb: [red, green, blue], alpha: 255 }
    }

    /// The same colour with an `opacity` from 0 to 1.
    pub const fn faded(self, opacity: f64) -> Self {
        Self { alpha: (255.0 * opacity) as u8, ..self }
    }

    /// A colour for text that is written on this colour.
    pub fn text_colour(self) -> Self {
        let [red, green, blue] = self.rgb.map(f64::from);
        if 0.3 * red + 0.6 * green + 0.1 * blue > 115.0 { theme::BACKGROUND } else { Self::WHITE }
    }

    /// The colour a `fraction` of the way to `other`.
    pub fn mix(self, other: Self, fraction: f64) -> Self {
        let mix = |from: u8, to: u8| {
            (f64::from(from) + (f64::from(to) - f64::from(from)) * fraction + 0.5) as u8
        };
        Self {
            rgb: std::array::from_fn(|channel| mix(self.rgb[channel], other.rgb[channel])),
            alpha: mix(self.alpha, other.alpha),
        }
    }
}

/// As CSS writes it, without the opacity.
impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.rgb;
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl serde::Serialize for Colour {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Colours for the numbers from `low` to `high`.
#[derive(Clone, Copy, Debug)]
pub struct ColourScale {
    stops: &'static [u32],
    pub low: f64,
    pub high: f64,
}

impl ColourScale {
    /// From dark violet through teal to yellow, ever lighter: for maps of a quantity.
    pub fn sequential(low: f64, high: f64) -> Self {
        Self { stops: &[0x2d0f4e, 0x3c4f8f, 0x22908f, 0x62c863, 0xfbe72e], low, high }
    }

    /// From red through yellow to blue, all bright enough for a thin line on asphalt.
    pub fn speed(low: f64, high: f64) -> Self {
        Self { stops: &[0xff3b4e, 0xff9a2e, 0xffe94a, 0x52e08a, 0x35c4ff], low, high }
    }

    /// The colour of `value`. Values beyond the scale get its ends.
    pub fn colour(&self, value: f64) -> Colour {
        let span = self.high - self.low;
        let fraction = if span > 0.0 { ((value - self.low) / span).clamp(0.0, 1.0) } else { 0.5 };
        let place = fraction * (self.stops.len() - 1) as f64;
        let stop = (place as usize).min(self.stops.len() - 2);
        Colour::hex(self.stops[stop]).mix(Colour::hex(self.stops[stop + 1]), place - stop as f64)
    }

    /// Joins pixels with a line that is coloured by the value at each.
    pub fn draw_line(
        &self,
        points: impl IntoIterator<Item = (DVec2, f64)>,
        width: f64,
        canvas: &mut Canvas,
    ) {
        // Points of nearly one colour make one stroke.
        let step = ((self.high - self.low) / 40.0).max(f64::MIN_POSITIVE);
        let colour =
            |value: f64| self.colour(self.low + ((value - self.low) / step).round() * step);
        let points: Vec<_> =
            points.into_iter().map(|(pixel, value)| (pixel, colour(value))).collect();
        let mut last = None;
        for run in points.chunk_by(|a, b| a.1 == b.1) {
            let end_of_last_run = last.replace(run[run.len() - 1].0);
            let pixels = end_of_last_run.into_iter().chain(run.iter().map(|point| point.0));
            if Area::around(pixels.clone()).inset(-width).overlaps(canvas.area()) {
                canvas.line(pixels, width, run[0].1);
            }
        }
    }

    /// Fills `bar` with the scale, from left to right, and numbers it in the 20 pixels below.
    pub fn draw_legend(&self, bar: Area, canvas: &mut Canvas) {
        let span = self.high - self.low;
        canvas.shade(bar, |place| self.colour(self.low + place.x * span));
        let ticks = Ticks::between(self.low, self.high, bar.width() / 34.0);
        for value in ticks.values().filter(|_| span > 0.0) {
            let foot = bar.at((value - self.low) / span, 1.0);
            canvas.line([foot, foot + dvec2(0.0, 4.0)], 1.0, theme::DIM_TEXT);
            let style = TextStyle::new(12.0, theme::DIM_TEXT).centred();
            canvas.text(&ticks.label(value), foot + dvec2(0.0, 13.0), style);
        }
    }
}
