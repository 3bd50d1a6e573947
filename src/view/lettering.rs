//! Text, from fonts that are built in. Each glyph is rasterised once and then copied.

use std::collections::HashMap;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, point};
use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
use glam::DVec2;
use tiny_skia::Pixmap;

use super::{Colour, raster};

/// The second font fills the gaps of the first, such as arrows.
static FONTS: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [UBUNTU_LIGHT, HACK_REGULAR].map(|font| FontRef::try_from_slice(font).expect("a sound font"))
});

/// The height of a capital, as a share of the size.
const CAPITAL: f64 = 0.69;
/// Glyphs are placed to this part of a pixel.
const PHASES: f64 = 4.0;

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

    /// `text`, with its middle left out if it is wider than `width`. Ends tell names apart.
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
        let (font, glyph) = look_up(character);
        f64::from(font.h_advance_unscaled(glyph) / em(font)) * self.size + self.weight() / 2.0
    }
}

fn look_up(character: char) -> (&'static FontRef<'static>, GlyphId) {
    let mut candidates = FONTS.iter().map(|font| (font, font.glyph_id(character)));
    let found = candidates.find(|(_, glyph)| glyph.0 != 0 && !character.is_control());
    found.unwrap_or((&FONTS[1], GlyphId(0)))
}

fn em(font: &FontRef) -> f32 {
    font.units_per_em().unwrap_or(1000.0)
}

/// The glyphs drawn so far, by character, size, weight and phase.
#[derive(Default)]
pub(super) struct Glyphs(HashMap<(char, u64, bool, u8), Bitmap>);

/// The pixels that a glyph touches, from its origin, and how much of each it covers.
struct Bitmap(Vec<([i32; 2], u8)>);

impl Glyphs {
    pub fn write(&mut self, text: &str, anchor: DVec2, style: TextStyle, to: &mut Pixmap) -> f64 {
        let width = style.width(text);
        let mut x = anchor.x - style.alignment * width;
        let baseline = (anchor.y + CAPITAL * style.size / 2.0).round();
        for character in text.chars() {
            let origin = [x.floor() as i32, baseline as i32];
            let phase = ((x - x.floor()) * PHASES) as u8;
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
        let (font, glyph) = look_up(character);
        let scale = style.size as f32 * font.height_unscaled() / em(font);
        let (left, weight) = ((f64::from(phase) / PHASES) as f32, style.weight() as f32);
        // Shifted copies that overprint each other thicken the strokes.
        let mut coverage = HashMap::new();
        for (x, y) in [(0.0, 0.0), (weight, 0.0), (weight / 2.0, -weight / 2.0)] {
            let placed = glyph.with_scale_and_position(scale, point(left + x, y));
            let Some(outline) = font.outline_glyph(placed) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, share| {
                let pixel = [x as i32 + corner.x as i32, y as i32 + corner.y as i32];
                let most: &mut u8 = coverage.entry(pixel).or_default();
                // Light text on a dark ground looks too thin if it is blended linearly.
                *most = (*most).max((255.0 * share.powf(0.75)) as u8);
            });
        }
        Self(coverage.into_iter().filter(|(_, share)| *share > 4).collect())
    }

    fn blend(&self, origin: [i32; 2], colour: Colour, pixmap: &mut Pixmap) {
        let (width, height) = (pixmap.width(), pixmap.height());
        let pixels = pixmap.data_mut().as_chunks_mut::<4>().0;
        for &(offset, coverage) in &self.0 {
            let [x, y] = [0, 1].map(|axis| origin[axis].wrapping_add(offset[axis]) as u32);
            if x < width && y < height {
                raster::blend(
                    &mut pixels[(y * width + x) as usize..][..1],
                    colour,
                    f32::from(coverage) / 255.0,
                );
            }
        }
    }
}
