//! The `.trx` format: a track in XML, among scenery that is ignored.

use glam::DVec2;
use roxmltree::{Document, Node, ParsingOptions};

use super::{Fault, Layout, PitLane, Pose, Shape, layout};

pub(super) fn parse(text: &str) -> Result<Layout, Fault> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_end().trim_end_matches('\x1a'), options)
        .map_err(|error| {
            Fault::new(format!("bad XML: {error}")).on_line(error.pos().row as usize)
        })?;
    let root = Element(document.root_element());

    let scale = match root.child("unit") {
        Ok(unit) => unit.number("distance_scale", Some(1.0), positive)?,
        Err(_) => 1.0,
    };
    let header = root.child("header")?;
    let scaled = |name| header.number(name, Some(0.0), |value| layout::coordinate(value * scale));
    let section = root.child("segments")?.child("section")?;
    let shapes = section.children("segment").map(|segment| shape(segment, scale));
    let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
    layout::segment_count(shapes.len() as f64).map_err(|fault| section.locate(fault))?;

    Ok(Layout {
        width: header.number("width", None, |width| layout::width(width * scale))?,
        start: Pose {
            position: DVec2::new(scaled("start_x")?, scaled("start_y")?),
            heading: header.number("start_ang", Some(0.0), layout::coordinate)?,
        },
        finish_fraction: header.number("finish", Some(0.0), layout::finish_fraction)?,
        cars_per_row: header.number("start_rows", Some(2.0), layout::cars_per_row)?,
        pit: root.child("pitstop").map_or(Ok(PitLane::default()), pit_lane)?,
        shapes,
    })
}

fn shape(segment: Element, scale: f64) -> Result<Shape, Fault> {
    let radius = segment.number("radius", Some(0.0), Ok)? * scale;
    let size = if radius == 0.0 {
        segment.number("length", None, Ok)? * scale
    } else {
        segment.number("arc", None, Ok)?
    };
    Shape { radius, size }.validate().map_err(|fault| segment.locate(fault))
}

fn pit_lane(pitstop: Element) -> Result<PitLane, Fault> {
    let value = |name| pitstop.number(name, Some(0.0), layout::coordinate);
    Ok(PitLane {
        side: pitstop.number("side", Some(0.0), layout::pit_side)?,
        entry: value("entry")?,
        start: value("lane_start")?,
        end: value("lane_end")?,
        exit: value("exit")?,
        speed: value("lane_speed")?,
    })
}

fn positive(scale: f64) -> Result<f64, Fault> {
    if scale > 0.0 { Ok(scale) } else { Err(Fault::new("distance_scale must be above 0")) }
}

#[derive(Clone, Copy)]
struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    fn children(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.0.children().filter(move |node| node.has_tag_name(tag)).map(Self)
    }

    fn child(self, tag: &'a str) -> Result<Self, Fault> {
        self.children(tag).next().ok_or_else(|| self.missing(&format!("<{tag}>")))
    }

    fn number<T>(
        self,
        name: &str,
        default: Option<f64>,
        interpret: impl FnOnce(f64) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let Some(attribute) = self.0.attribute_node(name) else {
            return interpret(default.ok_or_else(|| self.missing(name))?);
        };
        let text = attribute.value();
        let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite());
        let hint = if text.contains(',') { "; write it without a comma" } else { "" };
        value
            .ok_or_else(|| {
                Fault::new(format!("{name}=\"{text:.40}\" is not a finite number{hint}"))
            })
            .and_then(interpret)
            .map_err(|fault| fault.on_line(self.line_of(attribute.range().start)))
    }

    fn missing(self, what: &str) -> Fault {
        self.locate(Fault::new(format!("<{}> has no {what}", self.0.tag_name().name())))
    }

    fn locate(self, fault: Fault) -> Fault {
        fault.on_line(self.line_of(self.0.range().start))
    }

    fn line_of(self, byte: usize) -> usize {
        self.0.document().text_pos_at(byte).row as usize
    }
}
