//! From a name or a file to a checked set-up.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use posse_agent_core::Registries;
use posse_common::grid::Grid;
use posse_common::random::Seed;
use posse_common::settings::Fusion;
use posse_common::spec::{Invalid, parse, within};
use posse_world_core::{Limits, Setup};

use crate::file::{File, MapSource, Run, check_version, read_document};
use crate::overrides::Overrides;
use crate::placement::Placer;
use crate::{builtin, map, objects, squad, targets};

/// More than the largest map, so that a wrong path such as a device cannot fill the memory.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// A scenario or map that cannot be used. It prints as one line that names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{origin}: {problem}")]
pub struct LoadError {
    origin: String,
    problem: Invalid,
}

impl LoadError {
    pub(crate) fn new(origin: impl ToString, problem: Invalid) -> Self {
        Self { origin: origin.to_string(), problem }
    }
}

/// A scenario that has passed every check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// Its built-in name, or the name of its file.
    pub name: String,
    /// The world that it describes.
    pub setup: Setup,
    /// Ticks a second, when it is played in real time.
    pub tick_rate: f64,
}

impl Scenario {
    /// The slowest and fastest tick rates.
    pub const TICK_RATES: std::ops::RangeInclusive<f64> = 0.01..=1_000_000.0;

    /// Fails if a guard needs what only a headless run can give him.
    pub fn check_playable_by_processes(&self) -> Result<(), Invalid> {
        let mut guards = self.setup.guards.iter().chain([&self.setup.recruit]);
        if guards.any(|guard| guard.kit.settings.belief.fusion == Fusion::Shared) {
            return Err(Invalid::new(
                "the fusion rule `shared` hands every guard every reading, so only `posse run` has it",
            ));
        }
        Ok(())
    }

    /// Loads a built-in scenario by name, or else a TOML file.
    pub fn load(name_or_path: &str, overrides: &Overrides) -> Result<Self, LoadError> {
        let (path, registries) = (Path::new(name_or_path), Registries::default());
        let text = match builtin::scenario(name_or_path) {
            Ok(text) => text.to_owned(),
            Err(unknown) if !path.exists() && !name_or_path.contains(['.', '/', '\\']) => {
                return Err(LoadError::new(format!("no file `{}`", name_or_path.escape_debug()), unknown));
            }
            Err(_) => read_text(path)?,
        };
        Self::from_toml(&text, path, overrides, &registries)
    }

    /// Reads a scenario that may use an embedder's own kinds of sensor and layer. `path` names it in
    /// errors, and its map file is looked for beside that.
    pub fn from_toml(
        text: &str,
        path: &Path,
        overrides: &Overrides,
        registries: &Registries,
    ) -> Result<Self, LoadError> {
        let blame = |problem| LoadError::new(path.display(), problem);
        let mut document = read_document(text).map_err(blame)?;
        overrides.apply(&mut document).and_then(|()| check_version(&document)).map_err(blame)?;
        let file: File = parse(document).map_err(blame)?;
        let grid = match &overrides.map {
            Some(other) => map::read_map(other)?,
            None => own_map(&file.map, path)?,
        };
        assemble(path, &file, grid, overrides.map.is_some(), registries).map_err(blame)
    }
}

fn assemble(
    path: &Path,
    file: &File,
    grid: Grid,
    foreign_map: bool,
    registries: &Registries,
) -> Result<Scenario, Invalid> {
    let mut setup = Setup::new(Arc::new(grid), Seed(file.seed.unwrap_or(1)));
    let grid = setup.grid.clone();
    let placer = Placer::new(&grid, setup.seed, foreign_map, squad::first_spawn(file));
    setup.area = placer.area().to_vec();
    setup.limits = limits(&file.run).map_err(|bad| bad.under("run"))?;
    (setup.guards, setup.recruit) = squad::muster(file, &placer, registries)?;
    setup.muster = file
        .squad
        .muster
        .map(|at| placer.place(Some(at), "muster"))
        .transpose()
        .map_err(|bad| bad.under("squad.muster"))?;
    setup.targets = targets::line_up(file.targets.as_deref(), &placer)?;
    setup.noises = targets::noises(&file.noises, &setup.targets, &placer)?;
    setup.objects = objects::strew(&file.objects, &setup.guards, &placer)?;
    for name in setup.guards.iter().flat_map(|guard| guard.kit.settings.belief.motion_of.keys()) {
        targets::find(&setup.targets, name).map_err(|bad| bad.under("belief.motion_of"))?;
    }
    let tick_rate = file.run.tick_rate.unwrap_or(10.0);
    within("run.tick_rate", tick_rate, Scenario::TICK_RATES)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Scenario { name, setup, tick_rate })
}

fn limits(run: &Run) -> Result<Limits, Invalid> {
    let mut limits = Limits::default();
    limits.round_ticks = run.round_ticks.unwrap_or(limits.round_ticks);
    (limits.ticks, limits.until) = (run.ticks, run.until);
    for (key, ticks) in [("round_ticks", Some(limits.round_ticks)), ("ticks", limits.ticks)] {
        if ticks == Some(0) {
            return Err(Invalid::new("must be at least 1").under(key));
        }
    }
    Ok(limits)
}

fn own_map(source: &MapSource, scenario: &Path) -> Result<Grid, LoadError> {
    let grid = match source {
        MapSource { file: Some(file), text: None, builtin: None } => {
            return map::read_map(&scenario.parent().unwrap_or(Path::new("")).join(file));
        }
        MapSource { file: None, text: Some(text), builtin: None } => {
            text.parse().map_err(|bad: Invalid| bad.under("text"))
        }
        MapSource { file: None, text: None, builtin: Some(name) } => builtin::map(name).and_then(str::parse),
        _ => Err(Invalid::new("give exactly one of `file`, `text` and `builtin`, or pass --map")),
    };
    grid.map_err(|bad| LoadError::new(scenario.display(), bad.under("map")))
}

/// A UTF-8 file, without the byte order mark that some editors add.
pub(crate) fn read_text(path: &Path) -> Result<String, LoadError> {
    let blame =
        |problem: String| LoadError::new(path.display().to_string().escape_debug(), Invalid::new(problem));
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| blame(format!("cannot read it: {error}")))? as u64 > MAX_FILE_BYTES {
        return Err(blame(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let text = String::from_utf8(bytes).map_err(|_| blame("it is not UTF-8 text".to_owned()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
