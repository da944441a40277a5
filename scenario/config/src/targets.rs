//! Builds the targets that a file lists, and the scripted noises that guards can mistake for them.

use std::collections::BTreeSet;

use posse_agent_core::Registries;
use posse_common::geometry::Point;
use posse_common::grid::{Access, Grid};
use posse_common::ids::{TargetId, check_name};
use posse_common::limits::{MAX_ITEM_KINDS, MAX_SPEED, MAX_TARGETS};
use posse_common::sensor::Sound;
use posse_common::spec::{Invalid, Spec, count_within, within};
use posse_common::units::Dimension;
use posse_scene::{Evasion, GuardSetup, NoiseSetup, Plan, TargetSetup};

use crate::file::{Noise, Target};
use crate::lists::each;
use crate::placement::Placer;
use crate::units::PhysicalDefaults;

/// Builds the targets. A file with no `targets` key gets one wandering intruder.
pub(crate) fn build_targets(
    listed: Option<&[Target]>,
    guards: &[GuardSetup],
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<Vec<TargetSetup>, Invalid> {
    let default = [Target::default()];
    let listed = listed.unwrap_or(&default);
    count_within("targets", listed.len(), 1..=MAX_TARGETS)?;
    let mut names = BTreeSet::new();
    each("targets", listed, |target| {
        let name = target.name.as_deref().unwrap_or("intruder");
        check_name(name).map_err(|bad| bad.under("name"))?;
        if !names.insert(name.to_owned()) {
            return Err(
                Invalid::new(format!("two targets are called `{name}`; give one a `name`")).under("name")
            );
        }
        let entries = entries(target, name, placer)?;
        let mut setup = TargetSetup::new(name, plan(target, name, &entries, guards, placer, registries)?);
        let evasion = target.evasion.unwrap_or(Evasion::default_at(placer.grid.scale()));
        evasion.validate().map_err(|bad| bad.under("evasion"))?;
        if target.evasion.is_some() && target.evades.is_none() {
            return Err(Invalid::new("it is used only with `evades = true`").under("evasion"));
        }
        setup.entries = entries;
        count_within("items", target.items.len(), 0..=MAX_ITEM_KINDS)?;
        target.items.iter().try_for_each(|item| check_name(item)).map_err(|bad| bad.under("items"))?;
        setup.items = target.items.clone();
        setup.loot = target.loot.clone().filter(|_| !target.absent);
        setup.evasion = (target.evades == Some(true)).then_some(evasion);
        Ok(setup)
    })
}

pub(crate) fn noises(
    listed: &[Noise],
    targets: &[TargetSetup],
    placer: &Placer<'_>,
) -> Result<Vec<NoiseSetup>, Invalid> {
    each("noises", listed, |noise| {
        let at =
            placer.place(Some(noise.at), &format!("noise/{}", noise.at)).map_err(|bad| bad.under("at"))?;
        let target = noise
            .target
            .as_ref()
            .map_or(Ok(TargetId(0)), |name| find(targets, name))
            .map_err(|bad| bad.under("target"))?;
        let loudness = noise.loudness.unwrap_or(Sound::STONE);
        within("loudness", loudness, 0.0..=Sound::MAX_LOUDNESS)?;
        within("tick", noise.tick, 1..=u32::MAX.into())?;
        Ok(NoiseSetup::new(noise.tick, Sound { at, loudness }, target))
    })
}

pub(crate) fn find(targets: &[TargetSetup], name: &str) -> Result<TargetId, Invalid> {
    Invalid::find("target", name, targets.iter().map(|target| target.name.as_str()))
        .map(|index| TargetId(index as u32))
}

/// The points at which the target may enter the map. There are none if the file gives neither `at` nor `entries`.
fn entries(target: &Target, name: &str, placer: &Placer<'_>) -> Result<Vec<Point>, Invalid> {
    let mut number = 0;
    let mut place = |&point: &Point| {
        number += 1;
        placer.place_target(point, &format!("{name}/entry/{number}"))
    };
    match target.at {
        Some(_) if !target.entries.is_empty() => Err(Invalid::new("give `at` or `entries`, not both")),
        Some(at) => Ok(vec![place(&at).map_err(|bad| bad.under("at"))?]),
        None => each("entries", &target.entries, place),
    }
}

fn plan(
    target: &Target,
    name: &str,
    entries: &[Point],
    guards: &[GuardSetup],
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<Plan, Invalid> {
    let defaults = PhysicalDefaults::new(placer.grid.scale(), registries);
    match *target {
        Target { absent: true, .. } => Ok(Plan::Absent),
        Target { objective: None, speed: None, linger: None, ref motion, .. } => {
            let mut motion = motion.clone().unwrap_or_else(|| Spec::new("walk"));
            defaults.fill_spec("motion", &mut motion);
            registries.motion_models.build(&motion).map_err(|bad| bad.under("motion"))?;
            Ok(Plan::Wander(registries.motion_models.with_defaults(&motion)))
        }
        Target { objective: Some(objective), motion: None, speed, linger, .. } => {
            let objective = placer
                .place_guarded(objective, &format!("{name}/objective"), guards)
                .map_err(|bad| bad.under("objective"))?;
            let starts = if entries.is_empty() { &[placer.area()[0].centre()] } else { entries };
            let cut_off =
                |grid: &Grid| starts.iter().find(|start| !grid.connects(start.cell(), objective.cell()));
            if let Some(start) = cut_off(placer.map.grid()) {
                return Err(Invalid::new(format!("no path leads there from {start}")).under("objective"));
            }
            // A target that fights back can take a key from a guard.
            if let Some(start) = cut_off(&placer.map.ground(&Access::of_intruder(&target.items)))
                .filter(|_| target.evades != Some(true))
            {
                let problem = format!(
                    "every path there from {start} has a locked door; add its key to the target's `items`"
                );
                return Err(Invalid::new(problem).under("objective"));
            }
            let speed = speed.unwrap_or(defaults.real(Dimension::Speed, 0.3).clamp(0.01, MAX_SPEED));
            within("speed", speed, 0.01..=MAX_SPEED)?;
            Ok(Plan::Heist { objective, speed, linger: linger.unwrap_or(defaults.ticks(20)) })
        }
        Target { objective: None, .. } => {
            Err(Invalid::new("`speed` and `linger` need an `objective`; a wanderer has a `motion`"))
        }
        Target { .. } => Err(Invalid::new("give `motion` or `objective`, not both")),
    }
}
