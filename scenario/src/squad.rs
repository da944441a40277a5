//! The guards: those that the file lists, and blank ones to make up the numbers.

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::Registries;
use posse_common::geometry::{Point, Pose, normal_angle};
use posse_common::ids::GuardId;
use posse_common::layer::Transfer;
use posse_common::limits::{MAX_GUARDS, MAX_RECORDS};
use posse_common::spec::{Invalid, within};
use posse_world_core::GuardSetup;

use crate::file::{File, Member};
use crate::placement::Placer;
use crate::preset::Preset;
use crate::roles::{Outfit, each};

const BLANK: &str = "blank";
/// The size of a squad that the file says nothing about.
const DEFAULT_SIZE: usize = 4;

/// The squad, and what a recruit gets.
pub(crate) fn muster(
    file: &File,
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<(Vec<GuardSetup>, GuardSetup), Invalid> {
    let roles = roles(file, placer, registries)?;
    let taken: BTreeSet<&GuardId> = file.guards.iter().filter_map(|guard| guard.name.as_ref()).collect();
    let mut spare_names = (1..)
        .filter_map(|number| format!("guard-{number}").parse().ok())
        .filter(|name| !taken.contains(name));
    let mut enrol = |member: &Member| {
        let role = member.role.as_deref().unwrap_or(BLANK);
        let outfit = roles
            .get(role)
            .ok_or_else(|| Invalid::unknown("role", role, roles.keys().copied()).under("role"))?;
        let id = member.name.clone().or_else(|| spare_names.next()).expect("the names never run out");
        post(id, member, outfit.altered(member, placer, registries)?.finished(file.preset), placer)
    };
    let mut guards = each("guards", &file.guards, &mut enrol)?;
    if let Some(size) = file.squad.size.or(file.guards.is_empty().then_some(DEFAULT_SIZE)) {
        within("squad.size", size, 0..=MAX_GUARDS)?;
        let walkers = keep_first_walkers(&mut guards, size);
        for _ in walkers..size {
            guards.push(enrol(&Member::default())?);
        }
    }
    check_together(&guards)?;
    check_trusted_names(&guards, &taken)?;
    let mut recruit = enrol(&Member::default())?;
    // Every recruit gets the same stack, and a `move` layer can have only one holder.
    recruit.kit.layers.retain(|layer| layer.transfer != Transfer::Move);
    Ok((guards, recruit))
}

/// Where the first guard who walks is put, if the file says.
pub(crate) fn first_spawn(file: &File) -> Option<Point> {
    let speed = |member: &Member| member.speed.or_else(|| file.roles.get(member.role.as_deref()?)?.speed);
    file.guards.iter().filter(|guard| speed(guard) != Some(0.0)).find_map(|guard| guard.at)
}

fn roles<'a>(
    file: &'a File,
    placer: &Placer<'_>,
    registries: &Registries,
) -> Result<BTreeMap<&'a str, Outfit>, Invalid> {
    let define = |base: &Outfit, name: &str, role: &Member| {
        let outfit = match role {
            Member { name: None, role: None, at: None, heading: None, .. } => {
                base.altered(role, placer, registries)
            }
            _ => Err(Invalid::new("`name`, `role`, `at` and `heading` belong to a guard, not a role")),
        };
        outfit.map_err(|bad| bad.under(format!("roles.{}", name.escape_debug())))
    };
    let squad_wide = Member {
        belief: file.preset.into_iter().flat_map(Preset::belief).chain(file.belief.clone()).collect(),
        radio: file.radio.clone(),
        teaming: file.teaming.clone(),
        ..Member::default()
    };
    let standard = Outfit::blank().altered(&squad_wide, placer, registries)?;
    let blank = define(&standard, BLANK, file.roles.get(BLANK).unwrap_or(&Member::default()))?;
    let named = file.roles.iter().map(|(name, role)| Ok((name.as_str(), define(&blank, name, role)?)));
    named.chain([Ok((BLANK, blank.clone()))]).collect()
}

fn post(id: GuardId, member: &Member, outfit: Outfit, placer: &Placer<'_>) -> Result<GuardSetup, Invalid> {
    let position = placer.place(member.at, id.as_str()).map_err(|bad| bad.under("at"))?;
    let heading = member.heading.map_or_else(|| placer.heading(id.as_str()), normal_angle);
    let mut guard = GuardSetup::new(id, Pose { position, heading }, outfit.kit);
    guard.true_sensors = outfit.true_sensors;
    Ok(guard)
}

/// Keeps every fixed device and at most `size` guards with legs. Returns how many of those are left.
fn keep_first_walkers(guards: &mut Vec<GuardSetup>, size: usize) -> usize {
    let mut walkers = 0;
    guards.retain(|guard| {
        walkers += usize::from(guard.kit.body.has_legs());
        !guard.kit.body.has_legs() || walkers <= size
    });
    walkers.min(size)
}

fn check_together(guards: &[GuardSetup]) -> Result<(), Invalid> {
    within("the number of guards", guards.len(), 1..=MAX_GUARDS)?;
    let (mut names, mut holders) = (BTreeSet::new(), BTreeMap::new());
    for guard in guards {
        if !names.insert(&guard.id) {
            return Err(Invalid::new(format!("two guards are called `{}`", guard.id)).under("guards"));
        }
        for layer in guard.kit.layers.iter().filter(|layer| layer.transfer == Transfer::Move) {
            holders.insert(&layer.name, &guard.id);
        }
    }
    for (guard, layer) in
        guards.iter().flat_map(|guard| guard.kit.layers.iter().map(move |layer| (&guard.id, layer)))
    {
        if let Some(holder) = holders.get(&layer.name).filter(|&&holder| holder != guard) {
            let problem =
                format!("{guard} and {holder} both have `{}`, but a `move` layer has one holder", layer.name);
            return Err(Invalid::new(problem).under("guards"));
        }
    }
    within("the number of `move` layers", holders.len(), 0..=MAX_RECORDS)
}

/// A numbered guard or recruit may yet come, and a listed one may have been left out by `--guards`.
fn check_trusted_names(guards: &[GuardSetup], listed: &BTreeSet<&GuardId>) -> Result<(), Invalid> {
    let is_numbered = |name: &GuardId| matches!(name.as_str().split_once('-'), Some(("guard" | "recruit", number)) if number.parse::<u32>().is_ok());
    let mut named = guards.iter().flat_map(|guard| guard.kit.settings.belief.trust_in.keys());
    named.find(|name| !listed.contains(name) && !is_numbered(name)).map_or(Ok(()), |stranger| {
        let squad = guards.iter().map(|guard| guard.id.as_str());
        Err(Invalid::unknown("guard", stranger.as_str(), squad).under("belief.trust_in"))
    })
}
