//! A scenario's words on a game's level. The game is the world, and may add guards at any time.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use posse_agent_core::Registries;
use posse_common::geometry::{Cell, Point, Pose};
use posse_common::grid::{Grid, MapView};
use posse_common::ids::GuardId;
use posse_common::limits::MAX_NAME_BYTES;
use posse_common::random::Seed;
use posse_common::spec::{Invalid, Spec, parse};
use posse_common::units::Scale;
use posse_scene::{GuardSetup, Setup};
use serde_json::{Value, json};

use crate::assembly::Assembly;
use crate::document::{check_version, explain_stray_key, read_toml};
use crate::error::{LoadError, lookup};
use crate::file::{File, Member, VERSION};
use crate::placement::{Placer, guards_ground};
use crate::play_area::{ALL, Choice};
use crate::squad::Roles;
use crate::units::{Converter, MapFrame, PhysicalDefaults, fill_defaults, read_position, read_tick};
use crate::{fixtures, goals, planner, roles, routes, squad};

/// What errors call the text.
const ORIGIN: &str = "roles";
/// The tables that script Posse's own world.
const SCRIPTS: [&str; 3] = ["faults", "noises", "tips"];
/// A sealed area with less than this share of the largest one's floor is left out of play.
const SMALLEST_AREA: f32 = 0.1;

/// The level that a game gives.
pub struct GameLevel<'a> {
    pub grid: Grid,
    pub cell_metres: f64,
    pub frame: &'a dyn MapFrame,
    /// Whether Posse made the cells from the game's geometry.
    pub is_rasterized: bool,
}

/// A game's roles and fixtures, checked against its level.
#[derive(Debug)]
pub struct GameConfig {
    /// Its guards are those that the text lists.
    pub setup: Setup,
    file: File,
    roles: Roles,
    map: MapView,
}

impl GameConfig {
    pub fn read(text: &str, level: GameLevel<'_>, registries: &Registries) -> Result<Self, LoadError> {
        let written = read_toml(text, Path::new(ORIGIN))?;
        Self::build(written.clone(), level, registries).map_err(|problem| {
            let problem = explain_stray_key(problem);
            let top = problem.key().split(['.', '[']).next().unwrap_or_default();
            let is_written = lookup(&written, top).is_some();
            let error = LoadError::new(ORIGIN, problem);
            if is_written { error.at_key(text) } else { error }
        })
    }

    fn build(mut document: Value, level: GameLevel<'_>, registries: &Registries) -> Result<Self, Invalid> {
        add_missing(&mut document, game_defaults());
        check_version(&document)?;
        if let Some(tables) = document.as_object_mut() {
            tables.retain(|key, _| !SCRIPTS.contains(&key.as_str()));
        }
        let tick = read_tick(&document["run"]["tick"]).map_err(|bad| bad.under("run.tick"))?;
        let scale = Scale::new(level.cell_metres, tick)?;
        let grid = level.grid.with_scale(scale);
        let converter = Converter {
            scale,
            grid: &grid,
            frame: level.frame,
            is_foreign: false,
            needs_units: level.is_rasterized,
            chosen_factor: 1,
            fixed: &[],
        };
        converter.convert(&mut document, registries)?;
        fill_defaults(&mut document, scale, registries);
        let mut file: File = parse(document)?;
        if let Some(index) = file.doors.iter().position(|door| level.is_rasterized && door.to.is_none()) {
            return Err(
                Invalid::new("give both ends of the door, as `at` and `to`").under(format!("doors[{index}]"))
            );
        }
        if file.guards.is_empty() {
            file.squad.size.get_or_insert(0);
        }

        let named_area = match &file.map["area"] {
            Value::Null => None,
            area if *area == ALL => None,
            area => Some(read_area(area, &grid, level.frame).map_err(|bad| bad.under("map.area"))?),
        };
        let known: Option<bool> = parse(file.map["known"].clone()).map_err(|bad| bad.under("map.known"))?;
        let mut setup = Setup::new(Arc::new(grid), Seed::default());
        setup.shows_units = true;
        setup.is_map_unknown = known == Some(false);
        fixtures::furnish(&file, &mut setup, true)?;
        let assembly = Assembly {
            foreign: None,
            anchor: named_area.or(squad::first_spawn(&file)),
            area: named_area.map_or(Choice::All, Choice::Named),
            read_picture: &|_, _| Err(Invalid::new("a squad in a game reads no files; use boxes")),
            is_planner_overridden: false,
            min_guards: 0,
            registries,
        };
        assembly.fill(&file, &mut setup)?;
        if file.map["area"].is_null() {
            leave_out_pockets(&mut setup)?;
        }
        let map = MapView::new(setup.grid.clone());
        let roles = squad::roles(
            &file,
            &Placer::new((&map, &guards_ground(&map)), setup.seed, None, None),
            registries,
        )?;
        Ok(Self { setup, file, roles, map })
    }

    /// The two ends of each door that has them, by fixture.
    pub fn door_lines(&self) -> Vec<Option<[Point; 2]>> {
        self.file.doors.iter().map(|door| Some([door.at, door.to?])).collect()
    }

    /// The ground of a guard who can open every door.
    pub fn ground(&self) -> Arc<Grid> {
        guards_ground(&self.map)
    }

    /// A guard that joins at `pose`. A `route` of one point is a post, and a longer one is a patrol. All must be on
    /// [`Self::ground`].
    pub fn guard(
        &self,
        id: GuardId,
        role: Option<&str>,
        (pose, route): (Pose, &[Point]),
        registries: &Registries,
    ) -> Result<GuardSetup, Invalid> {
        let ground = self.ground();
        let placer = Placer::new((&self.map, &ground), self.setup.seed, None, None);
        let member = Member {
            role: role.map(str::to_owned),
            at: Some(pose.position),
            heading: Some(pose.heading),
            ..Member::default()
        };
        let mut guard =
            squad::build_guard(id, ("", &member), (&self.file, &self.roles), &placer, registries)?.setup;
        if let Some(index) = route.iter().position(|stop| !ground.connects(pose.position.cell(), stop.cell()))
        {
            return Err(Invalid::new("no path leads there from the guard").under(format!("route[{index}]")));
        }
        let duty = match route {
            [] => None,
            _ if !guard.kit.body.has_legs() => {
                return Err(Invalid::new("a fixed device cannot walk one").under("route"));
            }
            [post] => Some(
                Spec::new("hold").with("name", "post").with("at", json!(post)).with("heading", pose.heading),
            ),
            _ => Some(
                Spec::new("patrol")
                    .with("name", route_name(&guard.id))
                    .with("transfer", "move")
                    .with("route", json!(route)),
            ),
        };
        if let Some(mut duty) = duty {
            PhysicalDefaults::new(ground.scale(), registries).fill_spec("layer", &mut duty);
            routes::insert_duty(&mut guard.kit.layers, roles::layer(&duty, &placer, registries)?);
        }
        planner::apply_to_guard(&self.file.squad, &mut guard.kit);
        goals::brief_guard(&mut guard.kit, &self.setup.targets, &self.file, &placer, registries)?;
        guard.kit.validate()?;
        Ok(guard)
    }
}

/// A scenario's blank guard is a bare searcher for experiments. A game's has a person's pace, ears and reactions.
fn game_defaults() -> Value {
    json!({
        "version": VERSION,
        "preset": "normal",
        "belief": { "motion": { "kind": "multiple-model", "top_speed": "6 m/s" } },
        "roles": { "blank": {
            "speed": "1.5 m/s",
            "turn_rate": "200 deg/s",
            "sensors": [
                { "kind": "cone", "angle": 100, "range": "15 m" },
                { "kind": "torch", "range": "8 m" },
                { "kind": "hearing", "range": "15 m", "detection": 0.01, "false_alarm": 0 },
            ],
            "layers": [
                // Below `wander`, it gets only the gaze: a calm guard strolls, and glances where an intruder could be.
                { "kind": "search" },
                { "kind": "wander" },
                { "kind": "revive" },
                { "kind": "investigate" },
                { "kind": "pursue" },
            ],
        } },
    })
}

fn add_missing(table: &mut Value, defaults: Value) {
    let (Value::Object(table), Value::Object(defaults)) = (table, defaults) else { return };
    for (key, default) in defaults {
        match table.get_mut(&key) {
            // Another kind has other parameters.
            Some(_) if default.get("kind").is_some() => {}
            Some(written) => add_missing(written, default),
            None => _ = table.insert(key, default),
        }
    }
}

/// The name of a guard's own patrol, which no other guard's may have. A name that is too long keeps only the guard's.
fn route_name(guard: &GuardId) -> String {
    let name = format!("{guard}-route");
    if name.len() <= MAX_NAME_BYTES { name } else { guard.to_string() }
}

fn read_area(area: &Value, grid: &Grid, frame: &dyn MapFrame) -> Result<Point, Invalid> {
    let point = read_position(area, frame)?;
    if grid.is_walkable(point.cell()) { Ok(point) } else { Err(Invalid::new("it is not on walkable ground")) }
}

/// Keeps belief out of small sealed areas, such as the table tops of a navmesh. Guards could never clear them.
fn leave_out_pockets(setup: &mut Setup) -> Result<(), Invalid> {
    let sectors = setup.grid.sectors();
    let mut areas: BTreeMap<u32, (Cell, usize)> = BTreeMap::new();
    for sector in 0..sectors.count() {
        if let [first, ..] = sectors.cells(sector) {
            areas.entry(sectors.area(sector)).or_insert((*first, 0)).1 += sectors.cells(sector).len();
        }
    }
    let largest = areas.values().map(|&(_, size)| size).max().unwrap_or_default();
    let is_large = |&&(_, size): &&(Cell, usize)| size as f32 >= SMALLEST_AREA * largest as f32;
    let mut seeds: Vec<Cell> = areas.values().filter(is_large).map(|&(cell, _)| cell).collect();
    if seeds.len() < areas.len() {
        seeds.extend(setup.targets.iter().flat_map(|target| &target.entries).map(|entry| entry.cell()));
        setup.grid = Arc::new(Grid::clone(&setup.grid).with_play_area(&seeds)?);
    }
    Ok(())
}
