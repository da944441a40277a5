//! The launcher's guard processes. A guard that dies is not restarted automatically.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use posse_common::fault::Fault;
use posse_common::ids::{GuardId, Tick};
use posse_common::limits::MAX_GUARDS;
use posse_common::spec::Invalid;
use posse_proto::v1::GuardProcess;
use tokio::task::JoinSet;
use tonic::Status;

use super::child::{Child, Launcher};
use super::ports::MetricsPorts;

/// How many running guards a new guard gets as discovery seeds.
const SEEDS: usize = 3;
/// The exit status of a Rust program that has panicked.
const PANIC_STATUS: i32 = 101;

pub(super) struct Guards {
    launcher: Launcher,
    /// The flags that every guard is started with.
    flags: Vec<OsString>,
    state_dir: PathBuf,
    metrics: MetricsPorts,
    roster: Vec<(GuardId, Option<Child>)>,
    /// The guards whose processes have panicked.
    crashed: BTreeSet<GuardId>,
}

impl Guards {
    pub(super) fn new(
        launcher: Launcher,
        roster: Vec<GuardId>,
        flags: Vec<OsString>,
        state_dir: PathBuf,
        metrics: MetricsPorts,
    ) -> Self {
        Self {
            launcher,
            flags,
            state_dir,
            metrics,
            roster: roster.into_iter().map(|guard| (guard, None)).collect(),
            crashed: BTreeSet::new(),
        }
    }

    pub(super) async fn start_all(&mut self) -> anyhow::Result<()> {
        for index in 0..self.roster.len() {
            self.start(index).await?;
        }
        Ok(())
    }

    /// Stops every guard. Fails if any has crashed, since the summary would pass for that of a whole squad.
    pub(super) async fn stop_all(mut self, grace: Duration) -> anyhow::Result<()> {
        self.reap();
        let mut stopping = JoinSet::new();
        for (_, child) in self.roster {
            if let Some(child) = child {
                stopping.spawn(child.stop(grace));
            }
        }
        // A killed guard does not make the run fail.
        let _outcomes = stopping.join_all().await;
        let crashed: Vec<&str> = self.crashed.iter().map(GuardId::as_str).collect();
        anyhow::ensure!(crashed.is_empty(), "these guards crashed during the run: {}", crashed.join(", "));
        Ok(())
    }

    /// Reaps the guards that have exited, which would otherwise remain as zombie processes.
    pub(super) fn reap(&mut self) {
        for (guard, child) in &mut self.roster {
            let Some(status) = child.as_mut().and_then(Child::status) else { continue };
            if status.code() == Some(PANIC_STATUS) {
                self.crashed.insert(guard.clone());
            }
            *child = None;
        }
    }

    pub(super) fn list(&self) -> Vec<GuardProcess> {
        let describe = |(guard, child): &(GuardId, Option<Child>)| GuardProcess {
            guard: guard.to_string(),
            pid: child.as_ref().map(|child| child.pid),
            address: child.as_ref().map(|child| child.first_line.clone()).unwrap_or_default(),
        };
        self.roster.iter().map(describe).collect()
    }

    pub(super) async fn kill(&mut self, name: &str) -> Result<u32, Status> {
        let index = self.find(name)?;
        let Some(mut child) = self.roster[index].1.take() else {
            return Err(Status::failed_precondition(format!("{name} is already down")));
        };
        child.kill().await?;
        Ok(child.pid)
    }

    pub(super) async fn revive(&mut self, name: &str) -> Result<u32, Status> {
        let index = self.find(name)?;
        if let Some(child) = &self.roster[index].1 {
            return Err(Status::failed_precondition(format!(
                "{name} is already up, as process {}",
                child.pid
            )));
        }
        self.start(index).await.map_err(|error| Status::internal(format!("{error:#}")))
    }

    pub(super) async fn recruit(&mut self) -> Result<(GuardId, u32), Status> {
        let unused = GuardId::recruits().find(|name| self.find(name.as_str()).is_err());
        let name = match unused {
            Some(name) if self.roster.len() < MAX_GUARDS => name,
            _ => return Err(Status::resource_exhausted("the squad is full")),
        };
        self.roster.push((name.clone(), None));
        let pid = self.revive(name.as_str()).await?;
        Ok((name, pid))
    }

    /// Kills, restarts, pauses or resumes guard processes, as `faults` schedules for the end of tick `now`.
    pub(super) async fn inject_faults(&mut self, faults: &[Fault], now: Tick) -> anyhow::Result<()> {
        for fault in faults {
            let Some(guard) = fault.victim() else { continue };
            let index = self.find(guard.as_str())?;
            let begins = fault.span().0 == now;
            let child = &mut self.roster[index].1;
            if let Fault::Pause { .. } = fault {
                let pauses_guard = |other: &Fault| {
                    matches!(other, Fault::Pause { .. }) && other.victim() == Some(guard) && other.covers(now)
                };
                if (begins || fault.end() == now)
                    && let Some(child) = child
                {
                    child.set_frozen(faults.iter().any(pauses_guard))?;
                }
            } else if begins && let Some(mut child) = child.take() {
                child.kill().await?;
            }
            if begins && let Fault::Restart { blank, .. } = fault {
                if *blank {
                    posse_agent_node::forget_checkpoint(&self.state_dir, guard)?;
                }
                self.start(index).await?;
            }
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Result<usize, Status> {
        let names = self.roster.iter().map(|(guard, _)| guard.as_str());
        Invalid::find("guard", name, names).map_err(|unknown| Status::not_found(unknown.to_string()))
    }

    async fn start(&mut self, index: usize) -> anyhow::Result<u32> {
        let seeds = self.roster.iter().filter_map(|(_, child)| child.as_ref()).take(SEEDS);
        let mut args: Vec<OsString> =
            seeds.map(|seed| format!("--peer={}", seed.first_line).into()).collect();
        args.extend(self.flags.iter().cloned());
        args.extend(self.metrics.for_guard(index));
        args.push(["--state-dir=".as_ref(), self.state_dir.as_os_str()].into_iter().collect());
        args.extend(["--".into(), self.roster[index].0.as_str().into()]);
        let child = Child::start(&self.launcher, "agent", args).await?;
        let pid = child.pid;
        self.roster[index].1 = Some(child);
        Ok(pid)
    }
}
