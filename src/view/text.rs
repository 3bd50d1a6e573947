//! Text, from fonts that are built in. Each glyph is rasterised once and then copied.

use std::collections::HashMap;

use glam::{DVec2, dvec2};
use tiny_skia::Pixmap;

use super::font::Glyph;
use super::raster::{self, Raster};
use super::{Area, Colour};

/// The height of a capital, as a share of the size.
const CAP_HEIGHT: f64 = 0.69;
/// Glyphs are placed to this part of a pixel.
const SUBPIXEL_STEPS: f64 = 4.0;

/// How text looks, and which part of it lies at its anchor.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle {
    size: f64,
    colour: Colour,
    is_bold: bool,
    /// The share of the width that lies left of the anchor.
    alignment: f64,
}

impl TextStyle {
    /// Text that starts at its anchor. `size` is the em, in pixels.
    pub fn new(size: f64, colour: Colour) -> Self {
        Self { size: (size * 2.0).round() / 2.0, colour, is_bold: false, alignment: 0.0 }
    }

    /// Text with thicker strokes.
    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    /// Text whose middle is at its anchor.
    pub fn centred(self) -> Self {
        Self { alignment: 0.5, ..self }
    }

    /// Text that ends at its anchor.
    pub fn right(self) -> Self {
        Self { alignment: 1.0, ..self }
    }

    pub(crate) fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    /// The width of `text`, in pixels.
    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|character| self.advance(character)).sum()
    }

    /// `text`, with its middle left out if it is wider than `width`. Names often differ only at the
    /// end.
    pub fn fit(self, text: &str, width: f64) -> String {
        if self.width(text) <= width {
            return text.to_owned();
        }
        let (mut head, mut tail, mut room) = (String::new(), Vec::new(), width - self.advance('…'));
        let mut rest = text.chars();
        for is_head in [true, false].into_iter().cycle() {
            let Some(character) = (if is_head { rest.next() } else { rest.next_back() }) else {
                break;
            };
            room -= self.advance(character);
            match (room < 0.0, is_head) {
                (true, _) => break,
                (false, true) => head.push(character),
                (false, false) => tail.push(character),
            }
        }
        head.chars().chain(['…']).chain(tail.into_iter().rev()).collect()
    }

    /// How much the strokes of the light font are thickened, in pixels.
    fn weight(self) -> f64 {
        self.size * if self.is_bold { 0.065 } else { 0.025 }
    }

    fn advance(self, character: char) -> f64 {
        Glyph::of(character).advance() * self.size + self.weight() / 2.0
    }
}

/// The glyphs drawn so far, by character, size, weight and phase.
#[derive(Default)]
pub(super) struct GlyphCache(HashMap<(char, u64, bool, u8), Bitmap>);

/// The pixels that a glyph touches, from its origin, and how much of each it covers.
struct Bitmap(Vec<([i32; 2], u8)>);

impl GlyphCache {
    pub fn write(&mut self, text: &str, anchor: DVec2, style: TextStyle, to: &mut Pixmap) -> f64 {
        let width = style.width(text);
        let mut x = anchor.x - style.alignment * width;
        let baseline = (anchor.y + CAP_HEIGHT * style.size / 2.0).round();
        for character in text.chars() {
            let origin = [x.floor() as i32, baseline as i32];
            let phase = ((x - x.floor()) * SUBPIXEL_STEPS) as u8;
            let key = (character, style.size.to_bits(), style.is_bold, phase);
            let bitmap = self.0.entry(key).or_insert_with(|| Bitmap::new(character, style, phase));
            bitmap.blend(origin, style.colour, to);
            x += style.advance(character);
        }
        width
    }
}

impl Bitmap {
    fn new(character: char, style: TextStyle, phase: u8) -> Self {
        let place = |point: &DVec2| *point * dvec2(style.size, -style.size);
        let contours = Glyph::of(character).contours();
        let weight = style.weight();
        let bounds = Area::around(contours.iter().flatten().map(place).chain([DVec2::ZERO]));
        let bounds = bounds.inset(-weight - 2.0);
        let corner = bounds.min.floor();
        let [width, height] = bounds.size().ceil().to_array().map(|side| side as usize);
        let (mut raster, mut coverage) = (Raster::new(width, height), vec![0; width * height]);
        // Shifted copies that overprint each other thicken the strokes.
        for shift in [DVec2::ZERO, dvec2(weight, 0.0), dvec2(weight, -weight) / 2.0] {
            let origin = dvec2(f64::from(phase) / SUBPIXEL_STEPS, 0.0) + shift - corner;
            for contour in &contours {
                raster.add(contour.iter().map(|point| origin + place(point)));
            }
            let mut pixels = vec![[0, 0, 0, 255]; coverage.len()];
            raster.paint(Colour::WHITE, &mut pixels);
            for (most, [share, ..]) in coverage.iter_mut().zip(pixels) {
                *most = share.max(*most);
            }
        }
        let pixel = |(at, share): (usize, u8)| {
            let place = corner + dvec2((at % width) as f64, (at / width) as f64);
            // Light text on a dark ground looks too thin if it is blended linearly.
            let share = (255.0 * (f32::from(share) / 255.0).powf(0.75)) as u8;
            ([place.x as i32, place.y as i32], share)
        };
        Self(coverage.into_iter().enumerate().filter(|(_, share)| *share > 1).map(pixel).collect())
    }

    fn blend(&self, origin: [i32; 2], colour: Colour, pixmap: &mut Pixmap) {
        let (width, height) = (pixmap.width(), pixmap.height());
        let pixels = pixmap.data_mut().as_chunks_mut::<4>().0;
        for &(offset, coverage) in &self.0 {
            let [x, y] = [0, 1].map(|axis| origin[axis].wrapping_add(offset[axis]) as u32);
            if x < width && y < height {
                let pixel = &mut pixels[(y * width + x) as usize..][..1];
                raster::blend(pixel, colour, f32::from(coverage) / 255.0);
            }
        }
    }
}
