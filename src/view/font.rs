//! The shapes of letters in the built-in fonts. Lengths are in ems, with y up.

use std::sync::LazyLock;

use epaint_default_fonts::{HACK_REGULAR, UBUNTU_LIGHT};
use glam::{DVec2, Vec2};
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::{DrawSettings, OutlineGlyphCollection, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

/// A curve is drawn as this many straight pieces.
const CHORDS: u32 = 8;

/// The second font fills the gaps of the first, such as arrows.
static FONTS: LazyLock<[Font; 2]> = LazyLock::new(|| [UBUNTU_LIGHT, HACK_REGULAR].map(Font::new));

struct Font {
    characters: Charmap<'static>,
    metrics: GlyphMetrics<'static>,
    outlines: OutlineGlyphCollection<'static>,
    units_per_em: f64,
}

impl Font {
    fn new(bytes: &'static [u8]) -> Self {
        let font = FontRef::new(bytes).expect("a built-in font is sound");
        let (size, location) = (Size::unscaled(), LocationRef::default());
        Self {
            characters: font.charmap(),
            metrics: font.glyph_metrics(size, location),
            outlines: font.outline_glyphs(),
            units_per_em: font.metrics(size, location).units_per_em.into(),
        }
    }
}

pub(super) struct Glyph(&'static Font, GlyphId);

impl Glyph {
    /// A character that neither font has gets a placeholder.
    pub fn of(character: char) -> Self {
        let found = FONTS.iter().find_map(|font| Some(Self(font, font.characters.map(character)?)));
        found.filter(|_| !character.is_control()).unwrap_or(Self(&FONTS[1], GlyphId::NOTDEF))
    }

    /// The distance to the start of the next letter.
    pub fn advance(&self) -> f64 {
        f64::from(self.0.metrics.advance_width(self.1).unwrap_or(0.0)) / self.0.units_per_em
    }

    /// The corners of each closed outline.
    pub fn contours(&self) -> Vec<Vec<DVec2>> {
        let mut pen = Pen::default();
        if let Some(outline) = self.0.outlines.get(self.1) {
            let settings = DrawSettings::unhinted(Size::unscaled(), LocationRef::default());
            outline.draw(settings, &mut pen).expect("a built-in font is sound");
        }
        let in_ems = |point: Vec2| point.as_dvec2() / self.0.units_per_em;
        pen.contours.into_iter().map(|points| points.into_iter().map(in_ems).collect()).collect()
    }
}

#[derive(Default)]
struct Pen {
    contours: Vec<Vec<Vec2>>,
    at: Vec2,
}

impl Pen {
    /// Follows a Bézier curve from where the pen is, by de Casteljau's algorithm.
    fn curve(&mut self, controls: &[[f32; 2]]) {
        let start = self.at;
        for chord in 1..=CHORDS {
            let mut points = vec![start];
            points.extend(controls.iter().copied().map(Vec2::from));
            while points.len() > 1 {
                let between = |pair: &[Vec2]| pair[0].lerp(pair[1], chord as f32 / CHORDS as f32);
                points = points.windows(2).map(between).collect();
            }
            self.line_to(points[0].x, points[0].y);
        }
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.contours.push(Vec::new());
        self.line_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.at = Vec2::new(x, y);
        self.contours.last_mut().expect("an outline starts with a move").push(self.at);
    }

    fn quad_to(&mut self, x0: f32, y0: f32, x: f32, y: f32) {
        self.curve(&[[x0, y0], [x, y]]);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.curve(&[[x0, y0], [x1, y1], [x, y]]);
    }

    fn close(&mut self) {}
}
