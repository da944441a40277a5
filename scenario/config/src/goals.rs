//! Briefs guards with what a real guard would be told of a target: what is worth stealing, and where the entrances are.

use posse_agent_core::Registries;
use posse_common::briefing::Kit;
use posse_common::geometry::Point;
use posse_common::motion::MAX_GOALS;
use posse_common::spec::{Invalid, Spec, parse};
use posse_scene::{Plan, Setup, TargetSetup};
use serde_json::json;

use crate::file::File;
use crate::lists::each;
use crate::placement::Placer;
use crate::preset::Preset;

/// The parameters by which a motion model takes goals.
const KEYS: [&str; 2] = ["objectives", "entrances"];

/// Checks the goals that the scenario gives to motion models, and fills in those that it leaves out.
/// Under the preset `easy`, guards are told of none.
pub(crate) fn brief(
    setup: &mut Setup,
    file: &File,
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<(), Invalid> {
    for target in &mut setup.targets {
        if let Plan::Wander(motion) = &mut target.plan {
            place_goals(motion, placer)
                .map_err(|bad| bad.under(format!("targets.{}.motion", target.name)))?;
        }
    }
    for guard in setup.guards.iter_mut().chain([&mut setup.recruit]) {
        brief_guard(&mut guard.kit, &setup.targets, file, placer, registries)?;
    }
    Ok(())
}

pub(crate) fn brief_guard(
    kit: &mut Kit,
    targets: &[TargetSetup],
    file: &File,
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<(), Invalid> {
    let listed = file.targets.as_deref().unwrap_or_default();
    let is_told = !matches!(file.preset, Some(Preset::Easy));
    let belief = &mut kit.settings.belief;
    place_goals(&mut belief.motion, placer).map_err(|bad| bad.under("belief.motion"))?;
    for (name, motion) in &mut belief.motion_of {
        place_goals(motion, placer).map_err(|bad| bad.under(format!("belief.motion_of.{name}")))?;
    }
    for (target, written) in targets.iter().zip(listed) {
        let Plan::Heist { objective, .. } = target.plan else { continue };
        let mut motion = belief.motion_for(&target.name).clone();
        if !takes_goals(&motion, registries) {
            continue;
        }
        // A target's `at` is its secret starting place, and not an entrance that guards know of.
        let entrances: Vec<Point> =
            target.entries.iter().copied().take(written.entries.len().min(MAX_GOALS)).collect();
        for (key, places) in KEYS.into_iter().zip([vec![objective], entrances]) {
            motion.params.entry(key).or_insert(if is_told { json!(places) } else { json!([]) });
        }
        belief.motion_of.insert(target.name.clone(), motion);
    }
    Ok(())
}

fn takes_goals(motion: &Spec, registries: &Registries) -> bool {
    let description = registries.motion_models.kinds().find(|(kind, _)| *kind == motion.kind);
    let schema = description.and_then(|(_, description)| description.schema());
    schema.is_some_and(|schema| KEYS.iter().all(|key| schema["properties"].get(key).is_some()))
}

/// Goals that do not fit a map from `--map` are dropped, so that guards are told where the target's goals now are.
fn place_goals(motion: &mut Spec, placer: &Placer<'_>) -> Result<(), Invalid> {
    for key in KEYS {
        let Some(Ok(given)) = motion.params.get(key).cloned().map(parse::<Vec<Point>>) else { continue };
        let placed =
            each(key, &given, |&place| placer.place_target(place, &format!("the {key} of a motion model")))?;
        if placed != given {
            motion.params.remove(key);
        }
    }
    Ok(())
}
