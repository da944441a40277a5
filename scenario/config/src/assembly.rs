//! Turns a parsed scenario and its furnished map into a validated [`Setup`].

use posse_agent_core::Registries;
use posse_common::geometry::Point;
use posse_common::grid::MapView;
use posse_common::random::Seed;
use posse_common::spec::Invalid;
use posse_scene::{Limits, Setup};

use crate::file::{File, Run};
use crate::placement::Placer;
use crate::play_area::Choice;
use crate::priors::ReadPicture;
use crate::units::PhysicalDefaults;
use crate::{
    faults, feasibility, fixtures, goals, item_kinds, objects, placement, planner, priors, squad, targets,
    tips,
};

/// What a scenario's tables do not say for themselves.
pub struct Assembly<'a> {
    /// The points that are drawn on a map which has replaced the scenario's own.
    pub foreign: Option<&'a [Point]>,
    /// A point in the area where bodies start.
    pub anchor: Option<Point>,
    pub area: Choice,
    pub read_picture: ReadPicture<'a>,
    /// Whether `squad.planner` also replaces the planners that layers name.
    pub is_planner_overridden: bool,
    pub min_guards: usize,
    pub registries: &'a Registries,
}

impl Assembly<'_> {
    /// Fills in `setup`, which so far has only its map. Returns a description of the positions that did not fit the map.
    pub fn fill(&self, file: &File, setup: &mut Setup) -> Result<Option<String>, Invalid> {
        let registries = self.registries;
        setup.seed = Seed(file.seed.map_or(1, |seed| seed.0));
        let map = MapView::new(setup.grid.clone());
        let grid = placement::guards_ground(&map);
        let placer = Placer::new((&map, &grid), setup.seed, self.foreign, self.anchor);
        setup.area = placer.area().to_vec();
        setup.limits = limits(&file.run, PhysicalDefaults::new(grid.scale(), registries))
            .map_err(|bad| bad.under("run"))?;
        let roster = squad::build_squad(file, self.min_guards, &placer, registries)?;
        let muster = file.squad.muster.map(|at| placer.place(Some(at), "muster"));
        setup.muster = muster.transpose().map_err(|bad| bad.under("squad.muster"))?;
        setup.targets = targets::build_targets(file.targets.as_deref(), &roster.guards, &placer, registries)?;
        fixtures::place_loot(setup)?;
        // A body that appeared in a closed door would open it.
        setup.area.retain(|&cell| grid.fixture_at(cell).is_none());
        setup.noises = targets::noises(&file.noises, &setup.targets, &placer)?;
        setup.objects = objects::build_objects(&file.objects, &roster.guards, &placer)?;
        feasibility::check(&roster, &setup.objects, (&map, &grid), registries)?;
        item_kinds::check_kinds(file, &roster)?;
        setup.check_particle_total(&roster.guards).map_err(|bad| bad.under("belief.particles"))?;
        faults::check(&file.faults, &roster.guards)?;
        setup.guards = roster.guards;
        setup.recruit = roster.recruit;
        setup.faults = file.faults.clone();
        for name in setup.guards.iter().flat_map(|guard| guard.kit.settings.belief.motion_of.keys()) {
            targets::find(&setup.targets, name)
                .map_err(|bad| bad.under(format!("belief.motion_of.{name}")))?;
        }
        goals::brief(setup, file, &placer, registries)?;
        self.area.confine(setup)?;
        priors::apply(file, setup, self.read_picture)?;
        setup.tips = tips::build_tips(&file.tips, setup)?;
        planner::apply(&file.squad, self.is_planner_overridden, setup, registries)
            .map_err(|bad| bad.under("squad.planner"))?;
        Ok(placer.describe_moved())
    }
}

fn limits(run: &Run, defaults: PhysicalDefaults<'_>) -> Result<Limits, Invalid> {
    let mut limits = Limits::default();
    limits.round_ticks = run.round_ticks.unwrap_or(defaults.ticks(limits.round_ticks));
    limits.ticks = run.ticks;
    limits.until = run.until;
    for (key, ticks) in [("round_ticks", Some(limits.round_ticks)), ("ticks", limits.ticks)] {
        if ticks == Some(0) {
            return Err(Invalid::new("must be at least 1").under(key));
        }
    }
    Ok(limits)
}
