//! Builds the squad: the guards that the file lists, plus guards of the `blank` role to reach `squad.size`.

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::Registries;
use posse_common::geometry::{Point, Pose, normal_angle};
use posse_common::ids::GuardId;
use posse_common::layer::Transfer;
use posse_common::limits::{MAX_GUARDS, MAX_RECORDS};
use posse_common::settings::BeliefSettings;
use posse_common::spec::{Invalid, count_within, within};
use posse_scene::GuardSetup;

use crate::file::{File, Member};
use crate::placement::Placer;
use crate::preset::Preset;
use crate::roles::ResolvedRole;
use crate::roster::{Roster, RosterEntry};
use crate::routes;
use crate::units::PhysicalDefaults;

pub const BLANK: &str = "blank";
/// The size of a squad that the file says nothing about.
pub const DEFAULT_SIZE: usize = 4;

pub(crate) type Roles = BTreeMap<String, ResolvedRole>;

pub(crate) fn build_squad(
    file: &File,
    min_guards: usize,
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<Roster, Invalid> {
    let roles = roles(file, placer, registries)?;
    let taken: BTreeSet<&GuardId> = file.guards.iter().filter_map(|guard| guard.name.as_ref()).collect();
    let mut spare_names = (1..)
        .filter_map(|number| format!("guard-{number}").parse().ok())
        .filter(|name| !taken.contains(name));
    let mut build_entry = |key: &str, member: &Member| {
        let id = member.name.clone().or_else(|| spare_names.next()).expect("the names never run out");
        build_guard(id, (key, member), (file, &roles), placer, registries)
    };
    let mut entries = Vec::new();
    for (index, member) in file.guards.iter().enumerate() {
        let key = format!("guards[{index}]");
        entries.push(build_entry(&key, member).map_err(|bad| bad.under(&key))?);
    }
    let walkers = entries.iter().filter(|guard| guard.setup.kit.body.has_legs()).count();
    let size = file.squad.size.unwrap_or(if file.guards.is_empty() { DEFAULT_SIZE } else { walkers });
    within("squad.size", size, 0..=MAX_GUARDS)?;
    for _ in walkers..size {
        entries.push(build_entry("", &Member::default())?);
    }
    routes::assign_routes(&file.routes, &mut entries, placer, registries)?;
    check_names(&entries)?;
    check_holders(&entries)?;
    check_trusted_names(&entries)?;
    let guards = first_walkers(&entries, size);
    count_within("guards", guards.len(), min_guards..=MAX_GUARDS)?;
    let mut recruit = build_entry("", &Member::default())?.setup;
    // Every recruit gets the same stack, and a `move` layer can have only one holder.
    recruit.kit.layers.retain(|layer| layer.transfer != Transfer::Move);
    Ok(Roster { guards, recruit, entries })
}

/// The guard of the table `member`, which is at `key`.
pub(crate) fn build_guard(
    id: GuardId,
    (key, member): (&str, &Member),
    (file, roles): (&File, &Roles),
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<RosterEntry, Invalid> {
    let name = member.role.as_deref().unwrap_or(BLANK);
    let unknown = || Invalid::unknown("role", name, roles.keys().map(String::as_str)).under("role");
    let role = roles.get(name).ok_or_else(unknown)?.overridden_by((key, member), placer, registries)?;
    place_guard(id, (key, member), role.finished(file, placer.grid.scale(), registries), placer)
}

/// The first position that the file gives for a guard that can walk.
pub fn first_spawn(file: &File) -> Option<Point> {
    let speed = |member: &Member| member.speed.or_else(|| file.roles.get(member.role.as_deref()?)?.speed);
    file.guards.iter().filter(|guard| speed(guard) != Some(0.0)).find_map(|guard| guard.at)
}

/// Resolves every role. Each inherits from `blank`, which inherits from the squad-wide settings and the preset.
pub(crate) fn roles(file: &File, placer: &Placer<'_>, registries: &Registries) -> Result<Roles, Invalid> {
    let define = |base: &ResolvedRole, name: &str, role: &Member| {
        let key = format!("roles.{}", name.escape_debug());
        let resolved = match role {
            Member { name: None, role: None, at: None, heading: None, .. } => {
                base.overridden_by((&key, role), placer, registries)
            }
            _ => Err(Invalid::new("`name`, `role`, `at` and `heading` belong to a guard, not a role")),
        };
        resolved.map_err(|bad| bad.under(key))
    };
    let scale = placer.grid.scale();
    let squad_wide = Member {
        belief: file.preset.into_iter().flat_map(Preset::belief).chain(file.belief.clone()).collect(),
        radio: file.radio.clone(),
        teaming: file.teaming.clone(),
        alert: file
            .preset
            .into_iter()
            .flat_map(|preset| preset.alert(scale))
            .chain(file.alert.clone())
            .collect(),
        ..Member::default()
    };
    let defaults = PhysicalDefaults::new(scale, registries);
    let standard = ResolvedRole::blank(defaults).overridden_by(("", &squad_wide), placer, registries)?;
    let blank = define(&standard, BLANK, file.roles.get(BLANK).unwrap_or(&Member::default()))?;
    let named = file.roles.iter().map(|(name, role)| Ok((name.clone(), define(&blank, name, role)?)));
    named.chain([Ok((BLANK.to_owned(), blank.clone()))]).collect()
}

fn place_guard(
    id: GuardId,
    (key, member): (&str, &Member),
    mut role: ResolvedRole,
    placer: &Placer<'_>,
) -> Result<RosterEntry, Invalid> {
    check_particle_range(&role.kit.settings.belief)?;
    if let Some(leash) = &mut role.kit.settings.alert.leash {
        placer.refit_leash(leash, id.as_str()).map_err(|bad| bad.under("alert.leash"))?;
    }
    let position = placer.place(member.at, id.as_str()).map_err(|bad| bad.under("at"))?;
    let heading = member.heading.map_or_else(|| placer.heading(id.as_str()), normal_angle);
    let layer_keys =
        (0..role.kit.layers.len()).map(|index| format!("{}[{index}]", role.layers_key)).collect();
    let mut setup = GuardSetup::new(id, Pose { position, heading }, role.kit);
    setup.true_sensors = role.true_sensors;
    Ok(RosterEntry { setup, key: key.to_owned(), layer_keys })
}

/// This is checked only for a complete guard, since a role may raise `particles` above the squad's `min_particles`.
fn check_particle_range(belief: &BeliefSettings) -> Result<(), Invalid> {
    match belief.min_particles {
        Some(least) if least > belief.particles => {
            let problem = format!("{least} is above `particles`, which is {}", belief.particles);
            Err(Invalid::new(problem).under("belief.min_particles"))
        }
        _ => Ok(()),
    }
}

/// Every fixed device, and at most `size` guards with legs.
fn first_walkers(entries: &[RosterEntry], size: usize) -> Vec<GuardSetup> {
    let mut kept = Vec::new();
    let mut walkers = 0;
    for RosterEntry { setup, .. } in entries {
        if setup.kit.body.has_legs() {
            walkers += 1;
            if walkers > size {
                continue;
            }
        }
        kept.push(setup.clone());
    }
    kept
}

fn check_names(entries: &[RosterEntry]) -> Result<(), Invalid> {
    let mut names = BTreeSet::new();
    for guard in entries {
        if !names.insert(&guard.setup.id) {
            let problem = format!("two guards are called `{}`; rename one", guard.setup.id);
            return Err(Invalid::new(problem).under("name").under(&guard.key));
        }
    }
    Ok(())
}

/// Checks that no other guard has a layer with the name of a `move` layer, and that there are not too many of those.
fn check_holders(entries: &[RosterEntry]) -> Result<(), Invalid> {
    let layers = || {
        entries.iter().flat_map(|guard| {
            guard.setup.kit.layers.iter().zip(&guard.layer_keys).map(|held| (&guard.setup.id, held))
        })
    };
    let moving = layers().filter(|(_, (layer, _))| layer.transfer == Transfer::Move);
    let holders: BTreeMap<&String, &GuardId> =
        moving.map(|(guard, (layer, _))| (&layer.name, guard)).collect();
    for (guard, (layer, key)) in layers() {
        if let Some(holder) = holders.get(&layer.name).filter(|&&holder| holder != guard) {
            let problem =
                format!("{guard} and {holder} both have `{}`, but a `move` layer has one holder", layer.name);
            return Err(Invalid::new(problem).under(key));
        }
    }
    count_within("`move` layers", holders.len(), 0..=MAX_RECORDS)
}

/// Checks that `belief.trust_in` names only known guards. `guard-N` and `recruit-N` pass, since they may join later.
fn check_trusted_names(entries: &[RosterEntry]) -> Result<(), Invalid> {
    let is_numbered = |name: &GuardId| match name.as_str().split_once('-') {
        Some(("guard" | "recruit", number)) => number.parse::<u32>().is_ok(),
        _ => false,
    };
    let squad = entries.iter().map(|guard| guard.setup.id.as_str());
    for name in entries.iter().flat_map(|guard| guard.setup.kit.settings.belief.trust_in.keys()) {
        if !is_numbered(name) {
            Invalid::find("guard", name.as_str(), squad.clone())
                .map_err(|bad| bad.under(format!("belief.trust_in.{name}")))?;
        }
    }
    Ok(())
}
