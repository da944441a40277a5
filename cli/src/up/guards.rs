//! The guards' processes. One that dies stays dead until somebody revives it.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use posse_common::ids::GuardId;
use posse_common::limits::MAX_GUARDS;
use posse_common::spec::Invalid;
use posse_proto::v1::GuardProcess;
use posse_shell::log::LogArgs;
use tokio::task::JoinSet;
use tonic::Status;

use super::child::Child;

/// How many running guards a new one is told about.
const SEEDS: usize = 3;

pub(super) struct Guards {
    world: SocketAddr,
    state_dir: PathBuf,
    log: LogArgs,
    roster: Vec<(GuardId, Option<Child>)>,
}

impl Guards {
    pub(super) fn new(roster: Vec<GuardId>, world: SocketAddr, state_dir: PathBuf, log: LogArgs) -> Self {
        Self { world, state_dir, log, roster: roster.into_iter().map(|guard| (guard, None)).collect() }
    }

    pub(super) async fn start_all(&mut self) -> anyhow::Result<()> {
        for index in 0..self.roster.len() {
            self.start(index).await?;
        }
        Ok(())
    }

    pub(super) async fn stop_all(self, grace: Duration) {
        let stopping = self.roster.into_iter().filter_map(|(_, child)| child).map(|child| child.stop(grace));
        // A guard who was killed is no failure of the run.
        let _outcomes = stopping.collect::<JoinSet<_>>().join_all().await;
    }

    /// Collects the dead, who would otherwise linger as zombies.
    pub(super) fn reap(&mut self) {
        for (_, child) in &mut self.roster {
            child.take_if(|child| !child.is_running());
        }
    }

    pub(super) fn list(&self) -> Vec<GuardProcess> {
        let describe = |(guard, child): &(GuardId, Option<Child>)| GuardProcess {
            guard: guard.to_string(),
            pid: child.as_ref().map(|child| child.pid),
            address: child.as_ref().map(|child| child.address.to_string()).unwrap_or_default(),
        };
        self.roster.iter().map(describe).collect()
    }

    pub(super) async fn kill(&mut self, name: &str) -> Result<u32, Status> {
        let index = self.find(name)?;
        let mut child = self.roster[index]
            .1
            .take()
            .ok_or_else(|| Status::failed_precondition(format!("{name} is already down")))?;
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
        let mut names =
            (1..=MAX_GUARDS).filter_map(|number| format!("recruit-{number}").parse::<GuardId>().ok());
        let unused =
            names.find(|name| self.find(name.as_str()).is_err()).filter(|_| self.roster.len() < MAX_GUARDS);
        let name = unused.ok_or_else(|| Status::resource_exhausted("the squad is full"))?;
        self.roster.push((name.clone(), None));
        self.revive(name.as_str()).await.map(|pid| (name, pid))
    }

    fn find(&self, name: &str) -> Result<usize, Status> {
        let names = self.roster.iter().map(|(guard, _)| guard.as_str());
        Invalid::find("guard", name, names).map_err(|unknown| Status::not_found(unknown.to_string()))
    }

    async fn start(&mut self, index: usize) -> anyhow::Result<u32> {
        let seeds = self.roster.iter().filter_map(|(_, child)| child.as_ref()).take(SEEDS);
        let flags = [
            format!("--world={}", self.world),
            "--listen=127.0.0.1:0".to_owned(),
            self.log.to_arg().to_owned(),
        ];
        let mut args: Vec<OsString> =
            seeds.map(|seed| format!("--peer={}", seed.address)).chain(flags).map(Into::into).collect();
        args.push(["--state-dir=".as_ref(), self.state_dir.as_os_str()].into_iter().collect());
        args.extend(["--".into(), self.roster[index].0.as_str().into()]);
        let child = Child::start("agent", args).await?;
        Ok(self.roster[index].1.insert(child).pid)
    }
}
