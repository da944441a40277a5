//! `posse ctl`.

mod meddle;

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use posse_proto::v1::supervisor_service_client::SupervisorServiceClient;
use posse_proto::v1::{KillGuardRequest, ListGuardsRequest, RecruitRequest, ReviveGuardRequest};
use posse_shell::access::{Dialler, Line, Pass};
use posse_shell::exit::{BadInput, print_line};
use posse_shell::net::{self, Address, OBSERVER_PORT, WORLD_PORT};
use posse_shell::secret::{Source, TokenArgs};
use posse_shell::tls::TrustArgs;
use tonic::{Code, Status};

use crate::squads::{self, Squad};

const DEADLINE: Duration = Duration::from_secs(10);

#[derive(Debug, clap::Args)]
pub(crate) struct CtlArgs {
    #[command(subcommand)]
    order: Order,
    /// The process id of the `posse up` that is meant, if several are running
    #[arg(long, value_name = "PID", global = true)]
    squad: Option<u32>,
    /// The observer service of a world that `posse up` did not start
    #[arg(long, value_name = "HOST[:PORT]", env = "POSSE_OBSERVER", global = true)]
    observer: Option<Address<OBSERVER_PORT>>,
    #[command(flatten)]
    token: TokenArgs,
    #[command(flatten)]
    trust: TrustArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Order {
    /// Show each guard's process and address
    List,
    /// End a guard's process, as `kill -9` would
    Kill { guard: String },
    /// Start a new process for a guard who is down; he comes back with his checkpoint
    Revive { guard: String },
    /// Add blank guards, who join the running squad and ask for work
    Recruit {
        #[arg(default_value_t = 1)]
        count: u32,
    },
    #[command(flatten)]
    Meddle(meddle::Meddling),
    /// Succeed only if the world or guard at HOST[:PORT] is ready
    Health { address: Address<WORLD_PORT> },
}

pub(crate) async fn ctl(args: CtlArgs) -> anyhow::Result<()> {
    match args.order {
        Order::List => list(&candidates(args.squad)?).await,
        Order::Kill { guard } => {
            let mut squad = connect(&pick(args.squad, &guard, true).await?)?;
            let pid = squad
                .kill_guard(KillGuardRequest { guard: guard.clone() })
                .await
                .map_err(refusal)?
                .get_ref()
                .pid;
            print_line(format!("killed {guard}, process {pid}"))
        }
        Order::Revive { guard } => {
            let mut squad = connect(&pick(args.squad, &guard, false).await?)?;
            let pid = squad
                .revive_guard(ReviveGuardRequest { guard: guard.clone() })
                .await
                .map_err(refusal)?
                .get_ref()
                .pid;
            print_line(format!("revived {guard} as process {pid}"))
        }
        Order::Recruit { count } => recruit(only(&candidates(args.squad)?)?, count).await,
        Order::Meddle(meddling) => {
            let (observer, token, dialler) = match args.observer.filter(|_| args.squad.is_none()) {
                Some(observer) => (observer, args.token.source(), Dialler::new(&args.trust)?),
                None => {
                    let squad = only(&candidates(args.squad)?)?.clone();
                    (squad.observer.into(), Source::token_in(&squad.token_file), Dialler::default())
                }
            };
            meddle::meddle(line(&dialler, &observer, &token)?, &observer, meddling).await
        }
        Order::Health { address } => {
            let endpoint = Dialler::new(&args.trust)?.endpoint(&address);
            net::check_health(endpoint).await.with_context(|| format!("{address} is not ready"))
        }
    }
}

async fn list(squads: &[Squad]) -> anyhow::Result<()> {
    print_line(format!("{:<8} {:<16} {:<8} ADDRESS", "SQUAD", "GUARD", "PID"))?;
    for squad in squads {
        for process in
            connect(squad)?.list_guards(ListGuardsRequest {}).await.map_err(refusal)?.into_inner().guards
        {
            let pid = process.pid.map_or("down".to_owned(), |pid| pid.to_string());
            print_line(
                format!("{:<8} {:<16} {pid:<8} {}", squad.pid, process.guard, process.address).trim_end(),
            )?;
        }
    }
    Ok(())
}

async fn recruit(squad: &Squad, count: u32) -> anyhow::Result<()> {
    for _ in 0..count {
        let recruit = connect(squad)?.recruit(RecruitRequest {}).await.map_err(refusal)?.into_inner();
        print_line(format!("started {} as process {}", recruit.guard, recruit.pid))?;
    }
    Ok(())
}

fn candidates(asked: Option<u32>) -> anyhow::Result<Vec<Squad>> {
    let mut squads = squads::running()?;
    squads.retain(|squad| asked.is_none_or(|pid| pid == squad.pid));
    match asked {
        _ if !squads.is_empty() => Ok(squads),
        Some(pid) => Err(BadInput::error(format!("process {pid} is not a running `posse up`"))),
        None => bail!(
            "no `posse up` is running; under Docker, use `docker compose kill` and `start` for processes, \
             and `docker compose exec viewer posse ctl` for the rest; for a world started by hand, pass --observer HOST"
        ),
    }
}

/// The only squad, or else the only one in which `guard` is up or down as the order needs.
async fn pick(asked: Option<u32>, guard: &str, must_be_up: bool) -> anyhow::Result<Squad> {
    let squads = candidates(asked)?;
    let mut fitting = Vec::new();
    for squad in &squads {
        let Ok(listing) = connect(squad)?.list_guards(ListGuardsRequest {}).await else { continue };
        if listing
            .get_ref()
            .guards
            .iter()
            .any(|process| process.guard == guard && process.pid.is_some() == must_be_up)
        {
            fitting.push(squad.clone());
        }
    }
    if let ([only], _) | (_, [only]) = (&squads[..], &fitting[..]) {
        return Ok(only.clone());
    }
    Err(ambiguous(&squads))
}

fn only(squads: &[Squad]) -> anyhow::Result<&Squad> {
    if let [squad] = squads { Ok(squad) } else { Err(ambiguous(squads)) }
}

fn ambiguous(squads: &[Squad]) -> anyhow::Error {
    let pids: Vec<String> = squads.iter().map(|squad| squad.pid.to_string()).collect();
    BadInput::error(format!("several squads are running; choose with --squad {}", pids.join(" or --squad ")))
}

fn connect(squad: &Squad) -> anyhow::Result<SupervisorServiceClient<Line>> {
    let (address, token) = (Address::<0>::from(squad.supervisor), Source::token_in(&squad.token_file));
    line(&Dialler::default(), &address, &token).map(SupervisorServiceClient::new)
}

fn line<const PORT: u16>(dialler: &Dialler, address: &Address<PORT>, token: &Source) -> anyhow::Result<Line> {
    Ok(Pass::new(&token.load()?).line(dialler.endpoint(address).timeout(DEADLINE)))
}

fn refusal(status: Status) -> anyhow::Error {
    if matches!(status.code(), Code::NotFound | Code::InvalidArgument | Code::Unauthenticated) {
        BadInput::error(status.message())
    } else {
        anyhow!(net::cause(&status))
    }
}
