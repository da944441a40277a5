//! An unchecked scenario document, which tracks the source of each value so that errors can point to it.

use std::path::{Path, PathBuf};

use posse_agent_core::Registries;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::spec::{Invalid, parse};
use posse_common::units::Scale;
use posse_config::document::{check_version, explain_stray_key, read_document};
use posse_config::error::{LoadError, lookup};
use posse_config::file::File;
use posse_config::units::{Converter, MapFrame, Usage, fill_defaults};
use posse_maps::{Inputs, Map, MapOptions};
use serde_json::{Value, json};

use crate::drawing::{Drawing, take_list, with_terrain_only_hint};
use crate::level;
use crate::map_table::{self, Opened};
use crate::overrides::Overrides;

/// A scenario document under construction: the file's text, merged with the map's drawing and then the overrides.
pub(crate) struct Draft<'a> {
    text: &'a str,
    path: &'a Path,
    /// The document as the file has it.
    pub(crate) written: Value,
    /// The document with the drawing and the overrides that have been applied so far.
    pub(crate) document: Value,
    /// The key of each drawn table, such as `guards[2]`, with the label that names its marker in an error.
    drawn: Vec<(String, String)>,
}

/// A scenario in cells and ticks.
pub(crate) struct Converted {
    pub(crate) file: File,
    /// The scale of the defaults and of the built-in constants.
    pub(crate) scale: Scale,
    /// Whether the scenario is written in metres or seconds.
    pub(crate) shows_units: bool,
    /// The positions that the scenario gives for this map.
    pub(crate) placed: Vec<Point>,
}

struct ImportedFrame<'a>(&'a Map);

impl MapFrame for ImportedFrame<'_> {
    fn to_cells(&self, metres: [f64; 2]) -> Point {
        self.0.survey.to_cells(metres)
    }

    fn to_metres(&self, point: Point) -> Option<[f64; 2]> {
        self.0.survey.to_metres(point)
    }

    fn uncovered(&self, point: Point) -> Point {
        self.0.uncovered(point)
    }
}

impl<'a> Draft<'a> {
    pub(crate) fn new(text: &'a str, path: &'a Path) -> Result<Self, LoadError> {
        let written = read_document(text, path)?;
        Ok(Self { text, path, document: written.clone(), written, drawn: Vec::new() })
    }

    /// Whether the scenario file specifies a map.
    pub(crate) fn has_own_map(&self) -> bool {
        map_table::SOURCES.iter().any(|key| self.written["map"].get(key).is_some())
    }

    /// Applies the `map.*` overrides and imports the map. Also returns the map's path, unless the map is inline or
    /// built in.
    pub(crate) fn read_map(
        &mut self,
        inputs: &Inputs,
        overrides: &Overrides,
    ) -> Result<(Map, Option<PathBuf>), LoadError> {
        if self.document["map"].is_null() || self.has_own_map() && overrides.map.is_some() {
            // Whether guards know the map is about the guards, and so holds on any map.
            let known = self.document["map"].get(map_table::KNOWN);
            self.document["map"] = known.map_or(json!({}), |known| json!({ map_table::KNOWN: known }));
        }
        overrides.apply_to_map(&mut self.document).map_err(|problem| self.locate(problem))?;
        let locate = |problem: Invalid| self.locate(problem.under("map"));
        let (source, options) = map_table::split(&self.document["map"]).map_err(locate)?;
        let opened = match (&overrides.map, source) {
            (Some(file), _) => Opened::File(file.clone()),
            (None, Some(source)) => source.open(inputs, self.path, &options).map_err(locate)?,
            (None, None) => {
                return Err(locate(Invalid::new("give one of `file`, `text` and `builtin`, or pass --map")));
            }
        };
        match opened {
            Opened::File(file) => {
                let map = Map::read_from(inputs, &file, &options);
                Ok((map.map_err(|error| LoadError::new(error.file.display(), error.problem))?, Some(file)))
            }
            Opened::Inline(map) => Ok((*map, None)),
        }
    }

    /// Merges in the drawing of the map file `map`.
    pub(crate) fn add(&mut self, drawing: &Drawing, map: &Path, is_foreign: bool) {
        let Some(document) = self.document.as_object_mut() else { return };
        let labels = drawing.merge_into(document, is_foreign);
        self.drawn =
            labels.into_iter().map(|(key, label)| (key, format!("{}: {label}", map.display()))).collect();
    }

    /// Removes the entries that apply only to the scenario's own map, or that a foreign map's `drawing` supersedes.
    /// Returns a description of each.
    pub(crate) fn drop_superseded(&mut self, drawing: &Drawing, overrides: &Overrides) -> Vec<String> {
        let mut dropped = Vec::new();
        let has_own_map = self.has_own_map();
        let Some(document) = self.document.as_object_mut() else { return dropped };
        if has_own_map {
            let options = MapOptions::KEYS
                .into_iter()
                .chain([map_table::AREA])
                .filter(|key| self.written["map"].get(key).is_some());
            dropped.extend(options.map(|key| format!("`map.{key}`, which was for the scenario's own map")));
        }
        // A post or a route can be resampled on another map, but a door is meaningless at another position.
        for key in ["doors", "light_regions", "lamps", "lockers", "vents", "tips"] {
            if has_own_map && !overrides.touches(key) {
                dropped.extend(take_list(document, key));
            }
        }
        if has_own_map
            && !overrides.touches("priors")
            && let Some(parts) = document.get_mut("priors").and_then(Value::as_array_mut)
            && parts.extract_if(.., |part| part["entrances"] != true).count() > 0
        {
            dropped.push("the boxes and pictures of the scenario's priors".to_owned());
        }
        dropped.extend(drawing.drop_superseded(document));
        dropped
    }

    /// The document with those overrides that apply before the drawing is merged in.
    pub(crate) fn preview(&self, overrides: &Overrides) -> Value {
        let mut document = self.document.clone();
        // An override may name a drawn guard. Any real mistake is reported by `convert`.
        let _ = overrides.apply(&mut document);
        document
    }

    /// Applies the remaining overrides, converts the document to the cells of `grid` and to ticks, and parses it.
    /// `chosen_factor` is the factor by which the loader chose to coarsen `map`.
    pub(crate) fn convert(
        &mut self,
        overrides: &Overrides,
        map: &Map,
        grid: &Grid,
        (drawing, chosen_factor): (&Drawing, u32),
        registries: &Registries,
    ) -> Result<Converted, Invalid> {
        let own = Usage::of(&self.document, registries);
        overrides.apply(&mut self.document)?;
        check_version(&self.document)?;
        let usage = Usage::of(&self.document, registries);
        let run = &self.document["run"];
        let true_scale = level::true_scale(map, run)?;
        // An override of a length changes nothing else, so a sweep can compare "15 m" with "unlimited".
        let scale = level::scale_of_defaults(true_scale, run, own.has_metres || usage.has_speed)?;
        let shows_units = usage.has_quantity || !scale.is_default() || !run["tick"].is_null();

        let for_another_map = self.positions_for_another_map(overrides, map, registries);
        let fixed = &[&drawing.points[..], &drawing.corners, &for_another_map].concat();
        let mut document = self.document.clone();
        let converter = Converter {
            scale: true_scale,
            grid,
            frame: &ImportedFrame(map),
            is_foreign: overrides.map.is_some(),
            needs_units: false,
            chosen_factor,
            fixed,
        };
        converter.convert(&mut document, registries)?;
        fill_defaults(&mut document, scale, registries);
        let mut placed = Usage::of(&document, registries).positions(None);
        placed.retain(|point| !for_another_map.contains(point));
        Ok(Converted { file: parse(document)?, scale, shows_units, placed })
    }

    /// The positions that the file gives, if an override has replaced the map that they are on.
    pub(crate) fn positions_for_another_map(
        &self,
        overrides: &Overrides,
        map: &Map,
        registries: &Registries,
    ) -> Vec<Point> {
        let is_replaced = overrides.map.is_some() && self.has_own_map();
        if is_replaced { Usage::of(&self.written, registries).positions(map.survey) } else { Vec::new() }
    }

    /// Attaches a location to `problem`: the marker if the value was drawn, the line if the value is as the file has it,
    /// and only the file's path if an override set the value.
    pub(crate) fn locate(&self, problem: Invalid) -> LoadError {
        let problem = explain_stray_key(problem);
        let key = problem.key();
        let written = lookup(&self.written, key);
        let is_as_written = written == lookup(&self.document, key);
        let drawn = self.drawn.iter().find_map(|(table, label)| Some((key.strip_prefix(table)?, label)));
        match drawn {
            Some((rest, label)) if written.is_none() || !is_as_written => {
                let own = with_terrain_only_hint(&Invalid::new(problem.problem()));
                LoadError::new(
                    label,
                    if rest.is_empty() { own } else { own.under(rest.trim_start_matches('.')) },
                )
            }
            _ if is_as_written => LoadError::new(self.path.display(), problem).at_key(self.text),
            _ => LoadError::new(self.path.display(), problem),
        }
    }
}
