//! Builds and checks the tip-offs that a scenario file lists.

use posse_common::ids::TargetId;
use posse_common::limits::MAX_TIPS;
use posse_common::spec::{Invalid, count_within, within};
use posse_common::tip::Tip;
use posse_scene::{Setup, TipSetup};

use crate::file::TipOff;
use crate::lists::each;
use crate::targets;

/// The most tip-offs in one scenario.
const MAX_LISTED: usize = 4096;

pub(crate) fn build_tips(listed: &[TipOff], setup: &Setup) -> Result<Vec<TipSetup>, Invalid> {
    count_within("tips", listed.len(), 0..=MAX_LISTED)?;
    each("tips", listed, |tip| {
        within("tick", tip.tick, 1..=setup.limits.round_ticks)?;
        let names = setup.guards.iter().map(|guard| guard.id.as_str());
        let guard = Invalid::find("guard", &tip.guard, names).map_err(|bad| bad.under("guard"))?;
        let together = listed.iter().filter(|other| other.tick == tip.tick && other.guard == tip.guard);
        count_within("tips for one guard in one tick", together.count(), 0..=MAX_TIPS)?;
        let target = tip.target.as_ref().map_or(Ok(TargetId(0)), |name| targets::find(&setup.targets, name));
        let target = target.map_err(|bad| bad.under("target"))?;
        setup.grid.check_inside(tip.at).map_err(|bad| bad.under("at"))?;
        let radius = tip.radius.unwrap_or(setup.grid.scale().cells(Tip::DEFAULT_RADIUS));
        let told = Tip::new(target, tip.at, radius, tip.confidence.unwrap_or(Tip::DEFAULT_CONFIDENCE))?;
        Ok(TipSetup::new(tip.tick, setup.guards[guard].id.clone(), told))
    })
}
