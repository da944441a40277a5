//! Loads a scenario, from a built-in name or a file, into a validated [`Setup`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use posse_agent_core::Registries;
use posse_common::random::Seed;
use posse_common::spec::{Invalid, within};
use posse_config::assembly::Assembly;
use posse_config::error::LoadError;
use posse_config::file::{TICK_RATES, VERSION};
use posse_config::{fixtures, locks, squad};
use posse_maps::{Format, Inputs};
use posse_scene::Setup;

use crate::draft::{Converted, Draft};
use crate::drawing::{Drawing, with_terrain_only_hint};
use crate::overrides::Overrides;
use crate::{builtin, export, level, map_table, picture, unused};

/// A scenario that has passed every check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// The scenario's built-in name, or the name of its file.
    pub name: String,
    /// The world that it describes.
    pub setup: Setup,
    /// Ticks a second, when it is played in real time.
    pub tick_rate: f64,
    /// How its map was read, if that is a file.
    pub map: Option<MapReport>,
    /// The kind of an oracle fusion rule that some guard has.
    oracle_rule: Option<String>,
}

/// What a user should be told of a map file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapReport {
    /// The file.
    pub file: PathBuf,
    /// Which parts of the file were read as walls, in words.
    pub walls: String,
    /// How many guards, routes and so on are drawn on it.
    pub drawn: Option<String>,
    /// The cell size that the loader chose, in words.
    pub coarsened: Option<String>,
    /// The ways in which the map may not have been read as its author meant.
    pub warnings: Vec<String>,
    /// The parts of the scenario that were left out because this map replaced the scenario's own.
    pub dropped: Vec<String>,
}

impl MapReport {
    /// The warnings, the cell size and what was dropped, as lines for a command that has no log.
    #[doc(hidden)]
    pub fn remarks(&self) -> Vec<String> {
        let file = self.file.display();
        let warnings = self.warnings.iter().map(|warning| format!("warning: {file}: {warning}"));
        warnings
            .chain(self.coarsened.iter().map(|how| format!("note: {file}: coarsened {how}")))
            .chain(self.dropped.iter().map(|what| format!("note: {file}: this map drops {what}")))
            .collect()
    }
}

impl Scenario {
    /// The slowest and fastest tick rates.
    pub const TICK_RATES: std::ops::RangeInclusive<f64> = TICK_RATES;

    /// Fails if a guard has an oracle rule, which only a headless run can play.
    #[doc(hidden)]
    pub fn check_playable_by_processes(&self) -> Result<(), Invalid> {
        match &self.oracle_rule {
            Some(rule) => Err(Invalid::new(format!(
                "the fusion rule `{rule}` hands every guard every reading, so only `posse run` has it"
            ))),
            None => Ok(()),
        }
    }

    /// What the scenario may do, but probably does by mistake.
    #[doc(hidden)]
    pub fn warnings(&self) -> Vec<String> {
        locks::warnings(&self.setup)
    }

    /// A scenario file that needs no other file and no flag to play the same run.
    pub fn to_toml(&self) -> String {
        export::to_toml(&self.setup, self.tick_rate)
    }

    /// Loads a built-in scenario by name, or else a TOML file. A map file is a scenario with every key at its default.
    pub fn load(name_or_path: &str, overrides: &Overrides) -> Result<Self, LoadError> {
        Self::load_from(&Inputs::default(), name_or_path, overrides, &Registries::default())
    }

    pub(crate) fn load_from(
        inputs: &Inputs,
        name_or_path: &str,
        overrides: &Overrides,
        registries: &Registries,
    ) -> Result<Self, LoadError> {
        let path = Path::new(name_or_path);
        let text = match builtin::builtin_text(name_or_path) {
            Ok(text) => text.to_owned(),
            Err(unknown) if !inputs.exists(path) && !name_or_path.contains(['.', '/', '\\']) => {
                return Err(LoadError::new(format!("no file `{name_or_path}`"), unknown));
            }
            Err(_) if overrides.map.is_none() && is_map(inputs, path) => {
                let overrides = overrides.clone().on_map(path);
                return Self::parse(inputs, &format!("version = {VERSION}"), path, &overrides, registries);
            }
            Err(_) => inputs.read_text(path).map_err(|problem| LoadError::new(path.display(), problem))?,
        };
        Self::parse(inputs, &text, path, overrides, registries)
    }

    /// Reads a scenario that may use the kinds in `registries`. `path` names it in
    /// errors, and its map file is looked for beside that.
    pub fn from_toml(
        text: &str,
        path: &Path,
        overrides: &Overrides,
        registries: &Registries,
    ) -> Result<Self, LoadError> {
        Self::parse(&Inputs::default(), text, path, overrides, registries)
    }

    fn parse(
        inputs: &Inputs,
        text: &str,
        path: &Path,
        overrides: &Overrides,
        registries: &Registries,
    ) -> Result<Self, LoadError> {
        let mut draft = Draft::new(text, path)?;
        let (mut map, map_file) = draft.read_map(inputs, overrides)?;
        let origin = map_file.as_deref().unwrap_or(path);
        let blame_map = |problem| LoadError::new(origin.display(), problem);
        let is_foreign = overrides.map.is_some();
        let chosen_factor =
            level::fit(&mut map, &draft, overrides, registries).map_err(|problem| draft.locate(problem))?;
        let grid = map.to_grid().map_err(blame_map)?;
        let drawn = map.drawn();
        let mut markers = std::mem::take(&mut map.markers);
        let on_floor = markers.iter_mut().filter(|marker| !marker.role.is_box());
        for point in on_floor.flat_map(|marker| &mut marker.points) {
            *point = map.uncovered(*point);
        }
        let drawing = Drawing::new(markers, &grid).map_err(|bad| blame_map(with_terrain_only_hint(&bad)))?;

        let mut dropped = if is_foreign { draft.drop_superseded(&drawing, overrides) } else { Vec::new() };
        draft.add(&drawing, origin, is_foreign);
        let converted = draft.convert(overrides, &map, &grid, (&drawing, chosen_factor), registries);
        let Converted { file, scale, shows_units, placed } =
            converted.map_err(|problem| draft.locate(problem))?;

        let area = level::area_choice(&map, &draft.document["map"]);
        let mut setup = Setup::new(Arc::new(grid.with_scale(scale)), Seed::default());
        setup.survey = map.survey;
        setup.shows_units = shows_units;
        setup.is_map_unknown =
            !map_table::is_known(&draft.document["map"]).map_err(|bad| draft.locate(bad))?;
        fixtures::furnish(&file, &mut setup, map.survey.is_some())
            .map_err(|problem| draft.locate(problem))?;
        let spawn = if is_foreign {
            drawing.first_spawn.or(drawing.points.first().copied())
        } else {
            squad::first_spawn(&file)
        };
        let anchor = area.anchor(&setup.grid, spawn, &placed);

        let blame = |problem| draft.locate(problem);
        let assembly = Assembly {
            foreign: is_foreign.then_some(&drawing.points),
            anchor,
            area,
            read_picture: &|name, grid| picture::read(inputs, &inputs.beside(path, name), grid),
            is_planner_overridden: overrides.chooses_planner(),
            min_guards: 1,
            registries,
        };
        dropped.extend(assembly.fill(&file, &mut setup).map_err(blame)?);
        unused::check_roles(&file, &draft.written, overrides).map_err(blame)?;
        let tick_rate = file.run.tick_rate.unwrap_or(10.0);
        within("run.tick_rate", tick_rate, Self::TICK_RATES).map_err(blame)?;

        let coarsened = map.survey.filter(|_| chosen_factor > 1).map(|survey| {
            let (width, height) = map.size();
            format!("by {chosen_factor}, to {width} x {height} cells of {} m", survey.resolution as f32)
        });
        let similar_names =
            if is_foreign { Vec::new() } else { drawing.similar_name_warnings(&draft.written) };
        let warnings = [map.warnings, drawing.warnings, similar_names].concat();
        let map =
            map_file.map(|file| MapReport { file, walls: map.walls, drawn, coarsened, warnings, dropped });
        Ok(Self {
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            oracle_rule: oracle_rule(&setup, registries),
            setup,
            tick_rate,
            map,
        })
    }
}

fn oracle_rule(setup: &Setup, registries: &Registries) -> Option<String> {
    let guards = setup.guards.iter().chain([&setup.recruit]);
    let mut rules = guards.map(|guard| &guard.kit.settings.belief.fusion);
    let oracle = rules.find(|rule| registries.rule_properties(rule).is_ok_and(|rule| rule.is_oracle))?;
    Some(oracle.kind.clone())
}

/// Whether `path` is a map and not a scenario. A `.txt` file may be either, and is a scenario if it contains `=`.
fn is_map(inputs: &Inputs, path: &Path) -> bool {
    match Format::of_name(path) {
        Some(Format::Text) => inputs.read_text(path).is_ok_and(|text| !text.contains('=')),
        other => other.is_some(),
    }
}
