//! One run under the checker, and shrinking a schedule of faults that breaks a rule.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use posse_agent_core::Registries;
use posse_common::fault::Fault;
use posse_common::spec::Invalid;
use posse_world_core::Setup;

use crate::check::{Findings, Rule, Violation};
use crate::lab::Lab;

/// Plays `setup` under the checker, until a rule is broken, the recovery has been watched or a limit is reached.
#[doc(hidden)]
pub fn checked_run(setup: Setup, registries: &Registries) -> Result<Findings, Invalid> {
    let mut lab = Lab::new(setup, registries.clone(), Default::default())?.checked();
    let played = catch_unwind(AssertUnwindSafe(|| {
        while !lab.referee().is_over() && !lab.findings().is_some_and(|findings| findings.is_final) {
            lab.step();
        }
    }));
    let mut findings = lab.findings().unwrap_or_default();
    if let Err(panic) = played {
        let tick = lab.referee().world().tick();
        let detail = panic_text(&*panic).to_owned();
        findings.violation = Some(Violation { rule: Rule::Crashed, tick, detail });
    }
    Ok(findings)
}

/// The message of a panic that was caught.
#[doc(hidden)]
pub fn panic_text(panic: &dyn Any) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied()).unwrap_or("a panic")
}

/// Shrinks the faults of `setup` to a subset that still breaks `rule`, by one greedy pass that leaves each out in turn.
#[doc(hidden)]
pub fn shrink_faults(setup: &Setup, registries: &Registries, rule: Rule) -> Vec<Fault> {
    let mut shortest = setup.clone();
    for index in (0..setup.faults.len()).rev() {
        let mut fewer = shortest.clone();
        fewer.faults.remove(index);
        let violation = checked_run(fewer.clone(), registries).ok().and_then(|findings| findings.violation);
        if violation.is_some_and(|violation| violation.rule == rule) {
            shortest = fewer;
        }
    }
    shortest.faults
}
