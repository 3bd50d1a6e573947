//! Line charts.

use glam::{DVec2, dvec2};

use super::{Area, Canvas, Colour, TextStyle, theme};

const LEGEND_ROW: f64 = 20.0;

/// Lines over two numbered axes, with a title and a legend.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// The text above the plot.
    pub title: String,
    /// The text below the plot.
    pub x_label: String,
    /// The text beside the plot.
    pub y_label: String,
    /// The lines. Later ones are drawn on top.
    pub series: Vec<Series>,
    /// The ends of the x axis. By default they fit the data.
    pub x_range: Option<(f64, f64)>,
    /// The ends of the y axis. By default they fit the data.
    pub y_range: Option<(f64, f64)>,
}

/// One line of a chart.
#[derive(Clone, Debug)]
pub struct Series {
    /// The name in the legend. The legend leaves out a series with an empty name.
    pub name: String,
    /// The line's colour.
    pub colour: Colour,
    /// The line's width in pixels.
    pub width: f64,
    /// The values, in order.
    pub points: Vec<DVec2>,
}

/// Where a chart put its data, for drawing more on it.
#[derive(Clone, Copy, Debug)]
pub struct Plot {
    /// The pixels between the axes.
    pub area: Area,
    /// The values that the area spans.
    pub values: Area,
}

impl Series {
    /// A line through the points.
    pub fn new(
        name: impl Into<String>,
        colour: Colour,
        points: impl IntoIterator<Item = impl Into<DVec2>>,
    ) -> Self {
        let points = points.into_iter().map(Into::into).collect();
        Self { name: name.into(), colour, width: 1.8, points }
    }

    /// The stretches between the gaps, which are points that are NaN.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = &[DVec2]> {
        self.points.split(|point| point.is_nan()).filter(|piece| !piece.is_empty())
    }
}

impl Plot {
    /// The pixel of a pair of values. Values beyond the axes stay at the edge.
    pub fn pixel(&self, value: DVec2) -> DVec2 {
        let share = (value - self.values.min) / self.values.size();
        self.area.at(share.x.clamp(0.0, 1.0), 1.0 - share.y.clamp(0.0, 1.0))
    }

    /// The pair of values at a pixel.
    pub fn value(&self, pixel: DVec2) -> DVec2 {
        let share = (pixel - self.area.min) / self.area.size();
        self.values.at(share.x, 1.0 - share.y)
    }
}

impl Chart {
    /// A chart with no series yet.
    pub fn new(title: impl Into<String>, x_label: &str, y_label: &str) -> Self {
        let (x_label, y_label) = (x_label.to_owned(), y_label.to_owned());
        Self { title: title.into(), x_label, y_label, ..Self::default() }
    }

    /// Adds a series.
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Draws the chart, with all its text, inside `area`.
    pub fn draw(&self, area: Area, canvas: &mut Canvas) -> Plot {
        let area = area.inset(12.0);
        let (heading, body) = area.split_top(self.draw_heading(area, canvas));
        let (y_label, body) = body.split_top(if self.y_label.is_empty() { 6.0 } else { 24.0 });
        let foot = if self.x_label.is_empty() { 20.0 } else { 38.0 };
        let body = body.split_top(body.height() - foot).0.split_left(heading.width() - 10.0).0;
        let plot = Plot { area: body.split_left(48.0).1, values: self.values() };

        let label = TextStyle::new(13.0, theme::DIM_TEXT);
        canvas.text(&self.y_label, y_label.at(0.0, 0.4), label);
        canvas.text(&self.x_label, plot.area.at(0.5, 1.0) + dvec2(0.0, 32.0), label.centred());
        draw_axes(plot, canvas);
        for series in &self.series {
            for piece in series.pieces() {
                canvas.line(piece.iter().map(|&at| plot.pixel(at)), series.width, series.colour);
                if let [only] = *piece {
                    canvas.disc(plot.pixel(only), 2.0 * series.width, series.colour);
                }
            }
        }
        plot
    }

    /// Writes the title, then the legend on as many rows as it needs. Returns their height.
    fn draw_heading(&self, area: Area, canvas: &mut Canvas) -> f64 {
        let title = TextStyle::new(16.0, theme::TEXT).bold();
        let mut pen = area.min + dvec2(0.0, LEGEND_ROW / 2.0);
        pen.x += canvas.text(&title.fit(&self.title, area.width()), pen, title) + 24.0;
        let style = TextStyle::new(13.0, theme::TEXT);
        for series in self.series.iter().filter(|series| !series.name.is_empty()) {
            let name = style.fit(&series.name, 260.0);
            if pen.x + 22.0 + style.width(&name) > area.max.x {
                pen = dvec2(area.min.x, pen.y + LEGEND_ROW);
            }
            canvas.line([pen, pen + dvec2(14.0, 0.0)], 3.0, series.colour);
            pen.x += 40.0 + canvas.text(&name, pen + dvec2(22.0, 0.0), style);
        }
        pen.y + LEGEND_ROW / 2.0 - area.min.y
    }

    pub(crate) fn values(&self) -> Area {
        let points = self.series.iter().flat_map(|series| &series.points);
        let data = Area::around(points.copied().filter(|point| point.is_finite()));
        let margin = 0.05 * data.height();
        let (left, right) = widened(self.x_range.unwrap_or((data.min.x, data.max.x)));
        let (low, high) =
            widened(self.y_range.unwrap_or((data.min.y - margin, data.max.y + margin)));
        Area { min: dvec2(left, low), max: dvec2(right, high) }
    }
}

/// A range of more than zero width, even if the data have one value or none.
fn widened((low, high): (f64, f64)) -> (f64, f64) {
    match high - low {
        span if !span.is_finite() => (0.0, 1.0),
        span if span > 1e-9 * high.abs() => (low, high),
        _ => (low - 0.5 - 0.01 * low.abs(), low + 0.5 + 0.01 * low.abs()),
    }
}

fn draw_axes(plot: Plot, canvas: &mut Canvas) {
    let Plot { area, values } = plot;
    let style = TextStyle::new(12.0, theme::DIM_TEXT);
    canvas.rectangle(area, theme::PANEL);
    let ticks = Ticks::between(values.min.x, values.max.x, area.width() / 90.0);
    for value in ticks.values() {
        let foot = plot.pixel(values.min.with_x(value));
        canvas.rectangle(Area::new(foot.x, area.min.y, 1.0, area.height()), theme::GRID);
        canvas.text(&ticks.label(value), foot + dvec2(0.0, 12.0), style.centred());
    }
    let ticks = Ticks::between(values.min.y, values.max.y, area.height() / 26.0);
    for value in ticks.values() {
        let start = plot.pixel(values.min.with_y(value));
        canvas.rectangle(Area::new(start.x, start.y, area.width(), 1.0), theme::GRID);
        canvas.text(&ticks.label(value), start - dvec2(7.0, 0.0), style.right());
    }
}

/// Round numbers along an axis: the multiples of 1, 2 or 5 times a power of ten.
pub struct Ticks {
    low: f64,
    high: f64,
    step: f64,
}

impl Ticks {
    /// Ticks that cut the range into at most about `parts`.
    pub fn between(low: f64, high: f64, parts: f64) -> Self {
        let least = (high - low) / parts.max(3.0);
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= least).unwrap_or(10.0);
        Self { low, high, step: step * power }
    }

    /// The ticks, from low to high.
    pub fn values(&self) -> impl Iterator<Item = f64> + use<> {
        let Self { low, high, step } = *self;
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        multiples.take(200).map(move |multiple| multiple as f64 * step)
    }

    /// The text for a tick.
    pub fn label(&self, value: f64) -> String {
        let (unit, suffix) = match self.low.abs().max(self.high.abs()) {
            _ if value == 0.0 => return "0".into(),
            1e9.. | ..1e-4 => return format!("{value:.1e}"),
            1e6.. => (1e6, "M"),
            1e5.. => (1e3, "k"),
            _ => (1.0, ""),
        };
        let decimals = (-(self.step / unit).log10() - 1e-9).ceil().max(0.0) as usize;
        format!("{:.decimals$}{suffix}", value / unit).replace('-', "−")
    }
}
