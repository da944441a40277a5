//! Wire conversions for what the world sends: briefings and observations.

use std::sync::Arc;

use posse_common::briefing::{Briefing, Kit};
use posse_common::fault::Fault;
use posse_common::geometry::{Cell, CellBox, Point, Pose};
use posse_common::grid::{Fixture, Grid, Terrain};
use posse_common::ids::{GuardId, ObjectId, Round, TargetId, Tick};
use posse_common::limits::{
    MAX_CHANGED_CELLS, MAX_FIXTURES, MAX_GUARDS, MAX_ITEM_KINDS, MAX_LAYERS, MAX_NOTICED, MAX_REACH,
    MAX_REPORTED_BLOCKS, MAX_SENSORS, MAX_TARGETS, MAX_TIPS,
};
use posse_common::observation::{MeterLevel, Object, Observation, Reach, Reading, Tuning};
use posse_common::prior::Prior;
use posse_common::random::Seed;
use posse_common::spec::{Invalid, Spec, count_within, length_within, parse, within};
use posse_common::tip::Tip;
use posse_common::units::Scale;

use super::{all, bounded, json, names, optional, required};
use crate::v1;

impl From<&Briefing> for v1::Briefing {
    /// Leaves `lockstep` and `faults` unset, for the world's shell to fill in.
    fn from(briefing: &Briefing) -> Self {
        let kit = &briefing.kit;
        Self {
            identity: Some((&briefing.identity).into()),
            grid: Some((&*briefing.grid).into()),
            body: Some(v1::Body {
                speed: kit.body.speed,
                run_speed: kit.body.run_speed,
                turn_rate: kit.body.turn_rate,
                notice: kit.body.notice,
                reach: Some(kit.body.reach),
            }),
            abilities: Some((&kit.abilities).into()),
            sensors: all(&kit.sensors),
            layers: all(&kit.layers),
            settings: serde_json::json!(kit.settings).as_object().map(json::to_struct),
            targets: briefing.targets.clone(),
            priors: all(&briefing.priors),
            roster: names(&briefing.roster),
            seed: briefing.seed.0,
            radio_seed: briefing.radio_seed.0,
            map_unknown: briefing.is_map_unknown,
            ..Self::default()
        }
    }
}

impl TryFrom<v1::Briefing> for Briefing {
    type Error = Invalid;

    fn try_from(wire: v1::Briefing) -> Result<Self, Invalid> {
        let body = wire.body.unwrap_or_default();
        let mut kit = Kit::default();
        kit.body.speed = body.speed;
        kit.body.run_speed = body.run_speed;
        kit.body.turn_rate = body.turn_rate;
        kit.body.notice = body.notice;
        kit.body.reach = body.reach.unwrap_or(kit.body.reach);
        kit.abilities = optional("abilities", wire.abilities)?.unwrap_or_default();
        kit.sensors = bounded("sensors", wire.sensors, MAX_SENSORS)?;
        kit.layers = bounded("layers", wire.layers, MAX_LAYERS)?;
        kit.settings = parse(json::from_struct(wire.settings.unwrap_or_default())?.into())?;
        kit.validate()?;
        count_within("targets", wire.targets.len(), 0..=MAX_TARGETS)?;

        let mut briefing =
            Briefing::new(required("identity", wire.identity)?, Arc::new(required("grid", wire.grid)?), kit);
        briefing.targets = wire.targets;
        briefing.priors = bounded("priors", wire.priors, MAX_TARGETS)?;
        briefing.roster = bounded("roster", wire.roster, MAX_GUARDS)?;
        briefing.seed = Seed(wire.seed);
        briefing.is_map_unknown = wire.map_unknown;
        briefing.radio_seed = Seed(wire.radio_seed);
        Ok(briefing)
    }
}

impl From<&Prior> for v1::Prior {
    fn from(prior: &Prior) -> Self {
        let region = |&(CellBox { min, max }, weight): &(CellBox, f32)| v1::PriorRegion {
            top_left: Some(min.centre().into()),
            bottom_right: Some(max.centre().into()),
            weight,
        };
        Self { regions: prior.regions().iter().map(region).collect() }
    }
}

impl TryFrom<v1::Prior> for Prior {
    type Error = Invalid;

    fn try_from(wire: v1::Prior) -> Result<Self, Invalid> {
        let region = |region: v1::PriorRegion| {
            let corners: [Point; 2] =
                [required("top_left", region.top_left)?, required("bottom_right", region.bottom_right)?];
            let [min, max] = corners.map(Point::cell);
            Ok((CellBox { min, max }, region.weight))
        };
        Self::new(wire.regions.into_iter().map(region).collect::<Result<_, Invalid>>()?)
    }
}

impl From<&Tip> for v1::Tip {
    fn from(tip: &Tip) -> Self {
        Self {
            target: tip.target.0,
            position: Some(tip.at.into()),
            radius: tip.radius,
            confidence: tip.confidence,
        }
    }
}

impl TryFrom<v1::Tip> for Tip {
    type Error = Invalid;

    fn try_from(wire: v1::Tip) -> Result<Self, Invalid> {
        Self::new(TargetId(wire.target), required("position", wire.position)?, wire.radius, wire.confidence)
    }
}

impl From<&Fault> for v1::Spec {
    fn from(fault: &Fault) -> Self {
        (&parse::<Spec>(serde_json::json!(fault)).expect("a fault has a kind")).into()
    }
}

impl TryFrom<v1::Spec> for Fault {
    type Error = Invalid;

    fn try_from(wire: v1::Spec) -> Result<Self, Invalid> {
        let fault: Self = parse(serde_json::json!(Spec::try_from(wire)?))?;
        fault.validate()?;
        Ok(fault)
    }
}

impl From<&Grid> for v1::Grid {
    fn from(grid: &Grid) -> Self {
        let cells = grid.bounds().cells().map(|cell| grid.terrain(cell).byte()).collect();
        let play_area = grid.play_area_seeds().iter().map(|seed| seed.centre().into()).collect();
        let scale = (!grid.scale().is_default()).then(|| grid.scale().into());
        let lighting = (!grid.lighting().is_daylight()).then(|| grid.lighting().into());
        Self {
            width: grid.width(),
            height: grid.height(),
            cells,
            play_area,
            scale,
            fixtures: all(grid.fixtures()),
            lighting,
        }
    }
}

impl From<Scale> for v1::Scale {
    fn from(scale: Scale) -> Self {
        Self { cell_metres: scale.cell_metres(), tick_seconds: scale.tick_seconds() }
    }
}

impl TryFrom<v1::Scale> for Scale {
    type Error = Invalid;

    fn try_from(wire: v1::Scale) -> Result<Self, Invalid> {
        Self::new(wire.cell_metres, wire.tick_seconds)
    }
}

impl TryFrom<v1::Grid> for Grid {
    type Error = Invalid;

    fn try_from(wire: v1::Grid) -> Result<Self, Invalid> {
        let terrain = wire.cells.into_iter().map(Terrain::try_from).collect::<Result<_, _>>()?;
        let scale = optional("scale", wire.scale)?.unwrap_or_default();
        let seeds: Vec<Cell> = wire.play_area.iter().map(|seed| Point::new(seed.x, seed.y).cell()).collect();
        let grid = Grid::new(wire.width, wire.height, terrain)?.with_scale(scale);
        let grid = grid
            .with_fixtures(bounded::<_, Fixture>("fixtures", wire.fixtures, MAX_FIXTURES)?)
            .map_err(|bad| bad.under("fixtures"))?;
        let lighting = optional("lighting", wire.lighting)?.unwrap_or_default();
        let grid = grid.with_lighting(lighting).map_err(|bad| bad.under("lighting"))?;
        grid.with_play_area(&seeds).map_err(|bad| bad.under("play_area"))
    }
}

impl From<&(Cell, Terrain)> for v1::ChangedCell {
    fn from((cell, terrain): &(Cell, Terrain)) -> Self {
        Self { x: cell.x as u32, y: cell.y as u32, terrain: terrain.byte().into() }
    }
}

impl TryFrom<v1::ChangedCell> for (Cell, Terrain) {
    type Error = Invalid;

    fn try_from(wire: v1::ChangedCell) -> Result<Self, Invalid> {
        within("terrain", wire.terrain, 0..=u8::MAX.into())?;
        Ok((Cell::new(wire.x as i32, wire.y as i32), (wire.terrain as u8).try_into()?))
    }
}

impl From<(Tick, &Observation)> for v1::Observation {
    fn from((tick, observation): (Tick, &Observation)) -> Self {
        let item = |(kind, &count): (&String, _)| v1::Item { kind: kind.clone(), count };
        Self {
            tick: tick.0,
            round: observation.round.0,
            position: Some(observation.pose.position.into()),
            heading: observation.pose.heading,
            readings: all(&observation.readings),
            tips: all(&observation.tips),
            settled: observation.settled.iter().map(|target| target.0).collect(),
            reach: names(&observation.reach.nearest),
            reach_unlimited: observation.reach.unlimited,
            wants_digest: observation.wanted.digest,
            wants_report: observation.wanted.report,
            wants_particles: observation.wanted.particles,
            wants_beliefs: observation.wanted.beliefs,
            wants_notes: observation.wanted.notes,
            wants_messages: observation.wanted.messages,
            tuning: (observation.tuning != Tuning::default())
                .then_some(v1::Tuning { tau: observation.tuning.tau, trust: observation.tuning.trust }),
            knocked_out: observation.knocked_out,
            inventory: observation.inventory.iter().map(item).collect(),
            objects: all(&observation.objects),
            fallen: all(&observation.fallen),
            awareness: all(&observation.awareness),
            bystanders: all(&observation.bystanders),
            fresh_start: observation.is_fresh_start,
            changed_cells: all(&observation.changed_cells),
            fixtures: all(&observation.fixtures),
            discovered: all(&observation.discovered),
            blocks: all(&observation.blocks),
        }
    }
}

impl TryFrom<v1::Observation> for Observation {
    type Error = Invalid;

    fn try_from(wire: v1::Observation) -> Result<Self, Invalid> {
        within("heading", wire.heading, 0.0..=360.0)?;
        let pose = Pose { position: required("position", wire.position)?, heading: wire.heading };
        let mut observation = Observation::new(Round(wire.round), pose);
        observation.readings = bounded("readings", wire.readings, MAX_SENSORS * MAX_TARGETS)?;
        observation.tips = bounded("tips", wire.tips, MAX_TIPS)?;
        observation.settled = wire.settled.into_iter().map(TargetId).collect();
        observation.reach =
            Reach { nearest: bounded("reach", wire.reach, MAX_REACH)?, unlimited: wire.reach_unlimited };
        let wanted = &mut observation.wanted;
        wanted.digest = wire.wants_digest;
        wanted.report = wire.wants_report;
        wanted.notes = wire.wants_notes;
        wanted.messages = wire.wants_messages;
        wanted.particles = wire.wants_particles;
        wanted.beliefs = wire.wants_beliefs;
        observation.tuning = optional("tuning", wire.tuning)?.unwrap_or_default();
        length_within("inventory", wire.inventory.len(), 0..=MAX_ITEM_KINDS)?;
        length_within("fallen", wire.fallen.len(), 0..=MAX_NOTICED)?;
        let fallen = |body: v1::Fallen| {
            Ok((required("fallen.guard", Some(body.guard))?, required("fallen.position", body.position)?))
        };
        length_within("bystanders", wire.bystanders.len(), 0..=MAX_NOTICED)?;
        let bystander = |other: v1::Bystander| {
            Ok((
                required("bystanders.guard", Some(other.guard))?,
                required("bystanders.position", other.position)?,
            ))
        };
        observation.bystanders =
            wire.bystanders.into_iter().map(bystander).collect::<Result<_, Invalid>>()?;
        observation.awareness = bounded("awareness", wire.awareness, MAX_SENSORS * MAX_TARGETS)?;
        observation.is_fresh_start = wire.fresh_start;
        observation.knocked_out = wire.knocked_out;
        observation.inventory = wire.inventory.into_iter().map(|item| (item.kind, item.count)).collect();
        observation.objects = bounded("objects", wire.objects, MAX_NOTICED)?;
        observation.fallen = wire.fallen.into_iter().map(fallen).collect::<Result<_, Invalid>>()?;
        observation.changed_cells = bounded("changed_cells", wire.changed_cells, MAX_CHANGED_CELLS)?;
        observation.fixtures = bounded("fixtures", wire.fixtures, MAX_FIXTURES)?;
        observation.discovered = bounded("discovered", wire.discovered, MAX_FIXTURES)?;
        observation.blocks = bounded("blocks", wire.blocks, MAX_REPORTED_BLOCKS)?;
        Ok(observation)
    }
}

impl TryFrom<v1::Tuning> for Tuning {
    type Error = Invalid;

    fn try_from(wire: v1::Tuning) -> Result<Self, Invalid> {
        Self::new(wire.tau, wire.trust)
    }
}

impl From<&MeterLevel> for v1::MeterLevel {
    fn from(meter: &MeterLevel) -> Self {
        Self { sensor: meter.sensor as u32, target: meter.target.0, level: meter.level }
    }
}

impl TryFrom<v1::MeterLevel> for MeterLevel {
    type Error = Invalid;

    fn try_from(wire: v1::MeterLevel) -> Result<Self, Invalid> {
        within("level", wire.level, 0.0..=1.0)?;
        Ok(Self { sensor: wire.sensor as usize, target: TargetId(wire.target), level: wire.level })
    }
}

impl From<&(GuardId, Point)> for v1::Bystander {
    fn from((guard, position): &(GuardId, Point)) -> Self {
        Self { guard: guard.to_string(), position: Some((*position).into()) }
    }
}

impl From<&Reading> for v1::Reading {
    fn from(reading: &Reading) -> Self {
        Self { sensor: reading.sensor as u32, target: reading.target.0, values: reading.values.clone() }
    }
}

impl TryFrom<v1::Reading> for Reading {
    type Error = Invalid;

    fn try_from(wire: v1::Reading) -> Result<Self, Invalid> {
        if !wire.values.iter().all(|value| value.is_finite()) {
            return Err(Invalid::new("a value is not finite"));
        }
        Ok(Self { sensor: wire.sensor as usize, target: TargetId(wire.target), values: wire.values })
    }
}

impl From<&Object> for v1::Object {
    fn from(object: &Object) -> Self {
        Self { id: object.id.0, kind: object.kind.clone(), position: Some(object.position.into()) }
    }
}

impl TryFrom<v1::Object> for Object {
    type Error = Invalid;

    fn try_from(wire: v1::Object) -> Result<Self, Invalid> {
        Ok(Self { id: ObjectId(wire.id), kind: wire.kind, position: required("position", wire.position)? })
    }
}

impl From<&(GuardId, Point)> for v1::Fallen {
    fn from((guard, position): &(GuardId, Point)) -> Self {
        Self { guard: guard.to_string(), position: Some((*position).into()) }
    }
}
