//! A level as it was imported, and choosing the importer for a file.

use std::fmt;
use std::path::{Path, PathBuf};

use posse_common::grid::{Grid, Terrain};
use posse_common::spec::Invalid;
use posse_common::survey::Survey;

use crate::format::{self, Format};
use crate::inputs::Inputs;
use crate::marker::{self, Marker};
use crate::options::MapOptions;
use crate::raster::Raster;
use crate::{image, ldtk, moving_ai, ros, tiled};

/// A map file that cannot be used. It prints as one line that names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {problem}", file.display().to_string().replace(char::is_control, "?"))]
pub struct MapError {
    /// The file.
    pub file: PathBuf,
    /// What is wrong with it.
    pub problem: Invalid,
}

/// A level, with all that its file says of it. It prints as a text map.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    /// The kind of file.
    pub format: Format,
    /// What was taken for walls, in words.
    pub walls: String,
    /// Whatever else the file says that is worth showing, by name.
    pub facts: Vec<(&'static str, String)>,
    /// Where the reading may not be what its author meant.
    pub warnings: Vec<String>,
    /// Where it lies in metres, if the file says.
    pub survey: Option<Survey>,
    pub(crate) raster: Raster,
    /// The guards, routes and so on that are drawn on it.
    pub markers: Vec<Marker>,
}

impl Map {
    /// Reads a file, which is recognised by its content and failing that by its name.
    pub fn read(path: &Path, options: &MapOptions) -> Result<Self, MapError> {
        Self::read_from(&Inputs::default(), path, options)
    }

    /// The same, for a command that keeps track of what it reads.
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
        let (facts, warnings, survey, markers) = Default::default();
        Self { format, walls: walls.into(), facts, warnings, survey, raster, markers }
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
        self.markers.retain(|_| !options.terrain_only);
        self.survey = options.survey(self.survey, self.raster.height)?;
        let factor = options.factor(self.survey)?;
        if factor > 1 {
            self.coarsen(factor);
        }
        Ok(self)
    }

    /// Its width and height in cells.
    pub fn size(&self) -> (u32, u32) {
        (self.raster.width, self.raster.height)
    }

    /// Its cells, row by row.
    pub fn terrain(&self) -> &[Terrain] {
        &self.raster.terrain
    }

    /// The grid to play on. It fails if no cell is walkable.
    pub fn to_grid(&self) -> Result<Grid, Invalid> {
        Grid::new(self.raster.width, self.raster.height, self.raster.terrain.clone())
    }

    /// How many guards, routes and so on are drawn on it, in words.
    #[doc(hidden)]
    pub fn drawn(&self) -> Option<String> {
        marker::census(&self.markers)
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raster.fmt(f)
    }
}
