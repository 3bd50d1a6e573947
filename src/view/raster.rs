//! Filling outlines, by the exact area of each pixel that they cover.
//!
//! Each edge leaves a [`Cell`] in every pixel that it crosses. Summing a row's cells from the left
//! gives the coverage, which is constant between them. So the cost follows the outline's length,
//! and is several times less than that of `tiny-skia`'s supersampling, which a frame cannot afford.

use glam::DVec2;

use super::Colour;

/// Collects the edges of closed outlines, and then paints them as one shape.
pub(super) struct Raster {
    width: usize,
    rows: Vec<Vec<Cell>>,
    /// The first row that has cells, and the one after the last.
    top: usize,
    bottom: usize,
    /// For the row being painted: how coverage changes at each pixel, and a bit for each that does.
    changes: Vec<f32>,
    marks: Vec<u64>,
}

/// The piece of an edge that lies in one pixel.
#[derive(Clone, Copy)]
struct Cell {
    x: u32,
    /// How far the piece goes down, or up if negative.
    height: f32,
    /// The part of the pixel's width that lies to the left of the piece.
    x_fraction: f32,
}

impl Raster {
    pub fn new(width: usize, height: usize) -> Self {
        let (changes, marks) = (vec![0.0; width + 2], vec![0; width / 64 + 2]);
        Self { width, rows: vec![Vec::new(); height], top: height, bottom: 0, changes, marks }
    }

    /// Adds the outline through these corners. Corners that are not finite are left out.
    pub fn add(&mut self, corners: impl IntoIterator<Item = DVec2>) {
        let mut corners = corners.into_iter().filter(|corner| corner.is_finite());
        let Some(first) = corners.next() else { return };
        let mut last = first;
        corners.for_each(|corner| self.add_edge(std::mem::replace(&mut last, corner), corner));
        self.add_edge(last, first);
    }

    /// Paints what has been added since the last call.
    pub fn paint(&mut self, colour: Colour, pixels: &mut [[u8; 4]]) {
        for y in self.top..self.bottom {
            for Cell { x, height, x_fraction } in self.rows[y].drain(..) {
                for (x, change) in [
                    (x as usize, height - height * x_fraction),
                    (x as usize + 1, height * x_fraction),
                ] {
                    self.changes[x] += change;
                    self.marks[x / 64] |= 1 << (x % 64);
                }
            }
            let row = &mut pixels[y * self.width..][..self.width];
            let (mut start, mut coverage) = (0, 0.0);
            for (word, marks) in self.marks.iter_mut().enumerate() {
                while *marks != 0 {
                    let x = 64 * word + marks.trailing_zeros() as usize;
                    *marks &= *marks - 1;
                    let end = x.min(self.width);
                    blend(&mut row[start..end], colour, coverage);
                    (start, coverage) = (end, coverage + std::mem::take(&mut self.changes[x]));
                }
            }
            blend(&mut row[start..], colour, coverage);
        }
        (self.top, self.bottom) = (self.rows.len(), 0);
    }

    fn add_edge(&mut self, from: DVec2, to: DVec2) {
        let (upper, lower, sign) = if from.y < to.y { (from, to, 1.0) } else { (to, from, -1.0) };
        let (mut y, end) = (upper.y.max(0.0), lower.y.min(self.rows.len() as f64));
        if y >= end || from.x.min(to.x) >= self.width as f64 {
            return;
        }
        let slope = (lower.x - upper.x) / (lower.y - upper.y);
        let (mut x, mut row) = (upper.x + (y - upper.y) * slope, y as u32);
        self.top = self.top.min(row as usize);
        while y < end {
            let next_y = end.min(f64::from(row + 1));
            let next_x = x + (next_y - y) * slope;
            self.add_piece(row as usize, x.min(next_x), x.max(next_x), sign * (next_y - y));
            (x, y, row) = (next_x, next_y, row + 1);
        }
        self.bottom = self.bottom.max(row as usize);
    }

    /// Shares out a piece of an edge, which lies in one row, among the pixels that it crosses.
    fn add_piece(&mut self, row: usize, left: f64, right: f64, height: f64) {
        let (cells, width) = (&mut self.rows[row], self.width as f64);
        let mut add = |x: u32, height: f64, middle: f64| {
            cells.push(Cell {
                x,
                height: height as f32,
                x_fraction: (middle - f64::from(x)) as f32,
            });
        };
        if right <= 0.0 {
            return add(0, height, 0.0);
        } else if (0.0..width).contains(&left) && right <= f64::from(left as u32 + 1) {
            return add(left as u32, height, 0.5 * (left + right));
        }
        let steepness = height / (right - left);
        if left < 0.0 {
            add(0, -left * steepness, 0.0);
        }
        let (mut from, end) = (left.max(0.0), right.min(width));
        while from < end {
            let to = end.min(f64::from(from as u32 + 1));
            add(from as u32, (to - from) * steepness, 0.5 * (from + to));
            from = to;
        }
    }
}

/// Lays `colour` over opaque pixels. Coverage counts either way round, and up to 1.
#[inline]
pub(super) fn blend(pixels: &mut [[u8; 4]], colour: Colour, coverage: f32) {
    let [red, green, blue] = colour.rgb;
    match (coverage.abs().min(1.0) * f32::from(colour.alpha) + 0.5) as u8 {
        0 => {}
        255 => pixels.fill([red, green, blue, 255]),
        alpha => {
            // Red and blue share one multiplication.
            let (alpha, new) = (u32::from(alpha), u32::from_le_bytes([red, green, blue, 0]));
            for pixel in pixels {
                let old = u32::from_le_bytes(*pixel);
                let mix =
                    |mask: u32| ((old & mask) * (256 - alpha) + (new & mask) * alpha) >> 8 & mask;
                *pixel = (mix(0xff00ff) | mix(0xff00) | 0xff00_0000).to_le_bytes();
            }
        }
    }
}
