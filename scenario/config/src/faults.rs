//! Validates a scenario's fault schedule.

use posse_common::fault::Fault;
use posse_common::limits::MAX_FAULTS;
use posse_common::spec::{Invalid, count_within};
use posse_scene::GuardSetup;

/// Checks the number of faults, each fault's parameters, and that every guard a fault names is in the squad.
pub(crate) fn check(faults: &[Fault], guards: &[GuardSetup]) -> Result<(), Invalid> {
    count_within("faults", faults.len(), 0..=MAX_FAULTS)?;
    for (index, fault) in faults.iter().enumerate() {
        check_one(fault, guards).map_err(|bad| bad.under(format!("faults[{index}]")))?;
    }
    Ok(())
}

fn check_one(fault: &Fault, guards: &[GuardSetup]) -> Result<(), Invalid> {
    fault.validate()?;
    let (key, named) = match fault {
        Fault::Partition { guards, .. } => ("guards", guards.as_slice()),
        _ => ("guard", fault.victim().map(std::slice::from_ref).unwrap_or_default()),
    };
    let squad = guards.iter().map(|guard| guard.id.as_str());
    for name in named {
        Invalid::find("guard", name.as_str(), squad.clone()).map_err(|bad| bad.under(key))?;
    }
    Ok(())
}
