//! Map importers: Tiled, LDtk, ROS, Moving AI, greyscale pictures and text. `docs/maps.md` describes the formats.
//!
//! ```no_run
//! use posse_maps::{Map, MapOptions};
//!
//! let grid = Map::read("level.tmx".as_ref(), &MapOptions::default())?.to_grid()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coarsen;
mod components;
mod distance;
mod doorways;
mod exterior;
mod floor_graph;
mod format;
mod image;
mod inputs;
mod ldtk;
mod lenient;
mod loss;
mod map;
mod margin;
mod marker;
mod mask;
mod moving_ai;
mod names;
mod options;
mod painting;
mod play_area;
mod raster;
mod ros;
mod scale;
mod text;
mod tiled;

pub use self::format::Format;
pub use self::inputs::Inputs;
pub use self::map::{Map, MapError};
pub use self::marker::{Marker, Role};
pub use self::options::MapOptions;
pub use self::painting::Painting;
