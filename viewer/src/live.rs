//! `posse view`: serves the page for a live world.
//!
//! The viewer subscribes to the world only while a page is polling, so that an unwatched squad sends no reports.

use std::sync::Arc;
use std::time::Duration;

use posse_common::ids::GuardId;
use posse_proto::v1::supervisor_service_client::SupervisorServiceClient;
use posse_proto::v1::{WatchRequest, watch_response::Kind};
use posse_runtime::access::{AuthChannel, BearerInterceptor, EndpointConnector};
use posse_runtime::exit::print_after_log;
use posse_runtime::log::LogArgs;
use posse_runtime::metrics::MetricsArgs;
use posse_runtime::net::{self, Address, OBSERVER_PORT};
use posse_runtime::registry::WorldFinder;
use posse_runtime::stderr::Overflow;
use posse_runtime::stop;
use posse_runtime::tls::TrustArgs;
use posse_runtime::topic;
use tokio::sync::watch;
use tonic::{Code, Status};

use crate::history::History;
use crate::observer_link::ObserverLink;
use crate::server::{PageArgs, Server};
use crate::source::Source;

/// The longest time that a long poll waits for the history to change.
pub(crate) const POLL_TIMEOUT: Duration = Duration::from_secs(1);
/// The viewer unsubscribes from the world once no page has polled for this long.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_INTERVAL: Duration = Duration::from_millis(300);

/// The arguments of `posse view`.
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

/// Serves the page for a live world, until a signal or the launcher stops the process.
pub async fn view(args: ViewArgs) -> anyhow::Result<()> {
    args.log.install(Overflow::Drop);
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let pass = BearerInterceptor::new(&args.page.token.source().load()?);
    let finder = WorldFinder::new(args.observer, "--observer", |squad| squad.observer, &args.trust);
    let observer = finder.locate()?;
    if let Some(observer) = &observer {
        args.page.plaintext.check_calling(observer, &args.trust)?;
    }
    let world = ObserverLink::new(finder, EndpointConnector::for_world(&args.trust)?, pass.clone());
    let server =
        Server::bind(args.page, args.public_url.as_deref(), observer.map(|address| address.to_string()))
            .await?;
    args.metrics.serve(GuardId::WORLD).await?;
    tracing::info!(
        target: topic::PROCESS, event = "viewer.started",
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

/// The routes' handle on a live world: its recent frames, and the clients that control it.
pub(crate) struct Live {
    pub(crate) history: watch::Receiver<History>,
    pub(crate) world: Arc<ObserverLink>,
    pub(crate) supervisor: Option<SupervisorServiceClient<AuthChannel>>,
    /// Signalled on each poll, which starts or prolongs the subscription to the world.
    polled: watch::Sender<()>,
}

impl Live {
    fn start(pass: &BearerInterceptor, world: ObserverLink, supervisor: Option<&Address<0>>) -> Self {
        let world = Arc::new(world);
        let (history_sender, history) = watch::channel(History::default());
        let (polled, polls) = watch::channel(());
        tokio::spawn(follow_while_polled(world.clone(), history_sender, polls));
        let launcher = |address: &Address<0>| {
            SupervisorServiceClient::new(
                pass.channel(EndpointConnector::default().endpoint(address).timeout(net::KEEPALIVE_TIMEOUT)),
            )
        };
        Self { history, world, supervisor: supervisor.map(launcher), polled }
    }

    /// Waits until `is_ready` accepts the history, for at most [`POLL_TIMEOUT`].
    pub(crate) async fn long_poll(&self, is_ready: impl FnMut(&History) -> bool) {
        self.polled.send_replace(());
        drop(tokio::time::timeout(POLL_TIMEOUT, self.history.clone().wait_for(is_ready)).await);
    }
}

/// From each first poll until the pages go idle, copies the world's frames into `history`, reconnecting on failure.
async fn follow_while_polled(
    world: Arc<ObserverLink>,
    history: watch::Sender<History>,
    mut polls: watch::Receiver<()>,
) {
    while polls.changed().await.is_ok() {
        let idle =
            async { while let Ok(Ok(())) = tokio::time::timeout(IDLE_TIMEOUT, polls.changed()).await {} };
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
            () = idle => history.send_modify(History::disconnect),
            () = keep_following => {}
        }
    }
}

/// Logs the first refusal by the world as a warning. Other failures, such as a world that has not started yet, are
/// logged at debug level.
fn log_failure(status: &Status, has_warned: &mut bool) {
    let guard = GuardId::WORLD;
    let reason = net::cause(status);
    let is_refusal =
        matches!(status.code(), Code::Unauthenticated | Code::ResourceExhausted | Code::FailedPrecondition)
            || reason.contains("certificate");
    if is_refusal && !*has_warned {
        *has_warned = true;
        tracing::warn!(target: topic::PROCESS, event = "viewer.refused", guard, tick = 0, reason);
    } else {
        tracing::debug!(target: topic::PROCESS, event = "viewer.retrying", guard, tick = 0, reason);
    }
}

/// Copies the world's stream of scenes and frames into `history`, until the stream ends.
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
