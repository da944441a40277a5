//! The imported [`Map`], and the dispatch from a file to the importer for its format.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use posse_common::grid::{Grid, Terrain};
use posse_common::spec::Invalid;
use posse_common::survey::Survey;

use crate::coarsen::Coarsening;
use crate::format::{self, Format};
use crate::inputs::Inputs;
use crate::margin::Building;
use crate::marker::{self, Marker};
use crate::options::MapOptions;
use crate::play_area::Choice;
use crate::raster::Raster;
use crate::{image, ldtk, moving_ai, ros, tiled};

/// An error in a map file. The error prints as one line that names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {problem}", file.display().to_string().replace(char::is_control, "?"))]
pub struct MapError {
    /// The path of the map file.
    pub file: PathBuf,
    /// What is wrong with the file.
    pub problem: Invalid,
}

/// An imported level: its terrain, markers and metadata. `Display` prints the terrain as a text map.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    /// The format of the file.
    pub format: Format,
    /// A description of what the importer treated as walls.
    pub walls: String,
    /// Other metadata to show to the user, as pairs of a name and a value.
    pub facts: Vec<(&'static str, String)>,
    /// Warnings about places where the import may differ from what the map's author meant.
    pub warnings: Vec<String>,
    /// The map's resolution and origin in metres, if the file or the options give them.
    pub survey: Option<Survey>,
    pub(crate) raster: Raster,
    /// The guards, routes and other scenario objects that are drawn on the map.
    pub markers: Vec<Marker>,
    pub(crate) coarsening: Option<Coarsening>,
    /// The user's choice of play area.
    pub(crate) choice: Option<Choice>,
    /// The building that stands in a margin, if there is one. It is looked for when first needed.
    pub(crate) building: OnceLock<Option<Arc<Building>>>,
}

impl Map {
    /// Reads a map file. The format is detected from the content, or else from the extension.
    pub fn read(path: &Path, options: &MapOptions) -> Result<Self, MapError> {
        Self::read_from(&Inputs::default(), path, options)
    }

    /// Like [`Map::read`], but reads every file through the cache `inputs`.
    #[doc(hidden)]
    pub fn read_from(inputs: &Inputs, path: &Path, options: &MapOptions) -> Result<Self, MapError> {
        Self::import(inputs, path, options).map_err(|problem| MapError { file: path.to_owned(), problem })
    }

    fn import(inputs: &Inputs, path: &Path, options: &MapOptions) -> Result<Self, Invalid> {
        let bytes = inputs.read_bytes(path)?;
        if format::is_image(&bytes)? {
            return image::import(&bytes, path)?.adjusted(options);
        }
        let text = crate::text::decode(&bytes)?;
        let map = match Format::of_text(&text, path)? {
            Format::MovingAi => {
                Self::new(Format::MovingAi, moving_ai::parse(&text)?, "@, O and T; W is see-through")
            }
            Format::Tiled => tiled::import(inputs, &text, path, &options.walls)?,
            Format::Ldtk => ldtk::import(inputs, &text, path, options)?,
            Format::Ros => ros::import(inputs, &text, path, options)?,
            Format::Text | Format::Image => Self::from_text(&text)?,
        };
        map.adjusted(options)
    }

    pub(crate) fn new(format: Format, raster: Raster, walls: impl Into<String>) -> Self {
        Self {
            format,
            walls: walls.into(),
            facts: Vec::new(),
            warnings: Vec::new(),
            survey: None,
            raster,
            markers: Vec::new(),
            coarsening: None,
            choice: None,
            building: OnceLock::new(),
        }
    }

    /// A map with exactly the cells of `grid`.
    pub fn from_grid(grid: &Grid) -> Self {
        Self::new(Format::Text, Raster::from(grid), "as given")
    }

    /// Reads a text map, with one row a line.
    pub fn from_text(text: &str) -> Result<Self, Invalid> {
        Ok(Self::new(Format::Text, Raster::from(&text.parse::<Grid>()?), "#; ~ is see-through"))
    }

    /// Applies the options that are the same for every format.
    pub fn adjusted(mut self, options: &MapOptions) -> Result<Self, Invalid> {
        options.check_apply_to(self.format)?;
        if options.terrain_only {
            self.markers.clear();
        }
        self.survey = options.survey(self.survey, self.raster.height)?;
        let factor = options.factor(self.survey)?;
        self.take_area_marker()?;
        if factor > 1 {
            self.coarsen(factor);
            self.warn_of_loss();
        }
        Ok(self)
    }

    /// The map's width and height, in cells.
    pub fn size(&self) -> (u32, u32) {
        (self.raster.width, self.raster.height)
    }

    /// The terrain of every cell, in row-major order.
    pub fn terrain(&self) -> &[Terrain] {
        &self.raster.terrain
    }

    /// Builds the grid to play on. Fails if no cell is walkable.
    pub fn to_grid(&self) -> Result<Grid, Invalid> {
        Grid::new(self.raster.width, self.raster.height, self.raster.terrain.clone())
    }

    /// The number of markers of each role, such as "2 guards, 1 route", or `None` if the map has no markers.
    #[doc(hidden)]
    pub fn drawn(&self) -> Option<String> {
        marker::describe_counts(&self.markers)
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raster.fmt(f)
    }
}
