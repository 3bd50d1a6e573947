//! Drawing into pixel buffers, and the thin shells that show or store them.
//!
//! Everything is drawn on a [`Canvas`], which needs no display and gives its own PNG bytes.
//! [`film`] streams canvases into an animation, and a [`Window`] shows a [`Scene`] and hands
//! it the user's [`Input`]. A [`Chart`] plots numbers, in the [`theme`]'s colours.
//! On these, [`map`] draws tracks, [`race`] plays replays, [`sheet`] makes still pictures of laps
//! and lines, and [`learning`] shows training.
//!
//! ```
//! use chicane::view::{Canvas, Chart, Series, theme};
//!
//! let mut canvas = Canvas::new(640, 360);
//! let squares = (0..10).map(|x| (f64::from(x), f64::from(x * x)));
//! let chart = Chart::new("Squares", "x", "y").with(Series::new("x²", theme::series(0), squares));
//! chart.draw(canvas.area(), &mut canvas);
//! assert!(canvas.png().starts_with(b"\x89PNG"));
//! ```

mod animation;
mod area;
mod canvas;
mod chart;
mod colour;
pub mod episode;
mod font;
pub mod learning;
pub mod map;
pub mod race;
mod raster;
mod scene;
pub mod sheet;
mod text;
pub mod theme;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

pub use animation::film;
pub use area::Area;
pub use canvas::Canvas;
pub use chart::{Chart, Plot, Series, Ticks};
pub use colour::Colour;
pub(crate) use colour::ColourScale;
pub use scene::{Input, Key, Scene, WindowError};
pub use text::TextStyle;
pub use window::Window;
