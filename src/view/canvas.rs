//! An opaque picture in memory, with anti-aliased shapes and text.

use std::f64::consts::TAU;
use std::path::Path;

use glam::{DVec2, dvec2};
use tiny_skia::{LineCap, LineJoin, PathBuilder, PathSegment, Pixmap, Point, Stroke};

use super::raster::{self, Raster};
use super::text::GlyphCache;
use super::{Area, Colour, TextStyle, theme};
use crate::files::{self, FileError};

/// Pixels to draw on. The origin is the top left corner, and shapes may reach beyond the edges.
pub struct Canvas {
    pixmap: Pixmap,
    raster: Raster,
    glyphs: GlyphCache,
}

impl Canvas {
    /// The longest side, in pixels.
    pub const MAX_SIDE: u32 = 8191;

    /// A canvas in the theme's background colour. Sides are kept from 1 to [`Self::MAX_SIDE`].
    pub fn new(width: u32, height: u32) -> Self {
        let [width, height] = [width, height].map(|side| side.clamp(1, Self::MAX_SIDE));
        let pixmap = Pixmap::new(width, height).expect("the size is within limits");
        let raster = Raster::new(width as usize, height as usize);
        let mut canvas = Self { pixmap, raster, glyphs: GlyphCache::default() };
        canvas.clear(theme::BACKGROUND);
        canvas
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.pixmap.width()
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.pixmap.height()
    }

    /// All of the canvas.
    pub fn area(&self) -> Area {
        Area::new(0.0, 0.0, self.width().into(), self.height().into())
    }

    /// Red, green, blue and 255 for each pixel, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.pixmap.data().as_chunks().0
    }

    /// Replaces the content of `buffer` with the pixels as a window takes them: `0x00RRGGBB`.
    pub fn copy_to(&self, buffer: &mut Vec<u32>) {
        let swap = |pixel: u32| (pixel & 0xff) << 16 | pixel & 0xff00 | (pixel >> 16) & 0xff;
        buffer.clear();
        buffer.extend(self.pixels().iter().map(|rgba| swap(u32::from_le_bytes(*rgba))));
    }

    /// The colour of the pixel under `point`, if that is on the canvas.
    pub fn colour_at(&self, point: DVec2) -> Option<Colour> {
        let pixel = self.pixmap.pixel(point.x as u32, point.y as u32)?;
        let rgb = [pixel.red(), pixel.green(), pixel.blue()];
        self.area().contains(point).then_some(Colour { rgb, alpha: 255 })
    }

    /// The content of a PNG file.
    pub fn png(&self) -> Vec<u8> {
        self.pixmap.encode_png().expect("encoding into memory cannot fail")
    }

    /// Replaces the file at `path` with the picture as a PNG.
    pub fn save_png(&self, path: &Path) -> Result<(), FileError> {
        files::write_atomically(path, &self.png())
    }

    /// Paints every pixel.
    pub fn clear(&mut self, colour: Colour) {
        self.pixmap.data_mut().as_chunks_mut().0.fill(opaque(colour));
    }

    /// Fills a rectangle, rounded to whole pixels so that its edges are sharp.
    pub fn rectangle(&mut self, area: Area, colour: Colour) {
        let area = Area { min: area.min.round(), max: area.max.round() };
        let width = self.pixmap.width() as usize;
        let [left, right] = [area.min.x, area.max.x].map(|x| (x as usize).min(width));
        let rows = self.pixmap.data_mut().as_chunks_mut().0.chunks_mut(width);
        for row in rows.take(area.max.y as usize).skip(area.min.y as usize) {
            raster::blend(&mut row[left..right.max(left)], colour, 1.0);
        }
    }

    pub(crate) fn rounded_rectangle(&mut self, area: Area, radius: f64, colour: Colour) {
        let radius = radius.min(area.size().min_element() / 2.0);
        let centres = Area { min: area.min.round(), max: area.max.round() }.inset(radius);
        let corners = [(1.0, 1.0), (0.0, 1.0), (0.0, 0.0), (1.0, 0.0)].into_iter().zip(0..);
        let outline = corners.flat_map(|((across, down), quarter)| {
            let spoke = move |step| DVec2::from_angle(f64::to_radians(f64::from(step) * 18.0));
            (0..=5).map(move |step| centres.at(across, down) + radius * spoke(5 * quarter + step))
        });
        self.polygon(outline, colour);
    }

    pub(crate) fn polygon(&mut self, corners: impl IntoIterator<Item = DVec2>, colour: Colour) {
        self.polygons([corners], colour);
    }

    /// Fills several polygons as one shape. Where they overlap, they should turn the same way.
    pub fn polygons(
        &mut self,
        polygons: impl IntoIterator<Item = impl IntoIterator<Item = DVec2>>,
        colour: Colour,
    ) {
        polygons.into_iter().for_each(|corners| self.raster.add(corners));
        self.raster.paint(colour, self.pixmap.data_mut().as_chunks_mut().0);
    }

    pub(crate) fn disc(&mut self, centre: DVec2, radius: f64, colour: Colour) {
        let corners = (10.0 * radius.max(1.0).sqrt()).min(1000.0) as u32;
        let spoke = |corner| DVec2::from_angle(TAU * f64::from(corner) / f64::from(corners));
        self.polygon((0..corners).map(|corner| centre + radius * spoke(corner)), colour);
    }

    pub(crate) fn circle(&mut self, centre: DVec2, radius: f64, width: f64, colour: Colour) {
        let mut path = PathBuilder::new();
        path.push_circle(centre.x as f32, centre.y as f32, radius as f32);
        self.stroke(path, width, colour);
    }

    /// Joins the points with a line that has round ends. A point that is not finite breaks it.
    pub fn line(&mut self, points: impl IntoIterator<Item = DVec2>, width: f64, colour: Colour) {
        let mut path = PathBuilder::new();
        trace(&mut path, points);
        self.stroke(path, width, colour);
    }

    /// Colours each pixel of `area` by its place there, from (0, 0) at the top left to (1, 1).
    pub(crate) fn shade(&mut self, area: Area, mut colour_at: impl FnMut(DVec2) -> Colour) {
        let (min, max) = (area.min.round(), area.max.round());
        let width = self.pixmap.width() as usize;
        let rows = self.pixmap.data_mut().as_chunks_mut().0.chunks_mut(width);
        for (row, y) in rows.skip(min.y as usize).zip(min.y as u32..max.y as u32) {
            for (pixel, x) in row.iter_mut().skip(min.x as usize).zip(min.x as u32..max.x as u32) {
                let place = (dvec2(x.into(), y.into()) + 0.5 - area.min) / area.size();
                *pixel = opaque(colour_at(place));
            }
        }
    }

    /// Copies all of `other` here, with its top left at the whole pixel `corner`.
    pub(crate) fn paste(&mut self, other: &Self, corner: DVec2) {
        let (width, other_width) = (self.width() as usize, other.width() as usize);
        let ([left, top], [cut_left, cut_top]) =
            [corner, -corner].map(|at| [at.x as usize, at.y as usize]).into();
        let rows = self.pixmap.data_mut().as_chunks_mut().0.chunks_mut(width).skip(top);
        for (row, source) in rows.zip(other.pixels().chunks(other_width).skip(cut_top)) {
            let (row, source) = (&mut row[left.min(width)..], &source[cut_left.min(other_width)..]);
            let length = row.len().min(source.len());
            row[..length].copy_from_slice(&source[..length]);
        }
    }

    /// Writes one line of text, with the middle of its capitals at the height of `anchor`.
    /// Returns its width.
    pub fn text(&mut self, text: &str, anchor: DVec2, style: TextStyle) -> f64 {
        self.glyphs.write(text, anchor, style, &mut self.pixmap)
    }

    fn stroke(&mut self, path: PathBuilder, width: f64, colour: Colour) {
        let Some(path) = path.finish() else { return };
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width: width as f32, line_cap, line_join, ..Stroke::default() };
        let Some(outline) = path.stroke(&stroke, 1.0) else { return };
        self.polygons(flatten(outline.segments()), colour);
    }
}

/// The corners of each contour of a stroke's outline, whose curves are arcs of at most a quarter.
fn flatten(segments: impl Iterator<Item = PathSegment>) -> Vec<Vec<DVec2>> {
    let vector = |point: Point| dvec2(point.x.into(), point.y.into());
    let mut contours = vec![Vec::new()];
    for segment in segments {
        let corners = contours.last_mut().expect("there is always a contour");
        match segment {
            PathSegment::MoveTo(start) => contours.push(vec![vector(start)]),
            PathSegment::LineTo(end) | PathSegment::CubicTo(_, _, end) => corners.push(vector(end)),
            PathSegment::QuadTo(control, end) => {
                let (control, end) = (vector(control), vector(end));
                let start = corners.last().copied().unwrap_or(end);
                let pieces =
                    (3.0 * (start + end - 2.0 * control).length()).sqrt().min(32.0) as u32 + 1;
                let parts = (1..=pieces).map(|piece| f64::from(piece) / f64::from(pieces));
                corners.extend(parts.map(|t| start.lerp(control, t).lerp(control.lerp(end, t), t)));
            }
            PathSegment::Close => {}
        }
    }
    contours
}

fn trace(path: &mut PathBuilder, points: impl IntoIterator<Item = DVec2>) {
    let mut is_joined = false;
    for point in points.into_iter().map(|point| point.as_vec2()) {
        match (point.is_finite(), is_joined) {
            (true, true) => path.line_to(point.x, point.y),
            (true, false) => path.move_to(point.x, point.y),
            (false, _) => {}
        }
        is_joined = point.is_finite();
    }
}

fn opaque(Colour { rgb: [red, green, blue], .. }: Colour) -> [u8; 4] {
    [red, green, blue, 255]
}
