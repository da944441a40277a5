//! `posse view`. It watches the world only while a page is open, so that an unwatched squad sends no reports.

use std::sync::Arc;
use std::time::Duration;

use posse_common::ids::GuardId;
use posse_proto::v1::supervisor_service_client::SupervisorServiceClient;
use posse_proto::v1::{WatchRequest, watch_response::Kind};
use posse_runtime::access::{Dialler, Line, Pass};
use posse_runtime::exit::print_after_log;
use posse_runtime::log::LogArgs;
use posse_runtime::metrics::MetricsArgs;
use posse_runtime::net::{self, Address, OBSERVER_PORT};
use posse_runtime::registry::WorldFinder;
use posse_runtime::stderr::Overflow;
use posse_runtime::stop;
use posse_runtime::tls::TrustArgs;
use tokio::sync::watch;
use tonic::{Code, Status};

use crate::history::History;
use crate::observer_link::ObserverLink;
use crate::server::{PageArgs, Server};
use crate::source::Source;

/// How long a page's request waits for news.
pub(crate) const PATIENCE: Duration = Duration::from_secs(1);
/// It stops watching once no page has asked for this long.
const LINGER: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_millis(300);

/// Everything that `posse view` takes.
#[derive(Clone, Debug, clap::Args)]
pub struct ViewArgs {
    /// The world's observer service [default: that of your own world on this machine]
    #[arg(long, value_name = "HOST[:PORT]", env = "POSSE_OBSERVER")]
    observer: Option<Address<OBSERVER_PORT>>,
    #[command(flatten)]
    page: PageArgs,
    /// The address in the link, where a container or a proxy makes it differ from the listener's
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    #[command(flatten)]
    trust: TrustArgs,
    #[command(flatten)]
    metrics: MetricsArgs,
    #[command(flatten)]
    log: LogArgs,
    /// The launcher that kills and revives guards
    #[arg(long, hide = true)]
    supervisor: Option<Address<0>>,
    /// Print the address first, and stop when standard input closes
    #[arg(long, hide = true)]
    supervised: bool,
}

/// Serves the page for a live world, until it is told to stop.
pub async fn view(args: ViewArgs) -> anyhow::Result<()> {
    args.log.install(Overflow::Drop);
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let pass = Pass::new(&args.page.token.source().load()?);
    let finder = WorldFinder::new(args.observer, "--observer", |squad| squad.observer, &args.trust);
    let observer = finder.locate()?;
    observer.iter().try_for_each(|observer| args.page.plaintext.check_calling(observer, &args.trust))?;
    let world = ObserverLink::new(finder, Dialler::for_world(&args.trust)?, pass.clone());
    let server =
        Server::bind(args.page, args.public_url.as_deref(), observer.map(|address| address.to_string()))
            .await?;
    args.metrics.serve(GuardId::WORLD).await?;
    tracing::info!(
        event = "viewer.started",
        guard = GuardId::WORLD,
        tick = 0,
        pid = std::process::id(),
        url = server.link
    );
    if args.supervised {
        print_after_log(server.address)?;
    }
    let live = Live::start(&pass, world, args.supervisor.as_ref());
    let world = live.world.clone();
    let observer = async { Some(world.await_address().await.to_string()) };
    stop.run_until_cancelled(server.serve(Source::Live(Box::new(live)), observer)).await;
    Ok(())
}

/// A world, as the routes see it.
pub(crate) struct Live {
    pub(crate) history: watch::Receiver<History>,
    pub(crate) world: Arc<ObserverLink>,
    pub(crate) supervisor: Option<SupervisorServiceClient<Line>>,
    interest: watch::Sender<()>,
}

impl Live {
    fn start(pass: &Pass, world: ObserverLink, supervisor: Option<&Address<0>>) -> Self {
        let world = Arc::new(world);
        let ((writer, history), (interest, requests)) =
            (watch::channel(History::default()), watch::channel(()));
        tokio::spawn(follow_while_wanted(world.clone(), writer, requests));
        let launcher = |address: &Address<0>| {
            SupervisorServiceClient::new(
                pass.line(Dialler::default().endpoint(address).timeout(net::KEEPALIVE_TIMEOUT)),
            )
        };
        Self { history, world, supervisor: supervisor.map(launcher), interest }
    }

    /// Waits a short while for the history to become as `is_news` wants it.
    pub(crate) async fn await_news(&self, is_news: impl FnMut(&History) -> bool) {
        self.interest.send_replace(());
        drop(tokio::time::timeout(PATIENCE, self.history.clone().wait_for(is_news)).await);
    }
}

async fn follow_while_wanted(
    world: Arc<ObserverLink>,
    history: watch::Sender<History>,
    mut requests: watch::Receiver<()>,
) {
    while requests.changed().await.is_ok() {
        let lost_interest =
            async { while let Ok(Ok(())) = tokio::time::timeout(LINGER, requests.changed()).await {} };
        let keep_following = async {
            let mut has_warned = false;
            loop {
                if let Err(status) = follow(&world, &history).await {
                    log_failure(&status, &mut has_warned);
                }
                history.send_modify(History::disconnect);
                tokio::time::sleep(RETRY_INTERVAL).await;
            }
        };
        tokio::select! {
            () = lost_interest => history.send_modify(History::disconnect),
            () = keep_following => {}
        }
    }
}

/// A world that is not there yet is nothing to remark on, but one that says no is.
fn log_failure(status: &Status, has_warned: &mut bool) {
    let (guard, reason) = (GuardId::WORLD, net::cause(status));
    let is_refusal =
        matches!(status.code(), Code::Unauthenticated | Code::ResourceExhausted | Code::FailedPrecondition)
            || reason.contains("certificate");
    if is_refusal && !std::mem::replace(has_warned, true) {
        tracing::warn!(event = "viewer.refused", guard, tick = 0, reason);
    } else {
        tracing::debug!(event = "viewer.retrying", guard, tick = 0, reason);
    }
}

async fn follow(world: &ObserverLink, history: &watch::Sender<History>) -> Result<(), Status> {
    let mut stream = world.client()?.watch(WatchRequest {}).await?.into_inner();
    while let Some(response) = stream.message().await? {
        match response.kind {
            Some(Kind::Scene(scene)) => history.send_modify(|history| history.begin(scene)),
            Some(Kind::Frame(frame)) => history.send_modify(|history| history.push(frame)),
            None => {}
        }
    }
    Ok(())
}
