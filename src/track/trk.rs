//! The `.trk` format: rows of numbers, each followed by any comment.

use std::fmt::Write;

use glam::DVec2;
use nom::bytes::complete::{take_till, take_while};
use nom::number::complete::double;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::{Fault, Layout, PitLane, Pose, Shape, layout};
use crate::text::numbered_lines;

/// A file's angles are in degrees if its first arc is at least this large.
const DEGREES_FROM: f64 = 5.0;

/// The layout, and other layouts that the author may have meant, each with the mistake it implies.
pub(super) fn parse(text: &str) -> Result<(Layout, Vec<(Layout, String)>), Fault> {
    let lines = numbered_lines(text).skip_while(|(line, _)| is_title(line));
    let mut rows = RowReader { lines: lines.peekable(), line: 0 };
    if rows.lines.peek().is_none() {
        let cause = "there is no track in this file: no line starts with the number of segments";
        return Err(Fault::new(cause).on_line(1));
    }

    let count = rows.read("the number of segments", |[count]| layout::segment_count(count))?;
    let count_line = rows.line;
    let after_count = format!("the display size, after the segment count on line {count_line}");
    rows.read(&after_count, |[_, _]| Ok(()))?;
    let width = rows.read("the width", |[width]| layout::width(width))?;
    let [x, y, heading] = rows.read("the start's x, y and heading", coordinates)?;
    for _ in 0..4 {
        rows.read("a display position", |[_, _]| Ok(()))?;
    }
    let (finish_fraction, cars_per_row) = rows
        .read("the finish fraction and cars a row", |[f, n]| {
            Ok((layout::finish_fraction(f)?, layout::cars_per_row(n)?))
        })?;
    let side = rows.read("the pit side", |[side]| layout::pit_side(side))?;
    let [entry, start] = rows.read("the pit entry and lane start", coordinates)?;
    let [end, exit] = rows.read("the pit lane end and exit", coordinates)?;
    let [speed] = rows.read("the pit lane speed", coordinates)?;

    let mut angles = AngleUnit::default();
    let shapes = (1..=count).map(|number| {
        let what = format!("the radius and size of segment {number} of {count}");
        rows.read(&what, |row| angles.shape(row))
    });
    let layout = Layout {
        width,
        start: Pose { position: DVec2::new(x, y), heading },
        finish_fraction,
        cars_per_row,
        pit: PitLane { side, entry, start, end, exit, speed },
        shapes: shapes.collect::<Result<_, _>>()?,
    };

    let mut others = Vec::from_iter(angles.in_other_unit(&layout));
    let mut longer = layout.clone();
    let spare_rows = std::iter::from_fn(|| rows.read("", |row| angles.shape(row)).ok());
    longer.shapes.extend(spare_rows.take(layout::MAX_SEGMENTS));
    let found = longer.shapes.len();
    if found > count {
        let mistake = format!(
            "the segment count on line {count_line} is {count}, but {found} rows of segments follow"
        );
        others.push((longer, mistake));
    }
    Ok((layout, others))
}

/// The unit of a file's angles, which its first arc decides.
#[derive(Default)]
struct AngleUnit {
    first_arc: Option<f64>,
}

impl AngleUnit {
    fn shape(&mut self, [radius, size]: [f64; 2]) -> Result<Shape, Fault> {
        if radius == 0.0 {
            return Shape { radius, size }.validate();
        }
        let first = *self.first_arc.get_or_insert(size);
        let in_degrees = Shape { radius, size: size.to_radians() }.validate();
        if first >= DEGREES_FROM {
            return in_degrees;
        }
        Shape { radius, size }.validate().map_err(|fault| match in_degrees {
            Ok(_) => Fault::new(format!("{size} is too large an arc: {}", explain_unit(first))),
            Err(_) => fault,
        })
    }

    fn in_other_unit(&self, layout: &Layout) -> Option<(Layout, String)> {
        let first = self.first_arc?;
        let convert = if first >= DEGREES_FROM { f64::to_degrees } else { f64::to_radians };
        let mut other = layout.clone();
        for arc in other.shapes.iter_mut().filter(|shape| !shape.is_straight()) {
            arc.size = convert(arc.size);
        }
        Some((other, explain_unit(first)))
    }
}

fn explain_unit(first_arc: f64) -> String {
    let (size, unit, remedy) = if first_arc >= DEGREES_FROM {
        ("5 or more", "degrees", "cut that arc in two, or give all angles in degrees")
    } else {
        ("under 5", "radians", "give all angles in radians, or start with a larger arc")
    };
    format!("the first arc, {first_arc}, is {size}, which makes the file's angles {unit}; {remedy}")
}

/// The text of a `.trk` file that both this program and RARS read.
pub fn write(layout: &Layout) -> String {
    let Layout { start: Pose { position, heading }, pit, .. } = layout;
    let display = || ("0 0".to_owned(), "display position (unused)");
    let header = [
        (layout.shapes.len().to_string(), "segments"),
        ("0 0".to_owned(), "display size (unused)"),
        (layout.width.to_string(), "width, feet"),
        (format!("{} {} {heading}", position.x, position.y), "right wall's start: x, y, heading"),
        display(),
        display(),
        display(),
        display(),
        (
            format!("{} {}", layout.finish_fraction, layout.cars_per_row),
            "finish fraction, cars a row",
        ),
        (pit.side.to_string(), "pit side: 1 right, -1 left"),
        (format!("{} {}", pit.entry, pit.start), "pit entry, lane start"),
        (format!("{} {}", pit.end, pit.exit), "lane end, pit exit"),
        (pit.speed.to_string(), "pit lane speed, feet a second"),
    ];
    let first_arc = layout.shapes.iter().find(|shape| !shape.is_straight());
    let in_degrees = first_arc.is_some_and(|arc| arc.size >= DEGREES_FROM);

    let mut text: String = header.map(|(row, comment)| format!("{row:<17} {comment}\n")).concat();
    text.push('\n');
    for shape in &layout.shapes {
        let size =
            if in_degrees && !shape.is_straight() { shape.size.to_degrees() } else { shape.size };
        writeln!(text, "{:<7} {size}", shape.radius).expect("a string takes any text");
    }
    text
}

/// The lines that are still to be read, and the number of the last line read.
struct RowReader<Lines> {
    lines: Lines,
    line: usize,
}

impl<'a, Lines: Iterator<Item = (&'a str, usize)>> RowReader<Lines> {
    /// Reads the `N` numbers that start the next row, and makes `what` of them.
    fn read<const N: usize, T>(
        &mut self,
        what: &str,
        interpret: impl FnOnce([f64; N]) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Some((text, line)) = self.lines.next() else {
            return Err(
                Fault::new(format!("too few rows: the file ends before {what}")).on_line(self.line)
            );
        };
        self.line = line;
        numbers(text, what).and_then(interpret).map_err(|fault| fault.on_line(line))
    }
}

fn numbers<const N: usize>(row: &str, what: &str) -> Result<[f64; N], Fault> {
    let mut values = [0.0; N];
    let mut rest = row;
    for (index, value) in values.iter_mut().enumerate() {
        let refuse = |cause: &str| {
            let excerpt: String = row.trim().chars().take(40).collect();
            Fault::new(format!("{cause} in '{excerpt}', which should give {what}"))
        };
        let Ok((after, (number, suffix))) = word(rest) else {
            return Err(refuse(&format!("number {} of {N} is missing", index + 1)));
        };
        // A comment may touch the row's last number, but stray digits mean a garbled one.
        let is_comment = index + 1 == N && !suffix.contains(|c: char| c.is_ascii_digit());
        if !number.is_finite() {
            return Err(refuse(&format!("{number} is not a finite number")));
        } else if suffix.starts_with(',') && !is_comment {
            return Err(refuse(
                "a comma (write decimals with a point, and spaces between numbers)",
            ));
        } else if !suffix.is_empty() && !is_comment && !suffix.starts_with(['#', '/']) {
            return Err(refuse("a garbled number"));
        }
        (*value, rest) = (number, after);
    }
    Ok(values)
}

/// The next word: the number that it starts with, and the rest of it.
fn word(input: &str) -> IResult<&str, (f64, &str)> {
    preceded(take_while(char::is_whitespace), (double, take_till(char::is_whitespace))).parse(input)
}

/// Titles start with a word, which may itself start with digits, as `3rd` and dates do.
pub(super) fn is_title(line: &str) -> bool {
    word(line).map_or(true, |(_, (_, suffix))| {
        suffix.starts_with(|c: char| c.is_alphabetic() || c == '-' || c == '.')
    })
}

fn coordinates<const N: usize>(values: [f64; N]) -> Result<[f64; N], Fault> {
    values.into_iter().try_for_each(|value| layout::coordinate(value).map(drop))?;
    Ok(values)
}
