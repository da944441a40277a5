//! The world keeps the time, and `posse up` has the processes. So the world prints the ticks at which faults are
//! due, and the launcher carries them out.

use posse_common::fault::Fault;
use posse_common::ids::Tick;
use posse_runtime::exit::{BadInput, print_line};

const PREFIX: &str = "cue ";

/// The tick in a line of the world's standard output, if the line is a cue.
pub fn read_cue(line: &str) -> Option<Tick> {
    line.strip_prefix(PREFIX)?.parse().ok().map(Tick)
}

pub(crate) fn give(faults: &[Fault], now: Tick) -> anyhow::Result<()> {
    for fault in faults {
        if fault.span().0 == now {
            crate::log::log_fault(fault);
        }
    }
    let is_due = |fault: &Fault| fault.victim().is_some() && [fault.span().0, fault.end()].contains(&now);
    if faults.iter().any(is_due) {
        print_line(format!("{PREFIX}{now}"))?;
    }
    Ok(())
}

/// Refuses a fault that this world could not bring about.
pub(crate) fn check_possible(faults: &[Fault], has_launcher: bool, lockstep: bool) -> anyhow::Result<()> {
    for (index, fault) in faults.iter().enumerate() {
        let problem = match fault {
            _ if fault.victim().is_some() && !has_launcher => {
                "only `posse up` and `posse run` can kill, restart or pause a process"
            }
            Fault::Pause { .. } if lockstep => "in lockstep no ticks pass while a guard is paused",
            _ => continue,
        };
        return Err(BadInput::error(format!("faults[{index}]: {problem}")));
    }
    Ok(())
}
