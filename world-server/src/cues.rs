//! The world keeps the time, and `posse up` has the processes. So the world prints the ticks at which faults are
//! due, and the launcher carries them out.

use posse_common::fault::Fault;
use posse_common::ids::Tick;
use posse_shell::exit::{BadInput, print_line};

const PREFIX: &str = "cue ";

/// The tick in a line of the world's standard output, if the line is a cue.
pub fn read_cue(line: &str) -> Option<Tick> {
    line.strip_prefix(PREFIX)?.parse().ok().map(Tick)
}

pub(crate) fn give(faults: &[Fault], now: Tick) -> anyhow::Result<()> {
    faults.iter().filter(|fault| fault.span().0 == now).for_each(crate::log::log_fault);
    let is_due = |fault: &Fault| fault.victim().is_some() && [fault.span().0, fault.end()].contains(&now);
    if faults.iter().any(is_due) { print_line(format!("{PREFIX}{now}")) } else { Ok(()) }
}

/// For a world that has no launcher.
pub(crate) fn check_none_needed(faults: &[Fault]) -> anyhow::Result<()> {
    match faults.iter().position(|fault| fault.victim().is_some()) {
        Some(index) => Err(BadInput::error(format!(
            "faults[{index}]: only `posse up` and `posse run` can kill, restart or pause a process"
        ))),
        None => Ok(()),
    }
}
