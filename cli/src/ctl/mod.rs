//! `posse ctl`: inspects and controls a running squad.

mod commands;
mod link;
mod selector;
mod units;

use std::fmt::Display;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use posse_proto::v1::supervisor_service_client::SupervisorServiceClient;
use posse_proto::v1::{KillGuardRequest, ListGuardsRequest, RecruitRequest, ReviveGuardRequest};
use posse_runtime::access::{AuthChannel, BearerInterceptor, EndpointConnector};
use posse_runtime::exit::{BadInput, print_line};
use posse_runtime::local_guards::LocalGuards;
use posse_runtime::net::{self, Address, WORLD_PORT};
use posse_runtime::registry::Squad;
use posse_runtime::secret::{Source, TokenArgs};
use posse_runtime::tls::{PlaintextArgs, TrustArgs};
use tonic::{Code, Status};

use self::commands::WorldCommand;
use self::selector::SquadSelector;

const DEADLINE: Duration = Duration::from_secs(10);

#[derive(Debug, clap::Args)]
pub(crate) struct CtlArgs {
    #[command(subcommand)]
    command: CtlCommand,
    #[command(flatten)]
    selector: SquadSelector,
    #[command(flatten)]
    token: TokenArgs,
    #[command(flatten)]
    trust: TrustArgs,
    #[command(flatten)]
    plaintext: PlaintextArgs,
}

#[derive(Debug, clap::Subcommand)]
enum CtlCommand {
    /// Show each guard's process and address
    List,
    /// Print the link that opens the viewer's page
    Link,
    /// Print where the world and this machine's guards listen, as JSON
    Addresses,
    /// End a guard's process, as `kill -9` would
    Kill { guard: String },
    /// Start a new process for a guard that is down; it resumes from its checkpoint
    Revive { guard: String },
    /// Add blank guards, who join the running squad and ask for work
    Recruit {
        #[arg(default_value_t = 1)]
        count: u32,
    },
    #[command(flatten)]
    World(WorldCommand),
    /// Succeed only if the world or guard at HOST[:PORT] is ready
    Health { address: Address<WORLD_PORT> },
}

pub(crate) async fn ctl(args: CtlArgs) -> anyhow::Result<()> {
    let selector = &args.selector;
    match args.command {
        CtlCommand::List => list(&selector.candidates().await?).await,
        CtlCommand::Link => link::print_links(selector).await,
        CtlCommand::Addresses => print_addresses(&selector.only().await?),
        CtlCommand::Kill { guard } => {
            let request = KillGuardRequest { guard: guard.clone() };
            let squad = selector.only().await?;
            let killed = launcher(&squad)?.kill_guard(request).await.map_err(refusal)?;
            print_line(format!("killed {guard}, process {}", killed.get_ref().pid))
        }
        CtlCommand::Revive { guard } => {
            let request = ReviveGuardRequest { guard: guard.clone() };
            let squad = selector.only().await?;
            let revived = launcher(&squad)?.revive_guard(request).await.map_err(refusal)?;
            print_line(format!("revived {guard} as process {}", revived.get_ref().pid))
        }
        CtlCommand::Recruit { count } => recruit(&selector.only().await?, count).await,
        CtlCommand::World(command) => {
            let (observer, token, trust) = match selector.address() {
                Some(observer) => (observer.clone(), args.token.source(), args.trust),
                None => {
                    let squad = selector.only().await?;
                    ensure!(
                        !squad.has_tls || args.trust.is_on(),
                        BadInput::error("that world serves TLS; pass --tls-ca")
                    );
                    let trust = if squad.has_tls { args.trust } else { TrustArgs::default() };
                    (squad.observer.into(), Source::token_in(&squad.token_file), trust)
                }
            };
            args.plaintext.check_calling(&observer, &trust)?;
            let channel = open_channel(&EndpointConnector::for_world(&trust)?, &observer, &token)?;
            commands::send(channel, &observer, command).await
        }
        CtlCommand::Health { address } => {
            let endpoint = EndpointConnector::for_guards(&args.trust)?.endpoint(&address);
            net::check_health(endpoint).await.with_context(|| format!("{address} is not ready"))
        }
    }
}

async fn list(squads: &[Squad]) -> anyhow::Result<()> {
    let print_row = |squad: &dyn Display, guard: &str, pid: &dyn Display, address: &dyn Display| {
        print_line(format!("{squad:<8} {guard:<16} {pid:<8} {address}").trim_end())
    };
    print_row(&"SQUAD", "GUARD", &"PID", &"ADDRESS")?;
    for squad in squads {
        if squad.supervisor.is_none() {
            print_row(&squad.pid, "(world by hand)", &squad.pid, &squad.world)?;
            continue;
        }
        let response = launcher(squad)?.list_guards(ListGuardsRequest {}).await.map_err(refusal)?;
        for process in response.into_inner().guards {
            let pid = process.pid.map_or("down".to_owned(), |pid| pid.to_string());
            print_row(&squad.pid, &process.guard, &pid, &process.address)?;
        }
    }
    Ok(())
}

fn print_addresses(squad: &Squad) -> anyhow::Result<()> {
    let guards = LocalGuards::of(squad.run)?.addresses();
    print_line(serde_json::json!({ "world": squad.world, "observer": squad.observer, "guards": guards }))
}

async fn recruit(squad: &Squad, count: u32) -> anyhow::Result<()> {
    let mut launcher = launcher(squad)?;
    for _ in 0..count {
        let recruit = launcher.recruit(RecruitRequest {}).await.map_err(refusal)?.into_inner();
        print_line(format!("started {} as process {}", recruit.guard, recruit.pid))?;
    }
    Ok(())
}

fn launcher(squad: &Squad) -> anyhow::Result<SupervisorServiceClient<AuthChannel>> {
    let by_hand = || {
        anyhow!(
            "world {} was started by hand, and only `posse up` starts and ends guards' processes",
            squad.pid
        )
    };
    let address = Address::<0>::from(squad.supervisor.ok_or_else(by_hand)?);
    let channel =
        open_channel(&EndpointConnector::default(), &address, &Source::token_in(&squad.token_file))?;
    Ok(SupervisorServiceClient::new(channel))
}

fn open_channel<const PORT: u16>(
    endpoints: &EndpointConnector,
    address: &Address<PORT>,
    token: &Source,
) -> anyhow::Result<AuthChannel> {
    let bearer = BearerInterceptor::new(&token.load()?);
    Ok(bearer.channel(endpoints.endpoint(address).timeout(DEADLINE)))
}

fn refusal(status: Status) -> anyhow::Error {
    if matches!(status.code(), Code::NotFound | Code::InvalidArgument | Code::Unauthenticated) {
        BadInput::error(status.message())
    } else {
        anyhow!(net::cause(&status))
    }
}
