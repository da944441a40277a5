//! Supervisor signals: lines on the world's standard output that tell `posse up` when a process fault is due. The world
//! has the clock, but only the launcher can kill, restart or pause a guard's process.

use posse_common::fault::Fault;
use posse_common::ids::Tick;
use posse_runtime::exit::{BadInput, print_line};

const PREFIX: &str = "cue ";

/// Parses a line of the world's standard output, and returns its tick if the line is a supervisor signal.
pub fn parse_supervisor_signal(line: &str) -> Option<Tick> {
    line.strip_prefix(PREFIX)?.parse().ok().map(Tick)
}

/// Logs the faults that begin at `now`, and prints a signal if a process fault begins or ends at `now`.
pub(crate) fn emit(faults: &[Fault], now: Tick) -> anyhow::Result<()> {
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

/// Rejects a fault that this world cannot inject.
pub fn check_faults_possible(faults: &[Fault], has_launcher: bool, lockstep: bool) -> anyhow::Result<()> {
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
