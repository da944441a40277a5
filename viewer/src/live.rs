//! `posse view`. It watches the world only while a page is open, so that an unwatched squad sends no reports.

use std::time::Duration;

use posse_common::ids::GuardId;
use posse_common::limits::MAX_WORLD_MESSAGE_BYTES;
use posse_proto::v1::observer_service_client::ObserverServiceClient;
use posse_proto::v1::supervisor_service_client::SupervisorServiceClient;
use posse_proto::v1::{WatchRequest, watch_response::Kind};
use posse_shell::access::{Dialler, Line, Pass};
use posse_shell::exit::print_line;
use posse_shell::log::LogArgs;
use posse_shell::metrics::MetricsArgs;
use posse_shell::net::{self, Address, OBSERVER_PORT};
use posse_shell::stop;
use posse_shell::tls::TrustArgs;
use tokio::sync::watch;
use tonic::transport::Endpoint;
use tonic::{Code, Status};

use crate::history::History;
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
    /// The world's observer service
    #[arg(long, value_name = "HOST[:PORT]", env = "POSSE_OBSERVER", default_value = "127.0.0.1")]
    observer: Address<OBSERVER_PORT>,
    #[command(flatten)]
    page: PageArgs,
    /// The address to log, where a container or a proxy makes it differ from the listener's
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
    args.log.install();
    let stop = if args.supervised { stop::with_launcher() } else { stop::on_signal() }?;
    let (pass, world) =
        (Pass::new(&args.page.token.source().load()?), Dialler::new(&args.trust)?.endpoint(&args.observer));
    let server = Server::bind(args.page).await?;
    args.metrics.serve(GuardId::WORLD).await?;
    let password_file = server.password.as_ref().map(|token| token.file().display().to_string());
    let url = args.public_url.unwrap_or_else(|| server.url());
    tracing::info!(
        event = "viewer.started",
        guard = GuardId::WORLD,
        tick = 0,
        pid = std::process::id(),
        url,
        password_file
    );
    if args.supervised {
        print_line(server.address)?;
    }
    let live = Live::start(&pass, world, args.supervisor.as_ref());
    stop.run_until_cancelled(server.serve(Source::Live(Box::new(live)))).await.unwrap_or(Ok(()))
}

/// A world, as the routes see it.
pub(crate) struct Live {
    pub(crate) history: watch::Receiver<History>,
    pub(crate) world: ObserverServiceClient<Line>,
    pub(crate) supervisor: Option<SupervisorServiceClient<Line>>,
    interest: watch::Sender<()>,
}

impl Live {
    fn start(pass: &Pass, world: Endpoint, supervisor: Option<&Address<0>>) -> Self {
        let endpoint = world
            .timeout(net::KEEPALIVE_TIMEOUT)
            .http2_keep_alive_interval(net::KEEPALIVE_INTERVAL)
            .keep_alive_timeout(net::KEEPALIVE_TIMEOUT)
            // A small window, so that little stale traffic piles up if this process stalls.
            .initial_stream_window_size(256 << 10);
        let world = ObserverServiceClient::new(pass.line(endpoint))
            .max_decoding_message_size(MAX_WORLD_MESSAGE_BYTES);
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
    mut world: ObserverServiceClient<Line>,
    history: watch::Sender<History>,
    mut requests: watch::Receiver<()>,
) {
    while requests.changed().await.is_ok() {
        let lost_interest =
            async { while let Ok(Ok(())) = tokio::time::timeout(LINGER, requests.changed()).await {} };
        let keep_following = async {
            let mut has_warned = false;
            loop {
                if let Err(status) = follow(&mut world, &history).await {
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
    let is_refusal = matches!(status.code(), Code::Unauthenticated | Code::ResourceExhausted)
        || reason.contains("certificate");
    if is_refusal && !std::mem::replace(has_warned, true) {
        tracing::warn!(event = "viewer.refused", guard, tick = 0, reason);
    } else {
        tracing::debug!(event = "viewer.retrying", guard, tick = 0, reason);
    }
}

async fn follow(
    world: &mut ObserverServiceClient<Line>,
    history: &watch::Sender<History>,
) -> Result<(), Status> {
    let mut stream = world.watch(WatchRequest {}).await?.into_inner();
    while let Some(response) = stream.message().await? {
        match response.kind {
            Some(Kind::Scene(scene)) => history.send_modify(|history| history.begin(scene)),
            Some(Kind::Frame(frame)) => history.send_modify(|history| history.push(frame)),
            None => {}
        }
    }
    Ok(())
}
